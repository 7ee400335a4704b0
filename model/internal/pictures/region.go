package pictures

import (
	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/raster"
)

// Coverage returns how far each pixel belongs to the region, from 0 to 1. It is nil
// for whole images, and for an image that does not say where its region is.
func Coverage(m *raster.Image, region core.Region, threshold float64) *raster.Plane {
	switch {
	case region == core.AlphaRegion && m.Alpha:
		alpha, full := m.Channel(m.Channels-1), float32(Opaque(m.Type))
		return MapPlane(alpha, func(v float32) float32 { return min(v/full, 1) })
	case region == core.ThresholdRegion && threshold == 0:
		return MapPlane(figure.Style{Kind: figure.Silhouette}.Separate(m).Plane, func(v float32) float32 { return min(4*v-0.5, 1) })
	case region == core.ThresholdRegion:
		return acrossThreshold(m.Gray(), float32(threshold))
	case region == core.SkinRegion && m.RGB:
		return skin(m)
	}
	return nil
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
		return MapPlane(gray, func(v float32) float32 { return indicator(v < level) })
	}
	return MapPlane(gray, func(v float32) float32 { return indicator(v > level) })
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
	white, like := float32(Opaque(m.Type)), raster.NewPlane(w, h)
	if _, top := red.Range(); m.Type.IsFloat() && top > 2 {
		white = 255
	}
	for i := range like.Pix {
		r, g, b := red.Pix[i]/white, green.Pix[i]/white, blue.Pix[i]/white
		luma := 0.299*r + 0.587*g + 0.114*b
		cb, cr := 0.564*(b-luma), 0.713*(r-luma)
		like.Pix[i] = indicator(cb > -0.2 && cb < 0 && cr > 0.04 && cr < 0.2 && luma > 0.15 && g > 0.4*r)
	}
	return Filled(like.Blur(1.5)).Blur(0.7).Resize(m.W, m.H)
}

// Filled returns, in place, 1 on the largest patch that is above a half and in its holes, and 0 elsewhere.
func Filled(like *raster.Plane) *raster.Plane {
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
	return MapPlane(like, func(v float32) float32 { return indicator(v >= 0) })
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

// AsksForPhotos reports whether images are photographs whatever their outline suggests:
// the options say so, or they are cut-outs with detail inside.
func AsksForPhotos(sample []item.Item, o core.Options) bool {
	image := sample[0].Image
	if image == nil || o.Photo.IsSet() || !Transparent(image) {
		return image != nil && o.Photo.IsSet()
	}
	gray, alpha := image.Gray(), Coverage(image, core.AlphaRegion, 0)
	var inside []float64
	for i, v := range gray.Pix {
		if alpha.Pix[i] > 0.9 {
			inside = append(inside, float64(v))
		}
	}
	mean, deviation := stat.MeanStdDev(inside, nil)
	return deviation > 0.05*mean
}
