package surface

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/kdtree"
)

const stencilSize = 8

// A stencil gives the derivatives of a field along two tangents at a point, by least squares over its neighbours.
type stencil struct {
	tangents [2][3]float32 // their cross product is the normal
	near     [stencilSize]int32
	weights  [stencilSize][2]float32
}

func treeOf(points [][3]float64) *kdtree.Tree {
	flat := make([]float64, 0, 3*len(points))
	for _, p := range points {
		flat = append(flat, p[:]...)
	}
	return kdtree.New(flat, 3)
}

// addOuter adds weight v v' to m.
func addOuter(m *group.Transform, weight float64, v r3.Vec) {
	for a, row := range array(r3.Scale(weight, v)) {
		m.Linear[a][0], m.Linear[a][1], m.Linear[a][2] = m.Linear[a][0]+row*v.X, m.Linear[a][1]+row*v.Y, m.Linear[a][2]+row*v.Z
	}
}

// dampedInverse inverts the scatter of some points, which may lie in a plane, after adding a share of its trace.
func dampedInverse(scatter group.Transform, damping float64) group.Transform {
	ridge := damping*(scatter.Linear[0][0]+scatter.Linear[1][1]+scatter.Linear[2][2]) + 1e-30
	for d := range 3 {
		scatter.Linear[d][d] += ridge
	}
	return scatter.Inverse()
}

func stencilsOf(c Cloud) []stencil {
	points, stencils := c.Positions(), make([]stencil, len(c))
	tree, near := treeOf(points), make([]kdtree.Neighbour, stencilSize+1)
	for i := range stencils {
		s, n := &stencils[i], unit(normal(&c[i]))
		first := unit(r3.Cross(n, r3.Vec{X: n.Y + 0.31, Y: n.Z - 0.57, Z: 0.13 - n.X}))
		second := r3.Cross(n, first)
		set(s.tangents[0][:], first)
		set(s.tangents[1][:], second)
		var scatter group.Transform
		near = tree.KNearest(near, points[i][:])
		for _, other := range near[1:] {
			addOuter(&scatter, 1, r3.Sub(vec(points[other.Index]), vec(points[i])))
		}
		inverse := dampedInverse(scatter, 0.003)
		for k, other := range near[1:] {
			gradient := vec(inverse.Apply(array(r3.Sub(vec(points[other.Index]), vec(points[i])))))
			s.near[k], s.weights[k] = int32(other.Index), [2]float32{float32(r3.Dot(gradient, first)), float32(r3.Dot(gradient, second))}
		}
	}
	return stencils
}

// normal returns the unit normal at point i after the displacements, whose rows are so wide.
func (s *stencil) normal(i int, displacements []float32, width int) r3.Vec {
	t := s.tangents
	for d := range 3 {
		row := displacements[d*width:]
		own, a, b := row[i], t[0][d], t[1][d]
		for k, j := range &s.near {
			change := row[j] - own
			a, b = a+s.weights[k][0]*change, b+s.weights[k][1]*change
		}
		t[0][d], t[1][d] = a, b
	}
	return unit(r3.Vec{
		X: float64(t[0][1]*t[1][2] - t[0][2]*t[1][1]),
		Y: float64(t[0][2]*t[1][0] - t[0][0]*t[1][2]),
		Z: float64(t[0][0]*t[1][1] - t[0][1]*t[1][0]),
	})
}

// textureOf returns for each point, from 0 to 1, how well the surface shows a move along itself there:
// by a change in curvature, or by a rim, where the neighbours lie to one side. A change of
// steepEnough per radius gives a half. Elsewhere a pull along the surface would be only the samples' noise.
func textureOf(c Cloud, stencils []stencil, steepEnough float32) []float32 {
	const lopsided = 0.45 // the mean direction to the neighbours is 2/π long on a straight rim
	texture, bound := make([]float32, len(c)), steepEnough*steepEnough
	for i, s := range stencils {
		var slopes [4]float32
		var side r3.Vec
		for k, j := range s.near {
			for m := range slopes {
				slopes[m] += s.weights[k][m%2] * (c[j][6+m/2] - c[i][6+m/2])
			}
			side = r3.Add(side, r3.Scale(1.0/stencilSize, unit(r3.Sub(position(&c[j]), position(&c[i])))))
		}
		n := unit(normal(&c[i]))
		steep := slopes[0]*slopes[0] + slopes[1]*slopes[1] + slopes[2]*slopes[2] + slopes[3]*slopes[3]
		texture[i] = steep * steep / (steep*steep + bound*bound)
		if r3.Norm2(r3.Cross(side, n)) > lopsided*lopsided {
			texture[i] = 1
		}
	}
	return texture
}
