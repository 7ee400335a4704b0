package flow

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/internal/simd"
)

const (
	// Contrast is measured over reach pixels, and detail fainter than faint is not made strong.
	reach, faint = 3, 0.25
	// outlier is the squared difference of contrast that halves a pixel's weight.
	outlier = 0.5
	// stiffness ties a node to its neighbours, against a squared gradient of contrast of about 0.1.
	stiffness = 0.07
	// pinStrength is that of a known landmark, on the same scale.
	pinStrength = 20
)

// A Pin says that the node at From belongs at To.
type Pin struct{ From, To [2]float64 }

// A Template is the colour of a sheet, prepared for matching many views to it.
type Template struct {
	levels []Stack // contrast, finest first
}

// NewTemplate prepares colours whose spread is about 1.
func NewTemplate(colour Stack) *Template {
	return &Template{(*arena)(nil).contrastPyramid(colour, Levels(colour.W, colour.H, 8))}
}

// Near returns the template that looks for motion of no more than about 2^levels pixels.
func (t *Template) Near(levels int) *Template {
	return &Template{t.levels[:min(levels, len(t.levels))]}
}

func (a *arena) contrastPyramid(colour Stack, count int) []Stack {
	levels := []Stack{a.contrast(colour)}
	for len(levels) < count {
		colour = a.halve(colour)
		levels = append(levels, a.contrast(colour))
	}
	return levels
}

// Contrast returns the local contrast of a picture's grey, once it is halved so many times.
func Contrast(picture Stack, halvings int) Stack {
	a := borrow()
	defer a.release()
	grey := picture.grey()
	for range halvings {
		grey = a.halve(grey)
	}
	// Finer detail than for matching has more independent values, so clutter resembles it less by chance.
	const fine, around, floor = 1.5, 2.5, 0.12
	detail := a.mix(1, grey, -1, a.blur(grey, fine))
	return a.weighted(detail, gainFor(a.blur(a.energy(detail), around), floor*floor).Data).Clone()
}

// gainFor turns an energy, in place, into the gain that brings it and a floor to 1.
func gainFor(energy Stack, floor float32) Stack {
	f32.AddScalar(energy.Data, energy.Data, floor)
	f32.Sqrt(energy.Data, energy.Data)
	f32.Reciprocal(energy.Data, energy.Data)
	return energy
}

// contrast returns the detail of a picture relative to the detail around it, which
// is much the same under another light or on another person.
func (a *arena) contrast(colour Stack) Stack {
	// Halving and doubling each blur by a variance of 3/4.
	around := func(s Stack) Stack { return a.blur(a.halve(s), math.Sqrt(reach*reach-1.5)/2) }
	detail := a.mix(1, colour, -1, a.double(around(colour), colour.W, colour.H))
	gain := gainFor(around(a.energy(detail)), faint*faint*float32(colour.Len()))
	return a.weighted(detail, a.double(gain, colour.W, colour.H).Data)
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// Match returns the displacement that takes the template's nodes to the same places
// in the view. It works from coarse to fine, and departs smoothly from prior, which
// may be empty.
func (t *Template) Match(view View, prior Stack, pins []Pin) Stack {
	a := borrow()
	defer a.release()
	if prior.Data == nil {
		prior = cleared(a.like(view.Seen, 2))
	}
	pictures, seen, priors := a.contrastPyramid(view.Colour, len(t.levels)), []Stack{view.Seen}, []Stack{prior}
	for l := range len(t.levels) - 1 {
		seen, priors = append(seen, a.halve(seen[l])), append(priors, a.halve(priors[l]))
		simd.Scale(priors[l+1].Data, 0.5)
	}
	// The departure lives on a grid half as fine as its level, in that level's pixels.
	departure := cleared(a.halve(priors[len(priors)-1]))
	for l := len(t.levels) - 1; ; l-- {
		level := matchLevel{t.levels[l], View{pictures[l], seen[l]}, priors[l], float64(int(1) << l)}
		for range 3 + min(l, 2) {
			level.improve(departure, pins)
		}
		departure = a.double(departure, priors[l].W, priors[l].H)
		if l == 0 {
			simd.AddScaled(departure.Data, 1, prior.Data)
			return departure.Clone()
		}
		simd.Scale(departure.Data, 2)
	}
}

type matchLevel struct {
	template Stack
	view     View
	prior    Stack
	pixel    float64 // in pixels of the finest level
}

// improve takes one Gauss-Newton step on the departure.
func (m matchLevel) improve(departure Stack, pins []Pin) {
	a := borrow()
	defer a.release()
	shift := a.double(departure, m.prior.W, m.prior.H)
	simd.AddScaled(shift.Data, 1, m.prior.Data)
	places := a.moved(shift)
	seen := a.weighted(a.inside(places, shift.W, shift.H), a.read(m.view.Seen, places, simd.GatherLinear).Data)
	system := a.compare(m.template, View{a.read(m.view.Colour, places, simd.GatherLinear), seen})
	system = a.halve(system)
	for _, pin := range pins {
		m.hold(system, shift, pin)
	}
	const damping, sweeps = 0.003, 8
	a.relax(departure, system, stiffness, damping, sweeps)
}

// compare returns the equations for the small displacement at which a view would show the template.
func (a *arena) compare(template Stack, view View) Stack {
	miss, system := a.mix(1, template, -1, view.Colour), a.like(template, systemPlanes)
	weight := a.energy(miss).Data
	f32.Affine(weight, weight, 1/outlier, 1)
	f32.Div(weight, view.Seen.Data, weight)
	dx, dy := a.gradient(a.mix(0.5, template, 0.5, view.Colour))
	dx, dy = a.setTensor(system, dx, dy, weight)
	sumProducts(system.Pix(bx), dx, miss)
	sumProducts(system.Pix(by), dy, miss)
	return system
}

// hold adds a pin to the halved system, as springs on the four nodes around it.
func (m matchLevel) hold(system, shift Stack, pin Pin) {
	at := func(v float64) float64 { return (v+0.5)/m.pixel - 0.5 }
	var miss [2]float32
	for axis := range miss {
		miss[axis] = float32((pin.To[axis]-pin.From[axis])/m.pixel) - shift.Plane(axis).Bilinear(at(pin.From[0]), at(pin.From[1]))
	}
	x, fx := simd.Cell(float32(at(pin.From[0])-0.5)/2, system.W)
	y, fy := simd.Cell(float32(at(pin.From[1])-0.5)/2, system.H)
	for corner, share := range [4]float32{(1 - fx) * (1 - fy), fx * (1 - fy), (1 - fx) * fy, fx * fy} {
		i, spring := min(y+corner/2, system.H-1)*system.W+min(x+corner%2, system.W-1), share*pinStrength
		system.Pix(xx)[i] += spring
		system.Pix(yy)[i] += spring
		system.Pix(bx)[i] += spring * miss[0]
		system.Pix(by)[i] += spring * miss[1]
	}
}
