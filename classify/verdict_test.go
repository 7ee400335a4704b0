package classify

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func TestStrangersAreRejectedAtTheStatedRate(t *testing.T) {
	examples, labels := digits(8, 8, 8, 8, 8)
	all, truth := ofEach(20)
	c := must(New(t.Context(), examples, labels, Options{Reject: 0.1, ClassScores: true}))
	var members, strangers int
	for i, verdict := range alone(c, all[80:]).Items {
		if verdict.Status == item.NoMatch && truth[80+i] < "5" {
			members++
		} else if verdict.Status == item.NoMatch {
			strangers++
		}
		if len(verdict.Scores) != 5 || slices.Max(verdict.Scores) != verdict.Score || (verdict.Label == "") != (verdict.Status == item.NoMatch) {
			t.Errorf("got %+v", verdict)
		}
	}
	if members > 12 || strangers < 40 {
		t.Errorf("of 60 each, %d members and %d strangers were rejected", members, strangers)
	}
}

func TestLowerBoundHoldsItsRate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{5, 19, 99} {
		const trials = 4000
		below, values := 0, make([]float64, n)
		for range trials {
			for i := range values {
				values[i] = random.NormFloat64()
			}
			if random.NormFloat64() < lowerBound(values, 0.05) {
				below++
			}
		}
		if rate := float64(below) / trials; rate < 0.035 || rate > 0.062 {
			t.Errorf("%d values: rate %v", n, rate)
		}
	}
}

func TestEveryClassIsScoredPastTheShortlist(t *testing.T) {
	examples, labels := ofEach(8)
	all, _ := ofEach(9)
	for _, verdict := range alone(must(New(t.Context(), examples, labels, Options{ClassScores: true})), all[80:]).Items {
		if slices.Min(verdict.Scores) < -10 {
			t.Errorf("got %v", verdict.Scores)
		}
	}
}

func TestSilhouettesMayTurnAndArrowsKeepTheirWay(t *testing.T) {
	mask := func(angle float64, corners ...complex128) item.Item {
		for k, p := range corners {
			corners[k] = 50 + 50i + p*cmplx.Rect(10, angle)
		}
		return item.Item{Image: raster.FromPlanes(raster.Float32, outline.Fill(corners, 100, 100))}
	}
	arrow := func(angle float64) item.Item { return mask(angle, 4, 3i, 1i, -4+1i, -4-1i, -1i, -3i) }
	boot := func(angle float64) item.Item { return mask(angle, -2-4i, 0.5-4i, 0.5+1i, 4+2i, 4+3.5i, -2+3.5i) }
	c := must(New(t.Context(), item.List{arrow(0), arrow(math.Pi), boot(0)}, []string{"right", "left", "boot"}, Options{}))
	if result := alone(c, item.List{arrow(0.1), arrow(3), boot(1.5), boot(3), boot(4.4)}); accuracy(result, []string{"right", "left", "boot", "boot", "boot"}) != 1 {
		t.Errorf("got %+v", result.Items)
	}
}
