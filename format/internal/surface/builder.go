// Package surface turns the vertices and polygons of a mesh file into a clean
// item, and holds what the mesh writers share.
package surface

import (
	"bytes"
	"errors"
	"math"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
)

// Space is the comment by which 3D Slicer knows the axes of a mesh that we write.
const Space = "SPACE=LPS"

// A Builder gathers a file's vertices and faces, in either order.
type Builder struct {
	Vertices  [][3]float64
	Triangles [][3]int32

	polygons []polygon
	corners  []int32
	ras      bool
}

// A polygon has more than three corners. It holds a fan of triangles until the
// vertices are all known.
type polygon struct{ firstTriangle, firstCorner, size int }

// Comment takes note of the axes that 3D Slicer names in a header.
func (b *Builder) Comment(text []byte) { b.ras = b.ras || bytes.Contains(text, []byte("SPACE=RAS")) }

// Corner returns index as a corner of a face, and fails s unless it is one of count vertices.
func Corner(s *scan.Scanner, index, count int) int32 {
	if index < 0 || index >= min(count, math.MaxInt32) {
		s.Fail("a face names vertex %d, but the file has %d, counted from 0", index, count)
		return 0
	}
	return int32(index)
}

// Face adds a polygon. One of fewer than three corners adds nothing.
func (b *Builder) Face(corners []int32) {
	if len(corners) > 3 && len(corners) <= maxClipped {
		b.polygons = append(b.polygons, polygon{len(b.Triangles), len(b.corners), len(corners)})
		b.corners = append(b.corners, corners...)
	}
	for i := 2; i < len(corners); i++ {
		b.Triangles = append(b.Triangles, [3]int32{corners[0], corners[i-1], corners[i]})
	}
}

// Strip adds a strip of triangles, which all turn the way of the first.
func (b *Builder) Strip(corners []int32) {
	for i := 2; i < len(corners); i++ {
		b.Triangles = append(b.Triangles, [3]int32{corners[i-2+i%2], corners[i-1-i%2], corners[i]})
	}
}

// Finish returns the scanner's error if it has one, and otherwise [Builder.Item].
func (b *Builder) Finish(s *scan.Scanner) (item.Item, error) {
	if s.Err() != nil {
		return item.Item{}, s.Err()
	}
	return b.Item()
}

// Item returns the mesh in LPS axes, without non-finite or unused vertices, or
// a point set if no face was given. It uses up the builder.
func (b *Builder) Item() (item.Item, error) {
	for _, p := range b.polygons {
		clipEars(b.Triangles[p.firstTriangle:][:p.size-2], b.corners[p.firstCorner:][:p.size], b.Vertices)
	}
	keep := make([]bool, len(b.Vertices))
	for i := range b.Vertices {
		v := &b.Vertices[i]
		keep[i] = v[0]*0+v[1]*0+v[2]*0 == 0
		if b.ras {
			v[0], v[1] = -v[0], -v[1]
		}
	}
	if len(b.Triangles) == 0 {
		return b.points(keep)
	}
	return b.mesh(keep)
}

func (b *Builder) points(finite []bool) (item.Item, error) {
	points := bag.Bag{Dim: 3, Data: make([]float64, 0, 3*len(b.Vertices))}
	for i, v := range b.Vertices {
		if finite[i] {
			points.Data = append(points.Data, v[:]...)
		}
	}
	if points.Len() == 0 {
		return item.Item{}, errors.New("the file has no finite vertices")
	}
	return item.Item{Points: points, Dropped: len(b.Vertices) - points.Len()}, nil
}

func (b *Builder) mesh(finite []bool) (item.Item, error) {
	used := make([]bool, len(b.Vertices))
	faces := b.Triangles[:0]
	for _, f := range b.Triangles {
		if finite[f[0]] && finite[f[1]] && finite[f[2]] && f[0] != f[1] && f[1] != f[2] && f[2] != f[0] {
			used[f[0]], used[f[1]], used[f[2]] = true, true, true
			faces = append(faces, f)
		}
	}
	if len(faces) == 0 {
		return item.Item{}, errors.New("no face has three distinct, finite corners")
	}
	renamed := make([]int32, len(b.Vertices))
	vertices := b.Vertices[:0]
	for i, v := range b.Vertices {
		if used[i] {
			renamed[i] = int32(len(vertices))
			vertices = append(vertices, v)
		}
	}
	dropped := len(b.Vertices) - len(vertices)
	if dropped > 0 {
		for i, f := range faces {
			faces[i] = [3]int32{renamed[f[0]], renamed[f[1]], renamed[f[2]]}
		}
	}
	return item.Item{Mesh: &mesh.Mesh{Vertices: vertices, Faces: faces}, Dropped: dropped}, nil
}
