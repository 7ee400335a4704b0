package model

import (
	"fmt"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// coverage returns how far each pixel belongs to the region, from 0 to 1. It is nil
// for whole images, and for an image that does not say where its region is.
func (e *easel) coverage(m *raster.Image) *raster.Plane {
	switch {
	case e.Region == AlphaRegion && m.Alpha:
		alpha, full := m.Channel(m.Channels-1), float32(opaque(m.Type))
		return mapPlane(alpha, func(v float32) float32 { return min(v/full, 1) })
	case e.Region == ThresholdRegion && e.Threshold == 0:
		return mapPlane(bag.Ink(m).Plane, func(v float32) float32 { return min(4*v-0.5, 1) })
	case e.Region == ThresholdRegion:
		return acrossThreshold(m.Gray(), float32(e.Threshold))
	case e.Region == SkinRegion && m.RGB:
		return skin(m)
	}
	return nil
}

// opaque returns the value of white, and of full opacity.
func opaque(t raster.Type) float64 {
	if t.IsFloat() {
		return 1
	}
	_, top := t.Range()
	return top
}

// mapPlane changes a plane in place. What f makes negative or NaN becomes 0.
func mapPlane(p *raster.Plane, f func(float32) float32) *raster.Plane {
	for i, v := range p.Pix {
		if p.Pix[i] = f(v); !(p.Pix[i] > 0) {
			p.Pix[i] = 0
		}
	}
	return p
}

func indicator(holds bool) float32 {
	if holds {
		return 1
	}
	return 0
}

func acrossThreshold(gray *raster.Plane, level float32) *raster.Plane {
	var bright float32
	border := borderPixels(gray)
	for _, i := range border {
		bright += indicator(gray.Pix[i] > level)
	}
	if 2*int(bright) > len(border) {
		return mapPlane(gray, func(v float32) float32 { return indicator(v < level) })
	}
	return mapPlane(gray, func(v float32) float32 { return indicator(v > level) })
}

func borderPixels(p *raster.Plane) (border []int) {
	for x := range p.W {
		border = append(border, x, (p.H-1)*p.W+x)
	}
	for y := range p.H {
		border = append(border, y*p.W, y*p.W+p.W-1)
	}
	return border
}

// skin returns the largest patch whose chroma is that of skin, light or dark.
func skin(m *raster.Image) *raster.Plane {
	const side = 160 // at which patches are found
	shrink := max(float64(max(m.W, m.H))/side, 1)
	w, h := max(int(float64(m.W)/shrink), 1), max(int(float64(m.H)/shrink), 1)
	red, green, blue := m.Channel(0).Resize(w, h), m.Channel(1).Resize(w, h), m.Channel(2).Resize(w, h)
	white, like := float32(opaque(m.Type)), raster.NewPlane(w, h)
	if _, top := red.Range(); m.Type.IsFloat() && top > 2 {
		white = 255
	}
	for i := range like.Pix {
		r, g, b := red.Pix[i]/white, green.Pix[i]/white, blue.Pix[i]/white
		luma := 0.299*r + 0.587*g + 0.114*b
		cb, cr := 0.564*(b-luma), 0.713*(r-luma)
		like.Pix[i] = indicator(cb > -0.2 && cb < 0 && cr > 0.04 && cr < 0.2 && luma > 0.15 && g > 0.4*r)
	}
	like = like.Blur(1.5)
	var largest []int
	for i := range like.Pix {
		if patch := flood(like, []int{i}, func(v float32) bool { return v > 0.5 }); len(patch) > len(largest) {
			largest = patch
		}
	}
	clear(like.Pix)
	for _, i := range largest {
		like.Pix[i] = 1
	}
	flood(like, borderPixels(like), func(v float32) bool { return v == 0 })
	return mapPlane(like, func(v float32) float32 { return indicator(v >= 0) }).Blur(0.7).Resize(m.W, m.H)
}

// flood sets to -1, and returns, the pixels that are joined to the seeds by pixels that pass a test.
func flood(p *raster.Plane, seeds []int, passes func(float32) bool) (reached []int) {
	visit := func(i int) {
		if passes(p.Pix[i]) {
			p.Pix[i], reached = -1, append(reached, i)
		}
	}
	for _, i := range seeds {
		visit(i)
	}
	for next := 0; next < len(reached); next++ {
		x, y := reached[next]%p.W, reached[next]/p.W
		visit(y*p.W + max(x-1, 0))
		visit(y*p.W + min(x+1, p.W-1))
		visit(max(y-1, 0)*p.W + x)
		visit(min(y+1, p.H-1)*p.W + x)
	}
	return reached
}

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
	frames, shapes := slices.Clone(framesOf(it)), framesOf(mask)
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
	return itemOfFrames(frames, it.Clip != nil), nil
}

func withAlpha(m, mask *raster.Image) *raster.Image {
	layout, colours := m.Layout, colourCount(m.Layout)
	layout.Channels, layout.Slices, layout.Alpha = colours+1, 1, true
	joined := raster.NewImage(layout)
	for c := range colours {
		joined.SetPlane(c, m.Channel(c))
	}
	shape := mask.Gray()
	if transparent(mask) {
		shape = mask.Channel(mask.Channels - 1)
	}
	// A mask that reaches white may have soft edges or JPEG ripples; any other holds labels.
	level, full := float32(0), float32(opaque(m.Type))
	if _, top := shape.Range(); float64(top) > 0.98*opaque(mask.Type) {
		level = float32(opaque(mask.Type) / 2)
	}
	joined.SetPlane(colours, mapPlane(shape, func(v float32) float32 { return full * indicator(v > level) }))
	return joined
}

func transparent(m *raster.Image) bool {
	if !m.Alpha {
		return false
	}
	lo, hi := m.Channel(m.Channels - 1).Range()
	return lo < hi/2
}

func colourCount(l raster.Layout) int {
	if l.Alpha {
		return l.Channels - 1
	}
	return l.Channels
}

// framesOf returns a clip's frames, an image as one frame, and nil for any other item.
func framesOf(it item.Item) []*raster.Image {
	if it.Image != nil {
		return []*raster.Image{it.Image}
	}
	return it.Clip
}

func itemOfFrames(frames []*raster.Image, clip bool) item.Item {
	if clip {
		return item.Item{Clip: frames}
	}
	return item.Item{Image: frames[0]}
}
