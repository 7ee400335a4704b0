package align

import (
	"context"
	"encoding/gob"
	"fmt"
	"image"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

func init() {
	gob.Register(&estimator{})
	gob.Register([]member{})
}

// A phase is a kind of round.
type phase int

const (
	locating   phase = iota // find each item on the survey's template
	refining                // lower the variance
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
	Family    group.Family
	Auto      bool // the family may yet grow
	Objective Objective
	Reference int // or -1
	Means     bool
	TwoValued bool // the items are ink on plain paper
	Periods   []period
	// Width and Height are the size of the common frame.
	Width, Height int

	Phase   phase
	Round   int // rounds done in all
	InPhase int // and in this phase
	History []float64
	Stop    Stop
	Average average
}

// A member is the state of one item. A chunk's state is a slice of them.
type member struct {
	Status item.Status
	Size   image.Point
	Look   look
	Home   group.Transform
	Match  match // its score is from the scout level
	Level  int   // the finest at which the pose was fitted
}

// ChunkSize gives sixteen chunks, so that their sums of planes cost little, until chunks grow long.
func (e *estimator) ChunkSize() int { return min(max((e.Count+15)/16, 2), 128) }

// Next implements [rounds.Estimator].
func (e *estimator) Next() (rounds.Round, bool) {
	switch e.Phase {
	case locating, joining:
		return rounds.Round{Label: "locating"}, true
	case averaging:
		return rounds.Round{Label: "averaging"}, true
	}
	return rounds.Round{Label: fmt.Sprintf("congealing, round %d", e.Round)}, e.Phase != finished
}

// Step implements [rounds.Estimator].
func (e *estimator) Step(ctx context.Context, chunk rounds.Chunk, state any, sum *rounds.Sum) (any, error) {
	members, _ := state.([]member)
	if members == nil {
		members = make([]member, chunk.Hi-chunk.Lo)
	}
	f := fitters.Get().(*fitter)
	defer fitters.Put(f)
	for i := chunk.Lo; i < chunk.Hi; i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := e.visit(f, chunk.Items, i, &members[i-chunk.Lo], sum); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// visit does the round's work on item i.
func (e *estimator) visit(f *fitter, items item.Collection, i int, m *member, sum *rounds.Sum) error {
	p := e.periodOf(i)
	secondChance := m.Status == item.NoMatch && e.Round == 1 && e.Phase == refining
	if e.Round > 0 && m.Status != item.OK && !secondChance {
		return nil
	}
	picture, err := e.Source.image(items, i)
	if picture == nil {
		m.Status = item.Unreadable
		return err
	}
	if e.Phase == averaging {
		if !p.Adrift {
			e.Average.add(f, picture, e.Source.Channel, m.Match.Pose.Mul(p.Frame), sum)
		}
		return nil
	}
	v := &f.own
	v.show(&e.Source, picture)
	if v.look = m.Look; e.Round == 0 {
		v.assess()
		m.Size, m.Look = image.Pt(v.w, v.h), v.look
	} else {
		v.cutSpikes(v.Spiky)
	}
	if v.blank() {
		m.Status = item.Blank
		return nil
	}
	f.aim(p.Template, v, e.Family)
	if m.Status == item.OK {
		f.home = m.Home
		m.Match.Pose = p.Template.Canvas.nearest(e.Family, m.Match.Pose, m.Home)
	}
	if e.Phase == tallying || e.Phase == sharpening {
		p.Stacks.visit(f, m, p, e.Phase == sharpening, e.InPhase, sum)
	} else {
		e.fit(f, p, i, m, sum)
	}
	if m.Status == item.OK {
		p.record(i == e.Reference, m, sum)
	}
	return nil
}

// fit moves an item by least squares, and adds it to the next template.
func (e *estimator) fit(f *fitter, p *period, i int, m *member, sum *rounds.Sum) {
	t, c := p.Template, p.Template.Canvas
	before := m.Match.Pose
	if m.Status != item.OK {
		if !e.locate(f, m) {
			return
		}
		before = m.Match.Pose
	} else {
		f.rescore(m)
		if e.Round <= searchingRounds {
			f.reconsider(m)
		}
	}
	found := f.polish(m.Match, m.Level)
	if t.Level == c.scout() {
		m.Match = found
	}
	m.Match.Pose, m.Level = found.Pose, t.Level
	if e.Phase == joining {
		return
	}
	if e.Auto {
		f.vote(sum.Vector("ballot", ballotSize))
	}
	sum.Count("moved", min(math.Pow(c.distance(before, found.Pose)/float64(int(1)<<t.Level), 2), 1))
	w, h, _ := c.grid(p.Next)
	found.Pose = found.Pose.Mul(p.Gauge)
	m.Match.Pose = found.Pose
	f.addTo(stackIn(sum.Plane(p.key(e.halfOf(i)), 2*w*h)), p.Next, f.view, found)
	if end, ok := p.endOf(i); ok && len(e.Periods) > 1 {
		f.addTo(stackIn(sum.Plane(p.key(end), 2*w*h)), p.Next, f.view, found)
	}
}

// halves name the two stacks that a template is pooled from.
var halves = [2]string{"even", "odd"}

// halfOf deals the items to the halves: a chunk at a time if there are plenty, so that each chunk fills only one.
func (e *estimator) halfOf(i int) string {
	if len(e.Periods) == 1 && e.Count >= 32 {
		i /= e.ChunkSize()
	}
	return halves[i%2]
}

// locate gives a member its first pose, and reports whether it matches.
func (e *estimator) locate(f *fitter, m *member) bool {
	t := f.template
	m.Match = f.locate()
	if e.Auto && e.Family != group.Affine && (!t.accepts(m.Match) || m.Match.Score < 0.7*t.Typical) {
		// It may be the one item that needs a richer family. If it is, its vote will say so.
		f.family = group.Affine
		if free := f.locate(); t.accepts(free) && free.evidence() > m.Match.evidence()+turnEvidence {
			m.Match = free
		} else {
			f.family, f.home = e.Family, t.Canvas.homeOf(f.view)
		}
	}
	m.Status, m.Home, m.Level = item.NoMatch, f.home, t.Canvas.scout()
	if t.accepts(m.Match) {
		m.Status = item.OK
	}
	return m.Status == item.OK
}

// rescore judges a member against a new template, and sends it home if it fits better there.
func (f *fitter) rescore(m *member) {
	c := f.template.Canvas
	if f.template.Level < c.scout() {
		m.Match = f.judge(m.Match)
	}
	if m.Match.Score > f.template.Typical {
		return
	}
	unmoved := m.Match
	unmoved.Pose = m.Home
	if unmoved = f.judge(unmoved); unmoved.Score > m.Match.Score+0.02 && unmoved.evidence() > m.Match.evidence() {
		m.Match, m.Level = f.descend(unmoved, c.scout(), 4), c.scout()
	}
}

// searchingRounds is how many rounds after the first reconsider. Each template is rid of more of the strays' ghosts.
const searchingRounds = 3

// reconsider searches again for a doubtful member.
func (f *fitter) reconsider(m *member) {
	if f.template.ofOneClass() || !f.template.doubts(m.Match) {
		return
	}
	f.home = f.template.Canvas.homeOf(f.view)
	if found := f.locate(); found.Score > m.Match.Score && found.evidence() > m.Match.evidence()+jumpEvidence {
		m.Match, m.Home, m.Level = found, f.home, f.template.Canvas.scout()
	}
	f.home = m.Home
}
