package format

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/congeal/congeal/format/internal/voxels"
	"github.com/congeal/congeal/format/mrc"
	"github.com/congeal/congeal/format/nifti"
	"github.com/congeal/congeal/format/nrrd"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/format/zarr"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/output"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/raster"
)

func openNIfTI(f *file) (contents, error) {
	own, err := f.parse(nifti.Open)
	if err != nil {
		return contents{}, err
	}
	return f.volumeContents(own.Array, own)
}

func openNRRD(f *file) (contents, error) {
	own, err := f.parse(nrrd.Open)
	if err != nil {
		return contents{}, err
	}
	return f.volumeContents(own.Array, own)
}

func openMRC(f *file) (contents, error) {
	own, err := f.parse(mrc.Open)
	if extension, _ := names.Extension(f.path); errors.Is(err, mrc.ErrNotMRC) && !strings.HasPrefix(extension, ".mrc") {
		err = clutter{err}
	}
	if err != nil {
		return contents{}, err
	}
	return f.imageContents(own.Array, own, f.axes.Given())
}

func openZarr(f *file) (contents, error) {
	own, err := zarr.Open(os.DirFS(f.path))
	if err != nil {
		return contents{}, err
	}
	return f.imageContents(own.Array, own, f.axes.Given())
}

// An arrayDetail is the [Source.Detail] of a file that stores an array.
type arrayDetail struct {
	header   any // in its format's own type
	array    stack.Array
	grid     stack.Grid
	sections bool // the items are the slices of one volume
}

// imageContents returns the images in an array. With whole, slices that have no time axis are one volume.
func (f *file) imageContents(a stack.Array, header any, whole bool) (contents, error) {
	all, err := stack.NewReader(a, f.axes)
	if err != nil {
		return contents{}, err
	}
	f.handles.add(all)
	p := &planes{Grid: all.Grid}
	p.images = func(whole bool) (contents, error) {
		r, l := all, all.Layout()
		if !whole {
			r = all.Sliced()
		}
		read := func(t int) (item.Item, error) {
			m, err := r.Image(t)
			return item.Item{Image: m}, err
		}
		if l.RGB {
			l.Channels = r.C
		}
		return contents{
			count: r.T, form: imageForm, item: read, note: describeAxes(p.Grid, l.Channels, whole, a.Note),
			detail: arrayDetail{header, a, p.Grid, r.Z < p.Z}, planes: p,
		}, nil
	}
	return p.images(whole)
}

// volumeContents returns the volumes in an array: as images if those are asked for, and otherwise as the surfaces of their objects.
func (f *file) volumeContents(a stack.Array, header any) (contents, error) {
	c, err := f.imageContents(a, header, true)
	if err != nil || f.As == Images || f.As == Clips || c.planes.Z == 1 && (c.count > 1 || !strings.Contains(a.Axes, "Z")) {
		return c, err
	}
	labels, err := parseLabels(f.Label, header)
	volume := c.item
	c.form, c.note = meshForm, a.Note
	c.item = func(t int) (item.Item, error) {
		it, err := volume(t)
		if err != nil {
			return it, err
		}
		var mask mesh.Mask
		if labels == nil {
			mask, err = voxels.Object(it.Image, a.Labels)
		} else {
			mask, err = voxels.Select(it.Image, labels)
		}
		if err != nil {
			return item.Item{}, err
		}
		surface, err := mesh.Isosurface(mask)
		return item.Item{Mesh: surface}, err
	}
	return c, err
}

// parseLabels reads [Options.Label]: numbers, or the names of the segments in a file's header.
func parseLabels(text string, header any) (labels []voxels.Label, err error) {
	segment := func(string) (layer, label int, known []string) { return 0, -1, nil }
	if own, ok := header.(*nrrd.File); ok {
		segment = own.Segment
	}
	if layer, label, _ := segment(text); label >= 0 { // a name may have commas
		return []voxels.Label{{Value: float64(label), Layer: layer}}, nil
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		word = strings.TrimSpace(word)
		layer, label, known := segment(word)
		switch value, err := strconv.ParseFloat(word, 64); {
		case label >= 0:
			labels = append(labels, voxels.Label{Value: float64(label), Layer: layer})
		case err == nil:
			labels = append(labels, voxels.Label{Value: value, Layer: -1})
		case known != nil:
			return nil, fmt.Errorf("no segment is named %q; it has %q", word, known)
		default:
			return nil, fmt.Errorf("--label %s: the file does not name its labels, so give a number", word)
		}
	}
	return labels, nil
}

// keepLabel returns the mask, of 0 and 255, of the labels in an image. A palette's indices are its labels.
func keepLabel(m *raster.Image, text string, detail any) (*raster.Image, error) {
	own, _ := detail.(arrayDetail)
	labels, err := parseLabels(text, own.header)
	if err != nil {
		return nil, err
	}
	mask := raster.NewImage(raster.Layout{W: m.W, H: m.H, Slices: m.Slices})
	if mask.ToWorld = m.ToWorld; m.Indexed != nil && len(m.Indexed.Pix) == len(mask.Data) {
		m = &raster.Image{Layout: mask.Layout, Data: m.Indexed.Pix}
	} else if m.RGB {
		return nil, errors.New("--label needs one number at each pixel, and this is a colour image")
	}
	found, err := voxels.Select(m, labels)
	for i, inside := range found.Inside {
		if inside {
			mask.Data[i] = 255
		}
	}
	return mask, err
}

// headerOf returns the header that a [Source.Detail] holds, if it is of the given type.
func headerOf[T any](detail any) *T {
	own, _ := detail.(arrayDetail)
	header, _ := own.header.(*T)
	return header
}

func writeNIfTI(path string, s stack.Series, like any) error {
	return output.Create(path, func(w io.Writer) error {
		if extension, _ := names.Extension(path); extension == ".nii" {
			return nifti.Write(w, s, headerOf[nifti.File](like))
		}
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		return errors.Join(nifti.Write(packed, s, headerOf[nifti.File](like)), packed.Close())
	})
}

func writeNRRD(path string, s stack.Series, like any) error {
	return output.Create(path, func(w io.Writer) error { return nrrd.Write(w, s, headerOf[nrrd.File](like)) })
}

func writeMRC(path string, s stack.Series, like any) error {
	return create(path, func(file *os.File) error { return mrc.Write(file, s, headerOf[mrc.File](like)) })
}

func writeZarr(path string, s stack.Series, like any) error {
	if err := os.Mkdir(path, 0o777); err != nil { // chunks of an earlier image must not show through
		return err
	}
	return zarr.Write(path, s, headerOf[zarr.Image](like))
}
