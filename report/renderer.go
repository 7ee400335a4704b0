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
	item(it item.Item, f model.Fitted, departure bool, side int) ([]figure, error)
	// places returns where some rows of the model lie in an item's own figure.
	places(it item.Item, f model.Fitted, own figure, rows []int32) packed[int16]
}

// A mode is either one deviation's Step at each point, or Frames from -3 to +3 deviations.
type mode struct {
	Share  float64       `json:"share"` // of the variance
	Step   packed[int16] `json:"step,omitempty"`
	Frames []figure      `json:"frames,omitempty"`
}

// newRenderer returns the renderer for a kind of model.
func newRenderer(p *page, m *model.Model) renderer {
	if !slices.Contains([]model.Kind{model.Points, model.Landmarks, model.Outline, model.Surface}, m.Kind) {
		return imageRenderer{m}
	}
	return newShapeRenderer(p, m)
}

// heatRange returns the departures at the two ends of the scale that all items' maps share.
func heatRange(m *model.Model) (from, to float64) {
	usual := 0.0
	if len(m.Errors) > 0 {
		usual = math.Sqrt(m.Errors[len(m.Errors)/2])
	}
	if m.Kind == model.Photo || m.Kind == model.Clip {
		return 0.8 * usual, 2.5 * usual // their error is already that of the worst patch
	}
	return usual, 5 * usual
}

// heatOf puts a departure on that scale, from 0 for a usual one to 1.
func heatOf(m *model.Model, departure float64) float64 {
	from, to := heatRange(m)
	if !(departure > from) {
		return 0
	}
	return min((departure-from)/(to-from), 1)
}

func departureScale(m *model.Model) *scale {
	from, to := heatRange(m)
	return &scale{Label: "Departure", Low: rounded(from) + " or less", High: rounded(to) + " or more"}
}
