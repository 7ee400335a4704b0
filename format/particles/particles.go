// Package particles reads and writes the point files of ShapeWorks: x, y and z on each line.
package particles

import (
	"errors"
	"io"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/internal/scan"
)

// Decode returns the points of a .particles file.
func Decode(data []byte) (bag.Bag, error) {
	s, points := scan.New(data), bag.Bag{Dim: 3}
	for s.More() {
		p := s.Point()
		points.Data = append(points.Data, p[:]...)
	}
	if s.Err() == nil && points.Len() == 0 {
		return bag.Bag{}, errors.New("the file has no points")
	}
	return points, s.Err()
}

// Encode writes the first three coordinates of each point. In 2-D, z is zero.
func Encode(w io.Writer, points bag.Bag) error {
	var out []byte
	points = points.Columns(3)
	for i := range points.Len() {
		out = scan.AppendRow(out, points.At(i))
	}
	_, err := w.Write(out)
	return err
}
