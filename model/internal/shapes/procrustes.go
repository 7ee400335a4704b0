package shapes

import (
	"context"
	"fmt"
	"math"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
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
		} else if m.Status, m.Work = StatusOf(f.Model, m.Error, false), nil; m.Status == item.OK {
			m.Aligned = m.Points.Moved(m.Pose.Inverse(), f.Model.Spatial)
			addPose(sum, m.Fitted)
		} else {
			continue
		}
		shape, weights := sum.Vector("shape", len(m.Aligned.Data)), sum.Vector("weights", m.Aligned.Len())
		for k, v := range m.Aligned.Data {
			// A guess at a missing point counts only if no item has that point.
			weight := 1.0
			if m.Missing != nil && m.Missing[k/m.Aligned.Dim] {
				weight = 1e-9
			}
			if !math.IsNaN(v) {
				shape[k] += weight * v
				weights[k/m.Aligned.Dim] += weight / float64(m.Aligned.Dim)
			}
		}
		sum.Count("items", 1)
	}
	return nil
}

// addPose adds what fixes the common frame: the item's size, place and orientation.
func addPose(sum *rounds.Sum, f core.Fitted) {
	size, hand := f.Points.Radius(f.Points.Dim), "right"
	if f.Missing != nil {
		size = math.Hypot(math.Hypot(f.Pose.Linear[0][0], f.Pose.Linear[0][1]), f.Pose.Linear[0][2]) // of a template of radius 1
	}
	if f.Flipped() {
		hand = "left"
	}
	sum.Count("log size", math.Log(size))
	sum.Count(hand, 1)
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
	for j, weight := range total.Vectors["weights"] {
		if weight == 0 {
			return false, fmt.Errorf("landmark %d is placed on no item", j+1)
		}
		simd.Scale(mean.At(j), 1/weight)
	}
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

// superimpose sets f's Pose and Aligned to the best fit of the Points that it has to the mean.
func superimpose(m *core.Model, f *core.Fitted) {
	f.Pose = Procrustes(m.Mean, present(*f), m.Pose, m.Mirror)
	f.Aligned = f.Points.Moved(f.Pose.Inverse(), m.Spatial)
}

// Procrustes returns the map of the family that takes from nearest to the
// corresponding points to. It passes over those that are NaN. A similarity matches their centroid sizes.
func Procrustes(from, to bag.Bag, family group.Family, mirror bool) group.Transform {
	var pairs group.Procrustes
	for i := range from.Len() {
		pairs.Add(from.At(i), to.At(i))
	}
	return pairs.Fit(family, from.Dim, mirror)
}
