package align

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// grayBins is the size of a pixel's histogram, unless the items are two-valued.
const grayBins = 16

// stacks holds the distribution of the items' values at each pixel of a template's grid.
// A value is shared between the two bins on either side, so with two bins it is a probability of ink.
type stacks struct {
	Bins    int
	Lo, Hi  float32   // the template's values at the first and last of many bins
	Cost    []float32 // -log2 of each bin's probability, pixel by pixel
	Entropy []float32 // of each pixel, which is what it costs when it is missing
	Total   float64
	Pixels  float64 // in a typical item
}

func newStacks(t *template, twoValued bool) *stacks {
	s := &stacks{Bins: grayBins, Pixels: float64(halved(t.Canvas.ItemW, t.Level) * halved(t.Canvas.ItemH, t.Level))}
	if twoValued {
		s.Bins = 2
	}
	lo, hi := t.Mean.Range()
	s.Lo, s.Hi = lo-(hi-lo)/8, hi+(hi-lo)/8+1e-6
	return s
}

// ink returns the value of v that is furthest from its plain border, and that border's.
func (v *view) ink() (ink, paper float32) {
	lo, hi := v.planes[0].Range()
	if paper = v.Outside/v.Tone.Gain + v.Tone.Offset; !v.plain() {
		paper = lo
	}
	if hi-paper < paper-lo {
		return lo, paper
	}
	return hi, paper
}

// twoValued reports whether v is mostly full ink or paper, with little between.
func (v *view) twoValued() bool {
	ink, paper := v.ink()
	var amount, between float32
	for _, value := range v.planes[0].Pix {
		if share := abs32((value - paper) / (ink - paper)); share <= 1 {
			amount, between = amount+share, between+share*(1-share)
		}
	}
	return between < 0.3*amount
}

// binning returns the look under which v's values are places among the bins.
func (s *stacks) binning(v *view, m match) look {
	var tone simd.Tone
	if s.Bins == 2 {
		ink, paper := v.ink()
		tone = simd.Tone{Gain: 1 / (ink - paper), Offset: paper}
	} else {
		tone = simd.Tone{Gain: v.Tone.Gain / m.Gain * float32(s.Bins-1) / (s.Hi - s.Lo), Offset: v.Tone.Offset + (m.Offset+m.Gain*s.Lo)/v.Tone.Gain}
	}
	return look{Tone: tone, Outside: (v.Outside/v.Tone.Gain + v.Tone.Offset - tone.Offset) * tone.Gain}
}

// visit counts a member's values, after moving it to where they cost least if move is set.
func (s *stacks) visit(f *fitter, m *member, p *period, move bool, round int, sum *rounds.Sum) {
	t := f.template
	f.view.look = s.binning(f.view, m.Match)
	f.warped = raster.Reuse(f.warped, t.Mean.W, t.Mean.H)
	if move {
		m.Match.Pose = s.descend(f, m.Match.Pose, 0.4*math.Pow(0.8, float64(round)))
	}
	m.Match.Pose = m.Match.Pose.Mul(p.Gauge)
	f.view.warp(f.warped, t.Level, m.Match.Pose)
	counts := sum.Plane(p.key("counts"), len(f.warped.Pix)*s.Bins)
	for i, v := range f.warped.Pix {
		if !isNaN(v) {
			bin, share := s.place(v)
			counts[i*s.Bins+bin] += 1 - share
			counts[i*s.Bins+bin+1] += share
		}
	}
}

// place returns the bin below v, and the share of v that goes to the next.
func (s *stacks) place(v float32) (int, float32) {
	bin, share := simd.Cell(v, s.Bins)
	if bin == s.Bins-1 {
		return bin - 1, 1
	}
	return bin, share
}

// descend tries a step each way along each generator, and keeps those that lower the cost.
func (s *stacks) descend(f *fitter, pose group.Transform, length float64) group.Transform {
	t, least := f.template, s.cost(f, pose)
	for k := range f.family.Freedom() {
		for _, direction := range []float64{length, -length} {
			var step group.Twist
			step[k] = direction
			taken := 0
			for ; taken < 4; taken++ {
				tried := t.Canvas.moved(pose, step, t.Level)
				cost := s.cost(f, tried)
				if !(cost < least) || !plausible(strainOf(tried, f.home)) {
					break
				}
				pose, least = tried, cost
			}
			if taken > 0 {
				break
			}
		}
	}
	return pose
}

// cost returns the bits that the stacks need to code the item at a pose.
func (s *stacks) cost(f *fitter, pose group.Transform) (bits float64) {
	f.view.warp(f.warped, f.template.Level, pose)
	for i, v := range f.warped.Pix {
		if isNaN(v) {
			bits += float64(s.Entropy[i])
			continue
		}
		bin, share := s.place(v)
		costs := s.Cost[i*s.Bins+bin:][:2]
		bits += float64(costs[0] + share*(costs[1]-costs[0]))
	}
	if f.view.plain() {
		// Entropy is counted per unit of the items' mean area, or shrinking the ink would always pay.
		bits += s.Total * math.Log(pose.Mat2().Det())
	}
	return bits
}

// update takes the costs from a round's counts, and returns the entropy per pixel of an item.
func (s *stacks) update(total *rounds.Sum, key func(string) string) float64 {
	counts := total.Planes[key("counts")]
	s.Cost, s.Entropy, s.Total = counts, make([]float32, len(counts)/s.Bins), 0
	for i := range s.Entropy {
		bins := counts[i*s.Bins:][:s.Bins]
		var n, entropy float64
		for _, count := range bins {
			n += float64(count)
		}
		for b, count := range bins {
			if share := float64(count) / n; share > 0 {
				entropy -= share * math.Log2(share)
			}
			bins[b] = float32(-math.Log2((float64(count) + 0.5) / (n + 0.5*float64(s.Bins))))
			s.Entropy[i] += bins[b] * float32((float64(count)+1e-6)/(n+1e-6*float64(s.Bins)))
		}
		s.Total += entropy
	}
	return s.Total / s.Pixels
}
