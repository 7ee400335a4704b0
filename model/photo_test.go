package model_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/baseline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds/roundstest"
)

func fitPhotos(t testing.TB, items item.Collection, o model.Options) *model.Result {
	t.Helper()
	if o.Kind == "" {
		o.Kind = model.Photo
	}
	result, err := model.Fit(t.Context(), items, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func projectPhoto(t testing.TB, m *model.Model, image *raster.Image) model.Fitted {
	t.Helper()
	f, err := m.Project(t.Context(), item.Item{Image: image})
	if err != nil || f.Status != item.OK {
		t.Fatal(f.Status, err)
	}
	return f
}

func drawPhoto(t testing.TB, m *model.Model, scores []float64) *raster.Image {
	t.Helper()
	it, err := m.Draw(scores)
	if err != nil {
		t.Fatal(err)
	}
	return it.Image
}

func trackPhotos(t testing.TB, m *model.Model, frames []*raster.Image) []model.Tracked {
	t.Helper()
	tracked, err := m.Track(t.Context(), item.Images(frames...), nil)
	if err != nil {
		t.Fatal(err)
	}
	return tracked
}

// A puppet is a lopsided face, made by formula so that every place on it is known.
type puppet struct {
	turn, smile float64         // move the features
	pose        group.Transform // from the puppet's own frame, in which the head is about 30 by 38
	colour      bool
	ground      float32
}

func randomPuppets(count int, seed uint64, x, y float64) (puppets []puppet) {
	random := rand.New(rand.NewPCG(seed, 6))
	for range count {
		puppets = append(puppets, puppet{turn: 6*random.Float64() - 3, smile: 4*random.Float64() - 2, pose: group.Shift(x, y), ground: 40})
	}
	return puppets
}

// features returns the eyes, the nose, the mouth and a mole, in the image.
func (p puppet) features() bag.Bag {
	own := []float64{p.turn - 6, -6, p.turn + 6, -6, 1.3 * p.turn, 1, p.turn, 9 + p.smile, p.turn/2 - 8, 5}
	return bag.Bag{Dim: 2, Data: own}.Moved(p.pose, 2)
}

// picture returns the puppet and the outline of its head.
func (p puppet) picture(w, h int) (image, mask *raster.Image) {
	planes, head := []*raster.Plane{raster.NewPlane(w, h), raster.NewPlane(w, h), raster.NewPlane(w, h)}, raster.NewPlane(w, h)
	back := p.pose.Inverse()
	features := p.features().Moved(back, 2)
	for i := range head.Pix {
		x, y := back.ApplyXY(float64(i%w), float64(i/w))
		inside, shade := float32(min(max(10.5-10*math.Hypot(x/15, y/19), 0), 1)), 1+x/100
		for f, width := range []float64{2.2, 2.2, 1.2, 4.5, 1} {
			if dx, dy := (x-features.At(f)[0])/width, (y-features.At(f)[1])/1.5; dx*dx+dy*dy < 30 {
				shade *= 1 - 0.55*math.Exp(-(dx*dx+dy*dy)/2)
			}
		}
		head.Pix[i] = 255 * inside
		for c, skin := range []float32{210, 160, 130} {
			planes[c].Pix[i] = p.ground + inside*(skin*float32(shade)-p.ground)
		}
	}
	if !p.colour {
		planes = planes[:1]
	}
	return raster.FromPlanes(raster.Uint8, planes...), raster.FromPlanes(raster.Uint8, head)
}

func puppetImages(puppets []puppet, w, h int) (images []*raster.Image) {
	for _, p := range puppets {
		image, _ := p.picture(w, h)
		images = append(images, image)
	}
	return images
}

func photoValues(m *raster.Image) []float64 { return baseline.Rows(m)[0] }

func photoDifference(a, b *raster.Image) float64 {
	return floats.Distance(photoValues(a), photoValues(b), 2) / math.Sqrt(float64(a.W*a.H))
}

// featureMiss returns how far the first puppet's features land from the others', as a root mean square.
func featureMiss(t *testing.T, m *model.Model, items item.Collection, puppets []puppet) float64 {
	t.Helper()
	carried, err := m.Transfer(t.Context(), items, 0, puppets[0].features(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var got, want []float64
	for i, p := range puppets[1:] {
		got, want = append(got, carried[i+1].Landmarks.Data...), append(want, p.features().Data...)
	}
	return floats.Distance(got, want, 2) / math.Sqrt(float64(len(got)/2))
}

func TestPhotosAreDrawnFromTwoScoresAndSurviveAFile(t *testing.T) {
	images := puppetImages(randomPuppets(19, 1, 20, 24), 41, 48)
	fitted := fitPhotos(t, item.Images(images[3:]...), model.Options{Modes: 2, Pose: group.None}).Model
	var file bytes.Buffer
	if err := fitted.Encode(&file); err != nil {
		t.Fatal(err)
	}
	m, err := model.Decode(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	if a, b := m.Mode(0), m.Mode(1); math.Abs(floats.Dot(a, a)-1)+math.Abs(floats.Dot(a, b)) > 1e-6 {
		t.Error("the modes are not orthonormal")
	}
	if ratio, _ := againstEigenfaces(t, m, images[3:], images[:3]); ratio > 0.25 {
		t.Errorf("unseen faces are drawn with %.2f of the error of as many eigenfaces", ratio)
	}
	for _, image := range images[:3] {
		f := projectPhoto(t, m, image)
		if f.Pose != group.Identity() {
			t.Errorf("the pose is %v, though none was asked for", f.Pose)
		}
		for j := 500; j < 1500; j += 97 {
			if p := f.Points.At(j); math.Abs(float64(image.Gray().Bilinear(p[0], p[1]))-p[2]) > 12 {
				t.Errorf("the tuple %v is not in the image", p)
			}
		}
	}
	for name, damage := range map[string][]float64{"photo_grid": {41, 47, 1, 1, 1, 0, 0}, "photo_noise": {1}, "photo_region": {9, 0, 0, 0, 0}, "photo_units": nil} {
		whole := m.Arrays[name]
		m.Arrays[name] = damage
		file.Reset()
		if err := m.Encode(&file); err != nil {
			t.Fatal(err)
		}
		if _, err := model.Decode(file.Bytes()); err == nil {
			t.Errorf("a damaged %s was accepted", name)
		}
		m.Arrays[name] = whole
	}
}

func TestPhotoPoseIsTakenOutAtAWorkingSize(t *testing.T) {
	puppets := randomPuppets(10, 2, 0, 0)
	for i := range puppets {
		at := float64(i)
		puppets[i].pose = group.Shift(60+9*math.Sin(3*at), 62+8*math.Cos(5*at)).Mul(group.Rotation(0.2 * math.Sin(7*at))).Mul(group.Scale(2+0.2*math.Cos(at), 2))
	}
	puppets[4].pose = puppets[4].pose.Mul(group.Rotation(2))
	items := item.Images(puppetImages(puppets, 120, 124)...)
	result := fitPhotos(t, items, model.Options{Photo: model.PhotoOptions{Size: 62}})
	if w, h := result.Model.WorkingSize(); w != 60 || h != 62 {
		t.Errorf("working size %dx%d", w, h)
	}
	first, _ := result.Item(0)
	for i, p := range puppets {
		f, _ := result.Item(i)
		got, want := f.Pose.Mul(first.Pose.Inverse()), p.pose.Mul(puppets[0].pose.Inverse())
		if miss := got.Mul(want.Inverse()).Mat2(); math.Abs(miss.Angle()) > 0.12 || math.Abs(miss.Det()-1) > 0.15 {
			t.Errorf("the pose of item %d is off by %v", i, miss)
		}
	}
	if miss := featureMiss(t, result.Model, items, puppets); miss > 1.5 {
		t.Errorf("features land %.1f px off", miss)
	}
}

func TestPhotoRegionsLeaveOutTheGround(t *testing.T) {
	puppets := randomPuppets(6, 3, 0, 0)
	var images, masks item.List
	for i := range puppets {
		puppets[i].pose, puppets[i].colour, puppets[i].ground = group.Shift(25+6*float64(i), 40-3*float64(i)), true, 12*float32(i)
		image, mask := puppets[i].picture(80, 64)
		images, masks = append(images, item.Item{Image: image}), append(masks, item.Item{Image: mask})
	}
	masked, err := model.Masked(images, masks)
	if err != nil {
		t.Fatal(err)
	}
	for name, o := range map[string]model.PhotoOptions{"mask": {}, "skin": {Region: model.SkinRegion}, "level": {Threshold: 70}, "found level": {Region: model.ThresholdRegion}} {
		var items item.Collection = images
		if name == "mask" {
			items = masked
		}
		m := fitPhotos(t, items, model.Options{Photo: o}).Model
		mean := drawPhoto(t, m, nil)
		if corner, middle := mean.Plane(0).At(2, 2), mean.Plane(0).At(48, 36); corner != 0 || middle < 170 || mean.Alpha != (name == "mask") {
			t.Errorf("%s: the mean is %v in the corner and %v on the cheek, with layout %v", name, corner, middle, mean.Layout)
		}
		// The model made with masks is used here without them.
		if miss := featureMiss(t, m, images, puppets); miss > 1 {
			t.Errorf("%s: features land %.1f px off", name, miss)
		}
	}
}

func TestKnownLandmarksPinPhotos(t *testing.T) {
	puppets := randomPuppets(6, 4, 20, 24)
	// Nothing on the forehead shows where these are.
	known := map[int]bag.Bag{1: {Dim: 2, Data: []float64{17, 10, math.NaN(), 0}}, 4: {Dim: 2, Data: []float64{23, 11, 20, 40}}}
	apart := func(landmarks map[int]bag.Bag) float64 {
		result := fitPhotos(t, item.Images(puppetImages(puppets, 41, 48)...), model.Options{Landmarks: landmarks})
		a, _ := result.Item(1)
		b, _ := result.Item(4)
		distances := make([]float64, a.Points.Len())
		for j := range distances {
			distances[j] = floats.Distance(a.Points.At(j)[:2], known[1].At(0), 2)
		}
		return floats.Distance(b.Points.At(floats.MinIdx(distances))[:2], known[4].At(0), 2)
	}
	if free, pinned := apart(nil), apart(known); free < 3 || pinned > 1 {
		t.Errorf("the landmarks' rows are %.1f px apart when free and %.1f when pinned", free, pinned)
	}
}

func TestPhotoFitTravelsAndIgnoresABlankItem(t *testing.T) {
	images := append(puppetImages(randomPuppets(8, 5, 20, 24), 41, 48), raster.NewImage(raster.Layout{W: 41, H: 48}))
	here, there := fitPhotos(t, item.Images(images...), model.Options{}), fitPhotos(t, item.Images(images...), model.Options{Engine: roundstest.Engine{}})
	if !slices.Equal(here.Model.Modes, there.Model.Modes) || !reflect.DeepEqual(here.Model.Arrays, there.Model.Arrays) {
		t.Error("the fit changes when it passes through gob")
	}
	if last, _ := there.Item(8); last.Status != item.Blank {
		t.Errorf("a black image is %s", last.Status)
	}
}

func TestOddPhotosFitOrGetAMessage(t *testing.T) {
	faces := puppetImages(randomPuppets(3, 6, 20, 24), 41, 48)
	holed, tiny := faces[0].Gray(), func(i, w, h int) *raster.Image { return raster.FromPlanes(raster.Uint8, faces[i].Gray().Resize(w, h)) }
	holed.Pix[1000], holed.Pix[7] = float32(math.NaN()), float32(math.Inf(1))
	for name, c := range map[string]struct {
		images  []*raster.Image
		options model.Options
		message string
	}{
		"twins":      {images: []*raster.Image{faces[0], faces[0]}},
		"holes":      {images: []*raster.Image{raster.FromPlanes(raster.Float32, holed), faces[1], faces[2]}},
		"tiny":       {images: []*raster.Image{tiny(0, 4, 5), tiny(1, 4, 5), tiny(2, 4, 5)}},
		"sizes":      {images: []*raster.Image{faces[0], faces[1], tiny(2, 90, 70), tiny(1, 3, 1), faces[2]}},
		"affine":     {images: faces, options: model.Options{Pose: group.Affine, Mirror: true, Criterion: model.MeanCriterion}},
		"line":       {images: []*raster.Image{tiny(0, 40, 2), tiny(1, 40, 2)}, message: "working size"},
		"grey skin":  {images: faces, options: model.Options{Photo: model.PhotoOptions{Region: model.SkinRegion}}, message: "without colour"},
		"high level": {images: faces, options: model.Options{Photo: model.PhotoOptions{Threshold: 999}}, message: "empty"},
	} {
		c.options.Kind = model.Photo
		result, err := model.Fit(t.Context(), item.Images(c.images...), c.options)
		if (err == nil) != (c.message == "") || err != nil && !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: %v", name, err)
		}
		for i := 0; err == nil && i < result.Len(); i++ {
			f, _ := result.Item(i)
			if again := projectPhoto(t, result.Model, faces[1]); f.Status == item.OK && math.IsNaN(f.Error+again.Error+floats.Sum(f.Points.Data)) {
				t.Errorf("%s: item %d is not finite", name, i)
			}
		}
	}
}

// nod returns a clip in which a puppet turns its head, at a pace that changes with the power.
func nod(length int, power, smile float64) item.Item {
	puppets := make([]puppet, length)
	for f := range puppets {
		phase := math.Pow(float64(f)/float64(length-1), power)
		puppets[f] = puppet{turn: 10*phase - 5, smile: smile, pose: group.Shift(17, 20), colour: true, ground: 40}
	}
	return item.Item{Clip: puppetImages(puppets, 35, 41)}
}

func TestClipsCorrespondInTime(t *testing.T) {
	clips := item.List{nod(12, 1, 0), nod(12, 0.6, 1), nod(12, 1.6, -1), nod(20, 1.3, 2), nod(9, 0.8, -2)}
	m := fitPhotos(t, clips, model.Options{Kind: model.Clip, Pose: group.None}).Model
	middle := func(clip item.Item) (float64, model.Fitted) {
		f, err := m.Project(t.Context(), clip)
		if err != nil || f.Points.Dim != 6 {
			t.Fatal(err, f.Points.Dim)
		}
		return f.Points.At(f.Points.Len() / 2)[5] / float64(len(clip.Clip)-1), f
	}
	unseen := nod(12, 1.4, 0.5)
	slow, f := middle(unseen)
	if fast, _ := middle(nod(30, 0.7, 0)); math.Abs(math.Pow(slow, 1.4)-math.Pow(fast, 0.7)) > 0.1 || slow < fast+0.1 {
		t.Errorf("one moment is at %.2f of a slow clip and %.2f of a fast one", slow, fast)
	}
	drawn, err := m.Draw(f.Scores)
	if err != nil || len(drawn.Clip) != 12 {
		t.Fatal(err, len(drawn.Clip))
	}
	for i, frame := range drawn.Clip {
		if miss := photoDifference(frame, unseen.Clip[i]); miss > 5 {
			t.Errorf("frame %d is drawn %.1f grey levels off", i, miss)
		}
	}
}

// A model of a face that turns and smiles finds the odd one out, and says where it is odd.
func ExampleModel_DepartureMap() {
	ctx, faces := context.Background(), puppetImages(randomPuppets(13, 7, 20, 24), 41, 48)
	result, err := model.Fit(ctx, item.Images(faces[1:]...), model.Options{Kind: model.Photo})
	if err != nil {
		log.Fatal(err)
	}
	faces[0].Data[31*41+29] = 0
	f, err := result.Model.Project(ctx, item.Item{Image: faces[0]})
	if err != nil {
		log.Fatal(err)
	}
	departure := result.Model.DepartureMap(f, 41, 48).Pix
	worst := slices.Index(departure, slices.Max(departure))
	fmt.Println(f.Flags, "at", worst%41, worst/41)
	// Output: [odd] at 29 31
}
