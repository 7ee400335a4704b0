package format

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/format/tiff"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func openTIFF(f *file) (contents, error) {
	section, err := f.section()
	if err != nil {
		return contents{}, err
	}
	r, err := tiff.Open(section, section.Size(), tiff.Options{Path: f.path, Axes: f.axes})
	if err != nil {
		return contents{}, err
	}
	return tiffPlanes(r).images(f.axes.Given())
}

func tiffPlanes(sliced *tiff.Reader) *planes {
	p := &planes{Grid: sliced.Axes(), maybeTime: sliced.MaybeTime}
	p.images = func(whole bool) (c contents, err error) {
		r := sliced
		if whole && p.IsVolume() {
			if r, err = r.Whole(); err != nil {
				return c, err
			}
		}
		read := func(t int) (item.Item, error) {
			m, err := r.Image(t)
			return item.Item{Image: m}, err
		}
		l, remark := r.Layout(0), r.Note
		if l.RGB {
			l.Channels = p.C
		}
		if n := len(r.Series()); n > 1 {
			remark = strings.TrimSuffix(fmt.Sprintf("and so on for %d series, one after another, %s", n, remark), ", ")
		}
		return contents{count: r.Len(), form: imageForm, item: read, note: describeAxes(p.Grid, l.Channels, whole, remark), detail: r, planes: p}, nil
	}
	return p
}

// selectSeries narrows an input to the movie that [Collection.SelectMovie] describes.
func selectSeries(in *input, r *tiff.Reader, series int, lone bool) error {
	const mostChannels = 4
	switch lengths := r.Series(); {
	case lone && r.Len() == 1 && r.ByPage().Len() > mostChannels:
		r = r.ByPage()
		r.Note = "though it calls them channels"
	case len(lengths) < 2:
	case series < 0 || series > len(lengths):
		return fmt.Errorf("there is no series %d: it holds %d, counted from 1", series, len(lengths))
	case series > 0:
		r = r.Select(series - 1)
	case slices.Max(lengths) > 1:
		return fmt.Errorf("it holds %d series, such as stage positions; choose one with --series, from 1 to %[1]d", len(lengths))
	}
	in.planes = tiffPlanes(r)
	return nil
}

func writeTIFF(path string, s stack.Series, like any) error {
	return create(path, func(file *os.File) error {
		var w *tiff.Writer
		err := s.Each(func(m *raster.Image) error {
			if w == nil {
				var metadata *tiff.Metadata
				if r, ok := like.(*tiff.Reader); ok && r.Len() == s.Count { // and not one time point of a stack
					metadata = r.For(m)
				}
				if m.ToWorld.Det() == 0 {
					m = new(*m)
					m.ToWorld = s.ToWorld
				}
				w = tiff.NewWriter(file, s.Count, metadata)
			}
			return w.Write(m)
		})
		if err != nil {
			return err
		}
		return w.Close()
	})
}
