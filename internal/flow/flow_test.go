package flow

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

func texture(x, y float64) float32 {
	return float32(math.Sin(x/2.3+math.Sin(y/5)) + math.Cos(y/1.9+x*x/300) + math.Sin(x/7-y/9))
}

func bend(x, y float64) (dx, dy float64) { return 1 + 2*math.Sin(y/15), 1.5 * math.Cos(x/12) }

func stackFrom(w, h int, planes ...func(x, y float64) float32) Stack {
	s := NewStack(w, h, len(planes))
	for i := range s.Data {
		s.Data[i] = planes[i/(w*h)](float64(i%w), float64(i/w%h))
	}
	return s
}

// bent returns the sheet that draws the texture, with its nodes moved by bend.
func bent(w, h int) Stack {
	return stackFrom(w, h,
		func(x, y float64) float32 { dx, _ := bend(x, y); return float32(dx) },
		func(x, y float64) float32 { _, dy := bend(x, y); return float32(dy) },
		func(x, y float64) float32 { dx, dy := bend(x, y); return texture(x+dx, y+dy) })
}

// innerMiss returns the greatest difference away from the border.
func innerMiss(a, b Stack) (worst float64) {
	for i, v := range a.Data {
		if x, y := i%a.W, i/a.W%a.H; min(x, y, a.W-1-x, a.H-1-y) > 6 {
			worst = max(worst, math.Abs(float64(v-b.Data[i])))
		}
	}
	return worst
}

func TestDrawAndMatchUndoEachOther(t *testing.T) {
	sheet, picture := bent(61, 50), stackFrom(61, 50, texture)
	if miss := innerMiss(Draw(sheet), picture); miss > 0.05 {
		t.Errorf("the drawing is off by %.3f", miss)
	}
	shift := NewTemplate(sheet.Colour()).Match(Look(picture, group.Identity(), 61, 50), Stack{}, nil)
	if miss := innerMiss(shift, sheet.Shift()); miss > 0.5 {
		t.Errorf("the displacement is off by %.2f px", miss)
	}
}

func TestScatterIsTheTransposeOfReading(t *testing.T) {
	random, a := rand.New(rand.NewPCG(1, 1)), (*arena)(nil)
	noise := func(_, _ float64) float32 { return 14*random.Float32() - 2 }
	u, v, places := stackFrom(9, 7, noise, noise), stackFrom(9, 7, noise, noise), stackFrom(9, 7, noise, noise)
	forth, back := simd.Dot(a.read(u, places, simd.GatherLinear).Data, v.Data), simd.Dot(u.Data, a.scatter(v, places).Data)
	if math.Abs(float64(forth/back-1)) > 1e-5 {
		t.Errorf("%v is not %v", forth, back)
	}
}

func TestRefineRecoversScoresAndPose(t *testing.T) {
	b := &Basis{Shape: Shape{48, 40, 1, 1}, Rows: make([]float32, 3*3*48*40)}
	copy(b.Sheet(b.Row(0), 0).Colour().Data, stackFrom(48, 40, texture).Data)
	copy(b.Row(1), stackFrom(48, 40, func(_, y float64) float32 { return float32(math.Cos(y / 6)) }).Data)
	copy(b.Sheet(b.Row(2), 0).Colour().Data, stackFrom(48, 40, func(x, _ float64) float32 { return float32(x / 50) }).Data)
	scores, pose := []float64{1.2, -0.7}, group.Shift(1, -1).Mul(group.Rotation(0.04))
	picture := Look(Draw(b.Sheet(b.Vector(scores), 0)), pose.Inverse(), 48, 40).Colour
	start := Fit{Scores: []float64{0, 0}, Pose: group.Identity()}
	got := NewPyramid(b, 16).Best(Subject{Pictures: []Stack{picture}}, []Fit{start}, 0, Search{Steps: 10, Pose: group.Rigid})
	x, y := pose.Inverse().Mul(got.Pose).ApplyXY(0, 0)
	if math.Abs(got.Scores[0]-scores[0])+math.Abs(got.Scores[1]-scores[1]) > 0.05 || math.Hypot(x, y) > 0.1 {
		t.Errorf("scores %v, and a corner off by (%.2f, %.2f)", got.Scores, x, y)
	}
}

func TestSynchroniseFollowsAChangeOfPace(t *testing.T) {
	moments := func(times ...float32) (pictures []Stack) {
		for _, time := range times {
			pictures = append(pictures, Stack{1, 1, []float32{time}})
		}
		return pictures
	}
	if got := Synchronise(moments(0, 3, 6, 9), moments(0, 0, 0, 1, 3, 6, 8, 9)); !slices.Equal(got, []int{0, 4, 5, 7}) {
		t.Error(got)
	}
}
