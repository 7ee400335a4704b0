package surface

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/internal/prior"
	"github.com/congeal/congeal/internal/simd"
)

// batch points are expanded at a time, so that the product reads memory in order.
const batch = 32

// A basis holds the fields at some points.
type basis struct {
	points, fields int
	width          int       // points rounded up to whole batches
	byPoint        []float32 // width x fields
	byField        []float32 // for each batch, fields x batch
	power          []float32 // each field's mean square
	stencils       []stencil
}

// newBasis takes the values of so many fields at the cloud's points, and perhaps at more.
func newBasis(c Cloud, values []float32, fields int) *basis {
	n := len(c)
	width := (n + batch - 1) / batch * batch
	b := &basis{n, fields, width, make([]float32, width*fields), make([]float32, width*fields), make([]float32, fields), stencilsOf(c)}
	copy(b.byPoint, values[:n*fields])
	for i := range n {
		for k, v := range b.byPoint[i*fields:][:fields] {
			b.byField[(i/batch*fields+k)*batch+i%batch] = v
			b.power[k] += v * v / float32(n)
		}
	}
	return b
}

// expand sets the displacements that the coefficients give.
func (b *basis) expand(displacements, coefficients []float32) {
	some := make([]float32, rows*batch)
	for i := 0; i < b.width; i += batch {
		clear(some)
		simd.MulAdd(some, coefficients, b.byField[i*b.fields:], rows, b.fields, batch)
		for d := range 3 {
			copy(displacements[d*b.width+i:][:batch], some[d*batch:])
		}
	}
}

// gather is the transpose of expand, as a mean over the points.
func (b *basis) gather(coefficients, forces []float32) {
	clear(coefficients)
	some := make([]float32, rows*batch)
	for i := 0; i < b.width; i += batch {
		for d := range 3 {
			copy(some[d*batch:][:batch], forces[d*b.width+i:])
		}
		simd.MulAdd(coefficients, some, b.byPoint[i*b.fields:], rows, batch, b.fields)
	}
	simd.Scale(coefficients, 1/float32(b.points))
}

// A pull draws one point. Its energy is weight times the square of the miss along the normal, plus slide times that of the whole miss.
type pull struct {
	force, normal [3]float32
	weight, slide float32
}

// resist returns how much the force falls when the point moves.
func (p *pull) resist(x, y, z float32) (float32, float32, float32) {
	along := p.weight * (x*p.normal[0] + y*p.normal[1] + z*p.normal[2])
	return along*p.normal[0] + p.slide*x, along*p.normal[1] + p.slide*y, along*p.normal[2] + p.slide*z
}

// gradientSteps are enough for one solve, since the next goes on from it.
const gradientSteps = 4

// solve moves the coefficients towards the least of the pulls' mean energy plus stiffness times the prior's,
// by a few steps of conjugate gradients.
func (b *basis) solve(coefficients []float32, pulls []pull, belief prior.Gaussian, stiffness float32, smooth, field []float32) {
	size, w := rows*b.fields, b.width
	space := make([]float32, 4*size)
	residual, scaled, direction, bent := space[:size], space[size:2*size], space[2*size:3*size], space[3*size:]
	clear(field[:rows*w])
	var firmness float32
	for i := range pulls {
		p := &pulls[i]
		field[i], field[w+i], field[2*w+i] = p.force[0], p.force[1], p.force[2]
		firmness += (p.weight/3 + p.slide) / float32(len(pulls))
	}
	b.gather(residual, field)
	simd.AddScaled(residual, -stiffness, belief.Residual(coefficients))
	var before float32
	for step := range gradientSteps {
		b.precondition(scaled, residual, firmness, stiffness, smooth)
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
			field[i], field[w+i], field[2*w+i] = pulls[i].resist(field[i], field[w+i], field[2*w+i])
		}
		b.gather(bent, field)
		belief.AddPrecision(bent, stiffness, direction)
		length := now / simd.Dot(direction, bent)
		simd.AddScaled(coefficients, length, direction)
		simd.AddScaled(residual, -length, bent)
		before = now
	}
}

// precondition divides the residual by about the Hessian. The fields are nearly
// orthogonal, so that is mostly their powers times the pulls' mean firmness.
func (b *basis) precondition(scaled, residual []float32, firmness, stiffness float32, smooth []float32) {
	for d := range 3 {
		for k, power := range b.power {
			scaled[d*b.fields+k] = residual[d*b.fields+k] / (firmness*power + stiffness)
		}
	}
	if smooth == nil {
		return
	}
	var head [3 * smoothFields]float32
	for d := range 3 {
		copy(head[d*smoothFields:][:smoothFields], residual[d*b.fields:])
	}
	for k := range head {
		scaled[k/smoothFields*b.fields+k%smoothFields] = simd.Dot(smooth[k*len(head):][:len(head)], head[:])
	}
}

// smoothFields are preconditioned exactly. Among them are the motions of a smooth surface within itself,
// which only the prior resists, and which the other preconditioner would take many steps to settle.
const smoothFields = 16

// smoothInverse returns the inverse of the Hessian over the smoothest fields, or nil. A few hundred points are enough to tell it.
func (b *basis) smoothInverse(pulls []pull, stiffness float32) []float32 {
	const n = smoothFields
	pulls = pulls[:min(len(pulls), 4*b.fields)]
	across, whole := make([]float32, 3*n*3*n), make([]float32, n*n)
	normal, sliding := make([]float32, batch*3*n), make([]float32, batch*n)
	for lo := 0; lo < len(pulls); lo += batch {
		some := pulls[lo:min(lo+batch, len(pulls))]
		for i := range some {
			p, row := &some[i], normal[i*3*n:][:3*n]
			weight, slide := float32(math.Sqrt(float64(p.weight))), float32(math.Sqrt(float64(p.slide)))
			x, y, z := weight*p.normal[0], weight*p.normal[1], weight*p.normal[2]
			for k, v := range b.byPoint[(lo+i)*b.fields:][:n] {
				row[k], row[n+k], row[2*n+k], sliding[i*n+k] = x*v, y*v, z*v, slide*v
			}
		}
		simd.MulAddTransposed(across, normal, normal, 3*n, len(some), 3*n)
		simd.MulAddTransposed(whole, sliding, sliding, n, len(some), n)
	}
	hessian := mat.NewSymDense(3*n, nil)
	for j := range 3 * n {
		for k := range j + 1 {
			sum := across[j*3*n+k]
			if j/n == k/n {
				sum += whole[j%n*n+k%n]
			}
			if sum /= float32(len(pulls)); j == k {
				sum += stiffness
			}
			hessian.SetSym(j, k, float64(sum))
		}
	}
	var factors mat.Cholesky
	if !factors.Factorize(hessian) || factors.InverseTo(hessian) != nil {
		return nil
	}
	inverse := across
	for k := range inverse {
		inverse[k] = float32(hessian.At(k/(3*n), k%(3*n)))
	}
	return inverse
}
