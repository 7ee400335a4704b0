package photos

import (
	"cmp"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

const (
	// A pose is fitted where the grid has been halved to a shorter side of posingSide to twice that.
	posingSide = 28
	// leastLikeness is the share of the usual likeness below which an item does not show the object.
	leastLikeness = 0.55
	// beyondChance is a likeness that no search of clutter reaches.
	beyondChance = 0.75
	// cellsPerSample of the template hold one independent value. With it, the best pose on clutter
	// has about as many nats of evidence as the logarithm of the number of poses.
	cellsPerSample = 18
	// clearLead, in nats, makes a pose twenty times as probable as the next.
	clearLead = 3
	// vastLead leaves no doubt of a pose, however unlike the others its item is.
	vastLead = 15
)

// A sighting is an item's local contrast at the size of the template, and where the template lies on it.
type sighting struct {
	contrast flow.Stack
	image    *register.Image // of the contrast
	first    group.Transform // the pose before any fitting
	placement
	lead float64 // in nats, over the best distant pose; infinite if none was sought
	// Whether the pose that fits best, whatever the others' habits, is about upright, and about where the picture is framed.
	upright, framed bool
}

func newSighting(contrast flow.Stack, first group.Transform) *sighting {
	return &sighting{contrast: contrast, image: imageOf(contrast), first: first, pose: first, lead: math.Inf(1)}
}

// A template is what the items have in common once they are posed.
type template struct {
	// planes holds the mean local contrast and a weight: 1 on the object, and 0 where the items share nothing.
	planes flow.Stack
	habits
	*finder
}

// habits are what is usual among the items.
type habits struct {
	usual float64 // their median likeness to a template made without them; 0 if unknown
	// The prior log odds, in nats, of a pose that is about upright, and further of one that is also where the picture is framed.
	uprightOdds, framedOdds float64
}

// tumbling reports whether the items have no upright, so that a good fit nearby says little of their turn.
func (h habits) tumbling() bool { return h.uprightOdds < 1 }

// storedHabits is how many numbers the habits take, before the planes of a stored template.
const storedHabits = 3

// framedHabits are those of pictures that people take of an object: upright, and with it in the middle.
var framedHabits = habits{uprightOdds: 3, framedOdds: 3.5}

func newTemplate(m *core.Model, planes flow.Stack, h habits) *template {
	return &template{planes, h, newFinder(planes, m.Pose, m.Mirror)}
}

// posingLevel returns how many times the grid is halved for the template.
func (g *grid) posingLevel() int { return flow.Levels(g.W, g.H, posingSide) - 1 }

// templateOf returns a model's template, for pictures with so many channels.
func templateOf(m *core.Model, channels int) *template {
	g, stored := gridOf(m), m.Arrays[photoTemplate]
	size := raster.NewExtent(g.W, g.H, 1).Level(g.posingLevel())
	h := framedHabits
	if len(stored) > 0 {
		h = habits{stored[0], stored[1], stored[2]}
	}
	if len(stored) > 0 && channels == g.Channels {
		return newTemplate(m, flow.Stack{W: size.W, H: size.H, Data: flow.Single(stored[storedHabits:])}, h)
	}
	// The model has none, or the picture lacks the region that the template shows.
	colour := g.Sheet(g.vector(m.Mean.Data, 1), g.Frames/2).Colour()
	planes, weight := flow.Contrast(colour.Slice(0, channels), g.posingLevel()), slices.Repeat([]float32{1}, size.Len())
	if channels < g.Channels {
		weight = flow.Interior(colour.Slice(channels, channels+1).Resize(size.W, size.H)).Data
	}
	planes.Data = append(planes.Data, weight...)
	h.usual = min(h.usual, beyondChance) // without its region, a picture fits less well
	return newTemplate(m, planes, h)
}

func (t *template) store(m *core.Model) {
	m.Arrays[photoTemplate] = append([]float64{t.usual, t.uprightOdds, t.framedOdds}, widen(t.planes.Data)...)
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

// sighting returns the source's middle frame as a template sees it.
func (s *source) sighting(g *grid) *sighting {
	return newSighting(flow.Contrast(s.Pictures[s.Keys[g.Frames/2]], g.posingLevel()), flow.Halved(s.Pose, g.posingLevel()))
}

// place poses a source, and sets its verdict.
func (t *template) place(m *core.Model, g *grid, s *source) {
	const slack, noise = 1.5, 0.03 // times what the usual item lacks in likeness, and a little more
	seen := s.sighting(g)
	// Among items that are much alike, one that fits about as well as the rest, about where it is framed, needs no search.
	t.fit(seen)
	if t.usual < beyondChance || t.tumbling() || t.apart(seen.first, seen.pose) || seen.likeness < max(1-slack*(1-t.usual)-noise, beyondChance) {
		t.searchAll(seen)
	}
	if s.Pose, s.Verdict = flow.Halved(seen.pose, -g.posingLevel()), seen.verdict(t.usual); m.Flag(photoNoObject) {
		s.Verdict = item.Ambiguous
	}
}

// verdict returns the status of a pose. A rival is no fault in one that is beyond chance, and
// fits as well as the others do: the object is then symmetric.
func (s *sighting) verdict(usual float64) item.Status {
	const worse = 2.5 // times what the usual item lacks in likeness
	switch {
	case s.likeness < leastLikeness*usual && s.lead < vastLead:
		return item.Doubtful
	case s.likeness < max(beyondChance, 1-worse*(1-usual)-0.01) && s.lead < clearLead && usual > 0:
		return item.Ambiguous
	}
	return item.OK
}

// fit refines the pose.
func (t *template) fit(s *sighting) { s.placement = t.descend(s, s.pose) }

// quickly returns the effort of a first search.
func quickly(turns int) effort { return effort{turns: turns, starts: 4} }

// searchAll searches all turns, and again with more effort if that leaves doubt.
func (t *template) searchAll(s *sighting) {
	const worse = 1.4 // times what the usual item lacks in likeness
	t.search(s, quickly(searchTurns))
	if (s.likeness < beyondChance || t.tumbling() || !s.upright) && (s.lead < 2*clearLead || 1-s.likeness > worse*(1-t.usual)) {
		t.search(s, effort{turns: searchTurns, starts: 12, fine: true})
	}
}

// search takes the most probable pose.
func (t *template) search(s *sighting, e effort) {
	all := append(t.scan(s, e), s.placement)
	upright := func(p placement) bool {
		turn := s.first.Inverse().Mul(p.pose)
		return turn.Det() > 0 && turn.Angle() < math.Pi/4
	}
	fittest := slices.MaxFunc(all, func(a, b placement) int { return cmp.Compare(a.likeness, b.likeness) })
	s.upright, s.framed = upright(fittest), !t.apart(s.first, fittest.pose)
	samples := float64(f32.Sum(t.planes.Pix(1))) / cellsPerSample
	// A correlation r over n samples has a log likelihood ratio of -n ln(1 - r²)/2 against none.
	odds := func(p placement) float64 {
		const closest = 0.01 // share of the variance that interpolation leaves unexplained
		nats := -samples / 2 * math.Log(1+closest-p.likeness*p.likeness)
		if upright(p) {
			nats += t.uprightOdds
		}
		if !t.apart(s.first, p.pose) {
			nats += t.framedOdds
		}
		return nats
	}
	s.placement, s.lead = slices.MaxFunc(all, func(a, b placement) int { return cmp.Compare(odds(a), odds(b)) }), math.Inf(1)
	for _, other := range all {
		if t.apart(s.pose, other.pose) {
			s.lead = min(s.lead, odds(s.placement)-odds(other))
		}
	}
}
