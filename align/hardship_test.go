package align_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds/roundstest"
)

// movies is how many random ones each case is tried on.
func movies() uint64 {
	if testing.Short() {
		return 1
	}
	return 3
}

func paint(p *raster.Plane, left, top, width int, value func(x, y int) float32) {
	for y := top; y < top+width; y++ {
		for x := left; x < left+width; x++ {
			p.Pix[y*p.W+x] = value(x, y)
		}
	}
}

func TestSpoiltFramesAlignUnasked(t *testing.T) {
	for name, spoil := range map[string]func(p *raster.Plane, i int, random *rand.Rand){
		"gain": func(p *raster.Plane, i int, _ *rand.Rand) { simd.Scale(p.Pix, float32(math.Pow(10, float64(i-8)))) },
		"bright patch": func(p *raster.Plane, i int, random *rand.Rand) {
			paint(p, random.IntN(60), random.IntN(60), i%2*32, func(_, _ int) float32 { return 600 + 20*random.Float32() })
		},
		"holes": func(p *raster.Plane, _ int, random *rand.Rand) {
			paint(p, random.IntN(60), random.IntN(60), 30, func(_, _ int) float32 { return float32(math.NaN()) })
			p.Pix[random.IntN(len(p.Pix))] = float32(math.Inf(1))
		},
		"uneven light": func(p *raster.Plane, _ int, random *rand.Rand) {
			slope := random.Float32() - 0.5
			paint(p, 0, 0, side, func(x, y int) float32 { return p.At(x, y) * (1 + slope*float32(x-side/2)/side) })
		},
		"vignette": func(p *raster.Plane, _ int, _ *rand.Rand) {
			paint(p, 0, 0, side, func(x, y int) float32 {
				return p.At(x, y) * float32(1-0.5*math.Pow(math.Hypot(float64(x-side/2), float64(y-side/2))/70, 2))
			})
		},
		"cosmic rays": func(p *raster.Plane, _ int, random *rand.Rand) {
			for range 4 {
				p.Pix[random.IntN(len(p.Pix))] = 60000
			}
		},
		"hot pixels": func(p *raster.Plane, _ int, _ *rand.Rand) {
			for k := 1; k < 8; k++ {
				p.Pix[k*1237] = 4095
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range movies() {
				frames, truth := usual(seed).Shoot()
				random := rand.New(rand.NewPCG(seed, 0))
				for i, frame := range frames {
					spoil(frame, i, random)
				}
				within(t, aligned(t, listOf(frames), align.Options{}), truth, 0.3)
			}
		})
	}
}

func TestLargeMotionsAndLowLight(t *testing.T) {
	for name, c := range map[string]struct {
		film   synth.Film
		pixels float64
	}{
		"any turn":    {synth.Film{Turn: 180, Shift: 16, Photons: 200}, 0.3},
		"jumps":       {synth.Film{Shift: 24, Photons: 200}, 0.15},
		"few photons": {synth.Film{Shift: 10, Photons: 6}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range movies() {
				c.film.Frames, c.film.Side, c.film.Seed = 24, 128, seed
				frames, truth := c.film.Shoot()
				within(t, aligned(t, listOf(frames), align.Options{}), truth, c.pixels)
			}
		})
	}
}

func TestBlankAndUnrelatedFramesStayOutOfTheMean(t *testing.T) {
	for seed := range movies() {
		frames, truth := usual(seed).Shoot()
		frames[3], frames[8] = raster.NewPlane(side, side), synth.Scene(side, 77+seed)
		simd.Scale(frames[8].Pix, 1e6)
		result := aligned(t, listOf(frames), align.Options{})
		within(t, result, truth, 0.15, 3, 8)
		if _, hi := result.MeanAfter[0].Range(); result.Items[3].Status != item.Blank || result.Items[8].Status != item.NoMatch || hi > 1000 {
			t.Errorf("the odd frames are %s and %s, and the mean reaches %v", result.Items[3].Status, result.Items[8].Status, hi)
		}
	}
}

func TestSparseMasksAlign(t *testing.T) {
	for seed := range movies() {
		random, spots := rand.New(rand.NewPCG(seed, 0)), raster.NewPlane(2*side, 2*side)
		for range 7 {
			paint(spots, 62+random.IntN(62), 62+random.IntN(62), 3+random.IntN(4), func(_, _ int) float32 { return 1 })
		}
		film := synth.Film{Frames: 12, Side: side, Shift: 10, Turn: 20 * float64(seed%3), Photons: 1e6, Seed: seed, Scene: func(int) *raster.Plane { return spots }}
		frames, truth := film.Shoot()
		for _, frame := range frames {
			_, top := frame.Range()
			paint(frame, 0, 0, side, func(x, y int) float32 { return float32(math.Round(float64(frame.At(x, y) / top))) })
		}
		within(t, aligned(t, listOf(frames), align.Options{}), truth, 1.5) // at the corners, far from any spot
	}
}

// In a lattice with few flaws, a pose that is off by a whole cell matches nearly as well as the true one.
func TestALatticeAlignsOnItsFlaws(t *testing.T) {
	for seed := range movies() {
		lattice := synth.Scene(2*side, seed)
		paint(lattice, 0, 0, 2*side, func(x, y int) float32 {
			return 0.3 + 0.4*lattice.At(x, y) + 0.12*float32(math.Sin(float64(x)/2.5)+math.Sin(float64(y)/3))
		})
		film := synth.Film{Frames: 30, Side: side, Shift: 12, Turn: 6, Photons: 2000, Seed: seed, Scene: func(int) *raster.Plane { return lattice }}
		frames, truth := film.Shoot()
		within(t, aligned(t, listOf(frames), align.Options{}), truth, 0.2)
	}
}

// Sharp beads on a dark ground must not be taken for hot pixels.
func TestBeadsAlignAmongHotPixels(t *testing.T) {
	for seed := range movies() {
		random, beads := rand.New(rand.NewPCG(seed, 0)), raster.NewPlane(2*side, 2*side)
		for range 60 {
			beads.Pix[random.IntN(len(beads.Pix))] = 2 + 4*random.Float32()
		}
		beads = beads.Blur(0.8)
		paint(beads, 0, 0, 2*side, func(x, y int) float32 { return beads.At(x, y) + 0.03 })
		frames, truth := synth.Film{Frames: 20, Side: side, Shift: 8, Photons: 300, Seed: seed, Scene: func(int) *raster.Plane { return beads }}.Shoot()
		for _, frame := range frames {
			frame.Pix[1000], frame.Pix[4321], frame.Pix[7777] = 4095, 900, 0
		}
		within(t, aligned(t, listOf(frames), align.Options{}), truth, 0.2)
	}
}

func TestItemsMayDifferInSize(t *testing.T) {
	frames, truth := usual(1).Shoot()
	for i := 1; i < len(frames); i += 3 {
		cropped := raster.NewPlane(side-i, side-20+i)
		raster.Resample(cropped, frames[i], group.Shift(1, 3), raster.Nearest, 0)
		frames[i], truth[i] = cropped, group.Shift(-1, -3).Mul(truth[i])
	}
	within(t, aligned(t, listOf(frames), align.Options{}), truth, 0.2)
	frames[2], truth[2] = frames[2].Resize(2*side, 2*side), group.Scale(2, 2).About(-0.5, -0.5).Mul(truth[2])
	within(t, aligned(t, listOf(frames), align.Options{}), truth, 0.2)
}

func TestChannelsAndMasksChooseWhatCounts(t *testing.T) {
	frames, truth := usual(2).Shoot()
	others, otherTruth := usual(3).Shoot()
	var colour, channels item.List
	mask := raster.NewPlane(side, side)
	paint(mask, 0, 40, 56, func(_, _ int) float32 { return 1 })
	for i, frame := range frames {
		rgb, pair := raster.FromPlanes(raster.Uint16, raster.NewPlane(side, side), frame, frame), raster.FromPlanes(raster.Uint16, frame, others[i])
		rgb.RGB, pair.Alpha = true, false
		colour, channels = append(colour, item.Item{Image: rgb}), append(channels, item.Item{Image: pair})
		mixed := others[i].Clone()
		paint(mixed, 0, 40, 56, frame.At)
		frames[i] = mixed
	}
	second := 1
	within(t, aligned(t, colour, align.Options{}), truth, 0.15)
	within(t, aligned(t, channels, align.Options{}), truth, 0.15)
	within(t, aligned(t, channels, align.Options{Channel: &second}), otherTruth, 0.15)
	within(t, aligned(t, listOf(frames), align.Options{Mask: mask}), truth, 0.5)
}

// The first and last frames have nothing in common.
func TestASceneMayChangeSlowly(t *testing.T) {
	const count, scenes = 120, 4
	for seed := range movies() {
		var keys []*raster.Plane
		for k := range uint64(scenes) {
			keys = append(keys, synth.Scene(2*side, 10*seed+k))
		}
		frames, truth := synth.Film{Frames: count, Side: side, Shift: 8, Photons: 300, Seed: seed, Scene: func(t int) *raster.Plane {
			k, share := math.Modf(float64(t) / count * (scenes - 1))
			scene := keys[int(k)].Clone()
			simd.Scale(scene.Pix, float32(1-share))
			simd.AddScaled(scene.Pix, float32(share), keys[int(k)+1].Pix)
			return scene
		}}.Shoot()
		within(t, aligned(t, listOf(frames), align.Options{Engine: roundstest.Engine{}}), truth, 0.6)
	}
}

// The field of view ends up far from where it began.
func TestDriftMayOutrunTheFrame(t *testing.T) {
	const count, step = 100, 1.5
	scene, frames, truth := synth.Scene(320, 5), make([]*raster.Plane, count), make([]group.Transform, count)
	for i := range frames {
		frames[i], truth[i] = raster.NewPlane(side, side), group.Shift(-step*float64(i), -0.3*float64(i))
		raster.Resample(frames[i], scene, group.Shift(10, 10).Mul(truth[i].Inverse()), raster.Cubic, 0)
	}
	within(t, aligned(t, listOf(frames), align.Options{}), truth, 0.3)
}
