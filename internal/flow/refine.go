package flow

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// A Subject is what a model is fitted to: a picture for each frame and, for a clip,
// the frames' times. Times are scaled so that an error of 1 in a frame's time costs
// as much as an error of 1 in all its pixels.
//
// The last channel of a model may be its coverage. Pictures without that channel are
// compared with the model only where it covers them.
type Subject struct {
	Pictures []Stack
	Times    []float32
}

// Halve returns the subject at half the size.
func (s Subject) Halve() Subject {
	half := Subject{Times: s.Times}
	for _, picture := range s.Pictures {
		half.Pictures = append(half.Pictures, picture.Halve())
	}
	return half
}

// A Fit places a model on a subject.
type Fit struct {
	Scores []float64
	Pose   group.Transform // from the model's grid to the subject's pixels
	Error  float64         // mean square over the pixels and channels in view
	Cost   float64         // what Refine lowers
	Seen   float64         // the share of the model that is in view
}

// A Search says how to fit. The zero value only measures the error.
type Search struct {
	Steps   int
	Pose    group.Family // in which the pose may change
	Prior   float64      // cost of a score of 1, as a share of the error
	Relight bool         // match the subject's brightness and contrast to the model's
	Outlier float32      // squared error that halves a pixel's weight; 0 for plain least squares
}

// Refine lowers the difference between the subject and the drawn model by Gauss-Newton
// steps on the scores and the pose.
func (b *Basis) Refine(subject Subject, start Fit, search Search) Fit {
	const reuse, settled = 3, 2e-3 // steps that share a Hessian; share of the cost that a step must save
	best, hessian := b.try(subject, start, search), new(mat.Cholesky)
	for step := range search.Steps {
		if step%reuse == 0 {
			hessian.Reset()
		}
		before := best.Cost
		if change, saving := best.solve(search, hessian); saving > settled/2 {
			best = best.advance(subject, search, change)
		}
		if !(best.Cost < before*(1-settled)) {
			break
		}
	}
	defer best.release()
	return best.Fit
}

// solve returns the Gauss-Newton change of the scores and then the pose, and the share of
// the cost that it promises to save. It fills in a hessian that is empty or nil.
func (t *trial) solve(search Search, hessian *mat.Cholesky) (change []float64, saving float64) {
	freedom := search.Pose.Freedom()
	unknowns := len(t.Scores) + freedom
	if unknowns == 0 || t.mass == 0 {
		return nil, 0
	}
	t.linearise(freedom)
	if hessian = cmp.Or(hessian, new(mat.Cholesky)); hessian.IsEmpty() && !hessian.Factorize(t.hessian(freedom, search.Prior)) {
		return nil, 0
	}
	change, descent := make([]float64, unknowns), t.descent(freedom, search.Prior)
	if hessian.SolveVecTo(mat.NewVecDense(unknowns, change), mat.NewVecDense(unknowns, descent)) != nil {
		return nil, 0
	}
	return change, simd.Dot(change, descent) / (t.mass * t.Cost)
}

// advance returns the trial at the whole change or a part of it, and releases t. If neither costs less, it returns t.
func (t *trial) advance(subject Subject, search Search, change []float64) *trial {
	for _, length := range []float64{1, 0.3} {
		next := t.basis.try(subject, t.stepped(change, length), search)
		if next.Cost < t.Cost {
			t.release()
			return next
		}
		next.release()
	}
	return t
}

// stepped returns the fit moved along a change of its scores and then its pose.
func (t *trial) stepped(change []float64, length float64) Fit {
	fit := t.Fit
	fit.Scores = slices.Clone(t.Scores)
	simd.AddScaled(fit.Scores, length, change)
	if len(change) > len(fit.Scores) {
		var twist group.Twist
		copy(twist[:], change[len(fit.Scores):])
		fit.Pose = fit.Pose.Mul(twist.Times(length).Exp().About(middle(t.basis.W, t.basis.H)...))
	}
	return fit
}

func middle(w, h int) []float64 { return []float64{float64(w-1) / 2, float64(h-1) / 2} }

// motions returns how the first generators of a twist about the middle move the places.
func (a *arena) motions(freedom int, places Stack) []Stack {
	fields, centre := make([]Stack, freedom), middle(places.W, places.H)
	for i := range fields {
		var twist group.Twist
		twist[i] = 1
		x0, y0 := twist.Velocity(-centre[0], -centre[1])
		x1, y1 := twist.Velocity(1-centre[0], -centre[1])
		x2, y2 := twist.Velocity(-centre[0], 1-centre[1])
		fields[i] = a.posed(places, group.Planar(x1-x0, x2-x0, x0, y1-y0, y2-y0, y0))
	}
	return fields
}
