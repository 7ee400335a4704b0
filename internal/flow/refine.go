package flow

import (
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
	best := b.refine(subject, start, search)
	defer best.release()
	return best.Fit
}

func (b *Basis) refine(subject Subject, start Fit, search Search) *trial {
	const reuse, settled = 3, 2e-3 // steps that share a Hessian; relative gain that ends the search
	best, freedom := b.try(subject, start, search), search.Pose.Freedom()
	unknowns := len(start.Scores) + freedom
	var hessian mat.Cholesky
	for step := 0; step < search.Steps && unknowns > 0; step++ {
		best.linearise(freedom)
		if step%reuse == 0 && !hessian.Factorize(best.hessian(freedom, search.Prior)) {
			break
		}
		var change mat.VecDense
		if hessian.SolveVecTo(&change, mat.NewVecDense(unknowns, best.descent(freedom, search.Prior))) != nil {
			break
		}
		before := best.Cost
		for _, length := range []float64{1, 0.3} {
			next := b.try(subject, best.stepped(change.RawVector().Data, length, freedom), search)
			if next.Cost < best.Cost {
				best, next = next, best
			}
			if next.release(); best.Cost < before {
				break
			}
		}
		if !(best.Cost < before*(1-settled)) {
			break
		}
	}
	return best
}

// stepped returns the fit moved along a change of its scores and then its pose.
func (t *trial) stepped(change []float64, length float64, freedom int) Fit {
	fit := Fit{Scores: slices.Clone(t.Scores), Pose: t.Pose}
	simd.AddScaled(fit.Scores, length, change)
	if freedom > 0 {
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
