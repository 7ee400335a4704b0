package simd

import (
	"math"
	"slices"
)

//go:generate go run -C _asm ./bid

// The kernels of the auction. A bidder at point a values object j at
// |a - b_j|² + max(price_j, floor), and wants the least.
//
// To rank values without branches, a kernel overwrites the lowest bits of each
// with a tag that says whose it is, and then needs only minima and maxima.
const (
	// LeafSize objects make a leaf, stored as one row of LeafSize for each coordinate.
	LeafSize = 16
	// Fan nodes make a group, stored as rows of Fan: the offsets, then for each
	// coordinate the slopes, the lows and the highs.
	Fan = 8
	// Lanes is how many separate rankings ScanLeaves keeps. Object j is in lane j % Lanes.
	Lanes = 8
	// Far is the value of what does not exist.
	Far = 1e300
)

// A Shortlist is the objects that one bidder is most likely to want.
type Shortlist struct {
	Cost   [2 * Lanes]float64
	Object [2 * Lanes]int32
}

func tagged(value float64, mask, tag uint64) float64 {
	return math.Float64frombits(math.Float64bits(value)&^mask | tag)
}

// BestTwo returns the place on the list of its least value, and the second least
// value to within 16 units in the last place. All of the objects must have prices.
func BestTwo(list *Shortlist, prices []float64, floor float64) (place int, second float64) {
	if useAVX2 {
		return bestTwoAVX2(&list.Cost, &list.Object, &prices[0], floor)
	}
	return bestTwoGo(list, prices, floor)
}

func bestTwoGo(list *Shortlist, prices []float64, floor float64) (place int, second float64) {
	best, second := math.Inf(1), math.Inf(1)
	for k, j := range list.Object {
		value := tagged(list.Cost[k]+max(prices[j], floor), 15, uint64(k))
		best, second = min(best, value), min(second, max(best, value))
	}
	return int(math.Float64bits(best) & 15), second
}

// FilterNodes lists in dst the nodes of the given groups that may hold a value
// below limit, and returns how many. dst needs room for Fan nodes of each group.
//
// A node promises that its objects lie between its lows and highs, and that
// price >= offset + 2 slope·b for each.
func FilterNodes(dst, groups []int32, nodes, a []float64, limit float64) int {
	if len(groups) == 0 {
		return 0
	}
	_ = dst[Fan*len(groups)-1]
	if useAVX2 {
		return filterNodesAVX2(&dst[0], groups, &nodes[0], a, limit)
	}
	return filterNodesGo(dst, groups, nodes, a, limit)
}

func filterNodesGo(dst, groups []int32, nodes, a []float64, limit float64) (count int) {
	for _, g := range groups {
		group := nodes[int(g)*Fan*(1+3*len(a)):]
		for k := range Fan {
			bound, tilt := group[k], 0.0
			for d, x := range a {
				rows := group[Fan*(1+3*d)+k:]
				nearest := min(max(x-rows[0], rows[Fan]), rows[2*Fan])
				bound = math.FMA(x-nearest, x-nearest, bound)
				tilt = math.FMA(rows[0], nearest, tilt)
			}
			if bound+(tilt+tilt) < limit {
				dst[count] = g*Fan + int32(k)
				count++
			}
		}
	}
	return count
}

// ScanLeaves puts in ranked[r*Lanes+l] the (r+1)th least value in lane l of the
// leaves, with j/Lanes in the bits of mask.
func ScanLeaves(ranked *[3 * Lanes]float64, leaves []int32, points, prices, a []float64, floor float64, mask uint64) {
	if useAVX2 {
		scanLeavesAVX2(ranked, leaves, &points[0], &prices[0], a, floor, mask)
		return
	}
	scanLeavesGo(ranked, leaves, points, prices, a, floor, mask)
}

func scanLeavesGo(ranked *[3 * Lanes]float64, leaves []int32, points, prices, a []float64, floor float64, mask uint64) {
	for k := range ranked {
		ranked[k] = math.Inf(1)
	}
	for _, leaf := range leaves {
		first := int(leaf) * LeafSize
		for k := range LeafSize {
			value := max(prices[first+k], floor)
			for d, x := range a {
				gap := x - points[first*len(a)+d*LeafSize+k]
				value = math.FMA(gap, gap, value)
			}
			value = tagged(value, mask, uint64(first+k)/Lanes)
			for r := k % Lanes; r < len(ranked); r += Lanes {
				if value < ranked[r] {
					ranked[r], value = value, ranked[r]
				}
			}
		}
	}
}

// LowestOffset returns the least price - 2 slope·b over whole leaves.
func LowestOffset(points, prices, slope []float64, floor float64) float64 {
	_ = points[len(prices)*len(slope)-1]
	if useAVX2 {
		return lowestOffsetAVX2(&points[0], prices, slope, floor)
	}
	return lowestOffsetGo(points, prices, slope, floor)
}

func lowestOffsetGo(points, prices, slope []float64, floor float64) float64 {
	lowest := math.Inf(1)
	for j, price := range prices {
		offset := max(price, floor)
		for d, s := range slope {
			offset = math.FMA(-2*s, points[(j/LeafSize*len(slope)+d)*LeafSize+j%LeafSize], offset)
		}
		lowest = min(lowest, offset)
	}
	return lowest
}

// ListRanked fills a shortlist with the first two ranks of [ScanLeaves] and their
// exact costs. It returns the least value of the first rank and of the third.
func ListRanked(list *Shortlist, ranked *[3 * Lanes]float64, points, a []float64, mask uint64) (first, third float64) {
	if useAVX2 {
		return listRankedAVX2(&list.Cost, &list.Object, ranked, &points[0], a, mask)
	}
	return listRankedGo(list, ranked, points, a, mask)
}

func listRankedGo(list *Shortlist, ranked *[3 * Lanes]float64, points, a []float64, mask uint64) (first, third float64) {
	for k := range list.Object {
		j := int(math.Float64bits(ranked[k])&mask)*Lanes + k%Lanes
		list.Object[k], list.Cost[k] = int32(j), 0
		for d, x := range a {
			gap := x - points[(j/LeafSize*len(a)+d)*LeafSize+j%LeafSize]
			list.Cost[k] = math.FMA(gap, gap, list.Cost[k])
		}
	}
	return slices.Min(ranked[:Lanes]), slices.Min(ranked[2*Lanes:])
}
