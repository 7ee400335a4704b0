// Package orient finds the poses of point sets and surfaces that may come in any orientation.
package orient

import (
	"context"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/prior"
	"github.com/congeal/congeal/internal/surface"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// Search is the stage that finds each member's Pose, however it is turned: a
// similarity from a centred frame of radius 1. It reads the members' scans, or
// failing those their Points. Its three rounds choose exemplars by shape, pose
// them jointly, and pose every item by them, so the items' order plays no part.
type Search struct {
	Exemplars []int // items
	Atlas     *surface.Atlas
	Whole     int // the exemplar that makes the best first template
}

// Scanned is a member's Work during the pose search and the warping of surfaces.
type Scanned struct {
	ID    prior.ID // of a surface
	Scan  *surface.Scan
	Poses []surface.Pose // the likeliest, best first
}

// Next implements [core.Stage].
func (p *Search) Next(f *core.Fit) rounds.Round {
	if p.Exemplars != nil && p.Atlas == nil {
		return rounds.Round{Label: "posing exemplars", Chunks: f.ChunksOf(p.Exemplars...)}
	}
	return rounds.Round{Label: "searching poses"}
}

// Step implements [core.Stage].
func (p *Search) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	for i, m := range c.Active {
		work, ok := m.Work.(*Scanned)
		if !ok {
			work = &Scanned{Scan: surface.ScanPoints(core.Positions(m.Points, f.Model.Spatial), f.Model.Spatial)}
			m.Work = work
		}
		switch {
		case p.Exemplars == nil:
			if marks, ok := f.Options.Landmarks[i]; ok {
				work.Scan.Mark(core.Positions(marks, f.Model.Spatial))
			}
			Offer(sum, i, work.Scan.Signature())
		case p.Atlas == nil:
			if slices.Contains(p.Exemplars, i) {
				sum.Append(ExemplarKey(i), work.Scan.Summary()...)
			}
		default:
			work.Poses = p.Atlas.Place(work.Scan)
			m.Pose = work.Scan.Frame.Mul(work.Poses[0].Motion.Inverse())
			if work.Scan.Fine == nil {
				m.Work = nil
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// Reduce implements [core.Stage].
func (p *Search) Reduce(f *core.Fit, total *rounds.Sum) (done bool, err error) {
	switch {
	case p.Exemplars == nil:
		p.Exemplars, err = ChooseExemplars(f, total, surface.AtlasSize)
	case p.Atlas == nil:
		var whole int
		p.Atlas, whole = surface.NewAtlas(Freedom(f.Model), p.Scans(total))
		p.Whole = p.Exemplars[whole]
	default:
		done = true
	}
	return done, err
}

// Freedom returns what the search may do to an item.
func Freedom(m *core.Model) surface.Freedom {
	return surface.Freedom{Dim: m.Spatial, Mirror: m.Mirror}
}

// Towards returns the similarity that takes a mean to an item's points, however
// they are turned. It keeps their given orientation unless another is clearly better.
func Towards(points, mean bag.Bag, spatial int, mirror bool) group.Transform {
	scan := func(b bag.Bag) *surface.Scan { return surface.ScanPoints(core.Positions(b, spatial), spatial) }
	return surface.Freedom{Dim: spatial, Mirror: mirror}.Search(scan(points), scan(mean))
}

// Scans returns the exemplars, from the sum of the round that made the atlas.
func (p *Search) Scans(total *rounds.Sum) (scans []*surface.Scan) {
	for _, i := range p.Exemplars {
		scans = append(scans, surface.FromSummary(total.Lists[ExemplarKey(i)]))
	}
	return scans
}

// States returns the types that the search puts in an interface.
func States() []any { return []any{new(Search), new(Scanned)} }
