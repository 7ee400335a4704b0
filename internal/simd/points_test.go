package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomPoints(n int, seed uint64) []Point {
	random, points := rand.New(rand.NewPCG(seed, 0)), make([]Point, n)
	for i := range 8 * n {
		points[i/8][i%8] = float32(random.IntN(64)) / 8 // exact, so that both paths round alike
	}
	return points
}

func TestPairsAreNearest(t *testing.T) {
	queries, targets := randomPoints(37, 1), randomPoints(101, 2)
	gap := func(a, b Point) (sum float32) {
		for c := range a {
			sum += (a[c] - b[c]) * (a[c] - b[c])
		}
		return sum
	}
	var pairs Pairs
	blocks := Pack(nil, targets)
	pairs.Find(queries, blocks)
	for i, q := range queries {
		nearest, least := pairs.Forward(i)
		if twin := pairGo(&q, blocks, make([]uint32, 104), 0, pairs.mask); twin != pairs.forward[i] || least != gap(q, targets[nearest]) {
			t.Fatalf("query %d: key %x, twin %x", i, pairs.forward[i], twin)
		}
		for j, p := range targets {
			if from, back := pairs.Back(j); gap(q, p) < max(least, back) || back != gap(queries[from], p) {
				t.Fatalf("query %d and target %d are nearer than their partners", i, j)
			}
		}
	}
}

func TestLocalMeanMatchesTwin(t *testing.T) {
	points := randomPoints(203, 3)
	blocks := Pack(nil, points)
	for _, q := range points {
		var sum Point
		total := gatherGo(&sum, &q, blocks, 9)
		for c, v := range LocalMean(&q, blocks, 3) {
			if math.Abs(float64(v-sum[c]/total)) > 1e-4 {
				t.Fatalf("channel %d is %g, want %g", c, v, sum[c]/total)
			}
		}
	}
}

func TestFarthestFirstHalvesALine(t *testing.T) {
	line := make([][3]float32, 17)
	for i := range line {
		line[i][1] = float32(i)
	}
	if got := FarthestFirst(line, 0, 30); len(got) != 17 || !slices.Equal(got[:5], []int32{0, 16, 8, 12, 4}) {
		t.Errorf("got %v", got)
	}
}
