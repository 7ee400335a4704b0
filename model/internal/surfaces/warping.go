package surfaces

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/surface"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/orient"
	"github.com/congeal/congeal/model/internal/shapes"
	"github.com/congeal/congeal/rounds"
)

// scanning is the stage that samples each surface. Later stages work on the samples,
// so a mesh's size matters only here and when the points land on it at the end.
type scanning struct{}

func (*scanning) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "sampling surfaces"} }

func (*scanning) Step(ctx context.Context, f *core.Fit, c core.Chunk, _ *rounds.Sum) error {
	return c.Read(ctx, func(i int, it item.Item, m *core.Member) error {
		skin, err := surfaceOf(it)
		if err != nil {
			return err
		}
		scan := surface.ScanMesh(skin.Cleaned(), f.Options.Seed)
		if scan == nil {
			m.Status = item.Blank
			return nil
		}
		m.Work = &orient.Scanned{Scan: scan}
		if marks, ok := f.Options.Landmarks[i]; ok {
			return core.CheckLandmarks(marks.Select(core.PlacedRows(marks)), it, core.BagOf(scan.Fine.Positions()).Moved(scan.Frame, 3))
		}
		return nil
	})
}

func (*scanning) Reduce(*core.Fit, *rounds.Sum) (bool, error) { return true, nil }

// sourceNote names the item that gives the first template.
const sourceNote = "template source"

// posing is the search for poses, whose atlas a model of surfaces keeps for its projections.
type posing struct{ orient.Search }

func (p *posing) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	done, err := p.Search.Reduce(f, total)
	if p.Atlas != nil && !done {
		storeAtlas(f.Model, p.Atlas)
		f.Model.StoreFlag(mixedArray, !f.Model.Mirror && surface.MixedHands(p.Scans(total)))
		f.Notes[sourceNote] = []float64{float64(p.Whole)}
	}
	return done, err
}

func templateSource(f *core.Fit) int { return int(f.Notes[sourceNote][0]) }

// warping is the stage that gives each member its Points. The first template is one
// typical item. Each round warps it onto all and takes their mean as the next, which
// soon forgets that item. The last round does just what a projection does.
type warping struct {
	Round    int
	Template surface.Template

	mutex  sync.Mutex
	warper *surface.Warper
}

const warpingRounds = 3

func (w *warping) Next(f *core.Fit) rounds.Round {
	if w.Round == 0 {
		return rounds.Round{Label: "making a template", Chunks: f.ChunksOf(templateSource(f))}
	}
	return rounds.Round{Label: "warping the template"}
}

func (w *warping) cached() *surface.Warper {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.warper == nil {
		w.warper = surface.NewWarper(w.Template)
	}
	return w.warper
}

func (w *warping) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	switch w.Round {
	case 0:
		return w.seed(f, c, sum)
	case warpingRounds:
		return w.land(ctx, c, sum)
	}
	warper := w.cached()
	for _, m := range c.Active {
		work := m.Work.(*orient.Scanned)
		warp := warper.Choose(work.Scan, work.Poses[:1]) // a rare wrong pose hardly moves a mean
		closed := warp.Draft()
		shapes.AddMarks(sum, warp.Marks())
		pose := shapes.Procrustes(core.BagOf(closed.Positions()), core.BagOf(warper.Points.Positions()), group.Similarity, false)
		simd.AddScaled(sum.Vector("template", 8*len(closed)), 1, closed.Moved(pose).Floats())
		sum.Append("misfits", warp.Cost)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (w *warping) seed(f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	it, err := c.Items.Item(templateSource(f))
	if err != nil {
		return err
	}
	skin, err := surfaceOf(it)
	if err != nil {
		return err
	}
	if !(skin.Area() > 0) {
		return core.ErrChanged
	}
	m := &c.Members[templateSource(f)-c.Lo]
	work := m.Work.(*orient.Scanned)
	t := surface.NewTemplate(skin.Cleaned().Moved(m.Pose.Inverse()), f.Options.Points, work.Scan.Fine.Moved(work.Poses[0].Motion))
	sum.Append("template", t.Points.Floats()...)
	for _, face := range t.Faces {
		sum.Append("faces", float64(face[0]), float64(face[1]), float64(face[2]))
	}
	return nil
}

func (w *warping) land(ctx context.Context, c core.Chunk, sum *rounds.Sum) error {
	warper := w.cached()
	return c.Read(ctx, func(_ int, it item.Item, m *core.Member) error {
		skin, err := surfaceOf(it)
		if err != nil {
			return err
		}
		if len(skin.Faces) == 0 {
			return core.ErrChanged
		}
		work := m.Work.(*orient.Scanned)
		warp := warper.Choose(work.Scan, work.Poses)
		m.Fitted = landOn(skin, warper, warp.Finish(), work.Scan.Frame.Mul(warp.Motion.Inverse()))
		m.Error, m.Work = warp.Cost, nil
		sum.Append("misfits", warp.Cost)
		return nil
	})
}

func (w *warping) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	t, misfits := &w.Template, total.Lists["misfits"]
	if w.Round > 0 {
		f.AddMisfits("warping", misfits)
	}
	switch w.Round {
	case 0:
		t.Points = surface.CloudOf(total.Lists["template"])
		for face := range slices.Chunk(total.Lists["faces"], 3) {
			t.Faces = append(t.Faces, [3]int32{int32(face[0]), int32(face[1]), int32(face[2])})
		}
	case warpingRounds:
		f.Model.Faces, f.Stopped = t.Faces, shapes.TemplateSettled
		f.Model.Arrays[templateArray] = t.Points.Floats()
		shapes.SetDoubt(f.Model, misfits)
		return true, nil
	default:
		simd.Scale(total.Vectors["template"], 1/float64(len(misfits)))
		*t = t.Next(surface.CloudOf(total.Vectors["template"]), shapes.MeanMarks(total), w.Round == warpingRounds-2)
	}
	if w.Round, w.warper = w.Round+1, nil; len(t.Faces) == 0 {
		return false, errors.New("the meshes are loose triangles, not connected surfaces")
	}
	return false, nil
}
