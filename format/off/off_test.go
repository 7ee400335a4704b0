package off_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/off"
)

const (
	vertices = "0 0 0\n0 1 0\n1 0 0\n0 0 1\n"
	faces    = "3 0 1 2\n3 0 2 3\n3 2 1 3\n3 1 0 3\n"
	plain    = "OFF\n4 4 0\n" + vertices + faces
)

var files = map[string]string{
	"plain":               plain,
	"no keyword":          "4 4\n" + vertices + faces,
	"counts on its line":  "OFF4 4 6 # note\n" + vertices + faces,
	"colours":             "# note\nCOFF\n\n4 4 0\n" + strings.ReplaceAll(vertices+faces, "\n", " 0.5 1 1\n"),
	"BOM and CR LF":       "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
	"CR":                  strings.ReplaceAll(plain, "\n", "\r"),
	"NaN, unused, sliver": "OFF\n6 6 0\n" + vertices + "nan 0 0\n5 5 5\n3 0 1 4\n3 1 1 5\n" + faces,
}

func TestDecode(t *testing.T) {
	meshtest.AreTetrahedra(t, off.Decode, files)
	if it, _ := off.Decode([]byte(files["NaN, unused, sliver"])); it.Dropped != 2 {
		t.Errorf("dropped %d vertices, want 2", it.Dropped)
	}
	meshtest.RefusesCuts(t, off.Decode, plain, 0, len(plain)-1)
	meshtest.Refuses(t, off.Decode, map[string]string{
		"line 9: a face names vertex 4, but the file has 4, counted from 0 (face 3 of 4)": strings.Replace(plain, "2 1 3", "2 1 4", 1),
		"line 4: a coordinate is missing":                                                 strings.Replace(plain, "0 1 0", "0 1", 1),
		"cut off (vertex 1 of 99999999999)":                                               "OFF\n99999999999 1 0\n",
		"save the mesh as PLY":                                                            "OFF BINARY\n",
	})
}

// A fan from the first corner of this L would cover its notch.
func TestConcaveFacesKeepTheirArea(t *testing.T) {
	for first := range 6 {
		file := "OFF\n6 1 0\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0\n2 0 0\n6"
		for c := range 6 {
			file += fmt.Sprint(" ", (first+c)%6)
		}
		if it, err := off.Decode([]byte(file)); err != nil || it.Mesh.Area() != 3 {
			t.Errorf("from corner %d: %v, %v", first, it.Mesh, err)
		}
	}
}

func FuzzDecode(f *testing.F) { meshtest.Fuzz(f, off.Decode, files) }

func ExampleDecode() {
	it, err := off.Decode([]byte("OFF\n4 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n"))
	fmt.Println(it.Mesh.Faces, err)
	// Output: [[0 1 2] [0 2 3]] <nil>
}
