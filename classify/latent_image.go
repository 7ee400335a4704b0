package classify

import (
	"math"
	"sync"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/cholesky"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

const (
	// Latent images are drawn on a canvas, with their ink at this radius and under this blur, all in pixels.
	canvasSide, canvasRadius, canvasBlur = 32, 7.5, 1.0
	canvasArea, canvasMiddle             = canvasSide * canvasSide, (canvasSide - 1) / 2.0
	// independentValues is how many a canvas holds: a Gaussian blur ties together 4πσ² pixels.
	independentValues = canvasArea / (4 * math.Pi * canvasBlur * canvasBlur)
)

// softened draws ink centred and blurred, at unit length.
func softened(ink figure.Ink) *raster.Plane {
	sharp := raster.NewPlane(canvasSide, canvasSide)
	ink.Draw(sharp, ink.Core().Disc().Mul(group.Scale(1/canvasRadius, 2)).Mul(group.Shift(-canvasMiddle, -canvasMiddle)))
	soft := sharp.Blur(canvasBlur)
	toUnitLength(soft.Pix)
	return soft
}

func toUnitLength(v []float32) { simd.Scale(v, float32(1/math.Sqrt(float64(simd.Dot(v, v))+1e-20))) }

// uprightOf returns the map to a picture from a frame in which it has no slant and half of its elongation. Alignments start from it.
func uprightOf(picture *raster.Plane) group.Transform {
	m := picture.Moments(0)
	slant := m.XY / m.YY
	slant /= max(1, slant*slant*slant*slant) // past 45 degrees it is a line lying down
	height, width := math.Sqrt(m.YY), math.Sqrt(m.XX-2*slant*m.XY+slant*slant*m.YY)
	return group.Planar(math.Sqrt(width*height), slant*height, m.X, 0, height, m.Y)
}

const (
	// A latent image varies by moving each of bumpsAcross² Gaussian bumps along x and along y, and by thickening its strokes.
	bumpsAcross, bumpSpacing = 4, 7.0
	modes                    = 2*bumpsAcross*bumpsAcross + 1
	// noise is the deviation of what no mode explains, per independent value, in a picture of unit length:
	// the root of the usual misfit between digits of one class, 0.11, over their number.
	noise = 0.037
	// The deviations of those modes, in pixels.
	bendDeviation, thickeningDeviation = 1.0, 0.35
)

var bumps = sync.OnceValue(func() [][canvasArea]float32 {
	all := make([][canvasArea]float32, bumpsAcross*bumpsAcross)
	for k := range all {
		for i := range canvasArea {
			x := (float64(i%canvasSide)-canvasMiddle)/bumpSpacing - float64(k%bumpsAcross) + (bumpsAcross-1)/2.0
			y := (float64(i/canvasSide)-canvasMiddle)/bumpSpacing - float64(k/bumpsAcross) + (bumpsAcross-1)/2.0
			if squared := x*x + y*y; squared < 9 { // further out, products would be denormal
				all[k][i] = float32(bendDeviation / noise * math.Exp(-squared))
			}
		}
	}
	return all
})

// A target is an image made ready to have latent images laid on it. They are compared in its
// frame, since in theirs it could hide its differences by shrinking.
type target struct {
	latent
	template *register.Template
	slopes   [modes][canvasArea]float32 // J: each mode's effect, at one deviation, over the noise
	factors  [modes * modes]float64     // of I + J'J
	seen     [canvasArea]float32
}

var targets = sync.Pool{New: func() any { return new(target) }}

// newTarget returns a target, which may be put in the pool after use.
func newTarget(picture *raster.Plane) *target {
	t := targets.Get().(*target)
	t.latent, t.template = *newLatent(picture), register.NewTemplate(onPaper(picture), nil)
	dx, dy := picture.Gradient()
	gx, gy := (*[canvasArea]float32)(dx.Pix), (*[canvasArea]float32)(dy.Pix)
	for i, x := range gx {
		if squared := x*x + gy[i]*gy[i]; squared > 1e-12 {
			t.slopes[modes-1][i] = thickeningDeviation / noise * float32(math.Sqrt(float64(squared)))
		} else { // products would be denormal
			gx[i], gy[i], t.slopes[modes-1][i] = 0, 0, 0
		}
	}
	for k := range bumps() {
		bump, alongX, alongY := &bumps()[k], &t.slopes[2*k], &t.slopes[2*k+1]
		for i, height := range bump {
			alongX[i], alongY[i] = height*gx[i], height*gy[i]
		}
	}
	for i := range modes {
		for j := range i + 1 {
			t.factors[i*modes+j] = float64(simd.Dot(t.slopes[i][:], t.slopes[j][:]))
		}
		t.factors[i*modes+i]++
	}
	cholesky.Factor(t.factors[:], modes) // it is positive definite
	return t
}

func onPaper(picture *raster.Plane) *register.Image {
	im := register.NewImage(picture.Grid())
	im.Ground = 0
	return im
}

// fit aligns a latent image to the target, from a turn. It returns the linear part of the map from the latent's picture to the target, and the misfit.
func (t *target) fit(l *latent, turn float64) (pose group.Transform, misfit float32) {
	const steps = 3
	s := register.NewSolver(t.template, onPaper(l.picture), register.Options{Model: register.Uniform})
	defer s.Release()
	start := register.Fit{Pose: l.upright.Mul(group.Rotation(turn)).Mul(t.upright.Inverse()), Home: group.Rotation(turn).About(canvasMiddle, canvasMiddle)}
	toLatent := s.Descend(start, 0, steps).Pose
	simd.WarpLinear(t.seen[:], canvasSide, l.picture.Pix, canvasSide, toLatent.Entries(), simd.Tone{Gain: 1}, 0)
	return toLatent.Mat2().Inverse().Transform(), t.misfit(t.seen[:])
}

// misfit returns r'(I + JJ')⁻¹r for the residual r of a picture, which it spoils.
//
// That is the exponent of a Gaussian on latent images whose covariance is white noise plus a few smooth
// modes. Given a scale-free prior on the noise, the density falls as the misfit to the power of
// half the independent values. Its determinant is the target's, and so the same for every class.
func (t *target) misfit(picture []float32) float32 {
	toUnitLength(picture)
	cosine := simd.Dot(picture, t.picture.Pix)
	simd.AddScaled(picture, -cosine, t.picture.Pix)
	var along [modes]float64
	for k := range along {
		along[k] = float64(simd.Dot(t.slopes[k][:], picture))
	}
	moves := along
	cholesky.Solve(t.factors[:], moves[:])
	return max(0, 1-cosine*cosine-float32(simd.Dot(along[:], moves[:])))
}
