package mesh

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// An edge runs from one vertex to another.
type edge [2]int32

func (e edge) reversed() edge { return edge{e[1], e[0]} }

func edges(face [3]int32) [3]edge {
	return [3]edge{{face[0], face[1]}, {face[1], face[2]}, {face[2], face[0]}}
}

// outward returns m with neighbouring faces wound alike and normals that on the
// whole point away from its centre. Files often have them otherwise, above all
// after mirroring. A sheet too flat to have an outside keeps its side.
func (m *Mesh) outward(odd []uint32) *Mesh {
	if _, consistent := m.rim(odd); !consistent {
		m = m.woundAlike()
	}
	return m.facingOut(flatSheet)
}

// flatSheet is the bulge below which an open sheet has no clear outside. A hemisphere's is 0.6.
const flatSheet = 0.05

func (m *Mesh) facingOut(flat float64) *Mesh {
	var all bulge
	for f := range m.Faces {
		all.add(m, f)
	}
	if all.inward(flat) {
		return m.TurnedOver()
	}
	return m
}

// Rim returns the edges that have a face on one side only, in the direction of that face's winding.
func (m *Mesh) Rim() [][2]int32 {
	rim, _ := m.rim(m.oddVertices())
	return rim
}

// rim also reports whether no two faces run the same way along an edge.
func (m *Mesh) rim(odd []uint32) (rim [][2]int32, consistent bool) {
	var suspects []edge
	uses := map[edge]int{}
	for _, f := range m.Faces {
		if odd[f[0]]|odd[f[1]] == 0 {
			continue
		}
		for _, e := range edges(f) {
			if odd[e[0]] != 0 && odd[e[1]] != 0 {
				suspects = append(suspects, e)
				uses[e]++
			}
		}
	}
	consistent = true
	for _, e := range suspects {
		if uses[e.reversed()] == 0 {
			rim, consistent = append(rim, e), consistent && uses[e] == 1
		}
	}
	return rim, consistent
}

// oddVertices returns a checksum that is zero at ordinary vertices, around which every
// neighbour comes once before and once after. That leaves few edges to look up.
func (m *Mesh) oddVertices() []uint32 {
	scramble := func(v int32) uint32 {
		return uint32((uint64(v) + 1) * (uint64(v) + 0x9e3779b9) * 0x9e3779b97f4a7c15 >> 32)
	}
	odd := make([]uint32, len(m.Vertices))
	for _, f := range m.Faces {
		a, b, c := scramble(f[0]), scramble(f[1]), scramble(f[2])
		odd[f[0]] += b - c
		odd[f[1]] += c - a
		odd[f[2]] += a - b
	}
	return odd
}

// woundAlike spreads a winding over each connected piece, and turns the piece outward.
func (m *Mesh) woundAlike() *Mesh {
	around, wound := m.facesAround(), &Mesh{Vertices: m.Vertices, Faces: slices.Clone(m.Faces)}
	turn := func(f int32) { wound.Faces[f][1], wound.Faces[f][2] = wound.Faces[f][2], wound.Faces[f][1] }
	seen := make([]bool, len(m.Faces))
	for first := range m.Faces {
		if seen[first] {
			continue
		}
		seen[first] = true
		piece, shape := []int32{int32(first)}, bulge{}
		for k := 0; k < len(piece); k++ {
			shape.add(wound, int(piece[k]))
			for _, e := range edges(wound.Faces[piece[k]]) {
				// The end with fewer faces keeps a fan around one vertex from costing its square.
				near := around.of(e[0])
				if other := around.of(e[1]); len(other) < len(near) {
					near = other
				}
				for _, f := range near {
					sides := edges(wound.Faces[f])
					clash := slices.Contains(sides[:], e)
					if seen[f] || !clash && !slices.Contains(sides[:], e.reversed()) {
						continue
					}
					if seen[f], piece = true, append(piece, f); clash {
						turn(f)
					}
				}
			}
		}
		if shape.inward(0) {
			for _, f := range piece {
				turn(f)
			}
		}
	}
	return wound
}

// A bulge sums what the flux of x - centroid through a set of faces needs.
type bulge struct {
	area, flux             float64
	origin, centre, normal r3.Vec
}

func (b *bulge) add(m *Mesh, face int) {
	p, q, r := m.corners(face)
	if b.area == 0 {
		b.origin = p
	}
	n, middle := areaVector(p, q, r), r3.Sub(r3.Scale(1.0/3, r3.Add(p, r3.Add(q, r))), b.origin)
	area := length(n)
	b.area, b.flux = b.area+area, b.flux+r3.Dot(n, middle)
	b.centre, b.normal = r3.Add(b.centre, r3.Scale(area, middle)), r3.Add(b.normal, n)
}

func (b *bulge) inward(flat float64) bool {
	// The bound shrinks with the opening: a closed surface's flux is exact, however thin it is.
	return b.flux-r3.Dot(b.normal, b.centre)/b.area < -flat*length(b.normal)*math.Sqrt(b.area/2)
}

// lists holds a list of indices for each vertex.
type lists struct{ start, items []int32 }

func (l lists) of(v int32) []int32 { return l.items[l.start[v]:l.start[v+1]] }

func (m *Mesh) facesAround() lists {
	start := make([]int32, len(m.Vertices)+2)
	for _, face := range m.Faces {
		for _, v := range face {
			start[v+2]++
		}
	}
	for v := 2; v < len(start); v++ {
		start[v] += start[v-1]
	}
	items := make([]int32, 3*len(m.Faces))
	for f, face := range m.Faces {
		for _, v := range face {
			items[start[v+1]] = int32(f)
			start[v+1]++
		}
	}
	return lists{start, items}
}
