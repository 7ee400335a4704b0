package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/parallel"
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
	if o.Model != nil {
		var err error
		if guide, err = o.Model.guide(ctx, a, b); err != nil {
			return nil, err
		}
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

// guide returns the model's correspondence between two items.
func (m *Model) guide(ctx context.Context, a, b item.Item) (*morph.Guide, error) {
	var ends [2]Fitted
	err := parallel.For(ctx, len(ends), func(i int) (err error) {
		name := [2]string{"first", "second"}[i]
		if ends[i], err = m.Project(ctx, [2]item.Item{a, b}[i]); err != nil {
			return fmt.Errorf("the %s item: %w", name, err)
		}
		if status := ends[i].Status; status != item.OK && status != item.Partial && status != item.Ambiguous {
			return fmt.Errorf("the model does not fit the %s item, which is %s", name, status)
		}
		return nil
	})
	carry := func(places bag.Bag) bag.Bag { return m.method().Carry(m.state(), ends[0], places)(b, ends[1]) }
	return &morph.Guide{Spatial: m.Spatial, From: ends[0], To: ends[1], Carry: carry}, err
}
