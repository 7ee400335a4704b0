// Package shapes holds what surfaces, outlines and landmarks share: Procrustes analysis, partial and doubtful
// items, and the measures of a model's quality.
package shapes

import (
	"context"
	"math"
	"slices"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// TemplateSettled is why the fit of a surface or outline ends.
const TemplateSettled = "the template had all its rounds"

// DoubtArray names the misfit above which an item is doubtful.
const DoubtArray = "doubtful_misfit"

// DoubtBound returns that bound, given the items' misfits: far out on a log scale, and well above the usual.
func DoubtBound(misfits []float64) float64 {
	const (
		fewest = 6    // items that can tell what is usual
		slight = 0.01 // a misfit that raises no doubt, however well the others fit
	)
	n := len(misfits)
	if n < fewest {
		return math.MaxFloat64
	}
	misfits = slices.Sorted(slices.Values(misfits))
	median := misfits[n/2] + 1e-300
	return min(max(slight, median*max(2.5, math.Pow(misfits[3*(n-1)/4]/median, 5))), math.MaxFloat64)
}

// StatusOf returns the status of an item with the given misfit.
func StatusOf(m *core.Model, misfit float64, partial bool) item.Status {
	switch bound := m.Arrays[DoubtArray]; {
	case len(bound) > 0 && misfit > bound[0]:
		return item.Doubtful
	case partial:
		return item.Partial
	}
	return item.OK
}

// Ending returns the stages that follow once each member has its Points and what is Missing of
// them, a rough Pose, and its misfit as Error. Partial members count as OK until the last.
func Ending() []core.Stage {
	return []core.Stage{&superimposing{}, &completing{}, &core.Components{}, &core.Scoring{}, &closing{}}
}

// Finish completes a projection that has its Points, what is Missing of them, and a rough Pose.
func Finish(m *core.Model, f core.Fitted, misfit float64) core.Fitted {
	f.Status = StatusOf(m, misfit, f.Missing != nil)
	superimpose(m, &f)
	complete(m, &f)
	m.Score(&f)
	return f
}

// closing is the stage that scores the members that were kept out of the model, and names the partial ones.
type closing struct{}

func (*closing) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "scoring"} }

func (*closing) Step(_ context.Context, f *core.Fit, c core.Chunk, _ *rounds.Sum) error {
	for k := range c.Members {
		if m := &c.Members[k]; m.Status == item.Doubtful {
			m.Fitted = Finish(f.Model, m.Fitted, m.Error)
			m.Departure = nil
		} else if m.Missing != nil {
			m.Status = item.Partial
		}
	}
	return nil
}

func (*closing) Reduce(*core.Fit, *rounds.Sum) (bool, error) { return true, nil }

// AddMarks adds one item's landmarks, in the template's frame, to their sums. Those not placed are NaN.
func AddMarks(sum *rounds.Sum, marks [][3]float64) {
	for l, p := range marks {
		if total := sum.Vector("marks", 4*len(marks))[4*l:]; !math.IsNaN(p[0] + p[1] + p[2]) {
			total[0], total[1], total[2], total[3] = total[0]+p[0], total[1]+p[1], total[2]+p[2], total[3]+1
		}
	}
}

// MeanMarks returns the mean of what addMarks was given; NaN where that was nothing.
func MeanMarks(total *rounds.Sum) (marks [][3]float64) {
	for s := range slices.Chunk(total.Vectors["marks"], 4) {
		marks = append(marks, [3]float64{s[0] / s[3], s[1] / s[3], s[2] / s[3]})
	}
	return marks
}

// The flags of a shape model.
const (
	TurnedArray  = "mirrored_frame" // the common frame is a mirror image of the template's
	MixedArray   = "mixed_hands"    // mirror images were seen but not allowed for
	UprightArray = "upright"        // the items came in a common orientation
)

// States returns the types that the stages of [Ending] put in an interface.
func States() []any { return []any{new(superimposing), new(completing), new(closing)} }
