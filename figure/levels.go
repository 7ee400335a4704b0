package figure

import (
	"math"
	"slices"

	"github.com/congeal/congeal/raster"
)

// A ground is the paper of one image, and the level of the ink on it. The two are equal if it is blank.
type ground struct {
	paper, ink float64
	noise      float64 // the paper's standard deviation
	doubtful   bool
}

// findGround finds the levels of a plane. In place, it evens out uneven light, and smooths noise that drowns the ink.
// A plane of nothing but noise is blank, and keeps its noise.
func findGround(p *raster.Plane, usual Polarity) ground {
	const (
		drowning = 0.2 // noise, as a share of the contrast. Pure noise, split in two, has twice that, and is rougher still
		blur     = 1.5 // pixels
		rim      = 3   // pixels, where a blur has fewer to average
	)
	g := findLevels(p, usual)
	if limit := drowning * math.Abs(g.ink-g.paper); g.noise <= limit || min(p.W, p.H) <= 4*rim || roughness(p) <= 1.5*limit {
		return g
	}
	// Of n normal values, the greatest seldom passes sqrt(2 ln n) + 1 deviations.
	smooth, deviation := p.Blur(blur), math.Abs(g.ink-g.paper)/pureNoiseContrast/(2*math.Sqrt(math.Pi)*blur)
	inner := &raster.Plane{}
	for y := rim; y < p.H-rim; y++ {
		inner.Pix = append(inner.Pix, smooth.Row(y)[rim:p.W-rim]...)
	}
	if lo, hi := inner.Range(); lo > hi {
		return g // missing pixels have spread everywhere
	} else if float64(hi-lo) < 2*deviation*(math.Sqrt(2*math.Log(float64(len(inner.Pix))))+1) {
		return ground{noise: g.noise}
	}
	copy(p.Pix, smooth.Pix)
	return findLevels(p, usual)
}

// roughness returns the deviation of white noise that would give the differences between neighbours.
func roughness(p *raster.Plane) float64 {
	var sum, n float64
	for i, stride := 1, strideOver(p); i < len(p.Pix); i += stride {
		if d := float64(p.Pix[i] - p.Pix[i-1]); !math.IsNaN(d * 0) {
			sum, n = sum+d*d, n+1
		}
	}
	return math.Sqrt(sum / max(2*n, 1))
}

// pureNoiseContrast is that which [split.ground] finds in normal noise, in deviations: from its lower quartile to its top eighth.
const pureNoiseContrast = 1.82

func findLevels(p *raster.Plane, usual Polarity) ground {
	levels, ok := splitLevels(p)
	if !ok {
		return ground{}
	}
	const pure = 1e-3 // an overlap that even light could not better
	if levels.overlap > pure && !hasFlatBorder(p) {
		if even, g, ok := evenLight(p, levels, usual); ok {
			copy(p.Pix, even.Pix)
			return g
		}
	}
	polarity, doubtful := polarityOf(p, levels.middle(), usual)
	return levels.ground(p, polarity, doubtful)
}

// hasFlatBorder reports whether nearly all of the border has the value of a corner.
func hasFlatBorder(p *raster.Plane) bool {
	const nearlyAll = 0.9
	for _, corner := range [2]float32{p.Pix[0], p.Pix[len(p.Pix)-1]} {
		if borderShare(p, func(v float32) bool { return v == corner }) >= nearlyAll {
			return true
		}
	}
	return false
}

// borderShare returns the share of the border's pixels that pass a test.
func borderShare(p *raster.Plane, passes func(float32) bool) float64 {
	count, all := 0, 0
	for y := range p.H {
		step := max(p.W-1, 1)
		if y == 0 || y == p.H-1 {
			step = 1
		}
		for x := 0; x < p.W; x += step {
			if all++; passes(p.Pix[y*p.W+x]) {
				count++
			}
		}
	}
	return float64(count) / float64(all)
}

// A split parts a plane's values into a dark and a light side.
type split struct {
	dark, light side
	// overlap is 0 for two pure levels. It is the variance within the sides, over the product of their
	// contrast and the total deviation. Over the total variance, it would prefer a shadow to a thin stroke.
	overlap float64
}

// A side describes the values on one side of a threshold. Outer and inner are its quartiles,
// away from the other side and towards it.
type side struct {
	mean, outer, median, inner float64
	clipped                    bool // many values are the most extreme one, which is then given as the median
}

func (s split) middle() float32 { return float32((s.dark.mean + s.light.mean) / 2) }

func (s split) contrast() float64 { return s.light.mean - s.dark.mean }

// ground reads one side of p as paper, and the other's outer quartile as full ink.
func (s split) ground(p *raster.Plane, polarity Polarity, doubtful bool) ground {
	paper, ink := s.dark, s.light
	if polarity == Dark {
		paper, ink = ink, paper
	}
	const deviationsPerQuartile = 1.48
	g := ground{paper.median, ink.outer, deviationsPerQuartile * math.Abs(paper.outer-paper.median), doubtful}
	if paper.clipped && paper.inner != paper.median {
		// Only the inner quartile is left to show the noise, and it also shows the ink's soft edge.
		g.noise = min(deviationsPerQuartile*math.Abs(paper.inner-paper.median), g.grain(p))
	}
	return g
}

// grain returns the deviation of the white noise on the paper, from how far pixels stand above all
// four neighbours. Smooth shading and soft edges have no such peaks.
func (g ground) grain(p *raster.Plane) float64 {
	const meanPeak = 0.134 // in deviations: the expected greatest of five normal values, less that of four
	paper, perContrast := float32(g.paper), float32(1/(g.ink-g.paper))
	share := func(i int) float32 { return (p.Pix[i] - paper) * perContrast }
	var sum, n float32
	for i, stride := p.W, strideOver(p); i < len(p.Pix)-p.W; i += stride {
		here := share(i)
		if peak := here - max(share(i-1), share(i+1), share(i-p.W), share(i+p.W)); here < 0.5 && peak < 0.5 {
			sum, n = sum+max(peak, 0), n+1
		}
	}
	return float64(sum/max(n, 1)) / meanPeak * math.Abs(g.ink-g.paper)
}

// A histogram keeps each bin's sum, so that a bin of one value gives it back exactly.
type histogram [256]bin

type bin struct{ count, sum float64 }

// strideOver returns a step through the pixels that visits enough to find their levels, in all columns.
func strideOver(p *raster.Plane) int {
	const enough = 1 << 14
	for stride := len(p.Pix)/enough + 1; ; stride++ {
		a, b := stride, p.W
		for b != 0 {
			a, b = b, a%b
		}
		if a == 1 {
			return stride
		}
	}
}

// splitLevels parts the pixels where the variance between the two sides is greatest
// (Otsu, 1979). It returns false if they have fewer than two values.
func splitLevels(p *raster.Plane) (split, bool) {
	lo, hi := p.Range()
	if !(lo < hi) {
		return split{}, false
	}
	// The extremes are counted in any case, so that neither side is empty.
	h := histogram{0: {1, float64(lo)}, 255: {1, float64(hi)}}
	scale := float64(len(h)-1) / (float64(hi) - float64(lo))
	for i, stride := 0, strideOver(p); i < len(p.Pix); i += stride {
		if v := p.Pix[i]; v >= lo && v <= hi {
			b := &h[uint8((float64(v)-float64(lo))*scale+0.5)]
			b.count, b.sum = b.count+1, b.sum+float64(v)
		}
	}
	bins, all := h[:0], bin{}
	for _, b := range &h {
		if b.count > 0 {
			bins, all = append(bins, b), bin{all.count + b.count, all.sum + b.sum}
		}
	}
	var below bin
	var best, total float64
	cut, mean := 1, all.sum/all.count
	for i, b := range bins {
		off := b.sum - mean*b.count
		total += off * off / b.count
		if i == len(bins)-1 {
			break
		}
		below = bin{below.count + b.count, below.sum + off}
		if between := below.sum * below.sum * all.count / (below.count * (all.count - below.count)); between >= best {
			best, cut = between, i+1
		}
	}
	slices.Reverse(bins[cut:])
	dark, light := describe(bins[:cut]), describe(bins[cut:])
	return split{dark, light, (total - best) / (math.Sqrt(total*all.count) * (light.mean - dark.mean))}, true
}

// describe sums up one side's bins, which run from the extreme inwards.
func describe(bins []bin) side {
	var all bin
	for _, b := range bins {
		all = bin{all.count + b.count, all.sum + b.sum}
	}
	var quartiles [3]float64
	at, seen := 0, bins[0].count
	for q := range quartiles {
		for ; seen <= math.Floor((all.count-1)*float64(q+1)/4); seen += bins[at].count {
			at++
		}
		quartiles[q] = bins[at].sum / bins[at].count
	}
	s := side{mean: all.sum / all.count, outer: quartiles[0], median: quartiles[1], inner: quartiles[2]}
	const many = 0.15
	if s.clipped = bins[0].count > many*all.count; s.clipped {
		s.median = bins[0].sum / bins[0].count
	}
	return s
}
