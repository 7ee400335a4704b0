package group

import (
	"math"
	"slices"
)

// A Family is a subgroup of the projective maps. The empty Family asks for a default.
type Family string

// The families, each containing the ones before it.
const (
	None        Family = "none"
	Translation Family = "translation"
	Rigid       Family = "rigid"
	Similarity  Family = "similarity"
	Affine      Family = "affine"
	Homography  Family = "homography" // of the plane only
)

// Freedom returns the number of parameters of the family's planar maps.
func (f Family) Freedom() int { return len(f.Generators(2)) }

// Generators returns a basis of the family's velocities in two or three dimensions, or nil if it has none.
// The basis of a family starts with that of the one before it. Callers must not change it.
func (f Family) Generators(dim int) []Matrix {
	rank := slices.Index([]Family{Translation, Rigid, Similarity, Affine, Homography}, f)
	switch {
	case rank >= 0 && dim == 2:
		return planarGenerators[:[]int{2, 3, 4, 6, 8}[rank]]
	case rank >= 0 && dim == 3 && f != Homography:
		return spatialGenerators[:[]int{3, 6, 7, 12}[rank]]
	}
	return nil
}

var planarGenerators = []Matrix{
	{{3: 1}}, {1: {3: 1}}, // shifts
	{{0, -1}, {1, 0}},                   // turn
	{{1, 0}, {0, 1}},                    // zoom
	{{1, 0}, {0, -1}}, {{0, 1}, {1, 0}}, // stretch and shear
	{3: {1, 0}}, {3: {0, 1}}, // perspective
}

var spatialGenerators = []Matrix{
	{{3: 1}}, {1: {3: 1}}, {2: {3: 1}}, // shifts
	{{0, -1}, {1, 0}}, {1: {2: -1}, 2: {1: 1}}, {0: {2: 1}, 2: {0: -1}}, // turns about z, x and y
	{{0: 1}, {1: 1}, {2: 1}},                          // zoom
	{{1, 0}, {0, -1}}, {{0: -0.5}, {1: -0.5}, {2: 1}}, // stretches
	{{0, 1}, {1, 0}}, {1: {2: 1}, 2: {1: 1}}, {0: {2: 1}, 2: {0: 1}}, // shears
}

// Nearest returns the family's map that is most like t around a point of the plane or of
// space, given by its two or three coordinates. The determinant of t must be positive.
func (f Family) Nearest(t Transform, at ...float64) Transform {
	if f == Homography {
		return t
	}
	var p [3]float64
	copy(p[:], at)
	t = t.Tangent(p)
	nearest := Identity()
	switch f {
	case Affine:
		return t
	case Similarity:
		nearest = t.Turn().Mul(Scale(math.Pow(t.Det(), 1/float64(len(at))), len(at)))
	case Rigid:
		nearest = t.Turn()
	case Translation:
	default:
		return nearest
	}
	return nearest.taking(p, t.Apply(p))
}
