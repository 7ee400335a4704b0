package model

import (
	"context"
	"encoding/gob"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/rounds"
)

func init() { gob.Register(new(scoring)) }

// scoring is the stage that gives each member its scores and error, and the model its Errors.
type scoring struct{}

func (*scoring) round(*fit) rounds.Round { return rounds.Round{Label: "scoring"} }

func (*scoring) step(_ context.Context, f *fit, c chunk, sum *rounds.Sum) error {
	for _, m := range c.active {
		f.Model.score(&m.Fitted)
		m.Departure, m.Work = nil, nil
		sum.Append("errors", f.Model.leftOutError(m.Fitted, f.Count))
	}
	return nil
}

func (*scoring) reduce(f *fit, total *rounds.Sum) (bool, error) {
	f.Model.setErrors(total.Lists["errors"])
	return true, nil
}

// score sets f's Scores, Error and Departure from its Aligned tuples.
func (m *Model) score(f *Fitted) {
	f.Scores = m.Scores(f.Aligned)
	drawn := m.Tuples(f.Scores)
	f.Departure, f.Error = make([]float64, drawn.Len()), 0
	for j := range f.Departure {
		f.Departure[j] = floats.Distance(drawn.At(j), f.Aligned.At(j), 2)
		f.Error += f.Departure[j] * f.Departure[j] / float64(drawn.Len())
	}
}

// leftOutError estimates the error that one of count training items would have
// had as a stranger: its residual grows by 1/(1 - leverage).
func (m *Model) leftOutError(f Fitted, count int) float64 {
	leverage := 1 / float64(count)
	for k, score := range f.Scores {
		leverage += score * score / (m.Variances[k] * float64(count-1))
	}
	return f.Error / math.Pow(max(1-leverage, 0.1), 2)
}

// setErrors keeps up to 1,000 quantiles of the errors.
func (m *Model) setErrors(errors []float64) {
	slices.Sort(errors)
	m.Errors = make([]float64, min(len(errors), 1000))
	for q := range m.Errors {
		m.Errors[q] = errors[(2*q+1)*len(errors)/(2*len(m.Errors))]
	}
}
