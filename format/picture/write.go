package picture

import (
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"sync"
	"time"

	"golang.org/x/image/bmp"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
)

// pngBuffers lets small pictures share compressors, which cost more to make than to run.
type pngBuffers struct{ pool sync.Pool }

func (b *pngBuffers) Get() *png.EncoderBuffer {
	buffer, _ := b.pool.Get().(*png.EncoderBuffer)
	return buffer
}

func (b *pngBuffers) Put(buffer *png.EncoderBuffer) { b.pool.Put(buffer) }

var pngEncoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: new(pngBuffers)}

// WritePNG writes m as [Standard] converts it.
func WritePNG(w io.Writer, m *raster.Image) error { return pngEncoder.Encode(w, Standard(m)) }

// WriteJPEG writes m in 8 bits, at a quality of 95.
func WriteJPEG(w io.Writer, m *raster.Image) error {
	flat := flatten(eightBits(m))
	standard := Standard(&raster.Image{Layout: flat.Layout, Data: flat.Data}) // without any palette
	if c, ok := standard.(*image.NRGBA); ok {                                 // the encoder is much faster on this type
		standard = (*image.RGBA)(c)
	}
	return jpeg.Encode(w, standard, &jpeg.Options{Quality: 95})
}

// WriteBMP writes m in 8 bits.
func WriteBMP(w io.Writer, m *raster.Image) error {
	return bmp.Encode(w, Standard(flatten(eightBits(m))))
}

// flatten returns an 8-bit image as it looks over white, without alpha.
func flatten(m *raster.Image) *raster.Image {
	if !m.Alpha {
		return m
	}
	flat, alpha := raster.NewImage(layoutOf(m.W, m.H, raster.Uint8, m.RGB, false)), m.PlaneBytes(m.Channels-1)
	for c := range flat.Channels {
		dst := flat.PlaneBytes(c)
		for i, v := range m.PlaneBytes(c) {
			dst[i] = 255 - byte((int(255-v)*int(alpha[i])+127)/255)
		}
	}
	return flat
}

// WriteGIF writes frames of one size as an animation that loops, showing each for delay.
// They share one palette and one scale of brightness, so nothing flickers. Grey loses nothing at 8 bits.
func WriteGIF(w io.Writer, frames []*raster.Image, delay time.Duration) error {
	if len(frames) == 0 {
		return errors.New("an animation needs a frame")
	}
	var span Range
	first := frames[0]
	for i, m := range frames {
		if m.W != first.W || m.H != first.H {
			return fmt.Errorf("frame %d is %d x %d pixels and the first is %d x %d; a GIF has one size", i, m.W, m.H, first.W, first.H)
		}
		span.Include(m)
	}
	eight := make([]*raster.Image, len(frames))
	parallel.Each(len(frames), func(i int) { eight[i] = flatten(span.Eight(frames[i])) })
	q := newQuantiser(eight)
	g := &gif.GIF{Image: make([]*image.Paletted, len(frames)), Delay: make([]int, len(frames))}
	g.Config = image.Config{ColorModel: q.palette, Width: first.W, Height: first.H}
	parallel.Each(len(frames), func(i int) {
		// Browsers slow anything under two hundredths of a second to a tenth.
		g.Image[i], g.Delay[i] = q.apply(eight[i]), max(2, int((delay+5*time.Millisecond)/(10*time.Millisecond)))
	})
	return gif.EncodeAll(w, g)
}
