package surface

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// maxClipped is the most corners for which ear clipping, at worst cubic, is tried.
// Larger polygons are the convex caps of CAD models, and stay fans.
const maxClipped = 64

// clipEars fills triangles with a triangulation that stays inside the polygon,
// even a concave one. It reorders corners.
func clipEars(triangles [][3]int32, corners []int32, vertices [][3]float64) {
	at := func(i int) r3.Vec {
		v := vertices[corners[i%len(corners)]]
		return r3.Vec{X: v[0], Y: v[1], Z: v[2]}
	}
	area := func(a, b, c r3.Vec) r3.Vec { return r3.Cross(r3.Sub(b, a), r3.Sub(c, a)) }
	var normal r3.Vec
	for i := 2; i < len(corners); i++ {
		normal = r3.Add(normal, area(at(0), at(i-1), at(i)))
	}
	turn := func(a, b, c r3.Vec) float64 { return r3.Dot(area(a, b, c), normal) }
	isEar := func(i int) bool {
		a, b, c := at(i), at(i+1), at(i+2)
		for j := i + 3; j < i+len(corners); j++ {
			if p := at(j); turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 {
				return false
			}
		}
		return turn(a, b, c) > 0
	}
	for t := range triangles {
		n, i := len(corners), 0
		for n > 3 && i < n && !isEar(i) { // with no ear, any corner will do
			i++
		}
		tip := (i + 1) % n
		triangles[t] = [3]int32{corners[i%n], corners[tip], corners[(i+2)%n]}
		corners = slices.Delete(corners, tip, tip+1)
	}
}
