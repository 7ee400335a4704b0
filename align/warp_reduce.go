package align

import (
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/register/flow"
	"github.com/congeal/congeal/rounds"
	"github.com/congeal/congeal/warp"
)

const (
	// Noise that sways a fit this many times more than white noise would is not noise, but change in the scene.
	colouredNoise = 2.5
	// Varied items that change so, and also bend by this share of the frame's longest side, are different subjects.
	unlikeBending = 0.015
	// With fewer cells along a side than this, the finest band is too near the coarsest to be unlike it.
	fewCells = 16
	// Bending of less than this many voxels is the error of interpolation.
	leastBending = 0.01
	// Warps are at rest once they move by less than this many voxels, or this share of their uncertainty.
	restingWarp, restingShare = 0.06, 0.25
	// The most rounds at the finest level. Different subjects never come to rest, and gain nothing from more.
	mostWarpRounds, unlikeRounds = 6, 3
)

// restart takes up a style, with a loose prior and no template.
func (w *warper) restart(unlike, contrast bool) {
	w.Style = warpStyle{Unlike: unlike, Contrast: contrast, Lattice: flow.LatticeFor(w.Frame, unlike)}
	w.Prior, w.Fitted, w.InLevel = flow.PriorFor(w.Style.Lattice, w.Frame, unlike), 0, 0
	w.Prior.Ragged = unlike || w.Varied && slices.Max(w.Style.Lattice.Cells[:]) < fewCells
	if w.Level = max(flow.Coarsest(w.Frame, w.Style.Lattice), w.Finest); !unlike { // the matrices alone give a template that is good for more
		w.Level = min(w.Level, w.Finest+1)
	}
	clear(w.Periods)
}

// Reduce implements [rounds.Estimator].
func (w *warper) Reduce(total *rounds.Sum) error {
	if w.Finishing {
		w.Finishing = w.Means && !w.Average.reduce(total, w.chunks())
		return nil
	}
	w.Round++
	if fitted := total.Number("fitted"); fitted > 0 {
		w.Prior, w.Fitted, w.InLevel = w.Prior.Learn(total.Vector("evidence", flow.EvidenceLen)), w.Fitted+1, w.InLevel+1
		if w.bending() < leastBending {
			w.Prior = w.Prior.Stiffened()
		}
		moved, uncertainty := math.Sqrt(total.Number("moved")/fitted), math.Sqrt(total.Number("uncertainty")/fitted)
		if !w.Style.Contrast && !w.Joining && w.Prior.Noise > colouredNoise {
			size := w.Frame.Size()
			unlike := w.Varied && w.bending() > unlikeBending*float64(slices.Max(size[:]))
			w.Afresh = unlike || w.Prior.Stiff()
			w.restart(unlike, true)
			return nil
		}
		w.judge(!(moved > max(restingWarp, restingShare*uncertainty)))
	}
	if w.Joining {
		return nil
	}
	w.advance(total)
	if w.Finishing {
		w.setGauges(total)
	} else if w.Level > w.Finest && (!w.Style.Unlike || w.InLevel > 0) { // different subjects take two rounds at each level
		w.Level--
	}
	return nil
}

// bending returns the root mean square of the warps, in voxels, as the prior has it.
func (w *warper) bending() float64 { return w.Prior.Deviation(w.Style.Lattice, w.Frame) }

// judge decides whether the round that has just fitted the items was the last.
func (w *warper) judge(resting bool) {
	switch level := w.Periods[0].template().First; {
	case level != w.Level:
		w.InLevel = 0
	case level > w.Finest:
	case w.Prior.Stiff() || w.InLevel > 1 && resting || w.Style.Unlike && w.InLevel == unlikeRounds:
		w.Stop = Converged
	case w.InLevel == mostWarpRounds:
		w.Stop = RoundLimit
	}
	w.Finishing = w.Stop != ""
}

// advance makes each period's next template.
func (w *warper) advance(total *rounds.Sum) {
	stacks := make([][2]*flow.Stack, len(w.Periods))
	for k := range stacks {
		stacks[k] = [2]*flow.Stack{w.stack(total, k, 0), w.stack(total, k, 1)}
	}
	parallel.Each(len(stacks), func(k int) {
		// Only local contrast needs a template for each level; otherwise halving the finest gives them.
		p := &w.Periods[k]
		p.Templates = slices.DeleteFunc(p.Templates, func(t *flow.Template) bool { return t.First == w.Level || !w.Style.Contrast })
		p.Templates = append(p.Templates, flow.Mean(stacks[k][0], stacks[k][1]))
	})
}

// addField adds a field to a named sum.
func addField(sum *rounds.Sum, name string, f *warp.Field) {
	sum.Count(name, 1)
	simd.AddScaled(sum.Plane(name, len(f.Knots)), 1, f.Knots)
	if f.Lines != nil {
		simd.AddScaled(sum.Plane(name+" lines", len(f.Lines)), 1, f.Lines)
	}
}

// meanField returns the mean of the fields in a named sum.
func (w *warper) meanField(total *rounds.Sum, name string) *warp.Field {
	mean := warp.NewField(w.Style.Lattice)
	if count := total.Number(name); count > 0 && !w.Prior.Stiff() {
		mean.Add(float32(1/count), &warp.Field{Knots: total.Planes[name], Lines: total.Planes[name+" lines"]})
	}
	return mean
}

// setGauges makes each period's warps average to none, and then moves the common frame to any reference.
func (w *warper) setGauges(total *rounds.Sum) {
	composer := warp.NewComposer(w.Style.Lattice)
	for k := range w.Periods {
		w.Periods[k].Gauge = composer.Inverse(w.meanField(total, fmt.Sprint("mean", k)))
	}
	if total.Number("reference") == 0 {
		return
	}
	// The reference's period is moved in one step, so that no approximation is made twice.
	own, reference := w.Members[w.Reference].Period, w.meanField(total, "reference")
	toReference := composer.After(composer.Inverse(composer.After(w.Periods[own].Gauge)(reference)))
	for k := range w.Periods {
		w.Periods[k].Gauge = toReference(w.Periods[k].Gauge)
	}
	w.Periods[own].Gauge = composer.Inverse(reference)
}
