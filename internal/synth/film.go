// Package synth makes movies and surfaces whose true transforms are known, for tests and benchmarks.
package synth

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// Scene returns a square picture with detail at every scale, and values from 0.05 to 1.
func Scene(side int, seed uint64) *raster.Plane {
	random, scene := rand.New(rand.NewPCG(seed, 1)), raster.NewPlane(side, side)
	for cell := 1; cell <= side/8; cell *= 2 {
		noise := raster.NewPlane(side/cell, side/cell)
		for i := range noise.Pix {
			noise.Pix[i] = float32(random.NormFloat64())
		}
		simd.AddScaled(scene.Pix, 1, noise.Blur(1.2).Resize(side, side).Pix)
	}
	lo, hi := scene.Range()
	for i, v := range scene.Pix {
		scene.Pix[i] = 0.05 + 0.95*(v-lo)/(hi-lo)
	}
	return scene
}

// A Film describes a movie of a scene that bleaches to half its light, under shot noise.
type Film struct {
	Frames, Side int
	// The greatest motions, either way: Shift in pixels, Turn in degrees, Zoom and Strain as logarithms.
	Shift, Turn, Zoom, Strain float64
	Photons                   float64 // at a white pixel of the first frame
	Seed                      uint64
	// Scene gives what frame t looks at, twice as wide as a frame. The default is one [Scene] throughout.
	Scene func(t int) *raster.Plane
}

// Shoot returns the frames, and for each the map from the first frame's pixels to its own.
func (f Film) Shoot() (frames []*raster.Plane, truth []group.Transform) {
	if f.Scene == nil {
		scene := Scene(2*f.Side, f.Seed)
		f.Scene = func(int) *raster.Plane { return scene }
	}
	frames, truth = make([]*raster.Plane, f.Frames), make([]group.Transform, f.Frames)
	parallel.Each(f.Frames, func(t int) {
		random := rand.New(rand.NewPCG(f.Seed, uint64(t)+2))
		truth[t], frames[t] = f.motion(t, random), raster.NewPlane(f.Side, f.Side)
		margin := float64(f.Side / 2)
		raster.Resample(frames[t], f.Scene(t), group.Shift(margin, margin).Mul(truth[t].Inverse()), raster.Cubic, 0.5)
		light := f.Photons * math.Pow(0.5, float64(t)/float64(f.Frames))
		for i, v := range frames[t].Pix {
			frames[t].Pix[i] = 100 + float32(distuv.Poisson{Lambda: max(float64(v)*light, 1e-9), Src: random}.Rand())
		}
	})
	return frames, truth
}

func (f Film) motion(t int, random *rand.Rand) group.Transform {
	if t == 0 {
		return group.Identity()
	}
	upTo := func(most float64) float64 { return most * (2*random.Float64() - 1) }
	middle := float64(f.Side-1) / 2
	strain := group.Twist{3: upTo(f.Zoom), 4: upTo(f.Strain), 5: upTo(f.Strain)}.Exp()
	linear := group.Rotation(upTo(f.Turn) * math.Pi / 180).Mul(strain)
	return linear.About(middle, middle).Mul(group.Shift(upTo(f.Shift), upTo(f.Shift)))
}

// Images returns planes as images of one type.
func Images(t raster.Type, planes []*raster.Plane) []*raster.Image {
	images := make([]*raster.Image, len(planes))
	for i, p := range planes {
		images[i] = raster.FromPlanes(t, p)
	}
	return images
}

// Misses returns, for each frame, the root mean square distance of a grid of its points from
// where the median frame puts them. The choice of common frame cannot change that.
func Misses(found, truth []group.Transform, side int) []float64 {
	const across = 5
	misses, xs, ys := make([]float64, len(found)), make([]float64, len(found)), make([]float64, len(found))
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	for probe := range across * across {
		step := float64(side-1) / (across - 1)
		for t := range found {
			toFirst := truth[t].Inverse().Mul(found[t]).Mul(found[0].Inverse())
			xs[t], ys[t] = toFirst.ApplyXY(step*float64(probe%across), step*float64(probe/across))
		}
		x, y := median(xs), median(ys)
		for t := range misses {
			misses[t] = math.Hypot(misses[t], math.Hypot(xs[t]-x, ys[t]-y)/across)
		}
	}
	return misses
}
