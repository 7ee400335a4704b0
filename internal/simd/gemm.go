package simd

//go:generate go run -C _asm ./dense

// MulAdd adds to the m x n matrix c the product of a (m x k) and b (k x n).
// All three are dense and row-major.
func MulAdd[T Float](c, a, b []T, m, k, n int) { mulAdd(c, a, b, m, k, n, k, 1) }

// MulAddTransposed is [MulAdd] with the transpose of a, which is stored k x m.
func MulAddTransposed[T Float](c, a, b []T, m, k, n int) { mulAdd(c, a, b, m, k, n, 1, m) }

const (
	tileRows = 4
	// panelDepth rows of b's two-vector-wide panel stay in the first-level cache.
	panelDepth = 128
)

// mulAdd takes a's entry (i, l) from a[i*rowStep + l*columnStep].
func mulAdd[T Float](c, a, b []T, m, k, n, rowStep, columnStep int) {
	c, a, b = c[:m*n], a[:m*k], b[:k*n]
	var rows, columns int // covered by whole tiles
	if useAVX2 {
		tile, width := tileFor[T]()
		rows, columns = m-m%tileRows, n-n%width
		for l := 0; l < k; l += panelDepth {
			for j := 0; j < columns; j += width {
				for i := 0; i < rows; i += tileRows {
					tile(&c[i*n+j], &a[i*rowStep+l*columnStep], &b[l*n+j], min(panelDepth, k-l), n, rowStep, columnStep)
				}
			}
		}
	}
	for i := range m {
		from := 0
		if i < rows {
			from = columns
		}
		for l := 0; l < k && from < n; l++ {
			AddScaled(c[i*n+from:(i+1)*n], a[i*rowStep+l*columnStep], b[l*n+from:])
		}
	}
}

type tileKernel[T Float] = func(c, a, b *T, depth, stride, rowStep, columnStep int)

// tileFor returns the kernel for one precision and the number of columns that it covers.
func tileFor[T Float]() (tileKernel[T], int) {
	if tile, ok := any(tile32AVX2).(tileKernel[T]); ok {
		return tile, 16
	}
	return any(tile64AVX2).(tileKernel[T]), 8
}
