package classify

import (
	"slices"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/likeness"
)

// shortlistLength is how many examples a query is matched with, if there are more.
const shortlistLength = 48

// shortlist returns the examples with the nearest sketches, and the nearest of each of the
// two likeliest classes, or of every class if all are to be scored. It passes over one example.
func (c *Classifier) shortlist(query *likeness.Shape, without int) []link {
	links := make([]link, 0, min(shortlistLength+1, len(c.shapes)))
	if len(c.shapes) <= shortlistLength {
		for i := range c.shapes {
			links = append(links, link{to: int32(i)})
		}
		return links
	}
	nearest := slices.Clone(c.unmatched)
	for i, example := range c.shapes {
		if i == without {
			continue
		}
		l := link{int32(i), -simd.Dot(query.Sketch[:], example.Sketch[:])}
		if links = keepNearest(links, l, shortlistLength); l.cost < nearest[c.classOf[i]].cost {
			nearest[c.classOf[i]] = l
		}
	}
	if !c.options.ClassScores {
		_, second := twoCheapest(nearest)
		nearest = nearest[second : second+1]
	}
	listed := len(links)
	for _, l := range nearest {
		if !slices.Contains(links[:listed], l) {
			links = append(links, l)
		}
	}
	return links
}
