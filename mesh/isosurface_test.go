package mesh

import (
	"math"
	"math/rand/v2"
	"testing"
)

func maskOf(size [3]int, spacing [3]float64, inside func(x, y, z float64) bool) (mask Mask, volume float64) {
	mask = Mask{Size: size, Steps: [3][3]float64{{spacing[0], 0, 0}, {0, spacing[1], 0}, {0, 0, spacing[2]}}}
	for d := range size {
		mask.Origin[d] = (0.63 - float64(size[d])/2) * spacing[d]
	}
	for v := range size[0] * size[1] * size[2] {
		at := func(d, index int) float64 { return mask.Origin[d] + float64(index)*spacing[d] }
		mask.Inside = append(mask.Inside, inside(at(0, v%size[0]), at(1, v/size[0]%size[1]), at(2, v/size[0]/size[1])))
		if mask.Inside[v] {
			volume += math.Abs(spacing[0] * spacing[1] * spacing[2])
		}
	}
	return mask, volume
}

// closedVolume checks that each edge runs once in each direction, and returns the signed volume.
func closedVolume(t *testing.T, m *Mesh) (volume float64) {
	t.Helper()
	edges := map[[2]int32]int{}
	for _, f := range m.Faces {
		a, b, c := m.Vertices[f[0]], m.Vertices[f[1]], m.Vertices[f[2]]
		for d := range 3 {
			edges[[2]int32{f[d], f[(d+1)%3]}]++
			volume += a[d] * (b[(d+1)%3]*c[(d+2)%3] - b[(d+2)%3]*c[(d+1)%3]) / 6
		}
	}
	for e, count := range edges {
		if count != 1 || edges[[2]int32{e[1], e[0]}] != 1 {
			t.Fatalf("the edge %v is not between just two faces", e)
		}
	}
	return volume
}

func TestIsosurfaceOfNoiseIsClosedAndKeepsItsVolume(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, share := range []float64{0.05, 0.3, 0.5, 0.8, 1} {
		mask, want := maskOf([3]int{9, 8, 7}, [3]float64{1, -2, 0.5}, func(_, _, _ float64) bool { return r.Float64() < share })
		m, err := Isosurface(mask)
		if err != nil {
			t.Fatal(err)
		}
		if got := closedVolume(t, m); math.Abs(got/want-1) > 1e-3 {
			t.Errorf("share %v: volume %v, want %v", share, got, want)
		}
	}
}

// The faces of voxels would give half as much area again, and plain marching cubes 8% too much.
func TestIsosurfaceOfABallHasNoSteps(t *testing.T) {
	const radius = 14
	for _, thickness := range []float64{1, 2.5} {
		mask, _ := maskOf([3]int{32, 32, 32}, [3]float64{1, 1, thickness}, func(x, y, z float64) bool { return x*x+y*y+z*z < radius*radius })
		m, err := Isosurface(mask)
		if err != nil {
			t.Fatal(err)
		}
		squares := 0.0
		for _, v := range m.Vertices {
			squares += math.Pow(math.Sqrt(v[0]*v[0]+v[1]*v[1]+v[2]*v[2])-radius, 2)
		}
		if off, area := math.Sqrt(squares/float64(len(m.Vertices))), m.Area()/(4*math.Pi*radius*radius); off > 0.1*thickness || math.Abs(area-1) > 0.01 {
			t.Errorf("slices of %v: %.3f from the sphere, with %.4f of its area", thickness, off, area)
		}
	}
}

func TestIsosurfaceRefusesBadMasks(t *testing.T) {
	for _, mask := range []Mask{{}, {Size: [3]int{1, 1, 1}, Inside: []bool{true}}} {
		if _, err := Isosurface(mask); err == nil {
			t.Errorf("took %v", mask)
		}
	}
}

func BenchmarkIsosurface(b *testing.B) {
	mask, _ := maskOf([3]int{256, 256, 256}, [3]float64{1, 1, 1}, func(x, y, z float64) bool { return x*x+y*y+z*z < 66*66 })
	for b.Loop() {
		if _, err := Isosurface(mask); err != nil {
			b.Fatal(err)
		}
	}
}
