package classify

import (
	"math"
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// beliefs holds a row for each node, with its probability of each class.
type beliefs struct {
	classes int
	of      []float32
}

func (b beliefs) row(i int) []float32 { return b.of[i*b.classes:][:b.classes] }

func toUnitSum(v []float32) {
	var sum float32
	for _, x := range v {
		sum += x
	}
	simd.Scale(v, 1/sum)
}

// sharpen raises the beliefs to a power, and holds crowded classes back: an example
// that is an odd one of its class would otherwise lose all its items to a likeness.
// Each class is weighed by a negative power of its share, which is transport with a
// soft bound on the shares. That power fades fast as the shares prove uneven, so
// that nothing is moved to fill a class that is rare or absent.
func (b beliefs) sharpen() {
	const (
		sharpening = 1.5
		balance    = 1.8 // the power of the share, when shares are even
		leastShare = 0.2 // of an even one; a class below it gains little more
		sweeps     = 12
	)
	for i, v := range b.of {
		// The floor keeps products clear of denormal numbers.
		b.of[i] = float32(math.Pow(float64(v)+1e-9, sharpening))
	}
	weights := slices.Repeat([]float32{1}, b.classes)
	power, even := balance*math.Pow(evenness(b.counts(weights)), 3), float64(len(b.of))/float64(b.classes*b.classes)
	for range sweeps {
		for class, count := range b.counts(weights) {
			// One item is added to each class, so that the shares of a few count for little.
			share := (float64(count)+1)/even + leastShare
			// Half a step, in the logarithm, since whole ones oscillate.
			weights[class] = float32(math.Sqrt(float64(weights[class]) * math.Pow(share, -power)))
		}
	}
	for row := range slices.Chunk(b.of, b.classes) {
		for class, weight := range weights {
			row[class] *= weight
		}
		toUnitSum(row)
	}
}

// counts returns the expected number of items in each class, under weights on the classes.
func (b beliefs) counts(weights []float32) []float32 {
	counts := make([]float32, b.classes)
	for row := range slices.Chunk(b.of, b.classes) {
		simd.AddScaled(counts, 1/simd.Dot(row, weights), row)
	}
	for class, weight := range weights {
		counts[class] *= weight
	}
	return counts
}

// evenness is the perplexity of positive counts, scaled to run from 0, for one class
// alone, to 1. It turns the counts into shares.
func evenness(counts []float32) float64 {
	toUnitSum(counts)
	var entropy float64
	for _, share := range counts {
		entropy -= float64(share) * math.Log(float64(share))
	}
	return max(0, math.Expm1(entropy)) / float64(len(counts)-1)
}
