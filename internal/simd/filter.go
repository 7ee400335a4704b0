package simd

import "runtime"

//go:generate go run -C _asm ./filter

// Filter sets dst[i] to the sum over k of taps[k] src[i + k*step]. A step of 1
// filters along a row, and a step of the width mixes rows. dst must not overlap src.
func Filter(dst, src, taps []float32, step int) {
	// On amd64 the compiler drops this branch, which would move the callers' buffers to the heap.
	if runtime.GOARCH != "amd64" && useLibrary && len(dst) >= 8 {
		clear(dst)
		for k, tap := range taps {
			AddScaled(dst, tap, src[k*step:])
		}
		return
	}
	if !useAVX2 || len(dst) < 8 {
		filterGo(dst, src, taps, step)
		return
	}
	_ = src[len(dst)-1+(len(taps)-1)*step]
	filterAVX2(&dst[0], &src[0], &taps[0], len(dst), step, len(taps))
}

func filterGo(dst, src, taps []float32, step int) {
	clear(dst)
	for k, tap := range taps {
		for i, v := range src[k*step:][:len(dst)] {
			dst[i] += tap * v
		}
	}
}

// Halve sets dst[i] to the mean of src[2i:2i+4] with weights 1, 3, 3, 1.
func Halve(dst, src []float32) {
	if !useAVX2 || len(dst) < 8 {
		halveGo(dst, src)
		return
	}
	_ = src[2*len(dst)+1]
	halveAVX2(&dst[0], &src[0], len(dst), 0.125, 0.375)
}

func halveGo(dst, src []float32) {
	for i := range dst {
		s := src[2*i:][:4]
		dst[i] = 0.125*(s[0]+s[3]) + 0.375*(s[1]+s[2])
	}
}
