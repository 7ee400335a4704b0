package register

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// grayBins is the size of a cell's histogram, unless the items are two-valued.
const grayBins = 16

// Entropy is the image model of the original congealing (Miller, Matsakis and Viola, 2000). It holds the
// distribution of the items' values at each cell of a template, and an item costs the bits that code it.
// A value is shared between the two bins on either side, so with two bins it is a probability of ink.
type Entropy struct {
	Bins   int
	Lo, Hi float32   // the template's values at the first and last of many bins
	Cost   []float32 // -log2 of each bin's probability, cell by cell
	Mean   []float32 // the mean cost of each cell, which is what it costs when it is missing
	Total  float64   // the sum of the cells' entropies
}

// NewEntropy returns a model that has counted nothing yet.
func NewEntropy(t *Template, twoValued bool) *Entropy {
	e := &Entropy{Bins: grayBins}
	if twoValued {
		e.Bins = 2
	}
	lo, hi := simd.Bounds(t.Mean.Pix)
	e.Lo, e.Hi = lo-(hi-lo)/8, hi+(hi-lo)/8+1e-6
	return e
}

// ink returns the value of im that is furthest from its ground, and the ground's.
func (im *Image) ink() (ink, paper float32) {
	g := im.Level(im.First)
	lo, hi := (&raster.Plane{Pix: g.Pix}).Range()
	if paper = im.Ground; isNaN(paper) {
		paper = lo
	}
	if hi-paper < paper-lo {
		return lo, paper
	}
	return hi, paper
}

// TwoValued reports whether im is mostly full ink or paper, with little between.
func (im *Image) TwoValued() bool {
	ink, paper := im.ink()
	var amount, between float32
	for _, value := range im.Level(im.First).Pix {
		if share := abs32((value - paper) / (ink - paper)); share <= 1 {
			amount, between = amount+share, between+share*(1-share)
		}
	}
	return between < 0.3*amount
}

// Visit moves the solver's item to where it costs least, by steps of the given length in cells, and then by
// gauge. It adds the item's values there to counts, which has Bins entries for each cell, and returns the pose.
// With a length of 0 it only counts.
func (e *Entropy) Visit(s *Solver, f Fit, length float64, gauge group.Transform, counts []float32) group.Transform {
	im, t := s.image, s.template
	defer func(tone Tone) { im.Tone = tone }(im.Tone)
	if e.Bins == 2 {
		ink, paper := im.ink()
		im.Gain, im.Offset = 1/(ink-paper), paper
	} else {
		im.Gain, im.Offset = im.Gain/f.Gain*float32(e.Bins-1)/(e.Hi-e.Lo), im.Offset+(f.Offset+f.Gain*e.Lo)/im.Gain
	}
	if s.warped = raster.ReuseGrid(s.warped, t.Mean.Extent); length > 0 {
		f = e.descend(s, f, length*t.Frame.Pixel(t.Level)/t.Frame.Radius())
	}
	f.Pose = f.Pose.Mul(gauge)
	im.Sample(s.warped, t.Frame, f.Pose)
	for i, v := range s.warped.Pix {
		if !isNaN(v) {
			bin, share := e.place(v)
			counts[i*e.Bins+bin] += 1 - share
			counts[i*e.Bins+bin+1] += share
		}
	}
	return f.Pose
}

// place returns the bin below v, and the share of v that goes to the next.
func (e *Entropy) place(v float32) (int, float32) {
	bin, share := simd.Cell(v, e.Bins)
	if bin == e.Bins-1 {
		return bin - 1, 1
	}
	return bin, share
}

// descend tries a step each way along each generator, and keeps those that lower the cost.
func (e *Entropy) descend(s *Solver, f Fit, length float64) Fit {
	b, least := basisOf(s.Family, s.template.Frame.Dim()), e.cost(s, f.Pose)
	for k := range b.generators {
		var step vector
		step[k] = length
		for direction, taken := 1.0, 0; direction >= -1 && taken == 0 && s.Held>>k&1 == 0; direction -= 2 {
			for ; taken < 4; taken++ {
				tried := f
				tried.Pose = s.moved(f.Pose, b, &step, direction)
				cost := e.cost(s, tried.Pose)
				if !(cost < least) || !s.Plausible(tried) {
					break
				}
				f, least = tried, cost
			}
		}
	}
	return f
}

// cost returns the bits that code the item at a pose.
func (e *Entropy) cost(s *Solver, pose group.Transform) (bits float64) {
	s.image.Sample(s.warped, s.template.Frame, pose)
	for i, v := range s.warped.Pix {
		if isNaN(v) {
			bits += float64(e.Mean[i])
			continue
		}
		bin, share := e.place(v)
		costs := e.Cost[i*e.Bins+bin:][:2]
		bits += float64(costs[0] + share*(costs[1]-costs[0]))
	}
	if !isNaN(s.image.Ground) {
		// Entropy is counted per unit of the items' mean area, or shrinking the ink would always pay.
		bits += e.Total * math.Log(math.Abs(pose.Tangent(s.template.Frame.Centre()).Det()))
	}
	return bits
}

// Update takes the costs from a round's counts, which it keeps.
func (e *Entropy) Update(counts []float32) {
	e.Cost, e.Mean, e.Total = counts, make([]float32, len(counts)/e.Bins), 0
	for i := range e.Mean {
		bins := counts[i*e.Bins:][:e.Bins]
		n := float64(total(bins))
		for b, count := range bins {
			if share := float64(count) / n; share > 0 {
				e.Total -= share * math.Log2(share)
			}
			bins[b] = float32(-math.Log2((float64(count) + 0.5) / (n + 0.5*float64(e.Bins))))
			e.Mean[i] += bins[b] * float32((float64(count)+1e-6)/(n+1e-6*float64(e.Bins)))
		}
	}
}
