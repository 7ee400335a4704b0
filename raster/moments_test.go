package raster_test

import (
	"image"
	"math"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

func TestMomentsRecoverAGaussiansEllipse(t *testing.T) {
	want := group.Planar(6, 2, 41.3, 2, 4, 29.6)
	p, back := raster.NewPlane(90, 64), want.Inverse()
	for i := range p.Pix {
		x, y := back.ApplyXY(float64(i%p.W), float64(i/p.W))
		p.Pix[i] = 1 - float32(math.Exp(-(x*x+y*y)/2))
	}
	p.Pix[0] = float32(math.NaN())
	for name, m := range map[string]raster.Moments{"whole": p.Moments(1), "box": p.MomentsIn(image.Rect(5, 3, 80, 60), 1)} {
		for i, v := range m.Ellipse().Entries() {
			if !(math.Abs(v-want.Entries()[i]) < 0.02) {
				t.Errorf("%s: entry %d is %g, want %g", name, i, v, want.Entries()[i])
			}
		}
		if x, y := m.Disc().ApplyXY(1, 0); math.Hypot(x-41.3-math.Sqrt(60), y-29.6) > 0.02 {
			t.Errorf("%s: the disc's edge is at %g, %g", name, x, y)
		}
	}
	if m := raster.NewPlane(3, 3).Moments(0); m != (raster.Moments{}) {
		t.Errorf("a blank plane has moments %v", m)
	}
}
