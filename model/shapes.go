package model

import (
	"context"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/outlines"
	"github.com/congeal/congeal/model/internal/shapes"
	"github.com/congeal/congeal/model/internal/surfaces"
)

// Doubtful is the status of a surface or outline that the template fitted far worse
// than the others. It has all its numbers, but takes no part in the mean and modes.
const Doubtful = shapes.Doubtful

// Closed reports whether the model is of outlines whose last point joins their first.
func (m *Model) Closed() bool { return outlines.Closed(m.state()) }

// MixedHands reports whether some of the surfaces that the model was fitted to, without
// Options.Mirror, look like mirror images of the others, as left and right bones do.
func (m *Model) MixedHands() bool { return surfaces.MixedHands(m.state()) }

// Quality holds a shape model's compactness, generalisation and specificity, for each of some numbers of modes.
type Quality = shapes.Quality

// Quality measures a model of surfaces or outlines, given the items and result of its fit.
func (m *Model) Quality(ctx context.Context, items item.Collection, result *Result) (*Quality, error) {
	return shapes.Measure(ctx, m.state(), m.method(), items, result.Item)
}
