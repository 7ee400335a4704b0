package classify

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

const canvasSide, canvasMiddle = 32, (32 - 1) / 2.0

// A canvas holds ink, row by row.
type canvas [canvasSide * canvasSide]float32

func (c *canvas) plane() *raster.Plane { return &raster.Plane{W: canvasSide, H: canvasSide, Pix: c[:]} }

// canvasX and canvasY give each pixel's place from the middle of the canvas.
func canvasX(i int) float32 { return float32(i%canvasSide) - canvasMiddle }
func canvasY(i int) float32 { return float32(i/canvasSide) - canvasMiddle }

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

func toUnitLength(v []float32) { simd.Scale(v, float32(1/math.Sqrt(float64(simd.Dot(v, v))+1e-20))) }

// A latentModel is the two methods of Miller and Chefd'hotel. Each example is taken as its
// class's latent image, and a query as that image under an affine map.
type latentModel struct {
	style         figure.Style
	latents       []canvas
	prior         *density.Estimate
	transformOnly bool
}

// defaultPriorBandwidth is about the spread of handwriting.
const defaultPriorBandwidth = 0.25

func newLatentModel(ctx context.Context, examples item.Collection, classOf []int, style figure.Style, o Options) (a *latentModel, err error) {
	if o.Prior == nil {
		if o.Prior, err = density.Fit(ctx, []group.Transform{group.Identity()}, density.Options{Bandwidth: defaultPriorBandwidth}, nil); err != nil {
			return nil, err
		}
	}
	a = &latentModel{style: style, latents: make([]canvas, len(classOf)), prior: o.Prior, transformOnly: o.Method == Transform}
	return a, parallel.For(ctx, len(classOf), func(i int) error {
		m, err := item.Image(examples, i)
		if err == nil {
			a.latents[i].drawSoft(style.Separate(m))
		}
		return err
	})
}

// latentSharpness is the nats that the latent likelihood loses when the residual
// grows by a factor of e: half the number of independent errors in an image.
const latentSharpness = 40

// drawSoft draws a glyph blurred, at unit length, and with a border of paper for warps to extend.
func (c *canvas) drawSoft(ink figure.Ink) {
	const radius = 7.5 // on the canvas
	var sharp canvas
	ink.Draw(sharp.plane(), ink.Core().Disc().Mul(group.Scale(1/radius, 2)).Mul(group.Shift(-canvasMiddle, -canvasMiddle)))
	copy(c[:], sharp.plane().Blur(1.2).Pix)
	for i := range canvasSide {
		c[i], c[len(c)-1-i], c[i*canvasSide], c[(i+1)*canvasSide-1] = 0, 0, 0, 0
	}
	toUnitLength(c[:])
}

// costs links a glyph to every example, by negative log probability.
func (a *latentModel) costs(m *raster.Image) []link {
	query, links := newTarget(a.style.Separate(m)), make([]link, len(a.latents))
	turns, trust := []float64{0}, 1.0
	if a.transformOnly {
		// Two random glyphs differ by more than either does from its class's mean, which is all
		// that the density has seen. With no residual to lean on, it is widened to twice its spread.
		trust = 0.25
		turns = []float64{0, 0.5, -0.5, math.Pi, math.Pi + 0.5, math.Pi - 0.5}
	}
	fits, joints := make([]float64, len(turns)), make([]float64, len(turns))
	for i := range links {
		for k, turn := range turns {
			pose, residual := query.fit(&a.latents[i], group.Rotation(turn))
			// No kernel reaches a strained half turn; it is then merely very unlikely.
			const leastLogDensity = -1e4
			fits[k] = -latentSharpness * float64(logCost(residual))
			joints[k] = fits[k] + trust*max(a.prior.LogDensity(pose), leastLogDensity)
		}
		log := floats.LogSumExp(joints)
		if a.transformOnly {
			// The fits only weigh one example's alignments against each other.
			log = (log - floats.LogSumExp(fits)) / evidence
		} else {
			log /= latentSharpness
		}
		links[i] = link{int32(i), float32(-log)}
	}
	return links
}

// A target is a query made ready for inverse compositional alignment, which
// measures the residual in the query's frame. In the latent frame, a query could
// hide its differences by shrinking.
type target struct {
	ink canvas
	// solver's inner products with a residual are the six entries of a Gauss-Newton step.
	solver [6]canvas
}

func newTarget(g figure.Ink) *target {
	t := new(target)
	t.ink.drawSoft(g)
	dx, dy := t.ink.plane().Gradient()
	var slopes [6]canvas
	for i := range t.ink {
		x, y, gx, gy := canvasX(i), canvasY(i), dx.Pix[i], dy.Pix[i]
		slopes[0][i], slopes[1][i], slopes[2][i], slopes[3][i], slopes[4][i], slopes[5][i] = gx*x, gx*y, gx, gy*x, gy*y, gy
	}
	hessian := mat.NewDense(6, 6, nil)
	for i := range 36 {
		hessian.Set(i/6, i%6, float64(simd.Dot(slopes[i/6][:], slopes[i%6][:])))
	}
	// The ridge holds still what the ink leaves free, such as the turn of a ring.
	for i, ridge := range [6]float64{0.1, 0.1, 1e-3, 0.1, 0.1, 1e-3} {
		hessian.Set(i, i, hessian.At(i, i)+ridge)
	}
	_ = hessian.Inverse(hessian) // it is positive definite
	for i := range 36 {
		simd.AddScaled(t.solver[i/6][:], float32(hessian.At(i/6, i%6)), slopes[i%6][:])
	}
	return t
}

// fit aligns a latent image to the target from a start. It returns the map from the
// latent frame to the target's, about their middles, and 1 - cosine².
func (t *target) fit(latent *canvas, start group.Transform) (pose group.Transform, residual float32) {
	const steps = 10
	var seen canvas
	toLatent, best := start, start
	residual = math.MaxFloat32
	for range steps {
		seen.warp(latent.plane(), toLatent.About(canvasMiddle, canvasMiddle))
		toUnitLength(seen[:])
		cosine := simd.Dot(seen[:], t.ink[:])
		if left := max(0, 1-cosine*cosine); left < residual {
			best, residual = toLatent, left
		}
		simd.AddScaled(seen[:], -cosine, t.ink[:])
		var p [6]float64
		for k := range p {
			p[k] = float64(simd.Dot(t.solver[k][:], seen[:]))
		}
		toLatent = toLatent.Mul(group.Shift(-p[2], -p[5])).Mul(group.Mat2{{-p[0], -p[1]}, {-p[3], -p[4]}}.Exp().Transform())
	}
	return best.Inverse(), residual
}
