package format

import (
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
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/format/tps"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/item"
)

// CheckLandmarkPath returns an error unless [WriteLandmarks] knows the extension of path.
func CheckLandmarkPath(path string) error {
	known := []string{".npy", ".csv", ".tps", ".particles", ".mrk.json"}
	if _, extension := kindOf(path); !slices.Contains(known, extension) {
		return fmt.Errorf("%s: landmarks are written as %s", path, strings.Join(known, " "))
	}
	return nil
}

// WriteLandmarks writes the landmarks, or corresponding points, of every item, in the
// format that the extension of path names. It asks for them once each, in order.
//
// All must have one size, except that an item that failed has none: it is written as
// missing values. A .particles or .mrk.json file holds one item, so for many path becomes
// a folder of files named like the items, without those that failed.
func WriteLandmarks(path string, items item.Collection, points func(i int) (bag.Bag, error)) error {
	if err := CheckLandmarkPath(path); err != nil {
		return err
	}
	l, err := startLandmarks(items, points)
	if err != nil {
		return err
	}
	k, extension := kindOf(path)
	write := map[string]func(io.Writer) error{".npy": l.writeArray, ".csv": l.writeTable, ".tps": l.writeTPS}[extension]
	if write == nil {
		return l.writeEach(path, *k, extension)
	}
	return kind{writeAll: func(w io.Writer, _ item.Collection) error { return write(w) }}.writeFile(path, items)
}

// A landmarkStream yields landmarks whose size it knows from the first item that has any.
type landmarkStream struct {
	items   item.Collection
	points  func(i int) (bag.Bag, error)
	first   bag.Bag
	firstAt int
}

func startLandmarks(items item.Collection, points func(i int) (bag.Bag, error)) (l landmarkStream, err error) {
	l = landmarkStream{items: items, points: points}
	for ; l.firstAt < items.Len(); l.firstAt++ {
		if l.first, err = points(l.firstAt); err != nil || l.first.Len() > 0 {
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
	out := table.NewWriter(w, append([]string{"name", "landmark"}, axisNames(l.first.Dim)...)...)
	err := l.each(func(i int, points bag.Bag) error {
		name := l.items.Name(i)
		for p := range points.Len() {
			out.Row(name, p, points.At(p))
		}
		return nil
	})
	return errors.Join(err, out.Flush())
}

// writeTPS puts a picture's landmarks where tpsDig expects them, counting y from the bottom.
func (l landmarkStream) writeTPS(w io.Writer) error {
	short := names.Short(l.items)
	return l.each(func(i int, points bag.Bag) error {
		record := tps.Specimen{ID: short[i], Points: points}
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

func writeItemsAsTPS(w io.Writer, items item.Collection) error {
	l, err := startLandmarks(items, func(i int) (bag.Bag, error) {
		it, err := items.Item(i)
		return pointsOf(it), err
	})
	if err != nil {
		return err
	}
	return l.writeTPS(w)
}

func (l landmarkStream) writeEach(path string, k kind, extension string) error {
	if l.items.Len() == 1 {
		return k.writeFile(path, item.Bags(l.first))
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	short := names.Short(l.items)
	return l.each(func(i int, points bag.Bag) error {
		if !isAnyPlaced(points) {
			return nil
		}
		return k.writeFile(filepath.Join(path, short[i]+extension), item.Bags(points))
	})
}

func isAnyPlaced(points bag.Bag) bool {
	return slices.ContainsFunc(points.Data, func(v float64) bool { return !math.IsNaN(v) })
}
