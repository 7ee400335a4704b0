package classify

import (
	"math"
	"slices"
)

// A link leads to an example or another item. The lower its cost, the more alike they are.
type link struct {
	to   int32
	cost float32
}

var noLink = link{-1, math.MaxFloat32}

// keepNearest adds l to links, which are in order of cost, unless it is there
// already, and keeps the cheapest up to a limit.
func keepNearest(links []link, l link, limit int) []link {
	if len(links) == limit && l.cost >= links[limit-1].cost {
		return links
	}
	at := 0
	for _, old := range links {
		if old.to == l.to {
			return links
		}
		if old.cost <= l.cost {
			at++
		}
	}
	return slices.Insert(links[:min(len(links), limit-1)], at, l)
}

// logCost puts a mismatch on the scale of margins and scores. The floor keeps a copy's cost finite.
func logCost(mismatch float32) float32 { return float32(math.Log(float64(mismatch) + 1e-3)) }

// twoCheapest returns the places of the two cheapest of at least two links.
func twoCheapest(links []link) (first, second int) {
	second = 1
	for k := 1; k < len(links); k++ {
		if links[k].cost < links[first].cost {
			first, second = k, first
		} else if links[k].cost < links[second].cost {
			second = k
		}
	}
	return first, second
}
