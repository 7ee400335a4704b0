package simd

import "github.com/tphakala/simd/f32"

//go:generate go run -C _asm ./flow

// Residuals are sums over the voxels that [Forces] compared, where v is an item's
// toned value, t the template's, r = t - v, and w the weight of r.
type Residuals struct{ W, WV, WT, WVT, WTT, WRR, Count float64 }

// Forces compares values, of which NaN are missing, with a template. A residual's weight w is weights[i],
// less whatever keeps w r² within limit. Each of out's first rows is set to w r times the
// slope along one axis, and the next to w times the squared length of the gradient.
func Forces(out Strided, values, template, weights []float32, slopes Positions, tone Tone, limit float32, sums *Residuals) {
	dim, done := dimOf(slopes), wholeVectors(values, template, weights)
	if done > 0 {
		var lanes [7][8]float32
		constants, last := [4]float32{tone.Gain, -tone.Offset * tone.Gain, limit, 1}, done-1
		_, _, _, _ = out.Data[dim*out.Stride+last], slopes[0][last], slopes[1][last], slopes[dim-1][last]
		if dim == 2 {
			forces2AVX2(&out.Data[0], &values[0], &template[0], &weights[0], &slopes[0][0], &slopes[1][0], nil, done, out.Stride, &constants, &lanes)
		} else {
			forces3AVX2(&out.Data[0], &values[0], &template[0], &weights[0], &slopes[0][0], &slopes[1][0], &slopes[2][0], done, out.Stride, &constants, &lanes)
		}
		for k, sum := range [7]*float64{&sums.W, &sums.WV, &sums.WT, &sums.WVT, &sums.WTT, &sums.WRR, &sums.Count} {
			l := &lanes[k]
			*sum += float64(((l[0] + l[1]) + (l[2] + l[3])) + ((l[4] + l[5]) + (l[6] + l[7])))
		}
	}
	for i := done; i < len(values); i++ {
		v, t, w := (values[i]-tone.Offset)*tone.Gain, template[i], weights[i]
		if v != v {
			v, w = 0, 0
		}
		r := t - v
		if square := w * r * r; square > limit {
			w *= limit / square
		}
		var steepness float32
		for axis, slope := range slopes[:dim] {
			out.Data[axis*out.Stride+i] = w * r * slope[i]
			steepness += slope[i] * slope[i]
		}
		if out.Data[dim*out.Stride+i] = w * steepness; w > 0 {
			sums.W, sums.WV, sums.WT, sums.Count = sums.W+float64(w), sums.WV+float64(w*v), sums.WT+float64(w*t), sums.Count+1
			sums.WVT, sums.WTT, sums.WRR = sums.WVT+float64(w*t*v), sums.WTT+float64(w*t*t), sums.WRR+float64(w*r*r)
		}
	}
}

// Stack adds 1, each toned value and its square to counts, sums and squares, except where the value is NaN.
func Stack(counts, sums, squares, values []float32, tone Tone) {
	done := wholeVectors(values, sums, squares)
	if _ = counts[:len(values)]; done > 0 {
		stackAVX2(&counts[0], &sums[0], &squares[0], &values[0], done, &[4]float32{tone.Gain, -tone.Offset * tone.Gain, 0, 1})
	}
	for i := done; i < len(values); i++ {
		if v := (values[i] - tone.Offset) * tone.Gain; v == v {
			counts[i], sums[i], squares[i] = counts[i]+1, sums[i]+v, squares[i]+v*v
		}
	}
}

// Sum returns the sum of some values.
func Sum(values []float32) (sum float32) {
	if useLibrary {
		return f32.Sum(values)
	}
	for _, v := range values {
		sum += v
	}
	return sum
}

// Multiply sets dst[i] to a[i] b[i].
func Multiply(dst, a, b []float32) {
	if a, b = a[:len(dst)], b[:len(dst)]; useLibrary {
		f32.Mul(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}
