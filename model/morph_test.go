package model_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

func morphed(t *testing.T, a, b item.Item, m *model.Model) (steps []item.Item) {
	t.Helper()
	morph, err := model.Morph(t.Context(), a, b, model.MorphOptions{Frames: 5, Model: m})
	if err != nil {
		t.Fatal(err)
	}
	for i := range morph.Len() {
		step, _ := morph.Item(i)
		steps = append(steps, step)
	}
	return steps
}

func blobsAt(centres []float64) *raster.Image {
	plane := raster.NewPlane(96, 64)
	for c := range slices.Chunk(centres, 2) {
		for i := range plane.Pix {
			plane.Pix[i] += float32(200 * math.Exp(-math.Pow(math.Hypot(float64(i%96)-c[0], float64(i/96)-c[1])/5, 2)))
		}
	}
	return raster.FromPlanes(raster.Uint8, plane)
}

func TestMorphMovesBlobsWithoutFading(t *testing.T) {
	for name, ends := range map[string][2][]float64{
		"near":         {{40, 30}, {44, 27}},
		"far":          {{12, 14}, {80, 50}},
		"two, opposed": {{14, 12, 80, 52}, {34, 16, 56, 50}},
	} {
		a, b := blobsAt(ends[0]), blobsAt(ends[1])
		steps := morphed(t, item.Item{Image: a}, item.Item{Image: b}, nil)
		if !bytes.Equal(steps[0].Image.Data, a.Data) || !bytes.Equal(steps[4].Image.Data, b.Data) {
			t.Errorf("%s: the ends are not the items", name)
		}
		for i, step := range steps {
			centres := floats.ScaleTo(make([]float64, len(ends[0])), 1-float64(i)/4, ends[0])
			floats.AddScaled(centres, float64(i)/4, ends[1])
			if worst := floats.Distance(photoValues(step.Image), photoValues(blobsAt(centres)), math.Inf(1)); worst > 20 {
				t.Errorf("%s: frame %d is up to %.0f grey levels from blobs on their way", name, i, worst)
			}
		}
	}
}

func TestMorphTurnsAFaceWithAndWithoutAModel(t *testing.T) {
	pose := func(turn, x float64) item.Item {
		image, _ := puppet{turn: turn, pose: group.Shift(x, 24), ground: 40}.picture(48, 48)
		return item.Item{Image: image}
	}
	fitted := fitPhotos(t, item.Images(puppetImages(randomPuppets(10, 10, 24, 24), 48, 48)...), model.Options{}).Model
	for _, m := range []*model.Model{nil, fitted} {
		if miss := photoDifference(morphed(t, pose(-2.5, 20), pose(2.5, 28), m)[2].Image, pose(0, 24).Image); miss > 4 {
			t.Errorf("with a model %v: the middle is %.1f grey levels off", m != nil, miss)
		}
	}
}

func TestMorphSwingsFacesThatAreTurnedOrMirrored(t *testing.T) {
	face := func(turn, angle, hand float64) item.Item {
		image, _ := puppet{turn: turn, pose: group.Shift(28, 28).Mul(group.Rotation(angle)).Mul(group.Planar(hand, 0, 0, 0, 1, 0)), ground: 40}.picture(57, 57)
		return item.Item{Image: image}
	}
	// All look one way, so that each has a handedness.
	m := fitPhotos(t, item.List{face(2, 0, 1), face(3, 0, 1), face(4, 0, 1), face(5, 0, 1)}, model.Options{Mirror: true}).Model
	for _, hand := range []float64{1, -1} {
		steps := morphed(t, face(2.5, -0.4, 1), face(4.5, 2.4, hand), m)
		for i, want := range map[int]item.Item{1: face(3, 0.3, 1), 2: face(3.5, 1, 1), 3: face(4, 1.7, hand)} {
			if miss := photoDifference(steps[i].Image, want.Image); miss > 7 {
				t.Errorf("hand %v: frame %d is %.1f grey levels off", hand, i, miss)
			}
		}
	}
}

func TestMorphPairsPointsAndTurnsThroughAModel(t *testing.T) {
	a, b := bag.Bag{Dim: 2, Data: []float64{0, 0, 10, 0}}, bag.Bag{Dim: 2, Data: []float64{10, 4, 0, 4, 0, -4}}
	steps := morphed(t, item.Item{Points: a}, item.Item{Points: b}, nil)
	if middle := steps[2].Points; middle.Len() != 3 || !slices.Equal(middle.At(2), []float64{10, 2}) || steps[0].Points.Len() != 2 {
		t.Errorf("the middle is %v", middle)
	}

	spiral := bag.New(60, 3)
	for i := range spiral.Len() {
		at := float64(i*37%60) / 10
		copy(spiral.At(i), []float64{at * math.Cos(at), at * math.Sin(at), at * at / 6})
	}
	turned := spiral.Moved(group.Shift(5, 0, 1).Mul(group.Rotation(2.5)), 3)
	result, err := model.Fit(t.Context(), item.Bags(spiral, turned), model.Options{Kind: model.Points})
	if err != nil {
		t.Fatal(err)
	}
	middle := morphed(t, item.Item{Points: spiral}, item.Item{Points: turned}, result.Model)[2].Points
	want := spiral.Moved(group.Rotation(1.25), 3)
	want = want.Moved(group.Shift(floats.SubTo(make([]float64, 3), middle.Centroid(), want.Centroid())...), 3)
	if miss := floats.Distance(middle.Data, want.Data, math.Inf(1)); miss > 0.05 {
		t.Errorf("the middle is %.2f from the spiral turned half way", miss)
	}

	mirrored := turned.Moved(group.Planar(-1, 0, 0, 0, 1, 0), 3)
	if result, err = model.Fit(t.Context(), item.Bags(spiral, mirrored), model.Options{Kind: model.Points, Mirror: true}); err != nil {
		t.Fatal(err)
	}
	for i, step := range morphed(t, item.Item{Points: spiral}, item.Item{Points: mirrored}, result.Model) {
		for j := range spiral.Len() {
			if got, want := floats.Distance(step.Points.At(0), step.Points.At(j), 2), floats.Distance(spiral.At(0), spiral.At(j), 2); math.Abs(got-want) > 0.05 {
				t.Fatalf("on the way to its mirror image, frame %d has points %.2f apart that were %.2f apart", i, got, want)
			}
		}
	}
}

// A three must close its loops to become an eight. Fading from one to the other would leave grey strokes.
func TestMorphJoinsStrokesWithoutGhosts(t *testing.T) {
	digits, _ := sample.Digits()
	var full, grey int
	for _, v := range morphed(t, sample.Threes()[0], digits[8], nil)[2].Image.Data {
		if v > 190 {
			full++
		} else if v > 64 {
			grey++
		}
	}
	if grey > full {
		t.Errorf("half way, %d pixels are grey and %d are full ink", grey, full)
	}
}
