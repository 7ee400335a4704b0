package classify

import (
	"image"
	"math"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// canvasSide is the size at which all glyphs are compared, whatever their images' size.
const canvasSide = 2 * simd.CellSide

// A canvas holds ink from 0 to 1, row by row.
type canvas [canvasSide * canvasSide]float32

func (c *canvas) plane() *raster.Plane { return &raster.Plane{W: canvasSide, H: canvasSide, Pix: c[:]} }

// canvasX and canvasY give each pixel's place from the middle of the canvas.
func canvasX(i int) float32 { return float32(i%canvasSide) - canvasMiddle }
func canvasY(i int) float32 { return float32(i/canvasSide) - canvasMiddle }

const canvasMiddle = (canvasSide - 1) / 2.0

// A glyph is an image's ink, with its centre and covariance.
type glyph struct {
	ink        *raster.Plane
	x, y       float64
	xx, xy, yy float64
}

// strayRadii is how far from the centre, in the ink's own radii, ink counts as dirt.
const strayRadii = 3.2

// newGlyph returns an image's glyph, or false if it is blank.
func newGlyph(m *raster.Image) (glyph, bool) {
	g := glyph{ink: bag.Ink(m).Plane}
	box := image.Rect(0, 0, m.W, m.H)
	// A speck far out on the paper would swamp the covariance, so close in on the glyph.
	for range 5 {
		if !g.measure(box) {
			return g, false
		}
		reach := strayRadii*g.radius() + 1
		near := box.Intersect(image.Rect(int(g.x-reach), int(g.y-reach), int(g.x+reach)+1, int(g.y+reach)+1))
		if near == box {
			break
		}
		box = near
	}
	return g, true
}

func (g *glyph) radius() float64 { return math.Sqrt(g.xx + g.yy) }

// measure sets the moments from the ink in a box, and reports whether there is any.
func (g *glyph) measure(box image.Rectangle) bool {
	var mass, sx, sy, sxx, sxy, syy float64
	for j := box.Min.Y; j < box.Max.Y; j++ {
		var row, rowX float64
		for i, v := range g.ink.Row(j)[box.Min.X:box.Max.X] {
			w, x := float64(v), float64(i)
			row, rowX, sxx = row+w, rowX+w*x, sxx+w*x*x
		}
		y := float64(j - box.Min.Y)
		mass, sx, sy, sxy, syy = mass+row, sx+rowX, sy+row*y, sxy+rowX*y, syy+row*y*y
	}
	if !(mass > 0) {
		return false
	}
	const pixelVariance = 1.0 / 12 // keeps a one-pixel line from having no width
	x, y := sx/mass, sy/mass
	g.x, g.y = x+float64(box.Min.X), y+float64(box.Min.Y)
	g.xx, g.xy, g.yy = sxx/mass-x*x+pixelVariance, sxy/mass-x*y, syy/mass-y*y+pixelVariance
	return true
}

// upright draws the glyph with most of its slant and half of its elongation taken
// out. Taking out all would make a stroke look like a blot.
func (g *glyph) upright(dst *canvas) {
	const (
		slantShare      = 0.85
		elongationShare = 0.45
		span            = 2.1 // deviations from the middle to the edge
	)
	slant := slantShare * g.xy / g.yy
	// Past 45 degrees it is a line lying down, not a glyph leaning.
	slant /= max(1, slant*slant*slant*slant)
	xx := g.xx - 2*slant*g.xy + slant*slant*g.yy
	longer := max(xx, g.yy)
	step := func(variance float64) float64 {
		return math.Sqrt(longer*math.Pow(variance/longer, elongationShare)) * 2 * span / canvasSide
	}
	g.draw(dst, group.Mat2{{step(xx), slant * step(g.yy)}, {0, step(g.yy)}})
}

// centred draws the glyph at a standard size, and otherwise as it is.
func (g *glyph) centred(dst *canvas) {
	const radius = 7.5 // on the canvas
	step := g.radius() / radius
	g.draw(dst, group.Mat2{{step, 0}, {0, step}})
}

// draw fills a canvas about the glyph's centre; axes takes canvas steps to image steps.
func (g *glyph) draw(dst *canvas, axes group.Mat2) {
	ink, toInk := g.ink, group.Shift(g.x, g.y).Mul(axes.Transform()).Mul(group.Shift(-canvasMiddle, -canvasMiddle))
	for toInk.Det() > 2 {
		ink, toInk = ink.Halve(nil), group.Planar(0.5, 0, -0.25, 0, 0.5, -0.25).Mul(toInk)
	}
	// Warps extend the border, so give ink that touches it a border of paper.
	framed := raster.NewPlane(ink.W+2, ink.H+2)
	for y := range ink.H {
		copy(framed.Row(y + 1)[1:], ink.Row(y))
	}
	dst.warp(framed, group.Shift(1, 1).Mul(toInk))
}

// warp sets c(x) to src(m x).
func (c *canvas) warp(src *raster.Plane, m group.Transform) {
	var xs, ys canvas
	for i := range canvasSide {
		x, y := m.ApplyXY(float64(i), 0)
		xs[i], ys[i] = float32(x), float32(y)
	}
	down := m.Mat2()
	for i := canvasSide; i < len(xs); i++ {
		xs[i], ys[i] = xs[i-canvasSide]+float32(down[0][1]), ys[i-canvasSide]+float32(down[1][1])
	}
	simd.GatherLinear(c[:], src.Pix, src.W, xs[:], ys[:])
}
