package format

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/congeal/congeal/format/tiff"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func init() {
	kinds = append(kinds, kind{extensions: []string{".tif", ".tiff", ".btf", ".tf8", ".stk"}, form: imageForm, open: openTIFF, writeAll: writeTIFF})
}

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
	read := func(t int) (item.Item, error) {
		m, err := r.Image(t)
		return item.Item{Image: m}, err
	}
	return contents{count: r.Len(), item: read, note: describeTIFF(r.Metadata), detail: r.Metadata}, nil
}

// describeTIFF says how the axes were taken, if there is more to them than a list of pictures.
func describeTIFF(m *tiff.Metadata) string {
	l, series := m.Layout(0), len(m.Series())
	if series == 1 && l.Slices == 1 && (l.Channels == 1 || l.RGB) {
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

func writeTIFF(w io.Writer, items item.Collection) (err error) {
	images := make([]*raster.Image, items.Len())
	for i := range images {
		if images[i], err = item.Image(items, i); err != nil {
			return err
		}
	}
	return tiff.Encode(w, images...)
}
