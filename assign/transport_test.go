package assign

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Repeating each set as often as the other has points turns a transport into an assignment.
func TestTransportEqualsTheAssignmentOfRepeatedSets(t *testing.T) {
	for spread := range spreads {
		for _, c := range []struct{ n, m, dim, repeatA, repeatB int }{
			{1, 6, 2, 6, 1}, {7, 9, 1, 9, 7}, {11, 8, 3, 8, 11}, {12, 12, 2, 1, 1}, {60, 90, 2, 3, 2}, {120, 40, 5, 1, 3},
		} {
			r := rand.New(rand.NewPCG(5, 6))
			a, b := draw(r, spread, c.n, c.dim), draw(r, spread, c.m, c.dim)
			want := hungarian(slices.Repeat(a, c.repeatA), slices.Repeat(b, c.repeatB), c.dim) / float64(c.n*c.repeatA)
			_, whole := moments(b, c.dim)
			if got, err := Transport(t.Context(), a, b, c.dim); err != nil || math.Abs(got-want) > 1e-9*want+1e-14*whole {
				t.Errorf("%s, %+v: got %v, %v; want %v", spread, c, got, err, want)
			}
		}
	}
}

func TestTransportStopsAndRefuses(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := Transport(stopped, saddle(30), ripple(31), 3); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if _, err := Transport(t.Context(), nil, ripple(3), 3); err == nil {
		t.Error("took an empty set")
	}
}

func BenchmarkTransportUnequal(b *testing.B) {
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			first, second := saddle(count), ripple(count*3/4+1)
			for b.Loop() {
				if _, err := Transport(b.Context(), first, second, 3); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
