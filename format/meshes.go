package format

import (
	"fmt"
	"io"

	"github.com/congeal/congeal/format/ply"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
)

func plainPLY(w io.Writer, m *mesh.Mesh) error { return ply.Encode(w, m, ply.Paint{}) }

// decoding makes a kind's reader of a function that needs the whole file.
func decoding(decode func([]byte) (item.Item, error)) func(*file) (item.Item, error) {
	return func(f *file) (item.Item, error) {
		data, err := f.bytes()
		if err != nil {
			return item.Item{}, err
		}
		return decode(data)
	}
}

// encodingMesh makes a kind's writer that takes meshes, and point sets as meshes without faces.
func encodingMesh(encode func(io.Writer, *mesh.Mesh) error) func(io.Writer, item.Item) error {
	return func(w io.Writer, it item.Item) error {
		if it.Mesh != nil {
			return encode(w, it.Mesh)
		}
		if it.Points.Len() == 0 || it.Points.Dim > 3 {
			return fmt.Errorf("%s cannot be written as a mesh", it.Form())
		}
		vertices := make([][3]float64, it.Points.Len())
		for i := range vertices {
			copy(vertices[i][:], it.Points.At(i))
		}
		return encode(w, &mesh.Mesh{Vertices: vertices})
	}
}
