package simd

import (
	"encoding/binary"
	"math"
)

//go:generate go run -C _asm ./samples

// DecodeUint8 fills dst with the first samples of src.
func DecodeUint8(dst []float32, src []byte) {
	for i := decodeBlocks(decodeUint8AVX2, dst, src, 1); i < len(dst); i++ {
		dst[i] = float32(src[i])
	}
}

// DecodeUint16 fills dst with the first little-endian samples of src.
func DecodeUint16(dst []float32, src []byte) {
	for i := decodeBlocks(decodeUint16AVX2, dst, src, 2); i < len(dst); i++ {
		dst[i] = float32(binary.LittleEndian.Uint16(src[2*i:]))
	}
}

// DecodeInt16 fills dst with the first little-endian samples of src.
func DecodeInt16(dst []float32, src []byte) {
	for i := decodeBlocks(decodeInt16AVX2, dst, src, 2); i < len(dst); i++ {
		dst[i] = float32(int16(binary.LittleEndian.Uint16(src[2*i:])))
	}
}

// DecodeFloat32 fills dst with the first little-endian samples of src.
func DecodeFloat32(dst []float32, src []byte) {
	for i := decodeBlocks(decodeFloat32AVX2, dst, src, 4); i < len(dst); i++ {
		dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))
	}
}

// EncodeUint8 stores src in dst, rounded to even and clamped, with NaN as 0.
func EncodeUint8(dst []byte, src []float32) {
	for i := encodeBlocks(encodeUint8AVX2, dst, src, 1); i < len(src); i++ {
		dst[i] = byte(roundSample(src[i], 0, math.MaxUint8))
	}
}

// EncodeUint16 is [EncodeUint8] for little-endian 16-bit samples.
func EncodeUint16(dst []byte, src []float32) {
	for i := encodeBlocks(encodeUint16AVX2, dst, src, 2); i < len(src); i++ {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(roundSample(src[i], 0, math.MaxUint16)))
	}
}

// EncodeInt16 is [EncodeUint8] for signed little-endian 16-bit samples.
func EncodeInt16(dst []byte, src []float32) {
	for i := encodeBlocks(encodeInt16AVX2, dst, src, 2); i < len(src); i++ {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(roundSample(src[i], math.MinInt16, math.MaxInt16)))
	}
}

// EncodeFloat32 stores src in dst as little-endian samples.
func EncodeFloat32(dst []byte, src []float32) {
	for i := encodeBlocks(encodeFloat32AVX2, dst, src, 4); i < len(src); i++ {
		binary.LittleEndian.PutUint32(dst[4*i:], math.Float32bits(src[i]))
	}
}

func roundSample(v, lo, hi float32) int32 {
	if v != v {
		return 0
	}
	return int32(math.RoundToEven(float64(min(max(v, lo), hi))))
}

// wholeBlocks returns how many of n elements the eight-lane kernels take.
func wholeBlocks(n int) int {
	if !useAVX2 {
		return 0
	}
	return n &^ 7
}

// decodeBlocks runs a kernel over whole blocks, and returns the samples done.
func decodeBlocks(kernel func(*float32, *byte, int), dst []float32, src []byte, size int) int {
	n := wholeBlocks(len(dst))
	if n > 0 {
		_ = src[n*size-1]
		kernel(&dst[0], &src[0], n)
	}
	return n
}

// encodeBlocks runs a kernel over whole blocks, and returns the samples done.
func encodeBlocks(kernel func(*byte, *float32, int), dst []byte, src []float32, size int) int {
	n := wholeBlocks(len(src))
	if n > 0 {
		_ = dst[n*size-1]
		kernel(&dst[0], &src[0], n)
	}
	return n
}
