package likeness

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/internal/simd"
)

const (
	// band is the most knots by which one outline may run ahead of the other.
	band = 10
	// costUnit is the number of whole steps in which a difference of 1 between two knots is counted.
	costUnit = 16 * traitUnit
	// skipCost is that of passing over a knot, besides half its difference from the one it is held against.
	skipCost = costUnit / 2
	never    = 1 << 30
)

// A slider is the scratch space for matching outlines. It serves one goroutine at a time.
type slider struct {
	loaded  *contour
	columns [2][traits * knots]float32 // the loaded contour's sides, times -2, a trait a row
	lengths [2][knots]float32          // their squared lengths, by knot
	rows    [knots * traits]float32    // the other's first side
	// costs[side][i*knots+j] is the squared difference between knot i of the other and knot j of the loaded.
	costs  [2][knots * knots]float32
	starts []start
	// totals[i][band+1+d] is the least cost of using up i knots of the other, and i+d of the loaded.
	totals [knots + 1][2*band + 3]uint32
}

// Contours as they are and as mended have a slider each, so that both stay loaded.
var sliders = sync.Pool{New: func() any { return new([2]slider) }}

// A start lays knot i of one outline on knot i+offset of one side of the loaded one.
type start struct {
	side, offset int
	cost         float32 // with no sliding
}

func (o outlines) match(a, b *Shape, pair func(p, q [3]float64)) float32 {
	w := sliders.Get().(*[2]slider)
	defer sliders.Put(w)
	cost, best := w[0].match(a.outline, b.outline, o.sides())
	if a.outline.mended != a.outline || b.outline.mended != b.outline {
		const mendingHandicap = 1.5 // so that a crack still counts
		if mended, from := w[1].match(a.outline.mended, b.outline.mended, o.sides()); mendingHandicap*mended < cost {
			cost, best = mendingHandicap*mended, from
			if pair != nil {
				w[1].correspond(best, a, b, b.outline.mended, pair)
			}
			return cost
		}
	}
	if pair != nil {
		w[0].correspond(best, a, b, b.outline, pair)
	}
	return cost
}

// match slides from the few best starts. A difference counts for less between outlines that vary much in themselves.
func (w *slider) match(a, b *contour, sides int) (mismatch float32, best start) {
	const (
		tried, worthTrying = 3, 1.6 // starts, and their cost over the best one's
		lengthWeight       = 0.5    // on the logarithm of the ratio of lengths, which sees teeth too fine for the knots
		leastVariety       = 0.3
		toRadii            = 0.5 // makes the mismatch about as large as that of glyphs and clouds
	)
	w.load(a)
	simd.DecodeUint8(w.rows[:], b.sides[0][:])
	w.starts = w.starts[:0]
	for side := range sides {
		w.compare(side)
	}
	slices.SortFunc(w.starts, func(p, q start) int { return cmp.Compare(p.cost, q.cost) })
	least := uint32(never)
	for _, s := range w.starts[:min(tried, len(w.starts))] {
		if s.cost <= worthTrying*w.starts[0].cost {
			if total := w.slide(s, w.anchor(s)); total < least {
				least, best = total, s
			}
		}
	}
	apart := float32(least)/(costUnit*knots) + lengthWeight*max(a.logLength-b.logLength, b.logLength-a.logLength)
	apart *= toRadii / (leastVariety + (a.variety+b.variety)/2)
	return apart * apart, best
}

func (w *slider) load(c *contour) {
	if w.loaded == c {
		return
	}
	w.loaded, w.lengths = c, [2][knots]float32{}
	for side := range c.sides {
		for i, v := range &c.sides[side] {
			w.columns[side][i%traits*knots+i/traits] = -2 * float32(v)
			w.lengths[side][i/traits] += float32(v) * float32(v)
		}
	}
}

// compare fills in the costs against one side, and adds the offsets that cost less than
// those beside them to the starts. The traits are whole numbers, so the costs are exact.
func (w *slider) compare(side int) {
	costs := w.costs[side][:]
	for i := range knots {
		row, own := (*[knots]float32)(costs[i*knots:]), w.rows[i*traits:][:traits]
		length := simd.Dot(own, own)
		for j, other := range &w.lengths[side] {
			row[j] = length + other
		}
	}
	simd.MulAdd(costs, w.rows[:], w.columns[side][:], knots, traits, knots)
	var sums [2 * knots]float32
	for i := range knots {
		simd.AddScaled(sums[knots-i:][:knots], 1, costs[i*knots:])
	}
	simd.AddScaled(sums[:knots], 1, sums[knots:])
	for offset, cost := range sums[:knots] {
		if cost <= sums[(offset+1)%knots] && cost <= sums[(offset+knots-1)%knots] {
			w.starts = append(w.starts, start{side, offset, cost})
		}
	}
}

func (w *slider) at(s start, i, j int) float32 {
	return w.costs[s.side&1][i&(knots-1)*knots+(j+s.offset)&(knots-1)]
}

// anchor returns the knot at which a start fits best, where the outlines are pinned together.
func (w *slider) anchor(s start) (first int) {
	least := float32(math.MaxFloat32)
	for i := range knots {
		if cost := w.at(s, i-1, i-1) + w.at(s, i, i) + w.at(s, i+1, i+1); cost < least {
			first, least = i, cost
		}
	}
	return first
}

func difference(squared float32) uint32 { return uint32(costUnit / traitUnit * sqrt(squared)) }

// slide returns the cost of the cheapest way round both outlines at once, by dynamic programming.
func (w *slider) slide(s start, first int) uint32 {
	for d := range w.totals[0] {
		w.totals[0][d] = never
	}
	w.totals[0][band+1] = 0
	for i := range knots {
		before, now, left := &w.totals[i], &w.totals[i+1], uint32(never)
		row, j := (*[knots]float32)(w.costs[s.side][(first+i)&(knots-1)*knots:]), first+i+s.offset-band-1
		now[0], now[2*band+2] = never, never
		for d := 1; d <= 2*band+1; d++ {
			cost := difference(row[(j+d)&(knots-1)])
			skip := skipCost + cost/2
			left = min(min(before[d]+cost, before[d+1]+skip), left+skip)
			now[d] = left
		}
	}
	return w.totals[knots][band+1]
}

// correspond traces the cheapest way back, and pairs each point of a with its place on a contour of b.
func (w *slider) correspond(s start, a, b *Shape, other *contour, pair func(p, q [3]float64)) {
	first := w.anchor(s)
	w.slide(s, first)
	// By knot of the loaded contour: how far the other's knots that meet it lie behind it, and how many do.
	var lags, counts [knots]float64
	for i, d := knots, band+1; i > 0; {
		j := first + i - 1 + d - band - 1
		cost, knot := difference(w.at(s, first+i-1, j)), (j+s.offset)&(knots-1)
		lags[knot], counts[knot] = lags[knot]+float64(d-band-1+s.offset), counts[knot]+1
		switch w.totals[i][d] {
		case w.totals[i-1][d] + cost:
			i--
		case w.totals[i-1][d+1] + skipCost + cost/2:
			i, d = i-1, d+1
		default:
			d--
		}
	}
	const perKnot = len(other.points) / knots
	for _, p := range &a.outline.points {
		// A point in a crack that was bridged goes with the nearest one of the bridge.
		n := 0
		for k, q := range &w.loaded.points {
			if squared(complex128(q-p)) < squared(complex128(w.loaded.points[n]-p)) {
				n = k
			}
		}
		if s.side == 1 {
			n = len(other.points) - 1 - n
		}
		var lag, count float64
		for k := n - 2*perKnot; k <= n+3*perKnot; k++ {
			knot := (k + len(other.points)) / perKnot % knots
			lag, count = lag+lags[knot], count+counts[knot]
		}
		q := other.points[(n-int(math.Round(float64(perKnot)*lag/count))+2*len(other.points))%len(other.points)]
		pair(a.frame.Apply([3]float64{float64(real(p)), float64(imag(p))}), b.frame.Apply([3]float64{float64(real(q)), float64(imag(q))}))
	}
}
