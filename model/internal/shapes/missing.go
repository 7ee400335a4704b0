package shapes

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// completing is the stage that estimates what the partial members lack. It learns modes from the
// whole ones alone, so that an estimate holds nothing of a partial item's own to shape the modes with.
type completing struct {
	Phase   int
	Learner core.Components
}

const (
	counting = iota // which also sets the partial members aside
	learning
	estimating
)

// fewestWhole items can show how a shape varies. With fewer, the mean stands in for the modes.
const fewestWhole = 4

func (*completing) Next(*core.Fit) rounds.Round {
	return rounds.Round{Label: "estimating what is missing"}
}

func (s *completing) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	if s.Phase == learning {
		return s.Learner.Step(ctx, f, c, sum)
	}
	for k := range c.Members {
		switch m := &c.Members[k]; {
		case m.Status == item.Partial:
			m.Status = item.OK
			complete(f.Model, &m.Fitted)
		case m.Status == item.OK && m.Missing != nil:
			m.Status = item.Partial
			sum.Count("partial", 1)
		case m.Status == item.OK:
			sum.Count("whole", 1)
		}
	}
	return ctx.Err()
}

func (s *completing) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	switch s.Phase {
	case counting:
		if s.Phase, s.Learner.Modes = learning, core.DefaultModes; total.Number("whole") < fewestWhole {
			s.Phase = estimating
		}
		return total.Number("partial") == 0, nil
	case learning:
		done, err := s.Learner.Reduce(f, total)
		if done {
			s.Phase = estimating
		}
		return false, err
	}
	return true, nil
}

// present returns f's Points, with NaN for those that are missing.
func present(f core.Fitted) bag.Bag {
	if f.Missing == nil {
		return f.Points
	}
	points := f.Points.Clone()
	for j, missing := range f.Missing {
		for d := 0; missing && d < points.Dim; d++ {
			points.At(j)[d] = math.NaN()
		}
	}
	return points
}

// complete estimates the missing points of an item that has been superimposed, and then poses it
// as a whole. Pose and estimate depend on each other, so they are found in turns.
func complete(m *core.Model, f *core.Fitted) {
	const turns = 8
	if f.Missing == nil {
		return
	}
	f.Points = f.Points.Clone()
	expect := expecter(m, f.Missing)
	for turn := range turns {
		expected := expect(f.Aligned)
		if turn == turns-1 {
			joinUp(m.Mean, expected, f.Aligned, f.Missing)
		}
		expected = expected.Moved(f.Pose, m.Spatial)
		for j, missing := range f.Missing {
			if missing {
				copy(f.Points.At(j), expected.At(j))
			}
		}
		f.Pose = Procrustes(m.Mean, f.Points, m.Pose, m.Mirror)
		f.Aligned = f.Points.Moved(f.Pose.Inverse(), m.Spatial)
	}
}

// expecter returns the function that gives the likeliest shape of the model, from the rows of one that are
// not missing. With V the modes at those rows and Λ their variances, its scores are (V V' + σ² Λ⁻¹)⁻¹ V (y - mean),
// as in probabilistic PCA (Tipping and Bishop, 1999).
func expecter(m *core.Model, missing []bool) func(bag.Bag) bag.Bag {
	// A stranger lies off the modes by this share of the variance, in so many independent ways.
	const unexplained, ways = 0.3, 100
	k, dim := m.Rank(), m.Mean.Dim
	if k == 0 {
		return func(bag.Bag) bag.Bag { return m.Mean.Clone() }
	}
	known := func(values []float64) []float64 {
		for j := range missing {
			if missing[j] {
				clear(values[j*dim:][:dim])
			}
		}
		return values
	}
	modes, system := make([][]float64, k), mat.NewSymDense(k, nil)
	for a := range modes {
		modes[a] = known(slices.Clone(m.Mode(a)))
		for b := range a + 1 {
			system.SetSym(a, b, simd.Dot(modes[a], modes[b]))
		}
		system.SetSym(a, a, system.At(a, a)+unexplained*m.TotalVariance/float64(min(len(m.Mean.Data), ways))/m.Variances[a])
	}
	var factors mat.Cholesky
	solvable := factors.Factorize(system)
	return func(shape bag.Bag) bag.Bag {
		centred, scores := known(m.Centred(shape)), mat.NewVecDense(k, nil)
		for a, mode := range modes {
			scores.SetVec(a, simd.Dot(mode, centred))
		}
		if !solvable || factors.SolveVecTo(scores, scores) != nil {
			return m.Mean.Clone()
		}
		return m.Tuples(scores.RawVector().Data)
	}
}

// joinUp moves the missing rows of the expected shape by how the real one departs from it nearby, so that they meet
// without a step. Weights fall with the fourth power of distance on the mean, and fade out within about 0.4 radii.
func joinUp(mean, expected, actual bag.Bag, missing []bool) {
	const mostKnown = 2000
	radius, stride := mean.Radius(mean.Dim), 1+mean.Len()/mostKnown
	for j := range missing {
		if !missing[j] {
			continue
		}
		var shift [3]float64
		total := 2 * float64(mean.Len()/stride)
		for i := 0; i < len(missing); i += stride {
			if missing[i] {
				continue
			}
			squared := 1e-4
			for d, v := range mean.At(i) {
				gap := (v - mean.At(j)[d]) / radius
				squared += gap * gap
			}
			weight := 1 / (squared * squared)
			for d, v := range actual.At(i) {
				shift[d] += weight * (v - expected.At(i)[d])
			}
			total += weight
		}
		simd.AddScaled(expected.At(j), 1/total, shift[:])
	}
}
