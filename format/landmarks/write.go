package landmarks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/particles"
	"github.com/congeal/congeal/format/slicer"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/format/tps"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/output"
	"github.com/congeal/congeal/item"
)

// CheckPath returns an error unless [Write] knows the extension of path.
func CheckPath(path string) error {
	known := []string{".npy", ".csv", ".tps", ".particles", ".mrk.json"}
	if extension, _ := names.Extension(filepath.Clean(path)); !slices.Contains(known, extension) {
		return fmt.Errorf("%s: landmarks are written as %s", path, strings.Join(known, " "))
	}
	return nil
}

// Write writes the landmarks, or corresponding points, of every item, in the format that the extension
// of path names. It asks for them once each, in order. The labels name the landmarks, and may be nil.
//
// All must have one size, except that an item that failed has none: it is written as
// missing values. A .particles or .mrk.json file holds one item, so for many path becomes
// a folder of files named like the items, without those that failed.
func Write(path string, items item.Collection, labels []string, points func(i int) (bag.Bag, error)) error {
	if err := CheckPath(path); err != nil {
		return err
	}
	l, err := startLandmarks(items, labels, points)
	if err != nil {
		return err
	}
	extension, _ := names.Extension(filepath.Clean(path))
	if items.Len() == 1 || extension != ".particles" && extension != ".mrk.json" {
		return output.Create(path, func(w io.Writer) error { return l.encode(w, extension) })
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	short := names.Short(items)
	return l.each(func(i int, points bag.Bag) error {
		if !isAnyPlaced(points) {
			return nil
		}
		return output.Create(filepath.Join(path, short[i]+extension), func(w io.Writer) error { return l.encodeOne(w, extension, points) })
	})
}

// Encode is [Write] to a stream, which for .particles and .mrk.json takes the first item alone.
func Encode(w io.Writer, extension string, items item.Collection, labels []string, points func(i int) (bag.Bag, error)) error {
	l, err := startLandmarks(items, labels, points)
	if err = cmp.Or(CheckPath(extension), err); err != nil {
		return err
	}
	return l.encode(w, extension)
}

func (l landmarkStream) encode(w io.Writer, extension string) error {
	switch extension {
	case ".npy":
		return l.writeArray(w)
	case ".csv":
		return l.writeTable(w)
	case ".tps":
		return l.writeTPS(w)
	}
	return l.encodeOne(w, extension, l.first)
}

func (l landmarkStream) encodeOne(w io.Writer, extension string, points bag.Bag) error {
	switch {
	case points.Dim > 3:
		return fmt.Errorf("points in %d-D cannot be written as %s", points.Dim, extension)
	case extension == ".particles":
		return particles.Encode(w, points)
	}
	return slicer.EncodeMarkups(w, points, l.labels)
}

// A landmarkStream yields landmarks whose size it knows from the first item that has any.
type landmarkStream struct {
	items   item.Collection
	points  func(i int) (bag.Bag, error)
	labels  []string
	first   bag.Bag
	firstAt int
}

func startLandmarks(items item.Collection, labels []string, points func(i int) (bag.Bag, error)) (l landmarkStream, err error) {
	l = landmarkStream{items: items, labels: labels, points: points}
	for ; l.firstAt < items.Len(); l.firstAt++ {
		if l.first, err = points(l.firstAt); err != nil || l.first.Len() > 0 {
			if err == nil && labels != nil && len(labels) != l.first.Len() {
				err = fmt.Errorf("%d names for %d landmarks", len(labels), l.first.Len())
			}
			return l, err
		}
	}
	return l, errors.New("no item has landmarks to write")
}

func (l landmarkStream) each(visit func(i int, points bag.Bag) error) (err error) {
	for i := 0; i < l.items.Len() && err == nil; i++ {
		var points bag.Bag
		if i == l.firstAt {
			points = l.first
		} else if i > l.firstAt {
			if points, err = l.points(i); err != nil {
				return err
			}
		}
		if points.Len() == 0 {
			points = unplaced(l.first.Len(), l.first.Dim)
		}
		if points.Len() != l.first.Len() || points.Dim != l.first.Dim {
			return fmt.Errorf("%s has %d points in %d-D, but %s has %d in %d-D",
				l.items.Name(i), points.Len(), points.Dim, l.items.Name(l.firstAt), l.first.Len(), l.first.Dim)
		}
		err = visit(i, points)
	}
	return err
}

func (l landmarkStream) writeArray(w io.Writer) error {
	out := npy.NewWriter[float64](w, l.items.Len(), l.first.Len(), l.first.Dim)
	if err := l.each(func(_ int, points bag.Bag) error { return out.Write(points.Data) }); err != nil {
		return err
	}
	return out.Close()
}

func (l landmarkStream) writeTable(w io.Writer) error {
	out := table.NewWriter(w, append([]string{"name", "landmark"}, table.AxisNames(l.first.Dim)...)...)
	// The column must tell the landmarks apart, so names that repeat give way to numbers.
	_, distinct := numbered(l.labels)
	named := distinct == l.first.Len() && !slices.Contains(l.labels, "")
	err := l.each(func(i int, points bag.Bag) error {
		name := l.items.Name(i)
		for p := range points.Len() {
			if named {
				out.Row(name, l.labels[p], points.At(p))
			} else {
				out.Row(name, p, points.At(p))
			}
		}
		return nil
	})
	return errors.Join(err, out.Flush())
}

// writeTPS puts a picture's landmarks where tpsDig expects them, counting y from the bottom.
func (l landmarkStream) writeTPS(w io.Writer) error {
	ids := names.IDs(l.items)
	return l.each(func(i int, points bag.Bag) error {
		record := tps.Specimen{ID: names.Valid(ids[i]), Points: points}
		if points.Dim == 2 && isAnyPlaced(points) {
			it, err := l.items.Item(i)
			if err != nil {
				return err
			}
			if it.Image != nil {
				record.Image, record.Points = l.items.Name(i), upsideDown(points, it.Image.H)
			}
		}
		return tps.Encode(w, record)
	})
}

func isAnyPlaced(points bag.Bag) bool {
	return slices.ContainsFunc(points.Data, func(v float64) bool { return !math.IsNaN(v) })
}
