package assign

import (
	"context"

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
)

// openMarket returns a market over equal sets in spatial order, both of unit
// spread, with prices taken from the solution of a coarser one, and the
// epsilon to start with. Without them, price wars would grow with the size of the sets.
func openMarket(ctx context.Context, a, b []float64, dim int) (*market, float64, error) {
	m := newMarket(a, b, dim)
	if len(m.bidders) <= coarsest {
		m.openFlat(1)
		return m, 0.25, nil
	}
	coarseA, grainA := coarsen(a, dim)
	coarseB, grainB := coarsen(b, dim)
	grain := (grainA + grainB) / 2
	coarse, epsilon, err := openMarket(ctx, coarseA, coarseB, dim)
	if err == nil {
		err = coarse.descend(ctx, epsilon, min(epsilon, coarseSlack*grain))
	}
	if err != nil {
		return nil, 0, err
	}
	m.inherit(coarse, firstMargin*grain)
	coarse.close()
	return m, firstEpsilon * grain, nil
}

// coarsen returns the centroids of the cells, and the mean squared distance of points from theirs.
func coarsen(points []float64, dim int) (centroids []float64, grain float64) {
	count := len(points) / dim
	centroids = make([]float64, ceilDiv(count, coarsening)*dim)
	for first := 0; first < count; first += coarsening {
		cell, centroid := points[first*dim:min(first+coarsening, count)*dim], centroids[first/coarsening*dim:][:dim]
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
	return centroids, max(grain, 1e-3) / float64(count)
}

// inherit takes prices, slopes and first lists from the solved market of the cells.
func (m *market) inherit(coarse *market, margin float64) {
	for j := range m.owners {
		// Near a cell, prices slope by twice its displacement.
		cell := j / coarsening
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
		first := coarse.bidders[i/coarsening].holds * coarsening
		known := simd.Far
		for j := first; j < min(first+coarsening, int32(len(m.owners))); j++ {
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
