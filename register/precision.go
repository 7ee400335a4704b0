package register

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/cholesky"
	"github.com/congeal/congeal/internal/simd"
)

// A Precision says how well a descent pinned down a pose, in pixels of level 0.
type Precision struct {
	// Uncertainty is the expected root mean square error over the frame. It is infinite if the pose is not determined.
	Uncertainty float64
	// LocalMotion is how far a typical part of the picture has moved by itself.
	LocalMotion float64
}

// An Estimate is how far one generator has moved an item from home, with its standard error, in pixels of level 0 at the frame's radius.
type Estimate struct{ Size, Error float64 }

// covariance sets c, in full, to that of a step in the basis, and step to the step. It must follow a descent.
//
// It is Huber's sandwich H⁻¹ (Σ b b') H⁻¹ over the tiles' pulls b, which allows for correlated noise and for
// parts that move by themselves. If a few tiles decide the pose their scatter says little, and H⁻¹ takes over.
func (s *Solver) covariance(c *matrix, step *vector, b *basis, excess *group.Matrix, held uint) bool {
	const modelShare = 0.6 // of H⁻¹, which errs on the large side
	var h, scatter, inverse matrix
	n := len(b.generators)
	s.normalEquations(&h, step, b, excess, held)
	s.equations.projectPairs(&scatter, b, &termSRSR)
	shifts := h[0] + h[n+1]
	for i := range n {
		h[i*n+i] += 1e-7 * shifts // the sums have single precision
	}
	if !cholesky.Factor(h[:], n) {
		return false
	}
	cholesky.Solve(h[:], step[:n])
	for i := range n {
		inverse[i*n+i] = 1
		cholesky.Solve(h[:], inverse[i*n:][:n])
		for j := range i {
			scatter[j*n+i] = scatter[i*n+j]
		}
	}
	product := func(a, b *matrix) (p matrix) {
		for i := range n {
			for k := range n {
				for j := range n {
					p[i*n+j] += a[i*n+k] * b[k*n+j]
				}
			}
		}
		return p
	}
	*c = product(new(product(&inverse, &scatter)), &inverse)
	for i := range n {
		if least := modelShare * inverse[i*n+i]; c[i*n+i] < least {
			c[i*n+i] = least
		}
	}
	// However low the noise, interpolation misplaces each tile by about this many cells.
	const unfaithful = 0.06
	floor := math.Pow(unfaithful*s.level.pixel, 2) / float64(s.voters) * shifts / 2
	simd.AddScaled(c[:n*n], floor, inverse[:])
	s.allowForTiles(c, &inverse, b, shifts)
	s.allowForStripes(c, n, held)
	return true
}

// allowForTiles widens the variances in c of generators that only seem to be determined. Taking the velocity as
// constant over a tile of side a gives any generator the information of a lever a/√12 long, even the turn of a round bead.
func (s *Solver) allowForTiles(c, inverse *matrix, b *basis, shifts float64) {
	const margin, widest = 2, 100
	n, dim, side := len(b.generators), s.template.Frame.Dim(), float64(s.level.side)*s.level.pixel
	for i := dim; i < n; i++ {
		spurious := shifts * side * side / 12 * b.generators[i].Dot(&b.generators[i]) / float64(dim)
		c[i*n+i] /= max(1-margin*spurious*inverse[i*n+i], 1.0/widest)
	}
}

// allowForStripes widens the variance in c of the shifts that are free if, along one direction, the template's slopes are mostly its noise.
func (s *Solver) allowForStripes(c *matrix, n int, held uint) {
	const striped, mostlyNoise = 0.2, 0.25 // of the information across them; of that along them
	sums := &s.equations.sums
	xx, xy, yy := float64(sums[termSS[0][0]]), float64(sums[termSS[0][1]]), float64(sums[termSS[1][1]])
	mean, gap := (xx+yy)/2, math.Hypot((xx-yy)/2, xy)
	unseen := func(along float64) bool {
		return along < striped*(mean+gap) && float64(sums[termGrain])/float64(s.template.Frame.Dim()) > mostlyNoise*along
	}
	const unknown = usualShift * usualShift / 2
	if unseen(mean - gap) {
		c[0], c[n+1] = c[0]+unknown, c[n+1]+unknown
	}
	if s.template.Frame.D > 1 && held>>2&1 == 0 && unseen(float64(sums[termSS[2][2]])) {
		c[2*n+2] += 4 * unknown
	}
}

// Precision returns that of the fit that the solver's last descent gave.
func (s *Solver) Precision(f Fit) Precision {
	frame := s.template.Frame
	b, pixels := basisOf(s.Family, frame.Dim()), frame.Radius()/frame.Pixel(0)
	// In a tile with slopes along every axis, y/h is a quarter of the squared displacement.
	p := Precision{Uncertainty: math.Inf(1), LocalMotion: 2 * math.Sqrt(float64(s.slip)) * s.level.pixel * pixels}
	var c matrix
	if !s.covariance(&c, new(vector), b, new(group.Matrix), s.Held) {
		return p
	}
	points, count := frame.probes()
	n, squared := len(b.generators), 0.0
	for _, point := range points[:count] {
		x := s.units.Apply(point)
		for axis := range frame.Dim() {
			var v vector
			for i, g := range b.generators {
				row := func(a int) float64 { return g[a][0]*x[0] + g[a][1]*x[1] + g[a][2]*x[2] + g[a][3] }
				v[i] = row(axis) - x[axis]*row(3)
			}
			for i := range n {
				for j := range n {
					squared += v[i] * v[j] * c[i*n+j]
				}
			}
		}
	}
	if zoom := math.Pow(math.Abs(frame.Motion(f.Pose, f.Home).Det()), 1/float64(frame.Dim())); squared >= 0 {
		p.Uncertainty = math.Sqrt(squared/float64(count)) * pixels * zoom
	}
	return p
}

// Estimates returns, for each generator of a family, how far it would move the item if all were free.
// The family may be richer than the solver's. It must follow a descent, and is nil if nothing is determined.
func (s *Solver) Estimates(family group.Family) []Estimate {
	frame := s.template.Frame
	b, pixels := basisOf(family, frame.Dim()), frame.Radius()/frame.Pixel(0)
	motion := frame.Motion(s.pose, s.home)
	excess, _ := s.excess(motion)
	var c matrix
	var step vector
	if !s.covariance(&c, &step, b, &excess, 0) {
		return nil
	}
	n, estimates := len(b.generators), make([]Estimate, len(b.generators))
	for i := range estimates {
		estimates[i] = Estimate{(along(&excess, &b.generators[i]) - step[i]) * pixels, math.Sqrt(c[i*n+i]) * pixels}
	}
	if angle := motion.Tangent([3]float64{}).Angle(); angle > math.Pi/2 && n > frame.Dim() {
		estimates[frame.Dim()].Size = angle * pixels // its sine would hide a half turn
	}
	return estimates
}
