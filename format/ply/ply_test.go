package ply_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/ply"
	"github.com/congeal/congeal/mesh"
)

const (
	vertexHeader = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
	faceHeader   = "element face 4\nproperty list uchar int vertex_indices\n"
	vertices     = "0 0 0\n0 1 0\n1 0 0\n0 0 1\n"
	faces        = "3 0 1 2\n3 0 2 3\n3 2 1 3\n3 1 0 3\n"
	text         = "ply\nformat ascii 1.0\n"
)

func packed(name string, order binary.ByteOrder) string {
	file := "ply\nformat " + name + " 1.0\nelement vertex 4\nproperty short z\nproperty uchar red\nproperty double x\nproperty float y\n" + faceHeader + "end_header\n"
	for _, v := range meshtest.Tetrahedron().Vertices {
		file += meshtest.Binary(order, int16(v[2]), uint8(9), v[0], float32(v[1]))
	}
	for _, f := range meshtest.Tetrahedron().Faces {
		file += meshtest.Binary(order, uint8(3), f)
	}
	return file
}

var files = map[string]string{
	"text":          text + vertexHeader + faceHeader + "end_header\n" + vertices + faces,
	"faces first":   text + faceHeader + "element edge 1\nproperty list uchar int ends\n" + vertexHeader + "end_header\n" + faces + "2 0 1\n" + vertices,
	"textured":      text + vertexHeader + faceHeader + "property list uchar float texcoord\nend_header\n" + vertices + strings.ReplaceAll(faces, "\n", " 2 .5 .5\n"),
	"RAS":           text + "comment 3D Slicer output. SPACE=RAS\n" + vertexHeader + faceHeader + "end_header\n0 0 0\n0 -1 0\n-1 0 0\n0 0 1\n" + faces,
	"strips":        text + vertexHeader + "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" + vertices + "15 0 1 2 -1 0 2 3 -1 2 1 3 -1 1 0 3\n",
	"little-endian": packed("binary_little_endian", binary.LittleEndian),
	"big-endian":    packed("binary_big_endian", binary.BigEndian),
}

func TestDecode(t *testing.T) {
	meshtest.AreTetrahedra(t, ply.Decode, files)
	for _, file := range files {
		meshtest.RefusesCuts(t, ply.Decode, file, 0, len(strings.TrimSuffix(file, "\n"))-1)
	}
	little := files["little-endian"]
	meshtest.Refuses(t, ply.Decode, map[string]string{
		"line 15: a face names vertex 7":                                         strings.Replace(files["text"], "0 2 3", "0 2 7", 1),
		fmt.Sprintf("byte %d: a face names vertex 9", len(little)):               little[:len(little)-4] + "\x09\x00\x00\x00",
		fmt.Sprintf("byte %d: the file is cut off (face 4 of 4)", len(little)-1): little[:len(little)-1],
		"cut off (vertex 8 of 99999999999)":                                      strings.Replace(little, "vertex 4", "vertex 99999999999", 1),
		"lack x, y or z":                                                         strings.Replace(files["text"], "float y", "float u", 1),
		"not a PLY file":                                                         "solid",
	})
}

func encode(w io.Writer, m *mesh.Mesh) error { return ply.Encode(w, m, ply.Paint{}) }

func TestEncode(t *testing.T) {
	meshtest.RoundTrips(t, ply.Decode, encode)
	paint := ply.Paint{Colours: [][3]uint8{{1, 2, 3}, {}, {}, {}}, Scalars: []float64{0.5, 0, 0, 0}}
	meshtest.RoundTrips(t, ply.Decode, func(w io.Writer, m *mesh.Mesh) error { return ply.Encode(w, m, paint) })
	var file bytes.Buffer
	if err := ply.Encode(&file, meshtest.Tetrahedron(), paint); err != nil || !strings.Contains(file.String(), "\x01\x02\x03\x00\x00\x00\x3f") {
		t.Errorf("the paint is not in %q: %v", file.String(), err)
	}
	if ply.Encode(io.Discard, meshtest.Tetrahedron(), ply.Paint{Scalars: []float64{1}}) == nil {
		t.Error("took one scalar for four vertices")
	}
}

func FuzzDecode(f *testing.F) { meshtest.Fuzz(f, ply.Decode, files) }

func BenchmarkDecode(b *testing.B) { meshtest.Benchmark(b, ply.Decode, encode) }

func Example() {
	triangle := &mesh.Mesh{Vertices: [][3]float64{{0, 0, 0}, {2, 0, 0}, {0, 1, 0}}, Faces: [][3]int32{{0, 1, 2}}}
	var file bytes.Buffer
	if err := ply.Encode(&file, triangle, ply.Paint{Scalars: []float64{0, 0.5, 1}}); err != nil {
		panic(err)
	}
	it, err := ply.Decode(file.Bytes())
	fmt.Println(it.Mesh.Area(), err)
	// Output: 1 <nil>
}
