package surface

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// Weights of a sketch's channels against position.
const (
	poseNormals   = 0.5
	poseCurvature = 0.5
)

// A Freedom says which poses items may come in.
type Freedom struct {
	Dim    int // 2 or 3
	Mirror bool
}

// A Pose is a rigid motion, perhaps with a reflection, and the mean squared distance that it leaves.
type Pose struct {
	Motion group.Transform
	Cost   float64
}

func byCost(a, b Pose) int { return cmp.Compare(a.Cost, b.Cost) }

// alike reports whether two motions of one handedness differ by less than about 30 degrees.
func alike(a, b group.Transform) bool {
	var trace float64
	for i := range 3 {
		trace += r3.Dot(vec(a.Linear[i]), vec(b.Linear[i]))
	}
	return trace > 2.73
}

// distinct returns the n cheapest poses of which no two are alike.
func distinct(poses []Pose, n int) []Pose {
	slices.SortStableFunc(poses, byCost)
	kept := poses[:0]
	for _, p := range poses {
		if len(kept) < n && !slices.ContainsFunc(kept, func(k Pose) bool { return alike(k.Motion, p.Motion) }) {
			kept = append(kept, p)
		}
	}
	return kept
}

// axes returns the spread along each principal axis, falling, and the axes as the rows of a rotation.
func (c Cloud) axes() (spreads [3]float64, axes group.Transform) {
	moments := make([]float64, 9)
	for _, p := range c {
		for k := range moments {
			moments[k] += float64(p[k/3]) * float64(p[k%3]) / float64(len(c))
		}
	}
	return axesOf(moments)
}

// axesOf is [Cloud.axes] from the 3 x 3 second moments.
func axesOf(moments []float64) (spreads [3]float64, axes group.Transform) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(3, moments), true) {
		return spreads, group.Identity()
	}
	for k := range 3 {
		spreads[k] = math.Sqrt(max(eigen.RawValues()[2-k], 0))
		mat.Col(axes.Linear[k][:], 2-k, eigen.RawQ())
	}
	axes.Linear[2] = array(r3.Cross(vec(axes.Linear[0]), vec(axes.Linear[1])))
	return spreads, axes
}

// starts returns motions that cover all poses. In space, each lays a principal axis
// of one cloud along one of the other and turns about it, so one is close
// whenever the clouds agree on any axis.
func (f Freedom) starts(from, to Cloud) []Pose {
	hands := []group.Transform{group.Identity()}
	if f.Mirror {
		hands = append(hands, group.Planar(1, 0, 0, 0, -1, 0))
	}
	befores, afters, turns := hands, hands[:1], 24
	if f.Dim == 3 {
		_, source := from.axes()
		_, target := to.axes()
		cycle := group.Transform{Linear: [3][3]float64{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}}
		over := group.Transform{Linear: [3][3]float64{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}
		befores, afters, turns = nil, nil, 12
		for range 3 {
			for _, hand := range hands {
				befores = append(befores, hand.Mul(source))
			}
			afters = append(afters, target.Inverse(), target.Inverse().Mul(over))
			source, target = cycle.Mul(source), cycle.Mul(target)
		}
	}
	var starts []Pose
	for k := range turns {
		turn := group.Rotation(2 * math.Pi * float64(k) / float64(turns))
		for _, before := range befores {
			for _, after := range afters {
				starts = append(starts, Pose{Motion: after.Mul(turn).Mul(before)})
			}
		}
	}
	return starts
}

// search returns up to keep distinct poses of one sketch on another, best first.
func (f Freedom) search(from, to Cloud, keep int) []Pose {
	var m matcher
	poses := f.starts(from, to)
	for _, level := range []struct{ points, steps, keep int }{{40, 1, 48}, {64, 4, 2 * keep}, {128, 3, keep}} {
		m.aim(to.first(level.points))
		for k := range poses {
			poses[k] = m.refine(from.first(level.points), poses[k].Motion, level.steps)
		}
		poses = distinct(poses, level.keep)
	}
	return poses
}

// A matcher moves clouds rigidly onto one target.
type matcher struct {
	target, moved Cloud
	blocks        []simd.Block
	pairs         simd.Pairs
	oneWay        bool // the clouds may show only a part of the target
}

func (m *matcher) aim(target Cloud) { m.target, m.blocks = target, simd.Pack(m.blocks, target) }

// refine takes steps of closest-point matching in both directions. The cost is that before the last step.
func (m *matcher) refine(from Cloud, motion group.Transform, steps int) Pose {
	pose := Pose{Motion: motion}
	for range steps {
		m.moved = from.moved(m.moved, pose.Motion)
		m.pairs.Find(m.moved, m.blocks)
		var sums pairSums
		for i := range m.moved {
			j, squared := m.pairs.Forward(i)
			sums.add(&m.moved[i], &m.target[j], squared)
		}
		for j := 0; j < len(m.target) && !m.oneWay; j++ {
			i, squared := m.pairs.Back(j)
			sums.add(&m.moved[i], &m.target[j], squared)
		}
		pose = Pose{sums.step().Mul(pose.Motion), float64(sums.cost / sums.count)}
	}
	return pose
}

// pairSums gathers what a small rigid step needs of pairs (p, q).
type pairSums struct {
	count, cost float32
	pull, twist [3]float32 // q - p, and p x q of positions and normals
	inertia     [6]float32 // p p': xx, yy, zz, yz, zx, xy
}

func (s *pairSums) add(p, q *simd.Point, squared float32) {
	s.count++
	s.cost += squared
	s.pull[0] += q[0] - p[0]
	s.pull[1] += q[1] - p[1]
	s.pull[2] += q[2] - p[2]
	s.twist[0] += p[1]*q[2] - p[2]*q[1] + p[4]*q[5] - p[5]*q[4]
	s.twist[1] += p[2]*q[0] - p[0]*q[2] + p[5]*q[3] - p[3]*q[5]
	s.twist[2] += p[0]*q[1] - p[1]*q[0] + p[3]*q[4] - p[4]*q[3]
	s.inertia[0] += p[0]*p[0] + p[3]*p[3]
	s.inertia[1] += p[1]*p[1] + p[4]*p[4]
	s.inertia[2] += p[2]*p[2] + p[5]*p[5]
	s.inertia[3] += p[1]*p[2] + p[4]*p[5]
	s.inertia[4] += p[2]*p[0] + p[5]*p[3]
	s.inertia[5] += p[0]*p[1] + p[3]*p[4]
}

// step returns the Gauss-Newton motion for nearly centred clouds, lengthened
// because closest points always understate how far there is to go.
func (s *pairSums) step() group.Transform {
	const stride = 1.6
	var c [6]float64
	for k, v := range s.inertia {
		c[k] = float64(v)
	}
	trace := 1.001*(c[0]+c[1]+c[2]) + 1e-9
	inertia := group.Transform{Linear: [3][3]float64{{trace - c[0], -c[5], -c[4]}, {-c[5], trace - c[1], -c[3]}, {-c[4], -c[3], trace - c[2]}}}
	half := r3.Scale(stride/2, vec(inertia.Inverse().Apply([3]float64{float64(s.twist[0]), float64(s.twist[1]), float64(s.twist[2])})))
	step := turnBy(half)
	for d, pull := range s.pull {
		step.Shift[d] = float64(pull / s.count)
	}
	return step
}

// turnBy returns the rotation about a vector by about twice its length, as a Cayley transform.
func turnBy(half r3.Vec) group.Transform {
	x, y, z, k := half.X, half.Y, half.Z, 2/(1+r3.Norm2(half))
	return group.Transform{Linear: [3][3]float64{
		{1 - k*(y*y+z*z), k * (x*y - z), k * (x*z + y)},
		{k * (x*y + z), 1 - k*(x*x+z*z), k * (y*z - x)},
		{k * (x*z - y), k * (y*z + x), 1 - k*(x*x+y*y)},
	}}
}

// byMarks returns the motion that lays one scan's landmarks on another's, if enough are placed on both to fix it.
func (f Freedom) byMarks(from, to [][3]float64) (group.Transform, bool) {
	var pairs group.Procrustes
	for l := range min(len(from), len(to)) {
		pairs.Add(from[l][:], to[l][:])
	}
	// Scans are centred already.
	turn := group.Transform{Linear: pairs.Fit(group.Rigid, f.Dim, f.Mirror).Linear}
	return turn, pairs.Len() > f.Dim || !f.Mirror && pairs.Len() == f.Dim
}

// Search returns the similarity that best takes the item of scan to to that of scan from.
// It keeps their given orientation unless another is clearly better.
func (f Freedom) Search(from, to *Scan) group.Transform {
	atlas := Atlas{Freedom: f, Sketches: []Cloud{to.Sketch}, Upright: true}
	return from.Frame.Mul(atlas.Place(from)[0].Motion.Inverse()).Mul(to.Frame.Inverse())
}
