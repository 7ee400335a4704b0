package align

import (
	"context"
	"encoding/gob"
	"fmt"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
	"github.com/congeal/congeal/register/flow"
	"github.com/congeal/congeal/rounds"
	"github.com/congeal/congeal/warp"
)

func init() {
	gob.Register(&warper{})
	gob.Register([]flow.Fit{})
}

// A warper is the state that all chunks share in the rounds that add a warp to each item's matrix. Each round
// fits the items to a template, learns the prior from them, and stacks them to make the next template.
type warper struct {
	Source    source
	Frame     raster.Extent
	Members   []warpMember
	Periods   []warpPeriod
	Reference int  // or -1
	Joining   bool // the templates and the gauge are a model's
	Varied    bool // the matrices left much unexplained, as between different subjects
	Style     warpStyle
	Finest    int // level

	Prior     *flow.Prior
	Level     int  // of the coming round's stack
	Afresh    bool // the warps so far are to be forgotten
	Round     int
	Fitted    int // rounds since the first template
	InLevel   int // and at its level
	Stop      Stop
	Finishing bool // the coming round takes the warps to the common frame, and makes any means
	Means     bool
	Average   average
}

// A warpStyle is how items are compared, and how finely they bend.
type warpStyle struct {
	Unlike   bool // the items are different subjects
	Contrast bool // they are compared by local correlation, and not by a model of their noise
	Lattice  warp.Lattice
}

// A warpMember is what the rounds of matrices found for an item. It is zero if the item is to have no warp.
type warpMember struct {
	Matrix group.Transform
	Look   look
	Period int
}

// A warpPeriod is a stretch of items that share a template.
type warpPeriod struct {
	// Templates has the last one of each level, from coarse to fine. It is empty if the coming round only stacks.
	Templates []*flow.Template
	// Gauge maps the common frame to the templates', once the rounds have ended.
	Gauge *warp.Field
}

func (p *warpPeriod) template() *flow.Template { return p.Templates[len(p.Templates)-1] }

// ChunkSize gives eight chunks, so that their stacks cost little, until chunks grow long.
func (w *warper) ChunkSize() int { return min((len(w.Members)+7)/8, 128) }

func (w *warper) chunks() int { return rounds.ChunkCount(len(w.Members), w.ChunkSize()) }

// Next implements [rounds.Estimator].
func (w *warper) Next() (rounds.Round, bool) {
	if w.Finishing && w.Means {
		return rounds.Round{Label: "averaging", Chunks: w.Average.next(w.chunks())}, true
	} else if w.Finishing {
		return rounds.Round{Label: "finishing the warps"}, true
	}
	return rounds.Round{Label: fmt.Sprintf("warping, round %d", w.Round+1)}, w.Stop == ""
}

var flowSolvers = sync.Pool{New: func() any { return new(flow.Solver) }}

// Step implements [rounds.Estimator].
func (w *warper) Step(ctx context.Context, chunk rounds.Chunk, state any, sum *rounds.Sum) (any, error) {
	fits, _ := state.([]flow.Fit)
	if fits == nil {
		fits = make([]flow.Fit, chunk.Hi-chunk.Lo)
	}
	if w.Finishing {
		return fits, w.finish(ctx, chunk, fits, sum)
	}
	im, solver := images.Get().(*register.Image), flowSolvers.Get().(*flow.Solver)
	defer images.Put(im)
	defer flowSolvers.Put(solver)
	for i := chunk.Lo; i < chunk.Hi; i++ {
		m, fit := w.Members[i], &fits[i-chunk.Lo]
		picture, err := w.picture(ctx, chunk.Items, i)
		if err != nil {
			return nil, err
		} else if picture == nil {
			continue
		}
		w.Source.load(im, picture, &m.Look)
		it := flow.Item{Channels: []*raster.Pyramid{&im.Pyramid}, Matrix: m.Matrix}
		if p := &w.Periods[m.Period]; w.Joining {
			w.join(solver, p, it, fit, sum)
		} else {
			w.visit(solver, p, it, fit, w.stack(sum, m.Period, chunk.Index%2), sum)
			addField(sum, fmt.Sprint("mean", m.Period), fit.Field)
		}
		if i == w.Reference {
			addField(sum, "reference", fit.Field)
		}
	}
	return fits, nil
}

// picture returns item i, or nil if it is to have no warp.
func (w *warper) picture(ctx context.Context, items item.Collection, i int) (*raster.Image, error) {
	if err := ctx.Err(); err != nil || w.Members[i].Look.Blank() {
		return nil, err
	}
	return w.Source.image(items, i)
}

// stack returns one of a period's two stacks, whose difference shows the template's noise.
func (w *warper) stack(sum *rounds.Sum, period, half int) *flow.Stack {
	s := &flow.Stack{Full: w.Frame, Level: w.Level, Lattice: w.Style.Lattice}
	s.Sums = sum.Plane(fmt.Sprint(halves[half], period), s.Len())
	return s
}

// seen returns an item as it is compared at a level.
func (w *warper) seen(s *flow.Solver, it flow.Item, level int) flow.Item {
	if w.Style.Contrast {
		return s.LocalContrast(it, w.Frame, level)
	}
	return it
}

// descent says how far an item goes at one level of one round. More would chase a template that is about to change.
func (w *warper) descent(level int) flow.Descent {
	if w.Style.Unlike {
		return flow.Descent{Level: level, MostSteps: 4, Settled: 0.05}
	}
	return flow.Descent{Level: level, MostSteps: 8, Settled: 0.15}
}

// approach fits an item to the halvings of a template.
func (w *warper) approach(s *flow.Solver, t *flow.Template, seen flow.Item, fit *flow.Fit) {
	for l := flow.Coarsest(w.Frame, t.Lattice); l > t.First; l-- {
		s.Descend(t, w.Prior, seen, fit, w.descent(l))
	}
}

// settle fits an item at the template's own level, and counts what the round's reduction needs.
func (w *warper) settle(s *flow.Solver, t *flow.Template, seen flow.Item, fit *flow.Fit, stack *flow.Stack, sum *rounds.Sum) {
	d := w.descent(t.First)
	d.Evidence, d.Stack = sum.Vector("evidence", flow.EvidenceLen), stack
	moved := s.Descend(t, w.Prior, seen, fit, d)
	sum.Count("fitted", 1)
	sum.Count("moved", moved*moved)
	sum.Count("uncertainty", fit.Uncertainty*fit.Uncertainty)
}

// visit fits an item to its period's template, if there is one yet, and adds it to the next.
func (w *warper) visit(s *flow.Solver, p *warpPeriod, it flow.Item, fit *flow.Fit, stack *flow.Stack, sum *rounds.Sum) {
	if p.Templates == nil {
		if *fit = (flow.Fit{Field: fit.Field}); w.Afresh {
			fit.Field = nil
		}
		s.Add(stack, w.seen(s, it, w.Level), fit)
		return
	}
	t := p.template()
	seen := w.seen(s, it, t.First)
	if w.Fitted == 0 {
		w.approach(s, t, seen, fit)
	}
	if !w.Style.Unlike { // the template has grown sharper
		fit.Damping /= 2
	}
	if w.InLevel > 0 && w.Level == t.First { // the item now moves so little that one pass serves for both
		w.settle(s, t, seen, fit, stack, sum)
		return
	}
	if w.settle(s, t, seen, fit, nil, sum); w.Level != t.First {
		seen = w.seen(s, it, w.Level)
	}
	s.Add(stack, seen, fit)
}

// join fits an item to a model's templates: at first to each in turn, and then to the finest.
func (w *warper) join(s *flow.Solver, p *warpPeriod, it flow.Item, fit *flow.Fit, sum *rounds.Sum) {
	for k := 0; k < len(p.Templates) && w.Fitted == 0; k++ {
		t := p.Templates[k]
		seen := w.seen(s, it, t.First)
		if k == 0 {
			w.approach(s, t, seen, fit)
		}
		d := w.descent(t.First)
		d.MostSteps *= 2
		s.Descend(t, w.Prior, seen, fit, d)
	}
	w.settle(s, p.template(), w.seen(s, it, p.template().First), fit, nil, sum)
}

// finish takes a chunk's warps to the common frame, and adds its items to the means.
func (w *warper) finish(ctx context.Context, chunk rounds.Chunk, fits []flow.Fit, sum *rounds.Sum) error {
	composer, period := warp.NewComposer(w.Style.Lattice), -1
	var regauged func(*warp.Field) *warp.Field
	for i := chunk.Lo; i < chunk.Hi; i++ {
		m, fit := w.Members[i], &fits[i-chunk.Lo]
		if w.Prior.Stiff() || i == w.Reference {
			fit.Field = nil
		}
		if fit.Field != nil && !w.Average.Again {
			if m.Period != period {
				period, regauged = m.Period, composer.After(w.Periods[m.Period].Gauge)
			}
			fit.Field = regauged(fit.Field)
			fit.Field.Unfold()
		}
		if !w.Means {
			continue
		}
		picture, err := w.picture(ctx, chunk.Items, i)
		if err != nil {
			return err
		} else if picture != nil {
			w.Average.add(&w.Source, picture, warp.Transform{Matrix: m.Matrix, Field: fit.Field}, m.Look, sum)
		}
	}
	return nil
}
