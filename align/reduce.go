package align

import (
	"fmt"
	"math"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/register"
	"github.com/congeal/congeal/rounds"
)

const (
	mostRefinements, mostSharpenings = 11, 12
	// Refining ends when items move less than this root mean square, in cells of the template,
	// or when a round lowers the objective by less than this share.
	restingMove, leastProgress = 0.1, 0.02
	// A template of poses that were this far off is not yet blurred enough to be worth making again.
	closingMove = 0.2
	// workingCells bounds the cells of all periods' templates together, and templateCells those of one.
	workingCells, templateCells, entropyCells = 1 << 22, 1 << 21, 1 << 18
)

// Reduce implements [rounds.Estimator].
func (e *estimator) Reduce(total *rounds.Sum) error {
	e.Round, e.InPhase = e.Round+1, e.InPhase+1
	matched := total.Number("matched")
	switch {
	case e.Phase == averaging:
		if e.Average.reduce(total, e.chunks()) {
			e.Phase = finished
		} else {
			e.Round-- // the pass goes on
		}
	case matched == 0 || matched == 1 && total.Number("unmatched") > 1 && e.Phase == refining && e.Reference < 0: // one item matches itself
		e.Phase = finished
	case e.Phase == joining:
		e.note(total.Number("mismatch") / matched)
		e.conclude(total)
	case e.Phase == refining:
		e.note(total.Number("mismatch") / matched)
		e.reduceVariance(total, math.Sqrt(total.Number("moved")/matched))
	default:
		e.reduceEntropy(total)
	}
	return nil
}

// note adds the objective of the round that has just ended to the history.
func (e *estimator) note(objective float64) {
	stage := fmt.Sprintf("%s, 1/%.0f size", e.Options.Family, e.Canvas.cell(e.Periods[0].Template.Level))
	e.History, e.Stages = append(e.History, objective), append(e.Stages, stage)
}

func (e *estimator) enter(next phase) { e.Phase, e.InPhase = next, 0 }

// finest returns the finest level that a template may have.
func (e *estimator) finest() int {
	cells := workingCells
	if e.Objective == Entropy {
		cells = entropyCells
	}
	return min(register.LevelFor(e.Canvas.Extent, min(cells/len(e.Periods), templateCells)), e.Canvas.Scout)
}

// reduceVariance makes the next templates, and decides whether they are worth another round.
func (e *estimator) reduceVariance(total *rounds.Sum, moved float64) {
	deepened, rest, stacks := false, restingMove, make([][2]register.Stack, len(e.Periods))
	if e.Closing {
		rest = closingMove
	} else {
		for k := range e.Periods {
			p := &e.Periods[k]
			deepened, stacks[k] = deepened || p.Next < p.Template.Level, [2]register.Stack{p.stack(total, halves[0]), p.stack(total, halves[1])}
		}
		parallel.Each(len(e.Periods), func(k int) { e.Periods[k].advance(total, stacks[k], e) })
	}
	first := &e.Periods[0]
	e.Closing = e.Sharp && e.InPhase == 1 && len(e.Periods) == 1 && first.Next == first.Template.Level
	before := e.Choice
	if votes := tally(total.Vector("tally", tallySize)); votes[0] > 0 {
		e.Choice.update(votes, e.Canvas.Dim(), e.Options)
	}
	scout := e.Periods[0].Template.Level == e.Canvas.Scout
	resting := e.InPhase > 1 && (moved < rest || (scout || e.InPhase > 3) && e.stalled(leastProgress))
	// What is freed needs a round, and so at first does what is newly held: it must go back home.
	reheld := before.Held&^e.Choice.Held != 0 || e.InPhase <= 2 && before.Held != e.Choice.Held
	if !resting || deepened || e.Choice.Family != before.Family || reheld {
		if e.InPhase < mostRefinements {
			e.Options.Family, e.Options.Held = e.Choice.Family, e.Choice.Held
			return
		}
		e.Stop = RoundLimit
	}
	if e.Objective != Entropy {
		e.fixFrames(total)
		return
	}
	e.History, e.Stages, e.Stop = nil, nil, Converged
	for k := range e.Periods {
		e.Periods[k].Entropy = register.NewEntropy(e.Periods[k].Template, e.TwoValued)
	}
	e.enter(tallying)
}

// stalled reports whether the last round lowered the objective by less than the given share.
func (e *estimator) stalled(share float64) bool {
	n := len(e.History)
	return n > 1 && e.History[n-1] > (1-share)*e.History[n-2]
}

// reduceEntropy takes the next costs from the counts. The objective is the entropy of a cell of a typical item.
func (e *estimator) reduceEntropy(total *rounds.Sum) {
	var entropy float64
	for k := range e.Periods {
		p := &e.Periods[k]
		p.Entropy.Update(total.Plane(p.key("counts"), len(p.Template.Mean.Pix)*p.Entropy.Bins))
		area := p.regauge(p.records(total), e.Canvas, e.Options.Tumbling)
		entropy += p.Entropy.Total * area / float64(extentOf(e.Canvas.Item).Level(p.Template.Level).Len()*len(e.Periods))
	}
	switch e.note(entropy); {
	case e.Phase == tallying:
		e.enter(sharpening)
	case e.InPhase > 3 && e.stalled(leastProgress/10):
		e.fixFrames(total)
	case e.InPhase == mostSharpenings:
		e.Stop = RoundLimit
		e.fixFrames(total)
	}
}

// average goes on to the means, if they are wanted.
func (e *estimator) average() {
	if e.enter(finished); e.Means {
		e.Average = e.newAverage()
		e.enter(averaging)
	}
}
