// Package obj reads and writes Wavefront OBJ meshes.
package obj

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/internal/surface"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
)

type decoder struct {
	*scan.Scanner
	surface.Builder
	corners []int32
	// A face may come before its vertices, so the highest one named is checked at the end.
	highest   int
	highestAt scan.Scanner
}

// Decode returns all the objects in an OBJ file as one mesh, with the vertices
// in the file's order, or a point set if it has no faces.
func Decode(data []byte) (item.Item, error) {
	d := decoder{Scanner: scan.New(data)}
	for d.More() {
		switch string(d.Word()) {
		case "v":
			d.Scanner.Comment = '#'
			d.Vertices = append(d.Vertices, d.Point())
		case "f":
			d.Scanner.Comment = '#'
			d.readFace()
		default:
			d.Builder.Comment(d.SkipLine())
		}
		d.Scanner.Comment = 0 // comments between statements are read, for the axes
		d.SkipLine()
	}
	if d.Err() == nil && d.highest > len(d.Vertices) {
		d.Scanner = &d.highestAt
		d.missing(d.highest)
	}
	return d.Finish(d.Scanner)
}

func (d *decoder) missing(index int) {
	d.Fail("a face names vertex %d, but the file has %d, counted from 1", index, len(d.Vertices))
}

func (d *decoder) readFace() {
	for d.corners = d.corners[:0]; d.MoreOnLine(); {
		if d.Accept("\\") { // the statement goes on
			d.Line()
			continue
		}
		index := d.Int()
		if tail := d.Tail(); len(tail) > 0 && tail[0] != '/' {
			d.Fail("\"%d%.20s\" is not a corner", index, tail)
		}
		switch {
		case index == 0 || index < -len(d.Vertices) || index > math.MaxInt32:
			d.missing(index)
			return
		case index < 0:
			index += len(d.Vertices) + 1
		case index > max(d.highest, len(d.Vertices)):
			d.highest, d.highestAt = index, *d.Scanner
		}
		d.corners = append(d.corners, int32(index-1))
	}
	if len(d.corners) < 3 {
		d.Expect("corner")
	}
	d.Face(d.corners)
}

// Encode writes m as OBJ. A mesh without faces is a point set.
func Encode(w io.Writer, m *mesh.Mesh) error {
	out := fmt.Appendf(nil, "# %s\n", surface.Space)
	for _, v := range m.Vertices {
		out = scan.AppendRow(append(out, "v "...), v[:])
	}
	for _, f := range m.Faces {
		out = append(out, 'f')
		for _, corner := range f {
			out = strconv.AppendInt(append(out, ' '), int64(corner)+1, 10)
		}
		out = append(out, '\n')
	}
	_, err := w.Write(out)
	return err
}
