package synth

import (
	"math"
	"math/rand/v2"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
)

// Hills returns an open surface of side x side vertices with three unlike peaks,
// and as landmarks those peaks and a corner. The first leans by lean.
func Hills(side int, lean float64) (*mesh.Mesh, bag.Bag) {
	peaks := [][3]float64{{-0.45 + 0.15*lean, -0.3, 0.8}, {0.5, -0.4, 0.5}, {0.1, 0.5, 0.3}}
	at := func(x, y float64) [3]float64 {
		z := -0.3 * (x*x + y*y)
		for _, p := range peaks {
			z += p[2] * math.Exp(-12*((x-p[0])*(x-p[0])+(y-p[1])*(y-p[1])))
		}
		return [3]float64{1.3 * x, y, z}
	}
	m := new(mesh.Mesh)
	for v := range side * side {
		m.Vertices = append(m.Vertices, at(2*float64(v%side)/float64(side-1)-1, 2*float64(v/side)/float64(side-1)-1))
		if a, s := int32(v), int32(side); v%side > 0 && v >= side {
			m.Faces = append(m.Faces, [3]int32{a, a - 1, a - s}, [3]int32{a - 1, a - s - 1, a - s})
		}
	}
	marks := bag.Bag{Dim: 3}
	for _, p := range append(peaks, [3]float64{1, 1}) {
		mark := at(p[0], p[1])
		marks.Data = append(marks.Data, mark[:]...)
	}
	return m, marks
}

// AnyPose returns a random similarity of space.
func AnyPose(random *rand.Rand, mirrored bool) group.Transform {
	var cross [3][3]float64
	for k := range 9 {
		cross[k/3][k%3] = random.NormFloat64()
	}
	pose := group.Shift(100*random.Float64(), -50, 3).Mul(group.BestRotation(cross, 3, false)).Mul(group.Scale(1+9*random.Float64(), 3))
	if mirrored {
		return pose.Mul(group.Planar(-1, 0, 0, 0, 1, 0))
	}
	return pose
}

// SomeHills returns hills of several resolutions in any pose, every third a mirror image, with their landmarks.
func SomeHills(count, side int) (items item.List, marks []bag.Bag) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		m, peaks := Hills(side+i%4*4, 2*float64(i)/float64(count-1)-1)
		pose := AnyPose(random, i%3 == 2)
		items, marks = append(items, item.Item{Mesh: m.Moved(pose)}), append(marks, peaks.Moved(pose, 3))
	}
	return items, marks
}
