package picture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math"

	"github.com/congeal/congeal/raster"
)

var errPNM = errors.New("the PNM picture is cut off or damaged")

// A pnmScanner reads the decimal numbers of a PNM file, and remembers a failure.
type pnmScanner struct {
	rest   []byte
	failed bool
}

// number returns the next number of at most the given digits, after any white space and comments.
func (s *pnmScanner) number(digits int) (n int) {
	for comment := false; len(s.rest) > 0 && (comment || s.rest[0] <= ' ' || s.rest[0] == '#'); s.rest = s.rest[1:] {
		comment = s.rest[0] == '#' || comment && s.rest[0] != '\n' && s.rest[0] != '\r'
	}
	i := 0
	for ; i < min(digits, len(s.rest)) && '0' <= s.rest[i] && s.rest[i] <= '9'; i++ {
		n = 10*n + int(s.rest[i]-'0')
	}
	s.rest, s.failed = s.rest[i:], s.failed || i == 0
	return n
}

// decodePNM reads P1 to P6: bits, grey and colour as text, then the same in binary.
// Samples are scaled from the file's maximum to that of 8 or 16 bits.
func decodePNM(data []byte) (*raster.Image, error) {
	variant, s := int(data[1]-'1'), pnmScanner{rest: data[2:]}
	text, bitmap := variant < 3, variant%3 == 0
	w, h, top, t := s.number(9), s.number(9), 1, raster.Uint8
	if !bitmap {
		top = s.number(9)
	}
	if s.failed || top < 1 || top > math.MaxUint16 || len(s.rest) == 0 {
		return nil, errPNM
	}
	if s.rest = s.rest[1:]; top > math.MaxUint8 {
		t = raster.Uint16
	}
	l := layoutOf(w, h, t, variant%3 == 2, false)
	bits := 8 * l.Channels * t.Size()
	if bitmap {
		bits = 1
	}
	if err := checkSize(image.Config{Width: w, Height: h}, bits, len(s.rest), 1); err != nil {
		return nil, err
	}
	p := packed{s.rest, w * l.Channels * t.Size(), l.Channels}
	switch {
	case text:
		p.pix = s.textSamples(w*h*l.Channels, t, bitmap)
	case bitmap:
		p.pix = unpackBits(s.rest, w, h)
	}
	if s.failed || len(p.pix) < p.stride*h {
		return nil, errPNM
	}
	m := p.unpack(l)
	if _, full := t.Range(); float64(top) != full {
		for at := 0; at < len(m.Data); at += t.Size() {
			v := t.Get(m.Data[at:]) / float64(top)
			if bitmap { // a set bit is black
				v = 1 - v
			}
			t.Put(m.Data[at:], v*full)
		}
	}
	return m, nil
}

// textSamples reads n numbers as big-endian samples. Bits need no space between them.
func (s *pnmScanner) textSamples(n int, t raster.Type, bitmap bool) (pix []byte) {
	digits := 9
	if bitmap {
		digits = 1
	}
	for i := 0; i < n && !s.failed; i++ {
		if v := s.number(digits); t == raster.Uint16 {
			pix = binary.BigEndian.AppendUint16(pix, uint16(min(v, math.MaxUint16)))
		} else {
			pix = append(pix, byte(min(v, math.MaxUint8)))
		}
	}
	return pix
}

// unpackBits returns a byte for each bit of rows that are padded to whole bytes, or nil if some are missing.
func unpackBits(rows []byte, w, h int) []byte {
	stride := (w + 7) / 8
	if len(rows) < stride*h {
		return nil
	}
	pix := make([]byte, w*h)
	for y := range h {
		for x := range w {
			pix[y*w+x] = rows[y*stride+x/8] >> (7 - x%8) & 1
		}
	}
	return pix
}

// WritePNM writes m as a binary PGM, or PPM if it has colour, of 8 or 16 bits and without alpha.
func WritePNM(w io.Writer, m *raster.Image) error {
	if m.Type != raster.Uint16 {
		m = eightBits(m)
	}
	variant, channels, size := 5, 1, m.Type.Size()
	if m.RGB {
		variant, channels = 6, 3
	}
	p := packed{pix: make([]byte, m.W*m.H*channels*size), channels: channels}
	for c := range channels {
		p.set(c, m.PlaneBytes(c), size)
	}
	_, err := w.Write(append(fmt.Appendf(nil, "P%d\n%d %d\n%d\n", variant, m.W, m.H, 1<<(8*size)-1), p.pix...))
	return err
}
