package bag_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/raster"
)

// ring paints a ring of radius 8 to 12 about (20, 16).
func ring(paper, ink float32) *raster.Plane {
	p := raster.NewPlane(40, 32)
	for i := range p.Pix {
		p.Pix[i] = paper
		if r := math.Hypot(float64(i%40-20), float64(i/40-16)); r >= 8 && r <= 12 {
			p.Pix[i] = ink
		}
	}
	return p
}

func TestFromInkIsEvenAndDrawsBack(t *testing.T) {
	ink := ring(0, 1)
	for _, n := range []int{100, 257, 2000} {
		points, sectors := bag.FromInk(ink, n), make([]float64, 8)
		for p := range slices.Chunk(points.Data, 2) {
			if r := math.Hypot(p[0]-20, p[1]-16); r < 7 || r > 13 {
				t.Fatalf("n = %d: %v is off the ring", n, p)
			}
			sectors[int(math.Mod(math.Atan2(p[1]-16, p[0]-20)/math.Pi*4+8.5, 8))] += 8 / float64(n)
		}
		if points.Len() != n || floats.Min(sectors) < 0.8 || floats.Max(sectors) > 1.2 {
			t.Errorf("n = %d: %d points, with shares %.2f by sector", n, points.Len(), sectors)
		}
		wrong := 0
		for i, v := range points.DrawInk(40, 32).Pix {
			if math.Abs(float64(v-ink.Pix[i])) > 0.7 {
				wrong++
			}
		}
		if wrong > 25 {
			t.Errorf("n = %d: %d pixels are drawn wrong", n, wrong)
		}
	}
}

func TestResampleKeepsMomentsAndIgnoresOrder(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 0))
		b, n := bag.New(50+r.IntN(400), 1+r.IntN(4)), 50+r.IntN(400)
		order := make([]int32, b.Len())
		for i, j := range r.Perm(b.Len()) {
			order[i] = int32(j)
		}
		for i := range b.Data {
			b.Data[i] = float64(r.IntN(20) * (1 + i%b.Dim))
		}
		got, radius := b.Resample(n), b.Radius(b.Dim)
		if got.Len() != n || floats.Distance(got.Centroid(), b.Centroid(), 2) > 0.03*radius || math.Abs(got.Radius(b.Dim)/radius-1) > 0.06 {
			t.Errorf("seed %d: centroid %v and radius %v, from %v and %v", seed, got.Centroid(), got.Radius(b.Dim), b.Centroid(), radius)
		}
		if n != b.Len() && !floats.EqualApprox(got.Data, b.Select(order).Resample(n).Data, 1e-6) {
			t.Errorf("seed %d: the order of the input matters", seed)
		}
	}
}

func TestPixelsDrawBack(t *testing.T) {
	picture := ring(10, 200).Blur(2)
	for _, n := range []int{40 * 32, 700} {
		for i, v := range bag.FromPixels(picture, n).DrawValues(40, 32, 0).Pix {
			if math.Abs(float64(v-picture.Pix[i])) > 20 {
				t.Fatalf("n = %d: pixel %d is %v, not %v", n, i, v, picture.Pix[i])
			}
		}
	}
}

func ExampleBag_Resample() {
	line := bag.Bag{Dim: 1, Data: []float64{5, 1, 0, 4, 3, 2}}
	fmt.Println(line.Resample(3).Data)
	// Output: [0.5 2.5 4.5]
}
