package mesh

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// Coarsened returns m with about count vertices, by merging those in each cell of a grid that face
// one way, so the sides of a thin wall stay apart. It is for a quick look: small holes may close.
func (m *Mesh) Coarsened(count int) *Mesh {
	if len(m.Vertices) <= count {
		return m
	}
	// A surface at a slant crosses half as many cells again as its area would fill.
	for cell := math.Sqrt(1.6 * m.Area() / float64(count)); ; cell *= 2 {
		if coarse := m.clustered(cell); len(coarse.Vertices) <= 2*count {
			return coarse
		}
	}
}

func (m *Mesh) clustered(cell float64) *Mesh {
	coarse, cells := new(Mesh), map[[4]int64]int32{}
	owner, members := make([]int32, len(m.Vertices)), []float64{}
	normals, facings := m.Normals(), []r3.Vec{}
	for i, v := range m.Vertices {
		var key [4]int64
		for d := range v {
			if cell > 0 {
				key[d] = int64(math.Floor(v[d] / cell))
			}
		}
		at, seen := cells[key]
		if seen && r3.Dot(facings[at], vec(normals[i])) < 0 {
			key[3] = 1
			at, seen = cells[key]
		}
		if !seen {
			facings = append(facings, r3.Vec{})
			at = int32(len(members))
			cells[key], members, coarse.Vertices = at, append(members, 0), append(coarse.Vertices, v)
		}
		owner[i], facings[at] = at, r3.Add(facings[at], vec(normals[i]))
		members[at]++
		for d := range v {
			coarse.Vertices[at][d] += (v[d] - coarse.Vertices[at][d]) / members[at]
		}
	}
	for _, f := range m.Faces {
		if a, b, c := owner[f[0]], owner[f[1]], owner[f[2]]; a != b && b != c && a != c {
			coarse.Faces = append(coarse.Faces, [3]int32{a, b, c})
		}
	}
	return coarse
}

// Compacted returns m without the vertices that no face uses.
func (m *Mesh) Compacted() *Mesh {
	compact, renamed := &Mesh{Vertices: make([][3]float64, 0, len(m.Vertices)), Faces: slices.Clone(m.Faces)}, make([]int32, len(m.Vertices)) // one more than the new index
	for f, face := range m.Faces {
		for k, v := range face {
			if renamed[v] == 0 {
				compact.Vertices = append(compact.Vertices, m.Vertices[v])
				renamed[v] = int32(len(compact.Vertices))
			}
			compact.Faces[f][k] = renamed[v] - 1
		}
	}
	return compact
}
