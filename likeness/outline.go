package likeness

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
)

const (
	knots    = 64 // evenly along an outline, at which it is described
	subknots = 4  // points for each knot
	samples  = knots * subknots
	traits   = 32 // numbers that describe a knot
	// traitUnit is the number of steps of a byte that a trait of 1 spans.
	traitUnit = 48
)

// A contour is a closed outline that turns from x towards y, in its shape's frame.
type contour struct {
	points [samples / 2]complex64
	// sides describe each knot of the outline, and of its mirror image.
	sides [2][knots * traits]byte
	// variety is the deviation of the traits along the outline: 0 for a circle.
	variety   float32
	logLength float32
	// mended is the outline with its cracks bridged, or itself if it has none.
	mended *contour
}

// outlines is the method that slides one closed curve along another.
type outlines struct{ Options }

func withoutStrays(b bag.Bag) bag.Bag {
	return bag.Bag{Dim: b.Dim, Data: figure.WithoutStrays(b.Data, b.Dim)}
}

// areOutlines reports whether three in four of the point sets are listed along closed curves.
func areOutlines(sample []item.Item) bool {
	others := 0
	for _, it := range sample {
		if ordered, closed := outline.InOrder(withoutStrays(it.Points)); !ordered || !closed {
			others++
		}
	}
	return 4*others <= len(sample)
}

func (o outlines) describe(s *Shape, it item.Item, ink figure.Ink) bool {
	var points []complex128
	if it.Image != nil {
		points = outline.Trace(ink.Plane)
	} else {
		points = outline.Points(withoutStrays(it.Points))
	}
	curve := outline.Through(points, true)
	if curve == nil || !s.standardise(outline.Bag(curve.Even(samples)), o.Options) {
		return false
	}
	if curve = outline.Through(outline.Points(outline.Bag(points).Moved(s.frame.Inverse(), 2)), true); curve == nil {
		return false
	}
	points = curve.Even(samples)
	// It starts at the outermost point, so that neither the file's first point nor its direction matters.
	var area float64
	outermost := 0
	for i, p := range points {
		if area += imag(cmplx.Conj(p) * points[(i+1)%samples]); cmplx.Abs(p) > cmplx.Abs(points[outermost]) {
			outermost = i
		}
	}
	if points = slices.Concat(points[outermost:], points[:outermost]); area < 0 {
		slices.Reverse(points[1:])
	}
	s.outline = o.newContour(points, curve.Length)
	const cracked = 0.95 // of the length, at most, is left when cracks are bridged
	whole := outline.Through(points, true).Length
	if mended := outline.Through(bridged(points, curve.Length/samples), true); mended != nil && mended.Length < cracked*whole {
		s.outline.mended = o.newContour(mended.Even(samples), mended.Length)
	}
	for side := range o.sides() {
		s.Sketch.addHarmonics(&s.outline.sides[side])
		s.Sketch.addHarmonics(&s.outline.mended.sides[side])
	}
	toUnitLength(s.Sketch[:])
	return true
}

func (o outlines) sides() int {
	if o.Mirror {
		return 2
	}
	return 1
}

// bridged returns evenly spaced points less those inside cracks: a crack can double an outline's length and hardly change the shape.
func bridged(points []complex128, spacing float64) (kept []complex128) {
	const (
		widest   = 0.3 // mouth of a crack, in radii
		shallows = 3   // the way round a crack is more than this many times the way across
	)
	reached := 0
	for i, p := range points {
		if i >= reached {
			kept = append(kept, p)
		}
		var swept float64
		for j := i + 2; j <= len(points); j++ {
			across := points[j%len(points)] - p
			swept += imag(cmplx.Conj(points[j-1]-p) * across)
			if mouth := min(widest, float64(j-i)*spacing/shallows); swept < 0 && squared(across) < mouth*mouth {
				reached = max(reached, j)
			}
		}
	}
	return kept
}

func squared(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

func (o outlines) newContour(points []complex128, length float64) *contour {
	c := new(contour)
	c.mended = c
	var centre complex128
	var spread float64
	for i, p := range points {
		c.points[i/2] += complex64(p / 2)
		centre, spread = centre+p/samples, spread+squared(p)/samples
	}
	radius := math.Sqrt(max(spread-squared(centre), 1e-12))
	var unit [2][samples]complex128
	for i, p := range points {
		unit[0][i] = (p - centre) * complex(1/radius, 0)
		unit[1][(samples-i)%samples] = cmplx.Conj(unit[0][i])
	}
	for side := range o.sides() {
		describeKnots(&c.sides[side], &unit[side])
	}
	var variance float64
	for t := range traits {
		var mean, squares float64
		for k := range knots {
			v := float64(c.sides[0][k*traits+t]) / traitUnit
			mean, squares = mean+v/knots, squares+v*v/knots
		}
		variance += squares - mean*mean
	}
	c.variety, c.logLength = float32(math.Sqrt(max(variance, 0))), float32(math.Log(length/radius))
	return c
}

// arcEnds cut the points ahead of a knot, and those behind it, into arcs that are the longer the further they lie.
var arcEnds = [traits / 4]int{4, 13, 26, 42, 60, 80, 103, samples / 2}

// describeKnots gives each knot the view from it, along and across its tangent, of the middle
// of each arc and of the centroid; its distance from the centroid; and the size of the largest
// disc that touches it from inside. Each arc's view is scaled by its mean square over the knots.
// The heights across the tangent are those of Wang, Bai, You, Liu and Latecki (2012).
func describeKnots(dst *[knots * traits]byte, points *[samples]complex128) {
	const (
		tangentReach = 3   // points each way
		alongWeight  = 0.6 // beside 1 across; a bend moves the far arcs along the tangent the most
		discWeight   = 3   // on the root of its radius
		arcs         = len(arcEnds) - 1
	)
	var sums [3*samples + 1]complex128
	for i := range 3 * samples {
		sums[i+1] = sums[i] + points[i%samples]
	}
	mean := func(from, to int) complex128 {
		return (sums[samples+to+1] - sums[samples+from]) * complex(1/float64(to-from+1), 0)
	}
	set := func(k, trait int, v float64) { dst[k*traits+trait] = byte(min(max(128.5+traitUnit*v, 0), 255)) }
	var views [2 * arcs][knots]complex128
	for k := range knots {
		i := k * subknots
		here, tangent := mean(i-1, i+1), mean(i+1, i+tangentReach)-mean(i-tangentReach, i-1)
		turn := cmplx.Conj(tangent) * complex(1/(cmplx.Abs(tangent)+1e-12), 0)
		for a := range arcs {
			views[2*a][k] = (mean(i+arcEnds[a], i+arcEnds[a+1]) - here) * turn
			views[2*a+1][k] = (mean(i-arcEnds[a+1], i-arcEnds[a]) - here) * turn
		}
		const widestDisc, level = 2, 0.02 // radii; a point less high than level lies on the tangent
		disc := float64(widestDisc)
		for _, p := range points {
			if z := (p - here) * turn; imag(z) > level && squared(z) < 2*disc*imag(z) {
				disc = squared(z) / (2 * imag(z))
			}
		}
		set(k, 4*arcs, -alongWeight*real(here*turn))
		set(k, 4*arcs+1, -imag(here*turn))
		set(k, 4*arcs+2, cmplx.Abs(here))
		set(k, 4*arcs+3, discWeight*(math.Sqrt(disc)-0.5))
	}
	for a := range views {
		power := 1e-12
		for _, z := range &views[a] {
			power += squared(z) / knots
		}
		gain := 1 / math.Sqrt(power)
		for k, z := range &views[a] {
			set(k, 2*a, gain*alongWeight*real(z))
			set(k, 2*a+1, gain*imag(z))
		}
	}
}

// addHarmonics adds the strength of each trait's lowest harmonics along the outline, which do not depend on where it starts.
func (s *Sketch) addHarmonics(side *[knots * traits]byte) {
	var values [knots * traits]float32
	var parts [2 * len(s)]float32
	for i, v := range side {
		values[i] = float32(v) - 128
	}
	simd.MulAdd(parts[:], harmonics(), values[:], len(parts)/traits, knots, traits)
	for i := range s {
		s[i] += sqrt(parts[i]*parts[i] + parts[len(s)+i]*parts[len(s)+i])
	}
}

// harmonics has a row for each cosine along the knots, and then for each sine.
var harmonics = sync.OnceValue(func() []float32 {
	const count = len(Sketch{}) / traits
	table := make([]float32, 2*count*knots)
	for i := range count * knots {
		sin, cos := math.Sincos(2 * math.Pi * float64(i/knots*(i%knots)) / knots)
		table[i], table[count*knots+i] = float32(cos), float32(sin)
	}
	return table
})
