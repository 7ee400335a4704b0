// Package off reads Geomview's Object File Format, as text.
package off

import (
	"bytes"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/internal/surface"
	"github.com/congeal/congeal/item"
)

// Decode returns the mesh in an OFF file, or a point set if it has no faces.
// Colours, normals and texture coordinates are passed over.
func Decode(data []byte) (item.Item, error) {
	s := scan.New(data)
	s.Comment = '#'
	vertices, faces := header(s)
	b := surface.Builder{
		Vertices:  make([][3]float64, 0, s.Room(vertices, len("0 0 0\n"))),
		Triangles: make([][3]int32, 0, s.Room(faces, len("3 0 1 2\n"))),
	}
	for i := 0; i < vertices && s.Err() == nil; i++ {
		s.More()
		b.Vertices = append(b.Vertices, s.Point())
		s.SkipLine()
		s.Within("vertex", i, vertices)
	}
	var corners []int32
	for i := 0; i < faces && s.Err() == nil; i++ {
		corners = corners[:0]
		for n := s.Count(); len(corners) < n && s.Err() == nil; {
			s.Expect("corner")
			corners = append(corners, surface.Corner(s, s.Count(), vertices))
		}
		b.Face(corners)
		s.SkipLine()
		s.Within("face", i, faces)
	}
	return b.Finish(s)
}

// header reads the counts after the keyword, which is optional and may touch the first of them.
func header(s *scan.Scanner) (vertices, faces int) {
	s.More()
	for _, prefix := range []string{"ST", "C", "N", "OFF"} {
		s.Accept(prefix)
	}
	s.More()
	if rest := s.Rest(); bytes.HasPrefix(rest, []byte("BINARY")) || bytes.HasPrefix(rest, []byte("4OFF")) || bytes.HasPrefix(rest, []byte("nOFF")) {
		s.Fail("only OFF as text in three dimensions is read; save the mesh as PLY")
	}
	vertices, faces = s.Count(), s.Count()
	s.SkipLine()
	return vertices, faces
}
