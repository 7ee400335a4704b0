package shapes

import (
	"context"
	"math"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// superimposing is the stage of generalised Procrustes analysis. From each member's
// Points and rough Pose it sets the final Pose and Aligned. It starts from the
// template's frame, which is so near that a few rounds converge.
type superimposing struct{ Round int }

const superimposingRounds = 4

func (*superimposing) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "superimposing"} }

func (s *superimposing) Step(_ context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	for _, m := range c.Active {
		if s.Round > 0 {
			superimpose(f.Model, &m.Fitted)
		} else if m.Status, m.Work = statusOf(f.Model, m.Error), nil; m.Status != Doubtful {
			m.Aligned = m.Points.Moved(m.Pose.Inverse(), f.Model.Spatial)
			addPose(sum, m.Fitted)
		} else {
			continue
		}
		simd.AddScaled(sum.Vector("shape", len(m.Aligned.Data)), 1, m.Aligned.Data)
		sum.Count("items", 1)
	}
	return nil
}

// addPose adds what fixes the common frame: the item's size, place and orientation.
func addPose(sum *rounds.Sum, f core.Fitted) {
	size, hand := f.Points.Radius(f.Points.Dim), "right"
	if f.Flipped() {
		hand = "left"
	}
	sum.Count("log size", math.Log(size))
	sum.Count(hand, 1)
	simd.AddScaled(sum.Vector("centroid", f.Points.Dim), 1, f.Points.Centroid())
	for k := range 9 {
		sum.Vector(hand+" turn", 9)[k] += f.Pose.Linear[k/3][k%3] / size
	}
}

func (s *superimposing) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	m, count := f.Model, total.Number("items")
	if count < 2 {
		return false, core.TooFew(int(count))
	}
	mean := bag.Bag{Dim: m.Spatial, Data: total.Vectors["shape"]}
	simd.Scale(mean.Data, 1/count)
	if s.Round++; s.Round == 1 {
		frame := commonFrame(m, mean, total)
		m.Mean = mean.Moved(frame, m.Spatial)
		m.Faces = (&mesh.Mesh{Faces: m.Faces}).Moved(frame).Faces
		m.StoreFlag(TurnedArray, frame.Det() < 0)
		return false, nil
	}
	// Averaging shrinks a shape; the common frame keeps its size.
	m.Mean = mean.Moved(group.Scale(m.Mean.Radius(m.Spatial)/mean.Radius(m.Spatial), m.Spatial).About(mean.Centroid()...), m.Spatial)
	return s.Round == superimposingRounds, nil
}

// commonFrame returns the map from the template's frame to one with the items'
// geometric mean size, commoner handedness and mean orientation. Its origin is the
// mean's centroid, except that silhouettes stay in the middle of their canvas.
func commonFrame(m *core.Model, mean bag.Bag, total *rounds.Sum) group.Transform {
	count, hand := total.Number("items"), group.Identity()
	turn := total.Vector("right turn", 9)
	if total.Number("left") > total.Number("right") {
		turn, hand = total.Vector("left turn", 9), group.Planar(1, 0, 0, 0, -1, 0)
	}
	var cross group.Transform
	for k, v := range turn {
		cross.Linear[k/3][k%3] = v
	}
	frame := group.BestRotation(cross.Mul(hand).Linear, m.Spatial, false).Mul(hand)
	frame = frame.Mul(group.Scale(math.Exp(total.Number("log size")/count)/mean.Radius(m.Spatial), m.Spatial))
	frame = frame.Mul(group.Shift(mean.Centroid()...).Inverse())
	if m.Canvas.W > 0 {
		return group.Shift(float64(m.Canvas.W-1)/2, float64(m.Canvas.H-1)/2).Mul(frame)
	}
	return frame
}

// superimpose sets f's Pose and Aligned to the best fit of its Points to the mean.
func superimpose(m *core.Model, f *core.Fitted) {
	f.Pose = Procrustes(m.Mean, f.Points, m.Pose, m.Mirror)
	f.Aligned = f.Points.Moved(f.Pose.Inverse(), m.Spatial)
}

// Procrustes returns the map of the family that takes from nearest to the
// corresponding points to. A similarity matches their centroid sizes.
func Procrustes(from, to bag.Bag, family group.Family, mirror bool) group.Transform {
	var pairs group.Procrustes
	for i := range from.Len() {
		pairs.Add(from.At(i), to.At(i))
	}
	return pairs.Fit(family, from.Dim, mirror)
}
