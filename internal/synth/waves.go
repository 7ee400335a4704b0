package synth

import (
	"math"
	"math/rand/v2"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
)

// Octaves returns an endless scene of the plane or of space, with detail from about half a unit to three units long.
func Octaves(dim int, seed uint64) (waves Waves) {
	random := rand.New(rand.NewPCG(seed, 9))
	for _, frequency := range []float64{2.5, 5, 10} {
		frequency /= math.Sqrt(float64(dim) / 2)
		waves = append(waves, NewWaves(random, 12, [3]float64{frequency, frequency, frequency * float64(dim-2)})...)
	}
	return waves
}

// View returns the grid whose indices toScene maps into the waves.
func (w Waves) View(e raster.Extent, toScene group.Transform) *raster.Grid {
	g := raster.NewGrid(e)
	parallel.Each(e.H*e.D, func(row int) {
		for x := range e.W {
			g.Pix[row*e.W+x] = float32(w.At(toScene.Apply([3]float64{float64(x), float64(row % e.H), float64(row / e.H)})))
		}
	})
	return g
}
