package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestProductMatchesSums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	block := func(rows, columns int) Strided {
		b := Strided{Stride: columns + random.IntN(3)}
		for range rows * b.Stride {
			b.Data = append(b.Data, random.Float32())
		}
		return b
	}
	for range 300 {
		m, k, n := 1+random.IntN(11), random.IntN(9), 1+random.IntN(42)
		c, a, b := block(m, n), block(m, k), block(k, n)
		before := append([]float32(nil), c.Data...)
		Product(c, a, b, m, k, n)
		for at, got := range c.Data {
			want := before[at]
			if i, j := at/c.Stride, at%c.Stride; j < n {
				want = 0
				for l := range k {
					want += a.Data[i*a.Stride+l] * b.Data[l*b.Stride+j]
				}
			}
			if math.Abs(float64(got-want)) > 1e-5 {
				t.Fatalf("%d x %d x %d: entry %d is %v, want %v", m, k, n, at, got, want)
			}
		}
	}
}
