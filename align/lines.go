package align

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

const (
	// widestLineOffset, in pixels, is the greatest that is looked for, and leastLineOffset the least worth a resampling.
	widestLineOffset, leastLineOffset = 8, 0.2
	// lineCertainty is how many standard errors an offset must be clear of none.
	lineCertainty = 8
)

// A lineCost holds, for each offset from -widestLineOffset up, the squared difference
// between two adjacent rows and the means of their neighbours, once odd rows are moved by that offset.
// A slant in the scene moves the two rows' best offsets opposite ways, and so cancels.
type lineCost [2*widestLineOffset + 1]float64

// lineCosts returns those of a few pairs of rows. Each phase takes other rows.
func lineCosts(p *raster.Plane, phase int) (costs []lineCost) {
	const pairs, longest = 8, 512
	n := min(p.W-2*widestLineOffset, longest)
	if n < 32 || p.H < 32 {
		return nil
	}
	left, neighbours, row := (p.W-n)/2, make([]float32, n), make([]float32, n+2*widestLineOffset)
	for k := range pairs {
		var cost lineCost
		first := 1 + (k*surveyed+phase%surveyed)*(p.H-3)/(pairs*surveyed)
		for y := first; y < first+2; y++ {
			level := simd.Tone{Gain: 1, Offset: p.Row(y)[left]} // or the sums would lose their last digits
			simd.Filter(neighbours, p.Pix[(y-1)*p.W+left:], []float32{0.5, 0.5}, 2*p.W)
			simd.Retone(neighbours, level)
			copy(row, p.Row(y)[left-widestLineOffset:])
			simd.Retone(row, level)
			for d := range cost {
				moved := row[widestLineOffset+(d-widestLineOffset)*(y%2*2-1):][:n]
				cost[d] += float64(simd.Dot(moved, moved) - 2*simd.Dot(moved, neighbours))
			}
		}
		if !math.IsNaN(floats.Sum(cost[:])) {
			costs = append(costs, cost)
		}
	}
	return costs
}

// lineOffset returns the offset between the odd and even lines of a scan that runs both ways, or 0 if the costs show none clearly.
func lineOffset(costs []lineCost) float64 {
	const fewest = 16
	var total lineCost
	for _, cost := range costs {
		floats.Add(total[:], cost[:])
	}
	best := floats.MinIdx(total[:])
	if len(costs) < fewest || best == 0 || best == len(total)-1 {
		return 0
	}
	offset := float64(best-widestLineOffset) + (total[best-1]-total[best+1])/(2*(total[best-1]-2*total[best]+total[best+1]))
	// Rows that are not offset are as well off with the opposite offset.
	gains, far := make([]float64, len(costs)), int(math.Copysign(math.Ceil(math.Abs(offset)), offset))
	for k := 0; k < len(costs) && math.Abs(offset) >= leastLineOffset; k++ {
		gains[k] = costs[k][widestLineOffset-far] - costs[k][widestLineOffset+far]
	}
	if mean, deviation := stat.MeanStdDev(gains, nil); !(mean*math.Sqrt(float64(len(gains))) > lineCertainty*deviation) {
		return 0
	}
	return offset
}
