package bag

import (
	"math"
	"slices"

	"github.com/congeal/congeal/raster"
)

// FromPixels returns n tuples (x, y, intensity) spread evenly over a picture: its
// own pixels, if it has just n. It returns an empty bag if the picture is uniform.
func FromPixels(picture *raster.Plane, n int) Bag {
	if lo, hi := picture.Range(); !(lo < hi) {
		return Bag{}
	}
	return FromChannels([]*raster.Plane{picture}, n)
}

// FromChannels returns n tuples (x, y, and a value from each plane) spread evenly over the pixels that
// are finite in all planes: those very pixels, if there are just n. It returns an empty bag if there are none.
func FromChannels(planes []*raster.Plane, n int) Bag {
	known, grid, count := raster.NewPlane(planes[0].W, planes[0].H), Bag{Dim: 2}, 0
	for i := range known.Pix {
		if slices.ContainsFunc(planes, func(p *raster.Plane) bool { return p.Pix[i]-p.Pix[i] != 0 }) {
			continue
		}
		if known.Pix[i], count = 1, count+1; count <= n {
			grid.Data = append(grid.Data, float64(i%known.W), float64(i/known.W))
		}
	}
	if count == 0 {
		return Bag{}
	}
	smooth := func(p *raster.Plane) *raster.Plane { return p }
	if count != n {
		grid = FromInk(known, n)
		smooth = func(p *raster.Plane) *raster.Plane { return p.Blur(0.4 * math.Sqrt(max(float64(count)/float64(n), 1))) }
	}
	tuples, weights := New(n, 2+len(planes)), smooth(known)
	for c, plane := range planes {
		filled := plane.Clone()
		for i, k := range known.Pix {
			if k == 0 {
				filled.Pix[i] = 0
			}
		}
		filled = smooth(filled)
		for j := range n {
			x, y, tuple := grid.At(j)[0], grid.At(j)[1], tuples.At(j)
			tuple[0], tuple[1], tuple[2+c] = x, y, float64(filled.Bilinear(x, y)/max(weights.Bilinear(x, y), 1e-6))
		}
	}
	return tuples
}
