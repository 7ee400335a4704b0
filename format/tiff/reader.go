// Package tiff reads and writes TIFF stacks one time point at a time: plain
// multi-page files, ImageJ hyperstacks, OME-TIFF, arrays saved by tifffile, and the
// files of Micro-Manager, NDTiff and ScanImage.
//
// A time point is one [raster.Image] with all of its channels and Z slices.
package tiff

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/group"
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
	// Note says what was odd about the file, if anything, as a clause.
	Note string
	// MaybeTime is set if the file calls its pages slices, but may only be a plain stack that ImageJ saved.
	MaybeTime bool
	// Position and Start say where the file's first plane stands in a data set that is spread over many files.
	Position int
	Start    stack.Place

	dialect
	size        uint64 // of the file
	pages       []*page
	frames      []frame
	description string
	second      string // for ImageJ, beside one for OME
	companion   string // the file that has the OME description, if this one does not
	toWorld     group.Transform
	// described is set if the description maps the frames to all the pages, so that an output can reuse it.
	described convention
	series    []series
	whole     bool // a series with no time is one frame, and not a frame for each slice
}

// A frame is the pages of one time point, with channels running faster than slices.
type frame struct {
	pages  []int
	slices int
}

// NewReader reads the directories of a file of the given size. It fails if any
// page is cut off or has an encoding that is not supported.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	var o Options
	if named, ok := file.(interface{ Name() string }); ok {
		o.Path = named.Name()
	}
	return Open(file, size, o)
}

// Options say how to read a file. The zero value works.
type Options struct {
	Path string // lets a file of an OME data set tell its own planes, and find a description that lies beside it
	Axes stack.Override
}

// Open is [NewReader] with options.
func Open(file io.ReaderAt, size int64, o Options) (*Reader, error) {
	p := newParser(file, size)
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
			m.description, m.second = p.descriptions()
			keep = firstKeptTags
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
	m.dialect, m.size = p.dialect, p.size
	if m.arrange(p, o); p.err != nil {
		return nil, p.err
	}
	if err := m.checkFrames(); err != nil {
		return nil, err
	}
	return &Reader{file: file, Metadata: m}, nil
}

// checkFrames makes sure that each time point is one image of a size that the file can back.
func (m *Metadata) checkFrames() error {
	for t, f := range m.frames {
		var stored uint64
		for _, i := range f.pages {
			if stored += m.pages[i].storedBytes(); m.pages[i].form != m.pages[f.pages[0]].form {
				return fmt.Errorf("the pages of time point %d differ in size or type", t)
			}
		}
		if stored > 2*m.size { // a page may be borrowed
			return fmt.Errorf("the TIFF is damaged: the blocks of time point %d overlap", t)
		}
		l := m.Layout(t)
		if err := limit.Image(l.W, l.H, l.Planes()*l.Type.Size()); err != nil {
			return err
		}
	}
	return nil
}

// Len returns the number of time points.
func (m *Metadata) Len() int { return len(m.frames) }

// Series returns how many time points each stage position or other image of the file has. The series follow one another.
func (m *Metadata) Series() []int {
	var lengths []int
	for _, s := range m.series {
		lengths = append(lengths, m.grouped(s).T)
	}
	return lengths
}

// Axes returns the lengths of the first series' axes, as the file or the user gives them.
func (m *Metadata) Axes() stack.Grid { return m.series[0].Grid }

// ToWorld returns the size of a voxel in millimetres, or zero if the file is not calibrated.
func (m *Metadata) ToWorld() group.Transform { return m.toWorld }

// Select returns a reader of series i alone.
func (r *Reader) Select(i int) *Reader { return &Reader{file: r.file, Metadata: r.only(r.series[i])} }

// ByPage returns a reader that takes every page for a time point, whatever axes the file claims.
func (r *Reader) ByPage() *Reader {
	m := *r.Metadata
	m.series = []series{{Grid: stack.Dense(len(m.pages), 1, 1)}}
	m.group(false)
	return &Reader{file: r.file, Metadata: &m}
}

// Whole returns a reader to which slices with no time axis are one volume. Otherwise each is a time point.
func (r *Reader) Whole() (*Reader, error) {
	m := *r.Metadata
	m.group(true)
	return &Reader{file: r.file, Metadata: &m}, m.checkFrames()
}

// For returns the metadata for a copy of the stack that starts with the image: the same, or that of fewer
// slices if the image is cropped along Z. It is nil if the image has other axes or another calibration.
func (m *Metadata) For(first *raster.Image) *Metadata {
	const rounding = 1e-6
	own, got, want := m.Layout(0), spacingOf(first.ToWorld), spacingOf(m.toWorld)
	if first.ToWorld.Det() != 0 && (first.Slices > 1 || m.toWorld.Det() != 0) {
		for axis := range min(3, 1+first.Slices) {
			if math.Abs(got[axis]/want[axis]-1) > rounding {
				return nil
			}
		}
	}
	switch alike := first.Channels == own.Channels && first.Type == own.Type; {
	case m.indexed(0) || alike && first.Slices == own.Slices:
		return m
	case alike && first.Slices < own.Slices && len(m.series) == 1:
		cropped := m.series[0]
		cropped.Z = first.Slices
		return m.only(cropped)
	}
	return nil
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
	if m.ToWorld = r.toWorld; r.indexed(t) {
		palette := r.pages[pages[0]].palette(r.dialect)
		return raster.FromPaletted(&image.Paletted{Pix: m.Data, Stride: m.W, Rect: image.Rect(0, 0, m.W, m.H), Palette: palette}), nil
	}
	return m, nil
}
