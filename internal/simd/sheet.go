package simd

//go:generate go run -C _asm ./sheet

// Combine sets dst to alpha a + beta b + gamma. dst may be a or b.
func Combine(dst []float32, alpha float32, a []float32, beta float32, b []float32, gamma float32) {
	done := wholeVectors(dst, a, b)
	if done > 0 {
		combineAVX2(&dst[0], &a[0], &b[0], done, alpha, beta, gamma)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = alpha*a[i] + gamma + beta*b[i]
	}
}

// Products sets dst[i] to a[i] b[i] + c[i] d[i] + e[i] f[i].
func Products(dst, a, b, c, d, e, f []float32) {
	done := min(wholeVectors(dst, a, b), wholeVectors(dst, c, d), wholeVectors(dst, e, f))
	if done > 0 {
		productsAVX2(&dst[0], &a[0], &b[0], &c[0], &d[0], &e[0], &f[0], done)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = a[i]*b[i] + c[i]*d[i] + e[i]*f[i]
	}
}

// Within sets dst[i] to 1 if (xs[i], ys[i]) lies in a w x h picture, falling to 0 a pixel outside it.
func Within(dst, xs, ys []float32, w, h int) {
	done := wholeVectors(dst, xs, ys)
	if done > 0 {
		withinAVX2(&dst[0], &xs[0], &ys[0], done, float32(w), float32(h), 0, 1)
	}
	for i := done; i < len(dst); i++ {
		if dst[i] = min(xs[i]+1, ys[i]+1, float32(w)-xs[i], float32(h)-ys[i], 1); !(dst[i] > 0) {
			dst[i] = 0
		}
	}
}

// InvertJacobians replaces each gradient G = [ux uy; vx vy] of a displacement by -(I + G)^-1,
// with a determinant that is taken to be at least least.
func InvertJacobians(ux, uy, vx, vy []float32, least float32) {
	done := min(wholeVectors(ux, uy, vx), wholeVectors(ux, vy, vy))
	if done > 0 {
		invertJacobiansAVX2(&ux[0], &uy[0], &vx[0], &vy[0], done, 1, least)
	}
	for i := done; i < len(ux); i++ {
		a, b, c, d := 1+ux[i], uy[i], vx[i], 1+vy[i]
		scale := 1 / max(a*d-b*c, least)
		ux[i], uy[i], vx[i], vy[i] = -d*scale, b*scale, c*scale, -a*scale
	}
}

// Relax is half a sweep of red-black relaxation on n nodes of one colour. own and other hold
// two planes (u, v) that lie pitch apart, and terms five (xx, xy, yy, x, y). With s the sum
// of other at i, i + row, i + row + 1 and i + 2 row + 1, it sets
//
//	own[i] = keep own[i] + (x, y) + [xx xy; xy yy] s.
func Relax(own, other, terms []float32, n, pitch, row int, keep float32) {
	done := wholeVectors(own[pitch:pitch+n], other[pitch+2*row+1:], terms[4*pitch:])
	if done > 0 {
		relaxAVX2(&own[0], &other[0], &terms[0], done, pitch, row, keep)
	}
	sum := func(i int) float32 { return other[i] + other[i+row] + other[i+row+1] + other[i+2*row+1] }
	for i := done; i < n; i++ {
		u, v := sum(i), sum(i+pitch)
		own[i] = terms[3*pitch+i] + keep*own[i] + terms[i]*u + terms[pitch+i]*v
		own[pitch+i] = terms[4*pitch+i] + keep*own[pitch+i] + terms[pitch+i]*u + terms[2*pitch+i]*v
	}
}
