package align

import (
	"cmp"
	"math"
	"slices"

	"github.com/congeal/congeal/register"
)

// measureNoise reads the samples' white noise from their ripples. What they have in common of it is a pattern on the sensor.
func (s *survey) measureNoise() {
	whole := float32(medianOf(s.samples, func(m *sample) float64 { return float64(register.WhiteNoise(m.ripples)) }))
	if n := float64(len(s.samples)); n >= fewestForCamera && s.sameSize() {
		// Signs are blind to how loud each place is, and their mean product is (2/π) asin of the correlation.
		var agreement float64
		for i := range s.samples[0].ripples {
			var sum, squares float64
			for _, m := range s.samples {
				sign := float64(cmp.Compare(m.ripples[i], 0))
				sum, squares = sum+sign, squares+sign*sign
			}
			agreement += (sum*sum - squares) / (n * (n - 1) * float64(len(s.samples[0].ripples)))
		}
		const chance = 0.08 // which a few sharp, still edges can give
		if correlation := math.Sin(agreement * math.Pi / 2); correlation > chance {
			s.pattern = float32(correlation) * whole
		}
	}
	s.noise, s.pattern = (whole-s.pattern)*s.keptOfNoise(s.canvas.Scout), s.pattern*s.keptOfNoise(s.canvas.Scout)
}

// keptOfNoise returns the share of white noise's variance that reaches a level: along
// each axis, 5/16 through a first halving, and about a half through each later one.
func (s *survey) keptOfNoise(level int) float32 {
	share := float32(1)
	for axis, spacing := range s.canvas.Level(level).Spacing {
		if ratio := float32(spacing / s.canvas.Spacing[axis]); ratio > 1 {
			share *= 0.6 / ratio
		}
	}
	return share
}

// grain returns the variance of the noise in the mean of some samples as they are seen.
func (s *survey) grain(count int) float32 {
	m := s.samples[len(s.samples)/2]
	gain := m.image.Gain / m.raw.Gain
	const leftOfPattern = 0.3 // by [register.SensorPattern]
	return (leftOfPattern*s.pattern + s.noise/float32(max(count, 1))) * gain * gain
}

func (s *survey) sameSize() bool {
	return !slices.ContainsFunc(s.samples, func(m *sample) bool { return m.raw.Full != s.samples[0].raw.Full })
}

// roughness returns the mean squares of a sample's first and second differences along x and y at a level, in the toned units of its raw image.
func roughness(m *sample, level int) (first, second float64) {
	g, n := m.image.Level(max(level, m.image.First)), 0.0
	for y := 1; y < g.H-1; y += 3 {
		for i := (g.D/2*g.H+y)*g.W + 1; i%g.W < g.W-1; i++ {
			for _, step := range [2]int{1, g.W} {
				if a, b := float64(g.Pix[i]-g.Pix[i-step]), float64(g.Pix[i+step]-g.Pix[i]); a == a && b == b {
					n, first, second = n+1, first+a*a, second+(b-a)*(b-a)
				}
			}
		}
	}
	scale := float64(m.raw.Gain) * float64(m.raw.Gain) / n
	return first * scale, second * scale
}

// aliased reports whether a level is rougher than halved noise would be, as a lattice is whose period nears two cells.
func (s *survey) aliased(level int) bool {
	const roughest = 2.9 // second differences over first ones; it is 2.6 for such noise, and 4 at most
	return medianOf(s.samples[:min(probes, len(s.samples))], func(m *sample) float64 {
		first, second := roughness(m, level)
		return second / first
	}) > roughest
}

// structuredMismatch returns the share of a typical sample's local contrast that neither the template nor noise explains.
func (s *survey) structuredMismatch() float64 {
	// A tile's variance is about the mean square of its first differences.
	contrast := medianOf(s.samples[:min(probes, len(s.samples))], func(m *sample) float64 {
		first, _ := roughness(m, s.canvas.Scout)
		return first
	})
	return s.typical().Mismatch() - 2*float64(s.noise+s.pattern)/contrast
}

// withinNoise reports whether the samples match about as well as their noise allows.
func (s *survey) withinNoise() bool {
	const slight = 0.2
	return s.structuredMismatch() < slight
}
