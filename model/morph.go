package model

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/morph"
)

// MaxMorphFrames limits [MorphOptions.Frames].
const MaxMorphFrames = 1000

// MorphOptions are the settings of a morph. The zero value works.
type MorphOptions struct {
	Frames int    // both ends included; default 21
	Model  *Model // whose correspondence to follow; nil finds one from the two items alone
}

// Morph returns the items on the way from a to b, which are drawn on demand. Parts move to
// where they correspond, and do not fade. Images and clips take the size and length of a.
func Morph(ctx context.Context, a, b item.Item, o MorphOptions) (item.Collection, error) {
	if o.Frames == 0 {
		o.Frames = 21
	}
	if o.Frames < 2 || o.Frames > MaxMorphFrames {
		return nil, fmt.Errorf("%d frames: choose 2 to %d", o.Frames, MaxMorphFrames)
	}
	if err := errors.Join(core.CheckItem(a, "the first item"), core.CheckItem(b, "the second item")); err != nil {
		return nil, err
	}
	if a.Form() != b.Form() {
		return nil, fmt.Errorf("%s cannot become %s", a.Form(), b.Form())
	}
	if o.Model == nil && a.Mesh != nil { // meshes correspond only through a model
		result, err := Fit(ctx, item.List{a, b}, Options{})
		if err != nil {
			return nil, err
		}
		o.Model = result.Model
	}
	var guide *morph.Guide
	if m := o.Model; m != nil {
		guide = &morph.Guide{Spatial: m.Spatial, Carry: func(places bag.Bag) (bag.Bag, error) { return m.carried(ctx, a, b, places) }}
	}
	between, err := morph.Between(ctx, a, b, guide)
	if err != nil {
		return nil, err
	}
	return morphing{o.Frames, between}, nil
}

type morphing struct {
	frames  int
	between morph.Tween
}

func (m morphing) Len() int { return m.frames }

func (m morphing) Name(i int) string { return fmt.Sprint("frame ", i) }

func (m morphing) Item(i int) (item.Item, error) {
	return m.between(float64(i) / float64(m.frames-1)), nil
}

// carried returns where the model takes places on one item to on another.
func (m *Model) carried(ctx context.Context, a, b item.Item, places bag.Bag) (bag.Bag, error) {
	all, err := m.Transfer(ctx, item.List{a, b}, 0, places, nil)
	if err != nil {
		return bag.Bag{}, err
	}
	if math.IsNaN(all[1].Landmarks.Data[0]) {
		return bag.Bag{}, fmt.Errorf("the second item is %s", all[1].Status)
	}
	return all[1].Landmarks, nil
}
