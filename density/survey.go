package density

import (
	"math"
	"sync"
)

const (
	// surveyDoubt bounds the relative error that a survey expects of itself. Its model of the
	// cells is cautious: the error that tests then measure is SampledError or less.
	surveyDoubt = 0.15
	// firstOpenings is how many cells a survey opens before it first looks at its error.
	firstOpenings = 16
	// cellSpread is a cell's squared radius over the variance, on one axis, of the Gaussian that stands for it.
	cellSpread = 10
	// maxThinning bounds how much a wide cell is taken to thin its samples out, for they may lie in heaps.
	maxThinning = 4
	// surveyDepth is how far below the sum so far, in nats, a cell's likely share is left out.
	surveyDepth = 8
)

// A lead is a cell that a survey has not opened.
type lead struct {
	doubt float64 // the log of how far off an estimate of its sum may be
	mass  float64 // the log of how large that sum may be
	cell  *cell
}

// leads is a heap, with the greatest doubt first. container/heap would allocate for each.
type leads []lead

var spareLeads = sync.Pool{New: func() any { return new(leads) }}

func (h *leads) push(l lead) {
	*h = append(*h, l)
	all, i := *h, len(*h)-1
	for ; i > 0 && all[(i-1)/2].doubt < l.doubt; i = (i - 1) / 2 {
		all[i] = all[(i-1)/2]
	}
	all[i] = l
}

func (h *leads) pop() lead {
	all := *h
	first, last := all[0], all[len(all)-1]
	all, *h = all[:len(all)-1], all[:len(all)-1]
	i := 0
	for child := 1; child < len(all); i, child = child, 2*child+1 {
		if child+1 < len(all) && all[child+1].doubt > all[child].doubt {
			child++
		}
		if all[child].doubt <= last.doubt {
			break
		}
		all[i] = all[child]
	}
	if len(all) > 0 {
		all[i] = last
	}
	return first
}

// survey estimates the sum of all kernels at a pose by stratified sampling. It opens the cells in most doubt
// first, down to single kernels, until a few draws from each of the rest would leave little error.
func (t *tree) survey(exact kernelSum, space *gapSpace) kernelSum {
	unopened := spareLeads.Get().(*leads)
	defer spareLeads.Put(unopened)
	*unopened = append((*unopened)[:0], lead{cell: &t.cells[0]})
	logTotal := math.Inf(1)
	for openings := firstOpenings; ; openings += openings / 4 {
		t.open(unopened, &exact, openings, space)
		if unopened.inDoubt(logTotal) {
			continue
		}
		sum, floor := exact, exact.log()-surveyDepth
		for _, l := range *unopened {
			if c := l.cell; l.mass >= floor {
				sum.add(&c.drawn, float64(c.to-c.from)/float64(len(c.drawn.samples)), space)
			}
		}
		if logTotal = sum.log(); !unopened.inDoubt(logTotal) {
			return sum
		}
	}
}

// open replaces the first leads by their halves, or if they are leaves adds their kernels to the sum.
func (t *tree) open(unopened *leads, sum *kernelSum, count int, space *gapSpace) {
	for ; count > 0 && len(*unopened) > 0; count-- {
		switch l := unopened.pop(); {
		case l.mass < sum.peak-surveyDepth:
		case l.cell.halves == 0:
			sum.add(&l.cell.drawn, 1, space)
		default:
			sum.effort += openingEffort
			unopened.push(t.cells[l.cell.halves].leadFrom(sum.kernel, sum.at))
			unopened.push(t.cells[l.cell.halves+1].leadFrom(sum.kernel, sum.at))
		}
	}
}

// inDoubt reports whether draws from these cells would leave too much error in a sum of the given logarithm.
func (h *leads) inDoubt(logTotal float64) bool {
	variance := 0.0
	for _, l := range *h {
		switch below := 2 * (logTotal - l.doubt); {
		case l.cell.halves == 0: // its draws are all that it has
		case !(below >= 0):
			return true
		case below < negligible:
			variance += math.Exp(-below) / runLength
		}
	}
	return variance > surveyDoubt*surveyDoubt
}

// leadFrom takes the cell for a Gaussian, of variance v squared bandwidths on each axis, at which the kernel K of its
// centre has fallen by f nats. The root mean square of its kernels is then about exp(-f/(1+2v)), thinned by 1+2v.
func (c *cell) leadFrom(k kernel, at *pose) lead {
	fall, variance := k.fall(k.finiteGaps(&c.centre, at)), 2*k.fall(c.linear, c.shift)/cellSpread
	widening := 1 + 2*variance
	mass := roughLog(float64(c.to-c.from)/min(widening, maxThinning)) - fall/widening
	// Over a cell much narrower than the kernel, one sample stands well for all.
	if slope := variance * (1 + 2*fall); slope < 1 {
		return lead{mass + roughLog(slope)/2, mass, c}
	}
	return lead{mass, mass, c}
}

// roughLog is the natural logarithm to within 0.06, read off the bits of a number that is not negative.
func roughLog(x float64) float64 {
	return (float64(int64(math.Float64bits(x)))*0x1p-52 - 1023) * math.Ln2
}
