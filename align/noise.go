package align

import (
	"slices"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/register"
)

// measureNoise reads the samples' white noise from their ripples. What their mean keeps of it is a pattern on the sensor.
func (s *survey) measureNoise() {
	whole := float32(medianOf(s.samples, func(m *sample) float64 { return float64(register.WhiteNoise(m.ripples)) }))
	if n := float32(len(s.samples)); n >= fewestForCamera && s.sameSize() {
		mean := make([]float32, len(s.samples[0].ripples))
		for _, m := range s.samples {
			simd.AddScaled(mean, 1/n, m.ripples)
		}
		const chance = 0.05 // of the whole, which a thousand ripples can show by luck
		if common := (n*register.WhiteNoise(mean) - whole) / (n - 1); common > chance*whole {
			s.pattern = min(common, whole)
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
