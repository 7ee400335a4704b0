package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
)

// Draw returns the item that the scores describe, in the common frame: an image,
// clip, point set or mesh, like the training items. No scores draw the mean.
func (m *Model) Draw(scores []float64) (item.Item, error) {
	if len(scores) > m.Rank() {
		return item.Item{}, fmt.Errorf("%d scores for a model of %d modes", len(scores), m.Rank())
	}
	if k := slices.IndexFunc(scores, func(v float64) bool { return !(math.Abs(v) <= core.MaxCoordinate) }); k >= 0 {
		return item.Item{}, fmt.Errorf("the score of mode %d is %v", k+1, scores[k])
	}
	return m.DrawTuples(m.Tuples(scores))
}

// DrawTuples is [Model.Draw] for any tuples in the model's order and frame, such as an item's Aligned.
func (m *Model) DrawTuples(tuples bag.Bag) (item.Item, error) {
	if tuples.Dim != m.Mean.Dim || len(tuples.Data) != len(m.Mean.Data) {
		return item.Item{}, fmt.Errorf("%d tuples of %d for a model of %d of %d", tuples.Len(), tuples.Dim, m.Mean.Len(), m.Mean.Dim)
	}
	return m.method().Draw(m.state(), tuples), nil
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

// Preview is [Model.Draw] for a quick look. Of photographs and clips it draws one
// image, a clip's middle frame, shrunk to at most the given longest side.
func (m *Model) Preview(scores []float64, side int) (item.Item, error) {
	if len(scores) <= m.Rank() {
		if it, ok := m.method().Preview(m.state(), m.Tuples(scores), side); ok {
			return it, nil
		}
	}
	return m.Draw(scores)
}
