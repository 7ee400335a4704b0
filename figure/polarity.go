package figure

import (
	"image"
	"math"

	"github.com/congeal/congeal/raster"
)

// polarityOf decides whether the object is what lies below or above the middle level. A doubtful
// case takes the usual polarity, if there is one.
func polarityOf(p *raster.Plane, middle float32, usual Polarity) (ink Polarity, doubtful bool) {
	const (
		clearBorder = 0.03 // a side with a smaller share of the border is the object, with no more ado
		clearLead   = 0.25 // in the units of [oddness]
	)
	light := borderShare(p, func(v float32) bool { return v > middle })
	dark := borderShare(p, func(v float32) bool { return v <= middle })
	lead := dark - light
	if min(dark, light) > clearBorder {
		lead = oddness(p, findPieces(p, float32(math.Inf(-1)), middle), dark) - oddness(p, findPieces(p, middle, math.MaxFloat32), light)
	}
	switch doubtful = math.Abs(lead) < clearLead; {
	case doubtful && usual != Either:
		return usual, true
	case lead < 0:
		return Dark, doubtful
	}
	return Light, doubtful
}

// oddness says how unlike a framed object some pieces are, given their share of the border. An
// object is either framed loosely, and perhaps cut off here and there; or cropped tight, when it reaches all
// four sides and it is the ground that falls apart. The unit is a whole border's worth of cutting off.
func oddness(p *raster.Plane, set pieces, border float64) float64 {
	const (
		tightCrop   = 0.15 // for being cropped tight at all
		tightBorder = 0.3  // for lying along all of the border even so
		contact     = 0.05 // for each corner held, and again for each corner and side at which it is cut off
		scatter     = 0.8  // for having all its area in lesser pieces at the border
	)
	frame := image.Rect(0, 0, p.W, p.H)
	var box image.Rectangle
	var area, atBorder, corners float64
	var largest piece
	for _, one := range set.all {
		box, area = box.Union(one.box), area+one.area
		if !one.box.In(frame.Inset(1)) {
			atBorder += one.area
		}
		if one.area > largest.area {
			largest = one
		}
	}
	if !largest.box.In(frame.Inset(1)) {
		atBorder -= largest.area
	}
	for _, r := range set.runs {
		if r.y == 0 || int(r.y) == p.H-1 {
			corners += count(r.from == 0, int(r.to) == p.W)
		}
	}
	sides := count(box.Min.X == 0, box.Min.Y == 0, box.Max.X == p.W, box.Max.Y == p.H)
	framing := border + contact*(corners+sides)
	if frame.Inset(1).In(box) {
		framing = min(framing, tightCrop+tightBorder*border)
	}
	return framing + contact*corners + scatter*atBorder/area
}

func count(conditions ...bool) (n float64) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}
