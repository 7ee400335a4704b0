package model

import (
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/congeal/congeal/internal/register"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// This file holds what surfaces and outlines share.

func init() { gob.Register(new(scoringDoubtful)) }

// Doubtful is the status of a surface or outline that the template fitted far worse
// than the others. It has all its numbers, but takes no part in the mean and modes.
const Doubtful item.Status = "doubtful"

// templateSettled is why the fit of a surface or outline ends.
const templateSettled = "the template had all its rounds"

// doubtArray names the misfit above which an item is doubtful.
const doubtArray = "doubtful_misfit"

// setDoubt sets that bound from the items' misfits: far out on a log scale, and well above the usual.
func (m *Model) setDoubt(misfits []float64) {
	const (
		fewest = 6    // items that can tell what is usual
		slight = 0.01 // a misfit that raises no doubt, however well the others fit
	)
	bound := math.MaxFloat64
	if n := len(misfits); n >= fewest {
		slices.Sort(misfits)
		median := misfits[n/2] + 1e-300
		bound = max(slight, median*max(2.5, math.Pow(misfits[3*(n-1)/4]/median, 5)))
	}
	m.store(doubtArray, []float64{bound})
}

func (m *Model) statusOf(misfit float64) item.Status {
	if misfit > m.Arrays[doubtArray][0] {
		return Doubtful
	}
	return item.OK
}

func (m *Model) store(name string, values []float64) {
	if m.Arrays == nil {
		m.Arrays = map[string][]float64{}
	}
	m.Arrays[name] = values
}

// storeFlag keeps a setting as an array that holds 1, or leaves it out.
func (m *Model) storeFlag(name string, set bool) {
	if set {
		m.store(name, []float64{1})
	}
}

func (m *Model) flag(name string) bool { return slices.Equal(m.Arrays[name], []float64{1}) }

// shapeEnding returns the stages that follow once each member has its Points, a rough Pose, and its misfit as Error.
func shapeEnding() []stage {
	return []stage{&superimposing{}, &components{}, &scoring{}, &scoringDoubtful{}}
}

// finishShape completes a projection that has its Points and a rough Pose.
func (m *Model) finishShape(f Fitted, misfit float64) Fitted {
	f.Status = m.statusOf(misfit)
	m.superimpose(&f)
	m.score(&f)
	return f
}

// scoringDoubtful is the stage that scores the members that were kept out of the model.
type scoringDoubtful struct{}

func (*scoringDoubtful) round(*fit) rounds.Round { return rounds.Round{Label: "scoring"} }

func (*scoringDoubtful) step(_ context.Context, f *fit, c chunk, _ *rounds.Sum) error {
	for k := range c.members {
		if m := &c.members[k]; m.Status == Doubtful {
			m.Fitted = f.Model.finishShape(m.Fitted, m.Error)
			m.Departure = nil
		}
	}
	return nil
}

func (*scoringDoubtful) reduce(*fit, *rounds.Sum) (bool, error) { return true, nil }

// offer puts item i forward as an exemplar, with numbers that describe its shape.
func offer(sum *rounds.Sum, i int, signature []float64) {
	sum.Append("offered", float64(i))
	sum.Append("signatures", signature...)
}

// chooseExemplars returns up to n of the items offered, the most typical first.
// Up to half are taken from those with known landmarks.
func chooseExemplars(f *fit, total *rounds.Sum, n int) ([]int, error) {
	offered := total.Lists["offered"]
	if len(offered) < 2 {
		return nil, tooFew(len(offered))
	}
	var items, chosen [2][]int
	var signatures [2][][]float64
	width := len(total.Lists["signatures"]) / len(offered)
	for k, i := range offered {
		side := 1
		if _, known := f.Options.Landmarks[int(i)]; known {
			side = 0
		}
		items[side], signatures[side] = append(items[side], int(i)), append(signatures[side], total.Lists["signatures"][k*width:][:width])
	}
	quota := max((n+1)/2, n-len(items[1]))
	for side := range items {
		for _, k := range register.Exemplars(signatures[side], quota) {
			chosen[side] = append(chosen[side], items[side][k])
		}
		quota = n - len(chosen[0])
	}
	return append(chosen[0], chosen[1]...), nil
}

func exemplarKey(i int) string { return "exemplar " + strconv.Itoa(i) }

// checkKnownLandmarks makes sure that each item that has landmarks has the same number, of dim coordinates.
func checkKnownLandmarks(f *fit, dim int) error {
	count := -1
	for _, i := range slices.Sorted(maps.Keys(f.Options.Landmarks)) {
		switch marks := f.Options.Landmarks[i]; {
		case i < 0 || i >= f.Count:
			return fmt.Errorf("landmarks are given for item %d of %d", i, f.Count)
		case marks.Dim != dim:
			return fmt.Errorf("the landmarks of item %d have %d coordinates, not %d", i, marks.Dim, dim)
		case count >= 0 && marks.Len() != count:
			return fmt.Errorf("item %d has %d landmarks, but an earlier one has %d", i, marks.Len(), count)
		default:
			count = marks.Len()
		}
	}
	return nil
}

// addMarks adds one item's landmarks, in the template's frame, to their sums. Those not placed are NaN.
func addMarks(sum *rounds.Sum, marks [][3]float64) {
	for l, p := range marks {
		if total := sum.Vector("marks", 4*len(marks))[4*l:]; !math.IsNaN(p[0] + p[1] + p[2]) {
			total[0], total[1], total[2], total[3] = total[0]+p[0], total[1]+p[1], total[2]+p[2], total[3]+1
		}
	}
}

// meanMarks returns the mean of what addMarks was given; NaN where that was nothing.
func meanMarks(total *rounds.Sum) (marks [][3]float64) {
	for s := range slices.Chunk(total.Vectors["marks"], 4) {
		marks = append(marks, [3]float64{s[0] / s[3], s[1] / s[3], s[2] / s[3]})
	}
	return marks
}
