// Package meshtest holds what the tests of all mesh formats share.
package meshtest

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/internal/voxels"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/raster"
)

// A Decoder reads one format.
type Decoder = func([]byte) (item.Item, error)

// Tetrahedron returns the corner of the unit cube, wound outward.
func Tetrahedron() *mesh.Mesh {
	return &mesh.Mesh{
		Vertices: [][3]float64{{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
		Faces:    [][3]int32{{0, 1, 2}, {0, 2, 3}, {2, 1, 3}, {1, 0, 3}},
	}
}

// AreTetrahedra checks that each file holds just [Tetrahedron].
func AreTetrahedra(t *testing.T, decode Decoder, files map[string]string) {
	t.Helper()
	for name, file := range files {
		if it, err := decode([]byte(file)); err != nil || !reflect.DeepEqual(it.Mesh, Tetrahedron()) {
			t.Errorf("%s: got %+v, %v", name, it.Mesh, err)
		}
	}
}

// Refuses checks that each file gets an error with the text that it is listed under.
func Refuses[T any](t *testing.T, decode func([]byte) (T, error), files map[string]string) {
	t.Helper()
	for want, file := range files {
		if _, err := decode([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// RefusesCuts checks that a file cut anywhere from one offset to before another is refused.
func RefusesCuts(t *testing.T, decode Decoder, file string, from, to int) {
	t.Helper()
	for size := from; size < to; size++ {
		if it, err := decode([]byte(file[:size])); err == nil {
			t.Errorf("cut to %d of %d bytes, it is read as %s", size, len(file), it.Form())
		}
	}
}

// RoundTrips checks that a mesh and a point set come back to the bit.
func RoundTrips(t *testing.T, decode Decoder, encode func(io.Writer, *mesh.Mesh) error) {
	t.Helper()
	again := func(m *mesh.Mesh) item.Item {
		var file bytes.Buffer
		if err := encode(&file, m); err != nil {
			t.Fatal(err)
		}
		it, err := decode(file.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		return it
	}
	m := Tetrahedron()
	m.Vertices[1] = [3]float64{math.Pi * 1e-9, -665187.522077, 1.0 / 3}
	if got := again(m).Mesh; !reflect.DeepEqual(got, m) {
		t.Errorf("got %v, want %v", got, m)
	}
	if got := again(&mesh.Mesh{Vertices: m.Vertices}).Points; got.Len() != 4 || !slices.Equal(got.At(1), m.Vertices[1][:]) {
		t.Errorf("got the points %v", got)
	}
}

// Fuzz checks that whatever is read has only finite vertices, and faces that use just those.
func Fuzz(f *testing.F, decode Decoder, seeds map[string]string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		it, err := decode(data)
		if err != nil {
			return
		}
		coordinates := it.Points.Data
		if it.Mesh != nil {
			used := make([]bool, len(it.Mesh.Vertices))
			for _, face := range it.Mesh.Faces {
				for _, v := range face {
					used[v], coordinates = true, append(coordinates, it.Mesh.Vertices[v][:]...)
				}
			}
			if slices.Contains(used, false) {
				t.Error("a vertex is unused")
			}
		}
		if len(coordinates) == 0 || slices.ContainsFunc(coordinates, func(v float64) bool { return math.IsNaN(v - v) }) {
			t.Errorf("read the coordinates %v", coordinates)
		}
	})
}

// Sheet returns a wavy square of about 100,000 vertices, with the digits that scanners give.
func Sheet() *mesh.Mesh {
	const side = 317
	m := new(mesh.Mesh)
	for v := range int32(side * side) {
		x, y := float64(v%side), float64(v/side)
		m.Vertices = append(m.Vertices, [3]float64{x * 123457 / 1e6, y * 123457 / 1e6, math.Round(1e6*math.Sin(x*y/999)) / 1e6})
		if x > 0 && y > 0 {
			m.Faces = append(m.Faces, [3]int32{v, v - 1, v - side}, [3]int32{v - 1, v - side - 1, v - side})
		}
	}
	return m
}

// Benchmark decodes a file that holds [Sheet].
func Benchmark(b *testing.B, decode Decoder, encode func(io.Writer, *mesh.Mesh) error) {
	var file bytes.Buffer
	if err := encode(&file, Sheet()); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(file.Len()))
	for b.Loop() {
		if _, err := decode(file.Bytes()); err != nil {
			b.Fatal(err)
		}
	}
}

// Binary returns values in a byte order, as part of a file.
func Binary(order binary.ByteOrder, values ...any) string {
	var out []byte
	for _, v := range values {
		var err error
		if out, err = binary.Append(out, order, v); err != nil {
			panic(err)
		}
	}
	return string(out)
}

// Gzip returns data compressed.
func Gzip(data string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, data) // memory does not fail
	_ = w.Close()
	return out.String()
}

// Masks makes a decoder of segmentations from a format's function that opens an array.
func Masks(open func(*io.SectionReader) (stack.Array, error)) func([]byte) (mesh.Mask, error) {
	return func(data []byte) (mesh.Mask, error) {
		a, m, err := FirstImage(open, data)
		if err != nil {
			return mesh.Mask{}, err
		}
		return voxels.Object(m, a.Labels)
	}
}

// FirstImage returns the array in a file, and its first time point.
func FirstImage(open func(*io.SectionReader) (stack.Array, error), data []byte) (stack.Array, *raster.Image, error) {
	a, err := open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err != nil {
		return a, nil, err
	}
	r, err := stack.NewReader(a, stack.Override{})
	if err != nil {
		return a, nil, err
	}
	defer r.Close()
	m, err := r.Image(0)
	return a, m, err
}

// FuzzVolume checks that whatever volume is read has a closed surface, or axes that are refused.
func FuzzVolume(f *testing.F, decode func([]byte) (mesh.Mask, error), seeds map[string]string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if mask, err := decode(data); err == nil {
			if m, err := mesh.Isosurface(mask); err == nil && (len(m.Faces) == 0 || len(m.Rim()) > 0) {
				t.Errorf("%v has an open surface", mask)
			}
		}
	})
}
