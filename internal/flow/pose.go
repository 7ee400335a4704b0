package flow

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// Align refines, within a family, the pose at which a picture shows the template. It also
// returns their likeness, from 0 to 1. As it compares contrast, small features count for
// as much as large patches of light and dark.
func (t *Template) Align(picture Stack, pose group.Transform, family group.Family) (group.Transform, float64) {
	const steps, settled, finestSide = 8, 0.03, 28 // settled is in pixels
	pictures, likeness := []Stack{picture}, 0.0
	for l := range len(t.levels) - 1 {
		pictures = append(pictures, pictures[l].Halve())
	}
	for l := len(t.levels) - 1; l >= Levels(t.levels[0].W, t.levels[0].H, finestSide)-1; l-- {
		template, freedom := t.levels[l], family.Freedom()
		if l > 0 && min(template.W, template.H) < locateSide {
			freedom = min(freedom, group.Translation.Freedom())
		}
		pose = doubling(-l).Mul(pose).Mul(doubling(l))
		for range steps {
			a := borrow()
			places := a.posed(a.grid(template.W, template.H), pose)
			view := View{a.contrast(a.read(pictures[l], places, simd.GatherLinear)), a.inside(places, pictures[l].W, pictures[l].H)}
			likeness = a.correlation(template, view.Colour, view.Seen.Data) * math.Min(total(view.Seen.Data)/float64(len(view.Seen.Data))+0.3, 1)
			step := a.solvePose(a.compare(template, view), freedom)
			a.release()
			pose = pose.Mul(step)
			if x, y := step.ApplyXY(0, 0); math.Hypot(x, y) < settled {
				break
			}
		}
		pose = doubling(l).Mul(pose).Mul(doubling(-l))
	}
	return pose, likeness
}

// solvePose returns the pose, with so many degrees of freedom, whose displacement best solves a system.
func (a *arena) solvePose(system Stack, freedom int) group.Transform {
	motions := a.motions(freedom, a.grid(system.W, system.H))
	normal, side := mat.NewSymDense(freedom, nil), mat.NewVecDense(freedom, nil)
	for i, motion := range motions {
		pushed := a.weighted(system.Slice(xx, xy+1), motion.Pix(0)).Data
		simd.AddScaled(pushed, 1, a.weighted(system.Slice(xy, yy+1), motion.Pix(1)).Data)
		side.SetVec(i, float64(simd.Dot(motion.Data, system.Slice(bx, by+1).Data)))
		for j, other := range motions[:i+1] {
			normal.SetSym(i, j, float64(simd.Dot(pushed, other.Data)))
		}
		// The damping holds still what the picture does not decide, such as the turn of a disc.
		normal.SetSym(i, i, normal.At(i, i)+1e-5*float64(simd.Dot(motion.Data, motion.Data)))
	}
	var twist group.Twist
	if mat.NewVecDense(freedom, twist[:freedom]).SolveVec(normal, side) != nil {
		return group.Identity()
	}
	return twist.Exp().About(middle(system.W, system.H)...)
}
