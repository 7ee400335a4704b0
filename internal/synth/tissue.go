package synth

import (
	"math"
	"math/rand/v2"

	"github.com/congeal/congeal/raster"
)

// Waves is a smooth random function of space with a variance of 1, which is known exactly between voxels.
type Waves [][4]float64

// NewWaves returns a sum of count plane waves, whose frequencies in radians per voxel have the given deviation along each axis.
func NewWaves(random *rand.Rand, count int, frequency [3]float64) Waves {
	w := make(Waves, count)
	for k := range w {
		w[k] = [4]float64{frequency[0] * random.NormFloat64(), frequency[1] * random.NormFloat64(), frequency[2] * random.NormFloat64(), 2 * math.Pi * random.Float64()}
	}
	return w
}

// At returns the value at a point.
func (w Waves) At(p [3]float64) (sum float64) {
	for _, k := range w {
		sum += math.Sin(k[0]*p[0] + k[1]*p[1] + k[2]*p[2] + k[3])
	}
	return sum * math.Sqrt(2/float64(len(w)))
}

// A Bend is a smooth random map from an item to the scene that it shows.
type Bend struct {
	size, wobble float64
	along, lines []Waves
}

// NewBend returns a bend whose displacement along each axis has the given deviation in voxels, and changes over
// about a quarter of the extent. Each row of a plane also wobbles by the second deviation.
func NewBend(random *rand.Rand, e raster.Extent, size, wobble float64) Bend {
	b, frequency := Bend{size: size, wobble: wobble}, 4/float64(e.W)
	for range e.Dim() {
		b.along = append(b.along, NewWaves(random, 4, [3]float64{frequency, frequency, frequency}))
		b.lines = append(b.lines, NewWaves(random, 3, [3]float64{1: 0.25}))
	}
	return b
}

// Apply returns the place in the scene that a place in the item shows.
func (b Bend) Apply(p [3]float64) [3]float64 {
	q := p
	for axis, waves := range b.along {
		q[axis] += b.size*waves.At(p) + b.wobble*b.lines[axis].At(p)
	}
	return q
}

// Index returns the position of voxel i of an extent.
func Index(e raster.Extent, i int) [3]float64 {
	return [3]float64{float64(i % e.W), float64(i / e.W % e.H), float64(i / e.W / e.H)}
}

// Render returns the scene as an item shows it, with Gaussian noise of the given deviation.
func (b Bend) Render(random *rand.Rand, e raster.Extent, scene func([3]float64) float64, noise float64) *raster.Grid {
	g := raster.NewGrid(e)
	for i := range g.Pix {
		g.Pix[i] = float32(scene(b.Apply(Index(e, i))) + noise*random.NormFloat64())
	}
	return g
}
