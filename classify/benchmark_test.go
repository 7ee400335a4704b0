package classify

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// BenchmarkLabel times 28x28 queries against ten examples on one core, from pixels to label.
func BenchmarkLabel(b *testing.B) {
	items, _ := ofEach(20)
	for _, method := range []Method{Best, Latent, Transform} {
		b.Run(string(method), func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			c := digitClassifier(Options{Method: method})
			for b.Loop() {
				alone(c, items)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(items)*len(digitNames)), "µs/pair")
		})
	}
}

// BenchmarkLabelTogether times randomly warped copies of the sample digits, on all cores.
func BenchmarkLabelTogether(b *testing.B) {
	originals, _ := ofEach(20)
	for _, n := range []int{1000, 7000, 70_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			random, items := rand.New(rand.NewPCG(1, 0)), make(item.List, n)
			wobble := func() float64 { return 0.1 * random.NormFloat64() }
			for i := range items {
				warp := group.Mat2{{wobble(), wobble()}, {wobble(), wobble()}}.Exp().Transform().About(13.5, 13.5)
				items[i].Image = originals[i%len(originals)].Image.Warp(warp, 28, 28, raster.Linear, 0)
			}
			c := digitClassifier(Options{})
			b.ReportAllocs()
			for b.Loop() {
				together(c, items)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/item")
		})
	}
}
