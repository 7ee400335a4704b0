package density

import (
	"math"

	"github.com/congeal/congeal/internal/simd"
)

// runLength samples are compared with a pose in one call.
const runLength = 64

// A run is up to runLength samples, also laid out as [simd.PoseGaps] wants them.
type run struct {
	samples []pose
	packed  []float64
}

func newRun(samples []pose) run {
	const lanes, rows = simd.PoseLanes, simd.PoseRows
	r := run{samples, make([]float64, (len(samples)+lanes-1)/lanes*lanes*rows)}
	for i := range len(r.packed) / rows {
		p := &samples[min(i, len(samples)-1)]
		l, name := p.linear, math.NaN()
		if i < len(samples) {
			name = float64(p.row)
		}
		for k, v := range [rows]float64{l[0][0] / p.scale, l[0][1] / p.scale, l[1][0] / p.scale, l[1][1] / p.scale, p.zoom, p.x, p.y, name, p.scale * p.scale} {
			r.packed[(i/lanes*rows+k)*lanes+i%lanes] = v
		}
	}
	return r
}

// A kernelSum is the sum of unnormalised kernels at one pose, but for its own, held as weight·exp(peak).
type kernelSum struct {
	kernel       kernel
	at           *pose
	packed       [10]float64
	peak, weight float64
	// linear and shift are the squared gaps, summed with the same weights.
	linear, shift float64
	effort        int // spent on it, in runs compared at once
}

// The effort of comparing a run one by one, and of opening a cell.
const oneByOneEffort, openingEffort = 4, 2

func newKernelSum(k kernel, at *pose) kernelSum {
	t, s := at.inverse, at.scale
	packed := [10]float64{t[0][0] * s, t[0][1] * s, t[1][0] * s, t[1][1] * s, at.zoom, at.x, at.y, float64(at.row), k.linearRate, k.shiftRate}
	return kernelSum{kernel: k, at: at, packed: packed, peak: -math.MaxFloat64}
}

func (sum *kernelSum) log() float64 { return sum.peak + math.Log(sum.weight) }

// negligible is how far below the peak, in nats, a kernel is left out of a sum.
const negligible = 25

// gapSpace holds the gaps of one run.
type gapSpace [runLength * simd.GapRows]float64

// add adds the kernels of a run, times share.
func (sum *kernelSum) add(r *run, share float64, space *gapSpace) {
	gaps := space[:len(r.packed)/simd.PoseRows*simd.GapRows]
	least, widest := math.Inf(1), math.Inf(1)
	if !sum.kernel.euclidean {
		least, widest = simd.PoseGaps(gaps, r.packed, &sum.packed)
		sum.effort++
	}
	if widest > simd.SeriesReach && !(simd.BeyondReach*sum.kernel.linearRate > min(least, -sum.peak)+negligible && !sum.kernel.euclidean) {
		least = sum.gapsOneByOne(gaps, r.samples)
		sum.effort += oneByOneEffort
	}
	if least >= simd.Far || -least < sum.peak-negligible {
		return
	}
	if -least > sum.peak {
		fade := math.Exp(sum.peak + least)
		sum.peak, sum.weight, sum.linear, sum.shift = -least, sum.weight*fade, sum.linear*fade, sum.shift*fade
	}
	weight, linear, shift := simd.DecaySums(gaps, -sum.peak)
	sum.weight, sum.linear, sum.shift = sum.weight+share*weight, sum.linear+share*linear, sum.shift+share*shift
}

// gapsOneByOne is [simd.PoseGaps] for either kernel, and poses however far apart.
func (sum *kernelSum) gapsOneByOne(gaps []float64, samples []pose) (least float64) {
	const lanes = simd.PoseLanes
	least = simd.Far
	for i := range len(gaps) / simd.GapRows {
		fall, linear, shift := simd.Far, 0.0, 0.0
		if i < len(samples) && samples[i].row != sum.at.row {
			if l, s := sum.kernel.gaps(&samples[i], sum.at); l < simd.Far {
				fall, linear, shift = sum.kernel.fall(l, s), l, s
			}
		}
		lane := gaps[i/lanes*lanes*simd.GapRows+i%lanes:]
		if lane[0], lane[lanes], lane[2*lanes] = fall, linear, shift; fall < least {
			least = fall
		}
	}
	return least
}

// sumKernels sums, at one pose, the kernels of all samples but its own.
func (e *Estimate) sumKernels(at *pose) kernelSum {
	sum, space := newKernelSum(e.kernel(), at), new(gapSpace)
	if e.tree != nil {
		return e.tree.survey(sum, space)
	}
	for i := range e.runs {
		sum.add(&e.runs[i], 1, space)
	}
	return sum
}
