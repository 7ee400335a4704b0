package classify

import (
	"math"
	"sync"

	"github.com/congeal/congeal/internal/simd"
)

// A matcher bends one glyph's edges onto another's. It serves one goroutine at a time.
type matcher struct {
	*edgeFinder
	flow    simd.CellFlow
	windows [6]*simd.CellWindow // one for each step, from stiff to supple
	// Scratch space for callers.
	query, other edges
}

var matchers = sync.Pool{New: func() any {
	m := &matcher{edgeFinder: newEdgeFinder()}
	for i, sigma := range [...]float64{3, 3, 2.5, 2.5, 2, 2} {
		m.windows[i] = simd.NewCellWindow(sigma)
	}
	return m
}}

// mismatch returns what is left of 1 - cosine after a smooth deformation, summed over
// both directions: 0 for equal glyphs, and at most 2.
func (m *matcher) mismatch(a, b *edges) float32 { return m.bend(a, b) + m.bend(b, a) }

func (m *matcher) bend(fixed, moving *edges) float32 {
	// A gain of 2 would be a plain Gauss-Newton step; bilinear slopes make those fall short.
	const ridge, gain = 1.6e-3, 2.6
	m.flow.Reset()
	for step, window := range m.windows {
		if step < len(m.windows)/2 {
			m.flow.Step(&fixed.coarse, &moving.coarse, window, ridge, gain)
		} else {
			m.flow.Step(&fixed.fine, &moving.fine, window, ridge, gain)
		}
	}
	cross, energy := m.flow.Compare(&fixed.fine, &moving.fine)
	return max(0, 1-cross/float32(math.Sqrt(float64(energy)+1e-20)))
}

// logCost puts a mismatch on the scale of margins. The floor keeps a copy's cost finite.
func logCost(mismatch float32) float32 { return float32(math.Log(float64(mismatch) + 1e-3)) }

// elastic is the [Best] method.
type elastic struct {
	classOf  []int
	edges    []edges
	sketches []sketch
}

func newElastic(classOf []int) *elastic {
	return &elastic{classOf: classOf, edges: make([]edges, len(classOf)), sketches: make([]sketch, len(classOf))}
}

func (e *elastic) learn(example int, g *glyph) {
	m := matchers.Get().(*matcher)
	defer matchers.Put(m)
	m.describe(&e.edges[example], g)
	e.sketches[example] = e.edges[example].sketch()
}

// costs links the matcher's query to the examples that may fit it.
func (e *elastic) costs(m *matcher) []link {
	links := e.shortlist(&m.query)
	for i, l := range links {
		links[i].cost = logCost(m.mismatch(&m.query, &e.edges[l.to]))
	}
	return links
}

// shortlistLength is how many examples a query is matched with, if there are more.
const shortlistLength = 48

// shortlist returns the examples with the nearest sketches, from at least two classes.
func (e *elastic) shortlist(query *edges) []link {
	links := make([]link, 0, shortlistLength+1)
	if len(e.edges) <= shortlistLength {
		for i := range e.edges {
			links = append(links, link{to: int32(i)})
		}
		return links
	}
	s := query.sketch()
	first, rival := noLink, noLink // the nearest, and the nearest of another class
	for i := range e.sketches {
		l := link{int32(i), -simd.Dot(s[:], e.sketches[i][:])}
		links = keepNearest(links, l, shortlistLength)
		differs := first == noLink || e.classOf[i] != e.classOf[first.to]
		if l.cost < first.cost {
			first, l = l, first
		}
		if differs && l.cost < rival.cost {
			rival = l
		}
	}
	return keepNearest(links, rival, shortlistLength+1)
}
