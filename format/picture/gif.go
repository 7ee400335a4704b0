package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"

	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/raster"
)

const (
	lzwRatio = 4096 // the most pixels that a byte of LZW can hold
	// Frames may repeat what is on the screen at no cost, so this many pixels need no bytes behind them.
	freePixels = 1 << 26
)

// CountGIF returns the number of frames in a GIF without decoding them, and checks their size.
func CountGIF(data []byte) (int, error) {
	const extension, frame, trailer = 0x21, 0x2c, 0x3b
	if len(data) < 13 || !bytes.HasPrefix(data, []byte("GIF8")) {
		return 0, errors.New("not a GIF")
	}
	count, at := 0, 13+paletteBytes(data[10])
	for at < len(data) && data[at] != trailer {
		if data[at] == frame && at+9 < len(data) {
			count, at = count+1, at+11+paletteBytes(data[at+9])
		} else if at += 2; data[at-2] != extension {
			return 0, errors.New("the GIF is cut off or damaged")
		}
		for ; at < len(data) && data[at] != 0; at++ { // blocks, each led by its length
			at += int(data[at])
		}
		at++
	}
	if at >= len(data) || count == 0 {
		return 0, damaged(io.ErrUnexpectedEOF)
	}
	w, h := int(binary.LittleEndian.Uint16(data[6:])), int(binary.LittleEndian.Uint16(data[8:]))
	if err := limit.Image(w, h, 4); err != nil {
		return 0, err
	}
	if err := limit.Count(count*w*h, limit.ItemBytes/4, "pixels in an animation"); err != nil {
		return 0, err
	}
	if count*w*h <= freePixels {
		return count, nil
	}
	return count, limit.Backed(int64(count*w*h), int64(len(data)), lzwRatio)
}

func paletteBytes(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }

// DecodeGIF returns the frames of a GIF as a viewer shows them, each drawn over what the last one left.
// They are grey if every palette is, and have alpha only if some frame lets the background through.
func DecodeGIF(data []byte) ([]*raster.Image, error) {
	if _, err := CountGIF(data); err != nil {
		return nil, err
	}
	g, err := gif.DecodeAll(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	rgb := slices.ContainsFunc(g.Image, func(m *image.Paletted) bool { return slices.ContainsFunc(m.Palette, hasHue) })
	screen := raster.NewImage(layoutOf(g.Config.Width, g.Config.Height, raster.Uint8, rgb, true))
	frames, opaque := make([]*raster.Image, len(g.Image)), true
	for i, part := range g.Image {
		frames[i] = &raster.Image{Layout: screen.Layout, Data: slices.Clone(screen.Data)}
		paint(frames[i], part)
		opaque = opaque && bytes.IndexByte(frames[i].PlaneBytes(screen.Channels-1), 0) < 0
		if g.Disposal[i] != gif.DisposalPrevious {
			copy(screen.Data, frames[i].Data)
		}
		if g.Disposal[i] == gif.DisposalBackground {
			erase(screen, part.Rect)
		}
		g.Image[i] = nil
	}
	if opaque {
		for _, m := range frames {
			dropAlpha(m)
		}
	}
	return frames, nil
}

func hasHue(c color.Color) bool {
	r, g, b, _ := c.RGBA()
	return r != g || g != b
}

func dropAlpha(m *raster.Image) {
	m.Channels, m.Alpha = m.Channels-1, false
	m.Data = m.Data[:m.W*m.H*m.Channels]
}

// paint draws the opaque pixels of a part on the screen.
func paint(screen *raster.Image, part *image.Paletted) {
	var table [256][4]byte
	for i, entry := range part.Palette {
		c := color.RGBAModel.Convert(entry).(color.RGBA)
		table[i] = [4]byte{c.R, c.G, c.B, c.A}
	}
	for c := range screen.Channels {
		plane, from := screen.PlaneBytes(c), packed{channels: 4}.source(screen.Layout, c)
		for y := range part.Rect.Dy() {
			start := (part.Rect.Min.Y+y)*screen.W + part.Rect.Min.X
			for x, index := range part.Pix[y*part.Stride:][:part.Rect.Dx()] {
				if table[index][3] != 0 {
					plane[start+x] = table[index][from]
				}
			}
		}
	}
}

func erase(screen *raster.Image, area image.Rectangle) {
	for c := range screen.Channels {
		for y := area.Min.Y; y < area.Max.Y; y++ {
			clear(screen.PlaneBytes(c)[y*screen.W:][area.Min.X:area.Max.X])
		}
	}
}
