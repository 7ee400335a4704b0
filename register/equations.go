package register

import (
	"slices"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// Each tile gives these terms, with s a slope of the template, t its value, and r the residual.
// The terms that involve z come after the first planarTerms.
var (
	termSS   = [3][3]int{{0, 1, 16}, {1, 2, 17}, {16, 17, 18}}
	termSR   = [3]int{3, 4, 19}
	termST   = [3]int{5, 6, 20}
	termS    = [3]int{7, 8, 21}
	termSRSR = [3][3]int{{9, 10, 22}, {10, 11, 23}, {22, 23, 24}}
)

const (
	termN, termT, termTT, termGrain = 12, 13, 14, 15
	planarTerms, mostTerms          = 16, 32
	mostMonomials                   = 16
	mostGenerators                  = 12
	planarDegree, anyDegree         = 4, 2 // of a product of two velocities: a homography's are quadratic
)

type (
	vector = [mostGenerators]float64
	matrix = [mostGenerators * mostGenerators]float64 // n x n, of which only the lower triangle is used
)

// exponents lists the monomials in x, y and z of a plane and of a volume, lowest degree first.
var exponents = [2][][3]int{monomialsUpTo(2, planarDegree), monomialsUpTo(3, anyDegree)}

func monomialsUpTo(dim, degree int) (list [][3]int) {
	for sum := range degree + 1 {
		for z := range sum*(dim-2) + 1 {
			for y := range sum - z + 1 {
				list = append(list, [3]int{sum - y - z, y, z})
			}
		}
	}
	return list
}

// tileMonomials returns, for each monomial in turn, its value at the centre of every tile, in [Frame.Units].
func tileMonomials(f Frame, e raster.Extent, side int) []float32 {
	across, down, list := e.W/side, e.H/side, exponents[f.Dim()-2]
	n, toUnits := across*down*e.D, f.Units().Mul(e.To(f.Extent))
	values, middle := make([]float32, mostMonomials*n), float64(side-1)/2
	var centres [3][]float32
	for axis := range f.Dim() {
		centres[axis] = values[(1+axis)*n:][:n]
	}
	for k := range n {
		p := toUnits.Apply([3]float64{float64(k%across*side) + middle, float64(k/across%down*side) + middle, float64(k / across / down)})
		values[k] = 1
		for axis := range f.Dim() {
			centres[axis][k] = float32(p[axis])
		}
	}
	for i := 1 + f.Dim(); i < len(list); i++ {
		lower := list[i]
		axis := slices.IndexFunc(lower[:], func(power int) bool { return power > 0 })
		lower[axis]--
		simd.AddProduct(values[i*n:][:n], values[slices.Index(list, lower)*n:], centres[axis])
	}
	return values
}

// A basis is a family's generators as polynomials: generator G moves the point x along
// axis a by (G x)_a - x_a (G x)_3. It is all that the solver knows of the transform.
type basis struct {
	generators []group.Matrix
	velocities [][]velocityTerm
	pairs      []pairTerm
	monomials  int // how many the pairs need, in whole blocks of four
}

type velocityTerm struct {
	axis, monomial int
	factor         float64
}

// A pairTerm is one part of the product of the velocities of generators i >= j, along axes a and b.
type pairTerm struct {
	i, j, a, b, monomial int
	factor               float64
}

var bases sync.Map

func basisOf(family group.Family, dim int) *basis {
	generators := family.Generators(dim)
	key := dim*100 + len(generators)
	if known, ok := bases.Load(key); ok {
		return known.(*basis)
	}
	b, list := &basis{generators: generators, velocities: make([][]velocityTerm, len(generators))}, exponents[dim-2]
	times := func(p, q [3]int) int { return slices.Index(list, [3]int{p[0] + q[0], p[1] + q[1], p[2] + q[2]}) }
	coordinates := [4][3]int{{0: 1}, {1: 1}, {2: 1}, {}}
	for i, g := range generators {
		for axis := range dim {
			for k, coordinate := range coordinates {
				if g[axis][k] != 0 {
					b.velocities[i] = append(b.velocities[i], velocityTerm{axis, times(coordinate, [3]int{}), g[axis][k]})
				}
				if g[3][k] != 0 {
					b.velocities[i] = append(b.velocities[i], velocityTerm{axis, times(coordinate, coordinates[axis]), -g[3][k]})
				}
			}
		}
		for j := range i + 1 {
			for _, u := range b.velocities[i] {
				for _, v := range b.velocities[j] {
					monomial := times(list[u.monomial], list[v.monomial])
					b.pairs, b.monomials = append(b.pairs, pairTerm{i, j, u.axis, v.axis, monomial, u.factor * v.factor}), max(b.monomials, roundUp(monomial+1, 4))
				}
			}
		}
	}
	bases.Store(key, b)
	return b
}

// equations are the weighted sums of each term times each monomial of position. They hold the normal
// equations of a step in any family. The velocity is taken as constant over each tile.
type equations struct {
	sums      [mostMonomials * mostTerms]float32
	width     int // terms to a monomial
	monomials int // how many have been summed
	perUnit   [3]float64
	terms     []float32 // of each tile
}

// gather takes the terms from a comparison that has voted.
func (e *equations) gather(c *comparison, f *Fit) {
	n := len(c.tiles)
	if e.width, e.monomials, e.perUnit = planarTerms, 0, c.level.perUnit; len(c.depths) > 0 {
		e.width = mostTerms
	}
	e.terms = slices.Grow(e.terms[:0], n*e.width)[:n*e.width]
	gain, discount := f.Gain, 1-c.meanWeight
	for k := range c.tiles {
		s, m, out := &c.tiles[k], &c.misfits[k], (*[planarTerms]float32)(e.terms[k*e.width:])
		w, d := m.weight*gain*gain, discount*m.perN
		x, y, xr, yr := d*s.X, d*s.Y, m.weight*gain*m.pull[0], m.weight*gain*m.pull[1]
		level := w * c.meanWeight
		*out = [planarTerms]float32{
			w * (s.XX - x*s.X), w * (s.XY - x*s.Y), w * (s.YY - y*s.Y), xr, yr, w * (s.XT - x*s.T), w * (s.YT - y*s.T),
			level * s.X, level * s.Y, xr * xr, xr * yr, yr * yr, level * s.N, level * s.T, w * (s.TT - d*s.T*s.T), w * s.N * c.level.grain,
		}
		if len(c.depths) > 0 {
			t, zr := &c.depths[k], m.weight*gain*m.pull[2]
			z := d * t.Z
			*(*[planarTerms]float32)(e.terms[k*e.width+planarTerms:]) = [planarTerms]float32{
				w * (t.XZ - z*s.X), w * (t.YZ - z*s.Y), w * (t.ZZ - z*t.Z), zr, w * (t.ZT - z*s.T), level * t.Z, xr * zr, yr * zr, zr * zr,
			}
		}
	}
}

// sum makes sure of the sums that a basis needs.
func (e *equations) sum(b *basis, g *level) {
	if n, missing := len(e.terms)/e.width, b.monomials-e.monomials; missing > 0 {
		sums := e.sums[e.monomials*e.width : b.monomials*e.width]
		clear(sums)
		simd.MulAdd(sums, g.monomials[e.monomials*n:], e.terms, missing, n, e.width)
		e.monomials = b.monomials
	}
}

// project sets v to the sums of a term along each generator.
func (e *equations) project(v *vector, b *basis, term *[3]int) {
	for i, velocity := range b.velocities {
		v[i] = 0
		for _, u := range velocity {
			v[i] += u.factor * e.perUnit[u.axis] * float64(e.sums[u.monomial*e.width+term[u.axis]])
		}
	}
}

// projectPairs sets m to the sums of a term along each pair of generators.
func (e *equations) projectPairs(m *matrix, b *basis, term *[3][3]int) {
	n := len(b.generators)
	clear(m[:n*n])
	for k := range b.pairs {
		p := &b.pairs[k]
		m[p.i*n+p.j] += p.factor * e.perUnit[p.a] * e.perUnit[p.b] * float64(e.sums[p.monomial*e.width+term[p.a][p.b]])
	}
}

// information sets h to the Gauss-Newton matrix, less what gain and offset can explain.
func (e *equations) information(h *matrix, b *basis) {
	var withOffset, withGain vector
	e.projectPairs(h, b, &termSS)
	e.project(&withOffset, b, &termS)
	e.project(&withGain, b, &termST)
	n, perCount := len(b.generators), 1/float64(e.sums[termN])
	mean := float64(e.sums[termT]) * perCount
	perVariance := 1 / (float64(e.sums[termTT]) - mean*float64(e.sums[termT]))
	for i := range n {
		withGain[i] -= mean * withOffset[i]
		for j := range i + 1 {
			h[i*n+j] -= withOffset[i]*withOffset[j]*perCount + withGain[i]*withGain[j]*perVariance
		}
	}
}
