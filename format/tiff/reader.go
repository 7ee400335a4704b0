// Package tiff reads and writes TIFF stacks one time point at a time: plain
// multi-page files, ImageJ hyperstacks, OME-TIFF, and arrays saved by tifffile.
//
// A time point is one [raster.Image] with all of its channels and Z slices.
package tiff

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/raster"
)

// Limits, checked before anything is allocated.
const (
	maxHeaderBytes = 1 << 30 // in all directories and their values
	maxPages       = 1 << 20
	maxBlocks      = 1 << 22 // in one page
	maxSamples     = 1 << 12 // in one pixel
)

// A Reader yields the time points of a file. It is safe for concurrent use.
type Reader struct {
	file io.ReaderAt
	*Metadata
}

// Metadata is how a file arranges its pages, with its axes and calibration.
// A [Writer] copies it.
type Metadata struct {
	dialect
	pages       []*page
	frames      []frame
	description string
	// described is set if the description maps the frames to all the pages, so that an output can reuse it.
	described convention
	series    []series // of an OME-TIFF
}

// A convention is a way for a file's description to give its pages axes.
type convention int

const (
	plain convention = iota
	imageJ
	ome
	shaped
)

// A frame is the pages of one time point, with channels running faster than slices.
type frame struct {
	pages  []int
	slices int
}

// NewReader reads the directories of a file of the given size. It fails if any
// page is cut off or has an encoding that is not supported.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	p := &parser{file: file, size: uint64(size), budget: min(maxHeaderBytes, 4*uint64(size)+64<<20)}
	m := new(Metadata)
	seen := map[uint64]bool{}
	var thumbnails []*page
	for offset := p.header(); offset != 0 && p.err == nil; {
		if seen[offset] || len(seen) == maxPages {
			return nil, fmt.Errorf("the TIFF's pages form a loop or pass the limit of %d", maxPages)
		}
		seen[offset] = true
		offset = p.directory(offset)
		// Bits 0 and 2 mark a reduced copy and a transparency mask.
		minor, keep := p.integer(tagSubfileType, 0)&5 != 0, keptTags
		if len(m.pages) == 0 {
			text, _, _ := bytes.Cut(p.load(tagDescription).value, []byte{0})
			m.description, keep = string(text), firstKeptTags
		}
		switch {
		case !minor:
			m.pages = append(m.pages, p.page(keep))
		case len(m.pages) == 0:
			thumbnails = append(thumbnails, p.page(keep))
		}
	}
	if len(m.pages) == 0 {
		m.pages = thumbnails
	}
	if p.err != nil {
		return nil, p.err
	}
	if len(m.pages) == 0 {
		return nil, errors.New("the TIFF has no pages")
	}
	m.dialect = p.dialect
	if m.arrange(p); p.err == nil {
		m.checkFrames(p)
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Reader{file: file, Metadata: m}, nil
}

// checkFrames makes sure that each time point is one image of a size that the file can back.
func (m *Metadata) checkFrames(p *parser) {
	for t, f := range m.frames {
		var stored uint64
		for _, i := range f.pages {
			if stored += m.pages[i].storedBytes(); m.pages[i].form != m.pages[f.pages[0]].form {
				p.failf("the pages of time point %d differ in size or type", t)
			}
		}
		if stored > p.size {
			p.failf("the TIFF is damaged: the blocks of time point %d overlap", t)
		}
		l := m.Layout(t)
		p.check(limit.Image(l.W, l.H, l.Planes()*l.Type.Size()))
	}
}

// Len returns the number of time points.
func (m *Metadata) Len() int { return len(m.frames) }

// Series returns how many time points each stage position or other image of an
// OME-TIFF has, and nil for other files. The series follow one another.
func (m *Metadata) Series() []int {
	var lengths []int
	for _, s := range m.series {
		lengths = append(lengths, len(s.frames))
	}
	return lengths
}

// Select returns a reader of series i alone.
func (r *Reader) Select(i int) *Reader { return &Reader{file: r.file, Metadata: r.only(r.series[i])} }

// ByPage returns a reader that takes every page for a time point, whatever axes the file claims.
func (r *Reader) ByPage() *Reader {
	m := *r.Metadata
	m.frames, m.series = denseGrid(len(m.pages), 1, 1), nil
	return &Reader{file: r.file, Metadata: &m}
}

// Layout describes time point t as stored, before any palette is looked up.
func (m *Metadata) Layout(t int) raster.Layout {
	f := m.frames[t]
	g := m.pages[f.pages[0]]
	return raster.Layout{
		W: g.w, H: g.h, Channels: len(f.pages) / f.slices * g.samples, Slices: f.slices, Type: g.sample,
		RGB: g.photometric == rgb, Alpha: g.lastExtra == straightAlpha && len(f.pages) == f.slices,
	}
}

// indexed reports whether time point t is palette indices. In microscopy files a
// colour map only tints measured values.
func (m *Metadata) indexed(t int) bool {
	g := m.pages[m.frames[t].pages[0]]
	return g.photometric == paletted && g.sample == raster.Uint8 && len(m.frames[t].pages) == 1 && m.described != imageJ && m.described != ome
}

// Image reads time point t. Its errors do not name the file.
func (r *Reader) Image(t int) (*raster.Image, error) {
	m, pages := raster.NewImage(r.Layout(t)), r.frames[t].pages
	size := len(m.Data) / len(pages)
	for k, i := range pages {
		if err := r.readPage(m.Data[k*size:][:size], r.pages[i]); err != nil {
			return nil, err
		}
	}
	if r.indexed(t) {
		palette := r.pages[pages[0]].palette(r.dialect)
		return raster.FromPaletted(&image.Paletted{Pix: m.Data, Stride: m.W, Rect: image.Rect(0, 0, m.W, m.H), Palette: palette}), nil
	}
	return m, nil
}
