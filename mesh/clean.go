package mesh

import "slices"

// speck is the share of the largest piece's area below which a loose piece is debris.
const speck = 0.01

// Cleaned returns m as a shape model wants it: joined along seams where vertices
// are repeated, without loose specks, and with all faces wound outward. It shares
// what needs no change, and may have unused vertices.
func (m *Mesh) Cleaned() *Mesh {
	odd := m.oddVertices()
	if joined := m.welded(odd); joined != m {
		m, odd = joined, joined.oddVertices()
	}
	return m.withoutSpecks().outward(odd)
}

// welded joins the vertices on open edges that are at exactly one place.
func (m *Mesh) welded(odd []uint32) *Mesh {
	first := map[[3]float64]int32{}
	var twin []int32 // one more than the vertex to use instead, or 0
	for v := range odd {
		if odd[v] == 0 {
			continue
		}
		earlier, repeated := first[m.Vertices[v]]
		if !repeated {
			first[m.Vertices[v]] = int32(v)
			continue
		}
		if twin == nil {
			twin = make([]int32, len(m.Vertices))
		}
		twin[v] = earlier + 1
	}
	if twin == nil {
		return m
	}
	joined := &Mesh{Vertices: m.Vertices, Faces: make([][3]int32, 0, len(m.Faces))}
	for _, face := range m.Faces {
		for k, v := range face {
			if twin[v] > 0 {
				face[k] = twin[v] - 1
			}
		}
		if face[0] != face[1] && face[1] != face[2] && face[2] != face[0] {
			joined.Faces = append(joined.Faces, face)
		}
	}
	return joined
}

func (m *Mesh) withoutSpecks() *Mesh {
	piece, count := m.pieces()
	if count <= 1 {
		return m
	}
	areas := make([]float64, count)
	for f, face := range m.Faces {
		areas[piece[face[0]]] += length(areaVector(m.corners(f)))
	}
	least := speck * slices.Max(areas)
	if !slices.ContainsFunc(areas, func(area float64) bool { return area > 0 && area < least }) {
		return m
	}
	kept := slices.DeleteFunc(slices.Clone(m.Faces), func(face [3]int32) bool { return areas[piece[face[0]]] < least })
	return &Mesh{Vertices: m.Vertices, Faces: kept}
}

// pieces numbers the connected pieces, and returns that of each vertex.
func (m *Mesh) pieces() (piece []int32, count int32) {
	piece = make([]int32, len(m.Vertices)) // at first, a lower vertex of the same piece
	for v := range piece {
		piece[v] = int32(v)
	}
	root := func(v int32) int32 {
		for piece[v] != v {
			piece[v] = piece[piece[v]]
			v = piece[v]
		}
		return v
	}
	for _, f := range m.Faces {
		a, b, c := root(f[0]), root(f[1]), root(f[2])
		lowest := min(a, b, c)
		piece[a], piece[b], piece[c] = lowest, lowest, lowest
	}
	for v, lower := range piece {
		if int(lower) == v {
			piece[v] = count
			count++
		} else {
			piece[v] = piece[lower]
		}
	}
	return piece, count
}
