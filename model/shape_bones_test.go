package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
)

func TestBonesWholeAndBroken(t *testing.T) {
	const count, broken = 7, 6
	random := rand.New(rand.NewPCG(1, 2))
	var items item.List
	var marks []bag.Bag
	for i := range count {
		bone, tops := synth.Bone(36+i, 0.1*float64((i+3)%count))
		if i == broken {
			bone = synth.Without(bone, func(p [3]float64) bool { return p[0] < -1 })
		}
		pose := synth.AnyPose(random, i == 1)
		items, marks = append(items, item.Item{Mesh: bone.Moved(pose)}), append(marks, core.BagOf(tops).Moved(pose, 3))
	}
	result, fitted := fitShapes(t, items, Options{Mirror: true, Points: 300})
	m := result.Model
	for i, f := range fitted {
		if (f.Status == item.Partial) != (i == broken) || (f.Missing != nil) != (i == broken) {
			t.Errorf("item %d is %s", i, f.Status)
		}
	}
	if share := m.Variances[0] / m.TotalVariance; share < 0.9 || math.Abs(fitted[broken].Scores[0]) > m.Deviation(0) {
		t.Errorf("the first mode has %.2f of the variance, and the broken bone %.2f deviations of it", share, fitted[broken].Scores[0]/m.Deviation(0))
	}

	mean, _ := m.Draw(nil)
	if len(mean.Mesh.Vertices) < 2000 || len(mean.Mesh.Rim()) > 0 {
		t.Errorf("the mean has %d vertices and %d open edges", len(mean.Mesh.Vertices), len(mean.Mesh.Rim()))
	}
	remeshed, err := m.Remeshed(items[1], fitted[1])
	if err != nil || !slices.Equal(remeshed.Moved(fitted[1].OneHanded()).Faces, mean.Mesh.Faces) || math.Abs(remeshed.Area()/items[1].Mesh.Area()-1) > 0.03 {
		t.Errorf("the mirror image is not on the mean's mesh: %v", err)
	}

	// One source has a landmark in the wrong place, and another lacks one.
	sources := []Source{{0, marks[0].Clone()}, {1, marks[1].Clone()}, {2, marks[2]}, {3, marks[3]}}
	copy(sources[0].Landmarks.At(3), marks[0].At(1))
	sources[1].Landmarks.Data[0] = math.NaN()
	all, err := m.TransferFrom(t.Context(), items, sources, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i < count; i++ {
		if miss := floats.Distance(all[i].Landmarks.Data, marks[i].Data, math.Inf(1)) / fitted[i].Size; !(miss < 0.25) || i != broken && miss > 0.06 || floats.MaxIdx(all[i].Disagreement) != 3 {
			t.Errorf("item %d is %.3f radii off, with disagreements %.2f", i, miss, all[i].Disagreement)
		}
	}
	if !slices.Equal(all[broken].Missing, []bool{false, true, true, false}) {
		t.Errorf("the broken bone lacks %v", all[broken].Missing)
	}
}
