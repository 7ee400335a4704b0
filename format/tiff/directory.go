package tiff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// The tags that are read or written.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBits            = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagDescription     = 270
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamples         = 277
	tagRowsPerStrip    = 278
	tagStripCounts     = 279
	tagXResolution     = 282
	tagYResolution     = 283
	tagPlanar          = 284
	tagFaxOptions      = 292
	tagResolutionUnit  = 296
	tagSoftware        = 305
	tagPredictor       = 317
	tagColorMap        = 320
	tagTileWidth       = 322
	tagTileHeight      = 323
	tagTileOffsets     = 324
	tagTileCounts      = 325
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagJPEGTables      = 347
	tagMetaMorphPlanes = 33629
	tagColorProfile    = 34675
	tagImageJCounts    = 50838
	tagImageJMetadata  = 50839
	tagMicroManager    = 51123
)

// The field types that are written.
const (
	kindASCII    = 2
	kindShort    = 3
	kindLong     = 4
	kindRational = 5
	kindLong8    = 16
)

// centimetres is a value of the resolution's unit.
const centimetres = 3

// kindSizes gives the bytes in one value of each field type, and 0 for an unknown type.
var kindSizes = [...]uint64{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}

var errCutOff = errors.New("the TIFF is cut off: it points past its own end")

// A dialect is how a file stores its numbers.
type dialect struct {
	bigEndian bool
	word      int // bytes in an offset: 4, or 8 in a BigTIFF
}

// countSize returns the bytes in a directory's count of fields.
func (d dialect) countSize() int {
	if d.word == 8 {
		return 8
	}
	return 2
}

func (d dialect) fieldSize() int { return 4 + 2*d.word }

// number returns the unsigned integer that fills b.
func (d dialect) number(b []byte) (v uint64) {
	for i, digit := range b {
		if d.bigEndian {
			v = v<<8 | uint64(digit)
		} else {
			v |= uint64(digit) << (8 * i)
		}
	}
	return v
}

// appendNumber appends v as an integer of the given size.
func (d dialect) appendNumber(b []byte, size int, v uint64) []byte {
	var digits [8]byte
	if d.bigEndian {
		binary.BigEndian.PutUint64(digits[:], v)
		return append(b, digits[8-size:]...)
	}
	binary.LittleEndian.PutUint64(digits[:], v)
	return append(b, digits[:size]...)
}

// A field is one entry of a directory.
type field struct {
	tag, kind uint16
	count     uint64
	// value is in the file's byte order. As read, it is the entry's last word:
	// a short value itself, or the offset of a long one.
	value []byte
}

// A parser reads a file's directories. Its first error sticks.
type parser struct {
	dialect
	file io.ReaderAt
	size uint64
	err  error
	// budget is the bytes that may still be loaded, so that directories which
	// share their values cannot make a small file take much memory.
	budget   uint64
	window   []byte // the latest read, which often holds the next directory too
	windowAt uint64
	at       uint64  // the current directory
	fields   []field // of that directory
}

func newParser(file io.ReaderAt, size int64) *parser {
	return &parser{file: file, size: uint64(size), budget: min(maxHeaderBytes, 4*uint64(size)+64<<20)}
}

func (p *parser) check(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *parser) failf(format string, args ...any) { p.check(fmt.Errorf(format, args...)) }

// holds reports whether n bytes from offset lie in the file, and fails if not.
func (p *parser) holds(offset, n uint64) bool {
	if offset > p.size || n > p.size-offset {
		p.check(errCutOff)
	}
	return p.err == nil
}

// spend takes n bytes from the budget, and fails if it cannot.
func (p *parser) spend(n uint64) bool {
	if n > p.budget {
		p.failf("the TIFF is damaged or its headers pass the limit of %d MiB", maxHeaderBytes>>20)
	}
	p.budget -= min(n, p.budget)
	return p.err == nil
}

// read returns n bytes from offset, or nil after an error.
func (p *parser) read(offset, n uint64) []byte {
	if !p.holds(offset, n) || !p.spend(n) {
		return nil
	}
	if offset < p.windowAt || offset+n > p.windowAt+uint64(len(p.window)) {
		p.window, p.windowAt = make([]byte, min(max(n, 1024), p.size-offset)), offset
		if p.err = readFull(p.file, p.window, int64(offset)); p.err != nil {
			return nil
		}
	}
	return p.window[offset-p.windowAt:][:n]
}

func readFull(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return errCutOff
	}
	return err
}

// header reads the dialect and returns the offset of the first directory.
func (p *parser) header() uint64 {
	switch string(p.read(0, min(4, p.size))) {
	case "II*\x00":
		p.dialect = dialect{word: 4}
	case "MM\x00*":
		p.dialect = dialect{bigEndian: true, word: 4}
	case "II+\x00":
		p.dialect = dialect{word: 8}
	case "MM\x00+":
		p.dialect = dialect{bigEndian: true, word: 8}
	default:
		p.failf("not a TIFF file")
	}
	return p.number(p.read(uint64(p.word), uint64(p.word)))
}

// directory makes the directory at offset current, and returns the offset of the next.
func (p *parser) directory(offset uint64) uint64 {
	p.at, p.fields = offset, p.fields[:0]
	count := p.number(p.read(offset, uint64(p.countSize())))
	if count > 1<<16 {
		p.failf("the TIFF is damaged: a directory claims %d fields", count)
	}
	b := p.read(offset+uint64(p.countSize()), count*uint64(p.fieldSize())+uint64(p.word))
	for ; len(b) > p.word; b = b[p.fieldSize():] {
		f := field{uint16(p.number(b[:2])), uint16(p.number(b[2:4])), p.number(b[4 : 4+p.word]), b[4+p.word : p.fieldSize()]}
		if int(f.kind) < len(kindSizes) && kindSizes[f.kind] > 0 && f.count > 0 && f.count < 1<<40 {
			p.fields = append(p.fields, f)
		}
	}
	return p.number(b)
}

// find returns a field of the current directory as read. Its count is 0 if there is none.
func (p *parser) find(tag uint16) field {
	for _, f := range p.fields {
		if f.tag == tag {
			return f
		}
	}
	return field{}
}

// load is find with the whole value.
func (p *parser) load(tag uint16) field { return p.loaded(p.find(tag)) }

// fieldOf is find in the directory of a page.
func (p *parser) fieldOf(g *page, tag uint16) field {
	if p.at != g.directory {
		p.directory(g.directory)
	}
	return p.find(tag)
}

// text returns the string in a field that was found.
func (p *parser) text(f field) string {
	text, _, _ := bytes.Cut(p.loaded(f).value, []byte{0})
	return string(text)
}

// descriptions returns the current directory's description. Micro-Manager writes two, OME's and ImageJ's, which is then the second.
func (p *parser) descriptions() (first, second string) {
	var all []string
	for _, f := range p.fields {
		if f.tag == tagDescription && len(all) < 2 {
			all = append(all, p.text(f))
		}
	}
	all = append(all, "", "")
	if conventionOf(all[1]) == ome {
		all[0], all[1] = all[1], all[0]
	}
	if conventionOf(all[1]) != imageJ {
		return all[0], ""
	}
	return all[0], all[1]
}

func (p *parser) loaded(f field) field {
	if size := f.count * kindSizes[f.kind]; size <= uint64(len(f.value)) {
		f.value = f.value[:size]
	} else if f.value = p.read(p.number(f.value), size); p.err != nil {
		return field{}
	}
	return f
}

// integers returns the values of a field.
func (p *parser) integers(tag uint16) []uint64 {
	f := p.load(tag)
	if f.count > maxBlocks {
		p.failf("a TIFF field has %d values; the limit is %d", f.count, maxBlocks)
	}
	if !p.spend(8 * f.count) {
		return nil
	}
	values, size := make([]uint64, f.count), kindSizes[f.kind]
	for i := range values {
		values[i] = p.number(f.value[uint64(i)*size:][:size])
	}
	return values
}

// integer returns the first value of a field, at most 2³¹-1, or the fallback if there is none.
func (p *parser) integer(tag uint16, fallback int) int {
	f := p.load(tag)
	if f.count == 0 {
		return fallback
	}
	return int(min(p.number(f.value[:kindSizes[f.kind]]), 1<<31-1))
}
