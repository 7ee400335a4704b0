package model

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds/roundstest"
	"github.com/congeal/congeal/sample"
)

// someLeaves returns outlines with three unlike lobes, of which the first grows, and the lobes' tips.
// They differ in pose, start, direction and number of points, and fit in 120 x 120.
func someLeaves(count int) (items item.List, tips []bag.Bag) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range count {
		lobes := [][2]float64{{0, 0.6 + 0.5*float64(i)/float64(count)}, {1.6, 0.5}, {3.9, 0.25}}
		turn, start := cmplx.Rect(20+5*random.Float64(), 7*random.Float64()), 7*random.Float64()
		at := func(angle float64) complex128 {
			radius := 1.0
			for _, lobe := range lobes {
				radius += lobe[1] * math.Exp(15*(math.Cos(angle-lobe[0])-1))
			}
			return 60 + 60i + turn*cmplx.Rect(radius, angle)
		}
		points := make([]complex128, 100+20*i)
		for k := range points {
			points[k] = at(start + float64(1-i%2*2)*2*math.Pi*float64(k)/float64(len(points)))
		}
		items = append(items, item.Item{Points: outline.Bag(points)})
		tips = append(tips, outline.Bag([]complex128{at(0), at(1.6), at(3.9), 60 + 60i}))
	}
	return items, tips
}

func TestOutlinesFromTablesAndMasks(t *testing.T) {
	tables, tips := someLeaves(10)
	var masks item.List
	for _, it := range tables {
		masks = append(masks, item.Item{Image: raster.FromPlanes(raster.Uint8, outline.Fill(outline.Points(it.Points), 120, 120))})
	}
	for name, items := range map[string]item.List{"tables": tables, "masks": masks} {
		result, fitted := fitShapes(t, items, Options{})
		m := result.Model
		if m.Kind != Outline || !m.Closed() || m.Variances[0] < 0.7*m.TotalVariance {
			t.Fatalf("%s: a model of %s whose first mode has %.2f of the variance", name, m.Kind, m.Variances[0]/m.TotalVariance)
		}
		if worst := worstTransfer(t, m, items, tips, fitted); worst > 0.13 {
			t.Errorf("%s: a landmark lands %.3f radii off", name, worst)
		}
		drawn, _ := m.Draw(nil)
		if again, err := m.Project(t.Context(), drawn); err != nil || drawn.Form() != items[0].Form() || math.Abs(again.Scores[0]) > 0.2*m.Deviation(0) {
			t.Errorf("%s: the mean, drawn as %s, scores %.2f; %v", name, drawn.Form(), again.Scores, err)
		}
		if _, got := fitShapes(t, items, Options{Engine: roundstest.Engine{}}); !reflect.DeepEqual(got, fitted) {
			t.Errorf("%s: another engine gives another result", name)
		}
		slices.Reverse(items)
		if _, got := fitShapes(t, items, Options{}); !floats.EqualApprox(got[9].Points.Data, fitted[0].Points.Data, 1e-6) {
			t.Errorf("%s: another order gives other points", name)
		}
	}
}

func TestKnownLandmarksPinOutlines(t *testing.T) {
	items, known := item.List{}, map[int]bag.Bag{}
	for i := range 4 { // circles, on which only the landmarks tell one place from another
		var points []complex128
		for k := range 200 {
			points = append(points, cmplx.Rect(1, 2*math.Pi*float64(k)/200))
		}
		items = append(items, item.Item{Points: outline.Bag(points)})
		known[i] = outline.Bag([]complex128{points[40*i], points[44*i+50], cmplx.NaN()})
	}
	_, fitted := fitShapes(t, items, Options{Landmarks: known, Points: 1000})
	for l := range 2 {
		j, _, _ := outline.ClosestSide(outline.Points(fitted[0].Points), outline.Points(known[0])[l])
		for i, f := range fitted {
			if miss := floats.Distance(f.Points.At(j), known[i].At(l), 2); miss > 0.02 {
				t.Errorf("item %d misses landmark %d by %.3f", i, l, miss)
			}
		}
	}
}

func TestStrokesAreNotSilhouettes(t *testing.T) {
	if methods[Outline].Suits(sample.Threes(), Options{}) {
		t.Error("handwriting was taken for filled shapes")
	}
}

func TestQualityOfOneTrueMode(t *testing.T) {
	items, _ := someLeaves(12)
	result, _ := fitShapes(t, items, Options{Modes: 4})
	q, err := result.Model.Quality(t.Context(), items, result)
	if err != nil {
		t.Fatal(err)
	}
	radius := result.Model.Mean.Radius(2)
	if !slices.Equal(q.Modes, []int{1, 2, 4}) || !slices.IsSorted(q.Compactness) || slices.Max(q.Generalisation) > 0.005*radius ||
		slices.Min(q.Generalisation) <= 0 || slices.Max(q.Specificity) > 0.02*radius {
		t.Errorf("at radius %.1f: %+v", radius, q)
	}
}
