// Package picture reads and writes ordinary pictures: PNG, JPEG, PNM, BMP and GIF.
//
// Samples keep their depth, no colour profile or gamma is applied, and a picture
// is turned upright as its EXIF orientation says.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"

	"golang.org/x/image/bmp"

	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/raster"
)

// Decode returns the picture in a file, whose format it tells from the first bytes.
// Of a GIF it returns the first frame.
func Decode(data []byte) (*raster.Image, error) {
	switch lead := string(data[:min(len(data), 2)]); lead {
	case "\x89P":
		return decodePNG(data)
	case "\xff\xd8":
		return decodeJPEG(data)
	case "BM":
		return decodeBMP(data)
	case "P1", "P2", "P3", "P4", "P5", "P6":
		return decodePNM(data)
	case "GI":
		frames, err := DecodeGIF(data)
		if err != nil {
			return nil, err
		}
		return frames[0], nil
	case "":
		return nil, errors.New("the file is empty")
	}
	return nil, errors.New("not a PNG, JPEG, PNM, BMP or GIF picture")
}

// checkSize refuses a picture that is too large, or that a file of the given size cannot hold
// with bits in each pixel and an encoding that unpacks a byte to at most ratio.
func checkSize(c image.Config, bits, size, ratio int) error {
	if err := limit.Image(c.Width, c.Height, (bits+7)/8); err != nil {
		return err
	}
	return limit.Backed(int64(c.Width)*int64(c.Height)*int64(bits)/8, int64(size), ratio)
}

func decodePNG(data []byte) (*raster.Image, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	// The header's colour type has a bit each for a palette (1), colour (2) and alpha (4).
	depth, colourType := int(data[24]), data[25]
	channels := [8]int{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colourType&7]
	if err := checkSize(config, depth*channels, len(data), limit.Deflate); err != nil {
		return nil, err
	}
	if animation := pngChunk(data, "acTL"); len(animation) >= 4 && binary.BigEndian.Uint32(animation) > 1 {
		return nil, errors.New("an animated PNG is not read; save its frames as files or as a TIFF stack")
	}
	decoded, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	return upright(fromStandard(decoded, colourType&2 != 0), pngChunk(data, "eXIf")), nil
}

func decodeBMP(data []byte) (*raster.Image, error) {
	config, err := bmp.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, bmp.ErrUnsupported) {
		return nil, errors.New("compressed, 16-bit and OS/2 BMP are not read; save the picture as PNG")
	} else if err != nil {
		return nil, damaged(err)
	}
	if err := checkSize(config, int(data[28]), len(data), 1); err != nil {
		return nil, err
	}
	decoded, err := bmp.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	m := fromStandard(decoded, true)
	if m.Alpha && decoded.(interface{ Opaque() bool }).Opaque() { // the fourth byte was padding
		dropAlpha(m)
	}
	return m, nil
}

func damaged(err error) error { return fmt.Errorf("cut off or damaged: %w", err) }
