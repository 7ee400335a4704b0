package report

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// The longest sides of pictures, in pixels.
const (
	thumbnailSide = 200
	stageSide     = 512
	losslessSide  = 64 // up to here JPEG would show its blocks, and save nothing
)

// A figure is a picture or a shape. The zero value leaves a gap.
type figure struct {
	Picture string    `json:"picture,omitempty"` // a data URL
	Width   int       `json:"width,omitzero"`
	Height  int       `json:"height,omitzero"`
	Outline []float64 `json:"outline,omitempty"` // x, y of each corner of a polygon on the picture
	Layers  []layer   `json:"layers,omitempty"`
	// Moved stands for a Picture that is the row's first one under this affine map of its pixels.
	// The browser then resamples it, which halves both the encoding and the page.
	Moved []float64 `json:"moved,omitempty"`
	// Places are where some rows of the model lie; see places.go.
	Places packed[int16] `json:"places,omitempty"`
}

// A picture is an image on its way into the page: one grey plane, or red, green and blue.
type picture struct {
	planes       []*raster.Plane
	black, white float32
	// source maps its pixels to those of the image that it was made from.
	source group.Transform
}

// fitWithin returns w x h shrunk, if need be, to the given longest side.
func fitWithin(w, h, side int) (int, int) {
	scale := min(1, float64(side)/float64(max(w, h)))
	return max(1, int(math.Round(float64(w)*scale))), max(1, int(math.Round(float64(h)*scale)))
}

// resizing maps the pixels of a w x h picture to those of the same picture at fullW x fullH.
func resizing(w, h, fullW, fullH int) group.Transform {
	x, y := float64(fullW)/float64(w), float64(fullH)/float64(h)
	return group.Planar(x, 0, (x-1)/2, 0, y, (y-1)/2)
}

// shownChannels returns red, green and blue or, of an image that is not in colour, the one channel.
func shownChannels(m *raster.Image, channel int) []int {
	if m.RGB {
		return []int{0, 1, 2}
	}
	return []int{min(channel, m.Channels-1)}
}

// pictureOf shrinks m to the given longest side.
func pictureOf(m *raster.Image, channel, side int) picture {
	p := picture{source: group.Identity(), white: math.MaxUint8}
	for _, c := range shownChannels(m, channel) {
		p.planes = append(p.planes, m.Channel(c))
	}
	if p = p.shrunk(side); m.Type != raster.Uint8 {
		p = p.stretched()
	}
	if m.Alpha {
		p.layOnGrey(picture{planes: []*raster.Plane{m.Channel(m.Channels - 1)}}.shrunk(side).planes[0])
	}
	return p
}

// shrunk returns p with at most the given longest side.
func (p picture) shrunk(side int) picture {
	full := p.planes
	w, h := fitWithin(full[0].W, full[0].H, side)
	if w == full[0].W && h == full[0].H {
		return p
	}
	p.planes, p.source = nil, p.source.Mul(resizing(w, h, full[0].W, full[0].H))
	for _, plane := range full {
		p.planes = append(p.planes, plane.Resize(w, h))
	}
	return p
}

// stretched sets black and white from the picture's own values, past a few stray pixels.
func (p picture) stretched() picture {
	var sample []float32
	for _, plane := range p.planes {
		for i := 0; i < len(plane.Pix); i += (len(plane.Pix) / 2048) | 1 {
			sample = append(sample, plane.Pix[i])
		}
	}
	q := quantiles(sample, 0.002, 0.998)
	if p.black, p.white = float32(q[0]), float32(q[1]); !(p.black < p.white) {
		p.black, p.white = p.planes[0].Range()
	}
	return p
}

// tonedLike returns p with the black and white of another picture.
func (p picture) tonedLike(other picture) picture {
	p.black, p.white = other.black, other.white
	return p
}

// layOnGrey shows grey through what is transparent, so that both black and white ink stand out.
func (p picture) layOnGrey(opacity *raster.Plane) {
	_, opaque := opacity.Range()
	grey := 0.4*p.black + 0.6*p.white
	for _, plane := range p.planes {
		for i, a := range opacity.Pix {
			plane.Pix[i] = grey + (plane.Pix[i]-grey)*a/opaque
		}
	}
}

// seenFrom returns the w x h picture whose pixel x is the source image at t(x), and NaN outside it.
func (p picture) seenFrom(t group.Transform, w, h int) picture {
	seen := picture{black: p.black, white: p.white, source: t}
	t = p.source.Inverse().Mul(t)
	for _, plane := range p.planes {
		warped := raster.NewPlane(w, h)
		raster.Resample(warped, plane, t, raster.Linear, float32(math.NaN()))
		seen.planes = append(seen.planes, warped)
	}
	return seen
}

// warped is seenFrom through any warp, for a picture at its full size.
func (p picture) warped(t warp.Transform, w, h int) picture {
	seen := picture{black: p.black, white: p.white, source: group.Identity()}
	for _, plane := range p.planes {
		warped := raster.NewPlane(w, h)
		raster.ResampleGrid(warped.Grid(), plane.Grid(), t, raster.Linear, float32(math.NaN()))
		seen.planes = append(seen.planes, warped)
	}
	return seen
}

// levels sets dst to plane c, between 0 and 255. A missing pixel is dark grey.
func (p picture) levels(dst []uint8, c int) {
	gain := math.MaxUint8 / (p.white - p.black)
	for i, v := range p.planes[c%len(p.planes)].Pix {
		switch v = (v-p.black)*gain + 0.5; {
		case v >= math.MaxUint8:
			dst[i] = math.MaxUint8
		case v >= 0:
			dst[i] = uint8(v)
		case v < 0:
			dst[i] = 0
		default:
			dst[i] = 36
		}
	}
}

func (p picture) colour() *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, p.planes[0].W, p.planes[0].H))
	levels := make([]uint8, len(p.planes[0].Pix))
	for c := range 3 {
		p.levels(levels, c)
		for i, v := range levels {
			m.Pix[4*i+c], m.Pix[4*i+3] = v, math.MaxUint8
		}
	}
	return m
}

// withMissingIn returns the figure of p with its missing pixels in a colour.
func (p picture) withMissingIn(c color.RGBA) figure {
	m := p.colour()
	for i, v := range p.planes[0].Pix {
		if math.IsNaN(float64(v)) {
			m.SetRGBA(i%m.Rect.Dx(), i/m.Rect.Dx(), c)
		}
	}
	return encode(m)
}

func (p picture) figure() figure {
	if len(p.planes) > 1 {
		return encode(p.colour())
	}
	m := image.NewGray(image.Rect(0, 0, p.planes[0].W, p.planes[0].H))
	p.levels(m.Pix, 0)
	return encode(m)
}

// figures returns the figure of p, and that of p.seenFrom(t, w, h).
func (p picture) figures(t group.Transform, w, h int) []figure {
	if max(w, h) <= losslessSide || !t.IsAffine() { // the page shows small ones pixel by pixel
		return []figure{p.figure(), p.seenFrom(t, w, h).figure()}
	}
	moved := t.Inverse().Mul(p.source).Entries()
	return []figure{p.figure(), {Moved: moved[:], Width: w, Height: h}}
}

// pngBuffers keeps compressors between pictures; making one costs more than using it.
type pngBuffers struct{ sync.Pool }

func (b *pngBuffers) Get() *png.EncoderBuffer {
	buffer, _ := b.Pool.Get().(*png.EncoderBuffer)
	return buffer
}

func (b *pngBuffers) Put(buffer *png.EncoderBuffer) { b.Pool.Put(buffer) }

var buffers pngBuffers

func encode(m image.Image) figure {
	var file bytes.Buffer
	size, kind := m.Bounds().Size(), "jpeg"
	// Neither encoder can fail on an image of this size in memory.
	if max(size.X, size.Y) <= losslessSide {
		kind = "png"
		_ = (&png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &buffers}).Encode(&file, m)
	} else {
		_ = jpeg.Encode(&file, m, &jpeg.Options{Quality: 85})
	}
	return figure{Picture: "data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(file.Bytes()), Width: size.X, Height: size.Y}
}
