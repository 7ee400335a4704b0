package align

import (
	"context"
	"encoding/gob"
	"fmt"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
	"github.com/congeal/congeal/rounds"
	"github.com/congeal/congeal/warp"
)

func init() {
	gob.Register(&estimator{})
	gob.Register([]member{})
}

// A phase is a kind of round.
type phase int

const (
	refining   phase = iota // find each item on the template, and lower the variance
	tallying                // count the pixels' stacks
	sharpening              // lower their entropy
	joining                 // find and refine each item on a saved template
	averaging               // make the mean images
	finished
)

// An estimator is the state that all chunks share.
type estimator struct {
	Source    source
	Count     int // of items
	Canvas    canvas
	Common    raster.Geometry  // the common frame
	Options   register.Options // but for what is typical, which each period knows
	Choice    choice
	Objective Objective
	Reference int // or -1
	Means     bool
	TwoValued bool // the items are ink on plain paper
	Lattice   bool // their scene repeats so exactly that only their order can tell its cells apart
	Periods   []period

	Phase   phase
	Round   int // rounds done in all
	InPhase int // and in this phase
	// Closing says that the round should be the last, and so makes no new template. Sharp is whether the survey's poses promise that.
	Closing, Sharp bool
	History        []float64
	Stages         []string
	Stop           Stop
	Placed         []placed // for each item, once the common frame is fixed
	Average        average
}

// A member is the state of one item. A chunk's state is a slice of them.
type member struct {
	Status    item.Status // ok if it matches, though it may yet be ambiguous
	Size      raster.Geometry
	Focus     float64 // see [source.focusOf]
	Look      look
	Fit       register.Fit // its quality is from the scout level
	Level     int          // the finest at which the pose was fitted
	Precision register.Precision
}

// ChunkSize gives sixteen chunks, so that their sums of planes cost little, until chunks grow long.
func (e *estimator) ChunkSize() int {
	const bulky = 1 << 19 // cells, whose stacks cost as much to add as an item does to fit
	if e.Canvas.Len() > bulky {
		return min(max((e.Count+3)/4, 2), 32)
	}
	return min(max((e.Count+15)/16, 2), 128)
}

func (e *estimator) chunks() int { return rounds.ChunkCount(e.Count, e.ChunkSize()) }

// Next implements [rounds.Estimator].
func (e *estimator) Next() (rounds.Round, bool) {
	switch {
	case e.Round == 0:
		return rounds.Round{Label: "locating"}, true
	case e.Phase == averaging:
		return rounds.Round{Label: "averaging", Chunks: e.Average.next(e.chunks())}, true
	}
	return rounds.Round{Label: fmt.Sprintf("congealing, round %d", e.Round)}, e.Phase != finished
}

// Step implements [rounds.Estimator].
func (e *estimator) Step(ctx context.Context, chunk rounds.Chunk, state any, sum *rounds.Sum) (any, error) {
	members, _ := state.([]member)
	if members == nil {
		members = make([]member, chunk.Hi-chunk.Lo)
	}
	im := images.Get().(*register.Image)
	defer images.Put(im)
	for i := chunk.Lo; i < chunk.Hi; i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := e.visit(im, chunk.Items, i, &members[i-chunk.Lo], sum); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// searchingRounds is how many rounds after the first search again for items in doubt. Each template is rid of more of the strays' ghosts.
const searchingRounds = 2

// visit does the round's work on item i, which it loads into im.
func (e *estimator) visit(im *register.Image, items item.Collection, i int, m *member, sum *rounds.Sum) error {
	secondChance := m.Status == item.NoMatch && e.Round == 1 && e.Phase == refining
	if e.Round > 0 && m.Status != item.OK && !secondChance || e.Phase == averaging && e.Placed[i].Status != item.OK {
		return nil
	}
	picture, err := e.Source.image(items, i)
	if picture == nil {
		m.Status = item.Unreadable
		return err
	}
	if e.Phase == averaging {
		e.Average.add(&e.Source, picture, warp.Transform{Matrix: e.Placed[i].Transform}, m.Look, sum)
		return nil
	}
	if m.Size = e.Source.geometry(picture); e.Round == 0 && !e.Source.Volumes {
		m.Focus = e.Source.focusOf(picture)
	}
	if e.Source.load(im, picture, &m.Look); im.Blank() {
		m.Status = item.Blank
		return nil
	}
	p, o := e.periodOf(i), e.Options
	o.Typical = p.Typical
	solver := register.NewSolver(p.Template, im, o)
	defer solver.Release()
	if p.Entropy != nil {
		// The steps shorten from round to round. The first round only counts.
		length := 0.4 * math.Pow(0.8, float64(e.InPhase)) * boolToFloat(e.Phase == sharpening)
		m.Fit.Pose = p.Entropy.Visit(solver, m.Fit, length, p.Gauge, sum.Plane(p.key("counts"), len(p.Template.Mean.Pix)*p.Entropy.Bins))
	} else if e.find(solver, m); m.Status == item.OK {
		e.refine(solver, p, i, m, sum)
	}
	if m.Status == item.OK {
		p.record(i, m, sum)
	} else {
		sum.Count("unmatched", 1)
	}
	return nil
}

// find gives a member a pose at the scout level, or judges the one that it has against the new template and searches again if that is in doubt.
func (e *estimator) find(solver *register.Solver, m *member) {
	c := e.Canvas
	if m.Status == item.OK {
		if solver.Family != group.Affine {
			m.Fit.Pose = c.Confine(solver.Family, m.Fit)
		}
		if !solver.Varied || m.Level < c.Scout { // otherwise the last descent's score will do
			m.Fit = solver.Judge(m.Fit)
		}
		if unmoved := m.Fit; m.Fit.Score < solver.Typical.Score {
			unmoved.Pose = m.Fit.Home
			if unmoved = solver.Judge(unmoved); unmoved.Score > m.Fit.Score+0.02 && unmoved.Evidence > m.Fit.Evidence {
				m.Fit, m.Level = solver.Descend(unmoved, c.Scout, 4), c.Scout
			}
		}
		// A strain can settle with part of the frame on the wrong feature. The first template of all items may lead elsewhere.
		const unusual = 1.4 // times the typical mismatch
		if e.Round == 1 && strains(solver.Family) && !solver.Varied && m.Fit.Mismatch() > unusual*solver.Typical.Mismatch()+0.003 {
			for _, start := range []group.Transform{m.Fit.Home, c.Confine(group.Rigid, m.Fit)} {
				if f := solver.Descend(register.Fit{Pose: start, Home: m.Fit.Home}, c.Scout, 8); f.Score > m.Fit.Score && f.Evidence > m.Fit.Evidence {
					m.Fit, m.Level = f, c.Scout
				}
			}
		}
		if doubted := solver.Doubts(m.Fit); !solver.Varied && e.Round <= searchingRounds && (doubted || m.Fit.Rivalled && e.Round == 1) {
			before := m.Fit.Pose
			if m.Fit = solver.Reconsider(m.Fit); m.Fit.Pose != before {
				m.Level = c.Scout
			}
		}
		return
	}
	m.Fit, m.Level = solver.Locate(c.homes(m.Size, e.Choice.Richest)...), c.Scout
	const farWorse = 0.7 // of the typical score
	if family := solver.Family; family != e.Choice.Richest && (!solver.Accepts(m.Fit) || m.Fit.Score < farWorse*solver.Typical.Score) {
		// It may be the one item that needs a richer family. If it is, its estimates will say so.
		solver.Family = e.Choice.Richest
		if free := solver.Locate(c.homes(m.Size, solver.Family)...); solver.Accepts(free) && !solver.Doubts(free) && !free.Rivalled {
			m.Fit = free
		} else {
			solver.Family = family
		}
	}
	if m.Status = item.NoMatch; solver.Accepts(m.Fit) {
		m.Status = item.OK
	}
}

// refine moves a member by least squares, and adds it to the next template.
func (e *estimator) refine(solver *register.Solver, p *period, i int, m *member, sum *rounds.Sum) {
	c, level, before := e.Canvas, p.Template.Level, m.Fit.Pose
	m.Fit, m.Level = solver.Refine(m.Fit, m.Level), level
	// The first round is never the last, and has little to add to the survey's estimates unless the family may grow.
	final := e.Round > 0 || e.Phase == joining
	if final || e.Choice.Auto {
		m.Precision = solver.Precision(m.Fit)
	}
	if e.Phase == joining {
		return
	}
	trusted := trusts(solver.Options, m.Fit)
	if trusted && (e.Choice.Auto || final && !solver.Varied) {
		tally(sum.Vector("tally", tallySize)).add(solver.Estimates(e.Choice.Richest), m.Precision, c.cell(level))
	}
	sum.Count("moved", min(math.Pow(c.Distance(before, m.Fit.Pose)/c.cell(level), 2), 1))
	if e.Closing {
		return
	}
	if p.Gauge != group.Identity() {
		m.Fit.Pose = m.Fit.Pose.Mul(p.Gauge)
	}
	if !trusted {
		return
	}
	solver.AddTo(p.stack(sum, e.halfOf(i)), m.Fit)
	if end, ok := p.endOf(i); ok && len(e.Periods) > 1 {
		solver.AddTo(p.stack(sum, end), m.Fit)
	}
}

// halves name the two stacks that a template is pooled from.
var halves = [2]string{"even", "odd"}

// halfOf deals the items to the halves: a chunk at a time if there are plenty, so that each chunk fills only one.
func (e *estimator) halfOf(i int) string {
	if len(e.Periods) == 1 && e.Count >= 4*e.ChunkSize() && e.Count >= 16 {
		i /= e.ChunkSize()
	}
	return halves[i%2]
}
