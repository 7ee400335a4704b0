package classify

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/congeal/congeal/internal/synth"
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
			items := synth.Wobbled(originals, n)
			c := digitClassifier(Options{})
			b.ReportAllocs()
			for b.Loop() {
				together(c, items)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/item")
		})
	}
}
