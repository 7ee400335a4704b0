package align

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A match is an item's pose against a template, and how well they agree there.
type match struct {
	Pose group.Transform
	// The item's toned values are about Gain times the template's plus Offset. A Gain of 0 is not yet known.
	Gain, Offset float32
	// Score is the weighted correlation within tiles, and Samples the number of independent values behind it.
	Score, Samples float64
}

// A comparison is an item warped onto a target, summed over tiles. Working on tiles lets
// weights, gain and step be fitted together with no second look at the pixels.
type comparison struct {
	target  *target
	pose    group.Transform
	warped  *raster.Plane
	tiles   []simd.Tile
	misfits []misfit
	// spread is the typical variance of the residual. A tile's mean residual counts by the
	// share meanWeight: fully if it is only noise, and little if the lighting differs.
	spread, meanWeight float32
	terms              []float32 // storage for equations
	line               []float32 // storage for addTo
}

// A misfit is one tile's residual.
type misfit struct {
	perN            float32 // 1/N, or 0 for an empty tile
	within, between float32 // its variance about the tile's mean, and N times that mean squared
	weight          float32
}

const (
	// A tile loses weight once its residual variance is this many times the typical one.
	outlierRatio = 2.5
	// Residuals that a misplacement by the root of this many pixels would explain are not outliers.
	slack = 0.25
	// leastVariance keeps exact copies from dividing by zero. Values have unit variance.
	leastVariance = 1e-5
)

// compare warps v onto the target by m.Pose, and updates the rest of m.
func (c *comparison) compare(g *target, v *view, m *match) {
	c.target, c.pose, c.warped = g, m.Pose, raster.Reuse(c.warped, g.mean.W, g.mean.H)
	v.warp(c.warped, g.level, m.Pose)
	n := len(g.powers) / 8
	c.tiles, c.misfits = slices.Grow(c.tiles[:0], n)[:n], slices.Grow(c.misfits[:0], n)[:n]
	simd.SumTiles(c.tiles, c.warped.Pix, g.mean.Pix, g.dx.Pix, g.dy.Pix, g.weight.Pix, g.mean.W, g.side)
	for k := range c.tiles {
		if c.misfits[k] = (misfit{}); c.tiles[k].N > 2 {
			c.misfits[k] = misfit{perN: 1 / c.tiles[k].N, weight: 1}
		}
	}
	if m.Gain == 0 {
		c.meanWeight = 1
		for range 3 {
			c.fitTone(m)
			c.weigh(m)
		}
	} else {
		c.weigh(m)
	}
	c.fitTone(m)
}

// weigh finds the residuals under m's gain and offset, and from them the tiles' weights.
func (c *comparison) weigh(m *match) {
	// Typical values are geometric means, by how much each tile can tell of the pose: an empty
	// background then does not make every edge an outlier.
	var total, logWithin, logBetween float32
	gain, offset := m.Gain, m.Offset
	for k := range c.tiles {
		s, f := &c.tiles[k], &c.misfits[k]
		sum := s.J - gain*s.T
		within := (s.JJ - gain*(2*s.TJ-gain*s.TT) - sum*sum*f.perN) * f.perN
		sum -= offset * s.N
		f.within, f.between = abs32(within)*c.target.precision[k]+leastVariance, sum*sum*f.perN+leastVariance
		say := sqrt32((s.XX + s.YY) * s.N * s.N * f.perN)
		total, logWithin, logBetween = total+say, logWithin+say*roughLog(f.within), logBetween+say*roughLog(f.between)
	}
	if !(total > 0) {
		c.spread, c.meanWeight = 1, 1
		return
	}
	within, between := roughExp(logWithin/total), roughExp(logBetween/total)
	c.meanWeight = min(within/between, 1) // the geometric mean of a squared normal is well below its variance
	c.spread = within
	allowed, steepness := outlierRatio*within, slack*gain*gain
	if c.target.canvas.Plain {
		c.meanWeight, allowed = 1, 40*allowed
	}
	meanWeight := c.meanWeight
	for k := range c.tiles {
		if s, f := &c.tiles[k], &c.misfits[k]; f.perN > 0 {
			f.weight = 1
			if ratio := (allowed + steepness*(s.XX+s.YY)*f.perN) / (f.within + meanWeight*f.between*f.perN*c.target.precision[k]); ratio < 1 {
				f.weight = ratio * ratio
			}
		}
	}
}

// fitTone regresses the item on the template under the weights, and scores them.
func (c *comparison) fitTone(m *match) {
	var n, t, j, tt, tj, jj, localTT, localTJ, localJJ, chance, slopes float32
	for k := range c.tiles {
		s, f := &c.tiles[k], &c.misfits[k]
		w, meanT, meanJ := f.weight, s.T*f.perN, s.J*f.perN
		n, t, j = n+w*s.N, t+w*s.T, j+w*s.J
		tt, tj, jj = tt+w*s.TT, tj+w*s.TJ, jj+w*s.JJ
		varT, varJ := w*(s.TT-meanT*s.T), w*(s.JJ-meanJ*s.J)
		localTT, localTJ, localJJ = localTT+varT, localTJ+w*(s.TJ-meanT*s.J), localJJ+varJ
		chance, slopes = chance+varT*varJ, slopes+w*(s.XX+s.YY)
	}
	if !(localTT > 1e-6*n && localJJ > 1e-6*n) {
		m.Gain, m.Offset, m.Score, m.Samples = 1, 0, 0, 0
		return
	}
	mix := func(local, whole float32) float32 { return local + c.meanWeight*(whole-local) }
	tt, tj, jj = mix(localTT, tt-t*t/n), mix(localTJ, tj-t*j/n), mix(localJJ, jj-j*j/n)
	// Far from the pose the regression tends to 0, which would make steps huge.
	least := 0.5 * sqrt32(jj/tt)
	if c.target.level < c.target.canvas.scout() && m.Gain > 0 {
		least = min(least, 0.7*m.Gain) // noise, not misplacement, lowers the correlation here
	}
	m.Gain = max(tj/tt, least)
	m.Offset = (j - m.Gain*t) / n

	m.Score = min(float64(localTJ)/math.Sqrt(float64(localTT)*float64(localJJ)), 1)
	roughness := float64(min(slopes/localTT, 1))
	perTile := max(2, float64(c.target.side*c.target.side)*min(roughness*roughness/2, 0.125))
	tiles := float64(localTT) * float64(localJJ) / float64(chance)
	if m.Samples = 0; chance > 0 {
		m.Samples = perTile * min(tiles, float64(n)/float64(c.target.side*c.target.side))
	}
}

// addTo adds v to a stack at level l, in the template's units. It reuses the last
// comparison's weights, and its warp too if the pose has hardly moved since.
func (c *comparison) addTo(s stack, l int, v *view, m match) {
	g := c.target
	w, h, _ := g.canvas.grid(l)
	if l != g.level || g.canvas.distance(m.Pose, c.pose) > restingMove*float64(int(1)<<l) {
		c.warped = raster.Reuse(c.warped, w, h)
		v.warp(c.warped, l, m.Pose)
	}
	c.line = slices.Grow(c.line[:0], w)[:w]
	side, across, down := g.side<<(g.level-l), g.mean.W/g.side, g.mean.H/g.side
	for top := 0; top < h; top += side {
		row := c.misfits[min(top/side, down-1)*across:][:across]
		for left, k := 0, 0; left < w; left, k = left+side, min(k+1, across-1) {
			weight := row[k].weight + 0.02 // what most items show gets in, even if the template lacks it
			if row[k].perN == 0 {
				weight = 1
			}
			for x := left; x < min(left+side, w); x++ {
				c.line[x] = weight
			}
		}
		lo, hi := top*w, min(top+side, h)*w
		simd.Accumulate(s.sum[lo:], s.cover[lo:], c.warped.Pix[lo:hi], c.line, simd.Tone{Gain: 1 / m.Gain, Offset: m.Offset})
	}
}

func sqrt32(v float32) float32 { return float32(math.Sqrt(float64(v))) }

func abs32(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// roughLog is an affine function of the logarithm, to within 6%; roughExp undoes it.
func roughLog(v float32) float32 { return float32(int32(math.Float32bits(v))) }

func roughExp(log float32) float32 { return math.Float32frombits(uint32(log)) }
