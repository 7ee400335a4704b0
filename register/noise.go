package register

import (
	"math"
	"math/rand/v2"

	"github.com/congeal/congeal/raster"
)

// Ripples returns the second difference along x of the second difference along y, at about a thousand
// places that depend only on g's size. Optics leave almost nothing that fine, so it is g's white
// noise, and is scaled to have that noise's variance (Immerkær, 1996). It is 0 where g has NaN.
func Ripples(g *raster.Grid) []float32 {
	const count, golden = 1024, 2654435761
	inner := (g.W - 2) * (g.H - 2)
	if min(g.W, g.H) < 3 {
		return nil
	}
	ripples := make([]float32, min(count, inner*g.D/4+1))
	for k := range ripples {
		at := int(uint64(k) * golden % uint64(inner*g.D))
		at = (at/inner*g.H+at%inner/(g.W-2))*g.W + at%(g.W-2)
		bend := func(row int) float32 { p := g.Pix[at+row*g.W:][:3]; return p[0] - 2*p[1] + p[2] }
		if v := (bend(0) - 2*bend(1) + bend(2)) / 6; !isNaN(v) {
			ripples[k] = v
		}
	}
	return ripples
}

// WhiteNoise returns the variance of some [Ripples], from their mean size. It leaves out
// the few that sharp edges make large, and those of a part that is empty or far darker.
func WhiteNoise(ripples []float32) float32 {
	const least, most = 0.02, 4 // times the mean size
	var size, count float32
	for lo, hi, pass := float32(0), float32(math.MaxFloat32), 0; pass < 4; lo, hi, pass = least*size, most*size, pass+1 {
		var sum float32
		count = 0
		for _, v := range ripples {
			if v = abs32(v); v > lo && v < hi {
				sum, count = sum+v, count+1
			}
		}
		size = sum / above(count, 1)
	}
	// If hardly any are left, they are a drawing's edges.
	return math.Pi / 2 * size * size * below(4*count/float32(len(ripples)+1), 1)
}

// whiteGrid returns one fixed draw of white noise, on which to measure what a filter does to any.
func whiteGrid(e raster.Extent, variance float32) *raster.Grid {
	noise, random := raster.NewGrid(e), rand.NewPCG(1, 1)
	for i := range noise.Pix {
		noise.Pix[i] = (float32(random.Uint64()>>40)/(1<<24) - 0.5) * sqrt32(12*variance)
	}
	return noise
}
