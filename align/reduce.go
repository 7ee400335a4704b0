package align

import (
	"math"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

const (
	mostRefinements, mostSharpenings = 10, 12
	// Refining ends when items move less than this root mean square, in pixels of the template,
	// or when a round lowers the objective by less than this share.
	restingMove, leastProgress = 0.1, 0.02
	// A finer level is worth a round only while noise is less than this share of the slopes' energy.
	mostNoise = 0.15
	// workingPixels bounds the pixels of all periods' templates together.
	workingPixels, entropyPixels = 1 << 22, 1 << 18
)

// Reduce implements [rounds.Estimator].
func (e *estimator) Reduce(total *rounds.Sum) error {
	e.Round, e.InPhase = e.Round+1, e.InPhase+1
	if e.Phase == averaging {
		e.Average.finish(total)
		e.Phase = finished
		return nil
	}
	matched := total.Number("matched")
	switch {
	case matched == 0:
		e.Phase = finished
	case e.Phase == joining:
		e.History = append(e.History, total.Number("mismatch")/matched)
		e.conclude()
	case e.Phase == tallying || e.Phase == sharpening:
		e.reduceEntropy(total)
	default:
		e.History = append(e.History, total.Number("mismatch")/matched)
		e.reduceVariance(total, math.Sqrt(total.Number("moved")/matched))
	}
	return nil
}

func (e *estimator) enter(next phase) { e.Phase, e.InPhase = next, 0 }

// finest returns the finest level that a template may have.
func (e *estimator) finest() int {
	c, pixels := e.Periods[0].Template.Canvas, workingPixels
	if e.Objective == Entropy {
		pixels = entropyPixels
	}
	return min(levelFor(c.W, c.H, min(pixels/len(e.Periods), 1<<21)), c.scout())
}

// reduceVariance makes the next templates, and decides whether they are worth another round.
func (e *estimator) reduceVariance(total *rounds.Sum, moved float64) {
	deepened, finest := false, e.finest()
	for _, p := range e.Periods {
		deepened = deepened || p.Next < p.Template.Level
	}
	parallel.Each(len(e.Periods), func(k int) { e.Periods[k].advance(total, finest) })
	family := e.Family
	if e.Auto {
		e.Family = ballot(total.Vector("ballot", ballotSize)).winner(family)
	}
	if e.Phase == locating {
		e.enter(refining)
		return
	}
	scout := e.Periods[0].Template.Level == e.Periods[0].Template.Canvas.scout()
	resting := moved < restingMove || (scout || e.InPhase > 2) && e.stalled(leastProgress)
	if !resting || deepened || e.Family != family {
		if e.InPhase < mostRefinements {
			return
		}
		e.Stop = RoundLimit
	}
	if e.Objective == Entropy {
		e.History, e.Stop = nil, Converged
		for k := range e.Periods {
			e.Periods[k].Stacks = newStacks(e.Periods[k].Template, e.TwoValued)
		}
		e.enter(tallying)
		return
	}
	e.fixFrames(total)
}

// stalled reports whether the last round lowered the objective by less than the given share.
func (e *estimator) stalled(share float64) bool {
	n := len(e.History)
	return n > 1 && e.History[n-1] > (1-share)*e.History[n-2]
}

func (e *estimator) reduceEntropy(total *rounds.Sum) {
	var entropy float64
	for k := range e.Periods {
		p := &e.Periods[k]
		entropy += p.Stacks.update(total, p.key) * p.regauge(total) / float64(len(e.Periods))
	}
	e.History = append(e.History, entropy)
	switch {
	case e.Phase == tallying:
		e.enter(sharpening)
	case e.InPhase > 3 && e.stalled(0.002):
		e.fixFrames(total)
	case e.InPhase == mostSharpenings:
		e.Stop = RoundLimit
		e.fixFrames(total)
	}
}

// conclude goes on to the means, if they are wanted.
func (e *estimator) conclude() {
	if e.enter(finished); e.Means {
		e.Average = average{W: e.Width, H: e.Height, Interpolation: raster.Spline}
		if e.Periods[0].Template.Canvas.Plain {
			e.Average.Interpolation = raster.Cubic
		}
		e.enter(averaging)
	}
}
