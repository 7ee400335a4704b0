package flow

import (
	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// Move returns where a displacement takes the place (x, y).
func Move(shift Stack, x, y float64) (float64, float64) {
	return x + float64(shift.Plane(0).Bilinear(x, y)), y + float64(shift.Plane(1).Bilinear(x, y))
}

// Origin returns the place that a displacement takes to (x, y).
func Origin(shift Stack, x, y float64) (float64, float64) {
	fromX, fromY := x, y
	for range 20 {
		toX, toY := Move(shift, fromX, fromY)
		fromX, fromY = fromX+(x-toX)/2, fromY+(y-toY)/2
	}
	return fromX, fromY
}

// Unpose takes out of a sheet's displacement the map of a family that explains most of
// it where the colours have detail and are seen, and returns that map. The nodes stay
// where they are, if the map is applied after the displacement that is left.
func Unpose(sheet, seen Stack, family group.Family) group.Transform {
	const pairs = 600 // nodes that stand for all, drawn evenly by their weight
	if family == group.None {
		return group.Identity()
	}
	a := borrow()
	defer a.release()
	dx, dy := a.gradient(sheet.Colour())
	detail, grid, places := a.mix(1, a.energy(dx), 1, a.energy(dy)).Data, a.grid(sheet.W, sheet.H), a.moved(sheet.Shift())
	f32.Mul(detail, detail, seen.Data)
	f32.AddScalar(detail, detail, 1e-8)
	f32.Sqrt(detail, detail)
	var sums group.Procrustes
	n, step, due := len(detail), f32.Sum(detail)/pairs, float32(0)
	for i, weight := range detail {
		for due += weight; due > step; due -= step {
			sums.Add([]float64{float64(grid.Data[i]), float64(grid.Data[n+i])}, []float64{float64(places.Data[i]), float64(places.Data[n+i])})
		}
	}
	pose := sums.Fit(family, 2, false)
	simd.Combine(sheet.Shift().Data, 1, a.posed(places, pose.Inverse()).Data, -1, grid.Data, 0)
	return pose
}
