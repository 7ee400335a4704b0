package model

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func TestTransferFollowsInk(t *testing.T) {
	var items item.List
	var marks []bag.Bag
	for i := range 5 { // an L whose foot grows, in several places and sizes
		foot := complex(20+2*float64(i), 0)
		pose := group.Shift(8+3*float64(i), 6).Mul(group.Scale(1+0.05*float64(i), 2))
		letter := outline.Bag([]complex128{0, 3, 3 + 30i, foot + 30i, foot + 33i, 33i}).Moved(pose, 2)
		items = append(items, item.Item{Image: raster.FromPlanes(raster.Float32, outline.Fill(outline.Points(letter), 64, 56))})
		marks = append(marks, outline.Bag([]complex128{1.5 + 1i, foot - 1 + 31.5i}).Moved(pose, 2))
	}
	items = append(items, item.Item{Image: raster.FromPlanes(raster.Float32, raster.NewPlane(64, 56))})
	result, _ := fitShapes(t, items, Options{})
	given := bag.Bag{Dim: 2, Data: append(marks[2].Clone().Data, math.NaN(), math.NaN())}
	carried, err := result.Model.Transfer(t.Context(), items, 2, given, nil)
	if err != nil || result.Model.Kind != Ink {
		t.Fatal(result.Model.Kind, err)
	}
	for i, want := range marks {
		if got := carried[i].Landmarks.Data; floats.Distance(got[:4], want.Data, math.Inf(1)) > 2 || !math.IsNaN(got[4]) {
			t.Errorf("item %d: got %.1f, want %.1f and NaN", i, got, want.Data)
		}
	}
	if blank := carried[5]; blank.Status != item.Blank || blank.Landmarks.Len() > 0 {
		t.Errorf("the blank item got %+v", blank)
	}
	for want, c := range map[string]struct {
		from  int
		marks bag.Bag
	}{"have 3 coordinates": {0, bag.New(1, 3)}, "no landmark": {0, bag.Bag{}}, "that is blank": {5, given}, "no item 9": {9, given}} {
		if _, err := result.Model.Transfer(t.Context(), items, c.from, c.marks, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
