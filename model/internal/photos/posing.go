package photos

import (
	"context"
	"fmt"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// posing is the stage that reads the items and poses them against the template. It leaves
// their mean in the model, and which part of it is the object.
type posing struct{}

func (*posing) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "reading"} }

func (*posing) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	g := gridOf(f.Model)
	var t *template
	if f.Model.Pose != group.None {
		t = templateOf(f.Model, g.Channels)
	}
	return c.Read(ctx, func(_ int, it item.Item, m *core.Member) error {
		s, err := g.prepare(f.Model, it)
		if m.Status = item.Blank; s == nil {
			return err
		}
		if s.Pictures[0].Len() < g.Channels {
			return fmt.Errorf("unlike the other items, it lacks what the region %q needs", g.Region)
		}
		m.Status, m.Work = item.OK, s
		if t != nil {
			t.place(f.Model, g, s)
		}
		sum.Count("items", 1)
		sum.Count(string(s.Verdict), 1)
		s.addView(g, sum)
		return nil
	})
}

// addView adds what the model sees of the source.
func (s *source) addView(g *grid, sum *rounds.Sum) {
	const border = 0.01 // where no item reaches, their borders will do
	weight := float32(1)
	if s.Verdict != item.OK {
		weight = 1e-3 // it shapes the mean only if all are in doubt
	}
	colours, squares, seen := sum.Plane("colours", g.Len()), sum.Plane("squares", g.W*g.H), sum.Plane("seen", g.W*g.H)
	for f := range g.Frames {
		view := s.view(g, f)
		f32.Affine(view.Seen.Data, view.Seen.Data, weight, weight*border)
		simd.AddScaled(seen, 1/float32(g.Frames), view.Seen.Data)
		for c := range view.Colour.Len() {
			simd.AddProduct(g.Sheet(colours, f).Colour().Pix(c), view.Colour.Pix(c), view.Seen.Data)
			if pix := view.Colour.Pix(c); f == g.Frames/2 {
				f32.Mul(pix, pix, pix)
				simd.AddProduct(squares, pix, view.Seen.Data)
			}
		}
	}
}

func (*posing) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	m, g, count := f.Model, gridOf(f.Model), total.Number("items")
	if count < 2 {
		return false, core.TooFew(int(count))
	}
	mean, seen, variance := total.Planes["colours"], total.Planes["seen"], &raster.Plane{W: g.W, H: g.H, Pix: total.Planes["squares"]}
	f32.Div(variance.Pix, variance.Pix, seen)
	for frame := range g.Frames {
		for c := range g.Channels {
			pix := g.Sheet(mean, frame).Colour().Pix(c)
			f32.Div(pix, pix, seen)
			for i := 0; i < len(pix) && frame == g.Frames/2; i++ {
				variance.Pix[i] -= pix[i] * pix[i]
			}
		}
	}
	m.Mean = g.tuples(mean, 1)
	if total.Number(string(item.OK)) < 2 {
		m.StoreFlag(photoNoObject, true)
	} else if g.seeksObject(f.Options) && !m.Flag(photoNoObject) {
		g.findObject(f, g.Sheet(mean, g.Frames/2).Colour(), variance, count)
	}
	return true, nil
}

// learns reports whether a source shapes the model.
func (s *source) learns(m *core.Model) bool { return s.Verdict == item.OK || m.Flag(photoNoObject) }
