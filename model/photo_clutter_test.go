package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/baseline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

const sceneSide = 72

// scenery returns blotches with hard edges, of a size and a level of their own.
func scenery(random *rand.Rand) *raster.Plane {
	p := raster.NewPlane(sceneSide, sceneSide)
	for i := range p.Pix {
		p.Pix[i] = float32(random.NormFloat64())
	}
	size, level := 1.5+2*random.Float64(), 90+70*random.Float64()
	p = p.Blur(size)
	for i, v := range p.Pix {
		p.Pix[i] = float32(level + 70*math.Tanh(6*size*float64(v)))
	}
	return p
}

// before returns the puppet in front of a ground.
func (p puppet) before(ground *raster.Plane) *raster.Image {
	p.ground = 0
	image, mask := p.picture(ground.W, ground.H)
	plane := image.Gray()
	for i, cover := range mask.Gray().Pix {
		plane.Pix[i] += (1 - cover/255) * ground.Pix[i]
	}
	return raster.FromPlanes(raster.Uint8, plane)
}

func scatteredPuppets(random *rand.Rand, count int) []puppet {
	puppets, within := randomPuppets(count, random.Uint64(), 0, 0), func(reach float64) float64 { return reach * (2*random.Float64() - 1) }
	for i := range puppets {
		puppets[i].turn /= 2
		puppets[i].pose = group.Shift(36+within(9), 36+within(9)).Mul(group.Rotation(within(0.25))).Mul(group.Scale(1.1+within(0.1), 2))
	}
	return puppets
}

func TestPhotosOnClutterCorrespondAndStrangersAreNotOK(t *testing.T) {
	for name, fixed := range map[string]bool{"changing scenes": false, "a fixed camera": true} {
		random := rand.New(rand.NewPCG(11, 1))
		puppets, room := scatteredPuppets(random, 18), scenery(random)
		var images []*raster.Image
		for _, p := range puppets {
			if !fixed {
				room = scenery(random)
			}
			images = append(images, p.before(room))
		}
		empty := raster.FromPlanes(raster.Uint8, room)
		result := fitPhotos(t, item.Images(append(images, empty)...), model.Options{})
		for i := range result.Len() {
			if f, _ := result.Item(i); (f.Status == item.OK) != (i < len(puppets)) || math.IsNaN(f.Error) {
				t.Errorf("%s: item %d is %s, with an error of %v", name, i, f.Status, f.Error)
			}
		}
		m := result.Model
		if miss, share := featureMiss(t, m, item.Images(images...), puppets), m.ObjectShare(); miss > 1 || share < 0.1 || share > 0.5 {
			t.Errorf("%s: features land %.1f px off, and the object covers %.2f", name, miss, share)
		}
		if f, _ := m.Project(t.Context(), item.Item{Image: empty}); f.Status == item.OK {
			t.Errorf("%s: the empty room is projected as ok", name)
		}
		if whole := fitPhotos(t, item.Images(images...), model.Options{Photo: model.PhotoOptions{Region: model.WholeRegion}}); whole.Model.ObjectShare() != 1 {
			t.Errorf("%s: the whole region leaves something out", name)
		}
	}
}

// Its outline fits at any turn, and only faint marks say which is right.
func TestARoundObjectIsTurnedByItsMarks(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 1))
	disc, centre := scenery(random), float64(sceneSide-1)/2
	for i, v := range disc.Pix {
		inside := min(max(26-math.Hypot(float64(i%sceneSide)-centre, float64(i/sceneSide)-centre), 0), 1)
		disc.Pix[i] = float32(inside) * (160 + v/5)
	}
	var images []*raster.Image
	var turns []group.Transform
	for range 12 {
		turns = append(turns, group.Rotation(2*math.Pi*random.Float64()).About(centre, centre))
		images = append(images, raster.FromPlanes(raster.Uint8, disc).Warp(turns[len(turns)-1].Inverse(), sceneSide, sceneSide, raster.Cubic, 0))
	}
	result := fitPhotos(t, item.Images(images...), model.Options{})
	first, _ := result.Item(0)
	for i, turn := range turns {
		f, _ := result.Item(i)
		if miss := turn.Inverse().Mul(f.Pose).Mul(first.Pose.Inverse()).Mul(turns[0]).Angle(); f.Status != item.OK || miss > 0.06 {
			t.Errorf("item %d is %s, and turned %.2f radians too far", i, f.Status, miss)
		}
	}
}

func TestUnrelatedPhotosHaveNoSurePose(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 1))
	var images []*raster.Image
	for range 10 {
		images = append(images, raster.FromPlanes(raster.Uint8, scenery(random)))
	}
	result := fitPhotos(t, item.Images(images...), model.Options{})
	for i := range result.Len() {
		if f, _ := result.Item(i); f.Status == item.OK || result.Model.ObjectShare() != 0 {
			t.Errorf("item %d is %s, and the object covers %v", i, f.Status, result.Model.ObjectShare())
		}
	}
}

func TestTrackerLosesWhatLeavesAFixedRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 1))
	room := scenery(random)
	var frames []*raster.Image
	for f := range 24 {
		at := float64(f)
		frames = append(frames, puppet{turn: math.Sin(at), pose: group.Shift(36+5*math.Cos(at/3), 36+5*math.Sin(at/3))}.before(room))
	}
	empty := raster.FromPlanes(raster.Uint8, room)
	// Without a pose, the room is in the model.
	for _, pose := range []group.Family{group.Similarity, group.None} {
		m := fitPhotos(t, item.Images(frames[4:]...), model.Options{Pose: pose}).Model
		for f, got := range trackPhotos(t, m, []*raster.Image{frames[0], frames[1], empty, empty, frames[2], frames[3]}) {
			if absent := f == 2 || f == 3; absent != (got.Status == model.Lost) {
				t.Errorf("pose %s: frame %d is %s, with a match of %.2f", pose, f, got.Status, got.Match)
			}
		}
	}
}

func TestExplainedVarianceIsWhatIsDrawn(t *testing.T) {
	random := rand.New(rand.NewPCG(14, 1))
	var images []*raster.Image
	for _, p := range randomPuppets(16, 14, 30, 30) {
		p.pose = p.pose.Mul(group.Scale(1.4, 2))
		image, _ := p.picture(60, 60)
		plane := image.Gray()
		for i := range plane.Pix {
			plane.Pix[i] += float32(8 * random.NormFloat64())
		}
		images = append(images, raster.FromPlanes(raster.Uint8, plane))
	}
	for _, size := range []int{0, 30} {
		result := fitPhotos(t, item.Images(images...), model.Options{Pose: group.None, Modes: 3, Photo: model.PhotoOptions{Size: size}})
		var drawn []*raster.Image
		for i := range images {
			f, _ := result.Item(i)
			drawn = append(drawn, drawPhoto(t, result.Model, f.Scores))
		}
		truth, mean := baseline.Rows(images...), make([]float64, 60*60)
		for _, row := range truth {
			floats.AddScaled(mean, 1/float64(len(truth)), row)
		}
		achieved := 1 - baseline.Error(baseline.Rows(drawn...), truth)/baseline.Error(slices.Repeat([][]float64{mean}, len(truth)), truth)
		if claimed := result.Model.Explained(); claimed > achieved+0.02 || claimed < achieved-0.1 {
			t.Errorf("at size %d the model claims %.2f of the variance, and draws %.2f", size, claimed, achieved)
		}
	}
}
