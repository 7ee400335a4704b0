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
	ink *raster.Plane
	raster.Moments
}

// strayRadii is how far from the centre, in the ink's own radii, ink counts as dirt.
const strayRadii = 3.2

// newGlyph returns an image's glyph, or false if it is blank.
func newGlyph(m *raster.Image) (glyph, bool) {
	g := glyph{ink: bag.Ink(m).Plane}
	box := image.Rect(0, 0, m.W, m.H)
	// A speck far out on the paper would swamp the covariance, so close in on the glyph.
	for range 5 {
		if g.Moments = g.ink.MomentsIn(box, 0); g.Mass == 0 {
			return g, false
		}
		reach := strayRadii*g.Radius() + 1
		near := box.Intersect(image.Rect(int(g.X-reach), int(g.Y-reach), int(g.X+reach)+1, int(g.Y+reach)+1))
		if near == box {
			break
		}
		box = near
	}
	return g, true
}

// upright draws the glyph with most of its slant and half of its elongation taken
// out. Taking out all would make a stroke look like a blot.
func (g *glyph) upright(dst *canvas) {
	const (
		slantShare      = 0.85
		elongationShare = 0.45
		span            = 2.1 // deviations from the middle to the edge
	)
	slant := slantShare * g.XY / g.YY
	// Past 45 degrees it is a line lying down, not a glyph leaning.
	slant /= max(1, slant*slant*slant*slant)
	xx := g.XX - 2*slant*g.XY + slant*slant*g.YY
	longer := max(xx, g.YY)
	step := func(variance float64) float64 {
		return math.Sqrt(longer*math.Pow(variance/longer, elongationShare)) * 2 * span / canvasSide
	}
	g.draw(dst, group.Mat2{{step(xx), slant * step(g.YY)}, {0, step(g.YY)}})
}

// centred draws the glyph at a standard size, and otherwise as it is.
func (g *glyph) centred(dst *canvas) {
	const radius = 7.5 // on the canvas
	step := g.Radius() / radius
	g.draw(dst, group.Mat2{{step, 0}, {0, step}})
}

// draw fills a canvas about the glyph's centre; axes takes canvas steps to image steps.
func (g *glyph) draw(dst *canvas, axes group.Mat2) {
	ink, toInk := g.ink, group.Shift(g.X, g.Y).Mul(axes.Transform()).Mul(group.Shift(-canvasMiddle, -canvasMiddle))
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
