package model_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/baseline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

func photoPath(t testing.TB, name string) string {
	if os.Getenv("CONGEAL_DATA") == "" {
		t.Skip("CONGEAL_DATA is not set")
	}
	return filepath.Join(os.Getenv("CONGEAL_DATA"), name)
}

// readPhotos reads a folder, in grey at the given size if that is not 0.
func readPhotos(t testing.TB, folder string, w, h int) (images []*raster.Image) {
	items, err := format.Open([]string{photoPath(t, folder)}, format.Options{As: format.Images})
	if err != nil {
		t.Fatal(err)
	}
	defer items.Close()
	if images, err = item.AllImages(items); err != nil {
		t.Fatal(err)
	}
	for i, m := range images {
		if w > 0 {
			images[i] = raster.FromPlanes(raster.Uint8, m.Gray().Resize(w, h))
		}
	}
	return images
}

// againstEigenfaces returns the squared error of the drawings, and the energy of their gradients, over eigenfaces'.
func againstEigenfaces(t *testing.T, m *model.Model, seen, unseen []*raster.Image) (errorRatio, sharpness float64) {
	var drawn []*raster.Image
	for _, image := range unseen {
		drawn = append(drawn, drawPhoto(t, m, projectPhoto(t, m, image).Scores))
	}
	ours, truth := baseline.Rows(drawn...), baseline.Rows(unseen...)
	theirs := baseline.Rebuild(baseline.Rows(seen...), truth, m.Rank())
	edges := func(rows [][]float64) float64 {
		all := slices.Concat(rows...)
		return floats.Distance(all[seen[0].W:], all[:len(all)-seen[0].W], 2)
	}
	return baseline.Error(ours, truth) / baseline.Error(theirs, truth), math.Pow(edges(ours)/edges(theirs), 2)
}

var oneFace struct {
	sync.Once
	seen, unseen []*raster.Image
	model        *model.Model
}

func fitOneFace(t *testing.T) (m *model.Model, seen, unseen []*raster.Image) {
	images := readPhotos(t, "rasl/Al_Gore", 60, 75)
	oneFace.Do(func() {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(images), func(i, j int) { images[i], images[j] = images[j], images[i] })
		oneFace.seen, oneFace.unseen = images[30:], images[:30]
		oneFace.model = fitPhotos(t, item.Images(oneFace.seen...), model.Options{Modes: 20, Pose: group.None}).Model
	})
	return oneFace.model, oneFace.seen, oneFace.unseen
}

func TestDataOneFaceBeatsEigenfaces(t *testing.T) {
	m, seen, unseen := fitOneFace(t)
	ratio, _ := againstEigenfaces(t, m, seen, unseen)
	if t.Logf("error over eigenfaces' %.3f", ratio); ratio > 0.6 {
		t.Fail()
	}
}

func fitManyFaces(t *testing.T) (m *model.Model, seen, unseen []*raster.Image) {
	for person := range 40 {
		for i, image := range readPhotos(t, fmt.Sprintf("orl/s%d", person+1), 46, 56) {
			if person%5 != 2 {
				seen = append(seen, image)
			} else if i%2 == 0 {
				unseen = append(unseen, image)
			}
		}
	}
	return fitPhotos(t, item.Images(seen...), model.Options{Modes: 20, Pose: group.None}).Model, seen, unseen
}

func TestDataUnseenPeopleAreCloserAndSharperThanEigenfaces(t *testing.T) {
	m, seen, unseen := fitManyFaces(t)
	ratio, sharpness := againstEigenfaces(t, m, seen, unseen)
	if t.Logf("error over eigenfaces' %.3f, gradient energy over theirs %.2f", ratio, sharpness); ratio > 1 || sharpness < 1.1 {
		t.Fail()
	}
	// Among strangers, whose beards and glasses are odd too, a blemish must be stronger.
	blemishes(t, m, unseen, 51)
	if auroc, pointed, _ := blemishes(t, m, unseen, 102); auroc < 0.95 || pointed < 0.9 {
		t.Fail()
	}
}

// blemishes darkens or lightens a disc of 3% of each image, by so many grey levels.
func blemishes(t *testing.T, m *model.Model, unseen []*raster.Image, strength float64) (auroc, pointed, meanRank float64) {
	random, count := rand.New(rand.NewPCG(2, 2)), float64(len(unseen))
	var clean, marked []float64
	for _, image := range unseen {
		plane, w, h := image.Gray(), float64(image.W), float64(image.H)
		x, y, radius := w*(0.25+0.5*random.Float64()), h*(0.25+0.5*random.Float64()), math.Sqrt(0.03*w*h/math.Pi)
		away := func(i int) float64 { return math.Hypot(float64(i%image.W)-x, float64(i/image.W)-y) }
		change := float32(math.Copysign(strength, 128-float64(plane.Bilinear(x, y))))
		for i := range plane.Pix {
			if away(i) < radius {
				plane.Pix[i] += change
			}
		}
		before, after := projectPhoto(t, m, image), projectPhoto(t, m, raster.FromPlanes(raster.Uint8, plane))
		clean, marked, meanRank = append(clean, before.Error), append(marked, after.Error), meanRank+before.Rank/count
		departure := m.DepartureMap(after, image.W, image.H).Pix
		if away(slices.Index(departure, slices.Max(departure))) < radius+1 {
			pointed += 1 / count
		}
	}
	for _, odd := range marked {
		for _, ordinary := range clean {
			if odd > ordinary {
				auroc += 1 / count / count
			}
		}
	}
	t.Logf("at %.0f levels: AUROC %.3f; the map's peak is on %.0f%% of the blemishes; mean rank of clean images %.2f", strength, auroc, 100*pointed, meanRank)
	return auroc, pointed, meanRank
}

func TestDataBlemishesRankHighAndAreMapped(t *testing.T) {
	m, _, unseen := fitOneFace(t)
	if auroc, pointed, rank := blemishes(t, m, unseen, 51); auroc < 0.95 || pointed < 0.9 || math.Abs(rank-0.5) > 0.15 {
		t.Fail()
	}
}

// readASF reads landmarks that are given as fractions of an image's width and height.
func readASF(t *testing.T, name string, m *raster.Image) bag.Bag {
	text, err := os.ReadFile(photoPath(t, name))
	if err != nil {
		t.Fatal(err)
	}
	marks := bag.Bag{Dim: 2}
	for line := range strings.Lines(string(text)) {
		var path, kind int
		var x, y float64
		if n, _ := fmt.Sscan(line, &path, &kind, &x, &y); n == 4 {
			marks.Data = append(marks.Data, x*float64(m.W)-0.5, y*float64(m.H)-0.5)
		}
	}
	return marks
}

func TestDataLandmarksTransferFromOneFace(t *testing.T) {
	var images []*raster.Image
	var truth []bag.Bag
	for i, m := range readPhotos(t, "imm_frontal", 0, 0) {
		if i%3 == 0 {
			images, truth = append(images, m), append(truth, readASF(t, fmt.Sprintf("imm_frontal/asf/%02d_%02d.asf", i/10+1, i%10+1), m))
		}
	}
	m := fitPhotos(t, item.Images(images...), model.Options{}).Model
	carried, err := m.Transfer(t.Context(), item.Images(images...), 0, truth[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	var miss float64
	sure := 0
	for i, marks := range truth {
		if carried[i].Status != item.OK {
			continue
		}
		sure++
		// Points 0 to 7 and 8 to 15 outline the eyes.
		eye := func(k int) []float64 { return bag.Bag{Dim: 2, Data: marks.Data[16*k : 16*k+16]}.Centroid() }
		for l := range marks.Len() {
			miss += floats.Distance(marks.At(l), carried[i].Landmarks.At(l), 2) / floats.Distance(eye(0), eye(1), 2)
		}
	}
	miss /= float64((sure - 1) * truth[0].Len())
	if t.Logf("mean error %.1f%% of the distance between the eyes, on the %d of %d that are ok", 100*miss, sure, len(truth)); miss > 0.065 || sure < 36 {
		t.Fail()
	}
}

func TestDataTrackerHoldsTheFaceAndRecoversAddedMotion(t *testing.T) {
	frames := readPhotos(t, "rasl/Al_Gore", 0, 0)
	var seen, moved []*raster.Image
	var added []group.Transform
	for i, frame := range frames {
		if i%3 == 0 {
			seen = append(seen, frame)
		}
		at := float64(i)
		motion := group.Shift(70+45*math.Sin(at/9), 50+30*math.Cos(at/7)).Mul(group.Rotation(0.25*math.Sin(at/11)).Mul(group.Scale(1+0.15*math.Sin(at/13), 2)).About(40, 53))
		added, moved = append(added, motion), append(moved, frame.Warp(motion.Inverse(), 240, 220, raster.Cubic, 40))
	}
	m := fitPhotos(t, item.Images(seen...), model.Options{}).Model
	still, moving := trackPhotos(t, m, frames), trackPhotos(t, m, moved)
	var mean, worst float64
	for i := range frames {
		if still[i].Status != item.OK || moving[i].Status != item.OK {
			t.Fatalf("frame %d is %s, and with motion %s", i, still[i].Status, moving[i].Status)
		}
		var miss float64
		for _, p := range [][2]float64{{0.25, 0.25}, {0.75, 0.25}, {0.25, 0.75}, {0.75, 0.75}} {
			at := [3]float64{p[0] * float64(m.Canvas.W), p[1] * float64(m.Canvas.H)}
			want, got := added[i].Mul(still[i].Pose).Apply(at), moving[i].Pose.Apply(at)
			miss += floats.Distance(want[:], got[:], 2) / 4
		}
		mean, worst = mean+miss/float64(len(frames)), max(worst, miss)
	}
	if t.Logf("added motion is recovered to %.2f px on average, and %.2f px at worst", mean, worst); mean > 0.5 || worst > 1 {
		t.Fail()
	}
}
