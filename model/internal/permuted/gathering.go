package permuted

import (
	"context"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// gathering is the stage that reads each item into its member's Points, in no particular order.
type gathering struct{}

func (*gathering) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "reading"} }

func (*gathering) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	bags := baggers[f.Model.Kind]
	return c.Read(ctx, func(i int, it item.Item, m *core.Member) (err error) {
		it, m.Strays = withoutStrays(f.Model, it)
		m.Pose = group.Identity()
		if m.Points, err = bags.tuples(f.Model, it, f.Model.Mean.Len()); m.Points.Len() == 0 {
			m.Status = item.Blank
			return err
		}
		sum.Count("items", 1)
		return checkMarks(f, i, it, m.Points)
	})
}

func (*gathering) Reduce(_ *core.Fit, total *rounds.Sum) (bool, error) {
	if count := int(total.Number("items")); count < 2 {
		return false, core.TooFew(count)
	}
	return true, nil
}

// framing is the stage that places the common frame where the items are on average.
type framing struct{}

func (*framing) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "framing"} }

func (*framing) Step(_ context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	model := f.Model
	for _, m := range c.Active {
		m.Pose, m.Work = turnOf(model, m.Pose), nil
		standard := standardPose(model, m.Points)
		size := math.Pow(standard.Det(), 1/float64(model.Spatial))
		sum.Count("items", 1)
		sum.Count("log size", math.Log(size))
		// The stretch as seen from the common frame.
		stretch := m.Pose.Inverse().Mul(standard).Mul(m.Pose)
		for i := range 3 {
			sum.Vector("centre", 3)[i] += standard.Shift[i]
			for j := range 3 {
				sum.Vector("stretch", 9)[3*i+j] += stretch.Linear[i][j] / size
			}
		}
	}
	return nil
}

func (*framing) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	m, count := f.Model, total.Number("items")
	frame := group.Identity()
	for i := range m.Spatial {
		frame.Shift[i] = total.Vector("centre", 3)[i] / count
		copy(frame.Linear[i][:m.Spatial], total.Vector("stretch", 9)[3*i:])
	}
	zoom := math.Exp(total.Number("log size")/count) / math.Pow(frame.Det(), 1/float64(m.Spatial))
	if m.Pose == group.None {
		setFrame(m, group.Identity())
	} else {
		setFrame(m, frame.Mul(group.Scale(zoom, m.Spatial)))
	}
	return true, nil
}
