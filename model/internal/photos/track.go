package photos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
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
	Outline bag.Bag // the corners of the box around the object in this frame, in order around it
}

// A Tracker follows an object through frames that are given one at a time.
type Tracker struct {
	model    *core.Model
	grid     *grid
	pyramid  flow.Pyramid
	search   flow.Search
	finder   *finder
	tumbling bool      // the training images had no upright
	telling  []float32 // by node, how much it says of whether the object is there
	// If the model holds a room that never changed, mostError is the error past which the object has left it. Else it is infinite.
	mostError float64
	absent    int     // frames since the object was last held
	last      Tracked // the latest frame with the object in it; no Status before that
	held      bool    // it is the frame just gone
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
	r := readied(m)
	template := r.templates[g.Channels-g.colours()]()
	t := &Tracker{
		model: m, grid: g, pyramid: r.pyramid, search: search, mostError: math.Inf(1),
		finder: newFinder(template.planes, group.Similarity, m.Mirror), tumbling: template.tumbling(), last: Tracked{Pose: group.Identity()},
	}
	t.finder.margin = widestMargin // a frame may be far larger than the training images
	var change float64
	t.telling, change = telling(r.pyramid[0], g.colours())
	const mostTelling = 0.6 // share of the detail's weight; an even change of all nodes gives 0.77
	detail := flow.Contrast(g.Sheet(r.pyramid[0].Row(0), 0).Colour(), 0).Data
	f32.Abs(detail, detail)
	if g.object.Data == nil && g.Region == core.WholeRegion && simd.Dot(detail, t.telling) < mostTelling*f32.Sum(detail) {
		const unexplained = 0.7 // of all that the modes change; an empty room leaves more than all of it
		t.mostError = unexplained * change
	}
	return t, nil
}

// telling returns a weight that is 0 where the modes leave the drawing all but unchanged. If the
// training frames had a fixed camera, that is the room, which looks the same once the object has left.
// It also returns the mean variance of the drawings.
func telling(b *flow.Basis, colours int) (weights []float32, variance float64) {
	const still = 0.3 // share of the mean change at which a node counts half
	change, mean := raster.NewPlane(b.W, b.H), flow.Draw(b.Sheet(b.Row(0), 0))
	for k := range b.Modes() {
		drawn := flow.Draw(b.Sheet(b.Vector(append(make([]float64, k), 1)), 0))
		simd.AddScaled(drawn.Data, -1, mean.Data)
		for c := range colours {
			simd.AddProduct(change.Pix, drawn.Pix(c), drawn.Pix(c))
		}
	}
	const least = 1e-6 // holds if nothing changes
	weights, half := change.Blur(0.03*math.Sqrt(float64(len(change.Pix)))).Pix, still*f32.Mean(change.Pix)
	for i, v := range weights {
		weights[i] = (v + least) / (v + half + least)
	}
	return weights, float64(f32.Mean(change.Pix)) / float64(colours)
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
		lost.Match, t.held, t.absent = best.Match, false, t.absent+1
		return lost, nil
	}
	best.Found = best.Found || !t.held
	t.last, t.held, t.absent = best, true, 0
	return best, nil
}

func (t *Tracker) missing(status item.Status) Tracked {
	return Tracked{Status: status, Pose: t.last.Pose, Error: math.NaN(), Scores: slices.Repeat([]float64{math.NaN()}, t.model.Rank())}
}

// follow fits the model from a start. Afresh, it also tries the training items' scores.
func (t *Tracker) follow(planes []*raster.Plane, from Tracked, afresh bool) Tracked {
	g, b, s := t.grid, t.pyramid[0], &source{Keys: []int{0}, Pictures: make([]flow.Stack, 1)}
	s.Pictures[0], s.ToItem, _ = g.cut(planes, nil, from.Pose, false)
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
	box, view := image.Rect(0, 0, g.W, g.H), s.view(g, 0)
	if g.object.Data != nil {
		box = boxOf(g.object.Plane(0))
	}
	left, top, right, bottom := float64(box.Min.X)-0.5, float64(box.Min.Y)-0.5, float64(box.Max.X)-0.5, float64(box.Max.Y)-0.5
	corners := bag.Bag{Dim: 2, Data: []float64{left, top, right, top, right, bottom, left, bottom}}
	f32.Mul(view.Seen.Data, view.Seen.Data, t.telling)
	const unmistakable = 0.9
	match := flow.Agreement(view, flow.Draw(g.Sheet(b.Vector(s.Scores), 0)))
	if s.Error > t.mostError && match < unmistakable {
		return Tracked{}
	}
	return Tracked{
		Status: item.OK, Pose: pose, Scores: scaleScores(t.model, s.Scores, 1), Error: s.Error * g.Spread * g.Spread,
		Match: match,
		Found: afresh, Outline: corners.Moved(pose.Mul(g.frame()), 2),
	}
}

// candidates searches the whole frame for the template, at sizes from that of the frame down to half
// that of the training images or of the grid. It tries it upright and as it was last turned, and now and then at any turn.
func (t *Tracker) candidates(planes []*raster.Plane) (poses []group.Transform) {
	const (
		zoomStep, keep = 1.5, 3 // one search reaches about its root either way
		leaning, often = 3, 8   // turns, 15° apart; frames of absence between searches of all turns
		mostPlaces     = 100    // the frame's area over the object's, past which all turns take too long
	)
	g, box := t.grid, t.finder.box
	frame := g.frame().Mul(flow.Doubling(g.posingLevel()))
	cell := frame.Linear[0][0]
	largest := 1.25 * min(float64(planes[0].W)/float64(box.W), float64(planes[0].H)/float64(box.H)) / cell
	least := min(max(0.5/g.Pixel, largest/16), largest/2, 0.5)
	turns, bearings := leaning, []group.Transform{group.Identity()}
	if t.tumbling || !t.held && t.absent%often == 0 {
		turns = searchTurns
	} else if last := (group.Transform{Linear: t.last.Pose.Linear}); last.Det() > 0 && last.Angle() > 0.3 {
		bearings = append(bearings, last.Turn())
	}
	var zooms []float64
	for k := math.Round(math.Log(least) / math.Log(zoomStep)); math.Pow(zoomStep, k) <= largest; k++ {
		zooms = append(zooms, math.Pow(zoomStep, k))
	}
	picture, toItem, _ := g.cut(planes, nil, group.Scale(least*cell/g.Pixel, 2), true)
	found := make([][]placement, len(zooms))
	parallel.Each(len(zooms), func(k int) {
		shrink := max(zooms[k]*cell/toItem.Linear[0][0], 1)
		w, h := max(int(float64(picture.W)/shrink), 2), max(int(float64(picture.H)/shrink), 2)
		contrast, toItem := flow.Contrast(picture.Resize(w, h), 0), toItem.Mul(pictures.Stretch(w, h, picture.W, picture.H))
		turns := turns
		if !t.tumbling && w*h > mostPlaces*box.W*box.H {
			turns = leaning
		}
		for _, bearing := range bearings {
			first := toItem.Inverse().Mul(bearing).Mul(group.Scale(zooms[k], 2)).Mul(frame)
			for _, p := range t.finder.scan(newSighting(contrast, first), effort{turns: turns, starts: 2}) {
				found[k] = append(found[k], placement{toItem.Mul(p.pose).Mul(frame.Inverse()), p.likeness})
			}
		}
	})
	all := slices.Concat(found...)
	slices.SortStableFunc(all, func(a, b placement) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, p := range all {
		if len(poses) < keep && !slices.ContainsFunc(poses, func(better group.Transform) bool { return !t.finder.apart(better.Mul(frame), p.pose.Mul(frame)) }) {
			poses = append(poses, p.pose)
		}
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
