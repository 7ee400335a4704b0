package nifti_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/nifti"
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
		"sform":      file(little, 348, basic, sform),
		"qform":      file(little, 348, basic, qform),
		"big-endian": meshtest.Gzip(file(binary.BigEndian, 348, basic, sform)),
		"metres":     file(little, 348, basic, sform, map[int]any{123: uint8(9), 280: []float32{0, -.001, 0, -.004, .002, 0, 0, -.005, 0, 0, -.003, .006}}),
		"version 2": file(little, 540, map[int]any{
			12: int16(2), 16: []int64{4, 3, 1, 1, 1}, 168: int64(544), 348: int32(1), 400: []float64{0, -1, 0, -4, 2, 0, 0, -5, 0, 0, -3, 6},
		}),
	}
)

func TestDecodeGivesLPS(t *testing.T) {
	want := []float64{4, 5, 6, 0, -2, 0, 1, 0, 0, 0, 0, -3}
	for name, data := range files {
		m, err := nifti.Decode([]byte(data))
		got := slices.Concat(m.Origin[:], m.Steps[0][:], m.Steps[1][:], m.Steps[2][:])
		if err != nil || !slices.Equal(m.Inside, []bool{false, true, false}) || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("%s: got %v, %v", name, m, err)
		}
	}
	meshtest.Refuses(t, nifti.Decode, map[string]string{
		"header is cut off": files["sform"][:100],
		"after 1 of 3":      files["sform"][:353],
		"holds 5 volumes":   file(little, 348, basic, map[int]any{40: []int16{4, 3, 1, 1, 5}}),
		"data type 128":     file(little, 348, basic, map[int]any{70: int16(128)}),
		"past the limit":    file(little, 348, basic, map[int]any{42: []int16{30000, 30000, 30000}}),
		"not a NIfTI file":  "NRRD0004",
	})
}

func FuzzDecode(f *testing.F) { meshtest.FuzzVolume(f, nifti.Decode, files) }

func ExampleDecode() {
	mask, err := nifti.Decode([]byte(files["sform"]))
	fmt.Println(mask.Size, mask.Origin, err)
	// Output: [3 1 1] [4 5 6] <nil>
}
