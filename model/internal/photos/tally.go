package photos

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A tally holds three planes of sums over views of one plane: of their weights, values and squares.
type tally struct{ flow.Stack }

func newTally(w, h int) tally { return tally{flow.NewStack(w, h, 3)} }

func (t tally) add(view flow.View, weight float32) {
	weighted := make([]float32, t.W*t.H)
	f32.Mul(weighted, view.Colour.Data, view.Seen.Data)
	simd.Scale(weighted, weight)
	simd.AddScaled(t.Pix(0), weight, view.Seen.Data)
	simd.AddScaled(t.Pix(1), 1, weighted)
	simd.AddProduct(t.Pix(2), weighted, view.Colour.Data)
}

// split returns the mean, and the energy that the views share and that they do not. With n
// views of variance v, the square of the mean overstates what is shared by v/n.
func (t tally) split() (mean, shared, own *raster.Plane) {
	mean, shared, own = raster.NewPlane(t.W, t.H), raster.NewPlane(t.W, t.H), raster.NewPlane(t.W, t.H)
	most, sums, squares := slices.Max(t.Pix(0)), t.Pix(1), t.Pix(2)
	for i, n := range t.Pix(0) {
		if n <= most/4 { // too few items reach here
			continue
		}
		mean.Pix[i] = sums[i] / n
		if n > 1.5 {
			own.Pix[i] = max(squares[i]-sums[i]*mean.Pix[i], 0) / (n - 1)
		}
		shared.Pix[i] = mean.Pix[i]*mean.Pix[i] - own.Pix[i]/n
	}
	return mean, shared, own
}

// agreement returns the share of the local energy that the views have in common: their intraclass correlation.
func agreement(shared, own *raster.Plane) *raster.Plane {
	const reach, faint = 0.035, 0.02 // in sides of the plane; energy of a contrast that is only noise
	const leastReach = 2             // in cells, of which fewer give only noise
	sigma := max(reach*math.Sqrt(float64(len(own.Pix))), leastReach)
	shared, own = shared.Blur(sigma), own.Blur(sigma)
	for i, v := range shared.Pix {
		shared.Pix[i] = max(v, 0) / (max(v, 0) + own.Pix[i] + faint)
	}
	return shared
}

// planes returns a template's mean and weight.
func (t tally) planes() flow.Stack {
	const none, full = 0.15, 0.5 // shares of the greatest agreement that give a weight of 0 and of 1
	mean, shared, own := t.split()
	weight := agreement(shared, own).Pix
	top := slices.Max(weight) + 1e-9
	f32.ClampScale(weight, weight, none*top, full*top, 1/((full-none)*top))
	// Spreading the weight drops specks of chance, and takes in the plain parts between the object's features.
	const reach = 0.05 // in sides
	spread := (&raster.Plane{W: t.W, H: t.H, Pix: weight}).Blur(reach * math.Sqrt(float64(len(weight))))
	top = slices.Max(spread.Pix) + 1e-9
	const lo, hi = 0.3, 0.7 // shares of the most: the edge stays where it was
	f32.ClampScale(weight, spread.Pix, lo*top, hi*top, 1/((hi-lo)*top))
	// Where the items differ more than they do on most of the object, as on an edge against clutter, a cell says less.
	const least = 0.03 // variance that is never held against a cell
	usual := simd.Dot(weight, own.Pix)/(f32.Sum(weight)+1e-9) + least
	for i, v := range own.Blur(1).Pix {
		weight[i] *= min(usual/(v+least), 1)
	}
	return flow.Stack{W: t.W, H: t.H, Data: append(mean.Pix, weight...)}
}
