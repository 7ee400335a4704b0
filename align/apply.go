package align

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// ApplyOptions say how to move items. The zero value works.
type ApplyOptions struct {
	// Inverse goes from the common frame back to each item's own.
	Inverse bool
	// Crop keeps only the largest rectangle of the common frame that every ok item covers,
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
	Sizes []image.Point
}

// A Mapping takes positions between the items and the common frame.
type Mapping struct {
	// Crop is the part of the common frame that is kept. It is empty if all is.
	Crop       image.Rectangle
	transforms []group.Transform
	inverse    bool
}

// NewMapping returns the mapping that [Apply] uses, for points that are not in a collection.
func NewMapping(transforms []group.Transform, o ApplyOptions) (*Mapping, error) {
	if o.Status != nil && len(o.Status) != len(transforms) || o.Sizes != nil && len(o.Sizes) != len(transforms) {
		return nil, errors.New("there must be a status and a size for each transform, or none")
	}
	m := &Mapping{transforms: transforms, inverse: o.Inverse}
	if !o.Crop {
		return m, nil
	}
	if o.Sizes == nil {
		return nil, errors.New("the crop depends on the size of the aligned images, and the transforms have no width and height")
	}
	if m.Crop = covered(transforms, o.Sizes, o.Status); m.Crop.Empty() {
		return nil, errors.New("no area is covered by every item, so there is nothing to crop to")
	}
	return m, nil
}

// toItem returns the map from the common frame, as cropped, to item i.
func (m *Mapping) toItem(i int) group.Transform {
	return m.transforms[i].Mul(group.Shift(float64(m.Crop.Min.X), float64(m.Crop.Min.Y)))
}

// Move returns the map from a position in input i to its place in the output.
func (m *Mapping) Move(i int) group.Transform {
	if m.inverse {
		return m.toItem(i)
	}
	return m.toItem(i).Inverse()
}

// Applied is a collection whose items are moved each time that they are read,
// so that it takes no memory. An image that was skipped as unreadable is all fill.
type Applied struct {
	item.Collection
	*Mapping
	Interpolation raster.Interpolation // as given or chosen; empty for points
	Fill          float64
	Labels        bool // the images were found to be labels or masks

	sizes   []image.Point
	typical raster.Layout
}

// Apply brings images or point sets into the common frame, or back. Item i moves by
// transforms[i], with all of its channels and slices. It reads a few items, to choose defaults.
func Apply(ctx context.Context, items item.Collection, transforms []group.Transform, o ApplyOptions) (*Applied, error) {
	if items.Len() != len(transforms) {
		return nil, fmt.Errorf("there are %d transforms and %d items; they pair by order, so the counts must agree", len(transforms), items.Len())
	}
	if !slices.Contains([]raster.Interpolation{"", raster.Nearest, raster.Linear, raster.Cubic, raster.Spline}, o.Interpolation) {
		return nil, fmt.Errorf("there is no interpolation %q", o.Interpolation)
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
		if size := image.Pt(look.typical.W, look.typical.H); o.Inverse && len(o.Sizes) == items.Len() && size != o.Sizes[look.first] {
			o.Crop = o.Crop || covered(transforms, o.Sizes, o.Status).Size() == size
		}
	}
	a.sizes = o.Sizes
	if a.Mapping, err = NewMapping(transforms, o); err != nil {
		return nil, err
	}
	return a, nil
}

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
func sizesOf(ctx context.Context, items item.Collection) ([]image.Point, error) {
	sizes := make([]image.Point, items.Len())
	return sizes, parallel.For(ctx, len(sizes), func(i int) error {
		m, err := item.Image(items, i)
		if err == nil {
			sizes[i] = image.Pt(m.W, m.H)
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
		it.Image, err = a.warp(i, it.Image)
		return it, err
	case it.Points.Dim >= 2 && a.Interpolation == "":
		it.Points = it.Points.Moved(a.Move(i), 2)
		return it, nil
	}
	return item.Item{}, fmt.Errorf("%s is %s; transforms apply either to images or to points in them", a.Name(i), it.Form())
}

// sizeFor returns the sizes that input i must have and that its output has, given the size that it has.
func (a *Applied) sizeFor(i int, given image.Point) (in, out image.Point) {
	own := given
	if a.sizes != nil && a.sizes[i] != (image.Point{}) {
		own = a.sizes[i]
	}
	common := own
	if !a.Crop.Empty() {
		common = a.Crop.Size()
	}
	if a.inverse {
		return common, own
	}
	return own, common
}

func (a *Applied) warp(i int, m *raster.Image) (*raster.Image, error) {
	in, out := a.sizeFor(i, image.Pt(m.W, m.H))
	if in != image.Pt(m.W, m.H) {
		return nil, fmt.Errorf("%s is %d x %d pixels, and its transform is for %d x %d", a.Name(i), m.W, m.H, in.X, in.Y)
	}
	source := a.toItem(i)
	if a.inverse {
		source = source.Inverse()
	}
	return m.Warp(source, out.X, out.Y, a.Interpolation, a.Fill), nil
}

func (a *Applied) blank(i int) *raster.Image {
	l := a.typical
	given := image.Pt(l.W, l.H)
	if known := slices.IndexFunc(a.sizes, func(s image.Point) bool { return s != image.Point{} }); known >= 0 {
		given = a.sizes[known]
	}
	_, out := a.sizeFor(i, given)
	l.W, l.H = 1, 1
	return raster.NewImage(l).Warp(group.Shift(1, 1), out.X, out.Y, raster.Nearest, a.Fill) // all outside
}
