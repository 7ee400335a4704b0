package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"

	"github.com/congeal/congeal/raster"
)

// jpegRatio is the most pixels that a byte can hold: a block of 64 takes a bit at least.
const jpegRatio = 8 * 64

func decodeJPEG(data []byte) (*raster.Image, error) {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, jpegError(err)
	}
	if err := checkSize(config, 8, len(data), jpegRatio); err != nil {
		return nil, err
	}
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, jpegError(err)
	}
	return upright(fromStandard(decoded, true), jpegExif(data)), nil
}

func jpegError(err error) error {
	if errors.As(err, new(jpeg.UnsupportedError)) {
		return fmt.Errorf("%w; save the picture as PNG or TIFF", err)
	}
	return damaged(err)
}

// fromYCbCr converts to RGB as libjpeg does, with chroma interpolated. The standard
// library repeats chroma samples, which shifts colour edges and leaves blocks.
func fromYCbCr(src *image.YCbCr) *raster.Image {
	w, h := src.Rect.Dx(), src.Rect.Dy()
	m := raster.NewImage(layoutOf(w, h, raster.Uint8, true, false))
	up := newUpsampler(src)
	cb, cr := make([]byte, w+4), make([]byte, w+4)
	for y := range h {
		up.row(cb, src.Cb, y)
		up.row(cr, src.Cr, y)
		luma := src.Y[y*src.YStride:][:w]
		red, green, blue := m.Data[y*w:][:w], m.Data[(h+y)*w:][:w], m.Data[(2*h+y)*w:][:w]
		for x, l := range luma {
			// The JFIF equations, with 16 bits of fraction.
			base, u, v := int32(l)<<16+1<<15, int32(cb[x])-128, int32(cr[x])-128
			red[x], green[x], blue[x] = clamp((base+91881*v)>>16), clamp((base-22554*u-46802*v)>>16), clamp((base+116130*u)>>16)
		}
	}
	return m
}

func clamp(v int32) byte { return byte(min(max(v, 0), 255)) }

// An upsampler brings rows of a chroma plane to full size.
type upsampler struct {
	across, down int // pixels for each chroma sample
	w, h, stride int // of the chroma plane
	mixed        []int32
}

func newUpsampler(m *image.YCbCr) upsampler {
	factors := [...][2]int{
		image.YCbCrSubsampleRatio444: {1, 1}, image.YCbCrSubsampleRatio422: {2, 1}, image.YCbCrSubsampleRatio420: {2, 2},
		image.YCbCrSubsampleRatio440: {1, 2}, image.YCbCrSubsampleRatio411: {4, 1}, image.YCbCrSubsampleRatio410: {4, 2},
	}[m.SubsampleRatio]
	u := upsampler{across: factors[0], down: factors[1], stride: m.CStride}
	u.w, u.h = (m.Rect.Dx()+u.across-1)/u.across, (m.Rect.Dy()+u.down-1)/u.down
	u.mixed = make([]int32, u.w+2)
	return u
}

// row fills dst with row y. Along an axis that is halved, a pixel takes 3/4 of the nearest sample and 1/4 of the next.
func (u upsampler) row(dst, plane []byte, y int) {
	near := plane[y/u.down*u.stride:][:u.w]
	far := near
	if u.down == 2 {
		far = plane[min(max(y/2+y%2*2-1, 0), u.h-1)*u.stride:][:u.w]
	}
	mixed := u.mixed[1 : u.w+1]
	for x := range mixed {
		mixed[x] = 3*int32(near[x]) + int32(far[x])
	}
	if u.across != 2 {
		for x := range u.w * u.across {
			dst[x] = byte((mixed[x/u.across] + 2) >> 2)
		}
		return
	}
	u.mixed[0], u.mixed[u.w+1] = mixed[0], mixed[u.w-1]
	even, odd := int32(8), int32(7) // halves round up and down in turn
	if u.down == 1 {
		even, odd = 4, 8
	}
	for x, centre := range mixed {
		dst[2*x], dst[2*x+1] = byte((3*centre+u.mixed[x]+even)>>4), byte((3*centre+u.mixed[x+2]+odd)>>4)
	}
}
