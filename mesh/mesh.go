// Package mesh holds triangle meshes and the geometry that shape models need of them.
package mesh

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
)

// A Mesh is a triangulated surface, open or closed.
type Mesh struct {
	Vertices [][3]float64
	Faces    [][3]int32 // indices into Vertices
}

// Check reports a vertex that is not a usable number, or a face that names a missing
// vertex. The other methods assume that there is neither.
func (m *Mesh) Check() error {
	const largest = 1e60 // keeps fourth powers finite
	for v, p := range m.Vertices {
		if !(math.Abs(p[0])+math.Abs(p[1])+math.Abs(p[2]) <= largest) {
			return fmt.Errorf("vertex %d is at %v", v, p)
		}
	}
	for f, face := range m.Faces {
		if uint(max(uint32(face[0]), uint32(face[1]), uint32(face[2]))) >= uint(len(m.Vertices)) {
			return fmt.Errorf("face %d names vertices %v, but there are %d", f, face, len(m.Vertices))
		}
	}
	return nil
}

func vec(p [3]float64) r3.Vec   { return r3.Vec{X: p[0], Y: p[1], Z: p[2]} }
func array(v r3.Vec) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }

// unit returns v at length 1, or zero.
func unit(v r3.Vec) r3.Vec {
	return r3.Scale(1/max(length(v), math.SmallestNonzeroFloat64*0x1p52), v)
}

// length is r3.Norm without its slow guard against overflow.
func length(v r3.Vec) float64 { return math.Sqrt(r3.Norm2(v)) }

func (m *Mesh) vertex(i int32) r3.Vec {
	p := &m.Vertices[i]
	return r3.Vec{X: p[0], Y: p[1], Z: p[2]}
}

func (m *Mesh) corners(face int) (a, b, c r3.Vec) {
	f := &m.Faces[face]
	return m.vertex(f[0]), m.vertex(f[1]), m.vertex(f[2])
}

// areaVector returns a face's normal, at a length of twice its area.
func areaVector(a, b, c r3.Vec) r3.Vec { return r3.Cross(r3.Sub(b, a), r3.Sub(c, a)) }

// Area returns the summed area of the faces.
func (m *Mesh) Area() (area float64) {
	for f := range m.Faces {
		area += length(areaVector(m.corners(f))) / 2
	}
	return area
}

// Normals returns each vertex's unit normal: the mean of its faces', by area.
// A face's normal points to the side from which its corners run anticlockwise.
func (m *Mesh) Normals() [][3]float64 {
	normals := make([][3]float64, len(m.Vertices))
	for f, face := range m.Faces {
		n := areaVector(m.corners(f))
		for _, v := range face {
			sum := &normals[v]
			sum[0], sum[1], sum[2] = sum[0]+n.X, sum[1]+n.Y, sum[2]+n.Z
		}
	}
	for v, n := range normals {
		normals[v] = array(unit(vec(n)))
	}
	return normals
}

// Moved returns the image of m under t. Its normals stay on the same side, in a mirror image too.
func (m *Mesh) Moved(t group.Transform) *Mesh {
	moved := &Mesh{Vertices: make([][3]float64, len(m.Vertices)), Faces: m.Faces}
	for v, p := range m.Vertices {
		moved.Vertices[v] = t.Apply(p)
	}
	if t.Det() < 0 {
		return moved.TurnedOver()
	}
	return moved
}

// TurnedOver returns m with every face wound the other way.
func (m *Mesh) TurnedOver() *Mesh {
	turned := &Mesh{Vertices: m.Vertices, Faces: make([][3]int32, len(m.Faces))}
	for f, face := range m.Faces {
		turned.Faces[f] = [3]int32{face[0], face[2], face[1]}
	}
	return turned
}
