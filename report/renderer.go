package report

import (
	"math"
	"slices"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// shownModes is how many modes get a slider, and a column in the table.
const shownModes = 10

// A renderer draws a model and its items: as shapes that the page can turn and morph, or as pictures.
type renderer interface {
	// modes returns the mean, and what the page needs to move it along each of the first count modes.
	modes(count int) (figure, []mode, error)
	// item returns an item beside its reconstruction, and where the two differ if
	// that is asked for and known. An item that failed stands alone.
	item(it item.Item, f model.Fitted, departure bool) ([]figure, error)
}

// A mode is either one deviation's Step at each point, or Frames from -3 to +3 deviations.
type mode struct {
	Share  float64       `json:"share"` // of the variance
	Step   packed[int16] `json:"step,omitempty"`
	Frames []figure      `json:"frames,omitempty"`
}

// newRenderer returns the renderer for a kind of model.
func newRenderer(p *page, m *model.Model) renderer {
	if !slices.Contains([]model.Kind{model.Points, model.Outline, model.Surface}, m.Kind) {
		return imageRenderer{m}
	}
	return newShapeRenderer(p, m)
}

// heatOf puts a departure on the scale that all items' maps share, from 0 for a usual one to 1.
func heatOf(m *model.Model, departure float64) float64 {
	usual, from, to := 0.0, 1.0, 5.0
	if len(m.Errors) > 0 {
		usual = math.Sqrt(m.Errors[len(m.Errors)/2])
	}
	if m.Kind == model.Photo || m.Kind == model.Clip {
		from, to = 0.8, 2.5 // their error is already that of the worst patch
	}
	if !(departure > from*usual) {
		return 0
	}
	return min((departure/usual-from)/(to-from), 1)
}
