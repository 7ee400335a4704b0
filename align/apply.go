package align

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// ApplyOptions say how to move items. The zero value works.
type ApplyOptions struct {
	// Inverse goes from the common frame back to each item's own.
	Inverse bool
	// Crop keeps only the largest rectangle or box of the common frame that every ok item covers,
	// and makes its corner the origin. With Inverse it says that the input was so cropped,
	// which for images is also seen from Sizes.
	Crop bool
	// Interpolation is by default Nearest for label images and masks, Cubic for ink on
	// plain paper, where ringing would show, and otherwise Spline.
	Interpolation raster.Interpolation
	// Fill is the value where an item does not reach. By default it is 0, or the
	// value of the paper if the images have a plain border.
	Fill *float64
	// Status, if not nil, says which items count for Crop.
	Status []item.Status
	// Sizes, if not nil, are those of the images that the transforms were found on.
	// Images must then have them. Cropping points or going back from a crop needs them.
	Sizes []raster.Geometry
	// Frame is the grid of the common frame. If it is zero, each image keeps its size.
	Frame raster.Geometry
	// Warps, if not nil, gives the local warp that goes with each transform.
	Warps warp.Source
	// LineOffset is as in [transforms.Table]. It is taken out of an item first, and put back last.
	LineOffset float64
}

// For returns o with all that a table holds beside its matrices.
func (o ApplyOptions) For(t transforms.Table) ApplyOptions {
	o.Status, o.Sizes, o.Frame, o.Warps, o.LineOffset = t.Status, t.Sizes, t.Frame, t.Warps, t.LineOffset
	return o
}

// Validate returns an error if the options can never work.
func (o ApplyOptions) Validate() error {
	if !slices.Contains([]raster.Interpolation{"", raster.Nearest, raster.Linear, raster.Cubic, raster.Spline}, o.Interpolation) {
		return fmt.Errorf("there is no interpolation %q", o.Interpolation)
	}
	return nil
}

// Applied is a collection whose items are moved each time that they are read,
// so that it takes no memory. An image that was skipped as unreadable is all fill.
type Applied struct {
	item.Collection
	*Mapping
	Interpolation raster.Interpolation // as given or chosen; empty for points
	Fill          float64
	Labels        bool // the images were found to be labels or masks

	typical raster.Layout
}

// Apply brings images or point sets into the common frame, or back. Item i moves by
// matrices[i] and any warp, with all of its channels and slices. It reads a few items, to choose defaults.
// Going back, one item may serve for all the transforms, as labels that were drawn on the template do.
func Apply(ctx context.Context, items item.Collection, matrices []group.Transform, o ApplyOptions) (*Applied, error) {
	if items.Len() == 1 && o.Inverse && len(matrices) > 1 {
		one, err := items.Item(0)
		if err != nil {
			return nil, err
		}
		items = repeated{items, one, len(matrices)}
	}
	if items.Len() != len(matrices) {
		return nil, fmt.Errorf("there are %d transforms and %d items; they pair by order, so the counts must agree", len(matrices), items.Len())
	}
	if err := o.Validate(); err != nil {
		return nil, err
	}
	look, err := inspect(ctx, items)
	if err != nil {
		return nil, err
	}
	a := &Applied{Collection: items, typical: look.typical}
	if look.images > 0 {
		a.choose(look, o)
		if o.Crop && !o.Inverse && o.Sizes == nil {
			if o.Sizes, err = sizesOf(ctx, items); err != nil {
				return nil, err
			}
		}
	}
	if a.Mapping, err = NewMapping(matrices, o); err != nil {
		return nil, err
	}
	// Images that were cropped show it by their size.
	given := raster.Geometry{W: look.typical.W, H: look.typical.H, D: look.typical.Slices}
	if look.images > 0 && o.Inverse && !o.Crop && o.Sizes != nil && !a.fits(look.first, given) {
		o.Crop = true
		if cropped, err := NewMapping(matrices, o); err == nil && cropped.fits(look.first, given) {
			a.Mapping = cropped
		}
	}
	return a, nil
}

// repeated is one item many times.
type repeated struct {
	source item.Collection
	one    item.Item
	count  int
}

func (r repeated) Len() int                    { return r.count }
func (r repeated) Name(int) string             { return r.source.Name(0) }
func (r repeated) Item(int) (item.Item, error) { return r.one, nil }

func (a *Applied) choose(look inspection, o ApplyOptions) {
	paper, plain := look.paper()
	switch {
	case o.Interpolation != "":
		a.Interpolation = o.Interpolation
	case look.labels():
		a.Interpolation, a.Labels = raster.Nearest, true
	case plain:
		a.Interpolation = raster.Cubic
	default:
		a.Interpolation = raster.Spline
	}
	// Any value but 0 would be a label, unless the picture is ink on paper.
	if o.Fill != nil {
		a.Fill = *o.Fill
	} else if a.Interpolation != raster.Nearest || look.twoValued() {
		a.Fill = paper
	}
}

// sizesOf reads every image for its size, which is zero for one that is skipped.
func sizesOf(ctx context.Context, items item.Collection) ([]raster.Geometry, error) {
	sizes := make([]raster.Geometry, items.Len())
	return sizes, parallel.For(ctx, len(sizes), func(i int) error {
		m, err := item.Image(items, i)
		if err == nil {
			sizes[i] = m.Geometry()
		} else if errors.Is(err, item.ErrSkipped) {
			return nil
		}
		return err
	})
}

// Item reads item i and moves it.
func (a *Applied) Item(i int) (item.Item, error) {
	it, err := a.Collection.Item(i)
	switch {
	case errors.Is(err, item.ErrSkipped) && a.Interpolation != "":
		return item.Item{Image: a.blank(i)}, nil
	case err != nil:
		return item.Item{}, err
	case it.Image != nil && a.Interpolation != "":
		it.Image, err = a.moveImage(i, it.Image)
		return it, err
	case it.Points.Dim >= 2 && a.Interpolation == "":
		dim := min(it.Points.Dim, a.dim)
		move, err := a.Mover(i, dim)
		if err != nil {
			return item.Item{}, fmt.Errorf("%s: %w", a.Name(i), err)
		}
		moved := bag.Bag{Dim: it.Points.Dim, Data: slices.Clone(it.Points.Data)}
		for p := range slices.Chunk(moved.Data, moved.Dim) {
			move(p[:dim])
		}
		return item.Item{Points: moved, Dropped: it.Dropped}, nil
	}
	return item.Item{}, fmt.Errorf("%s is %s; transforms apply either to images or to points in them", a.Name(i), it.Form())
}

func (a *Applied) moveImage(i int, m *raster.Image) (*raster.Image, error) {
	given := raster.Geometry{W: m.W, H: m.H, D: m.Slices}
	in, out := a.geometries(i, given)
	if !a.fits(i, given) {
		if in.D == 0 {
			given.D = 0
		}
		return nil, fmt.Errorf("%s is %v pixels, and its transform is for %v", a.Name(i), given, in)
	}
	t, err := a.Transform(i)
	if err != nil {
		return nil, err
	}
	if m.Slices == 1 && in.D != 1 && a.dim == 3 { // a projection along z
		if t, err = flattened(t); err != nil {
			return nil, fmt.Errorf("%s has one slice: %w", a.Name(i), err)
		}
		out = raster.Geometry{W: out.W, H: out.H}
	}
	if out.ToWorld == (group.Transform{}) && m.ToWorld != out.ToWorld {
		out.ToWorld = m.ToWorld.Mul(a.cropShift())
	}
	if a.inverse {
		return a.shiftOddRows(m.Push(t, out, a.Interpolation, a.Fill), -a.lineOffset), nil
	}
	return a.shiftOddRows(m, a.lineOffset).Pull(t, out, a.Interpolation, a.Fill), nil
}

func (a *Applied) shiftOddRows(m *raster.Image, d float64) *raster.Image {
	switch {
	case d == 0:
		return m
	case a.Interpolation == raster.Spline: // its prefilter would mix the rows before they agree
		return m.WithOddRowsShifted(d, raster.Cubic)
	}
	return m.WithOddRowsShifted(d, a.Interpolation)
}

func (a *Applied) blank(i int) *raster.Image {
	l := a.typical
	given := raster.Geometry{W: l.W, H: l.H}
	if known := slices.IndexFunc(a.sizes, func(g raster.Geometry) bool { return g.W > 0 }); known >= 0 {
		given = a.sizes[known]
	}
	_, out := a.geometries(i, given)
	l.W, l.H = 1, 1
	return raster.NewImage(l).Pull(warp.Transform{Matrix: group.Shift(1, 1)}, out, raster.Nearest, a.Fill) // all outside
}
