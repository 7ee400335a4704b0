package photos

import (
	"errors"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/raster"
)

// A consensus is a sample of the items, each posed against the others.
type consensus struct {
	model *core.Model
	w, h  int
	items []sighting
}

func (c consensus) clone() consensus {
	c.items = slices.Clone(c.items)
	return c
}

// tally sums the views of the items that pass. One that fits badly counts for less.
func (c consensus) tally(passes func(i int) bool) tally {
	sums, usual := newTally(c.w, c.h), c.usual()
	for i, s := range c.items {
		if weight := min((s.likeness+0.01)/(usual+0.01), 1); passes(i) {
			sums.add(flow.Look(s.contrast, s.pose, c.w, c.h), float32(weight*weight))
		}
	}
	return sums
}

func everyItem(int) bool { return true }

func (c consensus) usual() float64 {
	likenesses := make([]float64, len(c.items))
	for i, s := range c.items {
		likenesses[i] = s.likeness
	}
	return core.Median(likenesses)
}

// habits returns those of the items as last searched. The odds compare how many fit best upright, and
// framed, with how many would by chance. They go no further than people's usual ones.
func (c consensus) habits() habits {
	const uprightByChance, framedByChance = 0.25, 0.1 // of all poses, and of upright ones
	one := 1 / float64(len(c.items))
	odds := func(part, whole, chance, most float64) float64 {
		return min(max(math.Log((part+one*chance)/(max(whole-part, 0)+one*(1-chance))*(1-chance)/chance), 0), most)
	}
	upright, framed := c.share(func(s sighting) bool { return s.upright }), c.share(func(s sighting) bool { return s.framed })
	return habits{c.usual(), odds(upright, 1, uprightByChance, framedHabits.uprightOdds), odds(framed, upright, framedByChance, framedHabits.framedOdds)}
}

// thorough asks a round for [template.searchAll].
const thorough = -1

// round poses one fold after another against a template of the other folds: an item's own
// clutter in the template would hold it where it is. It searches so many turns, if any.
func (c consensus) round(turns int) {
	folds, habits := min(4, len(c.items)), c.habits()
	for fold := range folds {
		t := newTemplate(c.model, c.tally(func(i int) bool { return i%folds != fold }).planes(), habits)
		parallel.Each((len(c.items)-fold+folds-1)/folds, func(k int) {
			s := &c.items[fold+k*folds]
			if t.fit(s); turns == thorough {
				t.searchAll(s)
			} else if turns > 0 {
				t.search(s, quickly(turns))
			}
		})
	}
	var moves []group.Transform
	for _, s := range c.items {
		moves = append(moves, unmirrored(s.first.Inverse().Mul(s.pose), c.w))
	}
	gauge := group.Gauge(moves, float64(c.w-1)/2, float64(c.h-1)/2)
	for i := range c.items {
		c.items[i].pose = c.items[i].pose.Mul(gauge)
	}
}

// unmirrored returns a map of a frame w wide, followed by a mirror if it has one.
func unmirrored(t group.Transform, w int) group.Transform {
	if t.Det() < 0 {
		return group.Planar(-1, 0, float64(w-1), 0, 1, 0).Mul(t)
	}
	return t
}

// seed poses all items against the middle of one.
func (c consensus) seed(i, turns int) {
	const spread = 0.25 // of the window, in sides
	planes := flow.Look(c.items[i].contrast, c.items[i].first, c.w, c.h).Colour
	for at := range c.w * c.h {
		x, y := (float64(at%c.w)+0.5)/float64(c.w)-0.5, (float64(at/c.w)+0.5)/float64(c.h)-0.5
		planes.Data = append(planes.Data, float32(max(min(1.6*math.Exp(-(x*x+y*y)/(2*spread*spread))-0.4, 1), 0)))
	}
	t := newTemplate(c.model, planes, habits{})
	parallel.Each(len(c.items), func(k int) {
		t.fit(&c.items[k])
		t.search(&c.items[k], quickly(turns))
	})
}

// merit is the energy that the items share, over the whole frame. A mere edge or blob, which a
// search finds in any clutter, has a high likeness but little of this.
func (c consensus) merit() float32 {
	_, shared, _ := c.tally(everyItem).split()
	return f32.Sum(shared.Pix)
}

// share returns that of the items that pass.
func (c consensus) share(passes func(sighting) bool) float64 {
	return 1 - float64(len(slices.DeleteFunc(slices.Clone(c.items), passes)))/float64(len(c.items))
}

// settled reports whether nearly all items have one pose that is clearly their best.
func (c consensus) settled() bool {
	const nearlyAll = 0.8
	return c.share(func(s sighting) bool { return s.lead > clearLead }) >= nearlyAll
}

// congeal returns the sample, posed. It starts from their mean. If that leaves doubt, the
// object may be small, scattered or turned, so it also starts from single items.
func (c consensus) congeal() consensus {
	const upright, seeds = 5, 6 // turns, up to 30° either way; items to start from
	best := c.clone()
	best.round(0)
	if best.round(0); best.usual() < beyondChance {
		best.round(upright)
	}
	best.round(thorough)
	for k := 0; k < min(seeds, len(c.items)) && !best.settled(); k++ {
		other, turns := c.clone(), []int{searchTurns, upright}[k%2]
		other.seed(k*len(c.items)/min(seeds, len(c.items)), turns)
		other.round(turns)
		if other.merit() > 0.9*best.merit() {
			if other.round(thorough); other.merit() > 1.05*best.merit() {
				best = other
			}
		}
	}
	if !best.settled() {
		best.round(thorough)
	}
	return best
}

// findTemplate stores the template of a sample in the model.
func (g *grid) findTemplate(f *core.Fit, sample []item.Item) error {
	m, size, seen := f.Model, raster.NewExtent(g.W, g.H, 1).Level(g.posingLevel()), make([]sighting, len(sample))
	parallel.Each(len(sample), func(i int) {
		// The fit will name an item that fails.
		if s, _ := g.prepare(m, sample[i]); s != nil && s.Pictures[0].Len() == g.Channels {
			seen[i] = *s.sighting(g)
		}
	})
	c := consensus{m, size.W, size.H, slices.DeleteFunc(seen, func(s sighting) bool { return s.image == nil })}
	if len(c.items) == 0 {
		return errors.New("the images that were sampled are blank, or unlike each other")
	}
	var moving []float32
	if g.seeksObject(f.Options) {
		c, moving = c.moving()
	}
	if moving != nil {
		f.Notes[movesNote] = []float64{1}
	} else if len(c.items) > 1 {
		c = c.congeal()
	}
	usual := c.usual()
	m.StoreFlag(photoNoObject, c.share(func(s sighting) bool { return s.verdict(usual) == item.OK }) <= 0.5)
	planes := c.tally(everyItem).planes()
	copy(planes.Pix(1), moving)
	newTemplate(m, planes, c.habits()).store(m)
	return nil
}
