package distance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/rounds"
)

// pose returns the family to take out, which a mirror implies.
func (o Options) pose() group.Family {
	if o.Mirror {
		return cmp.Or(o.Pose, group.Similarity)
	}
	return cmp.Or(o.Pose, group.None)
}

func (o Options) turns() bool { return o.pose() != group.None && o.pose() != group.Translation }

var errPhotographs = errors.New("photographs are posed only through a model: fit one, and give it")

// survey returns a comparer if the measure, or the choice of it, needs one.
func (o Options) survey(items item.Collection) (*likeness.Comparer, error) {
	if o.Measure != Elastic && !o.turns() {
		return nil, nil
	}
	c, err := likeness.New(items, likeness.Options{Pose: o.Pose, Mirror: o.Mirror, Seed: o.Seed})
	if errors.Is(err, likeness.ErrForm) && o.Measure != Elastic {
		return nil, nil // tuples with further coordinates are posed by their first three
	}
	if err == nil && c.Style.Kind == figure.Photograph {
		err = errPhotographs
	}
	return c, err
}

// elastic describes the items, and returns the root of their mismatch.
func (r *Result) elastic(ctx context.Context, items item.Collection, c *likeness.Comparer, progress rounds.Progress) (pairing, []bool, error) {
	r.Form = c.Form
	shapes, usable, err := gather(ctx, items, r.Status, progress, func(it item.Item) (*likeness.Shape, item.Status, bool, error) {
		s, err := c.Describe(it)
		return s, blankUnless(s != nil), s != nil, err
	})
	return func(i, j int) (float64, error) {
		if i == j {
			return 0, nil
		}
		return math.Sqrt(float64(c.Mismatch(shapes[i], shapes[j]))), nil
	}, usable, err
}

// A poser turns bags onto each other. They lie in their standard frames, so only the turn is free.
type poser struct {
	spatial  int
	mirror   bool
	bags     []bag.Bag
	frames   []group.Transform
	comparer *likeness.Comparer
	shapes   []*likeness.Shape
}

// takeOutPoses moves the bags into their standard frames. It returns nil if no turn is left to find.
func (r *Result) takeOutPoses(ctx context.Context, bags []bag.Bag, o Options, upright bool) (*poser, error) {
	if o.pose() == group.None {
		return nil, nil
	}
	p := &poser{mirror: o.Mirror, bags: bags, frames: make([]group.Transform, len(bags)), shapes: make([]*likeness.Shape, len(bags))}
	places := make(item.List, len(bags))
	var some item.List
	for i, b := range bags {
		if b.Len() > 0 {
			p.spatial = min(b.Dim, 3)
			if r.Kind == model.Pixels {
				return nil, errPhotographs
			}
			if p.spatial < 2 && o.turns() {
				return nil, fmt.Errorf("points on a line cannot turn; the pose %s needs two or three dimensions", o.pose())
			}
			places[i].Points, p.frames[i] = b.Columns(p.spatial), b.Frame(o.pose(), p.spatial)
			bags[i], some = b.Moved(p.frames[i].Inverse(), p.spatial), places[i:i+1]
		}
	}
	if !o.turns() {
		return nil, nil
	}
	var err error
	if p.comparer, err = likeness.New(some, likeness.Options{Pose: o.pose(), Mirror: o.Mirror, Upright: upright, Unordered: true}); err != nil {
		return nil, err
	}
	return p, parallel.For(ctx, len(bags), func(i int) (err error) {
		if bags[i].Len() > 0 {
			p.shapes[i], err = p.comparer.Describe(places[i])
		}
		return err
	})
}

// turned returns bag i as turned onto bag j: by nearest points from many starts and then,
// if they are of one size, by turns of assignment and Procrustes, which lower the transport itself.
func (p *poser) turned(ctx context.Context, i, j int) (bag.Bag, error) {
	const steps, slack = 3, 0.5
	a, b := p.bags[i], p.bags[j]
	if p.shapes[i] == nil || p.shapes[j] == nil { // a single point has no turn
		return a, nil
	}
	pose := p.frames[j].Inverse().Mul(p.comparer.Align(p.shapes[i], p.shapes[j]).Pose).Mul(p.frames[i])
	a = a.Moved(group.BestRotation(pose.Linear, p.spatial, p.mirror), p.spatial)
	var auction assign.Auction
	for step := 0; step < steps && a.Len() == b.Len(); step++ {
		partners, err := auction.Solve(ctx, a.Data, b.Data, a.Dim, slack)
		if err != nil {
			return a, err
		}
		var pairs group.Procrustes
		for k, partner := range partners {
			pairs.Add(a.At(k)[:p.spatial], b.At(int(partner))[:p.spatial])
		}
		a = a.Moved(pairs.Fit(group.Rigid, p.spatial, false), p.spatial)
	}
	return a, nil
}
