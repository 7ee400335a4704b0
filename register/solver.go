package register

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/cholesky"
)

// A Solver fits one item to one template by inverse compositional Gauss-Newton steps (Baker and
// Matthews, 2004): with the template's slopes s, each step θ solves (Σ w J'J + P) θ = -(Σ w J'r + P x),
// where J = s · velocity, and a prior of precision P pulls the pose's excess x over home towards none.
// It holds all the storage for that, and is for one goroutine at a time.
type Solver struct {
	Options
	template *Template
	image    *Image
	// units is the frame's map to the units of a step, and indices its inverse.
	units, indices group.Transform

	comparison
	equations equations
	search    searchStorage
	line      []float32
}

var solvers = sync.Pool{New: func() any { return new(Solver) }}

// NewSolver returns a solver for an item and a template with the same number of dimensions.
func NewSolver(t *Template, im *Image, o Options) *Solver {
	s := solvers.Get().(*Solver)
	o.Family = cmp.Or(o.Family, group.Affine)
	s.Options, s.template, s.image, s.units = o, t, im, t.Frame.Units()
	s.indices = s.units.Inverse()
	return s
}

// Release gives the solver's storage to the next one. It must not be used again.
func (s *Solver) Release() {
	s.template, s.image, s.level = nil, nil, nil
	solvers.Put(s)
}

func (s *Solver) lineOf(n int) []float32 {
	s.line = slices.Grow(s.line[:0], n)[:n]
	return s.line
}

const (
	// A descent ends after a step shorter than this, in cells of its level. What is left is far less.
	settled = 0.2
	// longestStep, in cells, is about as far as slopes can see.
	longestStep = 2.0
	// damping, as a share of the information on shifts, holds still what the picture cannot tell, such as a shift along stripes.
	damping = 1e-3
)

// Judge returns how well the item matches at f's pose, at the scout level.
func (s *Solver) Judge(f Fit) Fit {
	s.compare(s.template.Frame.Scout, &f)
	return f
}

// Descend takes at most the given steps at level l. The result's quality is from before the last of them.
func (s *Solver) Descend(f Fit, l, steps int) Fit { return s.descend(f, l, steps, 0) }

// descend lets the tiles slip by at least slip cells², and by a quarter as much at each later step: graduated non-convexity (Blake and Zisserman, 1987).
func (s *Solver) descend(f Fit, l, steps int, slip float32) Fit {
	b := basisOf(s.Family, s.template.Frame.Dim())
	n, fromHome := len(b.generators), s.units.Mul(f.Home.Inverse())
	excess, _ := s.excess(fromHome.Mul(f.Pose).Mul(s.indices))
	var h matrix
	var step, last vector
	for range steps {
		s.compare(l, &f)
		s.vote(&f, s.Model, slip)
		slip /= 4
		s.equations.gather(&s.comparison, &f)
		s.normalEquations(&h, &step, b, &excess, s.Held)
		for i, shifts := 0, h[0]+h[n+1]; i < n; i++ {
			h[i*n+i] += damping * shifts
		}
		if !cholesky.Factor(h[:], n) {
			break
		}
		cholesky.Solve(h[:], step[:n])
		length, factor := math.Sqrt(dot(&step, &step)), -1.0
		if dot(&step, &last) < -0.5*length*math.Sqrt(dot(&last, &last)) { // it overshot
			factor /= 2
		}
		length *= -factor / s.level.pixel
		pose, plausible := s.moved(f.Pose, b, &step, factor*min(1, longestStep/length)), false
		if excess, plausible = s.excess(fromHome.Mul(pose).Mul(s.indices)); !plausible {
			break
		}
		if f.Pose, last = pose, step; length < settled {
			break
		}
	}
	return f
}

// normalEquations sets h and slope from the last comparison and the prior.
func (s *Solver) normalEquations(h *matrix, slope *vector, b *basis, excess *group.Matrix, held uint) {
	const immovable = 1e4 // times the information on shifts
	s.equations.sum(b, s.level)
	s.equations.information(h, b)
	s.equations.project(slope, b, &termSR)
	n := len(b.generators)
	shifts := h[0] + h[n+1]
	for i := range b.generators {
		precision := s.priorPrecision(i)
		if held>>i&1 == 1 {
			precision += immovable * shifts
		}
		h[i*n+i] += precision
		slope[i] += precision * along(excess, &b.generators[i])
	}
}

// moved returns pose after factor times a step.
func (s *Solver) moved(pose group.Transform, b *basis, step *vector, factor float64) group.Transform {
	var velocity group.Matrix
	for i := range b.generators {
		velocity.AddScaled(factor*step[i], &b.generators[i])
	}
	return pose.Mul(s.indices.Mul(velocity.Exp()).Mul(s.units))
}

func dot(a, b *vector) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// Approach descends from a rough pose to the scout level. The coarser level fits no strain, which it could not pin down.
func (s *Solver) Approach(f Fit) Fit {
	frame, family := s.template.Frame, s.Family
	if f.Gain = 0; frame.Coarsest > frame.Scout {
		s.Family = Simpler(family, group.Rigid)
		f = s.Descend(f, frame.Coarsest, 6)
		s.Family = family
	}
	const roughSlip = 1
	return s.descend(f, frame.Scout, 8, roughSlip)
}

// Refine descends from a pose that is good at level from to the template's own level.
// The result keeps f's quality unless that level is the scout level.
func (s *Solver) Refine(f Fit, from int) Fit {
	fine := f
	for l := max(from-1, s.template.Level); l >= s.template.Level; l-- {
		fine = s.Descend(fine, l, 3)
	}
	if s.template.Level == s.template.Frame.Scout {
		return fine
	}
	f.Pose, f.Gain, f.Offset = fine.Pose, fine.Gain, fine.Offset
	return f
}

// Simpler returns the family with fewer parameters.
func Simpler(a, b group.Family) group.Family {
	if b.Freedom() < a.Freedom() {
		return b
	}
	return a
}
