package distance_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/distance"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

func matrix(t *testing.T, items item.Collection, o distance.Options) *distance.Result {
	t.Helper()
	r, err := distance.Matrix(t.Context(), items, o, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTransportOfAShiftIsItsLength(t *testing.T) {
	shift := group.Identity()
	shift.Shift = [3]float64{3, 4}
	points := bag.Bag{Dim: 2, Data: []float64{0, 0, 9, 1, 2, 7}}
	twice := bag.Bag{Dim: 2, Data: slices.Repeat(points.Data, 2)}
	triangle := &mesh.Mesh{Vertices: [][3]float64{{0, 0, 0}, {4, 0, 0}, {0, 4, 2}, {2, 0, 0}}, Faces: [][3]int32{{0, 1, 2}}}
	recut := &mesh.Mesh{Vertices: triangle.Vertices, Faces: [][3]int32{{0, 3, 2}, {3, 1, 2}}}
	blot := func(left, top int) *raster.Image {
		p := raster.NewPlane(20, 20)
		for i := range 30 {
			p.Row(top + i/5)[left+i%5] = 255
		}
		return raster.FromPlanes(raster.Uint8, p)
	}
	for tolerance, items := range map[float64]item.List{
		1e-12: item.Bags(points, twice.Moved(shift, 2)),
		1e-6:  item.Images(blot(2, 2), blot(5, 6)),
		0.05:  {{Mesh: triangle}, {Mesh: recut.Moved(shift)}},
	} {
		if r := matrix(t, items, distance.Options{}); !(math.Abs(r.Row(0)[1]-5) < tolerance) {
			t.Errorf("%s: got %v", r.Kind, r.Values)
		}
	}
}

func TestEveryMeasureIsAMetricOnAnyCores(t *testing.T) {
	digits := sample.Threes()[:7]
	fitted, err := model.Fit(t.Context(), digits, model.Options{Modes: 3, Points: 40})
	if err != nil {
		t.Fatal(err)
	}
	blank := item.Item{Image: raster.FromPlanes(raster.Uint8, raster.NewPlane(28, 28))}
	items := append(slices.Clone(digits), digits[0], blank)
	for _, o := range []distance.Options{
		{Points: 40}, {Measure: distance.Bhattacharyya}, {Measure: distance.Kernelised, Points: 40},
		{Model: fitted.Model}, {Model: fitted.Model, Measure: distance.Transport},
	} {
		r := matrix(t, items, o)
		if r.Status[8] != item.Blank || !math.IsNaN(r.Row(8)[0]) || !(r.Row(0)[7] < 1e-4) {
			t.Errorf("%s: statuses %v, first row %v", r.Measure, r.Status, r.Row(0))
		}
		for n := range 7 * 7 * 7 {
			i, j, k := n/49, n/7%7, n%7
			if d := r.Row(i)[j]; d != r.Row(j)[i] || (d > 0) != (i != j) || !(d <= r.Row(i)[k]+r.Row(k)[j]+1e-9) {
				t.Fatalf("%s is no metric at %d, %d, %d", r.Measure, i, j, k)
			}
		}
		cores := runtime.GOMAXPROCS(1)
		alone := matrix(t, items, o)
		runtime.GOMAXPROCS(cores)
		if fmt.Sprint(alone.Values) != fmt.Sprint(r.Values) {
			t.Errorf("%s depends on the cores", r.Measure)
		}
	}
}

func TestSubspaceDistanceIsBetweenReconstructions(t *testing.T) {
	var items item.List
	for _, stretch := range []float64{0, 0.1, 0.3, 0.6} {
		items = append(items, item.Item{Points: bag.Bag{Dim: 2, Data: []float64{0, 0, 5 + stretch, 0, 0, 3, 5 + stretch, 3}}})
	}
	fitted, err := model.Fit(t.Context(), items, model.Options{Modes: 1, Pose: group.None, Exact: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := matrix(t, items, distance.Options{Model: fitted.Model}).Row(1)[3]; math.Abs(got-0.5/math.Sqrt2) > 1e-9 {
		t.Errorf("got %v", got)
	}
}

func TestKernelsIgnoreUnitsAndTakeFlatBags(t *testing.T) {
	lines := func(unit float64) item.List {
		return item.Bags(bag.Bag{Dim: 2, Data: []float64{0, 0, unit, 0, 2 * unit, 0}}, bag.Bag{Dim: 2, Data: []float64{0, 0, 3 * unit, 0}})
	}
	for _, measure := range []distance.Measure{distance.Bhattacharyya, distance.Kernelised} {
		o := distance.Options{Measure: measure, Affinity: true}
		if large, small := matrix(t, lines(1e6), o).Values[1], matrix(t, lines(1e-6), o).Values[1]; !(large > 0.1 && large < 1 && math.Abs(large-small) < 1e-9) {
			t.Errorf("%s: %v in large units, %v in small", measure, large, small)
		}
	}
}

func TestMatrixRefusesAndStops(t *testing.T) {
	two := item.Bags(bag.New(2, 2), bag.New(3, 2))
	for want, o := range map[string]distance.Options{
		"needs a model": {Measure: distance.Subspace}, "no affinity": {Affinity: true}, "width": {Width: 1}, "unknown": {Measure: "x"}, "-1 points": {Points: -1},
	} {
		if _, err := distance.Matrix(t.Context(), two, o, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := distance.Matrix(t.Context(), item.Bags(bag.New(2, 2), bag.New(2, 3)), distance.Options{}, nil); err == nil || !strings.Contains(err.Error(), "#1") {
		t.Errorf("mixed dimensions: %v", err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := distance.Matrix(stopped, two, distance.Options{}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func ExampleMatrix() {
	one := bag.Bag{Dim: 1, Data: []float64{0}}
	two := bag.Bag{Dim: 1, Data: []float64{1, 7}}
	r, err := distance.Matrix(context.Background(), item.Bags(one, two), distance.Options{}, nil)
	if err != nil {
		panic(err)
	}
	fmt.Println(r.Row(0), r.Row(1))
	// Output: [0 5] [5 0]
}

func TestPosesAreTakenOutOfTransport(t *testing.T) {
	cloud := bag.Bag{Dim: 4} // the last coordinate is no place
	for k := range 60 {
		s := float64(k*37%60) / 60
		cloud.Data = append(cloud.Data, 9*s*math.Cos(7*s), 5*s*math.Sin(7*s), 4*s, s)
	}
	turn := group.Matrix{{0, -1, 2}, {1, 0, 0.5}, {-2, -0.5, 0}}.Exp().Mul(group.Shift(1, 2, 3))
	options := []distance.Options{{}, {Pose: group.Translation}, {Pose: group.Rigid}, {Pose: group.Similarity}, {Mirror: true}, {Pose: group.Affine, Mirror: true}}
	for needed, move := range []group.Transform{
		group.Identity(), group.Shift(1, 2, 3), turn, turn.Mul(group.Scale(3, 3)), turn.Mul(group.Scale(-3, 3)), turn.Mul(group.Planar(2, 1, 0, 0, -1, 0)),
	} {
		for k, o := range options {
			if d := matrix(t, item.Bags(cloud, cloud.Moved(move, 3)), o).Values[1]; (d < 1e-6) != (k >= needed) {
				t.Errorf("%+v leaves %v of what needs %+v", o, d, options[needed])
			}
		}
	}
}
