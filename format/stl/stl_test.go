package stl_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/stl"
	"github.com/congeal/congeal/mesh"
)

func packed(title string, m *mesh.Mesh) string {
	var file strings.Builder
	fmt.Fprintf(&file, "%-80s%s", title, meshtest.Binary(binary.LittleEndian, uint32(len(m.Faces))))
	for _, f := range m.Faces {
		facet := make([]float32, 3, 12)
		for _, v := range f {
			facet = append(facet, float32(m.Vertices[v][0]), float32(m.Vertices[v][1]), float32(m.Vertices[v][2]))
		}
		file.WriteString(meshtest.Binary(binary.LittleEndian, facet, uint16(0)))
	}
	return file.String()
}

func text() string {
	file, m := "solid vertex test\n", meshtest.Tetrahedron()
	for _, f := range m.Faces {
		file += "facet normal 0 0 0\n outer loop\n"
		for _, v := range f {
			file += fmt.Sprintf("  vertex %e %e %e\n", m.Vertices[v][0], m.Vertices[v][1], m.Vertices[v][2])
		}
		file += " endloop\nendfacet\n"
	}
	return file + "endsolid"
}

var files = map[string]string{
	"text":                  text(),
	"capitals":              strings.ToUpper(text()),
	"negative zero":         strings.Replace(text(), "vertex 0", "vertex -0", 2),
	"two solids":            strings.Replace(text(), "endfacet\n", "endfacet\nendsolid a\nsolid b\n", 1),
	"binary":                packed("scan", meshtest.Tetrahedron()),
	"binary titled as text": packed("solid scan", meshtest.Tetrahedron()),
}

func TestDecode(t *testing.T) {
	meshtest.AreTetrahedra(t, stl.Decode, files)
	for _, name := range []string{"text", "binary", "binary titled as text"} {
		meshtest.RefusesCuts(t, stl.Decode, files[name], 0, len(files[name]))
	}
	meshtest.Refuses(t, stl.Decode, map[string]string{"byte 200: the file is cut off (triangle 3 of 4)": files["binary"][:200]})
}

func TestWeldsALargeMesh(t *testing.T) {
	sheet := meshtest.Sheet()
	sheet.Faces = sheet.Faces[:2*316*20]
	it, err := stl.Decode([]byte(packed("", sheet)))
	if err != nil || len(it.Mesh.Vertices) != 317*21 || len(it.Mesh.Rim()) != 2*(316+20) {
		t.Errorf("%d vertices, %v", len(it.Mesh.Vertices), err)
	}
}

func FuzzDecode(f *testing.F) { meshtest.Fuzz(f, stl.Decode, files) }

func BenchmarkDecode(b *testing.B) {
	meshtest.Benchmark(b, stl.Decode, func(w io.Writer, m *mesh.Mesh) error {
		_, err := io.WriteString(w, packed("", m))
		return err
	})
}

func ExampleDecode() {
	it, err := stl.Decode([]byte("solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n"))
	fmt.Println(it.Mesh.Area(), err)
	// Output: 1 <nil>
}
