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

// setTensor sets the left side of a system to the weighted outer products of the gradients.
func (a *arena) setTensor(system, dx, dy Stack, weight []float32) (weightedX, weightedY Stack) {
	weightedX, weightedY = a.weighted(dx, weight), a.weighted(dy, weight)
	sumProducts(system.Pix(xx), weightedX, dx)
	sumProducts(system.Pix(xy), weightedX, dy)
	sumProducts(system.Pix(yy), weightedY, dy)
	return weightedX, weightedY
}

// relax moves d towards the solution of the system with a membrane of the given
// stiffness added, which ties each node to its four neighbours. The right side is
// taken to be for the change in d, and damping holds that change back.
//
// It is red-black successive over-relaxation. The nodes lie in rows of an odd length inside
// a border of zeros, so that a node's colour is the parity of its index.
func (a *arena) relax(d, system Stack, stiffness, damping float32, sweeps int) {
	const overshoot, planes = 1.6, 2 + systemPlanes // u, v, and the terms of simd.Relax
	w, h, n, stride := d.W, d.H, d.W*d.H, (d.W+1)|1
	row, pitch := stride/2, (stride*(h+3))/2+8
	nodes := cleared(a.stack(pitch, planes, 2)).Data
	index := func(x, y int) int { i := (y+1)*stride + x + 1; return i&1*planes*pitch + i>>1 }
	for y := range h {
		for x := range w {
			i, node := y*w+x, nodes[index(x, y):]
			u, v := d.Data[i], d.Data[n+i]
			p, q, r := system.Data[xx*n+i]+damping, system.Data[xy*n+i], system.Data[yy*n+i]+damping
			f, g := system.Data[bx*n+i]+p*u+q*v, system.Data[by*n+i]+q*u+r*v
			ties := stiffness * float32(min(x, 1)+min(y, 1)+min(w-1-x, 1)+min(h-1-y, 1))
			p, r = p+ties, r+ties
			scale := overshoot / (p*r - q*q)
			p, q, r = r*scale, -q*scale, p*scale
			node[0], node[pitch], node[5*pitch], node[6*pitch] = u, v, p*f+q*g, q*f+r*g
			node[2*pitch], node[3*pitch], node[4*pitch] = p*stiffness, q*stiffness, r*stiffness
		}
	}
	for pass := range 2 * sweeps {
		colour := pass & 1
		own, other := nodes[colour*planes*pitch+row+1:], nodes[(1-colour)*planes*pitch+colour:]
		simd.Relax(own, other, own[2*pitch:], (stride*h/2+7)&^7, pitch, row, 1-overshoot)
	}
	for y := range h {
		for x := range w {
			d.Data[y*w+x], d.Data[n+y*w+x] = nodes[index(x, y)], nodes[index(x, y)+pitch]
		}
	}
}
