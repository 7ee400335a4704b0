package simd

import "math"

//go:generate go run -C _asm ./resample

// Taps give the weights of the samples at -1, 0, 1 and 2 as cubics in the
// fraction of a position: Taps[k][p] multiplies the fraction's power p.
type Taps [4][4]float32

// Weights returns the four weights at a fraction in [0, 1].
func Weights[T Float](taps *Taps, f T) (w [4]T) {
	for k := range w {
		c := &taps[k]
		w[k] = ((T(c[3])*f+T(c[2]))*f+T(c[1]))*f + T(c[0])
	}
	return w
}

// Resample sets dst[i] to src at (x + i dx, y + i dy), where src[row*stride + column]
// is at whole positions. Every position must be at least 1.25 inside each edge of src.
func Resample[T Float](dst, src []T, stride int, x, y, dx, dy float64, taps *Taps) {
	single, ok := any(dst).([]float32)
	if !ok || wholeBlocks(len(dst)) == 0 {
		resampleGo(dst, src, stride, x, y, dx, dy, taps)
		return
	}
	const run = 256 // positions are single precision, so they restart this often
	for at := 0; at < len(dst); {
		at = min(at, len(dst)-8) // the last block overlaps the one before
		n := wholeBlocks(min(run, len(dst)-at))
		u, v := x+float64(at)*dx, y+float64(at)*dy
		line := [4]float32{float32(u - math.Floor(u)), float32(v - math.Floor(v)), float32(dx), float32(dy)}
		resampleAVX2(&single[at], &any(src).([]float32)[(int(v)-1)*stride+int(u)-1], n, stride, &line, (*[4][4]float32)(taps))
		at += n
	}
}

func resampleGo[T Float](dst, src []T, stride int, x, y, dx, dy float64, taps *Taps) {
	for i := range dst {
		u, v := x+float64(i)*dx, y+float64(i)*dy
		across, down := Weights(taps, T(u-float64(int(u)))), Weights(taps, T(v-float64(int(v))))
		var sum T
		for r, w := range down {
			s := src[(int(v)-1+r)*stride+int(u)-1:][:4]
			sum += w * (across[0]*s[0] + across[1]*s[1] + across[2]*s[2] + across[3]*s[3])
		}
		dst[i] = sum
	}
}
