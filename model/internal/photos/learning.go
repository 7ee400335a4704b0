package photos

import (
	"context"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/subspace"
	"github.com/congeal/congeal/rounds"
)

const (
	// learningRounds is where the error on unseen items stops falling.
	learningRounds = 8
	// scorePrior is the share of an item's error that a score of one deviation must save.
	scorePrior = 0.001
)

// learning is the stage that moves the mean, the modes and every item's scores and
// pose to lower the error in the drawn pixels. Under the mean criterion only the items move.
type learning struct {
	Round    int
	Basis    *flow.Basis // nil until the first round has regressed the sources' vectors on their scores
	Velocity []float32
}

func (*learning) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "learning to draw"} }

func lessonIn(sum *rounds.Sum, m *core.Model) flow.Lesson {
	moments, pulls, tensors := gridOf(m).LessonSizes(m.Rank())
	return flow.Lesson{Moments: sum.Vector("moments", moments), Pulls: sum.Plane("pulls", pulls), Tensors: sum.Plane("tensors", tensors)}
}

func (p *learning) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	var subjects []flow.Subject
	var fits []*flow.Fit
	lesson := lessonIn(sum, f.Model)
	for _, m := range c.Active {
		s := m.Work.(*source)
		if p.Basis != nil {
			subjects, fits = append(subjects, s.subject()), append(fits, &s.Fit)
			continue
		}
		s.Scores = scaleScores(f.Model, f.Model.Scores(m.Aligned), -1)
		lesson.Add([][]float64{s.Scores}, s.Vector)
		s.Vector, m.Aligned = nil, bag.Bag{}
	}
	if fits != nil {
		p.Basis.Study(subjects, fits, flow.Search{Pose: f.Model.Pose, Prior: scorePrior}, lesson)
	}
	for _, fit := range fits {
		if fit.Seen > 0 {
			sum.Count("error", fit.Error)
		}
	}
	return ctx.Err()
}

func (p *learning) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	g, lesson := gridOf(f.Model), lessonIn(total, f.Model)
	if lesson.Moments[0] < 2 {
		return false, core.TooFew(int(lesson.Moments[0]))
	}
	if p.Basis == nil {
		p.Basis = flow.Regress(g.Shape, lesson)
		p.Basis.Object = g.object
		return false, nil
	}
	lesson.Error = total.Number("error") / lesson.Moments[0]
	f.History = append(f.History, core.Step{Stage: "drawing", Objective: lesson.Error * g.Spread * g.Spread})
	if f.Options.Criterion == core.SubspaceCriterion {
		if p.Round == 0 {
			p.Velocity = make([]float32, len(p.Basis.Rows))
		}
		p.Basis.Learn(lesson, p.Velocity)
		if p.Round++; p.Round < learningRounds {
			return false, nil
		}
	}
	f.Stopped = "finished its rounds"
	f.Notes[whitenNote] = adopt(f.Model, g, p.Basis, lesson.Moments)
	return true, nil
}

// adopt sets the model to the principal components of a basis whose scores have the given
// moments. It returns the matrix that takes (scores, 1) to the new scores, in deviations.
func adopt(m *core.Model, g *grid, b *flow.Basis, oneFirst []float64) []float64 {
	width, size := b.Modes()+1, g.nodes()*g.dim()
	sums := subspace.Moments{Width: width, ZZ: make([]float64, width*width), ZY: make([]float64, width*size)}
	modes := make([]float64, width*size) // the last, for the 1, stays zero
	for i := range width {
		for j := range width {
			sums.ZZ[i*width+j] = oneFirst[(i+1)%width*width+(j+1)%width]
		}
		if i < b.Modes() {
			copy(modes[i*size:], g.tuples(b.Row(i+1), 0).Data)
		}
	}
	simd.MulAdd(sums.ZY, sums.ZZ, modes, width, width, size)
	sums.YY = simd.Dot(sums.ZY, modes)
	s := sums.Spectrum()
	m.Mean, m.Modes, m.Variances = g.tuples(b.Row(0), 1), s.Modes, s.Variances
	simd.AddScaled(m.Mean.Data, 1, s.Mean)
	unsigned := slices.Clone(m.Modes)
	subspace.Keep(&m.Subspace, m.Rank(), s.Count)
	for k := range m.Rank() {
		sign := simd.Dot(m.Mode(k), unsigned[k*size:])
		simd.Scale(s.Whiten[k*width:(k+1)*width], sign*math.Sqrt((s.Count-1)/s.Count))
	}
	return s.Whiten
}
