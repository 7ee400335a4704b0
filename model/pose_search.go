package model

import (
	"context"
	"encoding/gob"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/register"
	"github.com/congeal/congeal/rounds"
)

func init() {
	gob.Register(new(poseSearch))
	gob.Register(new(scanned))
}

// poseSearch is the stage that finds each member's Pose, however it is turned: a
// similarity from a centred frame of radius 1. It reads the members' scans, or
// failing those their Points. Its three rounds choose exemplars by shape, pose
// them jointly, and pose every item by them, so the items' order plays no part.
type poseSearch struct {
	Exemplars []int // items
	Atlas     *register.Atlas
}

// scanned is a member's Work during the pose search and the warping of surfaces.
type scanned struct {
	Scan  *register.Scan
	Poses []register.Pose // the likeliest, best first
}

func (p *poseSearch) round(f *fit) rounds.Round {
	if p.Exemplars != nil && p.Atlas == nil {
		return rounds.Round{Label: "posing exemplars", Chunks: f.chunksOf(p.Exemplars...)}
	}
	return rounds.Round{Label: "searching poses"}
}

// chunksOf returns the chunks that hold the given items, rising.
func (f *fit) chunksOf(items ...int) (chunks []int) {
	for _, i := range items {
		chunks = append(chunks, i/f.Chunk)
	}
	slices.Sort(chunks)
	return slices.Compact(chunks)
}

func (p *poseSearch) step(ctx context.Context, f *fit, c chunk, sum *rounds.Sum) error {
	for i, m := range c.active {
		work, ok := m.Work.(*scanned)
		if !ok {
			work = &scanned{Scan: register.ScanPoints(positions(m.Points, f.Model.Spatial), f.Model.Spatial)}
			m.Work = work
		}
		switch {
		case p.Exemplars == nil:
			if marks, ok := f.Options.Landmarks[i]; ok {
				work.Scan.Mark(positions(marks, f.Model.Spatial))
			}
			offer(sum, i, work.Scan.Signature())
		case p.Atlas == nil:
			if slices.Contains(p.Exemplars, i) {
				sum.Append(exemplarKey(i), work.Scan.Summary()...)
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

func (p *poseSearch) reduce(f *fit, total *rounds.Sum) (done bool, err error) {
	switch {
	case p.Exemplars == nil:
		p.Exemplars, err = chooseExemplars(f, total, register.AtlasSize)
	case p.Atlas == nil:
		var scans []*register.Scan
		for _, i := range p.Exemplars {
			scans = append(scans, register.FromSummary(total.Lists[exemplarKey(i)]))
		}
		var whole int
		p.Atlas, whole = register.NewAtlas(f.Model.freedom(), scans)
		if f.Model.Kind == Surface {
			f.Model.storeAtlas(p.Atlas)
			f.Model.storeFlag(mixedArray, !f.Model.Mirror && register.MixedHands(scans))
			f.Stages = slices.Insert(f.Stages, 1, stage(&warping{Source: p.Exemplars[whole]}))
		}
	default:
		done = true
	}
	return done, err
}

func (m *Model) freedom() register.Freedom { return register.Freedom{Dim: m.Spatial, Mirror: m.Mirror} }

// searchPose returns the similarity that takes a mean to an item's points, however
// they are turned. It keeps their given orientation unless another is clearly better.
func searchPose(points, mean bag.Bag, spatial int, mirror bool) group.Transform {
	scan := func(b bag.Bag) *register.Scan { return register.ScanPoints(positions(b, spatial), spatial) }
	return register.Freedom{Dim: spatial, Mirror: mirror}.Search(scan(points), scan(mean))
}

// positions returns the first spatial coordinates of each tuple, filled out with zeros.
func positions(b bag.Bag, spatial int) [][3]float64 {
	points := make([][3]float64, b.Len())
	for i := range points {
		copy(points[i][:spatial], b.At(i))
	}
	return points
}

// bagOf is the reverse of positions, in three dimensions.
func bagOf(points [][3]float64) bag.Bag {
	b := bag.New(len(points), 3)
	for i := range points {
		copy(b.At(i), points[i][:])
	}
	return b
}
