package raster_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/congeal/congeal/raster"
)

// Halving keeps a linear ramp, so every level must hold the ramp at the places that [raster.Extent.To] gives.
func TestEveryLevelLiesWhereItsExtentSays(t *testing.T) {
	ramp := func(p [3]float64) float32 { return float32(p[0] + 2*p[1] - 3*p[2]) }
	for _, full := range []raster.Extent{
		raster.NewExtent(48, 40, 1), raster.NewExtent(48, 40, 40),
		{W: 48, H: 40, D: 24, Spacing: [3]float64{1, 1, 2}}, {W: 24, H: 48, D: 48, Spacing: [3]float64{3, 1, 1}},
	} {
		g := raster.NewGrid(full)
		for i := range g.Pix {
			g.Pix[i] = ramp([3]float64{float64(i % g.W), float64(i / g.W % g.H), float64(i / g.W / g.H)})
		}
		for _, holed := range []bool{false, true} {
			level := raster.NewPyramid(g, holed).Level(2)
			x, y, z := level.W/2, level.H/2, level.D/2
			want := ramp(level.To(full).Apply([3]float64{float64(x), float64(y), float64(z)}))
			if got := level.Slice(z).At(x, y); math.Abs(float64(got-want)) > 1e-3 {
				t.Errorf("%v: level 2 holds %v in its middle, not %v", full, got, want)
			}
			if spacing := level.Spacing[:level.Dim()]; slices.Max(spacing) > 1.5*slices.Min(spacing) {
				t.Errorf("%v: the cells of level 2 are %v", full, spacing)
			}
		}
	}
}

func TestHolesAreFilledFromTheirRims(t *testing.T) {
	g := raster.NewGrid(raster.NewExtent(3, 3, 3))
	for i := range g.Pix {
		if g.Pix[i] = float32(i / 9); i/9 == 1 || i%9 < 4 {
			g.Pix[i] = float32(math.NaN())
		}
	}
	g.FillHoles()
	for i, v := range g.Pix {
		if v != float32(i/9) {
			t.Fatalf("the grid is %v", g.Pix)
		}
	}
}

func TestStandardImagesKeepTheirValues(t *testing.T) {
	gray, colour := image.NewGray16(image.Rect(3, 4, 5, 6)), image.NewNRGBA(image.Rect(0, 0, 1, 1))
	gray.SetGray16(4, 4, color.Gray16{Y: 777})
	colour.SetNRGBA(0, 0, color.NRGBA{R: 10, G: 20, B: 200, A: 128})
	if got := raster.FromImage(gray).Gray().Pix; !slices.Equal(got, []float32{0, 777, 0, 0}) {
		t.Errorf("grey became %v", got)
	}
	if got := raster.FromImage(colour); !got.Alpha || !slices.Equal(got.Data, colour.Pix) {
		t.Errorf("colour became %v", got)
	}
}
