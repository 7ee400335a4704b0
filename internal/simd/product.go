package simd

//go:generate go run -C _asm ./product

// Strided is part of a row-major matrix: entry (i, j) is Data[i*Stride + j].
type Strided struct {
	Data   []float32
	Stride int
}

// Product sets the m x n block c to a (m x k) times b (k x n). It is for the small and odd
// shapes of separable transforms; [MulAdd] is faster on large ones. c must overlap neither.
func Product(c, a, b Strided, m, k, n int) {
	if !useAVX2 || n < 8 || m < 4 || k == 0 {
		for i := range m {
			if row := c.Data[i*c.Stride:][:n]; k == 0 {
				clear(row)
			} else {
				Filter(row, b.Data, a.Data[i*a.Stride:][:k], b.Stride)
			}
		}
		return
	}
	_, _, _ = c.Data[(m-1)*c.Stride+n-1], a.Data[(m-1)*a.Stride+k-1], b.Data[(k-1)*b.Stride+n-1]
	for i := 0; i < m; i += 4 {
		i = min(i, m-4)
		productAVX2(&c.Data[i*c.Stride], &a.Data[i*a.Stride], &b.Data[0], k, n, c.Stride, a.Stride, b.Stride)
	}
}
