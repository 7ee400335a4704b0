package pictures

import (
	"fmt"
	"slices"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// Masked returns images or clips with their masks as an alpha channel: opaque where a
// mask is white or, if it holds labels, not 0.
// There is one mask for all items, or one for each. A clip's mask may be a clip.
func Masked(items, masks item.Collection) (item.Collection, error) {
	if masks.Len() != 1 && masks.Len() != items.Len() {
		return nil, fmt.Errorf("%d masks for %d items: give one for each, or one for all", masks.Len(), items.Len())
	}
	return masked{items, masks}, nil
}

type masked struct {
	item.Collection
	masks item.Collection
}

func (c masked) Item(i int) (item.Item, error) {
	it, err := c.Collection.Item(i)
	if err != nil {
		return it, err
	}
	at := min(i, c.masks.Len()-1)
	mask, err := c.masks.Item(at)
	if err != nil {
		return it, err
	}
	frames, shapes := slices.Clone(FramesOf(it)), FramesOf(mask)
	if len(frames) == 0 || len(shapes) != 1 && len(shapes) != len(frames) {
		return it, fmt.Errorf("%s (%s) cannot mask %s (%s)", c.masks.Name(at), mask.Form(), c.Name(i), it.Form())
	}
	for f, frame := range frames {
		shape := shapes[min(f, len(shapes)-1)]
		if shape.W != frame.W || shape.H != frame.H {
			return it, fmt.Errorf("the mask %s is %dx%d, but %s is %dx%d", c.masks.Name(at), shape.W, shape.H, c.Name(i), frame.W, frame.H)
		}
		frames[f] = withAlpha(frame, shape)
	}
	return ItemOfFrames(frames, it.Clip != nil), nil
}

func withAlpha(m, mask *raster.Image) *raster.Image {
	layout, colours := m.Layout, ColourCount(m.Layout)
	layout.Channels, layout.Slices, layout.Alpha = colours+1, 1, true
	joined := raster.NewImage(layout)
	for c := range colours {
		joined.SetPlane(c, m.Channel(c))
	}
	shape := mask.Gray()
	if Transparent(mask) {
		shape = mask.Channel(mask.Channels - 1)
	}
	// A mask that reaches white may have soft edges or JPEG ripples; any other holds labels.
	level, full := float32(0), float32(Opaque(m.Type))
	if _, top := shape.Range(); float64(top) > 0.98*Opaque(mask.Type) {
		level = float32(Opaque(mask.Type) / 2)
	}
	joined.SetPlane(colours, MapPlane(shape, func(v float32) float32 { return full * indicator(v > level) }))
	return joined
}
