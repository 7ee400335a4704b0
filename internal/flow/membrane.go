package flow

import "github.com/congeal/congeal/internal/simd"

// The planes of a system of equations for a displacement d: at each node,
// [xx xy; xy yy] d = (bx, by).
const (
	xx = iota
	xy
	yy
	bx
	by
	systemPlanes
)

// addTensor adds the weighted outer products of the gradients to a system.
func (a *arena) addTensor(system, dx, dy Stack, weight []float32) (weightedX, weightedY Stack) {
	weightedX, weightedY = a.weighted(dx, weight), a.weighted(dy, weight)
	for c := range dx.Len() {
		simd.AddProduct(system.Pix(xx), weightedX.Pix(c), dx.Pix(c))
		simd.AddProduct(system.Pix(xy), weightedX.Pix(c), dy.Pix(c))
		simd.AddProduct(system.Pix(yy), weightedY.Pix(c), dy.Pix(c))
	}
	return weightedX, weightedY
}

// relax moves d towards the solution of the system with a membrane of the given
// stiffness added, which ties each node to its four neighbours. The right side is
// taken to be for the change in d, and damping holds that change back.
func (a *arena) relax(d, system Stack, stiffness, damping float32, sweeps int) {
	type node struct{ xx, xy, yy, x, y float32 } // d = (x, y) + [xx xy; xy yy] (sum of neighbours)
	const overshoot = 1.6
	w, h, n, stride := d.W, d.H, d.W*d.H, d.W+2
	nodes := make([]node, n)
	u, v := a.floats(stride*(h+2)), a.floats(stride*(h+2)) // with a border of zeros
	for y := range h {
		copy(u[(y+1)*stride+1:], d.Data[y*w:(y+1)*w])
		copy(v[(y+1)*stride+1:], d.Data[n+y*w:n+(y+1)*w])
		for x := range w {
			i := y*w + x
			p, q, r := system.Data[xx*n+i]+damping, system.Data[xy*n+i], system.Data[yy*n+i]+damping
			f := system.Data[bx*n+i] + p*d.Data[i] + q*d.Data[n+i]
			g := system.Data[by*n+i] + q*d.Data[i] + r*d.Data[n+i]
			ties := stiffness * float32(min(x, 1)+min(y, 1)+min(w-1-x, 1)+min(h-1-y, 1))
			p, r = p+ties, r+ties
			scale := overshoot / (p*r - q*q)
			p, q, r = r*scale, -q*scale, p*scale
			nodes[i] = node{p * stiffness, q * stiffness, r * stiffness, p*f + q*g, q*f + r*g}
		}
	}
	for pass := range 2 * sweeps {
		for y := range h {
			for x := (y + pass) & 1; x < w; x += 2 {
				i, m := (y+1)*stride+x+1, &nodes[y*w+x]
				su, sv := u[i-1]+u[i+1]+u[i-stride]+u[i+stride], v[i-1]+v[i+1]+v[i-stride]+v[i+stride]
				u[i] = (1-overshoot)*u[i] + m.x + m.xx*su + m.xy*sv
				v[i] = (1-overshoot)*v[i] + m.y + m.xy*su + m.yy*sv
			}
		}
	}
	for y := range h {
		copy(d.Data[y*w:(y+1)*w], u[(y+1)*stride+1:])
		copy(d.Data[n+y*w:n+(y+1)*w], v[(y+1)*stride+1:])
	}
}
