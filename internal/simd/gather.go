package simd

//go:generate go run -C _asm ./gather

// GatherLinear sets dst[i] to the bilinear value at (xs[i], ys[i]) of src, a plane
// w wide. The border pixels extend outwards, and a NaN coordinate counts as 0.
func GatherLinear(dst, src []float32, w int, xs, ys []float32) {
	h, done := len(src)/w, wholeVectors(dst, xs, ys)
	if min(w, h) < 2 {
		done = 0
	}
	if done > 0 {
		gatherLinearAVX2(&dst[0], &src[0], &xs[0], &ys[0], done, int32(w), int32(h))
	}
	for i := done; i < len(dst); i++ {
		x, fx := Cell(xs[i], w)
		y, fy := Cell(ys[i], h)
		right, upper, lower := min(x+1, w-1), src[y*w:], src[min(y+1, h-1)*w:]
		dst[i] = (upper[x]*(1-fx)+upper[right]*fx)*(1-fy) + (lower[x]*(1-fx)+lower[right]*fx)*fy
	}
}

// GatherCubic is [GatherLinear] with Catmull-Rom splines, which keep edges sharp.
func GatherCubic(dst, src []float32, w int, xs, ys []float32) {
	h, done := len(src)/w, wholeVectors(dst, xs, ys)
	if min(w, h) < 4 {
		done = 0
	}
	if done > 0 {
		gatherCubicAVX2(&dst[0], &src[0], &xs[0], &ys[0], done, int32(w), int32(h))
	}
	for i := done; i < len(dst); i++ {
		x, fx := Cell(xs[i], w)
		y, fy := Cell(ys[i], h)
		a, b, c, d := max(x-1, 0), x, min(x+1, w-1), min(x+2, w-1)
		var rows [4]float32
		for j := range rows {
			row := src[min(max(y+j-1, 0), h-1)*w:]
			rows[j] = spline(row[a], row[b], row[c], row[d], fx)
		}
		dst[i] = spline(rows[0], rows[1], rows[2], rows[3], fy)
	}
}

// AddProduct adds a[i] b[i] to dst[i].
func AddProduct(dst, a, b []float32) {
	done := wholeVectors(dst, a, b)
	if done > 0 {
		addProductAVX2(&dst[0], &a[0], &b[0], done)
	}
	for i := done; i < len(dst); i++ {
		dst[i] += a[i] * b[i]
	}
}

// Cell clamps a coordinate to an axis of n pixels, and splits it into pixel and fraction.
func Cell(at float32, n int) (int, float32) {
	if !(at > 0) {
		return 0, 0
	}
	if at >= float32(n-1) {
		return n - 1, 0
	}
	return int(at), at - float32(int(at))
}

func spline(a, b, c, d, f float32) float32 {
	return b + f*(c-a+f*(2*a-5*b+4*c-d+f*(3*(b-c)+d-a)))/2
}

// wholeVectors returns how much of dst the assembly covers, and checks that a and b are as long.
func wholeVectors(dst, a, b []float32) int {
	_, _ = a[:len(dst)], b[:len(dst)]
	if !useAVX2 {
		return 0
	}
	return len(dst) &^ 7
}
