package bag

// A Matrix has a tuple in each row. Every gonum matrix is one.
type Matrix interface {
	Dims() (rows, columns int)
	At(row, column int) float64
}

// FromMatrix returns a copy of the matrix's rows. For the reverse, call mat.NewDense(b.Len(), b.Dim, b.Data).
func FromMatrix(m Matrix) Bag {
	b := New(m.Dims())
	for i := range b.Data {
		b.Data[i] = m.At(i/b.Dim, i%b.Dim)
	}
	return b
}
