package core

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/rounds"
)

// Scoring is the stage that gives each member its scores and error, and the model its measure of an ordinary item.
type Scoring struct {
	Optimism float64 // see [Model.HoldOut]
}

// Next implements [Stage].
func (*Scoring) Next(*Fit) rounds.Round { return rounds.Round{Label: "scoring"} }

// Step implements [Stage].
func (s *Scoring) Step(_ context.Context, f *Fit, c Chunk, sum *rounds.Sum) error {
	for _, m := range c.Active {
		f.Model.Score(&m.Fitted)
		m.Departure, m.Work = nil, nil
		f.Model.HoldOut(&m.Fitted, f.Learnt, s.Optimism, sum)
	}
	return nil
}

// Reduce implements [Stage].
func (*Scoring) Reduce(f *Fit, total *rounds.Sum) (bool, error) {
	f.Model.Calibrate(total)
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
