package synth

import (
	"math"

	"github.com/congeal/congeal/mesh"
)

// Globe returns the image of a unit sphere with so many rings of twice as many vertices, wound outward.
func Globe(rings int, shape func(x, y, z float64) [3]float64) *mesh.Mesh {
	m, around := &mesh.Mesh{Vertices: [][3]float64{shape(1, 0, 0), shape(-1, 0, 0)}}, 2*rings
	at := func(ring, k int) int32 {
		if ring < 0 || ring == rings {
			return int32(min(ring+1, 1))
		}
		return int32(2 + ring*around + k%around)
	}
	for ring := -1; ring < rings; ring++ {
		for k := range around {
			if ring >= 0 {
				radius, x := math.Sincos(math.Pi * float64(ring+1) / float64(rings+1))
				z, y := math.Sincos(math.Pi * float64(k) / float64(rings))
				m.Vertices = append(m.Vertices, shape(x, radius*y, radius*z))
				m.Faces = append(m.Faces, [3]int32{at(ring, k), at(ring+1, k), at(ring, k+1)})
			}
			if ring < rings-1 {
				m.Faces = append(m.Faces, [3]int32{at(ring+1, k), at(ring+1, k+1), at(ring, k+1)})
			}
		}
	}
	return m
}

// Bone returns a long bone along x with unlike ends, bowed by bow, and as landmarks the tops of its four knobs.
func Bone(rings int, bow float64) (*mesh.Mesh, [][3]float64) {
	knobs := [][4]float64{{0.9, 0.436, 0, 0.45}, {-0.92, 0, 0.392, 0.3}, {-0.92, 0.34, -0.195, 0.2}, {0.5, 0, 0.866, 0.2}}
	shape := func(x, y, z float64) [3]float64 {
		width := 0.3 / math.Sqrt(1.06-x*x)
		for _, k := range knobs {
			width += k[3] / math.Hypot(k[1], k[2]) * math.Exp(-60*(x-k[0])*(x-k[0])-10*((y-k[1])*(y-k[1])+(z-k[2])*(z-k[2])))
		}
		return [3]float64{2.5 * x, width*y + bow*(1-x*x), width * z}
	}
	var tops [][3]float64
	for _, k := range knobs {
		tops = append(tops, shape(k[0], k[1], k[2]))
	}
	return Globe(rings, shape), tops
}

// Without returns m less the faces that have a corner which is to go.
func Without(m *mesh.Mesh, goes func(p [3]float64) bool) *mesh.Mesh {
	rest := &mesh.Mesh{Vertices: m.Vertices}
	for _, f := range m.Faces {
		if !goes(m.Vertices[f[0]]) && !goes(m.Vertices[f[1]]) && !goes(m.Vertices[f[2]]) {
			rest.Faces = append(rest.Faces, f)
		}
	}
	return rest.Compacted()
}
