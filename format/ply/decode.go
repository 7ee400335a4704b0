// Package ply reads and writes the Stanford polygon format.
package ply

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/internal/surface"
	"github.com/congeal/congeal/item"
)

type element struct {
	name       string
	count      int
	properties []property
}

type property struct {
	name          string
	length, value scan.Type // length is set for a list
}

type decoder struct {
	*scan.Scanner
	surface.Builder
	encoding scan.Encoding
	elements []element
	vertices int
}

// Decode returns the mesh in a PLY file, as text or in either byte order, or a
// point set if it has no faces. Other elements and properties are passed over.
func Decode(data []byte) (item.Item, error) {
	d := decoder{Scanner: scan.New(data)}
	d.header()
	for _, e := range d.elements {
		switch {
		case d.Err() != nil || len(e.properties) == 0 || e.count == 0:
		case e.name == "vertex":
			d.readVertices(e)
		case e.name == "face" || e.name == "tristrips":
			d.readFaces(e)
		default:
			d.records(e, func(_ int, p property) { d.skip(p) })
		}
	}
	if len(d.Vertices) != d.vertices {
		d.Fail("the header must declare one vertex element, with x, y and z")
	}
	return d.Finish(d.Scanner)
}

func (d *decoder) header() {
	if !strings.EqualFold(string(d.Word()), "ply") {
		d.Fail("not a PLY file")
	}
	for d.Err() == nil {
		switch string(d.Word()) {
		case "format":
			d.readFormat()
		case "element":
			e := element{name: string(d.Word()), count: d.Count()}
			if e.name == "vertex" {
				d.vertices = e.count
			}
			d.elements = append(d.elements, e)
		case "property":
			d.readProperty()
		case "end_header":
			d.Line()
			return
		}
		d.Builder.Comment(d.SkipLine())
	}
}

func (d *decoder) readFormat() {
	name := string(d.Word())
	found := slices.Index([]string{scan.Text: "ascii", scan.LittleEndian: "binary_little_endian", scan.BigEndian: "binary_big_endian"}, name)
	if found < 0 {
		d.Fail("unknown format %.30q", name)
	}
	d.encoding = scan.Encoding(found)
}

func (d *decoder) readProperty() {
	if len(d.elements) == 0 {
		d.Fail("a property comes before any element")
		return
	}
	var p property
	if d.More() && d.Accept("list") {
		p.length = d.readType()
	}
	p.value, p.name = d.readType(), string(d.Word())
	e := &d.elements[len(d.elements)-1]
	e.properties = append(e.properties, p)
}

func (d *decoder) readType() scan.Type {
	name := string(d.Word())
	t := scan.TypeNamed(name)
	if t == 0 {
		d.Fail("unknown type %.30q", name)
	}
	return t
}

// records calls read for each property of each record, until there is an error.
func (d *decoder) records(e element, read func(column int, p property)) {
	for i := 0; i < e.count && d.Err() == nil; i++ {
		for column, p := range e.properties {
			read(column, p)
		}
		d.Within(e.name, i, e.count)
	}
}

func (d *decoder) skip(p property) {
	n := 1
	if p.length != 0 {
		n = d.Whole(d.encoding, p.length)
	}
	d.Skip(d.encoding, p.value, n)
}

func (d *decoder) readVertices(e element) {
	axes := make([]int, len(e.properties)) // by column; negative for other properties
	var offsets [3]int
	var types [3]scan.Type
	stride, fixed := 0, d.encoding != scan.Text
	for column, p := range e.properties {
		axis := slices.Index([]string{"x", "y", "z"}, strings.ToLower(p.name))
		if p.length != 0 {
			axis, fixed = -1, false
		}
		if axes[column] = axis; axis >= 0 {
			offsets[axis], types[axis] = stride, p.value
		}
		stride += p.value.Size()
	}
	if slices.Contains(types[:], 0) {
		d.Fail("the vertices lack x, y or z")
		return
	}
	d.Vertices = make([][3]float64, 0, d.Room(e.count, 3))
	if fixed && e.count <= len(d.Rest())/stride {
		for record := range slices.Chunk(d.Bytes(e.count, stride), stride) {
			d.Vertices = append(d.Vertices, [3]float64{
				d.encoding.Decode(types[0], record[offsets[0]:]),
				d.encoding.Decode(types[1], record[offsets[1]:]),
				d.encoding.Decode(types[2], record[offsets[2]:]),
			})
		}
		return
	}
	d.records(e, func(column int, p property) {
		if column == 0 {
			d.Vertices = append(d.Vertices, [3]float64{})
		}
		if axis := axes[column]; axis >= 0 {
			d.Vertices[len(d.Vertices)-1][axis] = d.Number(d.encoding, p.value)
		} else {
			d.skip(p)
		}
	})
}

func (d *decoder) readFaces(e element) {
	indices := slices.IndexFunc(e.properties, func(p property) bool {
		return p.length != 0 && (p.name == "vertex_indices" || p.name == "vertex_index")
	})
	if indices < 0 {
		d.Fail("the faces lack vertex_indices")
		return
	}
	d.Triangles = slices.Grow(d.Triangles, d.Room(e.count, 4))
	add, strips := d.Face, e.name == "tristrips"
	if strips {
		add = d.Strip
	}
	var corners []int32
	d.records(e, func(column int, p property) {
		if column != indices {
			d.skip(p)
			return
		}
		if !strips && d.quickTriangle(p) {
			return
		}
		n := d.Whole(d.encoding, p.length)
		if n < 0 {
			d.Fail("a face has %d corners", n)
		}
		for corners = corners[:0]; n > 0 && d.Err() == nil; n-- {
			if index := d.Whole(d.encoding, p.value); index == -1 && strips {
				add(corners)
				corners = corners[:0]
			} else {
				corners = append(corners, surface.Corner(d.Scanner, index, d.vertices))
			}
		}
		add(corners)
	})
}

// quickTriangle reads a face in the layout of nearly all binary files, or reports false.
func (d *decoder) quickTriangle(p property) bool {
	const size = 1 + 3*4
	rest := d.Rest()
	if d.encoding != scan.LittleEndian || p.length != scan.Uint8 || p.value != scan.Int32 && p.value != scan.Uint32 || len(rest) < size || rest[0] != 3 {
		return false
	}
	var face [3]int32
	for c := range face {
		face[c] = int32(binary.LittleEndian.Uint32(rest[1+4*c:]))
		if face[c] < 0 || int(face[c]) >= d.vertices {
			return false
		}
	}
	d.Bytes(1, size)
	d.Triangles = append(d.Triangles, face)
	return true
}
