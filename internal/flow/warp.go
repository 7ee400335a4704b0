package flow

import (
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
// it where the colours have detail, and returns that map. The nodes stay where they
// are, if the map is applied after the displacement that is left.
func Unpose(sheet Stack, family group.Family) group.Transform {
	a := borrow()
	defer a.release()
	freedom, shift := family.Freedom(), sheet.Shift()
	if freedom == 0 {
		return group.Identity()
	}
	dx, dy := a.gradient(sheet.Colour())
	detail, grid := a.energy(dx), a.grid(sheet.W, sheet.H)
	for i, along := range a.energy(dy).Data {
		detail.Data[i] = sqrt(detail.Data[i]+along) + 1e-4
	}
	system := cleared(a.like(sheet, systemPlanes))
	copy(system.Pix(xx), detail.Data)
	copy(system.Pix(yy), detail.Data)
	copy(system.Slice(bx, by+1).Data, a.weighted(shift, detail.Data).Data)
	pose := a.solvePose(system, freedom)
	copy(shift.Data, a.posed(a.moved(shift), pose.Inverse()).Data)
	simd.AddScaled(shift.Data, -1, grid.Data)
	return pose
}
