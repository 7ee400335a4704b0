package outline

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/congeal/congeal/group"
)

const (
	// A knot's step along a curve is from 1 to longestStep samples, so no stretch is skipped or visited twice.
	longestStep = 3 * detail
	// drift is how many samples a knot may stray from where equal steps would put it.
	drift = 12 * detail
	// Weights, against squared distance, of the difference in direction and of the squared log of the stretch.
	tangentWeight = 0.15
	stiffness     = 0.06
	// pinWeight is that of a landmark's squared miss in samples.
	pinWeight = 0.1
	// A placement that costs up to rival times the best is tried too.
	rival = 1.3
)

// A Match is a template's correspondence with one curve.
type Match struct {
	Pose group.Transform // from the template's frame to the curve's
	Cost float64         // mean squared difference, in the template's units
	// Marks is where the curve's known landmarks fall, as in [Template.Marks].
	Marks []float64

	curve *Curve
	view  *view
	path  []float64 // the sample under each knot, rising; a closed one ends a lap after it starts
}

// Points returns n corresponding points, exactly on the curve.
func (m *Match) Points(n int) []complex128 {
	points := make([]complex128, n)
	for j := range points {
		sample := along(m.path, float64(j)/steps(n, m.curve.Closed))
		points[j] = m.curve.At(m.view.flip(sample / float64(span(m.curve.Closed))))
	}
	return points
}

// along returns the path's value at a share of the way along it.
func along(path []float64, share float64) float64 {
	at := share * float64(len(path)-1)
	k := min(int(at), len(path)-2)
	return path[k] + (at-float64(k))*(path[k+1]-path[k])
}

// Rough poses c on the template and lays the knots on it at equal steps.
func (t *Template) Rough(c *Curve, landmarks []complex128) *Match {
	p := t.placements(views(c, landmarks, t.Mirror))[0]
	m := &Match{Pose: p.pose(), Cost: p.cost, curve: c, view: p.view}
	for sample := 0; sample <= span(t.Closed); sample += detail {
		m.path = append(m.path, float64(p.start+sample))
	}
	t.meetPins(m)
	return m
}

// Match poses c on the template and slides the knots along it, smoothly and in
// order, to where place and direction agree best. Landmarks may be nil.
func (t *Template) Match(c *Curve, landmarks []complex128) *Match {
	placements := t.placements(views(c, landmarks, t.Mirror))
	var best *Match
	least, bound := math.Inf(1), rival*placements[0].cost*t.handicap(placements[0])
	for _, p := range placements[:min(len(placements), 3)] {
		if p.cost*t.handicap(p) > bound {
			break
		}
		if m := t.slide(c, p); best == nil || m.Cost*t.handicap(p) < least {
			best, least = m, m.Cost*t.handicap(p)
		}
	}
	t.meetPins(best)
	return best
}

// A feature is a point and its weighted direction.
type feature struct{ at, heading complex128 }

// knotReach is how many knots either way give a direction. With fewer, a chance
// ripple in the template would draw the curves' own ripples to it, and grow.
const knotReach = 3

func features(points []complex128, turn complex128, reach int, closed bool) []feature {
	all, n := make([]feature, len(points)), len(points)
	for i, p := range points {
		chord := points[min(i+reach, n-1)] - points[max(i-reach, 0)]
		if closed {
			chord = points[(i+reach)%n] - points[(i+n-reach)%n]
		}
		all[i] = feature{p * turn, scaled(chord*turn, math.Sqrt(tangentWeight/(squared(chord)+1e-30)))}
	}
	return all
}

func (t *Template) slide(c *Curve, p placement) *Match {
	knots := features(t.Points, 1, knotReach, t.Closed)
	for k, mean := range features(t.Mean, 1, knotReach, t.Closed) {
		knots[k].heading = mean.heading
	}
	var cost float64
	path, _ := t.cheapestPath(knots, p, 0, p.start)
	// The turn is fitted anew, and a closed path is held at its other side, so that its start is free too.
	var overlap complex128
	for k, knot := range t.Points {
		overlap += knot * cmplx.Conj(p.samples[lap(path[k], len(p.samples))])
	}
	if p.turn = scaled(overlap, 1/(cmplx.Abs(overlap)+1e-300)); t.Closed {
		const half = Knots / 2
		path, cost = t.cheapestPath(knots, p, half, path[half])
		path = slices.Concat(path[half:Knots], path[:half+1])
		for k := range half {
			path[k] -= len(p.samples)
		}
	} else {
		path, cost = t.cheapestPath(knots, p, 0, 0)
	}
	lead := make([]complex128, Knots)
	for k := range lead {
		lead[k] = complex(float64(path[k]-detail*k), 0)
	}
	lead = smoothed(lead, t.Closed, 4)
	m := &Match{Pose: p.pose(), Cost: cost / Knots, curve: c, view: p.view, path: make([]float64, len(path))}
	for k := range m.path {
		m.path[k] = real(lead[k%Knots]) + float64(detail*k)
	}
	return m
}

// lap returns i in [0, n).
func lap(i, n int) int { return (i%n + n) % n }

// stretches returns for each knot the cost of each length of step to the next, the longest first.
func (t *Template) stretches() (costs [Knots][longestStep]float32) {
	var paces [Knots]float64 // the log of the expected step, over an equal one
	if t.Mean != nil {
		var length float64
		count := int(steps(Knots, t.Closed))
		for k := range count {
			paces[k] = math.Sqrt(squared(t.Points[(k+1)%Knots]-t.Points[k])) + 1e-6
			length += paces[k]
		}
		for k := range count {
			paces[k] = math.Log(paces[k] * float64(count) / length)
		}
	}
	for s := range longestStep {
		step := math.Log(float64(longestStep-s) / detail)
		for k, pace := range paces {
			costs[k][s] = float32(stiffness * (step - pace) * (step - pace))
		}
	}
	return costs
}

// cheapestPath returns, by dynamic programming, the samples for one pass over the
// knots that begins with knot first on sample start, and the summed cost.
func (t *Template) cheapestPath(knots []feature, p placement, first, start int) ([]int, float64) {
	const width = 2*drift + 1
	stretches := t.stretches()
	samples, last := features(p.samples, p.turn, knotReach*detail, t.Closed), int(steps(Knots, t.Closed))
	// totals[k][longestStep+j] is the least cost up to the k-th knot, with that on sample start + detail*k + j - drift.
	totals := make([][width + 2*longestStep]float32, last+1)
	for j := range totals[0] {
		totals[0][j] = math.MaxFloat32 / 2
	}
	for k := range totals {
		totals[k] = totals[0]
	}
	totals[0][longestStep+drift] = 0
	for k := 1; k <= last; k++ {
		knot, row := knots[(first+k)%Knots], totals[k][longestStep:][:width]
		stretch := &stretches[(first+k-1)%Knots]
		at := lap(start+detail*k-drift, len(samples))
		for j := range row {
			// Costs are not negative, so their bits order as they do, and integers compare without a branch.
			before, least := (*[longestStep]float32)(totals[k-1][j+detail:]), uint32(math.MaxUint32)
			for s, cost := range stretch {
				least = min(least, math.Float32bits(before[s]+cost))
			}
			row[j] = math.Float32frombits(least) + float32(squared(samples[at].at-knot.at)+squared(samples[at].heading-knot.heading))
			if at++; at == len(samples) {
				at = 0
			}
		}
		t.addPins(row, p.pins, (first+k)%Knots, start+detail*k-drift)
	}
	path := make([]int, last+1)
	for k, j := last, drift; k > 0; k-- {
		path[k] = start + detail*k + j - drift
		before, best, stretch := totals[k-1][j+detail:], 0, &stretches[(first+k-1)%Knots]
		for s := range stretch {
			if before[s]+stretch[s] < before[best]+stretch[best] {
				best = s
			}
		}
		j += detail + best - longestStep
	}
	path[0] = start
	return path, float64(totals[last][longestStep+drift])
}

// addPins adds to the costs of putting a knot on the samples from the given one how far that leaves its landmarks.
func (t *Template) addPins(costs []float32, pins []float64, knot, from int) {
	whole := float64(span(t.Closed))
	for l := range min(len(pins), len(t.Marks)) {
		ahead := t.wrapped(t.Marks[l]-float64(detail*knot)/whole) * whole
		if !(math.Abs(ahead) <= detail/2) || math.IsNaN(pins[l]) {
			continue
		}
		for j := range costs {
			miss := t.wrapped((float64(from+j)+ahead-pins[l])/whole) * whole
			costs[j] += float32(pinWeight * miss * miss)
		}
	}
}

// meetPins bends the path through the landmarks as far as it can while rising, and notes where they fall.
func (t *Template) meetPins(m *Match) {
	whole, last := float64(span(t.Closed)), len(m.path)-1
	for range 8 {
		for l := range min(len(m.view.pins), len(t.Marks)) {
			if math.IsNaN(t.Marks[l] + m.view.pins[l]) {
				continue
			}
			miss, bent := t.wrapped((m.view.pins[l]-along(m.path, t.Marks[l]))/whole)*whole, slices.Clone(m.path)
			for k := range bent {
				if gap := t.wrapped(float64(k)/float64(last)-t.Marks[l]) * float64(last); t.Closed || k%last != 0 {
					bent[k] += miss * math.Exp(-gap*gap/8)
				}
			}
			if slices.IsSorted(bent) {
				m.path = bent
			}
		}
	}
	for _, pin := range m.view.pins {
		if t.Closed {
			pin -= whole * math.Floor((pin-m.path[0])/whole)
		}
		k, _ := slices.BinarySearch(m.path, pin)
		k = min(max(k, 1), last)
		m.Marks = append(m.Marks, (float64(k)-(m.path[k]-pin)/(m.path[k]-m.path[k-1]))/float64(last))
	}
}

// Next returns the template that follows t, given the sum of its matches' points in
// its frame. A landmark with no place yet takes that in marks.
func (t Template) Next(sum []complex128, marks []float64) Template {
	t.Points, _, _ = normalised(sum)
	t.Marks = slices.Clone(t.Marks)
	for l := range min(len(marks), len(t.Marks)) {
		if math.IsNaN(t.Marks[l]) {
			t.Marks[l] = marks[l]
		}
	}
	return t
}
