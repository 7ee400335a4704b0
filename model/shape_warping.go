package model

import (
	"context"
	"encoding/gob"
	"errors"
	"slices"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/register"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

func init() {
	gob.Register(new(scanning))
	gob.Register(new(warping))
}

// scanning is the stage that samples each surface. Later stages work on the samples,
// so a mesh's size matters only here and when the points land on it at the end.
type scanning struct{}

func (*scanning) round(*fit) rounds.Round { return rounds.Round{Label: "sampling surfaces"} }

func (*scanning) step(ctx context.Context, f *fit, c chunk, _ *rounds.Sum) error {
	return c.read(ctx, func(i int, it item.Item, m *member) error {
		surface, err := surfaceOf(it)
		if err != nil {
			return err
		}
		scan := register.ScanMesh(surface.Cleaned(), f.Options.Seed)
		if scan == nil {
			m.Status = item.Blank
			return nil
		}
		m.Work = &scanned{Scan: scan}
		if marks, ok := f.Options.Landmarks[i]; ok {
			return checkLandmarks(marks.Select(placedRows(marks)), it, bagOf(scan.Fine.Positions()).Moved(scan.Frame, 3))
		}
		return nil
	})
}

func (*scanning) reduce(*fit, *rounds.Sum) (bool, error) { return true, nil }

// warping is the stage that gives each member its Points. The first template is one
// typical item. Each round warps it onto all and takes their mean as the next, which
// soon forgets that item. The last round does just what a projection does.
type warping struct {
	Source   int // the item that gives the first template
	Round    int
	Template register.Template

	mutex  sync.Mutex
	warper *register.Warper
}

const warpingRounds = 3

func (w *warping) round(f *fit) rounds.Round {
	if w.Round == 0 {
		return rounds.Round{Label: "making a template", Chunks: f.chunksOf(w.Source)}
	}
	return rounds.Round{Label: "warping the template"}
}

func (w *warping) prepared() *register.Warper {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.warper == nil {
		w.warper = register.NewWarper(w.Template)
	}
	return w.warper
}

func (w *warping) step(ctx context.Context, f *fit, c chunk, sum *rounds.Sum) error {
	switch w.Round {
	case 0:
		return w.seed(f, c, sum)
	case warpingRounds:
		return w.land(ctx, c, sum)
	}
	warper := w.prepared()
	for _, m := range c.active {
		work := m.Work.(*scanned)
		warp := warper.Choose(work.Scan, work.Poses[:1]) // a rare wrong pose hardly moves a mean
		closed := warp.Draft()
		addMarks(sum, warp.Marks())
		pose := procrustesPose(bagOf(closed.Positions()), bagOf(warper.Points.Positions()), group.Similarity, false)
		simd.AddScaled(sum.Vector("template", 8*len(closed)), 1, closed.Moved(pose).Floats())
		sum.Append("misfits", warp.Cost)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (w *warping) seed(f *fit, c chunk, sum *rounds.Sum) error {
	it, err := c.Items.Item(w.Source)
	if err != nil {
		return err
	}
	surface, err := surfaceOf(it)
	if err != nil {
		return err
	}
	if !(surface.Area() > 0) {
		return errChanged
	}
	m := &c.members[w.Source-c.Lo]
	work := m.Work.(*scanned)
	t := register.NewTemplate(surface.Cleaned().Moved(m.Pose.Inverse()), f.Options.Points, work.Scan.Fine.Moved(work.Poses[0].Motion))
	sum.Append("template", t.Points.Floats()...)
	for _, face := range t.Faces {
		sum.Append("faces", float64(face[0]), float64(face[1]), float64(face[2]))
	}
	return nil
}

func (w *warping) land(ctx context.Context, c chunk, sum *rounds.Sum) error {
	warper := w.prepared()
	return c.read(ctx, func(_ int, it item.Item, m *member) error {
		surface, err := surfaceOf(it)
		if err != nil {
			return err
		}
		if len(surface.Faces) == 0 {
			return errChanged
		}
		work := m.Work.(*scanned)
		warp := warper.Choose(work.Scan, work.Poses)
		m.Fitted = landOn(surface, warper, warp.Finish(), work.Scan.Frame.Mul(warp.Motion.Inverse()))
		m.Error, m.Work = warp.Cost, nil
		sum.Append("misfits", warp.Cost)
		return nil
	})
}

func (w *warping) reduce(f *fit, total *rounds.Sum) (bool, error) {
	t, misfits := &w.Template, total.Lists["misfits"]
	if w.Round > 0 {
		f.addMisfits("warping", misfits)
	}
	switch w.Round {
	case 0:
		t.Points = register.CloudOf(total.Lists["template"])
		for face := range slices.Chunk(total.Lists["faces"], 3) {
			t.Faces = append(t.Faces, [3]int32{int32(face[0]), int32(face[1]), int32(face[2])})
		}
	case warpingRounds:
		f.Model.Faces, f.Stopped = t.Faces, templateSettled
		f.Model.store(templateArray, t.Points.Floats())
		f.Model.setDoubt(misfits)
		return true, nil
	default:
		simd.Scale(total.Vectors["template"], 1/float64(len(misfits)))
		*t = t.Next(register.CloudOf(total.Vectors["template"]), meanMarks(total), w.Round == warpingRounds-2)
	}
	if w.Round, w.warper = w.Round+1, nil; len(t.Faces) == 0 {
		return false, errors.New("the meshes are loose triangles, not connected surfaces")
	}
	return false, nil
}

// addMisfits notes a round's mean misfit in the history.
func (f *fit) addMisfits(stage string, misfits []float64) {
	step := Step{Stage: stage}
	for _, misfit := range misfits {
		step.Objective += misfit / float64(len(misfits))
	}
	f.History = append(f.History, step)
}
