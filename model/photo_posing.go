package model

import (
	"context"
	"encoding/gob"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

func init() { gob.Register(new(photoPosing)) }

const (
	posingRounds = 3
	posingSide   = 14 // the coarsest grid on which a pose is refined
	// A pose is searched for unless its likeness is unmistakable. It gives way to one that
	// is clearly better: that lacks no more than this share of what it lacks itself.
	unmistakable, clearlyBetter = 0.98, 0.8
)

// photoPosing is the stage that reads the items and poses them against their mean.
type photoPosing struct {
	Round int             // 0 reads
	Gauge group.Transform // yet to be applied to every pose
}

func (p *photoPosing) round(*fit) rounds.Round {
	if p.Round == 0 {
		return rounds.Round{Label: "reading"}
	}
	return rounds.Round{Label: "posing"}
}

func (p *photoPosing) step(ctx context.Context, f *fit, c chunk, sum *rounds.Sum) error {
	e := easelOf(&f.Model)
	if p.Round == 0 {
		return c.read(ctx, func(_ int, it item.Item, m *member) error {
			s, err := e.shoot(&f.Model, it)
			if s != nil && s.Pictures[0].Len() < e.Channels {
				return fmt.Errorf("unlike the other items, it lacks what the region %q needs", e.Region)
			}
			if m.Status = item.Blank; s != nil {
				m.Status, m.Work = item.OK, s
				s.addView(e, sum)
			}
			return err
		})
	}
	poser := newPoser(&f.Model, e, e.vector(f.Model.Mean.Data, 1), e.Channels)
	for _, m := range c.active {
		s := m.Work.(*shot)
		s.Pose = s.Pose.Mul(p.Gauge)
		poser.pose(s, p.Round%2 == 1)
		s.addView(e, sum)
	}
	return ctx.Err()
}

// A poser poses shots against the mean of the middle frame.
type poser struct {
	model    *Model
	frame    int
	mean     flow.Stack
	template *flow.Template
}

// newPoser takes the mean's first channels, as many as the shots have.
func newPoser(m *Model, e *easel, mean []float32, channels int) poser {
	colour := e.Sheet(mean, e.Frames/2).Colour().Slice(0, channels)
	return poser{m, e.Frames / 2, colour, flow.NewTemplate(colour)}
}

// pose refines a shot's pose and, with search, tries all other places, turns and near sizes.
func (p poser) pose(s *shot, search bool) {
	picture, family := s.Pictures[s.Keys[p.frame]], p.model.Pose
	var likeness float64
	if s.Pose, likeness = p.template.Align(picture, s.Pose, family); !search || likeness > unmistakable {
		return
	}
	var guesses []group.Transform
	for _, zoom := range poseZooms(family) {
		for turn := 0; turn < 24 && (turn == 0 || family != group.Translation); turn++ {
			guess := s.First.Mul(group.Rotation(float64(turn) * math.Pi / 12)).Mul(group.Scale(zoom, 2))
			if guesses = append(guesses, guess); p.model.Mirror {
				guesses = append(guesses, guess.Mul(group.Planar(-1, 0, 0, 0, 1, 0)))
			}
		}
	}
	likeness = 1 - clearlyBetter*(1-likeness)
	for _, start := range flow.Locate(p.mean, picture, guesses, 3) {
		if pose, found := p.template.Align(picture, start, family); found > likeness {
			s.Pose, likeness = pose, found
		}
	}
}

func poseZooms(family group.Family) []float64 {
	if family.Freedom() < group.Similarity.Freedom() {
		return []float64{1}
	}
	return []float64{1, 0.8, 1.25}
}

// addView adds what the model sees of the shot, and how far its pose has moved.
func (s *shot) addView(e *easel, sum *rounds.Sum) {
	colours, seen := sum.Plane("colours", e.Len()), sum.Plane("seen", e.W*e.H)
	for f := range e.Frames {
		view := s.view(e, f)
		for i := range view.Seen.Data {
			view.Seen.Data[i] += 0.01 // where no item reaches, their borders will do
		}
		for c := range view.Colour.Len() {
			simd.AddProduct(e.Sheet(colours, f).Colour().Pix(c), view.Colour.Pix(c), view.Seen.Data)
		}
		simd.AddScaled(seen, 1/float32(e.Frames), view.Seen.Data)
	}
	moved := s.First.Inverse().Mul(s.Pose)
	if moved.Det() < 0 {
		moved = group.Planar(-1, 0, float64(e.W-1), 0, 1, 0).Mul(moved)
	}
	entries := moved.Entries()
	sum.Append("poses", entries[:]...)
}

func (p *photoPosing) reduce(f *fit, total *rounds.Sum) (bool, error) {
	var poses []group.Transform
	for m := range slices.Chunk(total.Lists["poses"], 6) {
		poses = append(poses, group.Planar(m[0], m[1], m[2], m[3], m[4], m[5]))
	}
	if len(poses) < 2 {
		return false, tooFew(len(poses))
	}
	e, mean, seen := easelOf(&f.Model), total.Planes["colours"], total.Planes["seen"]
	done := p.Round == posingRounds || f.Model.Pose == group.None
	if p.Gauge = group.Identity(); p.Round > 0 && !done {
		p.Gauge = group.Gauge(poses, float64(e.W-1)/2, float64(e.H-1)/2)
	}
	for frame := range e.Frames {
		colour := e.Sheet(mean, frame).Colour()
		for i := range colour.Data {
			colour.Data[i] /= seen[i%len(seen)]
		}
		copy(colour.Data, flow.Look(colour, p.Gauge, e.W, e.H).Colour.Data)
	}
	f.Model.Mean = e.tuples(mean, 1)
	p.Round++
	return done, nil
}
