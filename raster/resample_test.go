package raster_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

var interpolations = []raster.Interpolation{raster.Nearest, raster.Linear, raster.Cubic}

// kernelAt is the textbook weight of a sample at distance d.
func kernelAt(how raster.Interpolation, d float64) float64 {
	switch a := math.Abs(d); {
	case how == raster.Nearest && d >= -0.5 && d < 0.5:
		return 1
	case how == raster.Linear && a < 1:
		return 1 - a
	case how == raster.Cubic && a < 1:
		return 1.5*a*a*a - 2.5*a*a + 1
	case how == raster.Cubic && a < 2:
		return -0.5*a*a*a + 2.5*a*a - 4*a + 2
	}
	return 0
}

func valueAt(m *raster.Image, x, y int) float64 {
	return m.Type.Get(m.Data[(min(max(y, 0), m.H-1)*m.W+min(max(x, 0), m.W-1))*m.Type.Size():])
}

func TestWarpMatchesBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 240 {
		kind, how := raster.Type(trial%8), interpolations[trial%3]
		m := raster.NewImage(raster.Layout{W: 1 + random.IntN(300), H: 1 + random.IntN(12), Type: kind})
		lo, hi := kind.Range()
		lo, hi = max(lo, -5e9), min(hi, 5e9)
		for i := 0; i < len(m.Data); i += kind.Size() {
			kind.Put(m.Data[i:], lo+(hi-lo)*random.Float64())
		}
		move := group.Shift(3*random.NormFloat64(), random.NormFloat64())
		if trial%5 > 1 {
			move = move.Mul(group.Rotation(math.Pi*float64(trial%2)+0.05*random.NormFloat64()).Mul(group.Scale(0.7+random.Float64()/2, 2)).About(float64(m.W)/2, float64(m.H)/2))
		}
		tolerance := 0.51
		if how != raster.Nearest && (kind.Size() <= 2 || kind == raster.Float32) {
			tolerance += 5e-5 * (hi - lo)
		}
		got := m.Warp(move, m.W+3, m.H+1, how, 7)
		for i := range got.W * got.H {
			u, v := move.ApplyXY(float64(i%got.W), float64(i/got.W))
			want := 7.0
			if u >= -0.5 && v >= -0.5 && u < float64(m.W)-0.5 && v < float64(m.H)-0.5 {
				want = 0
				for k := range 36 {
					x, y := int(u)-2+k%6, int(v)-2+k/6
					want += kernelAt(how, u-float64(x)) * kernelAt(how, v-float64(y)) * valueAt(m, x, y)
				}
				if !kind.IsFloat() {
					want = min(max(want, lo), hi)
				}
			}
			if value := valueAt(got, i%got.W, i/got.W); math.Abs(value-want) > tolerance {
				t.Fatalf("trial %d, %v, %s: pixel %d is %v, want %v", trial, kind, how, i, value, want)
			}
		}
	}
}

func TestResampleKeepsHolesTheirSize(t *testing.T) {
	src := raster.NewPlane(40, 30)
	for i := range src.Pix {
		if src.Pix[i] = 5; i%7 == 0 {
			src.Pix[i] = float32(math.NaN())
		}
	}
	for _, move := range []group.Transform{group.Shift(0.3, -1.6), group.Rotation(0.2)} {
		want, got := raster.NewPlane(40, 30), raster.NewPlane(40, 30)
		raster.Resample(want, src, move, raster.Nearest, -1)
		for _, how := range interpolations {
			raster.Resample(got, src, move, how, -1)
			for i, v := range got.Pix {
				if fmt.Sprintf("%.3f", v) != fmt.Sprintf("%.3f", want.Pix[i]) {
					t.Fatalf("%s: pixel %d is %v, want %v", how, i, v, want.Pix[i])
				}
			}
		}
	}
}

func TestWarpSurvivesWildTransforms(t *testing.T) {
	m := raster.NewImage(raster.Layout{W: 20, H: 9, Type: raster.Uint8})
	wild := []float64{0, 0, 1, 1, -1, 0.5, -0.5, math.Nextafter(0.5, 0), 19.5, 1e-300, 1e300, -1e300, 3e9, math.NaN(), math.Inf(1)}
	random := rand.New(rand.NewPCG(3, 4))
	pick := func() float64 { return wild[random.IntN(len(wild))] }
	for trial := range 20000 {
		move := group.Planar(pick(), pick(), pick(), pick(), pick(), pick())
		if trial%4 == 0 {
			move = group.Shift(pick(), pick())
		}
		if got := m.Warp(move, 20, 9, interpolations[trial%3], 0); !bytes.Equal(got.Data, m.Data) {
			t.Fatalf("%v made something of nothing", move.Entries())
		}
	}
}

func TestWarpKeepsPaletteIndices(t *testing.T) {
	red := color.RGBA{R: 255, A: 255}
	p := image.NewPaletted(image.Rect(0, 0, 4, 1), color.Palette{color.White, red, red})
	copy(p.Pix, []byte{1, 2, 1, 2})
	got := raster.FromPaletted(p).Warp(group.Shift(1.2, 0), 4, 1, raster.Nearest, 0)
	if !bytes.Equal(got.Indexed.Pix, []byte{2, 1, 2, 0}) || !bytes.Equal(got.PlaneBytes(1), []byte{0, 0, 0, 255}) {
		t.Errorf("indices %v, green %v", got.Indexed.Pix, got.PlaneBytes(1))
	}
}

func TestPlanesConvertAsSingleSamplesDo(t *testing.T) {
	values := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 3e9, -3e9, 0.5, 1.5, -2.5, 254.5, 255.5, 32767.6, 40000, -32768.7, 65535.5, 77, 300, -1}
	src := &raster.Plane{W: 2 * len(values), H: 1, Pix: append(values, values...)}
	for kind := raster.Uint8; kind <= raster.Float64; kind++ {
		m, want := raster.FromPlanes(kind, src), make([]byte, kind.Size())
		for i, v := range m.Plane(0).Pix {
			kind.Put(want, float64(src.Pix[i]))
			if fmt.Sprint(valueAt(m, i, 0), v) != fmt.Sprint(kind.Get(want), float32(kind.Get(want))) {
				t.Errorf("%v stores %v as %v and reads it as %v", kind, src.Pix[i], valueAt(m, i, 0), v)
			}
		}
	}
}

func TestGrayAveragesSlices(t *testing.T) {
	m := raster.NewImage(raster.Layout{W: 70, H: 33, Channels: 3, Slices: 2, RGB: true})
	for i := range m.Data {
		m.Data[i] = byte(i % 251)
	}
	for i, v := range m.Gray().Pix {
		var want float64
		for p := range 6 {
			want += []float64{0.299, 0.587, 0.114}[p%3] * float64(m.PlaneBytes(p)[i]) / 2
		}
		if math.Abs(float64(v)-want) > 1e-3 {
			t.Fatalf("pixel %d is %v, want %v", i, v, want)
		}
	}
}

func ExampleImage_Warp() {
	m := raster.NewImage(raster.Layout{W: 4, H: 1, Type: raster.Uint8})
	copy(m.Data, []byte{0, 100, 200, 200})
	fmt.Println(m.Warp(group.Shift(0.75, 0), 4, 1, raster.Linear, 0).Plane(0).Pix)
	// Output: [75 175 200 0]
}

func BenchmarkWarp(b *testing.B) {
	m := raster.NewImage(raster.Layout{W: 512, H: 512, Type: raster.Uint16})
	for name, move := range map[string]group.Transform{"shift": group.Shift(3.3, 1.7), "turn": group.Rotation(0.05)} {
		for _, how := range append(interpolations, raster.Spline) {
			b.Run(name+"/"+string(how), func(b *testing.B) {
				b.SetBytes(int64(len(m.Data)))
				for b.Loop() {
					m.Warp(move, m.W, m.H, how, 0)
				}
			})
		}
	}
}

// A fine wave is shifted by half a pixel, which is the worst case.
func TestEachInterpolationKeepsMoreDetailThanTheLast(t *testing.T) {
	wave := func(x, y float64) float64 { return 1000 + 100*math.Sin(1.6*x+0.9*y) }
	src, dst, most := raster.NewPlane(64, 48), raster.NewPlane(32, 16), 100.0
	for i := range src.Pix {
		src.Pix[i] = float32(wave(float64(i%64), float64(i/64)))
	}
	for _, how := range []raster.Interpolation{raster.Linear, raster.Cubic, raster.Spline} {
		var worst float64
		for _, move := range []group.Transform{group.Shift(15.5, 15.5), group.Shift(15, 14).Mul(group.Rotation(0.1))} {
			raster.Resample(dst, src, move, how, 0)
			for i, v := range dst.Pix {
				worst = max(worst, math.Abs(float64(v)-wave(move.ApplyXY(float64(i%32), float64(i/32)))))
			}
		}
		if worst > most/2 || how == raster.Spline && worst > 1.5 {
			t.Errorf("%s is off by %.2f, and the last by %.2f", how, worst, most)
		}
		most = worst
	}
}

func TestSplineKeepsAFlatImageFlatToItsEdges(t *testing.T) {
	src, dst := raster.NewGrid(raster.NewExtent(11, 3, 2)), raster.NewGrid(raster.NewExtent(11, 3, 2))
	for i := range src.Pix {
		src.Pix[i] = 60000
	}
	raster.ResampleGrid(dst, src, warp.Transform{Matrix: group.Shift(0.3, -0.4, 0.2)}, raster.Spline, 0)
	for i, v := range dst.Pix {
		if math.Abs(float64(v)-60000) > 0.1 {
			t.Fatalf("voxel %d is %v", i, v)
		}
	}
}
