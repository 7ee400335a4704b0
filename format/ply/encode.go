package ply

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/congeal/congeal/format/internal/surface"
	"github.com/congeal/congeal/mesh"
)

// Paint is what to store with each vertex. Either part may be nil.
type Paint struct {
	Colours [][3]uint8 // red, green, blue
	Scalars []float64  // stored as "quality", which MeshLab and ParaView can colour by
}

// Encode writes m as binary PLY. A mesh without faces is a point set.
func Encode(w io.Writer, m *mesh.Mesh, paint Paint) error {
	n := len(m.Vertices)
	if paint.Colours != nil && len(paint.Colours) != n || paint.Scalars != nil && len(paint.Scalars) != n {
		return fmt.Errorf("%d colours and %d scalars for %d vertices", len(paint.Colours), len(paint.Scalars), n)
	}
	out := fmt.Appendf(nil, "ply\nformat binary_little_endian 1.0\ncomment %s\nelement vertex %d\n", surface.Space, n)
	declare := func(kind, names string) {
		for name := range strings.FieldsSeq(names) {
			out = fmt.Appendf(out, "property %s %s\n", kind, name)
		}
	}
	declare("double", "x y z")
	if paint.Colours != nil {
		declare("uchar", "red green blue")
	}
	if paint.Scalars != nil {
		declare("float", "quality")
	}
	out = fmt.Appendf(out, "element face %d\nproperty list uchar int vertex_indices\nend_header\n", len(m.Faces))
	for i, v := range m.Vertices {
		for _, x := range v {
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(x))
		}
		if paint.Colours != nil {
			out = append(out, paint.Colours[i][:]...)
		}
		if paint.Scalars != nil {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(paint.Scalars[i])))
		}
	}
	for _, f := range m.Faces {
		out = append(out, 3)
		for _, corner := range f {
			out = binary.LittleEndian.AppendUint32(out, uint32(corner))
		}
	}
	_, err := w.Write(out)
	return err
}
