package register

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

var nan = float32(math.NaN())

func isNaN(v float32) bool { return v != v }

// hasNaN takes one vector pass: a sum of squares is NaN only if a term is.
func hasNaN(values []float32) bool { return isNaN(simd.Dot(values, values)) }

// An Image is an item made ready to be fitted. Like its pyramid, it is for one goroutine at a time.
type Image struct {
	raster.Pyramid
	Tone
}

// A Tone brings an item's values v to the common scale, as (v - Offset) Gain.
type Tone struct {
	Gain, Offset float32
	// Ground is the item's value beyond its edges, such as that of the paper round a glyph. NaN means unknown.
	Ground float32
}

// NewImage returns g, which it keeps and does not change, toned and with an unknown ground.
func NewImage(g *raster.Grid) *Image {
	im := &Image{Pyramid: *raster.NewPyramid(g, slices.ContainsFunc(g.Pix, isNaN))}
	im.Standardise()
	return im
}

// Standardise sets the tone that gives the scout level a mean of 0 and a variance of 1, and an unknown ground.
func (im *Image) Standardise() {
	im.Tone = Tone{Ground: nan}
	values := im.Level(max(NewFrame(im.Full).Scout, im.First)).Pix
	if im.Holed {
		values = slices.DeleteFunc(slices.Clone(values), isNaN)
	}
	if len(values) == 0 {
		return
	}
	// The sums are of small differences, at a scale whose squares neither overflow nor vanish.
	lo, hi := simd.Bounds(values)
	origin, span := values[0], float64(hi)-float64(lo)
	var sum, squares float64
	var run [512]float32
	for part := range slices.Chunk(values, len(run)) {
		d := run[:copy(run[:], part)]
		simd.Retone(d, simd.Tone{Gain: float32(1 / span), Offset: origin})
		sum, squares = sum+span*float64(total(d)), squares+span*span*float64(simd.Dot(d, d))
	}
	n := float64(len(values))
	const rounding, narrowest = 2e-7, 3 // of a float32; cells that a slope needs
	mean, deviation := float64(origin)+sum/n, math.Sqrt(squares/n-sum*sum/(n*n))
	if deviation > rounding*math.Abs(mean) && deviation > 1e-37 && deviation < 1e38 && min(im.Full.W, im.Full.H) >= narrowest {
		im.Gain, im.Offset = float32(1/deviation), float32(mean)
	}
}

// Blank reports whether the image has nothing to fit.
func (t Tone) Blank() bool { return t.Gain == 0 }

// From returns a copy of im that has no level finer than l.
func (im *Image) From(l int) *Image { return &Image{*im.Pyramid.From(max(l, im.First)), im.Tone} }

// Sample fills dst, a level of the frame that pose maps to the image, with toned values that are interpolated linearly.
func (im *Image) Sample(dst *raster.Grid, frame Frame, pose group.Transform) {
	toFull := pose.Mul(dst.To(frame.Extent))
	// Reading a level whose cells are far smaller than dst's would alias.
	cells, from := math.Abs(toFull.Tangent(dst.Centre()).Det()), 0
	for e := im.Full; from < 32; from++ {
		e = e.Halved()
		if e.Spacing[0]*e.Spacing[1]*e.Spacing[2] > 1.5*cells*im.Full.Spacing[0]*im.Full.Spacing[1]*im.Full.Spacing[2] {
			break
		}
	}
	src := im.Level(max(from, im.First))
	sample(dst, src, im.Full.To(src.Extent).Mul(toFull), im.Tone)
}

// sample sets dst(x) to the toned src(t x).
func sample(dst, src *raster.Grid, t group.Transform, tone Tone) {
	scale := simd.Tone{Gain: tone.Gain, Offset: tone.Offset}
	if dst.D == 1 && t.IsAffine() {
		simd.WarpLinear(dst.Pix, dst.W, src.Pix, src.W, t.Entries(), scale, (tone.Ground-tone.Offset)*tone.Gain)
		return
	}
	// The places are drawn in a little, so that one on the last cell is inside, and has a neighbour to blend with.
	const inset = 1 - 1.0/(1<<20)
	source := simd.Source[float32]{Pix: src.Pix, Row: src.W, Slice: src.W * src.H, Fill: tone.Ground,
		Hi: [3]float32{float32(src.W - 1), float32(src.H - 1), float32(src.D - 1)}}
	var small [3 * 1024]float32
	rows, m := max(len(small)/3/dst.W, 1), t.Matrix()
	storage := slices.Grow(small[:0], 3*rows*dst.W)
	for z := range dst.D {
		for y := 0; y < dst.H; y += rows {
			out := dst.Slice(z).Pix[y*dst.W : min(y+rows, dst.H)*dst.W]
			line := func(k int, factor float64) [3]float64 {
				return [3]float64{factor * m[k][0], factor * m[k][1], factor * (m[k][1]*float64(y) + m[k][2]*float64(z) + m[k][3])}
			}
			var at simd.Positions
			for axis := range dst.Dim() {
				at[axis] = storage[axis*len(out) : (axis+1)*len(out)]
				simd.Ratio(at[axis], dst.W, line(axis, inset), line(3, 1))
			}
			source.Linear(out, at)
			simd.Retone(out, scale)
		}
	}
}
