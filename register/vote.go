package register

import "math"

const (
	// majority is the share of the tiles that must lie within the slip.
	majority = 0.55
	// A tile whose pull is this many times what noise and slip would give has moved by itself.
	dissent = 5
	// A tile counts by what is left of its slopes' energy once this many times the template's grain is taken off.
	grainMargin, leastTrust = 1.5, 0.02
)

// vote sets each tile's pull and weight.
//
// It is a random-effects model (DerSimonian and Laird, 1986). A tile with pull b and steepness h
// reports a displacement with y = b²/h, whose expectation is ν + τ² h: its noise, and how far
// tiles slip by themselves. Weighing it by the inverse caps its vote at 1/τ², however bright it
// is, and τ is the least that most tiles agree with. So a faint dish outvotes a growing colony,
// and a stiff scene, where τ is 0, is fitted by plain weighted least squares.
//
// τ² is at least leastSlip, in cells², so that a rough pose can be heard out before a majority forms.
func (c *comparison) vote(f *Fit, model Model, leastSlip float32) {
	gain, offset, discount := f.Gain, f.Offset, 1-c.meanWeight
	var slips slipCounts
	for k := range c.tiles {
		t, m := &c.tiles[k], &c.misfits[k]
		level := offset + discount*m.perN*(t.J-gain*t.T-offset*t.N)
		m.pull[0], m.pull[1] = t.XJ-gain*t.XT-level*t.X, t.YJ-gain*t.YT-level*t.Y
		if len(c.depths) > 0 {
			d := &c.depths[k]
			m.pull[2] = d.ZJ - gain*d.ZT - level*d.Z
		}
		if model == Uniform {
			m.weight = m.inlier / c.loud
			continue
		}
		if m.weight = 0; !(m.steepness > 0) {
			continue
		}
		perSteepness := 1 / m.steepness
		m.weight, m.between = m.inlier*m.trust, (m.pull[0]*m.pull[0]+m.pull[1]*m.pull[1]+m.pull[2]*m.pull[2])*perSteepness
		if m.trust > leastTrust {
			slips.add(correlation*c.quiet, m.between, perSteepness/(gain*gain*m.trust))
		}
	}
	if c.slip, c.voters = 0, float32(len(c.tiles)); model == Uniform {
		return
	}
	c.slip = above(slips.least(), leastSlip)
	var says, squares float32
	for k := range c.misfits {
		m := &c.misfits[k]
		slipping := c.slip * gain * gain * m.steepness
		agreement := below(dissent*(correlation*c.quiet+slipping)/(m.between+leastVariance), 1)
		m.weight *= agreement * agreement / (correlation*above(m.within/1.5, c.quiet) + slipping)
		say := m.weight * m.steepness
		says, squares = says+say, squares+say*say
	}
	c.voters = says * says / squares
}

// slipCounts are two histograms over τ², with two bins an octave: of where tiles
// become precise enough to tell, and of where they also agree.
type slipCounts struct{ telling, agreeing [slipBins]int32 }

const (
	slipBins  = 32
	firstSlip = (127 - 14) << 1 // the leading bits of 2⁻¹⁴ cells²
)

func (c *slipCounts) add(noise, y, perSteepness float32) {
	bin := func(v float32) int { return min(max(int(math.Float32bits(v)>>22)-firstSlip, 0), slipBins-1) }
	c.telling[bin(noise*perSteepness)]++
	c.agreeing[bin(above(y-noise, noise)*perSteepness)]++
}

// least returns the smallest τ² from which upwards a majority of the tiles that can tell agree.
func (c *slipCounts) least() (slip float32) {
	var telling, agreeing int32
	for bin := range slipBins - 1 {
		if telling, agreeing = telling+c.telling[bin], agreeing+c.agreeing[bin]; float32(agreeing) < majority*float32(telling) {
			slip = math.Float32frombits(uint32(firstSlip+bin+2) << 22)
		}
	}
	return slip
}
