package vtk

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/congeal/congeal/format/internal/surface"
	"github.com/congeal/congeal/mesh"
)

// Encode writes m as binary polydata of version 3, which all readers open.
// A mesh without faces is a point set.
func Encode(w io.Writer, m *mesh.Mesh) error {
	out := fmt.Appendf(nil, "# vtk DataFile Version 3.0\n%s\nBINARY\nDATASET POLYDATA\nPOINTS %d double\n", surface.Space, len(m.Vertices))
	for _, v := range m.Vertices {
		for _, x := range v {
			out = binary.BigEndian.AppendUint64(out, math.Float64bits(x))
		}
	}
	cell := func(corners ...int32) {
		out = binary.BigEndian.AppendUint32(out, uint32(len(corners)))
		for _, corner := range corners {
			out = binary.BigEndian.AppendUint32(out, uint32(corner))
		}
	}
	if len(m.Faces) > 0 {
		out = fmt.Appendf(out, "\nPOLYGONS %d %d\n", len(m.Faces), 4*len(m.Faces))
		for _, f := range m.Faces {
			cell(f[:]...)
		}
	} else { // viewers draw only points that are cells
		out = fmt.Appendf(out, "\nVERTICES %d %d\n", len(m.Vertices), 2*len(m.Vertices))
		for i := range m.Vertices {
			cell(int32(i))
		}
	}
	_, err := w.Write(append(out, '\n'))
	return err
}
