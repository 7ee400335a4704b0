package nifti_test

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/nifti"
	"github.com/congeal/congeal/format/stack"
)

// file returns three voxels in a row, with header fields by their offsets in the standard.
func file(order binary.ByteOrder, size int32, fields ...map[int]any) string {
	data := append(make([]byte, size+4), 0, 7, 0)
	for _, some := range append(fields, map[int]any{0: size}) {
		for offset, value := range some {
			copy(data[offset:], meshtest.Binary(order, value))
		}
	}
	return string(data)
}

var (
	little = binary.LittleEndian
	basic  = map[int]any{40: []int16{3, 3, 1, 1}, 70: int16(2), 76: []float32{-1, 2, 1, 3}, 108: float32(352)}
	sform  = map[int]any{254: int16(1), 280: []float32{0, -1, 0, -4, 2, 0, 0, -5, 0, 0, -3, 6}}
	qform  = map[int]any{252: int16(1), 256: []float32{0, 0, math.Sqrt2 / 2, -4, -5, 6}}
	files  = map[string]string{
		"sform":                     file(little, 348, basic, sform),
		"qform":                     file(little, 348, basic, qform),
		"both, the scanner's sform": file(little, 348, basic, sform, map[int]any{252: int16(1)}),
		"both, an aligned sform":    file(little, 348, basic, qform, map[int]any{254: int16(2), 280: []float32{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}}),
		"both, a sheared sform":     file(little, 348, basic, qform, map[int]any{254: int16(1), 280: []float32{1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}}),
		"big-endian":                meshtest.Gzip(file(binary.BigEndian, 348, basic, sform)),
		"metres":                    file(little, 348, basic, sform, map[int]any{123: uint8(9), 280: []float32{0, -.001, 0, -.004, .002, 0, 0, -.005, 0, 0, -.003, .006}}),
		"version 2": file(little, 540, map[int]any{
			12: int16(2), 16: []int64{4, 3, 1, 1, 1}, 168: int64(544), 348: int32(1), 400: []float64{0, -1, 0, -4, 2, 0, 0, -5, 0, 0, -3, 6},
		}),
	}
)

var decode = meshtest.Masks(func(r *io.SectionReader) (stack.Array, error) {
	f, err := nifti.Open(r)
	if err != nil {
		return stack.Array{}, err
	}
	return f.Array, nil
})

func TestDecodeGivesLPS(t *testing.T) {
	want := []float64{4, 5, 6, 0, -2, 0, 1, 0, 0, 0, 0, -3}
	for name, data := range files {
		m, err := decode([]byte(data))
		got := slices.Concat(m.Origin[:], m.Steps[0][:], m.Steps[1][:], m.Steps[2][:])
		if err != nil || !slices.Equal(m.Inside, []bool{false, true, false}) || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("%s: got %v, %v", name, m, err)
		}
	}
	meshtest.Refuses(t, decode, map[string]string{
		"header is cut off": files["sform"][:100],
		"after 1 of 3":      meshtest.Gzip(files["sform"][:353]),
		"do not span space": file(little, 348, basic, map[int]any{254: int16(1)}),
		"data type 32":      file(little, 348, basic, map[int]any{70: int16(32)}),
		"cannot hold":       file(little, 348, basic, map[int]any{42: []int16{30000, 30000, 30000}}),
		"not a NIfTI file":  "NRRD0004",
	})
}

func FuzzDecode(f *testing.F) { meshtest.FuzzVolume(f, decode, files) }
