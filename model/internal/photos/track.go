package photos

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// Lost is the status of a frame in which the tracked object was not found.
const Lost item.Status = "lost"

const (
	// The object is lost when its match, or the share of it that is in view, falls below these.
	leastMatch = 0.55
	leastSeen  = 0.35
	// suspectDrop is the share of the last frame's match below which the whole frame is searched.
	suspectDrop = 0.85
)

// Tracked is the modelled object in one frame. Unless Status is OK, the scores and the
// error are NaN, the pose is the last one known, and there is no outline.
type Tracked struct {
	Status item.Status
	Pose   group.Transform // from the common frame to this frame
	Scores []float64
	Error  float64 // mean squared difference from the model's drawing, under its light
	// Match is the correlation between the frame's local contrast and the drawing's, from 0 to 1.
	Match   float64
	Found   bool    // by a search of the whole frame, not by following the last one
	Outline bag.Bag // the corners of the model's grid in this frame, in order around it
}

// A Tracker follows an object through frames that are given one at a time.
type Tracker struct {
	model   *core.Model
	grid    *grid
	pyramid flow.Pyramid
	search  flow.Search
	last    Tracked // the latest frame with the object in it; no Status before that
	held    bool    // it is the frame just gone
}

// NewTracker returns a tracker for a model of photographs. The object may shift, turn and
// change size whatever pose the model was fitted with, and its light may change.
func NewTracker(m *core.Model) (*Tracker, error) {
	if m.Kind != core.Photo {
		return nil, fmt.Errorf("tracking needs a model of the kind %q, and this one is of the kind %q", core.Photo, m.Kind)
	}
	g := gridOf(m)
	search := flow.Search{Steps: 6, Pose: group.Similarity, Prior: 3 * scorePrior, Relight: true, Outlier: 0.05}
	if m.Pose == group.Affine {
		search.Pose = group.Affine
	}
	return &Tracker{model: m, grid: g, pyramid: pyramidOf(m), search: search, last: Tracked{Pose: group.Identity()}}, nil
}

// Next finds the object in the next frame.
func (t *Tracker) Next(frame *raster.Image) (Tracked, error) {
	planes, err := pictures.ColourPlanes(frame, t.grid.Canvas.Layout)
	if err != nil {
		return Tracked{}, err
	}
	var best Tracked
	if t.last.Status == item.OK {
		best = t.follow(planes, t.last, false)
	}
	suspect := max(leastMatch, suspectDrop*t.last.Match)
	if best.Match < suspect && t.held { // a sudden change may only have left the last scores behind
		if again := t.follow(planes, Tracked{Pose: t.last.Pose}, false); again.Match > best.Match {
			best = again
		}
	}
	if best.Match < suspect {
		poses := t.candidates(planes)
		found := make([]Tracked, len(poses))
		parallel.Each(len(poses), func(k int) { found[k] = t.follow(planes, Tracked{Pose: poses[k]}, true) })
		for _, other := range found {
			// A search must do clearly better to take the place of an object that is still held.
			if other.Match > best.Match+0.02 {
				best = other
			}
		}
	}
	if !(best.Match >= leastMatch) {
		lost := t.missing(Lost)
		lost.Match, t.held = best.Match, false
		return lost, nil
	}
	best.Found = best.Found || !t.held
	t.last, t.held = best, true
	return best, nil
}

func (t *Tracker) missing(status item.Status) Tracked {
	return Tracked{Status: status, Pose: t.last.Pose, Error: math.NaN(), Scores: slices.Repeat([]float64{math.NaN()}, t.model.Rank())}
}

// follow fits the model from a start. Afresh, it also tries the training items' scores.
func (t *Tracker) follow(planes []*raster.Plane, from Tracked, afresh bool) Tracked {
	g, b, s := t.grid, t.pyramid[0], &source{Keys: []int{0}, Pictures: make([]flow.Stack, 1)}
	s.Pictures[0], s.ToItem = g.cut(planes, nil, from.Pose, false)
	s.Pose, s.Scores = s.ToItem.Inverse().Mul(from.Pose).Mul(g.frame()), make([]float64, b.Modes())
	copy(s.Scores, scaleScores(t.model, from.Scores, -1))
	starts := []flow.Fit{s.Fit}
	if afresh {
		starts = startsFrom(t.model, s.Fit)
	}
	s.Fit = t.pyramid.Best(s.subject(), starts, 2, t.search)
	pose := s.itemPose(g)
	// An object much smaller than the grid has too few pixels to be told from chance.
	if !(s.Seen >= leastSeen) || g.Pixel*math.Sqrt(math.Abs(pose.Det())) < 0.3 {
		return Tracked{}
	}
	right, bottom := float64(g.W)-0.5, float64(g.H)-0.5
	corners := bag.Bag{Dim: 2, Data: []float64{-0.5, -0.5, right, -0.5, right, bottom, -0.5, bottom}}
	return Tracked{
		Status: item.OK, Pose: pose, Scores: scaleScores(t.model, s.Scores, 1), Error: s.Error * g.Spread * g.Spread,
		Match: flow.Agreement(s.view(g, 0), flow.Draw(g.Sheet(b.Vector(s.Scores), 0))),
		Found: afresh, Outline: corners.Moved(pose.Mul(g.frame()), 2),
	}
}

// candidates searches the whole frame for the mean: upright or as it was last turned, at
// sizes from that of the frame down to half that of the training images or of the grid.
func (t *Tracker) candidates(planes []*raster.Plane) []group.Transform {
	g, w, h := t.grid, planes[0].W, planes[0].H
	largest := 1.25 * min(float64(w)/float64(g.W), float64(h)/float64(g.H)) / g.Pixel
	least := min(max(0.5/g.Pixel, largest/16), largest/2, 0.5)
	picture, toItem := g.cut(planes, nil, group.Scale(2*least, 2), true)
	turns := []float64{0, -0.3, 0.3}
	if turned := t.last.Pose.Mat2().Angle(); math.Abs(turned) > 0.3 {
		turns = append(turns, turned, turned-0.3, turned+0.3)
	}
	var guesses []group.Transform
	for zoom := largest; zoom >= least; zoom /= 1.15 {
		for _, turn := range turns {
			guesses = append(guesses, toItem.Inverse().Mul(group.Rotation(turn)).Mul(group.Scale(zoom*g.Pixel, 2)))
		}
	}
	poses := flow.Locate(g.Sheet(t.pyramid[0].Row(0), 0).Colour(), picture, guesses, 3)
	for i, pose := range poses {
		poses[i] = toItem.Mul(pose).Mul(g.frame().Inverse())
	}
	return poses
}

// Track follows the object through a collection of frames, which are read ahead on all cores.
func Track(ctx context.Context, m *core.Model, frames item.Collection, progress rounds.Progress) ([]Tracked, error) {
	tracker, err := NewTracker(m)
	if err != nil {
		return nil, err
	}
	all := make([]Tracked, frames.Len())
	read := func(i int) (*raster.Image, error) {
		frame, err := item.Image(frames, i)
		if errors.Is(err, item.ErrSkipped) {
			return nil, nil
		}
		return frame, err
	}
	err = parallel.Ordered(ctx, len(all), read, func(i int, frame *raster.Image) (err error) {
		if frame == nil {
			all[i] = tracker.missing(item.Unreadable)
		} else if all[i], err = tracker.Next(frame); err != nil {
			return fmt.Errorf("%s: %w", frames.Name(i), err)
		}
		progress.Report("tracking", i+1, len(all))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
