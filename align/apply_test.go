package align_test

import (
	"context"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

func painted(kind raster.Type, paint func(x, y int) float64) *raster.Image {
	m := raster.NewImage(raster.Layout{W: 40, H: 30, Type: kind})
	for i := range m.W * m.H {
		kind.Put(m.Data[i*kind.Size():], paint(i%m.W, i/m.W))
	}
	return m
}

func applyAll(t *testing.T, items item.Collection, moves []group.Transform, o align.ApplyOptions) (*align.Applied, item.List) {
	t.Helper()
	applied, err := align.Apply(t.Context(), items, moves, o)
	list := make(item.List, items.Len())
	for i := 0; i < len(list) && err == nil; i++ {
		list[i], err = applied.Item(i)
	}
	if err != nil {
		t.Fatal(err)
	}
	return applied, list
}

// Cubic interpolation is exact on a ramp, so its value tells where a pixel came from.
func TestAppliedPointsAndImagesAgree(t *testing.T) {
	ramp := painted(raster.Float64, func(x, y int) float64 { return float64(x) + 1.5*float64(y) })
	moves := []group.Transform{group.Shift(3.5, -2), group.Rotation(0.1).About(20, 15)}
	points := bag.Bag{Dim: 3, Data: []float64{18, 14, 7}}
	for _, crop := range []bool{false, true} {
		o := align.ApplyOptions{Crop: crop, Sizes: []raster.Geometry{{W: 40, H: 30}, {W: 40, H: 30}}}
		_, images := applyAll(t, item.Images(ramp, ramp), moves, o)
		_, moved := applyAll(t, item.Bags(points, points), moves, o)
		o.Inverse = true
		_, returned := applyAll(t, moved, moves, o)
		o.Crop = false // images show it by their size
		_, restored := applyAll(t, images, moves, o)
		for i := range moves {
			p, q, back := moved[i].Points.Data, returned[i].Points.Data, restored[i].Image
			if v := images[i].Image.Plane(0).Bilinear(p[0], p[1]); math.Abs(float64(v)-39) > 1e-4 || p[2] != 7 {
				t.Errorf("crop %v: point %v lies on %v", crop, p, v)
			}
			if math.Hypot(q[0]-18, q[1]-14) > 1e-9 || back.Layout != ramp.Layout || math.Abs(float64(back.Plane(0).At(18, 14))-39) > 1e-4 {
				t.Errorf("crop %v: came back to %v in %+v", crop, q, back.Layout)
			}
		}
	}
}

func TestCropIsTheLargestCoveredRectangle(t *testing.T) {
	const w, h = 14, 11
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		moves := []group.Transform{group.Shift(500, 0)} // not ok, so it does not count
		for range 3 {
			moves = append(moves, group.Shift(random.NormFloat64(), random.NormFloat64()).Mul(group.Rotation(random.NormFloat64()/3).About(w/2, h/2)))
		}
		inside := func(r image.Rectangle) bool {
			for i := range r.Dx() * r.Dy() * 3 {
				if x, y := moves[1+i%3].ApplyXY(float64(r.Min.X+i/3%r.Dx()), float64(r.Min.Y+i/3/r.Dx())); x < 0 || y < 0 || x > w-1 || y > h-1 {
					return false
				}
			}
			return true
		}
		best := 0
		for i := range w * h * w * h {
			if r := image.Rect(i%w, i/w%h, i/w/h%w+1, i/w/h/w+1); r.Dx()*r.Dy() > best && inside(r) {
				best = r.Dx() * r.Dy()
			}
		}
		status := []item.Status{item.NoMatch, item.OK, item.OK, item.OK}
		m, err := align.NewMapping(moves, align.ApplyOptions{Crop: true, Status: status, Sizes: slices.Repeat([]raster.Geometry{{W: w, H: h}}, 4)})
		if err != nil || !inside(m.Crop) || m.Crop.Dx()*m.Crop.Dy() != best {
			t.Fatalf("got %v, %v; want an area of %d", m, err, best)
		}
	}
}

func TestApplyChoosesDefaults(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, c := range map[string]struct {
		image *raster.Image
		how   raster.Interpolation
		fill  float64
	}{
		"regions":     {painted(raster.Uint32, func(x, y int) float64 { return float64(4e9 + (x+y)%39/6*(x/9)) }), raster.Nearest, 0},
		"line art":    {painted(raster.Uint8, func(x, y int) float64 { return float64(255 * min(1, (x-y-5)*(x-y-5))) }), raster.Nearest, 255},
		"smooth":      {painted(raster.Uint8, func(x, y int) float64 { return float64(x+y) / 4 }), raster.Spline, 0},
		"digit":       {sample.Threes()[0].Image, raster.Cubic, 0},
		"noise":       {painted(raster.Uint16, func(int, int) float64 { return 100 + random.NormFloat64() }), raster.Spline, 0},
		"few photons": {painted(raster.Uint16, func(int, int) float64 { return math.Floor(random.ExpFloat64() / 2) }), raster.Spline, 0},
		"soft ink":    {painted(raster.Uint8, func(x, _ int) float64 { return float64(min(250, 30*max(x-20, 20-x))) }), raster.Cubic, 250},
	} {
		if got, _ := applyAll(t, item.Images(c.image), []group.Transform{group.Rotation(0.3)}, align.ApplyOptions{}); got.Interpolation != c.how || got.Fill != c.fill {
			t.Errorf("%s: %s with a fill of %v, want %s with %v", name, got.Interpolation, got.Fill, c.how, c.fill)
		}
	}
}

func TestApplyRefusesAnotherSize(t *testing.T) {
	m := raster.NewImage(raster.Layout{W: 20, H: 15})
	applied, err := align.Apply(t.Context(), item.Images(m), []group.Transform{group.Identity()}, align.ApplyOptions{Sizes: []raster.Geometry{{W: 40, H: 30}}})
	if err == nil {
		_, err = applied.Item(0)
	}
	if err == nil || !strings.Contains(err.Error(), "its transform is for 40 x 30") {
		t.Errorf("got %v", err)
	}
}

func ExampleApply() {
	// The item shows the common frame two pixels to the right.
	found := []group.Transform{group.Shift(2, 0)}
	spots := item.Bags(bag.Bag{Dim: 2, Data: []float64{12, 5}})
	applied, err := align.Apply(context.Background(), spots, found, align.ApplyOptions{})
	if err != nil {
		panic(err)
	}
	moved, err := applied.Item(0)
	fmt.Println(moved.Points.Data, err)
	// Output: [10 5] <nil>
}
