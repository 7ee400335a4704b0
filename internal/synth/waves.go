package synth

import (
	"math"
	"math/rand/v2"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
)

// Waves are an endless scene of the plane or of space, with a variance of 1, that is known exactly between pixels.
type Waves []struct {
	frequency [3]float64
	phase     float64
}

// NewWaves returns a scene whose wavelengths run from about a third of a unit to two units.
func NewWaves(dim int, seed uint64) Waves {
	random, waves := rand.New(rand.NewPCG(seed, 9)), make(Waves, 48)
	for k := range waves {
		size := 2 * math.Pow(6, random.Float64())
		for axis := range dim {
			waves[k].frequency[axis] = size * random.NormFloat64() / math.Sqrt(float64(dim)/2)
		}
		waves[k].phase = 2 * math.Pi * random.Float64()
	}
	return waves
}

// Grid returns the view whose indices toScene maps into the scene.
func (w Waves) Grid(e raster.Extent, toScene group.Transform) *raster.Grid {
	g := raster.NewGrid(e)
	parallel.Each(e.H*e.D, func(row int) {
		for x := range e.W {
			p, sum := toScene.Apply([3]float64{float64(x), float64(row % e.H), float64(row / e.H)}), 0.0
			for _, wave := range w {
				// A parabola stands in for the sine, at a fraction of its cost.
				turn := (wave.frequency[0]*p[0] + wave.frequency[1]*p[1] + wave.frequency[2]*p[2] + wave.phase) / math.Pi
				turn -= 2 * math.Floor(turn/2+0.5)
				sum += 4 * turn * (1 - math.Abs(turn))
			}
			g.Pix[row*e.W+x] = float32(sum * math.Sqrt(2/float64(len(w))))
		}
	})
	return g
}
