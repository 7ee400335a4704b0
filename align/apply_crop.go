package align

import (
	"image"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
)

// covered returns the largest rectangle of the common frame whose pixels all fall
// between the outer pixel centres of every ok item.
func covered(transforms []group.Transform, sizes []image.Point, status []item.Status) image.Rectangle {
	var (
		frame   image.Point
		counted []int
	)
	for i, size := range sizes {
		if (i >= len(status) || status[i] == item.OK) && size != (image.Point{}) {
			frame, counted = image.Pt(max(frame.X, size.X), max(frame.Y, size.Y)), append(counted, i)
		}
	}
	// The search is quadratic in the rows, so in a very tall frame it tries only some.
	const mostRows = 8192
	step := frame.Y/mostRows + 1
	rows := make([]interval, (frame.Y+step-1)/step)
	for r := range rows {
		rows[r] = interval{0, float64(frame.X - 1)}
	}
	for _, i := range counted {
		m := transforms[i].Entries()
		for r := range rows {
			y := float64(r * step)
			rows[r].restrict(m[0], m[1]*y+m[2], float64(sizes[i].X-1))
			rows[r].restrict(m[3], m[4]*y+m[5], float64(sizes[i].Y-1))
		}
	}
	// The covered area is convex, so a rectangle is inside if its top and bottom rows are.
	var best image.Rectangle
	for top, upper := range rows {
		for bottom := top; bottom < len(rows); bottom++ {
			lo, hi := math.Ceil(max(upper.lo, rows[bottom].lo)), math.Floor(min(upper.hi, rows[bottom].hi))
			if !(lo <= hi) {
				break
			}
			if r := image.Rect(int(lo), top*step, int(hi)+1, bottom*step+1); r.Dx()*r.Dy() > best.Dx()*best.Dy() {
				best = r
			}
		}
	}
	return best
}

// An interval of x is empty if lo > hi.
type interval struct{ lo, hi float64 }

// restrict keeps the x at which slope x + offset lies in [0, most].
func (v *interval) restrict(slope, offset, most float64) {
	const slack = 1e-6 // so that rounding costs the identity no pixels
	if slope == 0 {
		if offset < -slack || offset > most+slack {
			v.hi = -1
		}
		return
	}
	a, b := (-slack-offset)/slope, (most+slack-offset)/slope
	v.lo, v.hi = max(v.lo, min(a, b)), min(v.hi, max(a, b))
}
