package model

import (
	"encoding/gob"
	"fmt"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/landmarks"
	"github.com/congeal/congeal/model/internal/outlines"
	"github.com/congeal/congeal/model/internal/permuted"
	"github.com/congeal/congeal/model/internal/photos"
	"github.com/congeal/congeal/model/internal/surfaces"
)

// A Kind is a way of turning items into bags.
type Kind = core.Kind

// The kinds.
const (
	Points    = core.Points    // unordered tuples of any dimension
	Ink       = core.Ink       // (x, y) sampled from the strokes or silhouette in an image
	Pixels    = core.Pixels    // (x, y, intensity), permuted as in the paper
	Landmarks = core.Landmarks // points whose rows correspond already
	Outline   = core.Outline   // points along a curve, from an ordered table or a mask
	Surface   = core.Surface   // points on a mesh
	Photo     = core.Photo     // (x, y, colour) under a smooth flow
	Clip      = core.Clip      // (x, y, colour, time) under a smooth flow
)

// Kinds lists the kinds in the order in which they are tried on a collection.
func Kinds() []Kind { return []Kind{Clip, Landmarks, Surface, Outline, Points, Ink, Photo, Pixels} }

var methods = map[Kind]core.Method{
	Points:    permuted.New(Points),
	Ink:       permuted.New(Ink),
	Pixels:    permuted.New(Pixels),
	Landmarks: landmarks.New(),
	Outline:   outlines.New(),
	Surface:   surfaces.New(),
	Photo:     photos.New(false),
	Clip:      photos.New(true),
}

// A cluster's worker decodes a fit that it did not plan, so gob must know the types from the start.
func init() {
	states := core.States()
	for _, method := range methods {
		states = append(states, method.States()...)
	}
	for _, state := range states {
		gob.Register(state)
	}
}

// kindFor returns the natural kind for the sample.
func kindFor(sample []item.Item, o Options) (Kind, error) {
	for _, kind := range Kinds() {
		if methods[kind].Suits(sample, o) {
			return kind, nil
		}
	}
	return "", fmt.Errorf("%s cannot be modelled with these options", sample[0].Form())
}

func methodOf(kind Kind) (core.Method, error) {
	m, ok := methods[kind]
	if !ok {
		return nil, fmt.Errorf("unknown kind of bag %q", kind)
	}
	return m, nil
}

// A Sampler turns items into bags that can be compared, in their own coordinates and with no model.
type Sampler = permuted.Sampler

// NewSampler chooses how to sample items like those of the collection. Zero points takes the default.
func NewSampler(items item.Collection, points int, seed uint64) (*Sampler, error) {
	return permuted.NewSampler(items, points, seed)
}
