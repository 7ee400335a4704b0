// Package vtk reads and writes meshes in VTK's legacy format.
package vtk

import (
	"bytes"
	"strings"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/internal/surface"
	"github.com/congeal/congeal/item"
)

type decoder struct {
	*scan.Scanner
	surface.Builder
	encoding scan.Encoding
	cells    [][]int32 // of an unstructured grid, until their types are read
}

// Decode returns the mesh in a legacy VTK file of any version, as text or binary:
// polydata's polygons and strips, or an unstructured grid's surface cells and the
// boundary of its solid ones. A file with neither is a point set.
func Decode(data []byte) (item.Item, error) {
	d := decoder{Scanner: scan.New(data)}
	d.header()
	for d.More() {
		if !d.section() {
			break
		}
	}
	if len(d.cells) > 0 {
		d.Fail("the file is cut off before CELL_TYPES")
	}
	return d.Finish(d.Scanner)
}

func (d *decoder) keyword() string { return strings.ToUpper(string(d.Word())) }

func (d *decoder) header() {
	if d.More(); !bytes.Contains(bytes.ToLower(d.Line()), []byte("vtk datafile")) {
		d.Fail("not a legacy VTK file")
	}
	d.Builder.Comment(d.Line())
	switch word := d.keyword(); word {
	case "BINARY":
		d.encoding = scan.BigEndian
	case "ASCII":
	default:
		d.Fail("%.20q is neither ASCII nor BINARY", word)
	}
	d.Word()
	if kind := d.keyword(); kind != "POLYDATA" && kind != "UNSTRUCTURED_GRID" {
		d.Fail("the data set is %.30q, not POLYDATA or UNSTRUCTURED_GRID; save a volume as NRRD or NIfTI", kind)
	}
}

// section reads one part of the file, and reports whether more geometry may follow.
func (d *decoder) section() bool {
	switch word := d.keyword(); word {
	case "POINTS":
		d.readPoints()
	case "POLYGONS":
		d.readCells(d.Face)
	case "TRIANGLE_STRIPS":
		d.readCells(d.Strip)
	case "VERTICES", "LINES":
		d.readCells(func([]int32) {})
	case "CELLS":
		d.readCells(func(corners []int32) { d.cells = append(d.cells, append([]int32(nil), corners...)) })
	case "CELL_TYPES":
		d.readCellTypes()
	case "FIELD":
		d.skipField()
	case "METADATA":
		d.skipMetadata()
	case "POINT_DATA", "CELL_DATA":
		return false
	default:
		d.Fail("unknown section %.20q", word)
	}
	return true
}

// readType reads the type that ends a section's first line.
func (d *decoder) readType() scan.Type {
	name := string(d.Word())
	t := scan.TypeNamed(name)
	if t == 0 {
		d.Fail("unknown type %.30q", name)
	}
	d.startData()
	return t
}

// startData moves to the next line, where binary numbers begin.
func (d *decoder) startData() {
	if d.encoding != scan.Text {
		d.Line()
	}
}

func (d *decoder) readPoints() {
	if d.Vertices != nil {
		d.Fail("POINTS comes twice")
		return
	}
	n, t := d.Count(), d.readType()
	d.Vertices = make([][3]float64, 0, d.Room(n, 3))
	for i := 0; i < n && d.Err() == nil; i++ {
		d.Vertices = append(d.Vertices, [3]float64{d.Number(d.encoding, t), d.Number(d.encoding, t), d.Number(d.encoding, t)})
		d.Within("vertex", i, n)
	}
}

// readCells reads lists of corners: each after its length or, from version 5,
// all their offsets and then all the corners.
func (d *decoder) readCells(add func(corners []int32)) {
	n := d.Count()
	d.Count()
	d.startData()
	t := scan.Int32
	size := func(int) int { return d.Whole(d.encoding, t) }
	if d.encoding == scan.Text {
		d.More()
	}
	if d.Accept("OFFSETS") {
		t = d.readType()
		offsets := make([]int, 0, d.Room(n, 1))
		for len(offsets) < n && d.Err() == nil {
			offsets = append(offsets, d.Whole(d.encoding, t))
		}
		d.passMetadata()
		if d.keyword() != "CONNECTIVITY" {
			d.Fail("CONNECTIVITY must follow OFFSETS")
		}
		n, t = n-1, d.readType()
		size = func(i int) int { return offsets[i+1] - offsets[i] }
	}
	var corners []int32
	for i := 0; i < n && d.Err() == nil; i++ {
		count := size(i)
		if count < 0 {
			d.Fail("a face has %d corners", count)
		}
		for corners = corners[:0]; len(corners) < count && d.Err() == nil; {
			corners = append(corners, surface.Corner(d.Scanner, d.Whole(d.encoding, t), len(d.Vertices)))
		}
		add(corners)
		d.Within("cell", i, n)
	}
}

func (d *decoder) skipField() {
	d.Word()
	for arrays := d.Count(); arrays > 0 && d.Err() == nil; arrays-- {
		if d.keyword() == "NULL_ARRAY" {
			continue
		}
		n := min(d.Count(), 1<<31) * min(d.Count(), 1<<31)
		if d.More() && d.Accept("string") {
			d.skipStrings(n)
		} else {
			d.Skip(d.encoding, d.readType(), n)
		}
		d.passMetadata()
	}
}

// skipStrings passes n lines or, in binary, n strings that each follow their
// length, whose top two bits say whether it takes 8, 4, 2 or 1 bytes.
func (d *decoder) skipStrings(n int) {
	for d.Line(); n > 0 && len(d.Rest()) > 0; n-- {
		if d.encoding == scan.Text {
			d.Line()
			continue
		}
		size := 8 >> (d.Rest()[0] >> 6)
		length := d.Whole(d.encoding, [...]scan.Type{1: scan.Uint8, 2: scan.Uint16, 4: scan.Uint32, 8: scan.Uint64}[size])
		d.Bytes(length&(1<<(8*size-2)-1), 1)
	}
}

func (d *decoder) passMetadata() {
	if d.More() && d.Accept("METADATA") {
		d.skipMetadata()
	}
}

// skipMetadata passes a block that ends at an empty line.
func (d *decoder) skipMetadata() {
	d.Line()
	for line := d.Line(); len(bytes.TrimSpace(line)) > 0; {
		line = d.Line()
	}
}
