package synth

import (
	"math/rand/v2"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// Wobble returns a random linear map that strains by about a tenth.
func Wobble(random *rand.Rand) group.Transform {
	entry := func() float64 { return 0.1 * random.NormFloat64() }
	return group.Mat2{{entry(), entry()}, {entry(), entry()}}.Exp().Transform()
}

// Wobbled returns count copies of the images in turn, each under a [Wobble] of its own.
func Wobbled(images item.List, count int) item.List {
	random, copies := rand.New(rand.NewPCG(1, 0)), make(item.List, count)
	for i := range copies {
		m := images[i%len(images)].Image
		copies[i].Image = m.Warp(Wobble(random).About(float64(m.W-1)/2, float64(m.H-1)/2), m.W, m.H, raster.Linear, 0)
	}
	return copies
}
