package spline

import (
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// A Matrix is dense and row-major, and knows its transpose.
type Matrix struct {
	Rows, Columns int
	Data          []float32
	T             *Matrix
}

// NewMatrix returns the matrix with the given entries.
func NewMatrix(rows, columns int, entry func(i, j int) float64) *Matrix {
	m := &Matrix{Rows: rows, Columns: columns, Data: make([]float32, rows*columns)}
	m.T = &Matrix{Rows: columns, Columns: rows, Data: make([]float32, rows*columns), T: m}
	for i := range rows {
		for j := range columns {
			v := float32(entry(i, j))
			m.Data[i*columns+j], m.T.Data[j*rows+i] = v, v
		}
	}
	return m
}

// Block returns the entries from row i and column j on.
func (m *Matrix) Block(i, j int) simd.Strided {
	return simd.Strided{Data: m.Data[i*m.Columns+j:], Stride: m.Columns}
}

// Along multiplies one axis of an array by the matrix. The axes before it have inner entries
// in all, so src is outer x Columns x inner, and dst outer x Rows x inner.
func (m *Matrix) Along(dst, src []float32, inner int) {
	outer := len(src) / (m.Columns * inner)
	if inner == 1 {
		simd.Product(simd.Strided{Data: dst, Stride: m.Rows}, simd.Strided{Data: src, Stride: m.Columns}, m.T.Block(0, 0), outer, m.Columns, m.Rows)
		return
	}
	for o := range outer {
		to, from := simd.Strided{Data: dst[o*m.Rows*inner:], Stride: inner}, simd.Strided{Data: src[o*m.Columns*inner:], Stride: inner}
		simd.Product(to, m.Block(0, 0), from, m.Rows, m.Columns, inner)
	}
}

// A Separable is a matrix for each of the two or three axes of an array.
type Separable []*Matrix

// T returns the transpose.
func (s Separable) T() Separable {
	t := make(Separable, len(s))
	for axis, m := range s {
		t[axis] = m.T
	}
	return t
}

// Apply sets dst to the product with each of the arrays that lie end to end in src. It may grow the scratch.
func (s Separable) Apply(dst, src []float32, scratch *[2][]float32) {
	inner := 1
	for axis, m := range s {
		to := dst
		if axis < len(s)-1 {
			scratch[axis] = Resize(scratch[axis], len(src)/m.Columns*m.Rows)
			to = scratch[axis]
		}
		m.Along(to, src, inner)
		src, inner = to, inner*m.Rows
	}
}

// Resize returns n floats of any value, in the storage of s if that is large enough.
func Resize(s []float32, n int) []float32 { return slices.Grow(s[:0], n)[:n] }
