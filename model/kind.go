package model

import (
	"context"
	"fmt"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
)

// A Kind is a way of turning items into bags.
type Kind string

// The kinds.
const (
	Points  Kind = "points"  // unordered tuples of any dimension
	Ink     Kind = "ink"     // (x, y) sampled from the strokes or silhouette in an image
	Pixels  Kind = "pixels"  // (x, y, intensity), permuted as in the paper
	Outline Kind = "outline" // points along a curve, from an ordered table or a mask
	Surface Kind = "surface" // points on a mesh
	Photo   Kind = "photo"   // (x, y, colour) under a smooth flow
	Clip    Kind = "clip"    // (x, y, colour, time) under a smooth flow
)

// Kinds lists the kinds in the order in which they are tried on a collection.
func Kinds() []Kind { return []Kind{Clip, Surface, Outline, Points, Ink, Photo, Pixels} }

// A method is all that is particular to one kind.
type method interface {
	// suits reports whether this kind is the natural one for items like these.
	suits(sample []item.Item) bool
	// plan sets what the sample decides of f.Model and f.Options, and returns the
	// stages of the fit. They leave each member with all that a Fitted holds, as a
	// rule by ending in a components and a scoring stage. It is an error if the
	// kind cannot be made from such items.
	plan(f *fit, sample []item.Item) ([]stage, error)
	// project fits a new item. It may leave out Points, Size and Rank.
	project(ctx context.Context, m *Model, it item.Item) (Fitted, error)
	// draw turns tuples in the model's order and frame into an item like the training ones.
	draw(m *Model, tuples bag.Bag) item.Item
}

// methods is filled by each kind's file.
var methods = map[Kind]method{}

// kindFor returns the natural kind for the sample. Exact fits have only plain bags to choose from.
func kindFor(sample []item.Item, o Options) (Kind, error) {
	kinds := Kinds()
	if o.Exact || o.Solver != Auction {
		kinds = []Kind{Points, Ink, Pixels}
	} else if asksForPhotos(sample, o) {
		return Photo, nil
	}
	for _, kind := range kinds {
		if m, ok := methods[kind]; ok && m.suits(sample) {
			return kind, nil
		}
	}
	return "", fmt.Errorf("%s cannot be modelled with these options", sample[0].Form())
}

func methodOf(kind Kind) (method, error) {
	m, ok := methods[kind]
	if !ok {
		return nil, fmt.Errorf("unknown kind of bag %q", kind)
	}
	return m, nil
}
