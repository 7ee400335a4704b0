package flow

import (
	"gonum.org/v1/gonum/mat"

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
	motions := a.motions(freedom, grid)
	normal, side := mat.NewDense(freedom, freedom, nil), mat.NewVecDense(freedom, nil)
	for i, motion := range motions {
		weighted := a.weighted(motion, detail.Data).Data
		side.SetVec(i, float64(simd.Dot(weighted, shift.Data)))
		for j, other := range motions {
			normal.Set(i, j, float64(simd.Dot(weighted, other.Data)))
		}
	}
	var twist group.Twist
	if mat.NewVecDense(freedom, twist[:freedom]).SolveVec(normal, side) != nil {
		return group.Identity()
	}
	pose := twist.Exp().About(middle(sheet.W, sheet.H)...)
	copy(shift.Data, a.posed(a.moved(shift), pose.Inverse()).Data)
	simd.AddScaled(shift.Data, -1, grid.Data)
	return pose
}

// Between returns the picture that lies a share t of the way from one picture to
// another of its size, given the displacement from the first to the second.
func Between(from, to, shift Stack, t float32) Stack {
	a := borrow()
	defer a.release()
	partway := a.clone(shift)
	simd.Scale(partway.Data, t)
	// The displacement is read at each pixel's origin, and both ends are found from the
	// pixel itself, so that an error in the origin cannot part the ends from the pictures.
	through := a.read(shift, a.origins(partway), simd.GatherLinear)
	start, end := a.grid(from.W, from.H), a.grid(from.W, from.H)
	simd.AddScaled(start.Data, -t, through.Data)
	simd.AddScaled(end.Data, 1-t, through.Data)
	// What is outside one picture comes from the other.
	share, known := a.inside(end, to.W, to.H).Data, a.inside(start, from.W, from.H).Data
	for i, seen := range share {
		early, late := (1-t)*(known[i]+0.05), t*(seen+0.05)
		share[i] = late / (early + late)
	}
	blend, change := a.read(from, start, simd.GatherCubic).Clone(), a.read(to, end, simd.GatherCubic)
	simd.AddScaled(change.Data, -1, blend.Data)
	simd.AddScaled(blend.Data, 1, a.weighted(change, share).Data)
	return blend
}

// Pair returns the displacement from one picture to another of its size, whose colours
// have a spread of about 1. It follows each of several guesses at the large motion, or
// the given one if that is not empty, and keeps the one that explains the pictures best.
func Pair(from, to, guess Stack) Stack {
	a := borrow()
	defer a.release()
	template, view := NewTemplate(from), a.look(to, group.Identity(), to.W, to.H)
	if guess.Data != nil {
		return template.Near(2).Match(view, guess, nil)
	}
	grid := a.grid(from.W, from.H)
	poses := append([]group.Transform{group.Identity(), a.bulk(to).Mul(a.bulk(from).Inverse())},
		Locate(from, to, []group.Transform{group.Identity()}, 1)...)
	var best Stack
	var least float32
	for _, pose := range poses {
		prior := a.posed(grid, pose)
		simd.AddScaled(prior.Data, -1, grid.Data)
		shift := template.Match(view, prior, nil)
		// Both ways, or shrinking a thing to nothing would explain it.
		forth, back := a.read(to, a.moved(shift), simd.GatherLinear).Data, a.read(from, a.origins(shift), simd.GatherLinear).Data
		simd.AddScaled(forth, -1, from.Data)
		simd.AddScaled(back, -1, to.Data)
		dx, dy := a.gradient(shift)
		const strain = 0.2
		cost := simd.Dot(forth, forth) + simd.Dot(back, back) + strain*(simd.Dot(dx.Data, dx.Data)+simd.Dot(dy.Data, dy.Data))
		if best.Data == nil || cost < least {
			best, least = shift, cost
		}
	}
	return best
}

// bulk returns the map from a unit disc to where a picture stands out from its surroundings.
func (a *arena) bulk(picture Stack) group.Transform {
	relief := a.clone(picture)
	for c := range relief.Len() {
		p := relief.Plane(c)
		ground := float32(total(p.Row(0))+total(p.Row(p.H-1))) / float32(2*p.W)
		for i := range p.Pix {
			p.Pix[i] -= ground
		}
	}
	return Moments(a.energy(relief))
}

// Moments returns the similarity that takes the origin to the centroid of a plane of
// weights, and a length of 1 to their root mean square distance from it.
func Moments(weights Stack) group.Transform {
	var mass, x, y, squares float64
	for i, v := range weights.Pix(0) {
		w, px, py := float64(v)+1e-12, float64(i%weights.W), float64(i/weights.W)
		mass, x, y, squares = mass+w, x+w*px, y+w*py, squares+w*(px*px+py*py)
	}
	x, y = x/mass, y/mass
	return group.Shift(x, y).Mul(group.Scale(float64(sqrt(float32(max(squares/mass-x*x-y*y, 1)))), 2))
}
