package flow

import (
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// Draw returns the picture of a sheet. Every pixel looks up the place on the sheet
// that moved to it, so there are no holes, and nothing is drawn twice.
func Draw(sheet Stack) Stack {
	a := borrow()
	defer a.release()
	return a.read(sheet.Colour(), a.origins(sheet.Shift()), simd.GatherCubic).Clone()
}

// origins returns for each pixel y the place x with x + shift(x) = y. As the
// displacement is smooth, it is inverted on a grid half as fine.
func (a *arena) origins(shift Stack) Stack {
	half := a.halve(shift)
	pixels := a.grid(half.W, half.H)
	places, miss := a.mix(1, pixels, -0.5, half), a.like(half, 2)
	// Steps of mixed length converge where the sheet is squeezed and where it is stretched threefold.
	for _, step := range []float32{1, 0.6, 1.2, 0.45, 0.8} {
		for axis := range 2 {
			simd.GatherLinear(miss.Pix(axis), half.Pix(axis), half.W, places.Pix(0), places.Pix(1))
		}
		simd.Combine(places.Data, 1-step, places.Data, step, pixels.Data, 0)
		simd.AddScaled(places.Data, -step/2, miss.Data)
	}
	return a.moved(a.double(a.mix(2, places, -2, pixels), shift.W, shift.H))
}

// scatter is the transpose of reading at places: it shares each value among the four nodes around its place.
func (a *arena) scatter(values, places Stack) Stack {
	w, h, n := values.W, values.H, values.W*values.H
	nodes, ys := cleared(a.like(values, values.Len())), places.Pix(1)
	for i, at := range places.Pix(0) {
		x, fx := simd.Cell(at, w)
		y, fy := simd.Cell(ys[i], h)
		right, below := min(1, w-1-x), min(1, h-1-y)*w
		for from, to := i, y*w+x; from < len(values.Data); from, to = from+n, to+n {
			v := values.Data[from]
			upper, lower := v-v*fy, v*fy
			nodes.Data[to] += upper - upper*fx
			nodes.Data[to+right] += upper * fx
			nodes.Data[to+below] += lower - lower*fx
			nodes.Data[to+below+right] += lower * fx
		}
	}
	return nodes
}

// A View is a picture seen from the common frame.
type View struct {
	Colour Stack
	Seen   Stack // one plane: 1 inside the picture, falling to 0 outside
}

// Within returns the view of a picture that has no coverage as if it had that of a
// drawing: where the drawing is not fully covered, it shows the drawing.
func (v View) Within(drawn Stack) View {
	a := borrow()
	defer a.release()
	given, filled := v.Colour.Len(), drawn.Clone()
	change := a.mix(1, v.Colour, -1, drawn)
	simd.AddScaled(filled.Slice(0, given).Data, 1, a.weighted(change, a.interior(drawn.Slice(given, given+1)).Data).Data)
	return View{filled, v.Seen}
}

// Look returns the w x h view of a picture under a pose, which maps the view to the picture.
func Look(picture Stack, pose group.Transform, w, h int) View {
	return (*arena)(nil).look(picture, pose, w, h)
}

func (a *arena) look(picture Stack, pose group.Transform, w, h int) View {
	places := a.posed(a.grid(w, h), pose)
	if pose == group.Identity() && w == picture.W && h == picture.H {
		return View{a.clone(picture), a.inside(places, w, h)}
	}
	return View{a.read(picture, places, simd.GatherCubic), a.inside(places, picture.W, picture.H)}
}

// posed returns the images of places under a transform.
func (a *arena) posed(places Stack, t group.Transform) Stack {
	moved := a.like(places, 2)
	for axis, row := range t.Linear[:2] {
		simd.Combine(moved.Pix(axis), float32(row[0]), places.Pix(0), float32(row[1]), places.Pix(1), float32(t.Shift[axis]))
	}
	return moved
}

// inside returns 1 for places within a w x h picture, falling to 0 a pixel outside it.
func (a *arena) inside(places Stack, w, h int) Stack {
	within := a.like(places, 1)
	simd.Within(within.Data, places.Pix(0), places.Pix(1), w, h)
	return within
}

// Lift returns the sheet that has the given displacement and, at each moved node, the
// colour of the view. Nodes that fall outside the picture take the colour of fallback.
func Lift(view View, shift, fallback Stack) Stack {
	a := borrow()
	defer a.release()
	sheet, places := NewStack(shift.W, shift.H, 2+fallback.Len()), a.moved(shift)
	copy(sheet.Data, shift.Data)
	copy(sheet.Colour().Data, fallback.Data)
	change := a.read(view.Colour, places, simd.GatherCubic)
	simd.AddScaled(change.Data, -1, fallback.Data)
	simd.AddScaled(sheet.Colour().Data, 1, a.weighted(change, a.read(view.Seen, places, simd.GatherLinear).Data).Data)
	return sheet
}
