package raster_test

import (
	"math"
	"testing"

	"github.com/congeal/congeal/raster"
)

func TestOnlyOddRowsShift(t *testing.T) {
	for _, d := range []float64{1.25, -2.5, 3} {
		ramp := raster.NewPlane(20, 5)
		for i := range ramp.Pix {
			ramp.Pix[i] = float32(i)
		}
		image := raster.FromPlanes(raster.Float32, ramp, ramp).WithOddRowsShifted(d, raster.Cubic)
		ramp.ShiftOddRows(d)
		for _, p := range []*raster.Plane{ramp, image.Plane(1)} {
			for i, got := range p.Pix {
				x, odd := i%20, float64(i/20%2)
				if miss := math.Abs(float64(got) - float64(i) - odd*d); miss > 3*odd+1e-4 || x > 4 && x < 15 && miss > 1e-4 {
					t.Fatalf("offset %v: pixel %d is %v", d, i, got)
				}
			}
		}
	}
}
