package tiff

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/congeal/congeal/raster"
)

// A Writer writes an uncompressed stack one time point at a time. The pixels of
// all pages are one run, as ImageJ needs, and the directories follow them.
//
// Past 4 GiB it writes BigTIFF, or for an ImageJ stack ImageJ's own form with one directory.
type Writer struct {
	dialect
	file  io.WriterAt
	count int
	like  *Metadata

	first        raster.Layout
	descriptions []string
	calibration  []field // for pages that copy none
	described    convention
	pages        []writtenPage
	frames       int   // written so far
	start, end   int64 // of the pixels
	classicEnd   int64 // the last offset that 32 bits can hold
	scratch      []byte
}

// A writtenPage is what a directory has to say.
type writtenPage struct {
	form
	offset int64
	kept   []field
}

// NewWriter starts a stack of count time points. If like is not nil, the stack
// takes its axes, calibration and byte order, and the images must have its channels and type.
func NewWriter(file io.WriterAt, count int, like *Metadata) *Writer {
	w := &Writer{word: 4, file: file, count: count, classicEnd: math.MaxUint32}
	if like != nil {
		w.like, w.bigEndian = like, like.bigEndian
	}
	return w
}

// Write adds the next time point.
func (w *Writer) Write(m *raster.Image) error {
	if w.frames == w.count || w.like != nil && w.like.Len() != w.count {
		return fmt.Errorf("the stack does not have the %d time points that were announced", w.count)
	}
	if w.frames == 0 && w.reusesDescription() && w.like.indexed(0) && m.Indexed == nil {
		w.like = nil // the description is of indices, and these are colours
	}
	if w.frames == 0 && w.like == nil && m.ToWorld.Det() != 0 {
		w.calibration = w.resolutionFields(m.ToWorld)
	}
	pages, data, err := w.pagesOf(m)
	if err == nil && w.frames == 0 {
		err = w.begin(m, pages)
	}
	if err != nil {
		return err
	}
	if w.described != plain && m.Layout != w.first && (!w.reusesDescription() || w.isOneArray() || m.Layout != w.like.Layout(w.frames)) {
		return fmt.Errorf("time point %d differs from the first in size or type, which a stack with axes cannot hold", w.frames)
	}
	for k, g := range pages {
		stored := w.pack(data[k*len(data)/len(pages):][:len(data)/len(pages)], g.form)
		index, size := len(w.pages), int64(len(stored))
		if g.offset = w.end; w.reusesDescription() {
			index = w.like.frames[w.frames].pages[k]
		} else {
			w.pages = append(w.pages, g)
		}
		if w.isOneArray() {
			g.offset = w.start + int64(index)*size
		}
		if _, err := w.file.WriteAt(stored, g.offset); err != nil {
			return err
		}
		w.pages[index], w.end = g, w.end+size
	}
	w.frames++
	return nil
}

// isOneArray reports whether readers take the pixels for one run of pages, in the order of the directories.
func (w *Writer) isOneArray() bool {
	return w.described == shaped || w.reusesDescription() && (w.described == imageJ || len(w.descriptions) > 1)
}

func (w *Writer) reusesDescription() bool { return w.like != nil && w.like.described != plain }

// pagesOf returns the pages that hold an image, and their samples.
func (w *Writer) pagesOf(m *raster.Image) ([]writtenPage, []byte, error) {
	kept := slices.Clip(w.calibration)
	if w.like != nil && !w.like.indexed(w.frames) {
		pages, err := w.pagesLike(m.Layout)
		return pages, m.Data, err
	} else if w.like != nil {
		kept = w.like.pages[w.like.frames[w.frames].pages[0]].keptWithout(tagColorMap)
	}
	f := form{w: m.W, h: m.H, samples: 1, bits: 8 * m.Type.Size(), format: sampleFormats[m.Type], photometric: blackIsZero}
	if p := m.Indexed; p != nil && !m.Alpha && len(p.Pix) == m.W*m.H {
		if f.photometric = paletted; len(p.Palette) <= 2 {
			f.bits = 1
		}
		return []writtenPage{{form: f, kept: append(kept, w.colorMap(p.Palette, f.bits))}}, p.Pix, nil
	}
	if m.RGB || m.Alpha {
		f.samples = m.Channels
	}
	if m.RGB {
		f.photometric = rgb
	}
	if m.Alpha {
		f.lastExtra = straightAlpha
	}
	return slices.Repeat([]writtenPage{{form: f, kept: kept}}, m.Planes()/f.samples), m.Data, nil
}

var sampleFormats = [...]int{
	raster.Uint8: unsigned, raster.Uint16: unsigned, raster.Uint32: unsigned,
	raster.Int8: signed, raster.Int16: signed, raster.Int32: signed,
	raster.Float32: floating, raster.Float64: floating,
}

// pagesLike returns the model's pages for the coming time point, at another size.
func (w *Writer) pagesLike(l raster.Layout) (pages []writtenPage, err error) {
	want := w.like.Layout(w.frames)
	if want.W, want.H = l.W, l.H; l != want {
		return nil, fmt.Errorf("time point %d has %d planes of %v, where the stack has %d of %v", w.frames, l.Planes(), l.Type, want.Planes(), want.Type)
	}
	for _, i := range w.like.frames[w.frames].pages {
		g := writtenPage{form: w.like.pages[i].form, kept: w.like.pages[i].kept}
		g.w, g.h = l.W, l.H
		if whole := 8 * l.Type.Size(); g.bits > 1 && g.bits < whole {
			if g.bits = whole; g.photometric == paletted {
				g.photometric, g.kept = blackIsZero, w.like.pages[i].keptWithout(tagColorMap)
			}
		}
		pages = append(pages, g)
	}
	return pages, nil
}

// begin settles the description, and leaves room before the pixels for the first directory.
func (w *Writer) begin(m *raster.Image, pages []writtenPage) (err error) {
	w.first, w.descriptions = m.Layout, []string{""}
	leading := pages[0]
	switch {
	case w.reusesDescription():
		w.described, w.pages = w.like.described, make([]writtenPage, len(w.like.pages))
		if w.descriptions[0], err = w.like.describe(m.W, m.H); w.like.second != "" && len(w.like.series) == 1 {
			w.descriptions = append(w.descriptions, w.like.second)
		}
		leading.kept = slices.Concat(leading.kept, w.like.pages[0].kept)
	case len(pages) > 1 || w.calibration != nil && m.Indexed == nil:
		w.described, w.descriptions[0] = imageJ, describeImageJ(w.count, m.Slices, len(pages)/m.Slices, spacingLines(m.ToWorld))
	case w.like != nil && conventionOf(w.like.description) == plain:
		w.descriptions[0] = w.like.description
	}
	widest := dialect{word: 8}
	w.start = int64(16+len(widest.appendDirectory(nil, leading.fields(widest, w.descriptions...), 0, false))+256) &^ 15
	w.end = w.start
	return err
}

// describe returns the description for a copy whose first time point has the given size.
func (m *Metadata) describe(w, h int) (string, error) {
	switch first := m.Layout(0); {
	case m.described == shaped:
		return m.resizeShaped(w, h)
	case m.described == ome && first.W == w && first.H == h:
		return m.resizeOME(0, 0), nil
	case m.described == ome:
		return m.resizeOME(w, h), nil
	case strings.Contains(m.description, "\nimages="):
		return m.description, nil
	}
	return fmt.Sprintf("%s\nimages=%d\n", strings.TrimRight(m.description, "\n"), len(m.pages)), nil
}

// Close writes the directories. It does not close the file.
func (w *Writer) Close() error {
	if w.frames != w.count || w.count == 0 {
		return fmt.Errorf("the stack has %d of its %d time points", w.frames, w.count)
	}
	rest := w.laterDirectories()
	if w.end+int64(len(rest)) > w.classicEnd {
		first := w.pages[0]
		if w.described == imageJ && w.start+int64(first.samples*first.stripBytes()) <= w.classicEnd &&
			!slices.ContainsFunc(w.pages, func(g writtenPage) bool { return g.form != first.form }) {
			rest = nil
		} else {
			w.word = 8
			rest = w.laterDirectories()
		}
	}
	head := []byte("II")
	if w.bigEndian {
		head = []byte("MM")
	}
	if w.word == 8 {
		head = w.appendNumber(w.appendNumber(w.appendNumber(head, 2, 43), 2, 8), 2, 0)
	} else {
		head = w.appendNumber(head, 2, 42)
	}
	head = w.appendNumber(head, w.word, uint64(2*w.word))
	fields := w.pages[0].fields(w.dialect, w.descriptions...)
	if head = w.appendDirectory(head, fields, 0, false); len(rest) > 0 {
		copy(head[2*w.word+w.countSize()+len(fields)*w.fieldSize():], w.appendNumber(nil, w.word, uint64(w.end+w.end%2)))
	}
	if int64(len(head)) > w.start {
		return errors.New("the first page's directory outgrew its room")
	}
	if _, err := w.file.WriteAt(head, 0); err != nil || len(rest) == 0 {
		return err
	}
	_, err := w.file.WriteAt(rest, w.end+w.end%2)
	return err
}

// laterDirectories returns all but the first, for the even offset that follows the pixels.
func (w *Writer) laterDirectories() (b []byte) {
	for i, g := range w.pages[1:] {
		b = w.appendDirectory(b, g.fields(w.dialect), w.end+w.end%2, i+2 < len(w.pages))
	}
	return b
}

// Encode writes images as one stack. It builds the file in memory; a [Writer] does not.
func Encode(w io.Writer, images ...*raster.Image) error {
	var file memory
	stack := NewWriter(&file, len(images), nil)
	for _, m := range images {
		if err := stack.Write(m); err != nil {
			return err
		}
	}
	if err := stack.Close(); err != nil {
		return err
	}
	_, err := w.Write(file)
	return err
}

// memory is a file that grows as it is written.
type memory []byte

func (m *memory) WriteAt(p []byte, offset int64) (int, error) {
	*m = append(*m, make([]byte, max(0, int(offset)+len(p)-len(*m)))...)
	return copy((*m)[offset:], p), nil
}
