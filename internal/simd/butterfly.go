package simd

import "github.com/tphakala/simd/f32"

// Butterflies does one decimation-in-time stage of an FFT in place: in each block of
// twice the twiddles' length, the halves a and b become a + w b and a - w b.
func Butterflies(re, im, twiddleRe, twiddleIm []float32) {
	span := len(twiddleRe)
	if useLibrary {
		f32.ButterflyComplexStage(re, im, span, twiddleRe, twiddleIm)
		return
	}
	for block := 0; block < len(re); block += 2 * span {
		for k := range span {
			a, b := block+k, block+k+span
			x, y := re[b]*twiddleRe[k]-im[b]*twiddleIm[k], re[b]*twiddleIm[k]+im[b]*twiddleRe[k]
			re[a], im[a], re[b], im[b] = re[a]+x, im[a]+y, re[a]-x, im[a]-y
		}
	}
}

// MulConjugate sets dst to a times the conjugate of b, for complex vectors in two parts.
func MulConjugate(dstRe, dstIm, aRe, aIm, bRe, bIm []float32) {
	if useLibrary {
		f32.MulConjComplex(dstRe, dstIm, aRe, aIm, bRe, bIm)
		return
	}
	for i := range dstRe {
		dstRe[i], dstIm[i] = aRe[i]*bRe[i]+aIm[i]*bIm[i], aIm[i]*bRe[i]-aRe[i]*bIm[i]
	}
}

// ArgMax returns the index of the first greatest value. There must be no NaN.
func ArgMax(values []float32) (at int) {
	if useLibrary {
		greatest := f32.Max(values)
		for at < len(values)-1 && values[at] != greatest {
			at++
		}
		return at
	}
	for i, v := range values {
		if v > values[at] {
			at = i
		}
	}
	return at
}
