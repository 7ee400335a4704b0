package simd

import (
	"math/rand/v2"
	"testing"
)

func TestFindNearAgreesWithFindWithinOneSide(t *testing.T) {
	const side = 0.15
	random := rand.New(rand.NewPCG(1, 2))
	cloud := func(n int, spread float32) []Point {
		points := make([]Point, n)
		for i := range points {
			points[i] = Point{spread * random.Float32(), random.Float32(), random.Float32(), 0.1 * random.Float32()}
		}
		return points
	}
	var grid Grid
	var near, all Pairs
	queries := cloud(300, 1.5)
	grid.Sort(cloud(701, 1), side)
	near.FindNear(queries, &grid)
	all.Find(queries, Pack(nil, grid.Points))
	for name, way := range map[string][2]func(int) (int, float32){"forward": {near.Forward, all.Forward}, "back": {near.Back, all.Back}} {
		within := 0
		for i := range queries {
			got, gap := way[0](i)
			if want, squared := way[1](i); squared < side*side {
				if within++; got != want {
					t.Errorf("%s %d: got %d, want %d", name, i, got, want)
				}
			} else if gap < squared {
				t.Errorf("%s %d: %g is nearer than the nearest", name, i, gap)
			}
		}
		if within < 100 {
			t.Errorf("%s: only %d pairs were compared", name, within)
		}
	}
}
