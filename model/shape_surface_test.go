package model

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/orient"
	"github.com/congeal/congeal/rounds/roundstest"
)

func fitShapes(tb testing.TB, items item.List, o Options) (*Result, []Fitted) {
	tb.Helper()
	result, err := Fit(tb.Context(), items, o)
	if err != nil {
		tb.Fatal(err)
	}
	all := make([]Fitted, len(items))
	for i := range all {
		all[i], _ = result.Item(i)
	}
	return result, all
}

// worstTransfer returns the farthest that a landmark carried from the first item lands from the truth, in that item's radii.
func worstTransfer(t *testing.T, m *Model, items item.List, marks []bag.Bag, fitted []Fitted) (worst float64) {
	t.Helper()
	carried, err := m.Transfer(t.Context(), items[:len(marks)], 0, marks[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range carried {
		for l := range marks[i].Len() {
			worst = max(worst, floats.Distance(c.Landmarks.At(l), marks[i].At(l), 2)/fitted[i].Size)
		}
	}
	return worst
}

func TestSurfacesInAnyPose(t *testing.T) {
	const count = 6
	items, marks := synth.SomeHills(count, 30)
	stranger, _ := synth.Hills(30, 0)
	for v := range stranger.Vertices {
		p := &stranger.Vertices[v]
		p[2] = 0.5 * math.Sin(7*p[0]) * math.Sin(5*p[1])
	}
	flat := &mesh.Mesh{Vertices: make([][3]float64, 3), Faces: [][3]int32{{0, 1, 2}}}
	items = append(items, item.Item{Mesh: stranger}, item.Item{Mesh: flat})
	result, fitted := fitShapes(t, items, Options{Mirror: true, Points: 400})
	if fitted[count].Status != Doubtful || len(fitted[count].Scores) == 0 || fitted[count+1].Status != item.Blank {
		t.Errorf("the stranger is %s, and the mesh with no area %s", fitted[count].Status, fitted[count+1].Status)
	}
	var leans []float64
	for i, f := range fitted[:count] {
		if leans = append(leans, f.Scores[0]); f.Status != item.OK || f.Flipped() != (i%3 == 2) {
			t.Errorf("item %d is %s, flipped %v", i, f.Status, f.Flipped())
		}
		checkOnSurface(t, meshOver(result.Model, f.Points), items[i].Mesh, f)
		if size := f.Aligned.Radius(3) / fitted[0].Aligned.Radius(3); math.Abs(size-1) > 1e-9 {
			t.Errorf("item %d is aligned at %g times the first one's size", i, size)
		}
	}
	if slices.Reverse(leans); !slices.IsSorted(leans) {
		if slices.Reverse(leans); !slices.IsSorted(leans) {
			t.Errorf("the first mode is not the lean: %.2f", leans)
		}
	}

	var file bytes.Buffer
	if err := result.Model.Encode(&file); err != nil {
		t.Fatal(err)
	}
	m, err := Decode(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := m.Project(t.Context(), items[2]); !slices.Equal(again.Points.Data, fitted[2].Points.Data) || len(again.Departure) != 400 {
		t.Error("projecting an item differs from fitting it")
	}
	if worst := worstTransfer(t, m, items, marks, fitted); worst > 0.08 {
		t.Errorf("a landmark lands %.3f radii off", worst)
	}
	q, err := m.Quality(t.Context(), items, result)
	if err != nil || q.Compactness[0] < 0.5 || q.Generalisation[0] > 0.02*m.Mean.Radius(3) || !(q.Specificity[0] > 0) {
		t.Errorf("quality %+v, %v", q, err)
	}
}

// checkOnSurface makes sure that the fitted points lie on the surface, and that no face over them is folded.
func checkOnSurface(t *testing.T, fitted, surface *mesh.Mesh, f Fitted) {
	t.Helper()
	if f.Flipped() {
		fitted = fitted.TurnedOver()
	}
	locator := surface.Locator()
	for k, face := range fitted.Faces {
		spot, distance := locator.Closest(fitted.Vertices[face[0]])
		ours, theirs := fitted.Normal(int32(k)), surface.Normal(spot.Face)
		if distance > 1e-9*f.Size || floats.Dot(ours[:], theirs[:]) < -0.2 {
			t.Fatalf("face %d is %g off the surface, with normal %.2f against %.2f", k, distance, ours, theirs)
		}
	}
}

func TestSurfacesDependOnNeitherOrderNorEngine(t *testing.T) {
	items, _ := synth.SomeHills(3, 16)
	result, want := fitShapes(t, items, Options{Points: 100})
	if !result.Model.MixedHands() {
		t.Error("the mirror image went unnoticed")
	}
	if _, got := fitShapes(t, items, Options{Points: 100, Engine: roundstest.Engine{}}); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Error("another engine gives another result")
	}
	slices.Reverse(items)
	if _, got := fitShapes(t, items, Options{Points: 100}); !floats.EqualApprox(got[2].Points.Data, want[0].Points.Data, 1e-4) {
		t.Error("another order gives other points")
	}
}

func TestKnownLandmarksPinSurfaces(t *testing.T) {
	items, marks := synth.SomeHills(3, 20)
	known := map[int]bag.Bag{}
	for i, it := range items {
		// The last landmark is on the rim, where nothing shows that it moves from item to item.
		copy(marks[i].At(3), it.Mesh.Vertices[(19+4*i)*(4+i)/10][:])
		known[i] = marks[i]
	}
	result, fitted := fitShapes(t, items, Options{Mirror: true, Points: 300, Landmarks: known})
	spot, _ := meshOver(result.Model, fitted[0].Points).Locator().Closest([3]float64(marks[0].At(3)))
	for i, f := range fitted {
		if at := meshOver(result.Model, f.Points).At(spot); floats.Distance(at[:], marks[i].At(3), 2) > 0.04*f.Size {
			t.Errorf("item %d misses its landmark by %.3f radii", i, floats.Distance(at[:], marks[i].At(3), 2)/f.Size)
		}
	}
	known[1] = marks[1].Moved(group.Scale(1000, 3), 3)
	if _, err := Fit(t.Context(), items, Options{Landmarks: known}); err == nil || !strings.Contains(err.Error(), "#1: most of the landmarks lie far") {
		t.Errorf("landmarks in other units gave %v", err)
	}
}

func TestScannedPointsMakeASurface(t *testing.T) {
	items, marks := synth.SomeHills(3, 36)
	for i, it := range items {
		items[i] = item.Item{Points: core.BagOf(it.Mesh.Vertices)}
	}
	result, fitted := fitShapes(t, items, Options{Mirror: true, Points: 300})
	if worst := worstTransfer(t, result.Model, items, marks, fitted); result.Model.Kind != Surface || worst > 0.15 {
		t.Errorf("as %s, a landmark lands %.3f radii off", result.Model.Kind, worst)
	}
}

func TestSearchPoseRecoversASimilarity(t *testing.T) {
	surface, _ := synth.Hills(15, 0)
	random := rand.New(rand.NewPCG(3, 4))
	solid, drawing := core.BagOf(surface.Vertices), bag.New(60, 2)
	for k := range drawing.Data {
		drawing.Data[k] = random.ExpFloat64()
	}
	planar := group.Shift(5, 6).Mul(group.Rotation(2.5)).Mul(group.Planar(3, 0, 0, 0, -3, 0))
	for mean, pose := range map[*bag.Bag]group.Transform{&solid: synth.AnyPose(random, true), &drawing: planar} {
		points := mean.Moved(pose, mean.Dim)
		got := mean.Moved(orient.Towards(points, *mean, mean.Dim, true), mean.Dim)
		if miss := floats.Distance(got.Data, points.Data, math.Inf(1)) / points.Radius(mean.Dim); miss > 0.05 {
			t.Errorf("in %d-D a point is %.3f radii off", mean.Dim, miss)
		}
	}
}

// BenchmarkFitSurfaces shows how a fit grows with the number of meshes, and with their vertices.
func BenchmarkFitSurfaces(b *testing.B) {
	for _, size := range [][2]int{{116, 66}, {1160, 66}, {24, 66}, {24, 316}} {
		b.Run(fmt.Sprintf("items=%d/vertices=%d", size[0], size[1]*size[1]), func(b *testing.B) {
			items, _ := synth.SomeHills(size[0], size[1])
			b.ReportAllocs()
			for b.Loop() {
				fitShapes(b, items, Options{Mirror: true})
			}
		})
	}
}

func meshOver(m *Model, tuples bag.Bag) *mesh.Mesh {
	return &mesh.Mesh{Vertices: core.Positions(tuples, 3), Faces: m.Faces}
}
