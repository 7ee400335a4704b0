package mesh

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	// stiffness halves ripples about twenty edges long, and removes shorter ones.
	stiffness = 1500
	// relaxations is about the root of the problem's condition number, which momentum needs.
	relaxations = 80
	// slack is how far, in voxels along each axis, smoothing may move a vertex. It keeps thin parts.
	slack = 0.45
)

// relaxSteps takes the staircase out of a closed surface in voxel indices. With L the mean of
// the neighbours less the vertex, it minimises |x - x0|² + stiffness |L x|² within the
// slack, by projected gradient descent with momentum.
func relaxSteps(m *Mesh) {
	const (
		curvature = 1 + stiffness*1.6*1.6 // bounds the Hessian: L's eigenvalues are under 1.5 on triangles
		momentum  = 0.94
	)
	n := len(m.Vertices)
	umbrella := closedUmbrella(m)
	start, ahead := slices.Clone(m.Vertices), slices.Clone(m.Vertices)
	once, twice := make([][3]float64, n), make([][3]float64, n)
	for range relaxations {
		umbrella(once, ahead)
		umbrella(twice, once)
		for i := range ahead {
			for d, y := range &ahead[i] {
				offset := y - start[i][d]
				offset -= (offset + stiffness*twice[i][d]) / curvature
				if offset > slack {
					offset = slack
				} else if offset < -slack {
					offset = -slack
				}
				x := start[i][d] + offset
				m.Vertices[i][d], ahead[i][d] = x, x+momentum*(x-m.Vertices[i][d])
			}
		}
	}
}

// closedUmbrella returns the operator L. On a closed, oriented surface each
// neighbour of a vertex follows it in exactly one face.
func closedUmbrella(m *Mesh) func(dst, src [][3]float64) {
	first := make([]int32, len(m.Vertices)+1)
	for _, f := range m.Faces {
		for _, v := range f {
			first[v]++
		}
	}
	for i := range m.Vertices {
		first[i+1] += first[i]
	}
	neighbours := make([]int32, 3*len(m.Faces))
	for _, f := range m.Faces {
		for c, v := range f {
			first[v]--
			neighbours[first[v]] = f[(c+1)%3]
		}
	}
	return func(dst, src [][3]float64) {
		for i := range dst {
			var x, y, z float64
			ring := neighbours[first[i]:first[i+1]]
			for _, j := range ring {
				p := &src[j]
				x, y, z = x+p[0], y+p[1], z+p[2]
			}
			share, p := 1/float64(len(ring)), &src[i]
			dst[i] = [3]float64{x*share - p[0], y*share - p[1], z*share - p[2]}
		}
	}
}

// restoreVolumes moves each piece along its normals, by Newton's method, until it
// encloses the sum of its vertices' flux.
func restoreVolumes(m *Mesh, flux []float64) {
	piece, count := m.pieces()
	at := func(v int32) r3.Vec { return r3.Vec{X: m.Vertices[v][0], Y: m.Vertices[v][1], Z: m.Vertices[v][2]} }
	for range 12 {
		lack, area := make([]float64, count), make([]float64, count)
		gradient := make([]r3.Vec, len(m.Vertices)) // of the volume
		for _, f := range m.Faces {
			a := at(f[0])
			normal := r3.Scale(1.0/6, r3.Cross(r3.Sub(at(f[1]), a), r3.Sub(at(f[2]), a)))
			lack[piece[f[0]]] -= r3.Dot(a, normal)
			for _, v := range f {
				gradient[v] = r3.Add(gradient[v], normal)
			}
		}
		for v, g := range gradient {
			lack[piece[v]] += flux[v]
			area[piece[v]] += math.Sqrt(r3.Norm2(g))
		}
		largest := 0.0
		for v, g := range gradient {
			if length := math.Sqrt(r3.Norm2(g)); length > 0 {
				move := max(-0.25, min(0.25, lack[piece[v]]/area[piece[v]]))
				p := r3.Add(at(int32(v)), r3.Scale(move/length, g))
				m.Vertices[v], largest = [3]float64{p.X, p.Y, p.Z}, max(largest, math.Abs(move))
			}
		}
		if largest < 1e-3 {
			return
		}
	}
}
