package likeness

import (
	"math"
	"sync"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// canvasSide is the size at which all glyphs are compared, whatever their images' size.
const canvasSide = 2 * simd.CellSide

// A canvas holds ink from 0 to 1, row by row.
type canvas [canvasSide * canvasSide]float32

func (c *canvas) plane() *raster.Plane { return &raster.Plane{W: canvasSide, H: canvasSide, Pix: c[:]} }

const canvasMiddle = (canvasSide - 1) / 2.0

// A glyph is the edges of an image as it stands and, if it may turn, enough of its ink to find them at other angles.
type glyph struct {
	edges   packedEdges
	moments raster.Moments
	small   figure.Ink
	toSmall group.Transform
}

// glyphs is the method that bends one map of edges onto another.
type glyphs struct {
	Options
	// views are the turns and mirrorings under which a glyph is tried, the identity first.
	views []group.Transform
}

// turnCount views are 30 degrees apart; the bending makes up the rest.
const turnCount = 12

func newGlyphs(o Options) *glyphs {
	g := &glyphs{Options: o, views: []group.Transform{group.Identity()}}
	for k := 1; k < turnCount && o.turns(); k++ {
		g.views = append(g.views, group.Rotation(2*math.Pi*float64(k)/turnCount))
	}
	for k := 0; k < turnCount && o.Mirror; k++ {
		g.views = append(g.views, group.Planar(-1, 0, 0, 0, 1, 0).Mul(g.views[k]))
	}
	return g
}

// frame maps the canvas to an image seen in some view. It takes out half of the elongation
// and, if the pose allows, most of the slant. Taking out all would make a stroke look like a blot.
func (g *glyphs) frame(m raster.Moments, view group.Transform) group.Transform {
	const (
		slantShare      = 0.85
		elongationShare = 0.45
		span            = 2.1 // deviations from the middle to the edge
	)
	turn := view.Mat2()
	c := turn.Inverse().Mul(group.Mat2{{m.XX, m.XY}, {m.XY, m.YY}}).Mul(turn)
	var slant float64
	if g.Pose == "" || g.Pose == group.Affine {
		slant = slantShare * c[0][1] / c[1][1]
		// Past 45 degrees it is a line lying down, not a glyph leaning.
		slant /= max(1, slant*slant*slant*slant)
	}
	xx, yy := c[0][0]-2*slant*c[0][1]+slant*slant*c[1][1], c[1][1]
	step := func(variance float64) float64 {
		return math.Sqrt(max(xx, yy)*math.Pow(variance/max(xx, yy), elongationShare)) * 2 * span / canvasSide
	}
	axes := turn.Mul(group.Mat2{{step(xx), slant * step(yy)}, {0, step(yy)}})
	return group.Shift(m.X, m.Y).Mul(axes.Transform()).Mul(group.Shift(-canvasMiddle, -canvasMiddle))
}

func (g *glyphs) describe(s *Shape, _ item.Item, ink figure.Ink) bool {
	m := ink.Core()
	if m.Mass == 0 {
		return false
	}
	b := benders.Get().(*bender)
	defer benders.Put(b)
	s.centre, s.radius, s.frame, s.glyph = [3]float64{m.X, m.Y}, m.Radius(), g.frame(m, g.views[0]), &glyph{moments: m}
	b.describe(&b.other, ink, s.frame)
	s.Sketch = b.other.sketch()
	s.glyph.edges.pack(&b.other)
	if g.turns() {
		const side, radii = 48, 2.4 // from the middle to the edge
		toInk := m.Disc().Mul(group.Scale(2*radii/side, 2)).Mul(group.Shift(-(side-1)/2.0, -(side-1)/2.0))
		s.glyph.small.Plane, s.glyph.toSmall = raster.NewPlane(side, side), toInk.Inverse()
		ink.Draw(s.glyph.small.Plane, toInk)
		b.load(g, s)
		s.Sketch = turnlessSketch(b.sketches)
	}
	return true
}

// turnlessSketch keeps what no turn changes: for each number of one quarter of the views'
// sketches, the strength of its lowest harmonics as the view turns.
func turnlessSketch(views []Sketch) (s Sketch) {
	const quarter, harmonics = sketchSide / 2, 4
	for first := 0; first < len(views); first += turnCount {
		for h := range harmonics {
			var re, im Sketch
			for k := range turnCount {
				sin, cos := math.Sincos(2 * math.Pi * float64(h*k) / turnCount)
				simd.AddScaled(re[:], float32(cos), views[first+k][:])
				simd.AddScaled(im[:], float32(sin), views[first+k][:])
			}
			for i := range 8 * quarter * quarter {
				j := i/(8*quarter)*8*sketchSide + i%(8*quarter)
				s[harmonics*i+h] += sqrt(re[j]*re[j] + im[j]*im[j])
			}
		}
	}
	toUnitLength(s[:])
	return s
}

func (g *glyphs) match(a, b *Shape, pair func(p, q [3]float64)) float32 {
	w := benders.Get().(*bender)
	defer benders.Put(w)
	w.load(g, a)
	b.glyph.edges.unpack(&w.other)
	least, best := float32(math.MaxFloat32), 0
	for _, view := range g.likelyViews(w) {
		cost := w.bend(&w.views[view], &w.other) + w.bend(&w.other, &w.views[view])
		if g.Upright && view > 1 && view != turnCount-1 {
			cost *= farTurnHandicap
		}
		if cost < least {
			least, best = cost, view
		}
	}
	if pair != nil {
		g.correspond(w, a, b, best, pair)
	}
	return least
}

// likelyViews returns the views of the loaded glyph whose sketches are most like the other's, and for upright ones the first.
func (g *glyphs) likelyViews(w *bender) []int {
	const tried = 3
	likely := append(w.likely[:0], 0)
	if len(g.views) == 1 {
		return likely
	}
	var scores [2 * turnCount]float32
	other := w.other.sketch()
	for view := range g.views {
		scores[view] = simd.Dot(w.sketches[view][:], other[:])
	}
	if !g.Upright {
		likely = likely[:0]
	} else {
		scores[0] = -1
	}
	for len(likely) < tried {
		best := 0
		for view := range g.views {
			if scores[view] > scores[best] {
				best = view
			}
		}
		likely, scores[best] = append(likely, best), -1
	}
	return likely
}

// correspond follows the flow from the cells that hold the edges of a.
func (g *glyphs) correspond(w *bender, a, b *Shape, view int, pair func(p, q [3]float64)) {
	w.bend(&w.views[view], &w.other)
	toView := g.frame(a.glyph.moments, g.views[view]).Inverse()
	for i := range simd.CellSide * simd.CellSide {
		x, y := i%simd.CellSide, i/simd.CellSide
		if cell := w.views[0].fine.Row(y)[8*x:][:8]; simd.Dot(cell, cell) < 0.5/(simd.CellSide*simd.CellSide) {
			continue
		}
		// Cell x lies at pixel 2x + 1/2.
		p := a.frame.Apply([3]float64{2*float64(x) + 0.5, 2*float64(y) + 0.5})
		q := toView.Apply(p)
		x, y = min(max(int(q[0]/2+0.25), 0), simd.CellSide-1), min(max(int(q[1]/2+0.25), 0), simd.CellSide-1)
		u, v := w.flow.Place(x, y)
		pair(p, b.frame.Apply([3]float64{q[0] + 2*(float64(u)-float64(x)), q[1] + 2*(float64(v)-float64(y))}))
	}
}

// A bender bends one glyph's edges onto another's. It serves one goroutine at a time.
type bender struct {
	*edgeFinder
	flow    simd.CellFlow
	windows [6]*simd.CellWindow // one for each step, from stiff to supple
	// views and their sketches are those of the loaded shape.
	loaded   *Shape
	views    []edges
	sketches []Sketch
	other    edges
	likely   [4]int
}

var benders = sync.Pool{New: func() any {
	b := &bender{edgeFinder: newEdgeFinder()}
	for i, sigma := range [...]float64{3, 3, 2.5, 2.5, 2, 2} {
		b.windows[i] = simd.NewCellWindow(sigma)
	}
	return b
}}

func (b *bender) load(g *glyphs, s *Shape) {
	if b.loaded == s {
		return
	}
	if b.loaded = s; len(b.views) != len(g.views) {
		b.views, b.sketches = make([]edges, len(g.views)), make([]Sketch, len(g.views))
	}
	s.glyph.edges.unpack(&b.views[0])
	for k := 0; k < len(g.views) && g.turns(); k++ {
		if k > 0 {
			b.describe(&b.views[k], s.glyph.small, s.glyph.toSmall.Mul(g.frame(s.glyph.moments, g.views[k])))
		}
		b.sketches[k] = b.views[k].sketch()
	}
}

// bend returns what is left of 1 - cosine after a smooth deformation, found by dense Lucas-Kanade steps.
func (b *bender) bend(fixed, moving *edges) float32 {
	// A gain of 2 would be a plain Gauss-Newton step; bilinear slopes make those fall short.
	const ridge, gain = 1.6e-3, 2.6
	b.flow.Reset()
	for step, window := range b.windows {
		if step < len(b.windows)/2 {
			b.flow.Step(&fixed.coarse, &moving.coarse, window, ridge, gain)
		} else {
			b.flow.Step(&fixed.fine, &moving.fine, window, ridge, gain)
		}
	}
	cross, energy := b.flow.Compare(&fixed.fine, &moving.fine)
	return max(0, 1-cross/sqrt(energy+1e-20))
}
