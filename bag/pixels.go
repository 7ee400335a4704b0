package bag

import (
	"math"

	"github.com/congeal/congeal/raster"
)

// FromPixels returns n tuples (x, y, intensity) spread evenly over a picture: its
// own pixels, if it has just n. It returns an empty bag if the picture is uniform.
func FromPixels(picture *raster.Plane, n int) Bag {
	lo, hi := picture.Range()
	if !(lo < hi) {
		return Bag{}
	}
	known, filled := raster.NewPlane(picture.W, picture.H), picture.Clone()
	grid := Bag{Dim: 2}
	for i, v := range picture.Pix {
		if v >= lo && v <= hi {
			known.Pix[i] = 1
			if len(picture.Pix) == n {
				grid.Data = append(grid.Data, float64(i%picture.W), float64(i/picture.W))
			}
		} else {
			filled.Pix[i] = 0
		}
	}
	if grid.Len() != n {
		grid = FromInk(known, n)
		sigma := 0.4 * math.Sqrt(max(float64(len(picture.Pix))/float64(n), 1))
		known, filled = known.Blur(sigma), filled.Blur(sigma)
	}
	tuples := New(n, 3)
	for j := range n {
		x, y := grid.At(j)[0], grid.At(j)[1]
		copy(tuples.At(j), []float64{x, y, float64(filled.Bilinear(x, y) / max(known.Bilinear(x, y), 1e-6))})
	}
	return tuples
}
