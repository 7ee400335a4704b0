package outline

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"github.com/congeal/congeal/group"
)

const (
	// Knots is how many points a template has. Any number can be read off a match.
	Knots = 96
	// detail is how many samples of a curve there are to a knot.
	detail = 4
	// uprightSlack is how much more the given orientation may cost than the best, and still be kept.
	uprightSlack = 1.5
)

// A Template is the shape that curves are matched to: [Knots] points, centred and of radius 1.
type Template struct {
	Points []complex128
	Closed bool
	Mirror bool // curves may be mirror images
	// Upright says that the curves came in a common orientation, which is the template's.
	Upright bool
	// Mean is set if Points are a prediction for one curve. Their steps are then the ones to keep to, in
	// place of equal ones. The directions stay the mean's, which keeps tips on tips.
	Mean []complex128
	// Marks are where known landmarks belong, as shares of the way along the knots; NaN where not known.
	Marks []float64
}

// A view is a curve's samples, centred and of radius 1, in one handedness and direction.
type view struct {
	samples            []complex128
	centre             complex128
	radius             float64
	mirrored, reversed bool
	pins               []float64 // the known landmarks, in samples; NaN where not placed
}

// normalised returns the points centred and at radius 1, with the centre and radius that they had.
func normalised(points []complex128) (unit []complex128, centre complex128, radius float64) {
	b := Bag(points)
	centre, radius = complex(b.Centroid()[0], b.Centroid()[1]), b.Radius(2)+1e-300
	for _, p := range points {
		unit = append(unit, scaled(p-centre, 1/radius))
	}
	return unit, centre, radius
}

// span returns how many samples' steps make a whole curve.
func span(closed bool) int { return detail * int(steps(Knots, closed)) }

// views returns each way in which c may lie on a template. Closed curves all turn the same way.
func views(c *Curve, landmarks []complex128, mirror bool) (all []view) {
	n := span(c.Closed)
	forward, centre, radius := normalised(Through(c.Points, false).Even(n + 1))
	clockwise := area(forward) < 0
	for k := range 4 {
		v := view{samples: slices.Clone(forward), centre: centre, radius: radius, mirrored: k >= 2, reversed: k%2 == 1}
		if v.mirrored && !mirror || c.Closed && v.reversed != (clockwise != v.mirrored) {
			continue
		}
		if v.reversed {
			slices.Reverse(v.samples)
		}
		if c.Closed {
			v.samples = v.samples[:n]
		}
		for i := 0; v.mirrored && i < len(v.samples); i++ {
			v.samples[i] = cmplx.Conj(v.samples[i])
		}
		for _, landmark := range landmarks {
			place := math.NaN()
			if !cmplx.IsNaN(landmark) {
				place, _ = c.Closest(landmark)
			}
			v.pins = append(v.pins, v.flip(place)*float64(n))
		}
		all = append(all, v)
	}
	return all
}

// flip turns a place on the curve into one along the view, or back.
func (v *view) flip(place float64) float64 {
	if v.reversed {
		return 1 - place
	}
	return place
}

// A placement lays a view on the template: sample start on the first knot, after multiplying by turn.
type placement struct {
	*view
	start int
	turn  complex128
	cost  float64
}

// pose returns the similarity from the template's frame to the curve's.
func (p placement) pose() group.Transform {
	pose := group.Shift(real(p.centre), imag(p.centre)).Mul(group.Scale(p.radius, 2))
	if p.mirrored {
		pose = pose.Mul(group.Planar(1, 0, 0, 0, -1, 0))
	}
	return pose.Mul(group.Rotation(-cmplx.Phase(p.turn)))
}

func (p placement) upright() bool { return !p.mirrored && real(p.turn) > math.Cos(math.Pi/6) }

// handicap is the factor on a placement's cost when it is weighed against others.
func (t *Template) handicap(p placement) float64 {
	if t.Upright && !p.upright() {
		return uprightSlack
	}
	return 1
}

// placements returns the local optima of matching at equal steps of length, best first.
func (t *Template) placements(all []view) (optima []placement) {
	const stride = 2
	for k := range all {
		v, tried := &all[k], []placement{}
		for start := 0; start == 0 || t.Closed && start < len(v.samples); start += stride {
			var overlap complex128
			at := start
			for _, knot := range t.Points {
				overlap += knot * cmplx.Conj(v.samples[at])
				if at += detail; at >= len(v.samples) {
					at -= len(v.samples)
				}
			}
			size := math.Sqrt(squared(overlap)) + 1e-300
			tried = append(tried, placement{v, start, scaled(overlap, 1/size), max(2-2*size/Knots, 0) + 1e-3 + t.pinCost(v, start)})
		}
		for i, p := range tried {
			if p.cost <= tried[(i+1)%len(tried)].cost && p.cost <= tried[(i+len(tried)-1)%len(tried)].cost {
				optima = append(optima, p)
			}
		}
	}
	slices.SortStableFunc(optima, func(a, b placement) int { return cmp.Compare(a.cost*t.handicap(a), b.cost*t.handicap(b)) })
	return optima
}

// pinCost grows as a start leaves known landmarks far along the curve from where they belong.
func (t *Template) pinCost(v *view, start int) (cost float64) {
	const weight = 100 // so that they outvote the shape
	for l := range min(len(v.pins), len(t.Marks)) {
		if gap := t.wrapped((v.pins[l]-float64(start))/float64(span(t.Closed)) - t.Marks[l]); !math.IsNaN(gap) {
			cost += weight * gap * gap / float64(len(v.pins))
		}
	}
	return cost
}

// wrapped returns a difference of places by the shorter way round.
func (t *Template) wrapped(gap float64) float64 {
	if t.Closed {
		return gap - math.Round(gap)
	}
	return gap
}

// Signature returns a few numbers that tell unlike curves apart, whatever their pose, start and direction.
func Signature(c *Curve) []float64 {
	unit, _, radius := normalised(c.Even(Knots))
	signature := []float64{math.Log(c.Length/radius) / 4, 0, 0, 0, 0}
	for k := 1; k < len(signature); k++ {
		var moment complex128
		for _, p := range unit {
			moment += cmplx.Rect(cmplx.Abs(p), float64(k+1)*cmplx.Phase(p))
		}
		signature[k] = cmplx.Abs(moment) / Knots
	}
	return signature
}

// NewTemplate returns the one of a few curves that is most like the others.
// If some have landmarks, it is one of those.
func NewTemplate(curves []*Curve, landmarks [][]complex128, mirror bool) Template {
	var best Template
	least, uprights := math.Inf(1), 0
	marked := slices.ContainsFunc(landmarks, func(l []complex128) bool { return len(l) > 0 })
	for a, c := range curves {
		t, own := Template{Closed: c.Closed, Mirror: mirror, Upright: true}, views(c, landmarks[a], false)[0]
		for k := range Knots {
			t.Points = append(t.Points, own.samples[detail*k])
		}
		var total float64
		for b, other := range curves {
			if b == a {
				continue
			}
			p := t.placements(views(other, nil, mirror))[0]
			if total += math.Sqrt(p.cost); p.upright() {
				uprights++
			}
		}
		for _, pin := range own.pins {
			t.Marks = append(t.Marks, pin/float64(span(c.Closed)))
		}
		if total < least && (!marked || t.Marks != nil) {
			best, least = t, total
		}
	}
	best.Upright = 10*uprights >= 6*len(curves)*(len(curves)-1)
	return best
}
