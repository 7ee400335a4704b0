// Package figure decides what is object and what is ground: in an image, in a
// collection of images, and in a set of points.
//
// [Survey] finds the [Style] of a collection, and [Style.Separate] then reads each image
// as ink on paper. The ink may be darker or lighter than the paper, faint, cropped tight,
// unevenly lit, noisy or dusty. The zero Style reads an image on its own evidence.
package figure

import (
	"cmp"
	"math"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
)

// A Kind is what a collection's images show.
type Kind uint8

// The kinds.
const (
	Strokes    Kind = iota // writing, line drawings, or masks of several parts
	Silhouette             // one filled shape, which its edge describes
	Photograph             // the object has tones of its own, or the ground is not plain
)

// A Polarity says which way ink differs from its paper.
type Polarity int8

// The polarities. The opposite of p is -p.
const (
	Dark   Polarity = -1
	Either Polarity = 0
	Light  Polarity = 1
)

// A Style is what the images of a collection have in common.
type Style struct {
	Kind Kind
	// Polarity settles the images that leave theirs in doubt. One that is plainly inverted is still read rightly.
	Polarity Polarity
	// Paper and Ink are the usual levels, in which to draw new images. They are equal if all are blank.
	Paper, Ink float64
}

// Ink is an image seen as ink on paper.
type Ink struct {
	*raster.Plane         // 0 on the paper, 1 in full ink, and never NaN
	Paper, Ink    float64 // their values in the image
	// Doubtful is set if ink and paper could be the other way round, as in some tight crops.
	// A Style of the opposite Polarity gives that other reading.
	Doubtful bool
}

// Blank reports whether the image has no ink at all.
func (k Ink) Blank() bool { return k.Paper == k.Ink }

// Polarity returns the way that the image was read, or [Either] if it is blank.
func (k Ink) Polarity() Polarity { return Polarity(cmp.Compare(k.Ink, k.Paper)) }

// Separate returns an image's ink, less dust. A [Silhouette] also loses its pinholes, and
// whatever is small beside it, such as a scale bar. A drawing on a transparent ground is read
// from its opacity. It is safe for concurrent use.
func (s Style) Separate(m *raster.Image) Ink { return s.SeparatePlane(planeOf(m)) }

// SeparatePlane is [Style.Separate] in place. Missing pixels become paper.
func (s Style) SeparatePlane(p *raster.Plane) Ink {
	return s.inkOf(p, findGround(p, s.Polarity))
}

func (s Style) inkOf(p *raster.Plane, g ground) Ink {
	if g.paper == g.ink {
		clear(p.Pix)
		return Ink{Plane: p}
	}
	// The noise of the paper is cut off, so that it does not count as faint ink.
	const deviations, highestFloor = 3, 0.4
	floor := min(deviations*g.noise/math.Abs(g.ink-g.paper), highestFloor)
	zero := float32(g.paper + floor*(g.ink-g.paper))
	span := float32(g.ink) - zero
	for i, v := range p.Pix {
		switch share := (v - zero) / span; {
		case share > 0 && share < 1:
			p.Pix[i] = share
		case share >= 1 && share <= math.MaxFloat32:
			p.Pix[i] = 1
		default:
			p.Pix[i] = 0
		}
	}
	sweep(p, s.Kind == Silhouette)
	return Ink{Plane: p, Paper: g.paper, Ink: g.ink, Doubtful: g.doubtful}
}

// planeOf returns a copy of the channel that holds the drawing.
func planeOf(m *raster.Image) *raster.Plane {
	if m.Alpha {
		opacity := m.Channel(m.Channels - 1)
		if lo, hi := opacity.Range(); lo < hi {
			return opacity
		}
	}
	return m.Gray()
}

// Survey returns the style of a sample of images, of which a few dozen are enough. It does
// not depend on their order, nor on the margins round their objects. Blank images have no say.
func Survey(sample ...*raster.Image) Style {
	type finding struct {
		ground
		tonal, solid bool
	}
	found := make([]finding, len(sample))
	parallel.Each(len(sample), func(i int) {
		p, f := planeOf(sample[i]), &found[i]
		if f.ground = findGround(p, Either); f.paper != f.ink {
			f.tonal = hasTones(p, f.ground)
			f.solid = !f.tonal && isSolid(Style{}.inkOf(p, f.ground).Plane)
		}
	})
	noisy := slices.ContainsFunc(found, func(f finding) bool { return f.noise > 0 })
	if found = slices.DeleteFunc(found, func(f finding) bool { return f.paper == f.ink }); len(found) == 0 {
		if noisy { // a grain with no object is a texture
			return Style{Kind: Photograph}
		}
		return Style{}
	}
	share := func(holds func(finding) bool) float64 {
		return 1 - float64(len(slices.DeleteFunc(slices.Clone(found), holds)))/float64(len(found))
	}
	// A rule holds for a collection if this share of it agrees.
	const consensus = 0.75
	var s Style
	if share(func(f finding) bool { return f.tonal }) >= 0.5 {
		s.Kind = Photograph
	} else if share(func(f finding) bool { return f.solid }) >= consensus {
		s.Kind = Silhouette
	}
	if share(func(f finding) bool { return f.doubtful }) < consensus {
		found = slices.DeleteFunc(found, func(f finding) bool { return f.doubtful })
	}
	light := share(func(f finding) bool { return f.ink > f.paper })
	if light >= consensus {
		s.Polarity = Light
	} else if 1-light >= consensus {
		s.Polarity = Dark
	}
	// One image gives both levels, which a mix of polarities or of bit depths would otherwise merge.
	found = slices.DeleteFunc(found, func(f finding) bool { return (f.ink > f.paper) != (light >= 0.5) })
	slices.SortFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(math.Abs(a.ink-a.paper), math.Abs(b.ink-b.paper)), cmp.Compare(a.paper, b.paper))
	})
	s.Paper, s.Ink = found[len(found)/2].paper, found[len(found)/2].ink
	return s
}
