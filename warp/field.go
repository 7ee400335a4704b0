// Package warp holds smooth, invertible local warps of the plane and of space.
//
// A [Field] moves each point a little: x -> x + u(x). A [Transform] is a field and then a matrix, and maps
// the common frame to an item: aligned(x) = item(M (x + u(x))). Positions are pixel or voxel indices.
package warp

import (
	"errors"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/spline"
)

// A Lattice places the knots of cubic B-splines over a frame. Along each axis, Cells equal
// cells reach from the first voxel's centre to the last's, and there is one knot beyond each end.
type Lattice struct {
	Size  [3]int // of the frame, in voxels; the third is 1 in a plane
	Cells [3]int // 0 along an axis of one voxel
}

// MostCells limits the cells along one axis.
const MostCells = 256

// NewLattice returns a lattice whose cells are about step voxels long.
func NewLattice(size [3]int, step [3]float64) Lattice {
	l := Lattice{Size: size}
	for axis, n := range size {
		if n > 1 {
			l.Cells[axis] = min(max(int(math.Round(float64(n-1)/step[axis])), 1), n-1, MostCells)
		}
	}
	return l
}

// Validate returns an error unless the lattice could have come from [NewLattice].
func (l Lattice) Validate() error {
	for axis, n := range l.Size {
		if cells := l.Cells[axis]; n < 1 || n > limit.Side || cells < min(1, n-1) || cells > min(n-1, MostCells) {
			return errors.New("the lattice of the warp does not fit its frame")
		}
	}
	return nil
}

// Dim returns 2 for a plane and 3 for a volume.
func (l Lattice) Dim() int { return 2 + min(l.Size[2]-1, 1) }

// Shape returns the number of knots along each axis.
func (l Lattice) Shape() [3]int {
	return [3]int{spline.Knots(l.Cells[0]), spline.Knots(l.Cells[1]), spline.Knots(l.Cells[2])}
}

// Len returns the number of knots.
func (l Lattice) Len() int {
	shape := l.Shape()
	return shape[0] * shape[1] * shape[2]
}

// Step returns the length of a cell in voxels, which is 1 along a flat axis.
func (l Lattice) Step(axis int) float64 {
	return float64(max(l.Size[axis]-1, 1)) / float64(max(l.Cells[axis], 1))
}

// grid returns the knots' weights at the positions origin + step i, for i below size.
func (l Lattice) grid(size [3]int, origin, step [3]float64) *spline.Grid {
	g := new(spline.Grid)
	for axis := range g {
		g[axis] = spline.NewAxis(l.Cells[axis], size[axis], origin[axis]/l.Step(axis), step[axis]/l.Step(axis))
	}
	return g
}

// A Field is the displacement u(x) = Σ_k Knots_k B(x/step + 1 - k) + Lines(y), where B is the cubic B-spline
// (Rueckert and others, 1999). Outside its frame, u is that of the nearest point inside.
type Field struct {
	Lattice
	// Knots holds the displacement along x at every knot, with x fastest, then that along y, and any along z.
	Knots []float32
	// Lines, if not nil, adds a shift to each row of a plane, as a raster scan has: Size[1] shifts
	// along x, then as many along y. Between rows it is linear.
	Lines []float32
}

// NewField returns a field that moves nothing.
func NewField(l Lattice) *Field { return &Field{Lattice: l, Knots: make([]float32, l.Dim()*l.Len())} }

// Clone returns a copy that shares nothing with f.
func (f *Field) Clone() *Field {
	return &Field{Lattice: f.Lattice, Knots: slices.Clone(f.Knots), Lines: slices.Clone(f.Lines)}
}

// Add adds a multiple of g, which must have the same lattice. Sums of fields give their mean.
func (f *Field) Add(factor float32, g *Field) {
	simd.AddScaled(f.Knots, factor, g.Knots)
	if g.Lines != nil {
		if f.Lines == nil {
			f.Lines = make([]float32, len(g.Lines))
		}
		simd.AddScaled(f.Lines, factor, g.Lines)
	}
}

// Apply returns p + u(p).
func (f *Field) Apply(p [3]float64) [3]float64 {
	q, _ := f.Linearise(p)
	return q
}

// Linearise returns q = p + u(p) and its Jacobian, whose entry (i, j) is the derivative of q_i by p_j.
func (f *Field) Linearise(p [3]float64) (q [3]float64, jacobian [3][3]float64) {
	var (
		first           [3]int
		weights, slopes [3][]float64
		storage         [3][2][4]float64
	)
	shape := f.Shape()
	for axis := range 3 {
		step, t := f.Step(axis), 0.0
		first[axis], t = spline.Locate(p[axis]/step, f.Cells[axis])
		s, w, d := 1-t, &storage[axis][0], &storage[axis][1]
		if *w = [4]float64{s * s * s / 6, 2.0/3 - t*t*(1-t/2), 2.0/3 - s*s*(1-s/2), t * t * t / 6}; shape[axis] == 1 {
			w[0] = 1
		} else if p[axis] >= 0 && p[axis] <= float64(f.Size[axis]-1) {
			*d = [4]float64{-s * s / 2 / step, t * (1.5*t - 2) / step, s * (2 - 1.5*s) / step, t * t / 2 / step}
		}
		weights[axis], slopes[axis] = w[:min(4, shape[axis])], d[:]
	}
	q, jacobian = p, group.Identity().Linear
	for i := range f.Dim() {
		for z, wz := range weights[2] {
			for y, wy := range weights[1] {
				var value, slope float64
				row := f.Knots[((i*shape[2]+first[2]+z)*shape[1]+first[1]+y)*shape[0]+first[0]:]
				for x, wx := range weights[0] {
					value, slope = value+wx*float64(row[x]), slope+slopes[0][x]*float64(row[x])
				}
				q[i] += wz * wy * value
				jacobian[i][0] += wz * wy * slope
				jacobian[i][1] += wz * slopes[1][y] * value
				jacobian[i][2] += slopes[2][z] * wy * value
			}
		}
	}
	if n := len(f.Lines) / 2; n > 0 {
		y, t := spline.Between(p[1], n)
		for i := range 2 {
			a, b := float64(f.Lines[i*n+y]), float64(f.Lines[i*n+min(y+1, n-1)])
			if q[i] += a + t*(b-a); p[1] >= 0 && p[1] <= float64(n-1) {
				jacobian[i][1] += b - a
			}
		}
	}
	return q, jacobian
}

// Unapply returns the point that [Field.Apply] takes to q.
func (f *Field) Unapply(q [3]float64) [3]float64 { return f.unapplyFrom(q, q) }

// unapplyFrom is Newton's method from p, with each step halved until it brings the image nearer to q.
func (f *Field) unapplyFrom(p, q [3]float64) [3]float64 {
	const (
		tolerance = 1e-9 // voxels
		mostSteps = 200
	)
	var step [3]float64
	least, share := math.Inf(1), 0.0
	for range mostSteps {
		trial := [3]float64{p[0] + share*step[0], p[1] + share*step[1], p[2] + share*step[2]}
		image, jacobian := f.Linearise(trial)
		miss := [3]float64{q[0] - image[0], q[1] - image[1], q[2] - image[2]}
		switch distance := math.Abs(miss[0]) + math.Abs(miss[1]) + math.Abs(miss[2]); {
		case !(distance > tolerance):
			return trial
		case distance < least || share < 1e-3: // the Jacobian jumps at the frame's edge, where a step may have to go uphill
			p, least, share, step = trial, distance, 1, group.Transform{Linear: jacobian}.Inverse().Apply(miss)
		default:
			share /= 2
		}
	}
	return p
}
