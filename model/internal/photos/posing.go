package photos

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

const (
	posingRounds = 3
	posingSide   = 14 // the coarsest grid on which a pose is refined
	// A pose is searched for unless its likeness is unmistakable. It gives way to one that
	// is clearly better: that lacks no more than this share of what it lacks itself.
	unmistakable, clearlyBetter = 0.98, 0.8
)

// posing is the stage that reads the items and poses them against their mean.
type posing struct {
	Round int             // 0 reads
	Gauge group.Transform // yet to be applied to every pose
}

func (p *posing) Next(*core.Fit) rounds.Round {
	if p.Round == 0 {
		return rounds.Round{Label: "reading"}
	}
	return rounds.Round{Label: "posing"}
}

func (p *posing) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	g := gridOf(f.Model)
	if p.Round == 0 {
		return c.Read(ctx, func(_ int, it item.Item, m *core.Member) error {
			s, err := g.prepare(f.Model, it)
			if s != nil && s.Pictures[0].Len() < g.Channels {
				return fmt.Errorf("unlike the other items, it lacks what the region %q needs", g.Region)
			}
			if m.Status = item.Blank; s != nil {
				m.Status, m.Work = item.OK, s
				s.addView(g, sum)
			}
			return err
		})
	}
	poser := newPoser(f.Model, g, g.vector(f.Model.Mean.Data, 1), g.Channels)
	for _, m := range c.Active {
		s := m.Work.(*source)
		s.Pose = s.Pose.Mul(p.Gauge)
		poser.pose(s, p.Round%2 == 1)
		s.addView(g, sum)
	}
	return ctx.Err()
}

// A poser poses sources against the mean of the middle frame.
type poser struct {
	model    *core.Model
	frame    int
	mean     flow.Stack
	template *flow.Template
}

// newPoser takes the mean's first channels, as many as the sources have.
func newPoser(m *core.Model, g *grid, mean []float32, channels int) poser {
	colour := g.Sheet(mean, g.Frames/2).Colour().Slice(0, channels)
	return poser{m, g.Frames / 2, colour, flow.NewTemplate(colour)}
}

// pose refines a source's pose and, with search, tries all other places, turns and near sizes.
func (p poser) pose(s *source, search bool) {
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

// addView adds what the model sees of the source, and how far its pose has moved.
func (s *source) addView(g *grid, sum *rounds.Sum) {
	colours, seen := sum.Plane("colours", g.Len()), sum.Plane("seen", g.W*g.H)
	for f := range g.Frames {
		view := s.view(g, f)
		for i := range view.Seen.Data {
			view.Seen.Data[i] += 0.01 // where no item reaches, their borders will do
		}
		for c := range view.Colour.Len() {
			simd.AddProduct(g.Sheet(colours, f).Colour().Pix(c), view.Colour.Pix(c), view.Seen.Data)
		}
		simd.AddScaled(seen, 1/float32(g.Frames), view.Seen.Data)
	}
	moved := s.First.Inverse().Mul(s.Pose)
	if moved.Det() < 0 {
		moved = group.Planar(-1, 0, float64(g.W-1), 0, 1, 0).Mul(moved)
	}
	entries := moved.Entries()
	sum.Append("poses", entries[:]...)
}

func (p *posing) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	var poses []group.Transform
	for m := range slices.Chunk(total.Lists["poses"], 6) {
		poses = append(poses, group.Planar(m[0], m[1], m[2], m[3], m[4], m[5]))
	}
	if len(poses) < 2 {
		return false, core.TooFew(len(poses))
	}
	g, mean, seen := gridOf(f.Model), total.Planes["colours"], total.Planes["seen"]
	done := p.Round == posingRounds || f.Model.Pose == group.None
	if p.Gauge = group.Identity(); p.Round > 0 && !done {
		p.Gauge = group.Gauge(poses, float64(g.W-1)/2, float64(g.H-1)/2)
	}
	for frame := range g.Frames {
		colour := g.Sheet(mean, frame).Colour()
		for i := range colour.Data {
			colour.Data[i] /= seen[i%len(seen)]
		}
		copy(colour.Data, flow.Look(colour, p.Gauge, g.W, g.H).Colour.Data)
	}
	f.Model.Mean = g.tuples(mean, 1)
	p.Round++
	return done, nil
}
