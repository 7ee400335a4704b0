package surfaces

import (
	"context"
	"errors"
	"maps"
	"math"
	"sync"

	"github.com/congeal/congeal/internal/prior"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/surface"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/orient"
	"github.com/congeal/congeal/model/internal/shapes"
	"github.com/congeal/congeal/rounds"
)

// scanning is the stage that samples each surface. Later stages work on the samples,
// so a mesh's size matters only here and in the last round of warping.
type scanning struct{}

func (*scanning) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "sampling surfaces"} }

func (*scanning) Step(ctx context.Context, f *core.Fit, c core.Chunk, _ *rounds.Sum) error {
	return c.Read(ctx, func(i int, it item.Item, m *core.Member) error {
		skin, id, err := surfaceOf(it)
		if err != nil {
			return err
		}
		scan := surface.ScanMesh(skin, f.Options.Seed)
		if scan == nil {
			m.Status = item.Blank
			return nil
		}
		m.Work = &orient.Scanned{ID: id, Scan: scan}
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
		f.Model.StoreFlag(shapes.MixedArray, !f.Model.Mirror && surface.MixedHands(p.Scans(total)))
		f.Notes[sourceNote] = []float64{float64(p.Whole)}
	}
	return done, err
}

func templateSource(f *core.Fit) int { return int(f.Notes[sourceNote][0]) }

// warping is the stage that gives each member its Points. The first template is one typical item. Each
// round warps it onto others, and takes their mean as the next and their warps as the examples of how it may
// bend. The last round reads all meshes again, and does just what a projection does.
type warping struct {
	Round    int
	Template surface.Template
	// The last round's median misfit, and its bound of doubt.
	Usual, Doubt float64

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
		return w.land(ctx, f, c, sum)
	}
	for i, m := range c.Active {
		work := m.Work.(*orient.Scanned)
		if !drafted(f, i, work) {
			continue
		}
		fit := w.fit(f, work, work.Poses[:1]) // a rare wrong pose hardly moves a mean
		weight := 1.0
		if fit.Partial() || fit.Cost > w.Doubt {
			weight = 1e-6 // it counts only if no item is whole
		}
		draft := fit.Draft().Floats()
		simd.AddScaled(sum.Vector("template", len(draft)), weight, draft)
		sum.Count("weight", weight)
		shapes.AddMarks(sum, fit.Marks())
		sum.Append("misfits", fit.Cost)
		sum.Append("drafted", fit.Cost)
		sum.Append("matches", match{fit.Warp(), fit.Cost, fit.Partial()}.row(work.ID)...)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// drafted reports whether item i helps to make the template. Some dozens, chosen by content, are enough for that.
func drafted(f *core.Fit, i int, work *orient.Scanned) bool {
	return prior.Wanted(work.ID, f.Count) || work.Scan.Marks != nil || i == templateSource(f)
}

func (w *warping) fit(f *core.Fit, work *orient.Scanned, poses []surface.Pose) *surface.Fit {
	return w.cached().Fit(work.Scan, work.ID, poses).OrPart(orient.Freedom(f.Model), w.Usual)
}

// unchanged returns the surface of an item that has been scanned.
func unchanged(it item.Item, m *core.Member) (*mesh.Mesh, error) {
	skin, id, err := surfaceOf(it)
	if err == nil && id != m.Work.(*orient.Scanned).ID {
		err = core.ErrChanged
	}
	return skin, err
}

func (w *warping) seed(f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	it, err := c.Items.Item(templateSource(f))
	if err != nil {
		return err
	}
	m := &c.Members[templateSource(f)-c.Lo]
	skin, err := unchanged(it, m)
	if err != nil {
		return err
	}
	t, faces := surface.NewTemplate(skin, m.Pose.Inverse(), f.Options.Points, f.Options.Seed)
	sum.Append(samplesArray, t.Samples.Floats()...)
	sum.Append(sharpArray, t.Sharp.Floats()...)
	sum.Append(pointsArray, t.Points.Floats()...)
	sum.Append(facesArray, cornersOf(faces)...)
	return nil
}

func (w *warping) land(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	return c.Read(ctx, func(i int, it item.Item, m *core.Member) error {
		skin, err := unchanged(it, m)
		if err != nil {
			return err
		}
		if i == templateSource(f) {
			const longestEdge = 0.12 // radii; a coarser mesh could not bend as the points do
			rest := skin.Compacted().Moved(m.Pose.Inverse()).Subdivided(longestEdge)
			sum.Append(verticesArray, core.BagOf(rest.Vertices).Data...)
			sum.Append(facesArray, cornersOf(rest.Faces)...)
		}
		work := m.Work.(*orient.Scanned)
		found := matchOf(w.fit(f, work, work.Poses), skin)
		if drafted(f, i, work) {
			sum.Append("drafted", found.misfit)
		}
		m.Fitted, m.Work = found.fitted(w.cached(), skin), nil
		row := found.row(work.ID)
		if sum.Append("misfits", found.misfit); i*len(row) < mostMatchNumbers {
			sum.Append("matches", row...)
		}
		return nil
	})
}

func (w *warping) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	m, lists := f.Model, total.Lists
	if w.Round > 0 {
		f.AddMisfits("warping", lists["drafted"])
		w.Usual, w.Doubt = core.Median(lists["misfits"]), shapes.DoubtBound(lists["misfits"])
	}
	switch w.Round {
	case 0:
		if m.Faces = facesOf(lists[facesArray]); len(m.Faces) == 0 {
			return false, errors.New("the meshes are loose triangles, not connected surfaces")
		}
		w.Template, w.Usual, w.Doubt = templateOf(lists), math.Inf(1), math.Inf(1)
		m.Arrays[anchorsArray] = core.BagOf(w.Template.Points.Positions()).Data
	case warpingRounds:
		f.Stopped = shapes.TemplateSettled
		m.StoreFlag(subspaceArray, f.Options.Criterion == core.SubspaceCriterion)
		maps.Copy(m.Arrays, map[string][]float64{
			samplesArray: w.Template.Samples.Floats(), sharpArray: w.Template.Sharp.Floats(), pointsArray: w.Template.Points.Floats(),
			verticesArray: lists[verticesArray], facesArray: lists[facesArray], matchesArray: lists["matches"],
			usualArray: {w.Usual}, shapes.DoubtArray: {w.Doubt},
		})
		return true, nil
	default:
		simd.Scale(total.Vectors["template"], 1/total.Number("weight"))
		w.Template = w.cached().Next(surface.CloudOf(total.Vectors["template"]), shapes.MeanMarks(total))
		if f.Options.Criterion == core.SubspaceCriterion {
			w.Template.Examples = examplesAmong(lists["matches"], w.Template.WarpSize(), w.Doubt)
		}
	}
	w.Round, w.warper = w.Round+1, nil
	return false, nil
}
