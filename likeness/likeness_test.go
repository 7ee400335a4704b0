package likeness_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// leaf is an outline with no symmetry, about the origin.
func leaf(lobe float64) bag.Bag {
	b := bag.Bag{Dim: 2}
	for k := range 200 {
		a := float64(k) * math.Pi / 100
		r := 8 * (1 + 0.25*math.Cos(2*a) + 0.15*math.Cos(3*a+1) + lobe*math.Exp(9*(math.Cos(a-1)-1)))
		b.Data = append(b.Data, r*math.Cos(a), r*math.Sin(a))
	}
	return b
}

func helix(turns float64) bag.Bag {
	b, random := bag.Bag{Dim: 3}, rand.New(rand.NewPCG(1, 2))
	for range 300 {
		s := random.Float64()
		b.Data = append(b.Data, 9*s*math.Cos(6*turns*s), 6*s*math.Sin(6*turns*s), 12*s)
	}
	return b
}

// A maker returns one of two different items about the origin, under a map.
type maker func(which int, t group.Transform) item.Item

var makers = map[string]maker{
	"outlines": func(which int, t group.Transform) item.Item {
		return item.Item{Points: leaf(0.6-0.9*float64(which)).Moved(t, 2)}
	},
	"masks": func(which int, t group.Transform) item.Item {
		ink := outline.Fill(outline.Points(leaf(0.6-0.9*float64(which)).Moved(t, 2)), 140, 140)
		return item.Item{Image: raster.FromPlanes(raster.Float32, ink)}
	},
	"glyphs": func(which int, t group.Transform) item.Item {
		return item.Item{Image: sample.Examples()[4-2*which].Image.Warp(group.Shift(13.5, 13.5).Mul(t.Inverse()), 140, 140, raster.Linear, 0)}
	},
	"clouds": func(which int, t group.Transform) item.Item {
		t.Linear[2][2] = math.Sqrt(math.Abs(t.Mat2().Det()))
		return item.Item{Points: helix(1+0.7*float64(which)).Moved(t, 3)}
	},
}

func TestEachPoseIsTakenOutAndNoMore(t *testing.T) {
	home := group.Shift(60, 60).Mul(group.Scale(2, 2))
	moves := []struct {
		needs likeness.Options
		by    group.Transform
	}{
		{likeness.Options{Pose: group.None}, group.Identity()},
		{likeness.Options{Pose: group.Translation}, group.Shift(7, 3)},
		{likeness.Options{Pose: group.Rigid}, group.Rotation(2)},
		{likeness.Options{Pose: group.Similarity}, group.Rotation(-2.5).Mul(group.Scale(1.6, 2))},
		{likeness.Options{Mirror: true}, group.Rotation(1).Mul(group.Planar(1.2, 0, 0, 0, -1.2, 0))},
	}
	for name, build := range makers {
		for k, move := range moves {
			own, other, moved := build(0, home), build(1, home), build(0, home.Mul(move.by))
			c := must(likeness.New(item.List{own, other}, move.needs))
			a, b := must(c.Describe(own)), must(c.Describe(moved))
			same, different := c.Mismatch(a, b), c.Mismatch(a, must(c.Describe(other)))
			if !(same < different/5) {
				t.Errorf("%s, %+v: a moved copy is %v away, another item %v", name, move.needs, same, different)
			}
			got, want := c.Align(a, b).Pose, home.Mul(move.by).Mul(home.Inverse())
			x, y := got.ApplyXY(75, 60)
			if u, v := want.ApplyXY(75, 60); math.Hypot(x-u, y-v) > 1.5 {
				t.Errorf("%s, %+v: pose %v, want %v", name, move.needs, got.Entries(), want.Entries())
			}
			if k > 0 {
				c = must(likeness.New(item.List{own, other}, moves[k-1].needs))
				if less := c.Mismatch(must(c.Describe(own)), must(c.Describe(moved))); !(less > 3*same+0.002) {
					t.Errorf("%s: %+v leaves %v of what needs %+v, which leaves %v", name, moves[k-1].needs, less, move.needs, same)
				}
			}
		}
	}
}

func TestOutlinesIgnoreStartDirectionStraysAndStrain(t *testing.T) {
	points := outline.Points(leaf(0.6).Moved(group.Planar(1.5, 0.4, 3, 0, 0.7, 0), 2))
	points = slices.Concat(points[70:], []complex128{90}, points[:70])
	slices.Reverse(points)
	items := item.Bags(leaf(0.6), outline.Bag(points), leaf(-0.3))
	c := must(likeness.New(items, likeness.Options{Pose: group.Affine}))
	a := must(c.Describe(items[0]))
	if same, different := c.Mismatch(a, must(c.Describe(items[1]))), c.Mismatch(a, must(c.Describe(items[2]))); c.Form != likeness.Outlines || !(same < different/5) {
		t.Errorf("%s: a copy is %v away, another item %v", c.Form, same, different)
	}
}

func TestASixStaysASixThoughItMayTurn(t *testing.T) {
	digits, labels := sample.Digits()
	c := must(likeness.New(digits, likeness.Options{Pose: group.Similarity}))
	six, nine, wrong := must(c.Describe(sample.Examples()[6])), must(c.Describe(sample.Examples()[9])), 0
	for i, label := range labels {
		if label == 6 || label == 9 {
			if s := must(c.Describe(digits[i])); (c.Mismatch(s, six) < c.Mismatch(s, nine)) != (label == 6) {
				wrong++
			}
		}
	}
	if wrong > 4 {
		t.Errorf("%d of 40 are wrong", wrong)
	}
}

func TestDegenerateItemsAreBlankOrFinite(t *testing.T) {
	line := bag.Bag{Dim: 2, Data: []float64{0, 0, 1, 1, 2, 2}}
	for _, first := range []bag.Bag{leaf(0), line} {
		for _, pose := range []group.Family{group.None, group.Rigid, group.Affine} {
			c := must(likeness.New(item.Bags(first), likeness.Options{Pose: pose}))
			for _, odd := range []bag.Bag{bag.New(1, 2), bag.New(30, 2), line, {Dim: 2, Data: []float64{1e200, 0, -1e200, 1}}, {Dim: 2, Data: []float64{1e-160, 0, 0, 1e-160}}} {
				if s := must(c.Describe(item.Item{Points: odd})); s != nil {
					if found := c.Align(must(c.Describe(item.Item{Points: first})), s); !(found.Mismatch >= 0 && found.Mismatch <= math.MaxFloat32) {
						t.Errorf("%s, %s, %v: mismatch %v", c.Form, pose, odd.Data, found.Mismatch)
					}
				}
			}
		}
	}
}
