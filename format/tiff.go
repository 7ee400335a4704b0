package format

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/congeal/congeal/format/tiff"
	"github.com/congeal/congeal/item"
)

// A namedFile lets an OME-TIFF tell its own planes from those of its sibling files.
type namedFile struct {
	io.ReaderAt
	name string
}

func (f namedFile) Name() string { return f.name }

func openTIFF(f *file) (contents, error) {
	section, err := f.section()
	if err != nil {
		return contents{}, err
	}
	r, err := tiff.NewReader(namedFile{section, filepath.Base(f.path)}, section.Size())
	if err != nil {
		return contents{}, err
	}
	return tiffContents(r), nil
}

func tiffContents(r *tiff.Reader) contents {
	read := func(t int) (item.Item, error) {
		m, err := r.Image(t)
		return item.Item{Image: m}, err
	}
	return contents{count: r.Len(), form: imageForm, item: read, note: describeTIFF(r.Metadata), detail: r}
}

// SelectMovie settles which movie a TIFF stands for, and must be called before any item is read.
//
// Of an OME-TIFF with several series, such as stage positions, it keeps the given one, counted
// from 1. With 0 it fails if there are several movies, which share no frame. And a lone file that
// claims many channels and no time is taken as a movie: tifffile labels a plain array so.
func (c *Collection) SelectMovie(series int) error {
	const mostChannels = 4
	inputs := c.inputs
	c.inputs, c.sources, c.count = nil, nil, 0
	for _, in := range inputs {
		if r, ok := in.detail.(*tiff.Reader); ok && in.count == r.Len() {
			switch lengths := r.Series(); {
			case len(inputs) == 1 && !in.inFolder && r.Len() == 1 && r.ByPage().Len() > mostChannels:
				in.contents = tiffContents(r.ByPage())
				in.note = fmt.Sprintf("as %d time points, though it calls them channels", in.count)
			case len(lengths) < 2:
			case series < 0 || series > len(lengths):
				return fmt.Errorf("%s has no series %d: it holds %d, counted from 1", in.path, series, len(lengths))
			case series > 0:
				in.contents = tiffContents(r.Select(series - 1))
			case slices.Max(lengths) > 1:
				return fmt.Errorf("%s holds %d series, such as stage positions; choose one with --series, from 1 to %[2]d", in.path, len(lengths))
			}
		}
		if err := c.add(in); err != nil {
			return err
		}
	}
	return nil
}

// describeTIFF says how the axes were taken, if there is more to them than a list of pictures.
func describeTIFF(m *tiff.Metadata) string {
	l, series := m.Layout(0), len(m.Series())
	if series <= 1 && l.Slices == 1 && (l.Channels == 1 || l.RGB) {
		return ""
	}
	note := fmt.Sprintf("as %s of %s", plural(m.Len(), "time point"), plural(l.Channels, "channel"))
	if l.Slices > 1 {
		note += fmt.Sprintf(" and %d slices", l.Slices)
	}
	if series > 1 {
		note += fmt.Sprintf(", from %d series one after another", series)
	}
	return note
}

func writeTIFF(w io.Writer, items item.Collection) error {
	images, err := item.AllImages(items)
	if err != nil {
		return err
	}
	return tiff.Encode(w, images...)
}
