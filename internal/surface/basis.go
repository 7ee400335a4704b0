package surface

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/internal/simd"
)

// fields is how many smooth scalar fields make up a warp, in each of x, y and z.
const fields = 128

// kernel is the prior covariance of the displacements at two places: an affine part and a Matérn one.
func kernel(p, q r3.Vec) float64 {
	const length = 0.5
	r := math.Sqrt(r3.Norm2(r3.Sub(p, q))) / length
	return (1+r)*math.Exp(-r) + 1 + r3.Dot(p, q)
}

// A basis holds the kernel's leading eigenfunctions at a template's first points,
// scaled so that their coefficients have a prior variance of 1.
type basis struct {
	points, width int       // width is points rounded up for the matrix product
	byPoint       []float32 // width x fields
	byField       []float32 // fields x width
	power         []float32 // each field's mean square
}

// newBasis extends the eigenvectors over the first few points to all (Nyström's method).
func newBasis(c Cloud) *basis {
	controls := c.first(fields)
	n := len(controls)
	values := make([]float32, len(c)*n)
	gram := mat.NewSymDense(n, nil)
	for i := range c {
		for j := range controls {
			k := kernel(position(&c[i]), position(&controls[j]))
			if values[i*n+j] = float32(k); i < n {
				gram.SetSym(i, j, k)
			}
		}
	}
	var eigen mat.EigenSym
	whiten := make([]float32, n*fields)
	if eigen.Factorize(gram, true) {
		for k, value := range eigen.RawValues() {
			for j := range n {
				whiten[j*fields+k] = float32(eigen.RawQ().At(j, k) / math.Sqrt(max(value, 1e-4)))
			}
		}
	}
	all := &basis{byPoint: make([]float32, len(c)*fields)}
	simd.MulAdd(all.byPoint, values, whiten, len(c), n, fields)
	return all.first(len(c))
}

// first returns the basis at the first n points.
func (b *basis) first(n int) *basis {
	width := (n + 15) &^ 15
	cut := &basis{n, width, make([]float32, width*fields), make([]float32, width*fields), make([]float32, fields)}
	copy(cut.byPoint, b.byPoint[:n*fields])
	for i := range n {
		for k, v := range cut.byPoint[i*fields:][:fields] {
			cut.byField[k*width+i] = v
			cut.power[k] += v * v / float32(n)
		}
	}
	return cut
}

// Displacements and coefficients have a row for each of x, y and z, and a fourth of zeros that fills the product's tile.
const rows = 4

// expand sets the displacements that the coefficients give.
func (b *basis) expand(displacements, coefficients []float32) {
	clear(displacements)
	simd.MulAdd(displacements, coefficients, b.byField, rows, fields, b.width)
}

// A pull draws one point: by weight times the square of its miss along the normal, and slide times that of its whole miss.
type pull struct {
	miss, normal  [3]float32
	weight, slide float32
}

// force returns the gradient of a pull's energy at a miss.
func (p *pull) force(x, y, z float32) (float32, float32, float32) {
	along := p.weight * (x*p.normal[0] + y*p.normal[1] + z*p.normal[2])
	return along*p.normal[0] + p.slide*x, along*p.normal[1] + p.slide*y, along*p.normal[2] + p.slide*z
}

// solve moves the coefficients towards the least of the pulls' mean energy plus
// stiffness times their own square, by a few steps of conjugate gradients. The
// fields are nearly orthogonal, so their powers precondition it well.
func (b *basis) solve(coefficients []float32, pulls []pull, stiffness float32, field []float32) {
	size, w := rows*fields, b.width
	space := make([]float32, 4*size)
	residual, scaled, direction, bent := space[:size], space[size:2*size], space[2*size:3*size], space[3*size:]
	gather := func(dst, prior []float32, factor float32) {
		clear(dst)
		simd.MulAdd(dst, field, b.byPoint, rows, w, fields)
		simd.Scale(dst, 1/float32(b.points))
		simd.AddScaled(dst, factor, prior)
	}
	clear(field)
	for i := range pulls {
		p := &pulls[i]
		field[i], field[w+i], field[2*w+i] = p.force(p.miss[0], p.miss[1], p.miss[2])
	}
	gather(residual, coefficients, -stiffness)
	var before float32
	for step := range 4 {
		for d := range 3 {
			for k, power := range b.power {
				scaled[d*fields+k] = residual[d*fields+k] / (power/2 + stiffness)
			}
		}
		now := simd.Dot(residual, scaled)
		if now < 1e-12 {
			return
		}
		if step > 0 {
			simd.AddScaled(scaled, now/before, direction)
		}
		copy(direction, scaled)
		b.expand(field, direction)
		for i := range pulls {
			field[i], field[w+i], field[2*w+i] = pulls[i].force(field[i], field[w+i], field[2*w+i])
		}
		gather(bent, direction, stiffness)
		length := now / simd.Dot(direction, bent)
		simd.AddScaled(coefficients, length, direction)
		simd.AddScaled(residual, -length, bent)
		before = now
	}
}
