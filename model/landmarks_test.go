package model

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
)

// specimens returns 12 landmarks on each, in any pose and every third a mirror image. They
// all stretch by some amount, and on the odd ones the first landmark sticks out.
func specimens(count int) (all []bag.Bag) {
	random, mean := rand.New(rand.NewPCG(1, 2)), bag.New(12, 3)
	for k := range mean.Data {
		mean.Data[k] = random.NormFloat64()
	}
	for i := range count {
		shape, stretch := mean.Clone(), 1+0.15*random.NormFloat64()
		for k := range shape.Data {
			if shape.Data[k] += 0.005 * random.NormFloat64(); k%3 == 0 {
				shape.Data[k] *= stretch
			}
		}
		shape.Data[1] += 0.9 * float64(i%2)
		all = append(all, shape.Moved(synth.AnyPose(random, i%3 == 2), 3))
	}
	return all
}

func asLandmarks(all []bag.Bag) (items item.List) {
	for _, rows := range all {
		items = append(items, item.Item{Points: rows.Select(core.PlacedRows(rows)), Landmarks: &item.Landmarks{Points: rows}})
	}
	return items
}

func TestLandmarksKeepTheirRowsAndGetThoseMissing(t *testing.T) {
	truth, given := specimens(16), specimens(16)
	for _, i := range []int{0, 5, 9} {
		copy(given[i].At(i+2), []float64{math.NaN(), math.NaN(), math.NaN()})
	}
	items := asLandmarks(given)
	result, fitted := fitShapes(t, items, Options{Mirror: true})
	if result.Model.Kind != Landmarks {
		t.Fatalf("a model of %s", result.Model.Kind)
	}
	for i, f := range fitted {
		partial := items[i].Points.Len() < 12
		if (f.Status == item.Partial) != partial || partial && slices.Index(f.Missing, true) != i+2 || f.Flipped() != (i%3 == 2) {
			t.Errorf("item %d is %s, lacks %v, flipped %v", i, f.Status, f.Missing, f.Flipped())
		}
		again, _ := result.Model.Project(t.Context(), items[i])
		for _, got := range []Fitted{f, again} {
			if miss := floats.Distance(got.Points.Data, truth[i].Data, 2) / f.Size; miss > 0.04 || !partial && miss > 0 {
				t.Errorf("item %d is %.3f radii from the truth", i, miss)
			}
		}
		if f.OneHanded().Mul(f.Pose).Det() < 0 {
			t.Errorf("item %d stays a mirror image", i)
		}
	}
	if result, _ := fitShapes(t, items, Options{}); !result.Model.MixedHands() {
		t.Error("the mirror images went unnoticed")
	}
	for i := range given {
		given[i].Data[0] = math.NaN()
	}
	if _, err := Fit(t.Context(), asLandmarks(given), Options{}); err == nil || !strings.Contains(err.Error(), "landmark 1 is placed on no item") {
		t.Errorf("a landmark that no item has gave %v", err)
	}
}

func TestGroupsDifferWhereTheyWereMadeTo(t *testing.T) {
	result, _ := fitShapes(t, asLandmarks(specimens(40)), Options{Mirror: true})
	labels, chance := slices.Repeat([]string{"even", "odd"}, 20), slices.Repeat([]string{"a", "a", "b", "b", "c", "c", "", ""}, 5)
	c, err := result.Compare(t.Context(), labels, GroupOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if shape, size := c.Tests[0], c.Tests[3]; shape.P != 0.001 || shape.PointP[0] != 0.001 || size.P < 0.05 || floats.MaxIdx(c.Groups[1].Difference) != 0 {
		t.Errorf("shape %+v, size %+v, differences %.2f", shape, size, c.Groups[1].Difference)
	}
	if c, err = result.Compare(t.Context(), chance, GroupOptions{}); err != nil || c.Tests[0].P < 0.05 || len(c.Tests) != 16 || c.Groups[2].Count != 10 {
		t.Errorf("groups by chance gave %+v, %v", c, err)
	}
	if _, err := result.Compare(t.Context(), slices.Repeat([]string{"one"}, 40), GroupOptions{}); !errors.Is(err, ErrNoGroups) {
		t.Errorf("one group gave %v", err)
	}
}
