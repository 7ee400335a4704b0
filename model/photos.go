package model

import (
	"context"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/photos"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// Masked returns images or clips with their masks as an alpha channel: opaque where a
// mask is white or, if it holds labels, not 0.
// There is one mask for all items, or one for each. A clip's mask may be a clip.
func Masked(items, masks item.Collection) (item.Collection, error) {
	return pictures.Masked(items, masks)
}

// WorkingSize returns the size of the grid on which a model of photographs or clips
// works, and 0, 0 for other kinds. Its tuples run along the rows of that grid.
func (m *Model) WorkingSize() (w, h int) { return m.method().WorkingSize(m.state()) }

// ObjectShare returns the share of the working grid that a model of photographs takes for its object.
// It is 1 unless the fit left out clutter, and 0 if it found no object that most items show.
func (m *Model) ObjectShare() float64 { return photos.ObjectShare(m.state()) }

// DepartureMap returns where a projected photograph of w x h pixels departs from the model,
// in its own pixels and the units of its values. For a clip it is the greatest over time.
// It is nil for other kinds, and for an item that has no Departure.
func (m *Model) DepartureMap(f Fitted, w, h int) *raster.Plane {
	return m.method().DepartureMap(m.state(), f, w, h)
}

// Lost is the status of a frame in which the tracked object was not found.
const Lost = photos.Lost

type (
	// Tracked is the modelled object in one frame.
	Tracked = photos.Tracked
	// A Tracker follows an object through frames that are given one at a time.
	Tracker = photos.Tracker
)

// NewTracker returns a tracker for a model of photographs. The object may shift, turn and
// change size whatever pose the model was fitted with, and its light may change.
func (m *Model) NewTracker() (*Tracker, error) { return photos.NewTracker(m.state()) }

// Track follows the object through a collection of frames, which are read ahead on all cores.
func (m *Model) Track(ctx context.Context, frames item.Collection, progress rounds.Progress) ([]Tracked, error) {
	return photos.Track(ctx, m.state(), frames, progress)
}

// Overlay returns a frame in 8-bit colour with the object's outline drawn on it.
func (m *Model) Overlay(frame *raster.Image, t Tracked) *raster.Image {
	return photos.Overlay(m.state(), frame, t)
}
