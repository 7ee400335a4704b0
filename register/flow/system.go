package flow

import (
	"math"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/spline"
	"github.com/congeal/congeal/warp"
)

// A system is the normal equations of one step, (H + 1/s) c' = g + H c, in the basis of [modes].
// The force g is exact. H is approximate, with the data lumped at the knots, which changes the path to the answer but not the answer.
type system struct {
	*modes
	// Of the lines' modes: those that the level shows, those up to the last with any variance, and those that are both.
	visible, held, used int

	tensors, rowTensors []float32        // as [level.tensors] but unscaled, at each knot and summed over each row
	information         [spectra]float32 // the mean of H's diagonal, before the spline's filter

	// Vectors of modes. effect is H times step, and last is the step before.
	current, force, stiffness, inverse, step, direction, image, scaled, effect, last []float32
	// Arrays of knots and of rows.
	values, pulls, shifts, rowPulls, knotRows, knotRowPulls []float32
	scratch                                                 [2][]float32
}

// resize readies the system for a basis.
func (s *system) resize(m *modes) {
	s.modes = m
	for _, v := range []*[]float32{&s.current, &s.force, &s.stiffness, &s.inverse, &s.step, &s.direction, &s.image, &s.scaled, &s.effect, &s.last} {
		*v = spline.Resize(*v, m.len())
	}
	rows := m.lattice.Shape()[1]
	s.values, s.pulls, s.tensors = spline.Resize(s.values, m.dim*m.knots), spline.Resize(s.pulls, m.dim*m.knots), spline.Resize(s.tensors, 3*(m.dim-1)*m.knots)
	s.shifts, s.rowPulls, s.rowTensors = spline.Resize(s.shifts, 2*m.rows), spline.Resize(s.rowPulls, 2*m.rows), spline.Resize(s.rowTensors, 3*m.rows)
	s.knotRows, s.knotRowPulls = spline.Resize(s.knotRows, 3*rows), spline.Resize(s.knotRowPulls, 2*rows)
}

// analyse sets the modes of an array of knots, and the first count of those of an array of rows.
func (s *system) analyse(dst, knots, rows []float32, count int) {
	s.fromKnots.Apply(dst, knots, &s.scratch)
	lines := dst[s.dim*s.knots:]
	if clear(lines); len(rows) > 0 && count > 0 {
		count = min(max(count, 8), s.lines) // fewer than a vector are slower
		simd.Product(simd.Strided{Data: lines, Stride: s.lines}, simd.Strided{Data: rows, Stride: s.rows}, s.toRows.Block(0, 0), 2, s.rows, count)
	}
}

// synthesise undoes analyse.
func (s *system) synthesise(knots, rows, src []float32, count int) {
	if s.toKnots.Apply(knots, src[:s.dim*s.knots], &s.scratch); s.lines > 0 {
		simd.Product(simd.Strided{Data: rows, Stride: s.rows}, simd.Strided{Data: src[s.dim*s.knots:], Stride: s.lines}, s.toRows.T.Block(0, 0), 2, count, s.rows)
	}
}

// weigh sets H from the template's tensors and their traces in the item.
func (s *system) weigh(tensors, traces []float32) {
	clear(s.tensors)
	for first := 0; first < len(tensors); first += s.knots {
		simd.AddProduct(s.tensors[first:][:s.knots], tensors[first:], traces)
	}
	for k, part := range s.parts {
		if s.information[k] = simd.Sum(s.diagonal(part)) / float32(len(s.diagonal(part))); k == s.dim-1 && s.lines > 0 {
			s.sumRows(s.knotRows, s.tensors)
			s.rowsToKnots.T.Along(s.rowTensors, s.knotRows, 1)
		}
	}
}

// diagonal returns the information about a part's axis at each knot or row.
func (s *system) diagonal(p part) []float32 {
	if p.passed == nil {
		return s.rowTensors[p.axis*s.rows:][:s.rows]
	}
	return s.tensors[[3]int{0, 1, 3}[p.axis]*s.knots:][:s.knots]
}

// sumRows sums some arrays of knots along x.
func (s *system) sumRows(dst, knots []float32) {
	for row, width := 0, s.lattice.Shape()[0]; row*width < len(knots); row++ {
		dst[row] = simd.Sum(knots[row*width:][:width])
	}
}

// pull sets dst to the product of a symmetric matrix and a vector at each of n places.
func pull(dst, tensors, vectors []float32, n int) {
	clear(dst)
	for k, pair := range pairs[:len(tensors)/n] {
		if simd.AddProduct(dst[pair[0]*n:][:n], tensors[k*n:], vectors[pair[1]*n:]); pair[0] != pair[1] {
			simd.AddProduct(dst[pair[1]*n:][:n], tensors[k*n:], vectors[pair[0]*n:])
		}
	}
}

// filter sets dst to src, with each mode of the knots as the spline passes it.
func (s *system) filter(dst, src []float32) {
	for first := 0; first < s.dim*s.knots; first += s.knots {
		simd.Multiply(dst[first:][:s.knots], src[first:], s.passed)
	}
}

// multiply sets dst to H src, for the first count modes of the lines.
func (s *system) multiply(dst, src []float32, count int) {
	s.filter(s.scaled, src)
	copy(s.scaled[s.dim*s.knots:], src[s.dim*s.knots:])
	s.synthesise(s.values, s.shifts, s.scaled, count)
	if s.lines > 0 { // the lines meet the knots by their mean over each row of knots
		width, rows := s.lattice.Shape()[0], s.knotRows[:len(s.knotRowPulls)]
		pull(s.pulls, s.tensors, s.values, s.knots)
		s.sumRows(s.knotRowPulls, s.pulls)
		s.rowsToKnots.Along(rows, s.shifts, 1)
		for row, shift := range rows {
			for i := row * width; i < (row+1)*width; i++ {
				s.values[i] += shift
			}
		}
		pull(s.rowPulls, s.rowTensors, s.shifts, s.rows)
		s.rowsToKnots.T.Along(s.shifts, s.knotRowPulls, 1)
		simd.AddScaled(s.rowPulls, 1, s.shifts)
	}
	pull(s.pulls, s.tensors, s.values, s.knots)
	s.analyse(dst, s.pulls, s.rowPulls, count)
	s.filter(dst, dst)
}

// begin takes up a field at a level that shows so many modes of the lines. The modes that have no variance go to 0.
func (s *system) begin(m *modes, f *warp.Field, prior *Prior, visible int) {
	s.resize(m)
	s.visible, s.used = min(visible, s.lines), 0
	s.analyse(s.current, f.Knots, f.Lines, s.lines)
	clear(s.stiffness)
	clear(s.step)
	s.held = 0
	for k, part := range s.parts {
		for j, band := range part.band {
			i := part.first + j
			if band == unused || prior.Variance[k][band] == 0 {
				s.current[i] = 0
				continue
			}
			if part.passed == nil {
				if s.held = max(s.held, j+1); j >= s.visible {
					continue
				}
				s.used = max(s.used, j+1)
			}
			s.stiffness[i] = float32(1 / prior.Variance[k][band])
		}
	}
	if f.Lines == nil && s.lines > 0 {
		f.Lines = make([]float32, 2*s.rows)
	}
	s.synthesise(f.Knots, f.Lines, s.current, s.held)
}

// solve moves the field to the answer, given the forces on its knots and rows. It returns the root mean
// square of the move, weighted by the information, and the share of the move before that it takes back.
func (s *system) solve(f *warp.Field, knotForces, rowForces []float32, longest float64) (moved, reversal float64) {
	const (
		mostIterations = 12
		reduction      = 2e-3 // of the preconditioned residual's square; the next step takes up the rest
	)
	for k, part := range s.parts {
		for j := range part.band {
			i, h := part.first+j, s.information[k]
			if part.passed != nil {
				h *= part.passed[j] * part.passed[j]
			}
			if s.inverse[i] = 0; s.stiffness[i] > 0 {
				s.inverse[i] = 1 / (h + s.stiffness[i])
			}
		}
	}
	residual := s.force
	s.analyse(residual, knotForces, rowForces, s.used)
	simd.Multiply(s.image, s.stiffness, s.current)
	simd.AddScaled(residual, -1, s.image)
	s.last, s.step = s.step, s.last
	before := simd.Dot(s.last, s.effect)
	clear(s.step)
	clear(s.effect)
	clear(s.direction)
	// Conjugate gradients, preconditioned by the system as it would be if the information were even.
	var first, last float32
	for iteration := range mostIterations {
		simd.Multiply(s.scaled, s.inverse, residual)
		size := simd.Dot(s.scaled, residual)
		if iteration == 0 {
			first, last = size, size
		}
		if !(size > reduction*first) {
			break
		}
		simd.Scale(s.direction, size/last)
		simd.AddScaled(s.direction, 1, s.scaled)
		s.multiply(s.image, s.direction, s.used)
		simd.Multiply(s.scaled, s.stiffness, s.direction)
		simd.AddScaled(s.scaled, 1, s.image)
		length := size / simd.Dot(s.direction, s.scaled)
		if !(length > 0 && length < math.MaxFloat32) {
			break
		}
		simd.AddScaled(s.step, length, s.direction)
		simd.AddScaled(s.effect, length, s.image)
		simd.AddScaled(residual, -length, s.scaled)
		last = size
	}
	// The images are linear in the move only for a voxel or two, so a longer step is cut short.
	var squares float64
	for _, part := range s.parts {
		step := s.step[part.first:][:len(part.band)]
		if part.passed == nil {
			squares += float64(simd.Dot(step, step)) / float64(s.rows)
		} else {
			squares += float64(simd.Dot(step, step)) / float64(s.knots)
		}
	}
	if share := longest / math.Sqrt(squares); !(share > 0) {
		clear(s.step)
		clear(s.effect)
	} else if share < 1 {
		simd.Scale(s.step, float32(share))
		simd.Scale(s.effect, float32(share))
	}
	simd.AddScaled(s.current, 1, s.step)
	s.synthesise(f.Knots, f.Lines, s.current, s.held)
	information := float64(simd.Sum(s.information[:s.dim])) * float64(s.knots) / float64(s.dim)
	if !(information > 0) {
		return 0, 0
	}
	if before > 0 {
		reversal = -float64(simd.Dot(s.last, s.effect) / before)
	}
	return math.Sqrt(float64(max(simd.Dot(s.step, s.effect), 0)) / information), reversal
}
