package flow_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register/flow"
	"github.com/congeal/congeal/warp"
)

// miss returns how far from themselves the frame's inner points are, when taken to the item and back to the scene.
func miss(e raster.Extent, found warp.Transform, truth synth.Bend) float64 {
	var squares, count float64
	for i := 0; i < e.Len(); i += 37 {
		if p := synth.Index(e, i); min(p[0], p[1], float64(e.W)-p[0], float64(e.H)-p[1]) > 6 && (e.D == 1 || min(p[2], float64(e.D)-p[2]) > 4) {
			q := truth.Apply(found.Apply(p))
			squares, count = squares+math.Pow(floats.Distance(p[:], q[:], 2), 2), count+1
		}
	}
	return math.Sqrt(squares / count)
}

func TestRegisterFindsKnownWarps(t *testing.T) {
	plane, volume := raster.NewExtent(96, 80, 1), raster.NewExtent(36, 32, 20)
	for name, c := range map[string]struct {
		extent             raster.Extent
		size, wobble, most float64
		unlike             bool
		spoil              func(p [3]float64, v float32) float32
	}{
		"plane":       {extent: plane, size: 1.5, most: 0.08},
		"raster scan": {extent: plane, size: 1, wobble: 0.4, most: 0.1},
		"volume":      {extent: volume, size: 0.8, most: 0.1},
		"other units": {extent: plane, size: 1, most: 0.08, spoil: func(_ [3]float64, v float32) float32 { return 3e4 + 50*v }},
		"holes and a spot": {extent: plane, size: 1, most: 0.1, spoil: func(p [3]float64, v float32) float32 {
			switch {
			case math.Hypot(p[0]-30, p[1]-30) < 7:
				return float32(math.NaN())
			case math.Hypot(p[0]-60, p[1]-50) < 4:
				return 6
			}
			return v
		}},
		"side light": {extent: plane, size: 1, most: 0.15, unlike: true, spoil: func(p [3]float64, v float32) float32 { return (v + 5) * float32(math.Exp(p[0]/60)) }},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		scene, truth := synth.NewWaves(random, 30, [3]float64{0.4, 0.4, 0.4}), synth.NewBend(random, c.extent, c.size, c.wobble)
		item := truth.Render(random, c.extent, scene.At, 0.1)
		for i := 0; i < len(item.Pix) && c.spoil != nil; i++ {
			item.Pix[i] = c.spoil(synth.Index(c.extent, i), item.Pix[i])
		}
		found, err := flow.Register(synth.Bend{}.Render(random, c.extent, scene.At, 0), item, flow.Options{Unlike: c.unlike})
		if got := miss(c.extent, found, truth); err != nil || !(got < c.most) {
			t.Errorf("%s: off by %.3f voxels, %v", name, got, err)
		}
	}
}

func TestAStiffPairGetsNoWarp(t *testing.T) {
	for seed := range uint64(6) {
		random, e := rand.New(rand.NewPCG(seed, 2)), raster.NewExtent(64, 48, 1)
		scene := synth.NewWaves(random, 20, [3]float64{0.4, 0.4})
		found, err := flow.Register(synth.Bend{}.Render(random, e, scene.At, 0.1), synth.Bend{}.Render(random, e, scene.At, 0.3), flow.Options{})
		if err != nil || found.Field != nil {
			t.Errorf("seed %d: bent by %.3f, %v", seed, miss(e, found, synth.Bend{}), err)
		}
	}
}

func TestHopelessPairsGiveFiniteWarpsThatDoNotFold(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	paints := []func() float64{random.NormFloat64, math.NaN, func() float64 { return 7 }, func() float64 { return 1e12 * random.Float64() }}
	for trial := range 64 {
		e := raster.NewExtent(8+random.IntN(30), 8+random.IntN(30), 1+trial/32*(1+random.IntN(4)))
		paint := func(k int) *raster.Grid {
			return synth.Bend{}.Render(random, e, func([3]float64) float64 { return paints[k%4]() }, 0)
		}
		found, err := flow.Register(paint(trial), paint(trial/4), flow.Options{Unlike: trial/16%2 == 1})
		for i := 0; i < e.Len(); i += 7 {
			if det := found.Det(synth.Index(e, i)); err != nil || !(det > 0) {
				t.Fatalf("trial %d, %v: the determinant is %v, %v", trial, e, det, err)
			}
		}
	}
}

func ExampleRegister() {
	// The item is the template, with its middle pushed to the right by up to two pixels.
	template, item := raster.NewGrid(raster.NewExtent(64, 64, 1)), raster.NewGrid(raster.NewExtent(64, 64, 1))
	scene := func(x, y float64) float32 { return float32(math.Sin(x/3)*math.Cos(y/4) + math.Sin((x+y)/5)) }
	for i := range template.Pix {
		x, y := float64(i%64), float64(i/64)
		template.Pix[i], item.Pix[i] = scene(x, y), scene(x-2*math.Sin(math.Pi*x/64)*math.Sin(math.Pi*y/64), y)
	}
	found, err := flow.Register(template, item, flow.Options{})
	fmt.Printf("%.1f %v\n", found.Apply([3]float64{30, 32}), err)
	// Output: [32.0 32.0 0.0] <nil>
}

func BenchmarkRegister(b *testing.B) {
	for _, e := range []raster.Extent{raster.NewExtent(80, 80, 1), raster.NewExtent(256, 256, 1), raster.NewExtent(48, 48, 48)} {
		random := rand.New(rand.NewPCG(1, 2))
		scene := synth.NewWaves(random, 12, [3]float64{0.4, 0.4, 0.4})
		template, item := synth.Bend{}.Render(random, e, scene.At, 0), synth.NewBend(random, e, 1, 0).Render(random, e, scene.At, 0.1)
		b.Run(fmt.Sprintf("%dx%dx%d", e.W, e.H, e.D), func(b *testing.B) {
			for b.Loop() {
				if _, err := flow.Register(template, item, flow.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
