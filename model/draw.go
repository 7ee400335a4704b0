package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
)

// Draw returns the item that the scores describe, in the common frame: an image,
// clip, point set or mesh, like the training items. No scores draw the mean.
func (m *Model) Draw(scores []float64) (item.Item, error) {
	if len(scores) > m.Rank() {
		return item.Item{}, fmt.Errorf("%d scores for a model of %d modes", len(scores), m.Rank())
	}
	if k := slices.IndexFunc(scores, func(v float64) bool { return !(math.Abs(v) <= maxCoordinate) }); k >= 0 {
		return item.Item{}, fmt.Errorf("the score of mode %d is %v", k+1, scores[k])
	}
	return m.DrawTuples(m.Tuples(scores))
}

// DrawTuples is [Model.Draw] for any tuples in the model's order and frame, such as an item's Aligned.
func (m *Model) DrawTuples(tuples bag.Bag) (item.Item, error) {
	method, err := methodOf(m.Kind)
	if err != nil {
		return item.Item{}, err
	}
	if tuples.Dim != m.Mean.Dim || len(tuples.Data) != len(m.Mean.Data) {
		return item.Item{}, fmt.Errorf("%d tuples of %d for a model of %d of %d", tuples.Len(), tuples.Dim, m.Mean.Len(), m.Mean.Dim)
	}
	return method.draw(m, tuples), nil
}

// Drawings returns a collection that draws each row of scores on demand.
func (m *Model) Drawings(scores [][]float64) item.Collection { return drawings{m, scores} }

type drawings struct {
	model  *Model
	scores [][]float64
}

func (d drawings) Len() int                      { return len(d.scores) }
func (d drawings) Name(i int) string             { return fmt.Sprint("drawing ", i) }
func (d drawings) Item(i int) (item.Item, error) { return d.model.Draw(d.scores[i]) }

// Along returns the scores that lie the given number of deviations along mode k, counting from 0.
func (m *Model) Along(k int, deviations float64) []float64 {
	scores := make([]float64, k+1)
	scores[k] = deviations * m.Deviation(k)
	return scores
}

// Sample returns scores drawn from the model's Gaussian.
func (m *Model) Sample(random *rand.Rand) []float64 {
	scores := make([]float64, m.Rank())
	for k := range scores {
		scores[k] = random.NormFloat64() * m.Deviation(k)
	}
	return scores
}
