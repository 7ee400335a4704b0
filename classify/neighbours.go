package classify

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/rounds"
)

const (
	candidateCount = 20 // for each item, by sketch
	neighbourCount = 12 // of those, by elastic matching
	// Sketches are compared only within the leaves of a few random trees.
	treeCount = 6
	leafSize  = 1024
)

// findNeighbours links each member to those most like it, nearest first.
func findNeighbours(ctx context.Context, c *likeness.Comparer, members []*likeness.Shape, seed uint64, progress rounds.Progress) ([][]link, error) {
	links, err := findCandidates(ctx, members, seed, progress)
	if err != nil {
		return nil, err
	}
	// A pair that chose each other is matched once, by the lower of the two.
	mirror := func(from, to int) *link {
		for k := range links[to] {
			if back := &links[to][k]; int(back.to) == from {
				return back
			}
		}
		return nil
	}
	err = inChunks(ctx, len(members), "matching the neighbours", progress, func(i int) error {
		for k := range links[i] {
			l := &links[i][k]
			back := mirror(i, int(l.to))
			if back != nil && int(l.to) < i {
				continue
			}
			cost := logCost(c.Mismatch(members[i], members[l.to]))
			if l.cost = cost; back != nil {
				back.cost = cost
			}
		}
		return nil
	})
	for i, found := range links {
		slices.SortStableFunc(found, byCost)
		links[i] = found[:min(len(found), neighbourCount)]
	}
	return links, err
}

func byCost(a, b link) int { return cmp.Compare(a.cost, b.cost) }

// findCandidates links each member to nearly the nearest sketches, in n log n time.
func findCandidates(ctx context.Context, members []*likeness.Shape, seed uint64, progress rounds.Progress) ([][]link, error) {
	links, order := make([][]link, len(members)), make([]link, len(members))
	for i := range members {
		links[i], order[i].to = make([]link, 0, candidateCount), int32(i)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for tree := range treeCount {
		leaves := split(members, order, random)
		err := parallel.For(ctx, len(leaves), func(i int) error {
			compareAll(members, leaves[i], links)
			return nil
		})
		if err != nil || len(leaves) == 1 {
			return links, err
		}
		progress.Report("finding neighbours", tree+1, treeCount)
	}
	return links, nil
}

// split halves a part of the members along the line through two of them, until the
// leaves are small. It reorders the part, and uses its costs as scratch space.
func split(members []*likeness.Shape, part []link, random *rand.Rand) (leaves [][]link) {
	if len(part) <= leafSize {
		return [][]link{part}
	}
	pick := func() *likeness.Sketch { return &members[part[random.IntN(len(part))].to].Sketch }
	axis := *pick()
	simd.AddScaled(axis[:], -1, pick()[:])
	for i, l := range part {
		part[i].cost = simd.Dot(axis[:], members[l.to].Sketch[:])
	}
	slices.SortFunc(part, byCost)
	return append(split(members, part[:len(part)/2], random), split(members, part[len(part)/2:], random)...)
}

// compareAll offers each member of a leaf all the others.
func compareAll(members []*likeness.Shape, leaf []link, links [][]link) {
	const sketchSize = len(likeness.Sketch{})
	const strip = 16 // rows of inner products at a time, and the product's tile width
	width := rounds.ChunkCount(len(leaf), strip) * strip
	columns, rows, products := make([]float32, sketchSize*width), make([]float32, strip*sketchSize), make([]float32, strip*width)
	for j, l := range leaf {
		for k, v := range &members[l.to].Sketch {
			columns[k*width+j] = v
		}
	}
	for some := range slices.Chunk(leaf, strip) {
		for r, l := range some {
			copy(rows[r*sketchSize:], members[l.to].Sketch[:])
		}
		clear(products)
		simd.MulAdd(products, rows, columns, strip, sketchSize, width)
		for r, from := range some {
			for j, to := range leaf {
				if to.to != from.to {
					links[from.to] = keepNearest(links[from.to], link{to.to, -products[r*width+j]}, candidateCount)
				}
			}
		}
	}
}
