package register

import (
	"math"

	"github.com/congeal/congeal/group"
)

// The deviations of the prior, in [Frame.Units]. They matter only for small, vague pictures.
const (
	usualStrain = 0.25
	// The members of a class stand about upright. Without this a ring would spin to wherever its flaws fit best.
	usualLean = 0.065
	// Photographs of a class show it about in their middle. Without this one could hide its differences outside the frame.
	usualShift = 0.1
	// mostStrain is the logarithm of the greatest stretch or squeeze from home: 2.5-fold.
	mostStrain = 0.92
)

// priorPrecision returns that of generator i.
func (s *Solver) priorPrecision(i int) float64 {
	dim := s.template.Frame.Dim()
	switch turns := dim * (dim - 1) / 2; {
	case i >= dim+turns:
		return 1 / (usualStrain * usualStrain)
	case i >= dim && s.Varied && !s.Tumbling:
		return 1 / (usualLean * usualLean)
	case i < dim && s.Varied && s.Model == Local:
		return 1 / (usualShift * usualShift)
	}
	return 0
}

// excess returns about the logarithm of a motion from home, and whether its strain is plausible. It
// needs no true logarithm, which a half turn lacks: the turn enters by its sine, and the strain by
// (C - C⁻¹)/4 with C = A'A, which no turn or mirroring changes.
func (s *Solver) excess(motion group.Transform) (x group.Matrix, plausible bool) {
	a := motion.Tangent([3]float64{})
	var squared group.Transform
	for i := range 3 {
		for j := range 3 {
			squared.Linear[i][j] = a.Linear[0][i]*a.Linear[0][j] + a.Linear[1][i]*a.Linear[1][j] + a.Linear[2][i]*a.Linear[2][j]
		}
	}
	inverse, zoom, size := squared.Inverse(), 0.0, 0.0
	for i := range 3 {
		for j := range 3 {
			strain := (squared.Linear[i][j] - inverse.Linear[i][j]) / 4
			x[i][j], size = strain+(a.Linear[i][j]-a.Linear[j][i])/2, size+strain*strain
		}
		x[i][3], x[3][i], zoom = motion.Shift[i], motion.Perspective[i], zoom+x[i][i]
	}
	// A bound on the largest eigenvalue of the strain, from its mean and its scatter, that is exact in the plane.
	dim := float64(s.template.Frame.Dim())
	largest := math.Abs(zoom)/dim + math.Sqrt(max(size-zoom*zoom/dim, 0)*(dim-1)/dim)
	const nearestHorizon = 2.5 // radii from the centre, which is beyond any corner
	return x, largest < mostSinh && math.Hypot(x[3][0], x[3][1]) < 1/nearestHorizon && !math.IsNaN(x[0][3])
}

var mostSinh = math.Sinh(2*mostStrain) / 2

// along returns how much of a generator there is in a velocity.
func along(velocity, generator *group.Matrix) float64 {
	return velocity.Dot(generator) / generator.Dot(generator)
}

// Plausible reports whether a fit's pose stretches or squeezes no direction more than 2.5-fold from its home.
func (s *Solver) Plausible(f Fit) bool {
	_, plausible := s.excess(s.template.Frame.Motion(f.Pose, f.Home))
	return plausible
}
