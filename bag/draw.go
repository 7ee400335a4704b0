package bag

import (
	"math"
	"slices"

	"github.com/congeal/congeal/internal/kdtree"
	"github.com/congeal/congeal/raster"
)

// DrawInk returns the ink, from 0 to 1, that evenly spread points (x, y) stand for.
// Strokes are as thick as the points' spacing implies.
func (b Bag) DrawInk(w, h int) *raster.Plane {
	spacing := max(b.Columns(2).spacing(), 0.25)
	sigma := max(0.6*spacing, 0.45)
	share := float32(spacing * spacing / (2 * math.Pi * sigma * sigma))
	density, ink := raster.NewPlane(w, h), raster.NewPlane(w, h)
	b.splat(w, h, sigma, func(pixel int, _ []float64, weight float32) { density.Pix[pixel] += share * weight })
	// A model leaves a few points in transit between strokes. They are lonely, and fade.
	b.splat(w, h, sigma, func(pixel int, tuple []float64, weight float32) {
		ink.Pix[pixel] += share * weight * ramp(density.Bilinear(tuple[0], tuple[1]), 0.3, 0.65)
	})
	for i, v := range ink.Pix {
		ink.Pix[i] = ramp(v, 0.25, 0.85) // undoes the blur, and evens out the grain
	}
	return ink
}

// ramp rises from 0 at lo to 1 at hi.
func ramp(v, lo, hi float32) float32 { return min(max((v-lo)/(hi-lo), 0), 1) }

// DrawValues returns the picture that tuples (x, y, value) stand for: each pixel
// is a mean of the values near it, and background where there are none.
func (b Bag) DrawValues(w, h int, background float32) *raster.Plane {
	values, weights := raster.NewPlane(w, h), make([]float32, w*h)
	b.splat(w, h, 0.5*max(b.Columns(2).spacing(), 1), func(pixel int, tuple []float64, weight float32) {
		values.Pix[pixel] += weight * float32(tuple[2])
		weights[pixel] += weight
	})
	for i, weight := range weights {
		if values.Pix[i] /= weight; weight < 1e-6 {
			values.Pix[i] = background
		}
	}
	return values
}

// splat calls add for each pixel near each tuple, with a Gaussian weight of at most 1.
func (b Bag) splat(w, h int, sigma float64, add func(pixel int, tuple []float64, weight float32)) {
	within := func(centre float64, size int) (from, to int) {
		return int(min(max(math.Ceil(centre-4*sigma), 0), float64(size))), int(max(min(centre+4*sigma+1, float64(size)), 0))
	}
	bell := func(gap float64) float32 { return float32(math.Exp(-gap * gap / (2 * sigma * sigma))) }
	var across []float32
	for tuple := range slices.Chunk(b.Data, b.Dim) {
		left, right := within(tuple[0], w)
		top, bottom := within(tuple[1], h)
		across = across[:0]
		for x := left; x < right; x++ {
			across = append(across, bell(float64(x)-tuple[0]))
		}
		for y := top; y < bottom; y++ {
			down := bell(float64(y) - tuple[1])
			for k, weight := range across {
				add(y*w+left+k, tuple, down*weight)
			}
		}
	}
}

// spacing estimates the side of the square that each point of the plane has to itself.
func (b Bag) spacing() float64 {
	const neighbours = 4
	if b.Len() <= neighbours {
		return 0
	}
	tree := kdtree.New(b.Data, b.Dim)
	var spacings []float64
	for i := 0; i < b.Len(); i += b.Len()/256 + 1 {
		near := make([]kdtree.Neighbour, neighbours+1)
		tree.KNearest(near, b.At(i))
		sum := 0.0
		for _, n := range near {
			sum += math.Sqrt(n.Squared)
		}
		spacings = append(spacings, sum/neighbours)
	}
	slices.Sort(spacings)
	// Points on an edge have distant neighbours, so the median would be too high.
	return spacings[len(spacings)/3]
}
