package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/format/tiff"
	"github.com/congeal/congeal/format/zarr"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

const writingLabel = "Writing"

// IsStack reports whether the collection is the many items of one file.
func (c *Collection) IsStack() bool { return len(c.sources) == 1 && c.sources[0].Stack }

// StackExtension returns the extension under which [Collection.WriteLike] keeps the most of a stack:
// that of a NIfTI, NRRD, MRC or Zarr source, and otherwise TIFF's.
func (c *Collection) StackExtension() string {
	if k, extension := kindOf(losslessName(c.sources[0])); k != nil && k.writeSeries != nil && k.extension != ".tif" {
		return extension
	}
	return ".tif"
}

// WriteLike writes a changed version of each of c's items, in the form that c has.
// It reads them on all cores and holds only a few at a time, except for a GIF.
//
// A path with the extension of a format becomes one file, which keeps the axes and calibration of a source in that
// format; an image's own size and ToWorld win over the source's. Any other path becomes a folder with a file for each of c's, which reads back in the same order.
func (c *Collection) WriteLike(ctx context.Context, path string, items item.Collection, progress rounds.Progress) error {
	if items.Len() != c.Len() {
		return fmt.Errorf("%d items cannot be written like %d", items.Len(), c.Len())
	}
	if k, _ := kindOf(path); k != nil {
		whole := Source{Count: c.Len(), Stack: true}
		if len(c.sources) == 1 {
			whole = c.sources[0]
		}
		return writeSource(ctx, path, whole, items, progress)
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	files := orderedNames(c.sources, losslessName)
	if len(files) == c.Len() {
		write := func(s int) (bool, error) {
			return true, writeSource(ctx, filepath.Join(path, files[s]), c.sources[s], items, nil)
		}
		return parallel.Ordered(ctx, len(files), write, func(s int, _ bool) error {
			progress.Report(writingLabel, s+1, len(files))
			return nil
		})
	}
	for s, source := range c.sources {
		if err := writeSource(ctx, filepath.Join(path, files[s]), source, items, progress); err != nil {
			return err
		}
	}
	return nil
}

// losslessName returns a file's name, with an extension that keeps every value if its own does not.
func losslessName(s Source) string {
	name := filepath.Base(s.Path)
	k, extension := kindOf(name)
	stem := name[:len(name)-len(extension)]
	switch {
	case headerOf[zarr.Image](s.Detail) != nil && k == nil:
		return name + ".zarr"
	case k == nil && s.Detail != nil: // a folder of planes
		return name + ".tif"
	case k == nil:
		return name + ".png" // an unreadable file's blank
	case slices.Contains([]string{".tif", ".png", ".npy", ".pgm", ".nii", ".nrrd", ".mrc", ".zarr"}, k.extension) && extension != ".stk" && extension != ".pbm":
		return name
	case k.form != imageForm:
		return stem + ".csv"
	case s.Stack || k.extension == ".tif" || k.extension == ".idx":
		return stem + ".tif"
	}
	return stem + ".png"
}

// orderedNames names a file for each source. If those names would collide, be hidden,
// or be read in another order, all are numbered.
func orderedNames(sources []Source, name func(Source) string) []string {
	files, seen, plain := make([]string, len(sources)), map[string]bool{}, true
	for s, source := range sources {
		files[s] = name(source)
		folded := strings.ToLower(files[s]) // as on macOS and Windows
		plain = plain && !seen[folded] && !names.Hidden(files[s]) && (s == 0 || names.Compare(files[s-1], files[s]) < 0)
		seen[folded] = true
	}
	for s := 0; s < len(files) && !plain; s++ {
		files[s] = fmt.Sprintf("%0*d_%s", len(strconv.Itoa(len(files)-1)), s, files[s])
	}
	return files
}

// writeSource writes the items that correspond to a source as one file.
func writeSource(ctx context.Context, path string, s Source, items item.Collection, progress rounds.Progress) error {
	k, _ := kindOf(path)
	each := func(use func(i int, it item.Item) error) error {
		read := func(i int) (item.Item, error) { return items.Item(s.First + i) }
		return parallel.Ordered(ctx, s.Count, read, func(i int, it item.Item) error {
			progress.Report(writingLabel, s.First+i+1, items.Len())
			return use(s.First+i, it)
		})
	}
	switch {
	case !k.writable():
		return CanWrite(path)
	case k.writeSeries != nil:
		return k.writeSeries(path, seriesOf(s, items, each), s.Detail)
	case k.extension == ".npy":
		return writeArray(path, s, items, each)
	case s.Count > 1 && k.writeAll == nil:
		return fmt.Errorf("%s can hold one item and there are %d; name a .tif, an .npy or a folder", path, s.Count)
	}
	var all item.List
	err := each(func(_ int, it item.Item) error {
		if m := it.Image; m != nil && k.writeAll == nil && (m.Type != raster.Uint8 && m.Type != raster.Uint16 || m.Slices > 1 || m.Channels > 1 && !m.RGB && !m.Alpha) {
			return fmt.Errorf("%s cannot hold %s of %v; name a .tif", path, plural(m.Planes(), "plane"), m.Type)
		}
		all = append(all, it)
		return nil
	})
	if err != nil {
		return err
	}
	return k.writeFile(path, all)
}

// A stream hands items to use, in order.
type stream func(use func(i int, it item.Item) error) error

// create makes a file and fills it.
func create(path string, fill func(*os.File) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// seriesOf returns the images that a stream has for a source, placed as the source is unless they say otherwise.
func seriesOf(s Source, items item.Collection, each stream) stack.Series {
	own, _ := s.Detail.(arrayDetail)
	series := stack.Series{Count: s.Count, Sections: own.sections, ToWorld: own.array.ToWorld}
	if r, ok := s.Detail.(*tiff.Reader); ok {
		series.Sections, series.ToWorld = r.Axes().IsVolume() && !r.MaybeTime && len(r.Series()) == 1, r.ToWorld()
	}
	series.Each = func(use func(*raster.Image) error) error {
		return each(func(i int, it item.Item) error {
			if it.Image == nil {
				return fmt.Errorf("%s is %s, which a stack of images cannot hold", items.Name(i), it.Form())
			}
			return use(it.Image)
		})
	}
	return series
}

// writeArray writes an array that has an axis for the items only if the source has.
func writeArray(path string, s Source, items item.Collection, each stream) error {
	return create(path, func(file *os.File) error {
		var leading []int
		if s.Stack {
			leading = []int{s.Count}
		}
		own, _ := s.Detail.(arrayDetail)
		array := arrayWriter{out: file, leading: leading, planar: own.grid.C > 1}
		return each(func(i int, it item.Item) error { return array.add(items.Name(i), it) })
	})
}

// An arrayWriter writes items of one shape as an array with the leading axes before theirs.
type arrayWriter struct {
	out     io.Writer
	leading []int
	planar  bool // channels come before the rows, as in the source
	first   npy.Header
}

func (a *arrayWriter) add(name string, it item.Item) (err error) {
	h, raw := arrayOf(it, a.planar)
	switch {
	case len(raw) == 0:
		return fmt.Errorf("%s is %s, which makes no array", name, it.Form())
	case a.first.Shape == nil:
		a.first, err = h, npy.WriteHeader(a.out, h.Type, slices.Concat(a.leading, h.Shape)...)
	case h.Type != a.first.Type || !slices.Equal(h.Shape, a.first.Shape):
		return fmt.Errorf("%s is %v and the first item is %v; an array has one shape", name, h, a.first)
	}
	if err == nil {
		_, err = a.out.Write(raw)
	}
	return err
}
