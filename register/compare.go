package register

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A Model says what an item should look like under a transform, and how much each residual counts.
// Under either, the item is the template times a gain, plus an offset and noise.
type Model int

// The image models.
const (
	// Local is for photographs and micrographs. Each tile has its own noise and, as far as the
	// light is uneven, its own offset. It may be hidden, or have moved by itself: see [comparison.vote].
	Local Model = iota
	// Uniform is least squares, for ink and masks. There is no light to allow for, and stray ink is shape.
	Uniform
)

// A comparison is an item warped onto a level of a template, and summed over tiles. Working
// on tiles lets weights, gain and step be fitted together with no second look at the cells.
type comparison struct {
	level      *level
	pose, home group.Transform
	warped     *raster.Grid
	tiles      []simd.Tile
	depths     []simd.DepthTile // empty for a plane
	misfits    []misfit
	// The residual's variance in a typical tile, and in a typical one of those that tell most of the pose.
	quiet, loud float32
	// A tile's mean residual counts by the share meanWeight: fully if it is only noise, and little if the light differs.
	meanWeight float32
	// slip is the variance, in cells², of how far the tiles have moved by themselves.
	slip float32
	// voters is how many tiles of equal weight would decide the pose as well.
	voters float32
}

// A misfit is one tile's residual r.
type misfit struct {
	perN            float32    // 1/N, or 0 for an empty tile
	within, between float32    // the variance of r about the tile's mean, and N times that mean squared
	steepness       float32    // the sum of the squared slopes
	trust           float32    // the share of that which is clearly not the template's noise
	pull            [3]float32 // the sums of r times each slope
	inlier          float32    // 1, or less if something hides the scene here
	weight          float32    // the precision of a cell's r
}

const (
	// A tile loses weight once its residual variance is this many times the typical one. Stray ink must be far louder.
	outlierRatio, strayInkRatio = 2.5, 100
	// Residuals that a misplacement by the root of this many cells would explain do not hide the scene.
	slack = 0.25
	// leastVariance keeps exact copies from dividing by zero. Values have unit variance.
	leastVariance = 1e-5
	// correlation is how many cells share a value of the noise, once it is halved and interpolated.
	correlation = 2
	// cellsPerSample is how many cells share a value of a residual that is more than noise.
	cellsPerSample = 8
)

// compare warps the item onto level l by f.Pose, and updates the rest of f.
func (s *Solver) compare(l int, f *Fit) {
	g := s.template.at(l)
	s.level, s.pose, s.home, s.warped = g, f.Pose, f.Home, raster.ReuseGrid(s.warped, g.mean.Extent)
	s.image.Sample(s.warped, s.template.Frame, f.Pose)
	n := len(g.precision)
	s.tiles, s.misfits, s.depths = slices.Grow(s.tiles[:0], n)[:n], slices.Grow(s.misfits[:0], n)[:n], s.depths[:0]
	simd.SumTiles(s.tiles, s.warped.Pix, g.mean.Pix, g.slopes[0].Pix, g.slopes[1].Pix, g.weight.Pix, g.mean.W, g.side)
	if g.mean.D > 1 {
		s.depths = slices.Grow(s.depths, n)[:n]
		simd.SumDepthTiles(s.depths, s.warped.Pix, g.mean.Pix, g.slopes[0].Pix, g.slopes[1].Pix, g.slopes[2].Pix, g.weight.Pix, g.mean.W, g.side)
	}
	for k := range s.tiles {
		t, m := &s.tiles[k], &s.misfits[k]
		if *m = (misfit{}); t.N > 2 {
			m.perN, m.inlier, m.steepness = 1/t.N, 1, t.XX+t.YY
			if len(s.depths) > 0 {
				m.steepness += s.depths[k].ZZ
			}
			m.trust = above(1-grainMargin*g.grain*t.N/m.steepness, leastTrust)
		}
	}
	if f.Gain == 0 {
		s.meanWeight = 1
		for range 2 {
			s.fitTone(f, false)
			s.weigh(f, s.Model)
		}
		s.fitTone(f, false)
	}
	s.weigh(f, s.Model)
	s.fitTone(f, l < s.template.Frame.Scout)
	s.grade(f, s.Model)
}

// weigh finds the residuals under f's gain and offset, and from them which tiles are outliers.
func (c *comparison) weigh(f *Fit, model Model) {
	// Typical values are geometric means. The loud one is by how much each tile can tell of the
	// pose: an empty background then does not make every edge an outlier.
	var count, logQuiet, says, logLoud, logBetween float32
	gain, offset := f.Gain, f.Offset
	for k := range c.tiles {
		t, m := &c.tiles[k], &c.misfits[k]
		sum := t.J - gain*t.T
		within := (t.JJ - gain*(2*t.TJ-gain*t.TT) - sum*sum*m.perN) * m.perN
		sum -= offset * t.N
		m.within, m.between = abs32(within)*c.level.precision[k]+leastVariance, sum*sum*m.perN+leastVariance
		say, log := sqrt32(m.steepness*t.N), roughLog(m.within)
		says, logLoud, logBetween = says+say, logLoud+say*log, logBetween+say*roughLog(m.between)
		if m.within > 2*leastVariance {
			count, logQuiet = count+t.N, logQuiet+t.N*log
		}
	}
	if !(says > 0) {
		c.quiet, c.loud, c.meanWeight = 1, 1, 1
		return
	}
	c.loud = roughExp(logLoud / says)
	c.quiet = below(roughExp((logQuiet+roughLog(c.loud))/(count+1)), c.loud)
	c.meanWeight = below(c.loud/roughExp(logBetween/says), 1) // the geometric mean of a squared normal is well below its variance
	allowed, perSlope := outlierRatio*c.loud, slack*gain*gain
	if model == Uniform {
		c.meanWeight, allowed = 1, strayInkRatio*c.loud
	}
	for k := range c.misfits {
		if m := &c.misfits[k]; m.perN > 0 {
			ratio := below((allowed+perSlope*m.steepness*m.perN)/(m.within+c.meanWeight*m.between*m.perN*c.level.precision[k]), 1)
			m.inlier = ratio * ratio
		}
	}
}

// fitTone regresses the item on the template, over the inliers. settled says that the pose is about right.
func (c *comparison) fitTone(f *Fit, settled bool) {
	var n, t, j, tt, tj, jj, localTT, localTJ, localJJ float32
	for k := range c.tiles {
		s, m := &c.tiles[k], &c.misfits[k]
		w, meanT, meanJ := m.inlier, s.T*m.perN, s.J*m.perN
		n, t, j = n+w*s.N, t+w*s.T, j+w*s.J
		tt, tj, jj = tt+w*s.TT, tj+w*s.TJ, jj+w*s.JJ
		localTT, localTJ, localJJ = localTT+w*(s.TT-meanT*s.T), localTJ+w*(s.TJ-meanT*s.J), localJJ+w*(s.JJ-meanJ*s.J)
	}
	if !(localTT > 1e-6*n && localJJ > 1e-6*n) {
		f.Gain, f.Offset, f.Score = 1, 0, 0
		return
	}
	f.Score = min(float64(localTJ)/math.Sqrt(float64(localTT)*float64(localJJ)), 1)
	mix := func(local, whole float32) float32 { return local + c.meanWeight*(whole-local) }
	tt, tj, jj = mix(localTT, tt-t*t/n), mix(localTJ, tj-t*j/n), mix(localJJ, jj-j*j/n)
	// Far from the pose the regression tends to 0, which would make steps huge.
	least := 0.5 * sqrt32(jj/tt)
	if settled && f.Gain > 0 {
		least = min(least, 0.7*f.Gain) // noise, not misplacement, lowers the correlation here
	}
	f.Gain = max(tj/tt, least)
	f.Offset = (j - f.Gain*t) / n
}

// grade finds how much the comparison proves. A tile whose variance v has w left unexplained
// gives ln(v/w)/2 nats for each sample, so what the item does not show gives none.
func (c *comparison) grade(f *Fit, model Model) {
	const worstTile = -1 // a hidden tile costs no more clarity than this, and one of noise alone costs none
	var n, clarity, localTT, localJJ, chance, slopes float32
	for k := range c.tiles {
		if s, m := &c.tiles[k], &c.misfits[k]; m.perN > 0 {
			varT, varJ := m.inlier*(s.TT-s.T*s.T*m.perN), abs32(s.JJ-s.J*s.J*m.perN)
			n += s.N
			if model == Local {
				clarity += s.N * above(m.clarity(varJ, c.level.precision[k]), worstTile*m.trust)
			}
			varJ *= m.inlier
			localTT, localJJ, chance, slopes = localTT+varT, localJJ+varJ, chance+varT*varJ, slopes+m.inlier*m.steepness
		}
	}
	f.Overlap, f.Samples, f.Clarity, f.Evidence = float64(n/c.level.area), 0, 0, 0
	if !(chance > 0) || f.Score == 0 {
		return
	}
	area, roughness := float64(c.level.side*c.level.side), float64(min(slopes/localTT, 1))
	tiles := min(float64(localTT)*float64(localJJ)/float64(chance), float64(n)/area)
	f.Samples = tiles * max(2, area*min(roughness*roughness/2, 1.0/cellsPerSample))
	if model == Uniform {
		f.Clarity = -math.Log(0.002 + f.Mismatch())
		f.Evidence = f.Samples * f.Clarity / 2
		return
	}
	f.Clarity, f.Evidence = float64(clarity/n), float64(clarity)/(2*cellsPerSample)
}

// clarity returns ln(variance / unexplained variance), given N times the tile's variance.
func (m *misfit) clarity(spread, precision float32) float32 {
	const closest = 0.002 // share of the variance that interpolation leaves
	variance := spread * m.perN * precision
	return roughLog(variance+leastVariance) - roughLog(m.within+closest*variance)
}

// Mismatch returns the share of the item's local contrast that the template does not explain.
func (q Quality) Mismatch() float64 { return 1 - max(q.Score, 0)*max(q.Score, 0) }

// Clarities returns each tile's clarity in the last comparison, or NaN if the item does not show it.
func (s *Solver) Clarities() []float64 {
	clarities := slices.Repeat([]float64{math.NaN()}, len(s.tiles))
	for k := range s.tiles {
		if t, m := &s.tiles[k], &s.misfits[k]; m.perN > 0 {
			clarities[k] = float64(m.clarity(abs32(t.JJ-t.J*t.J*m.perN), s.level.precision[k]))
		}
	}
	return clarities
}
