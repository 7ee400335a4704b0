package model

import (
	"math"

	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/item"
)

// Preview is [Model.Draw] for a quick look. Of photographs and clips it draws one
// image, a clip's middle frame, shrunk to at most the given longest side.
func (m *Model) Preview(scores []float64, side int) (item.Item, error) {
	if _, ok := methods[m.Kind].(photos); !ok || len(scores) > m.Rank() {
		return m.Draw(scores)
	}
	e := easelOf(m)
	picture := flow.Draw(e.Sheet(e.vector(m.Tuples(scores).Data, 1), e.Frames/2))
	scale := min(1, float64(side)/float64(max(e.Canvas.W, e.Canvas.H)))
	e.Pixel, e.Left, e.Top = scale*e.Pixel, scale*(e.Left+0.5)-0.5, scale*(e.Top+0.5)-0.5
	e.Canvas.W, e.Canvas.H = max(int(math.Round(scale*float64(e.Canvas.W))), 1), max(int(math.Round(scale*float64(e.Canvas.H))), 1)
	return item.Item{Image: e.develop(picture)}, nil
}
