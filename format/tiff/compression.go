package tiff

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"math/bits"
	"slices"
	"strconv"

	"golang.org/x/image/ccitt"

	"github.com/congeal/congeal/format/internal/unpack"
	"github.com/congeal/congeal/format/picture"
	"github.com/congeal/congeal/internal/limit"
)

// The compressions that are read.
const (
	uncompressed = 1
	fax3         = 3
	fax4         = 4
	lzw          = 5
	jpegCoded    = 7
	deflate      = 8
	packBits     = 32773
	oldDeflate   = 32946
	zstandard    = 50000
)

// expansions bounds the bytes that one stored byte can stand for, so that a
// small file that claims a huge page is refused before anything is allocated.
var expansions = map[int]uint64{uncompressed: 1, packBits: 64, deflate: limit.Deflate, oldDeflate: limit.Deflate, jpegCoded: 2048, zstandard: limit.Zstandard, lzw: 4096, fax3: 4096, fax4: 4096}

var compressionNames = map[int]string{
	fax3: "CCITT Group 3", fax4: "CCITT Group 4", lzw: "LZW", jpegCoded: "JPEG", deflate: "deflate", oldDeflate: "deflate", packBits: "PackBits",
	2: "CCITT RLE", 6: "old-style JPEG", 32809: "ThunderScan", 32909: "PixarLog", 33003: "JPEG 2000", 33005: "JPEG 2000",
	34661: "JBIG", 34676: "SGILog", 34677: "SGILog24", 34712: "JPEG 2000", 34887: "LERC", 34925: "LZMA", 34933: "PNG",
	34934: "JPEG XR", zstandard: "Zstandard", 50001: "WebP", 50002: "JPEG XL", 52546: "JPEG XL",
}

func nameOf(code int, names map[int]string) string {
	if name, ok := names[code]; ok {
		return name
	}
	return "type " + strconv.Itoa(code)
}

// A decompressor holds what the blocks of a page can share.
type decompressor struct {
	stored   []byte
	inflater io.ReadCloser
}

// read fills dst with block i of a page.
func (d *decompressor) read(dst []byte, file io.ReaderAt, g *page, i int) error {
	src := dst
	if g.compression != uncompressed {
		d.stored = slices.Grow(d.stored[:0], int(g.counts[i]))[:g.counts[i]]
		src = d.stored
	}
	err := readFull(file, src, int64(g.offsets[i]))
	if err != nil {
		return err
	}
	if g.reversed {
		for i, v := range src {
			src[i] = bits.Reverse8(v)
		}
	}
	switch g.compression {
	case lzw:
		err = decodeLZW(dst, src)
	case deflate, oldDeflate:
		err = d.inflate(dst, src)
	case zstandard:
		err = unpack.Zstandard(dst, src)
	case packBits:
		err = decodePackBits(dst, src)
	case jpegCoded:
		err = decodeJPEG(dst, src, g)
	case fax3, fax4:
		group := map[int]ccitt.SubFormat{fax3: ccitt.Group3, fax4: ccitt.Group4}[g.compression]
		_, err = io.ReadFull(ccitt.NewReader(bytes.NewReader(src), ccitt.MSB, group, g.blockW, len(dst)/g.rowBytes(), &ccitt.Options{Invert: true}), dst)
	}
	if err != nil {
		return fmt.Errorf("the TIFF's %s pixels cannot be decoded: %w", compressionNames[g.compression], err)
	}
	return nil
}

func (d *decompressor) inflate(dst, src []byte) (err error) {
	if d.inflater == nil {
		d.inflater, err = zlib.NewReader(bytes.NewReader(src))
	} else {
		err = d.inflater.(zlib.Resetter).Reset(bytes.NewReader(src), nil)
	}
	if err == nil {
		_, err = io.ReadFull(d.inflater, dst)
	}
	if err == nil {
		// Reading on to the end has the checksum verified.
		if _, end := d.inflater.Read(make([]byte, 1)); errors.Is(end, zlib.ErrChecksum) {
			return end
		}
	}
	return err
}

func decodePackBits(dst, src []byte) error {
	for len(dst) > 0 {
		if len(src) < 2 {
			return io.ErrUnexpectedEOF
		}
		switch n := int(int8(src[0])); {
		case n >= 0:
			n = copy(dst, src[1:min(n+2, len(src))])
			dst, src = dst[n:], src[n+1:]
		case n == -128:
			src = src[1:]
		default:
			n = min(1-n, len(dst))
			for i := range n {
				dst[i] = src[1]
			}
			dst, src = dst[n:], src[2:]
		}
	}
	return nil
}

// decodeLZW fills dst from LZW codes. Every table entry is a run of dst that is
// already written, so a code costs one copy.
func decodeLZW(dst, src []byte) error {
	const reset, end, firstFree = 256, 257, 258
	// Before TIFF 6, codes were packed from the low bit and widened one code later.
	old, early := len(src) > 1 && src[0] == 0 && src[1]&1 == 1, 1
	if old {
		early = 0
	}
	var (
		// Entry c is dst[starts[c] : starts[c+1]+1]: one code's output and the first byte of the next.
		starts          [4097]int
		held            uint32
		count, width    = 0, 9
		next, at, taken = firstFree, 0, 0
	)
	for at < len(dst) {
		for ; count < width; count, taken = count+8, taken+1 {
			switch {
			case taken == len(src):
				return io.ErrUnexpectedEOF
			case old:
				held |= uint32(src[taken]) << (count & 31)
			default:
				held |= uint32(src[taken]) << ((24 - count) & 31)
			}
		}
		var code int
		if count -= width; old {
			code, held = int(held&(1<<width-1)), held>>width
		} else {
			code, held = int(held>>((32-width)&31)), held<<(width&31)
		}
		if next < len(starts) {
			starts[next] = at
		}
		switch {
		case code < reset:
			dst[at] = byte(code)
			at++
		case code == reset:
			next, width = firstFree, 9
			continue
		case code == end || code >= next:
			return errors.New("bad LZW code")
		default:
			// The last byte comes second, as it may be the first one written here.
			last := starts[code+1]
			if at += copy(dst[at:], dst[starts[code]:last]); at < len(dst) {
				dst[at] = dst[last]
				at++
			}
		}
		if next+early >= 1<<width && width < 12 {
			width++
		}
		next++
	}
	return nil
}

func decodeJPEG(dst, src []byte, g *page) error {
	const start, holdsRGB = "\xff\xd8", "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"
	head := []byte(start)
	if !g.lumaChroma {
		head = append(head, holdsRGB...)
	}
	if len(g.jpegTables) > 4 { // between start and end markers of their own
		head = append(head, g.jpegTables[2:len(g.jpegTables)-2]...)
	}
	src = slices.Concat(head, bytes.TrimPrefix(src, []byte(start)))
	rows, samples := len(dst)/g.rowBytes(), g.blockSamples()
	config, err := jpeg.DecodeConfig(bytes.NewReader(src))
	if err != nil {
		return err
	}
	if config.Width != g.blockW || config.Height < rows || config.Height > g.blockH {
		return errors.New("a JPEG block has the wrong size")
	}
	m, err := picture.Decode(src)
	if err != nil {
		return err
	}
	if m.Channels != samples || m.W != g.blockW {
		return errors.New("a JPEG block has the wrong number of channels")
	}
	for s := range samples {
		copyStrided(dst[s:], samples, m.PlaneBytes(s), 1, rows*g.blockW, 1)
	}
	return nil
}
