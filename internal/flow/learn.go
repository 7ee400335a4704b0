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

// LessonSizes returns the lengths of a lesson's fields.
func (b *Basis) LessonSizes() (moments, pulls, tensors int) {
	return (b.Modes() + 1) * (b.Modes() + 1), len(b.Rows), 3 * b.Frames * b.W * b.H
}

// Study is [Basis.Refine], and adds what the subject teaches to the lesson.
func (b *Basis) Study(subject Subject, start Fit, search Search, lesson Lesson) Fit {
	t := b.refine(subject, start, search)
	defer t.release()
	if t.mass == 0 {
		return t.Fit
	}
	t.linearise(0)
	for f, frame := range t.frames {
		// No node may count for more than one pixel, or a step for all subjects would overshoot on some.
		share, pull := t.like(frame.load, 1).Data, b.Sheet(t.pull, f)
		f32.Clamp(share, frame.load.Data, 1, math.MaxFloat32)
		f32.Reciprocal(share, share)
		copy(pull.Data, t.weighted(pull, share).Data)
		tensor := t.like(pull, 3)
		t.setTensor(tensor, frame.dx, frame.dy, t.weighted(frame.load, share).Data)
		simd.AddScaled(Stack{b.W, b.H, lesson.Tensors}.Slice(3*f, 3*f+3).Data, 1, tensor.Data)
	}
	copy(b.Times(t.pull), t.late)
	z := append([]float64{1}, t.Scores...)
	for k, factor := range z {
		simd.AddScaled(lesson.Moments[k*len(z):(k+1)*len(z)], factor, z)
		simd.AddScaled(lesson.Pulls[k*b.Len():(k+1)*b.Len()], float32(factor), t.pull)
	}
	return t.Fit
}

// Learn moves the basis to lower the error in the pixels of the lesson's subjects, while a
// membrane keeps the displacements smooth. velocity, as long as Rows and at first zero,
// carries momentum from one call to the next.
func (b *Basis) Learn(lesson Lesson, velocity []float32) {
	const rate, momentum = 0.55, 0.45
	// The more that is left unexplained, the more of a mode's fine detail is chance.
	smoothing := float32(min(5*lesson.Error, 0.4))
	a := borrow()
	defer a.release()
	rows, count := b.Modes()+1, float32(lesson.Moments[0])
	step := Basis{b.Shape, a.floats(len(b.Rows))}
	clear(step.Rows)
	simd.MulAdd(step.Rows, single(lesson.Precision()), lesson.Pulls, rows, rows, b.Len())
	for f := range b.Frames {
		tensor := a.halve(Stack{b.W, b.H, lesson.Tensors}.Slice(3*f, 3*f+3))
		simd.Scale(tensor.Data, 1/count)
		for k := range rows {
			change, row := b.Sheet(step.Row(k), f), b.Sheet(b.Row(k), f)
			smoothStep(change.Shift(), row.Shift(), tensor)
			if k > 0 {
				simd.AddScaled(change.Colour().Data, -smoothing, row.Colour().Data)
				simd.AddScaled(change.Colour().Data, smoothing, a.blur(row.Colour(), 1).Data)
			}
		}
	}
	simd.Scale(velocity, momentum)
	simd.AddScaled(velocity, rate, step.Rows)
	simd.AddScaled(b.Rows, 1, velocity)
}

// smoothStep turns the pull on a displacement into a smooth step for it, in place.
func smoothStep(pull, shift, tensor Stack) {
	const stiffness, damping, sweeps = 0.008, 0.002, 12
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

// Precision returns the inverse of the moments, with a slight ridge for modes that no subject uses.
func (l Lesson) Precision() []float64 {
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

func single(values []float64) []float32 {
	narrow := make([]float32, len(values))
	for i, v := range values {
		narrow[i] = float32(v)
	}
	return narrow
}
