package assign

import (
	"context"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
)

const (
	// coarsening consecutive points, one cell of the spatial order, merge into one point of the next level.
	coarsening = 4
	// coarsest is the size of a market that needs no first guess.
	coarsest = 48

	// In grains, the mean squared distance of a point from the centroid of its cell:
	coarseSlack  = 0.5 // the last epsilon of the coarser market
	firstEpsilon = 2.5 // the error to expect of the prices that it hands down
	firstMargin  = 6   // how far past its best value a bidder first looks

	// The price of a whole island hangs on the few points that cross to it, so a coarser market
	// errs by islandError times as much, and the long war that lifts an island is worth finishing.
	islandError, islandPatience = 8, 3 * firstPatience
)

// A level is a set in spatial order, with the starts of its islands.
type level struct {
	points  []float64
	islands []int
}

// openMarket returns a market over equal sets, both of unit spread, with prices taken from the
// solution of a coarser one, and the epsilon to start with. Without them, price wars would grow
// with the size of the sets.
func openMarket(ctx context.Context, a, b level, dim int) (*market, float64, error) {
	m := newMarket(a.points, b.points, dim)
	if len(m.bidders) <= coarsest {
		m.openFlat(1)
		return m, 0.25, nil
	}
	cellsA, cellsB := a.cells(dim), b.cells(dim)
	coarseA, grainA := coarsen(a.points, dim, cellsA)
	coarseB, grainB := coarsen(b.points, dim, cellsB)
	grain := (grainA + grainB) / 2
	if len(a.islands)+len(b.islands) > 0 {
		grain, m.patience = islandError*grain, islandPatience
	}
	coarse, epsilon, err := openMarket(ctx, level{coarseA, cellsA.islands}, level{coarseB, cellsB.islands}, dim)
	if err == nil {
		err = coarse.descend(ctx, epsilon, min(epsilon, coarseSlack*grain))
	}
	if err != nil {
		return nil, 0, err
	}
	m.inherit(coarse, cellsA, cellsB, firstMargin*grain)
	coarse.close()
	return m, firstEpsilon * grain, nil
}

// cells cut a set into runs of about coarsening points: cell c is from starts[c] to starts[c+1].
type cells struct {
	starts  []int32
	islands []int // the cells that start one
}

// evenCells cuts count points into runs of coarsening.
func evenCells(count int) cells {
	starts := make([]int32, ceilDiv(count, coarsening)+1)
	for c := range starts {
		starts[c] = int32(min(c*coarsening, count))
	}
	return cells{starts: starts}
}

// cells moves the nearest of the even cuts to the start of each island. A cell with
// points on both sides of a gap would put mass, and so prices, where there is none.
func (l level) cells(dim int) cells {
	all := evenCells(len(l.points) / dim)
	for _, start := range l.islands {
		c := (start + coarsening/2) / coarsening
		if c > 0 && c < len(all.starts)-1 && !slices.Contains(all.islands, c) {
			all.starts[c], all.islands = int32(start), append(all.islands, c)
		}
	}
	return all
}

// grainOf returns the grain of a set in spatial order.
func grainOf(points []float64, dim int) float64 {
	_, grain := coarsen(points, dim, evenCells(len(points)/dim))
	return grain
}

// coarsen returns the centroids of the cells, and the mean squared distance of points from theirs.
func coarsen(points []float64, dim int, of cells) (centroids []float64, grain float64) {
	centroids = make([]float64, (len(of.starts)-1)*dim)
	for c, end := range of.starts[1:] {
		cell, centroid := points[int(of.starts[c])*dim:int(end)*dim], centroids[c*dim:][:dim]
		for d := range centroid {
			for i := d; i < len(cell); i += dim {
				centroid[d] += cell[i]
			}
			centroid[d] /= float64(len(cell) / dim)
		}
		for i := 0; i < len(cell); i += dim {
			grain += squaredDistance(centroid, cell[i:])
		}
	}
	// Repeated points have no grain, and steps of that size would never end.
	return centroids, max(grain, 1e-3) / float64(len(points)/dim)
}

// of returns the cell that holds point i.
func (c cells) of(i int) int {
	switch cell := i / coarsening; {
	case i < int(c.starts[cell]):
		return cell - 1
	case i >= int(c.starts[cell+1]):
		return cell + 1
	default:
		return cell
	}
}

// inherit takes prices, slopes and first lists from the solved market of the cells.
func (m *market) inherit(coarse *market, bidders, objects cells, margin float64) {
	for j := range m.owners {
		// Near a cell, prices slope by twice its displacement.
		cell := objects.of(j)
		centroid, holder := coarse.objectAt(cell), coarse.bidderAt(int(coarse.owners[cell]))
		leaf := m.tree.node(0, j/simd.LeafSize)
		share := 1 / float64(min(simd.LeafSize, len(m.owners)-j/simd.LeafSize*simd.LeafSize))
		m.prices[j] = coarse.prices[cell]
		for d, x := range m.objectAt(j) {
			m.prices[j] += 2 * (holder[d] - centroid[d]) * (x - centroid[d])
			*leaf.slope(d) += share * (holder[d] - centroid[d])
		}
	}
	m.scanAll(margin, func(i int) float64 {
		cell, known := coarse.bidders[bidders.of(i)].holds, simd.Far
		for j := objects.starts[cell]; j < objects.starts[cell+1]; j++ {
			known = lesser(known, m.value(i, j))
		}
		return known
	})
}

// openFlat makes the first lists of a market whose prices are all 0.
func (m *market) openFlat(margin float64) {
	m.scanAll(margin, func(i int) float64 { return m.value(i, m.tree.near(m.bidderAt(i))) })
}

// scanBatch bidders are worth a goroutine.
const scanBatch = 4096

// scanAll makes every bidder's first list, given the value of some object to each.
func (m *market) scanAll(margin float64, known func(i int) float64) {
	m.refit()
	parallel.Each(ceilDiv(len(m.bidders), scanBatch), func(batch int) {
		w := m.walker
		if batch > 0 {
			w = m.tree.newWalker()
		}
		for i := batch * scanBatch; i < min((batch+1)*scanBatch, len(m.bidders)); i++ {
			m.bidders[i].margin = margin
			m.scan(w, i, known(i))
		}
	})
}
