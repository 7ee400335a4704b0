package outlines

import (
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/internal/prior"
	"github.com/congeal/congeal/model/internal/core"
)

// exampleWidth numbers make an example: an item's ID and its knots.
const exampleWidth = 1 + 2*outline.Knots

// Guided reports whether the model matches outlines under the subspace criterion. Those of version 1 do not.
func Guided(m *core.Model) bool { return m.Arrays[examplesArray] != nil }

func idOf(c *outline.Curve) prior.ID {
	return prior.Identify(slices.Values(outline.Bag(c.Points).Data))
}

// knotsOf returns where a match puts the knots, in the template's frame.
func knotsOf(match *outline.Match) []float64 {
	return outline.Bag(match.Points(outline.Knots)).Moved(match.Pose.Inverse(), 2).Data
}

// examplesAmong takes rows of a misfit and an example. It returns nil if they are too few to learn from.
func examplesAmong(rows []float64, doubt float64) (examples []float64) {
	const fewest = 4
	for row := range slices.Chunk(rows, 1+exampleWidth) {
		if row[0] <= doubt {
			examples = append(examples, row[1:]...)
		}
	}
	if examples = prior.Choose(examples, exampleWidth); len(examples) < fewest*exampleWidth {
		return nil
	}
	return examples
}

func single(values []float64) []float32 {
	narrow := make([]float32, len(values))
	for k, v := range values {
		narrow[k] = float32(v)
	}
	return narrow
}

func priorsOf(examples []float64) prior.Set {
	// ridge leaves free the ways to vary that hold more than about a fiftieth of the variance.
	const ridge = 4
	return prior.NewSet(examples, exampleWidth, ridge, single)
}

// guided returns the template that one curve should slide against under the subspace criterion: what a
// ridge regression on the other curves makes of its own first match. It has the curve's lobes, as far
// as others have them too, and its knots lie on them as the others' do.
func guided(t outline.Template, priors prior.Set, c *outline.Curve, knots []float64) *outline.Template {
	belief, predicted := priors.Without(idOf(c)), slices.Clone(knots)
	if belief.Mean != nil {
		for k, residual := range belief.Residual(single(knots)) {
			predicted[k] -= float64(residual)
		}
		t.Mean = t.Points
		t = t.Next(outline.Points(bag.Bag{Dim: 2, Data: predicted}), nil)
	}
	return &t
}
