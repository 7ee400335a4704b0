// Package permuted is the method for bags that are only posed and reordered, as in Jebara's paper.
package permuted

import (
	"cmp"
	"errors"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/orient"
)

// baggers holds what differs between the kinds.
var baggers = map[core.Kind]bagger{core.Points: pointBags{}, core.Ink: inkBags{}, core.Pixels: pixelBags{}}

// New returns the method for bags of points, ink or pixels.
func New(kind core.Kind) core.Method { return method{bagger: baggers[kind]} }

type method struct {
	core.Defaults
	bagger
}

func (p method) Suits(sample []item.Item, o core.Options) bool { return p.suits(sample, o) }

func (p method) Uses() []core.Option {
	return append(p.uses(), core.CriterionOption, core.PointsOption, core.ExactOption, core.SolverOption, core.E1Option, core.E2Option, core.LandmarksOption)
}

func (p method) TakesMasks(m *core.Model) bool {
	return p.Defaults.TakesMasks(m) && (m.Canvas.Alpha || m.Arrays[weightArray] == nil)
}

func (p method) Draw(m *core.Model, tuples bag.Bag) item.Item { return p.draw(m, tuples) }

func (method) States() []any {
	return append(orient.States(), new(gathering), new(framing), new(ordering), new(orderState), new(locking), new(assign.Auction), new(assign.Sinkhorn))
}

// chunkTuples bounds a chunk, which a worker holds whole.
const chunkTuples = 1 << 18

func (p method) Plan(f *core.Fit, sample []item.Item) ([]core.Stage, error) {
	n, dim, err := p.describe(f.Model, sample, f.Options)
	if err != nil {
		return nil, err
	}
	if err := core.CheckKnownLandmarks(f, f.Model.Spatial); err != nil {
		return nil, err
	}
	if f.Options.Solver == core.SMO && (!f.Options.Exact || f.Model.Canvas.W > 0) {
		n = min(n, assign.MaxSMO/2)
	}
	n = cmp.Or(f.Options.Points, n)
	f.Model.Mean, f.Chunk = bag.New(n, dim), max(min(f.Count/32, chunkTuples/n), 1)
	stages := []core.Stage{new(gathering)}
	if searchesPose(f.Model) {
		stages = append(stages, new(orient.Search))
	}
	stages = append(append(stages, new(framing)), orderings(f, n)...)
	if f.Options.Solver == core.SMO {
		stages = append(stages, new(locking))
	}
	return append(stages, new(core.Components), &core.Scoring{Optimism: optimism(f)}), nil
}

// searchesPose reports whether items may come in any orientation. Images are
// taken to be about upright, since a 6 is not a 9.
func searchesPose(m *core.Model) bool { return turns(m) && (m.Canvas.W == 0 || m.Mirror) }

func (p method) Check(m *core.Model) error {
	if len(m.Arrays[frameArray]) != 12 || commonFrame(m).Det() == 0 {
		return errors.New("the common frame is missing")
	}
	if m.Arrays[weightArray] != nil {
		return pixelBags{}.check(m)
	}
	return p.check(m)
}
