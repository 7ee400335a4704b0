package assign

import (
	"math"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
)

// A side is one set of a [Plan], in spatial order. Shifting and scaling a set
// only moves its potentials and ε, since all of its mass is matched.
type side struct {
	view
	dim        int
	place      []int32 // the inverse of order
	potentials []float64
	logCount   float64

	// The rest is in the kernel's units, where mass is two to the power of minus squared distance.
	queries []float32 // the points
	tiles   []float32 // the same as simd.GibbsSum takes them, with the potentials as weights
	bounds  []tileBounds
}

// tileBounds are a tile's bounding box and greatest weight.
type tileBounds struct {
	low, high []float32
	top       float32
}

const (
	// negligible is the power of two below which a pair's share of a row is left out.
	negligible = -30
	// Below faintRow the pairs left out could matter, and above brightRow the kernel clamps.
	faintRow, brightRow = 0x1p-6, 0x1p60
	// parallelPairs is the size of problem at which more cores pay.
	parallelPairs = 1 << 20
)

func newSide(points []float64, dim int) *side {
	n := len(points) / dim
	s := &side{
		view: orderedView(points, dim), dim: dim,
		place: make([]int32, n), potentials: make([]float64, n), logCount: math.Log2(float64(n)),
		queries: make([]float32, len(points)), bounds: make([]tileBounds, ceilDiv(n, simd.GibbsTile)),
	}
	for k, i := range s.order {
		s.place[i] = int32(k)
	}
	s.tiles = make([]float32, len(s.bounds)*(dim+1)*simd.GibbsTile)
	for t := range s.bounds {
		s.bounds[t] = tileBounds{low: make([]float32, dim), high: make([]float32, dim)}
		for k := range simd.GibbsTile {
			s.tiles[t*(dim+1)*simd.GibbsTile+k] = float32(math.Inf(-1)) // what pads the last tile has no mass
		}
	}
	return s
}

func (s *side) at(i int) []float64 { return s.points[i*s.dim : (i+1)*s.dim] }

// row returns the weights of a tile's points or, for row d+1, their coordinate d.
func (s *side) row(tile, row int) []float32 {
	return s.tiles[(tile*(s.dim+1)+row)*simd.GibbsTile:][:min(simd.GibbsTile, len(s.order)-tile*simd.GibbsTile)]
}

// load takes potentials in the set's own order, if they are of its size.
func (s *side) load(potentials []float64) bool {
	if len(potentials) != len(s.order) {
		return false
	}
	for i, k := range s.place {
		s.potentials[k] = potentials[i]
	}
	return true
}

func (s *side) store() []float64 { return reordered(s.potentials, s.place, []float64{0}, 1) }

// sharpen brings the points and potentials to the kernel's units.
func (s *side) sharpen(sharpness float64) {
	root := math.Sqrt(sharpness)
	for i, x := range s.points {
		s.queries[i] = float32(root * x)
	}
	for t, bounds := range s.bounds {
		for d := range s.dim {
			row := s.row(t, d+1)
			for k := range row {
				row[k] = s.queries[(t*simd.GibbsTile+k)*s.dim+d]
			}
			bounds.low[d], bounds.high[d] = slices.Min(row), slices.Max(row)
		}
		s.weigh(t, sharpness)
	}
}

func (s *side) weigh(tile int, sharpness float64) {
	weights, top := s.row(tile, 0), float32(math.Inf(-1))
	for k := range weights {
		if weights[k] = float32(sharpness*s.potentials[tile*simd.GibbsTile+k] - s.logCount); weights[k] > top {
			top = weights[k]
		}
	}
	s.bounds[tile].top = top
}

// balance moves the potentials so that each point has its due mass, or past that by
// the relaxation. It returns the mass that was misplaced.
func (s *side) balance(other *side, sharpness, relaxation float64) (misplaced float64) {
	shares := make([]float64, len(s.bounds))
	work := func(t int) { shares[t] = s.balanceTile(t, other, sharpness, relaxation) }
	if len(s.order)*len(other.order) >= parallelPairs {
		parallel.Each(len(shares), work)
	} else {
		for t := range shares {
			work(t)
		}
	}
	for _, share := range shares {
		misplaced += share
	}
	return misplaced / float64(len(s.order))
}

func (s *side) balanceTile(tile int, other *side, sharpness, relaxation float64) (misplaced float64) {
	var room [256]int32
	visit := other.tilesNear(room[:0], s.bounds[tile], float32(s.logCount))
	for k := range s.row(tile, 0) {
		i := tile*simd.GibbsTile + k
		mass := float64(simd.GibbsSum(other.tiles, visit, s.queries[i*s.dim:][:s.dim], float32(sharpness*s.potentials[i])))
		misplaced += min(math.Abs(mass-1), float64(len(s.order)))
		excess := math.Log(mass) * math.Log2E
		if mass < faintRow || mass > brightRow {
			excess = s.farExcess(i, other, sharpness)
		}
		// Stepping past the optimum still improves the dual, unless the step is long and upward.
		if excess > -2*(2-relaxation) {
			excess *= relaxation
		}
		s.potentials[i] -= excess / sharpness
	}
	s.weigh(tile, sharpness)
	return misplaced
}

// tilesNear lists the tiles that may take more than a negligible share from a tile of the other side.
func (s *side) tilesNear(visit []int32, from tileBounds, logCount float32) []int32 {
	for t := range s.bounds {
		to := &s.bounds[t]
		power := from.top + logCount + to.top
		for d, low := range to.low {
			if gap := low - from.high[d]; gap > 0 {
				power -= gap * gap
			} else if gap := from.low[d] - to.high[d]; gap > 0 {
				power -= gap * gap
			}
		}
		if power > negligible {
			visit = append(visit, int32(t))
		}
	}
	return visit
}

// farExcess returns log2 of point i's mass over its due, however far that is from zero.
func (s *side) farExcess(i int, other *side, sharpness float64) float64 {
	best, all := math.Inf(-1), make([]int32, len(other.bounds))
	for j, potential := range other.potentials {
		best = greater(best, potential-squaredDistance(s.at(i), other.at(j)))
		all[j/simd.GibbsTile] = int32(j / simd.GibbsTile)
	}
	mass := simd.GibbsSum(other.tiles, all, s.queries[i*s.dim:][:s.dim], float32(-sharpness*best))
	return math.Log2(float64(mass)) + sharpness*(best+s.potentials[i])
}
