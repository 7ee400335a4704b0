package core

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/rounds"
)

// Scoring is the stage that gives each member its scores and error, and the model its Errors.
type Scoring struct{}

func (*Scoring) Next(*Fit) rounds.Round { return rounds.Round{Label: "scoring"} }

func (*Scoring) Step(_ context.Context, f *Fit, c Chunk, sum *rounds.Sum) error {
	for _, m := range c.Active {
		f.Model.Score(&m.Fitted)
		m.Departure, m.Work = nil, nil
		sum.Append("errors", f.Model.LeftOutError(m.Fitted, f.Count))
	}
	return nil
}

func (*Scoring) Reduce(f *Fit, total *rounds.Sum) (bool, error) {
	f.Model.SetErrors(total.Lists["errors"])
	return true, nil
}

// Score sets f's Scores, Error and Departure from its Aligned tuples.
func (m *Model) Score(f *Fitted) {
	f.Scores = m.Scores(f.Aligned)
	drawn := m.Tuples(f.Scores)
	f.Departure, f.Error = make([]float64, drawn.Len()), 0
	for j := range f.Departure {
		f.Departure[j] = floats.Distance(drawn.At(j), f.Aligned.At(j), 2)
		f.Error += f.Departure[j] * f.Departure[j] / float64(drawn.Len())
	}
}

// LeftOutError estimates the error that one of count training items would have
// had as a stranger: its residual grows by 1/(1 - leverage).
func (m *Model) LeftOutError(f Fitted, count int) float64 {
	leverage := 1 / float64(count)
	for k, score := range f.Scores {
		leverage += score * score / (m.Variances[k] * float64(count-1))
	}
	return f.Error / math.Pow(max(1-leverage, 0.1), 2)
}

// SetErrors keeps up to 1,000 quantiles of the errors.
func (m *Model) SetErrors(errors []float64) {
	slices.Sort(errors)
	m.Errors = make([]float64, min(len(errors), 1000))
	for q := range m.Errors {
		m.Errors[q] = errors[(2*q+1)*len(errors)/(2*len(m.Errors))]
	}
}
