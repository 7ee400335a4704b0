package vtk_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/vtk"
)

const (
	start    = "# vtk DataFile Version 3.0\n\nASCII\nDATASET "
	points   = "POINTS 4 float\n0 0 0 0 1 0\n1 0 0 0 0 1\n"
	cells    = " 4 16\n3 0 1 2\n3 0 2 3\n3 2 1 3\n3 1 0 3\n"
	metadata = "METADATA\nINFORMATION 1\nNAME L2_NORM_RANGE LOCATION vtkDataArray\nDATA 2 0 1\n\n"
)

var files = map[string]string{
	"polygons": start + "POLYDATA\n" + points + "LINES 1 3\n2 0 1\nPOLYGONS" + cells + "POINT_DATA 4\nanything",
	"grid":     start + "UNSTRUCTURED_GRID\n" + points + "CELLS" + cells + "CELL_TYPES 4\n5 5 7 6\n",
	"field":    start + "POLYDATA\nFIELD f 2\nName 1 2 string\na%20b\n\nTime 1 1 double\n0.5\n" + metadata + points + "POLYGONS" + cells,
	"version 5": start + "POLYDATA\n" + points + metadata +
		"POLYGONS 5 12\nOFFSETS vtktypeint64\n0 3 6 9 12\nCONNECTIVITY vtktypeint64\n0 1 2 0 2 3 2 1 3 1 0 3\n",
	"version 5, binary": "# vtk DataFile Version 5.1\nSPACE=RAS\nBINARY\nDATASET POLYDATA\nFIELD f 1\nName 1 1 string\n\xc2ab\nPOINTS 4 float\n" +
		meshtest.Binary(binary.BigEndian, []float32{0, 0, 0, 0, -1, 0, -1, 0, 0, 0, 0, 1}) + "\nPOLYGONS 5 12\nOFFSETS vtktypeint64\n" +
		meshtest.Binary(binary.BigEndian, []int64{0, 3, 6, 9, 12}) + "\nCONNECTIVITY vtktypeint32\n" +
		meshtest.Binary(binary.BigEndian, meshtest.Tetrahedron().Faces),
}

func TestDecode(t *testing.T) {
	meshtest.AreTetrahedra(t, vtk.Decode, files)
	for _, name := range []string{"grid", "version 5", "version 5, binary"} {
		file := strings.TrimSuffix(files[name], "\n")
		meshtest.RefusesCuts(t, vtk.Decode, file, 1+max(strings.Index(file, "CELLS"), strings.Index(file, "POLYGONS")), len(file))
	}
	meshtest.Refuses(t, vtk.Decode, map[string]string{
		"line 12: a face names vertex 8": strings.Replace(files["polygons"], "0 2 3", "0 2 8", 1),
		"NRRD or NIfTI":                  start + "STRUCTURED_POINTS\n",
		"a cell of type 22":              strings.Replace(files["grid"], "7 6", "7 22", 1),
		"not a legacy VTK file":          "<VTKFile>",
	})
}

func TestSolidCellsGiveTheirOutwardBoundary(t *testing.T) {
	const cube = "UNSTRUCTURED_GRID\nPOINTS 8 int\n0 0 0 1 0 0 1 1 0 0 1 0 0 0 1 1 0 1 1 1 1 0 1 1\nCELLS "
	for cells, want := range map[string]struct{ faces, volume float64 }{
		"1 5 4 0 1 3 4 CELL_TYPES 1 10":                       {4, 1.0 / 6},
		"1 9 8 0 1 3 2 4 5 7 6 CELL_TYPES 1 11":               {12, 1},
		"1 9 8 0 1 2 3 4 5 6 7 CELL_TYPES 1 12":               {12, 1},
		"2 14 6 0 3 1 4 7 5 6 1 3 2 5 7 6 CELL_TYPES 2 13 13": {12, 1},
		"1 6 5 0 1 2 3 4 CELL_TYPES 1 14":                     {6, 1.0 / 3},
		"2 12 5 4 5 7 6 6 5 4 4 4 4 4 CELL_TYPES 2 6 2":       {2, 1.0 / 3},
	} {
		it, err := vtk.Decode([]byte(start + cube + cells))
		if err != nil {
			t.Fatal(err)
		}
		volume := 0.0
		for _, f := range it.Mesh.Faces {
			a, b, c := it.Mesh.Vertices[f[0]], it.Mesh.Vertices[f[1]], it.Mesh.Vertices[f[2]]
			for d := range 3 {
				volume += a[d] * (b[(d+1)%3]*c[(d+2)%3] - b[(d+2)%3]*c[(d+1)%3]) / 6
			}
		}
		if float64(len(it.Mesh.Faces)) != want.faces || math.Abs(volume-want.volume) > 1e-12 {
			t.Errorf("%s: %d faces enclose %v", cells, len(it.Mesh.Faces), volume)
		}
	}
}

func TestEncode(t *testing.T) { meshtest.RoundTrips(t, vtk.Decode, vtk.Encode) }

func FuzzDecode(f *testing.F) { meshtest.Fuzz(f, vtk.Decode, files) }

func BenchmarkDecode(b *testing.B) { meshtest.Benchmark(b, vtk.Decode, vtk.Encode) }

func Example() {
	it, err := vtk.Decode([]byte("# vtk DataFile Version 3.0\ntitle\nASCII\nDATASET POLYDATA\nPOINTS 3 float\n0 0 0 2 0 0 0 1 0\nPOLYGONS 1 4\n3 0 1 2\n"))
	if err != nil {
		panic(err)
	}
	var file bytes.Buffer
	fmt.Println(it.Mesh.Area(), vtk.Encode(&file, it.Mesh))
	// Output: 1 <nil>
}
