package density

import (
	"cmp"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
)

const (
	// exactSamples is the most kernels that are always summed one by one. Sampling would save nothing.
	exactSamples = 4096
	// farGap stands in for the squared gap of a pair with no real logarithm: that of a half turn.
	farGap = 2 * math.Pi * math.Pi
)

// A cell is a run of the tree's samples that lie close together.
//
// The distance breaks the triangle inequality, so a cell's centre and radii prove nothing. They only steer
// the effort. Being made of means and gaps alone, they do so alike in every common frame.
type cell struct {
	centre        pose
	linear, shift float64 // the greatest squared gaps of a sample from the centre
	from, to      int32
	halves        int32 // the place of the first of its two halves; 0 for a leaf
	// drawn stand for the cell until it is opened: samples evenly spaced through it, and of a leaf all.
	drawn run
}

// A tree sorts the samples into nested cells, of which the first holds all.
type tree struct {
	samples []pose
	cells   []cell
}

// plantTree sorts the samples by the present bandwidths, if they are many and a survey takes under half the effort of the whole sum.
func (e *Estimate) plantTree() {
	if e.tree = nil; len(e.samples) <= exactSamples || e.options.Exact {
		return
	}
	whole := e.trialEffort()
	if e.tree = e.newTree(); 2*e.trialEffort() > whole {
		e.tree = nil
	}
}

// trialEffort returns the effort of the sums at a few samples. Unlike their time, it is the same on every run.
func (e *Estimate) trialEffort() (effort int) {
	const trials = 32
	for _, i := range spread(len(e.samples), trials) {
		effort += e.sumKernels(&e.samples[i]).effort
	}
	return effort
}

func (e *Estimate) newTree() *tree {
	t := &tree{samples: slices.Clone(e.samples), cells: []cell{{to: int32(len(e.samples))}}}
	k, keyed := e.kernel(), make([]keyedPose, len(t.samples))
	for c := 0; c < len(t.cells); c++ {
		from, to := t.cells[c].from, t.cells[c].to
		samples := t.samples[from:to]
		t.cells[c].centre = e.mean(samples)
		farthest := t.cells[c].measure(k, samples)
		if len(samples) <= runLength {
			continue
		}
		// One step of two-means turns the cut towards the cell's longest axis.
		half := len(samples) / 2
		sortBetween(k, samples, t.cells[c].centre, farthest, keyed)
		sortBetween(k, samples, e.mean(samples[:half]), e.mean(samples[half:]), keyed)
		t.cells[c].halves = int32(len(t.cells))
		t.cells = append(t.cells, cell{from: from, to: from + int32(half)}, cell{from: from + int32(half), to: to})
	}
	for c := range t.cells {
		samples := t.samples[t.cells[c].from:t.cells[c].to]
		drawn := make([]pose, min(len(samples), runLength))
		for i, place := range spread(len(samples), runLength) {
			drawn[i] = samples[place]
		}
		t.cells[c].drawn = newRun(drawn)
	}
	return t
}

// mean returns the pose of the mean matrix, or one of the samples if they are spread so widely that it is singular.
func (e *Estimate) mean(samples []pose) pose {
	var sum [6]float64
	for i := range samples {
		m := &e.transforms[samples[i].row]
		for k, v := range [6]float64{m.Linear[0][0], m.Linear[0][1], m.Shift[0], m.Linear[1][0], m.Linear[1][1], m.Shift[1]} {
			sum[k] += v / float64(len(samples))
		}
	}
	if m := group.Planar(sum[0], sum[1], sum[2], sum[3], sum[4], sum[5]); fault(m) == "" {
		return e.newPose(m, noRow)
	}
	return samples[0]
}

// measure sets the radii, and returns the sample that is farthest from the centre.
func (c *cell) measure(k kernel, samples []pose) pose {
	farthest, most := 0, 0.0
	for i := range samples {
		linear, shift := k.finiteGaps(&samples[i], &c.centre)
		c.linear, c.shift = max(c.linear, linear), max(c.shift, shift)
		if fall := k.fall(linear, shift); fall > most {
			farthest, most = i, fall
		}
	}
	return samples[farthest]
}

type keyedPose struct {
	key   float64
	place int
}

// sortBetween orders samples from those nearest to a to those nearest to b.
func sortBetween(k kernel, samples []pose, a, b pose, keyed []keyedPose) {
	keyed = keyed[:len(samples)]
	for i := range samples {
		keyed[i] = keyedPose{k.fall(k.finiteGaps(&samples[i], &a)) - k.fall(k.finiteGaps(&samples[i], &b)), i}
	}
	slices.SortFunc(keyed, func(p, q keyedPose) int { return cmp.Compare(p.key, q.key) })
	unsorted := slices.Clone(samples)
	for i, from := range keyed {
		samples[i] = unsorted[from.place]
	}
}
