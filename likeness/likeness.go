// Package likeness measures how far two items differ once their pose, and a smooth
// bending, are taken out. It learns nothing beforehand. Package classify labels and
// groups items by it, and package distance tabulates it.
//
// A [Comparer] is made for a collection. It turns each item into a [Shape] of a few
// kilobytes, and compares shapes in the way that suits their [Form].
package likeness

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// A Form is what items are compared as.
type Form string

// The forms.
const (
	Glyphs   Form = "glyphs"     // images, by maps of their edges' directions
	Outlines Form = "outlines"   // silhouettes and closed curves that may turn, by sliding along their edges
	Clouds   Form = "point sets" // other point sets of two or three dimensions, and meshes, by nearest points
)

// Options say what does not count as a difference. With the zero value, images are taken to be
// upright, and their place, size and slant do not count; other items may differ by any similarity.
type Options struct {
	// Pose is taken out, and what it leaves in counts: size under rigid, and place too under none.
	Pose group.Family
	// Mirror lets items be mirror images of each other. It needs a pose that turns, and implies one.
	Mirror bool
	// Upright makes a far turn count only if it fits clearly better, so that a 6 is
	// not a 9. Images of strokes are always so, unless Mirror is set.
	Upright bool
	// Unordered keeps point sets from being taken for outlines.
	Unordered bool
	// Seed steers the sampling of meshes.
	Seed uint64
}

// Validate reports options that do not go together.
func (o Options) Validate() error {
	switch {
	case !slices.Contains([]group.Family{"", group.None, group.Translation, group.Rigid, group.Similarity, group.Affine}, o.Pose):
		return fmt.Errorf("unknown pose %q", o.Pose)
	case o.Mirror && o.Pose != "" && !o.turns():
		return fmt.Errorf("a mirror image needs a pose that turns, and %s does not", o.Pose)
	}
	return nil
}

func (o Options) turns() bool { return o.Pose == group.Rigid || o.scales() }

func (o Options) scales() bool { return o.Pose == group.Similarity || o.Pose == group.Affine }

// farTurnHandicap multiplies the mismatch of a far turn between upright items. Two
// digits of one class are seldom further apart than this, beside a turned one of another.
const farTurnHandicap = 1.6

// A Comparer describes and compares the items of one kind. It is safe for concurrent use.
type Comparer struct {
	Form Form
	Dim  int // of the items' coordinates: 2 or 3
	// Style is that of the images, if the items are images.
	Style figure.Style

	o      Options
	form   string // as [item.Item.Form] gives it
	method method
}

// A method is all that is particular to one form.
type method interface {
	// describe fills in a shape from an item, or from its ink if it is an image. It returns false if that is blank.
	describe(s *Shape, it item.Item, ink figure.Ink) bool
	// match returns the mismatch. If pair is not nil, it is then given each of some points
	// of a, always the same, with the corresponding one of b, in the items' coordinates.
	match(a, b *Shape, pair func(p, q [3]float64)) float32
}

// ErrForm is the error for items of a kind that cannot be compared.
var ErrForm = errors.New("only images, meshes and points of two or three dimensions can be compared by their shape")

// surveyed is how many items decide what a collection is.
const surveyed = 32

// New returns a comparer for items like those of the collection.
func New(items item.Collection, o Options) (*Comparer, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	sample, err := sampleOf(items)
	if err != nil {
		return nil, err
	}
	first := sample[0]
	if o.Mirror || first.Image == nil {
		o.Pose = cmp.Or(o.Pose, group.Similarity)
	}
	c := &Comparer{Form: Clouds, o: o, form: first.Form(), Dim: cmp.Or(first.Points.Dim, 2)}
	switch {
	case first.Image != nil:
		var images []*raster.Image
		for _, it := range sample {
			images = append(images, it.Image)
		}
		if c.Form, c.Style = Glyphs, figure.Survey(images...); c.Style.Kind == figure.Silhouette && o.turns() && !o.Upright {
			c.Form = Outlines
		}
	case first.Mesh != nil:
		c.Dim = 3
	case first.Points.Dim != 2 && first.Points.Dim != 3:
		return nil, fmt.Errorf("%w, and the first item is %s", ErrForm, first.Form())
	case o.turns() && !o.Upright && !o.Unordered && areOutlines(sample):
		c.Form = Outlines
	}
	switch c.Form {
	case Glyphs:
		o.Upright = o.Upright || !o.Mirror
		c.method = newGlyphs(o)
	case Outlines:
		c.method = outlines{o}
	case Clouds:
		c.method = newClouds(o, c.Dim)
	}
	return c, nil
}

// sampleOf returns readable items from all over a collection, of the form that most of them have.
func sampleOf(items item.Collection) (sample []item.Item, err error) {
	count, forms, commonest := min(items.Len(), surveyed), map[string]int{}, ""
	for k := range count {
		for i := k * items.Len() / count; i < (k+1)*items.Len()/count; i++ {
			it, err := items.Item(i)
			if errors.Is(err, item.ErrSkipped) {
				continue
			} else if err != nil {
				return nil, err
			}
			if sample, forms[it.Form()] = append(sample, it), forms[it.Form()]+1; forms[it.Form()] > forms[commonest] {
				commonest = it.Form()
			}
			break
		}
	}
	if len(sample) == 0 {
		return nil, errors.New("no item can be read")
	}
	return slices.DeleteFunc(sample, func(it item.Item) bool { return it.Form() != commonest }), nil
}

// A Sketch is a shape in brief, at unit length and whatever its pose. The inner products
// of sketches pick out the pairs that are worth matching.
type Sketch [288]float32

// A Shape is what a [Comparer] keeps of an item.
type Shape struct {
	Sketch Sketch

	centre [3]float64
	radius float64
	// frame takes the method's own coordinates to the item's.
	frame   group.Transform
	glyph   *glyph
	outline *contour
	cloud   []simd.Point
	// reverse is the shape with ink and paper the other way round, if that is in doubt.
	reverse *Shape
}

// Describe returns an item's shape, or nil if it is blank.
func (c *Comparer) Describe(it item.Item) (*Shape, error) {
	switch {
	case it.Form() != c.form:
		return nil, fmt.Errorf("it is %s, not %s", it.Form(), c.form)
	case it.Mesh != nil:
		if err := it.Mesh.Check(); err != nil {
			return nil, err
		}
	case slices.ContainsFunc(it.Points.Data, func(v float64) bool { return math.IsNaN(v * 0) }):
		return nil, errors.New("it has a coordinate that is not finite")
	}
	describe := func(ink figure.Ink) *Shape {
		if s := new(Shape); c.method.describe(s, it, ink) {
			return s
		}
		return nil
	}
	if it.Image == nil {
		return describe(figure.Ink{}), nil
	}
	ink := c.Style.Separate(it.Image)
	s := describe(ink)
	if s != nil && ink.Doubtful {
		s.reverse = describe(figure.Style{Kind: c.Style.Kind, Polarity: -ink.Polarity()}.Separate(it.Image))
	}
	return s, nil
}

// Mismatch is 0 for equal shapes, and grows about as the square of their difference.
// It is quickest when calls in a row have the same a.
func (c *Comparer) Mismatch(a, b *Shape) float32 {
	_, _, least := c.bestReadings(a, b)
	return least
}

// bestReadings returns the shapes, or the reverse of one if that fits clearly better, and their mismatch.
func (c *Comparer) bestReadings(a, b *Shape) (bestA, bestB *Shape, least float32) {
	const reverseHandicap = 1.2
	bestA, bestB, least = a, b, c.mismatch(a, b, nil)
	for _, pair := range [2][2]*Shape{{a, b.reverse}, {a.reverse, b}} {
		if pair[0] != nil && pair[1] != nil {
			if cost := reverseHandicap * c.mismatch(pair[0], pair[1], nil); cost < least {
				bestA, bestB, least = pair[0], pair[1], cost
			}
		}
	}
	return bestA, bestB, least
}

// mismatch adds what the pose leaves in: for shapes of radii r and s, d apart, that is ((r - s)² + d²) / rs.
func (c *Comparer) mismatch(a, b *Shape, pair func(p, q [3]float64)) float32 {
	var left float64
	if c.o.Pose != "" && !c.o.scales() {
		left = (a.radius - b.radius) * (a.radius - b.radius)
	}
	if c.o.Pose == group.None {
		for d, v := range a.centre {
			left += (v - b.centre[d]) * (v - b.centre[d])
		}
	}
	return c.method.match(a, b, pair) + float32(min(left/(a.radius*b.radius), 1e30))
}

// An Alignment lays one shape on another.
type Alignment struct {
	// Pose takes the fixed item's coordinates to the moving one's.
	Pose group.Transform
	// Fixed are points of the fixed item, the same in all its alignments, and Moving those that correspond to them.
	Fixed, Moving bag.Bag
	Mismatch      float32
}

// Align returns the pose, of the comparer's family, under which two shapes match.
func (c *Comparer) Align(fixed, moving *Shape) Alignment {
	found := Alignment{Fixed: bag.Bag{Dim: c.Dim}, Moving: bag.Bag{Dim: c.Dim}}
	var pairs group.Procrustes
	if fixed.reverse != nil || moving.reverse != nil {
		fixed, moving, _ = c.bestReadings(fixed, moving)
	}
	found.Mismatch = c.mismatch(fixed, moving, func(p, q [3]float64) {
		found.Fixed.Data, found.Moving.Data = append(found.Fixed.Data, p[:c.Dim]...), append(found.Moving.Data, q[:c.Dim]...)
		pairs.Add(p[:c.Dim], q[:c.Dim])
	})
	found.Pose = pairs.Fit(cmp.Or(c.o.Pose, group.Affine), c.Dim, c.o.Mirror)
	return found
}

func toUnitLength(v []float32) { simd.Scale(v, float32(1/math.Sqrt(float64(simd.Dot(v, v))+1e-20))) }

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
