package raster

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// ShiftOddRows sets each odd row to its own values at x + d, which undoes the offset of
// a scan that runs both ways. It interpolates as [Cubic], and the border pixels extend outwards.
func (p *Plane) ShiftOddRows(d float64) {
	if d = min(max(d, -float64(p.W)), float64(p.W)); d == 0 || math.IsNaN(d) {
		return
	}
	whole, margin := math.Floor(d), int(math.Abs(d))+3
	line, taps := make([]float32, p.W+2*margin), simd.Weights(&cubicTaps, float32(d-whole))
	for y := 1; y < p.H; y += 2 {
		copy(line[margin:], p.Row(y))
		extend(line, margin)
		simd.Filter(p.Row(y), line[margin+int(whole)-1:], taps[:], 1)
	}
}

// WithOddRowsShifted returns a copy of m, changed as by [Plane.ShiftOddRows] but with any interpolation.
// Pixels whose source is past the end of the row keep their values.
func (m *Image) WithOddRowsShifted(d float64, how Interpolation) *Image {
	moved := m.Warp(group.Shift(d, 0), m.W, m.H, how, 0)
	inside := (&planar{group.Shift(d, 0).Entries(), m.W, m.H, m.W, m.H}).span(0)
	restore := func(dst, src []byte, y, size int) {
		copy(dst[:inside.lo*size], src)
		if from := inside.hi * size; y%2 == 1 {
			copy(dst[from:], src[from:])
		} else {
			copy(dst, src)
		}
	}
	if moved.Indexed != nil {
		for y := range m.H {
			restore(moved.Indexed.Pix[y*m.W:][:m.W], m.Indexed.Pix[y*m.Indexed.Stride:], y, 1)
		}
		return FromPaletted(moved.Indexed)
	}
	r := 0
	for row := range slices.Chunk(moved.Data, m.W*m.Type.Size()) {
		restore(row, m.Data[r*len(row):], r%m.H, m.Type.Size())
		r++
	}
	return moved
}
