package register

import (
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// A Stack is a running sum of aligned items at one level of a frame.
type Stack struct {
	Frame Frame
	Level int
	// Data holds the weighted sum at each cell of [Frame.Grid], and then the total weights. Stacks add as their Data do.
	Data []float32
}

// NewStack returns an empty stack.
func NewStack(frame Frame, level int) Stack {
	return Stack{frame, level, make([]float32, 2*frame.Grid(level).Len())}
}

func (s Stack) parts() (sum, cover []float32) { return s.Data[:len(s.Data)/2], s.Data[len(s.Data)/2:] }

// Lay adds an item with no template to weigh it by.
func (s Stack) Lay(im *Image, pose group.Transform) {
	solver := solvers.Get().(*Solver)
	defer solver.Release()
	solver.warped = raster.ReuseGrid(solver.warped, s.Frame.Grid(s.Level))
	im.Sample(solver.warped, s.Frame, pose)
	weights := solver.lineOf(solver.warped.W)
	for x := range weights {
		weights[x] = 1
	}
	sum, cover := s.parts()
	simd.Accumulate(sum, cover, solver.warped.Pix, weights, simd.Tone{Gain: 1})
}

// LaySharp is [Stack.Lay] by cubic interpolation, for an image that holds the stack's level. It is slower, and softens far less.
func (s Stack) LaySharp(im *Image, pose group.Transform) {
	src, moved := im.Level(s.Level), raster.NewGrid(s.Frame.Grid(s.Level))
	raster.ResampleGrid(moved, src, warp.Transform{Matrix: im.Full.To(src.Extent).Mul(pose).Mul(moved.To(s.Frame.Extent))}, raster.Cubic, nan)
	sum, cover := s.parts()
	simd.Accumulate(sum, cover, moved.Pix, slices.Repeat([]float32{1}, moved.W), simd.Tone{Gain: im.Gain, Offset: im.Offset})
}

// Template returns the mean of the stack. Cells that under a quarter of the items cover weigh less.
func (s Stack) Template() *Template {
	e := s.Frame.Grid(s.Level)
	t := &Template{Frame: s.Frame, Level: s.Level, Mean: raster.NewGrid(e), Weight: raster.NewGrid(e)}
	sum, covers := s.parts()
	full, holed := max(covers[simd.ArgMax(covers)]/4, 1), false
	for i, cover := range covers {
		if cover > 1e-3 {
			t.Mean.Pix[i], t.Weight.Pix[i] = sum[i]/cover, 1
			if cover < full {
				t.Weight.Pix[i] = cover / full
			}
		} else {
			t.Mean.Pix[i], holed = nan, true
		}
	}
	if holed {
		t.Mean.FillHoles()
	}
	return t
}

// restingMove, in cells, is too small a change of pose to blur a template.
const restingMove = 0.1

// AddTo adds the item to a stack that is no coarser than the last comparison, in the template's
// units. It reuses that comparison's weights, so that what hides the scene stays out.
func (s *Solver) AddTo(stack Stack, f Fit) {
	g, e := s.level, stack.Frame.Grid(stack.Level)
	if stack.Level != g.index || stack.Frame.Distance(f.Pose, s.pose)*stack.Frame.Pixel(0) > restingMove*stack.Frame.Pixel(g.index) {
		s.warped = raster.ReuseGrid(s.warped, e)
		s.image.Sample(s.warped, stack.Frame, f.Pose)
	}
	finer := func(axis int) int { return int(g.mean.Spacing[axis]/e.Spacing[axis] + 0.5) }
	wide, high, across, down := g.side*finer(0), g.side*finer(1), g.mean.W/g.side, g.mean.H/g.side
	line, tone := s.lineOf(e.W), simd.Tone{Gain: 1 / f.Gain, Offset: f.Offset}
	sum, cover := stack.parts()
	for z := range e.D {
		for top := 0; top < e.H; top += high {
			row := s.misfits[(z/finer(2)*down+min(top/high, down-1))*across:][:across]
			for left, k := 0, 0; left < e.W; left, k = left+wide, min(k+1, across-1) {
				weight := row[k].inlier + 0.02 // what most items show gets in, even if the template lacks it
				if row[k].perN == 0 {
					weight = 1
				}
				for x := left; x < min(left+wide, e.W); x++ {
					line[x] = weight
				}
			}
			from, to := (z*e.H+top)*e.W, (z*e.H+min(top+high, e.H))*e.W
			simd.Accumulate(sum[from:], cover[from:], s.warped.Pix[from:to], line, tone)
		}
	}
}
