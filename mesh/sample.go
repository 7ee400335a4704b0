package mesh

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/internal/simd"
)

// A Spot is a place on a mesh: a face, and weights of its corners that sum to 1.
type Spot struct {
	Face    int32
	Weights [3]float64
}

// At returns the position of a spot. The same spot on another mesh with the same faces is the corresponding place.
func (m *Mesh) At(s Spot) [3]float64 {
	a, b, c := m.corners(int(s.Face))
	return array(r3.Add(r3.Scale(s.Weights[0], a), r3.Add(r3.Scale(s.Weights[1], b), r3.Scale(s.Weights[2], c))))
}

// Normal returns a face's unit normal, or zero if it has no area.
func (m *Mesh) Normal(face int32) [3]float64 { return array(unit(areaVector(m.corners(int(face))))) }

// Sample returns n spots spread evenly by area, however the surface is cut into
// faces. Each is far from those before it, so the first few are an even sample
// too. A mesh with no area has none. Time grows with the square of n.
func (m *Mesh) Sample(n int, seed uint64) []Spot {
	const choices = 4 // random spots for each one kept
	spots := m.Scatter(choices*n, seed)
	points := make([][3]float64, len(spots))
	for i, s := range spots {
		points[i] = m.At(s)
	}
	var even []Spot
	for _, i := range Spread(points, n) {
		even = append(even, spots[i])
	}
	return even
}

// Scatter returns n random spots, one in each n-th of the area in the order of the faces. A mesh with no area has none.
func (m *Mesh) Scatter(n int, seed uint64) []Spot {
	upTo, area := make([]float64, len(m.Faces)), 0.0
	for f := range m.Faces {
		area += length(areaVector(m.corners(f)))
		upTo[f] = area
	}
	if !(area > 0) || math.IsInf(area, 0) {
		return nil
	}
	random, spots := rand.New(rand.NewPCG(seed, 0x6d657368)), make([]Spot, n)
	for i, f := 0, 0; i < n; i++ {
		at := min((float64(i)+random.Float64())/float64(n), 1) * area
		for upTo[f] < at {
			f++
		}
		u, v := math.Sqrt(random.Float64()), random.Float64()
		spots[i] = Spot{int32(f), [3]float64{1 - u, u * (1 - v), u * v}}
	}
	return spots
}

// Spread returns the indices of up to n distinct points, starting with the
// outermost, each as far as can be from those before it.
func Spread(points [][3]float64, n int) []int32 {
	if len(points) == 0 {
		return nil
	}
	var centre r3.Vec
	for _, p := range points {
		centre = r3.Add(centre, r3.Scale(1/float64(len(points)), vec(p)))
	}
	first, reach := 0, 0.0
	for i, p := range points {
		if d := r3.Norm2(r3.Sub(vec(p), centre)); d > reach {
			first, reach = i, d
		}
	}
	if reach == 0 {
		return []int32{0}
	}
	scaled, scale := make([][3]float32, len(points)), 1/math.Sqrt(reach)
	for i, p := range points {
		q := r3.Scale(scale, r3.Sub(vec(p), centre))
		scaled[i] = [3]float32{float32(q.X), float32(q.Y), float32(q.Z)}
	}
	return simd.FarthestFirst(scaled, first, n)
}
