package obj_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/obj"
)

const (
	vertices = "v 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 0 1\n"
	faces    = "f 1 2 3\nf 1 3 4\nf 3 2 4\nf 2 1 4\n"
)

var files = map[string]string{
	"plain":       vertices + faces,
	"faces first": faces + vertices,
	"dressed":     "mtllib a b.mtl\no v\n" + strings.ReplaceAll(vertices, "\n", " .1 .2 .3 # f\r\nvt 0 0\r\n") + "f 1/1 2/2 3/3\nf 1//1 3//1 4//1 # x\nf -2/1/1 -3/1/1 -1/1/1\nf 2 1 \\\n 4",
	"RAS":         "# 3D Slicer output. SPACE=RAS\n" + strings.ReplaceAll(vertices, "1 0", "-1,0 0") + faces,
}

func TestDecode(t *testing.T) {
	meshtest.AreTetrahedra(t, obj.Decode, files)
	meshtest.Refuses(t, obj.Decode, map[string]string{
		"line 6: a face names vertex 5, but the file has 4": vertices + strings.Replace(faces, "3 4", "3 5", 1),
		"line 5: a face names vertex 0":                     vertices + "f 0 1 2\n",
		"line 5: a face names vertex -5":                    vertices + "f -5 1 2\n",
		"line 5: the file is cut off":                       vertices + "f 1 2",
		"line 2: the file is cut off":                       vertices[:12],
		`line 1: "x" is not a number`:                       "v 1 x 2\n",
		"no finite vertices":                                "\x7fELF",
	})
}

func TestEncode(t *testing.T) { meshtest.RoundTrips(t, obj.Decode, obj.Encode) }

func FuzzDecode(f *testing.F) { meshtest.Fuzz(f, obj.Decode, files) }

func BenchmarkDecode(b *testing.B) { meshtest.Benchmark(b, obj.Decode, obj.Encode) }

func ExampleDecode() {
	it, err := obj.Decode([]byte("v 0 0 0\nv 1 0 0\nv 9 9 9\nv 0 1 0\nf 1 2 4\n"))
	fmt.Println(it.Mesh.Faces, it.Dropped, err)
	// Output: [[0 1 2]] 1 <nil>
}
