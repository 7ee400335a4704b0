package flow

import (
	"math"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/internal/simd"
)

// A Lesson is what subjects say about how a basis should change. Lessons add.
// With z = (1, scores):
type Lesson struct {
	Moments []float64 // sum of z z'
	Pulls   []float32 // sum of z times the pull of the residual on the vector
	Error   float64   // the subjects' mean error; Study leaves it to the caller
	Tensors []float32 // sum of the drawings' structure tensors, three planes a frame
}

// LessonSizes returns the lengths of the fields of a lesson for so many modes.
func (s Shape) LessonSizes(modes int) (moments, pulls, tensors int) {
	return (modes + 1) * (modes + 1), (modes + 1) * s.Len(), 3 * s.Frames * s.W * s.H
}

// Add adds subjects' scores, and for each a vector: its pull, or itself for [Regress].
func (l Lesson) Add(scores [][]float64, vectors []float32) {
	var all []float64
	for _, one := range scores {
		all = append(append(all, 1), one...)
	}
	if count := len(scores); count > 0 {
		width := len(all) / count
		simd.MulAddTransposed(l.Moments, all, all, width, count, width)
		simd.MulAddTransposed(l.Pulls, Single(all), vectors, width, count, len(vectors)/count)
	}
}

// Regress returns the basis that best gives the vectors of a lesson from their scores.
func Regress(shape Shape, lesson Lesson) *Basis {
	b, rows := &Basis{Shape: shape, Rows: make([]float32, len(lesson.Pulls))}, len(lesson.Pulls)/shape.Len()
	simd.MulAdd(b.Rows, Single(lesson.precision()), lesson.Pulls, rows, rows, b.Len())
	return b
}

// Study moves each fit by one step of [Basis.Refine], and adds what its subject then teaches to the lesson.
func (b *Basis) Study(subjects []Subject, fits []*Fit, search Search, lesson Lesson) {
	const batch = 8 // pulls that are added to the lesson in one pass over it
	a := borrow()
	defer a.release()
	pulls, scores := a.floats(min(batch, len(fits))*b.Len()), [][]float64(nil)
	for i, fit := range fits {
		t := b.try(subjects[i], *fit, search)
		if t.mass > 0 {
			t = t.study(subjects[i], search, lesson)
			copy(pulls[len(scores)*b.Len():], t.pull)
			scores = append(scores, t.Scores)
		}
		*fit = t.Fit
		if t.release(); len(scores) == batch || i == len(fits)-1 {
			lesson.Add(scores, pulls[:len(scores)*b.Len()])
			scores = nil
		}
	}
}

// study takes the step, leaves the pull in the trial that it returns, and adds the tensors to the lesson.
func (t *trial) study(subject Subject, search Search, lesson Lesson) *trial {
	const slight = 0.2 // share of the cost that a step may promise to save, and be believed without a new drawing
	b := t.basis
	if change, saving := t.solve(search, nil); saving > slight {
		t = t.advance(subject, search, change)
	} else if saving > 0 {
		t.extrapolate(change, saving)
	}
	t.linearise(0)
	for f, frame := range t.frames {
		// No node may count for more than one pixel, or a step for all subjects would overshoot on some.
		share, pull, tensor := t.like(frame.load, 1).Data, b.Sheet(t.pull, f), t.like(frame.load, 3)
		f32.Clamp(share, frame.load.Data, 1, math.MaxFloat32)
		f32.Reciprocal(share, share)
		copy(pull.Data, t.weighted(pull, share).Data)
		t.setTensor(tensor, frame.dx, frame.dy, t.weighted(frame.load, share).Data)
		simd.AddScaled(Stack{b.W, b.H, lesson.Tensors}.Slice(3*f, 3*f+3).Data, 1, tensor.Data)
	}
	copy(b.Times(t.pull), t.late)
	return t
}

// extrapolate moves a linearised trial by a change that is small enough for the linearisation to hold.
func (t *trial) extrapolate(change []float64, saving float64) {
	b, modes := t.basis, len(t.Scores)
	vector := t.floats(b.Len())
	clear(vector)
	b.addModes(vector, change[:modes])
	for f, frame := range t.frames {
		moved, pull, drawn := b.Sheet(vector, f), b.Sheet(t.pull, f), t.like(frame.load, 1).Data
		for i, motion := range frame.motions {
			simd.AddScaled(moved.Shift().Data, float32(change[modes+i]), motion.Data)
		}
		dx, dy := t.weighted(frame.dx, frame.load.Data), t.weighted(frame.dy, frame.load.Data)
		for c := range frame.residual.Len() {
			simd.Products(drawn, dx.Pix(c), moved.Pix(0), dy.Pix(c), moved.Pix(1), frame.load.Data, moved.Pix(2+c))
			simd.AddScaled(pull.Pix(2+c), -1, drawn)
		}
		frame.pullOnShift(pull)
	}
	simd.AddScaled(t.late, -1, b.Times(vector))
	t.Fit = t.stepped(change, 1)
	t.Error *= 1 - saving
}

// Learn moves the basis to lower the error in the pixels of the lesson's subjects, while a
// membrane keeps the displacements smooth. velocity, as long as Rows and at first zero,
// carries momentum from one call to the next.
func (b *Basis) Learn(lesson Lesson, velocity []float32) {
	const rate, momentum = 0.55, 0.45
	// The more that is left unexplained, the more of a mode's fine detail is chance, in colour and in motion.
	smoothing, stiffness := float32(min(5*lesson.Error, 0.6)), float32(min(max(0.13*lesson.Error, 0.007), 0.05))
	a := borrow()
	defer a.release()
	rows, count := b.Modes()+1, float32(lesson.Moments[0])
	step := Regress(b.Shape, lesson)
	for f := range b.Frames {
		tensor := a.halve(Stack{b.W, b.H, lesson.Tensors}.Slice(3*f, 3*f+3))
		simd.Scale(tensor.Data, 1/count)
		for k := range rows {
			change, row := b.Sheet(step.Row(k), f), b.Sheet(b.Row(k), f)
			smoothStep(change.Shift(), row.Shift(), tensor, stiffness)
			if k > 0 {
				used := a.used
				simd.AddScaled(change.Colour().Data, smoothing, a.mix(1, a.blur(row.Colour(), 1), -1, row.Colour()).Data)
				a.used = used
			}
		}
	}
	simd.Combine(velocity, momentum, velocity, rate, step.Rows, 0)
	simd.AddScaled(b.Rows, 1, velocity)
}

// smoothStep turns the pull on a displacement into a smooth step for it, in place.
func smoothStep(pull, shift, tensor Stack, stiffness float32) {
	const damping, sweeps = 0.002, 12
	a := borrow()
	defer a.release()
	system, before := a.like(tensor, systemPlanes), a.halve(shift)
	copy(system.Data, tensor.Data)
	copy(system.Pix(bx), a.halve(pull.Slice(0, 1)).Data)
	copy(system.Pix(by), a.halve(pull.Slice(1, 2)).Data)
	change := a.clone(before)
	a.relax(change, system, stiffness, damping, sweeps)
	simd.AddScaled(change.Data, -1, before.Data)
	copy(pull.Data, a.double(change, pull.W, pull.H).Data)
}

// precision returns the inverse of the moments, with a slight ridge for modes that no subject uses.
func (l Lesson) precision() []float64 {
	n := int(sqrt(float32(len(l.Moments))) + 0.5)
	moments := mat.NewDense(n, n, append([]float64(nil), l.Moments...))
	for k := 1; k < n; k++ {
		moments.Set(k, k, moments.At(k, k)+1e-3*l.Moments[0])
	}
	inverse := mat.NewDense(n, n, nil)
	if inverse.Inverse(moments) != nil {
		inverse.Zero()
	}
	return inverse.RawMatrix().Data
}

// Single returns the values in single precision.
func Single(values []float64) []float32 {
	narrow := make([]float32, len(values))
	for i, v := range values {
		narrow[i] = float32(v)
	}
	return narrow
}
