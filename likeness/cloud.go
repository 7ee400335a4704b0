package likeness

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
)

// cloudPoints is the most points that stand for a cloud. Any first few of them are an even sample too.
const cloudPoints = 768

// clouds is the method that turns one set of points onto another, by iterated closest
// points (Besl and McKay, 1992) from every way of laying their principal axes on each other.
// The mismatch is the mean squared distance to the other set's nearest point, at unit radius.
type clouds struct {
	Options
	dim    int
	starts []group.Transform
}

func newClouds(o Options, dim int) *clouds {
	c := &clouds{Options: o, dim: dim}
	if dim == 2 {
		c.starts = newGlyphs(o).views
		return c
	}
	for _, axes := range [][3]int{{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 1, 0}, {1, 2, 0}, {2, 0, 1}} {
		for signs := range 8 {
			var start group.Transform
			for row, column := range axes {
				start.Linear[row][column] = float64(1 - signs>>row&1*2)
			}
			if o.Mirror || start.Det() > 0 {
				c.starts = append(c.starts, start)
			}
		}
	}
	return c
}

func (c *clouds) describe(s *Shape, it item.Item, _ figure.Ink) bool {
	points := bag.Bag{Dim: c.dim}
	if it.Mesh != nil {
		for _, spot := range it.Mesh.Sample(cloudPoints, c.Seed) {
			p := it.Mesh.At(spot)
			points.Data = append(points.Data, p[:]...)
		}
	} else {
		points = withoutStrays(it.Points)
		points = points.Resample(min(points.Len(), cloudPoints))
	}
	if points.Len() == 0 || !s.standardise(points, c.Options) {
		return false
	}
	points = points.Moved(s.frame.Inverse(), c.dim)
	places := make([][3]float64, points.Len())
	for i := range places {
		copy(places[i][:], points.At(i))
	}
	for _, i := range mesh.Spread(places, len(places)) {
		s.cloud = append(s.cloud, simd.Point{float32(places[i][0]), float32(places[i][1]), float32(places[i][2])})
	}
	s.Sketch = pairSketch(s.cloud)
	return true
}

// standardise sets the frame in which the points have a radius of 1 about 0, and that takes
// out all else that the pose allows. It returns false if the points are all one.
func (s *Shape) standardise(points bag.Bag, o Options) bool {
	copy(s.centre[:], points.Centroid())
	if s.radius = points.Radius(points.Dim); !(s.radius > 0 && s.radius < math.MaxFloat64) {
		return false
	}
	switch {
	case o.Pose == group.Affine:
		s.frame = points.Frame(group.Affine, points.Dim)
	case o.turns():
		s.frame = points.Frame(group.Similarity, points.Dim)
	default:
		s.frame = group.Shift(s.centre[:]...).Mul(group.Scale(s.radius, points.Dim))
	}
	return true
}

// pairSketch is the root of a histogram of pairs of points, by their distance from each other and the farther one's from the centre.
func pairSketch(points []simd.Point) (s Sketch) {
	const most, lengths, radii, longest, farthest = 192, 24, 12, 3.6, 2.1
	points = points[:min(len(points), most)]
	bin := func(squared, top float32, bins int) (int, float32) {
		return simd.Cell(sqrt(squared)/top*float32(bins), bins)
	}
	for i, p := range points {
		for _, q := range points[:i] {
			x, u := bin((p[0]-q[0])*(p[0]-q[0])+(p[1]-q[1])*(p[1]-q[1])+(p[2]-q[2])*(p[2]-q[2]), longest, lengths-1)
			y, v := bin(max(p[0]*p[0]+p[1]*p[1]+p[2]*p[2], q[0]*q[0]+q[1]*q[1]+q[2]*q[2]), farthest, radii-1)
			at := s[y*lengths+x:]
			at[0], at[1], at[lengths], at[lengths+1] = at[0]+(1-u)*(1-v), at[1]+u*(1-v), at[lengths]+(1-u)*v, at[lengths+1]+u*v
		}
	}
	for i, count := range s {
		s[i] = sqrt(count)
	}
	toUnitLength(s[:])
	return s
}

// A turner is the scratch space of one match.
type turner struct {
	turned []simd.Point
	blocks []simd.Block
	pairs  simd.Pairs
}

var turners = sync.Pool{New: func() any { return new(turner) }}

// A trial is a turn from the frame of one cloud to that of another.
type trial struct {
	turn group.Transform
	cost float32
}

func (c *clouds) match(a, b *Shape, pair func(p, q [3]float64)) float32 {
	w := turners.Get().(*turner)
	defer turners.Put(w)
	best := trial{turn: group.Identity()}
	if c.turns() {
		best = c.search(w, a, b)
	}
	w.blocks = simd.Pack(w.blocks, b.cloud)
	cost := w.measure(a.cloud, len(b.cloud), best.turn)
	place := func(s *Shape, i int) [3]float64 {
		return s.frame.Apply([3]float64{float64(s.cloud[i][0]), float64(s.cloud[i][1]), float64(s.cloud[i][2])})
	}
	for i := 0; i < len(a.cloud) && pair != nil; i++ {
		j, _ := w.pairs.Forward(i)
		pair(place(a, i), place(b, j))
	}
	return cost
}

// search improves all starts on a few points, and ever fewer of them on ever more.
func (c *clouds) search(w *turner, a, b *Shape) trial {
	// Items that come in a common orientation are tried as they lie, and first, so that this wins a tie.
	asTheyLie := group.BestRotation(b.frame.Inverse().Mul(a.frame).Linear, c.dim, false)
	trials := []trial{{turn: asTheyLie}}
	for _, start := range c.starts {
		trials = append(trials, trial{turn: start})
	}
	for _, stage := range [...]struct{ points, steps, kept int }{{64, 2, 6}, {128, 4, 2}, {320, 8, 1}} {
		from, to := a.cloud[:min(len(a.cloud), stage.points)], b.cloud[:min(len(b.cloud), stage.points)]
		w.blocks = simd.Pack(w.blocks, to)
		for k := range trials {
			t := &trials[k]
			for range stage.steps {
				w.measure(from, len(to), t.turn)
				t.turn = group.BestRotation(w.cross(from, to), c.dim, c.Mirror)
			}
			const farTrace = 1 + math.Sqrt2 // of a turn by 45 degrees
			m := t.turn.Mul(asTheyLie.Inverse()).Linear
			if t.cost = w.measure(from, len(to), t.turn); c.Upright && m[0][0]+m[1][1]+m[2][2] < farTrace {
				t.cost *= farTurnHandicap
			}
		}
		slices.SortStableFunc(trials, func(p, q trial) int { return cmp.Compare(p.cost, q.cost) })
		trials = trials[:min(len(trials), stage.kept)]
	}
	return trials[0]
}

// measure pairs the turned points with the packed targets, both ways, and returns the mean squared distance.
func (w *turner) measure(points []simd.Point, targets int, turn group.Transform) float32 {
	var m [3][3]float32
	for i := range 9 {
		m[i/3][i%3] = float32(turn.Linear[i/3][i%3])
	}
	w.turned = slices.Grow(w.turned[:0], len(points))[:len(points)]
	for i := range points {
		p, q := &points[i], &w.turned[i]
		q[0], q[1], q[2] = m[0][0]*p[0]+m[0][1]*p[1]+m[0][2]*p[2], m[1][0]*p[0]+m[1][1]*p[1]+m[1][2]*p[2], m[2][0]*p[0]+m[2][1]*p[1]+m[2][2]*p[2]
	}
	w.pairs.Find(w.turned, w.blocks)
	var forth, back float32
	for i := range points {
		_, squared := w.pairs.Forward(i)
		forth += squared
	}
	for j := range targets {
		_, squared := w.pairs.Back(j)
		back += squared
	}
	return (forth/float32(len(points)) + back/float32(targets)) / 2
}

// cross sums q p' over the last pairs.
func (w *turner) cross(from, to []simd.Point) (sum [3][3]float64) {
	add := func(p, q *simd.Point) {
		for r := range 3 {
			sum[r][0], sum[r][1], sum[r][2] = sum[r][0]+float64(q[r]*p[0]), sum[r][1]+float64(q[r]*p[1]), sum[r][2]+float64(q[r]*p[2])
		}
	}
	for i := range from {
		j, _ := w.pairs.Forward(i)
		add(&from[i], &to[j])
	}
	for j := range to {
		i, _ := w.pairs.Back(j)
		add(&from[i], &to[j])
	}
	return sum
}
