package align_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// A scan is a volume, with the map from its indices to the scene.
type scan struct {
	image   *raster.Image
	toScene group.Transform
}

// scans returns noisy volumes of one scene, each moved within a family. grid gives the size of item i, and its map to physical space about its centre.
func scans(count int, scene synth.Waves, family group.Family, grid func(i int) (raster.Extent, group.Transform)) (all []scan, items item.List) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range count {
		var velocity group.Matrix
		for _, g := range family.Generators(3) {
			velocity.AddScaled(0.04*random.NormFloat64(), &g)
		}
		e, toWorld := grid(i)
		centre := e.Centre()
		toWorld = toWorld.Mul(group.Shift(centre[:]...).Inverse())
		s := scan{raster.NewImage(raster.Layout{W: e.W, H: e.H, Slices: e.D, Type: raster.Float32}), velocity.Exp().Mul(group.Scale(1.0/24, 3)).Mul(toWorld)}
		g := scene.View(e, s.toScene)
		for k := range g.Pix {
			g.Pix[k] = float32(i+1) * (g.Pix[k] + 0.2*float32(random.NormFloat64()))
		}
		for z := range e.D {
			s.image.SetPlane(z, g.Slice(z))
		}
		s.image.ToWorld = toWorld
		all, items = append(all, s), append(items, item.Item{Image: s.image})
	}
	return all, items
}

func thickSlices(slices int) func(int) (raster.Extent, group.Transform) {
	return func(int) (raster.Extent, group.Transform) {
		return raster.NewExtent(40, 36, slices), group.Transform{Linear: [3][3]float64{{0: 1}, {1: 1}, {2: 2}}}
	}
}

// meet checks that all the items are ok, and put two corners of the common frame at the same places of the scene.
func meet(t *testing.T, all []scan, placed []align.Placement) {
	t.Helper()
	for i, p := range placed {
		for _, corner := range [][3]float64{{5, 5, 2}, {30, 28, 12}} {
			a, b := all[i].toScene.Apply(p.Transform.Apply(corner)), all[0].toScene.Apply(placed[0].Transform.Apply(corner))
			if miss := 24 * math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), a[2]-b[2]); p.Status != item.OK || miss > 0.25 {
				t.Errorf("volume %d is %s, and %.2f px off", i, p.Status, miss)
			}
		}
	}
}

func TestVolumesTakeTheSimplestFamily(t *testing.T) {
	for _, family := range []group.Family{group.Translation, group.Rigid, group.Affine}[:movies()] {
		all, items := scans(6, synth.Octaves(3, 1), family, thickSlices(16))
		result := aligned(t, items, align.Options{})
		if meet(t, all, result.Items); result.Family != family || result.Mean().Slices != 16 {
			t.Errorf("%s motion was taken for %s", family, result.Family)
		}
	}
}

func TestUnlikeVolumesMeetInPhysicalSpaceAndJoinAModel(t *testing.T) {
	all, items := scans(6, synth.Octaves(3, 2), group.Rigid, func(i int) (raster.Extent, group.Transform) {
		if i%3 == 2 { // stored with x and z swapped, mirrored, and at other spacings
			return raster.NewExtent(28, 30, 32), group.Transform{Linear: [3][3]float64{{2: 1.25}, {1: 1.2}, {0: 1.1}}}
		}
		return thickSlices(16)(i)
	})
	first := aligned(t, items[:4], align.Options{})
	var file bytes.Buffer
	if err := first.Model.Encode(&file); err != nil {
		t.Fatal(err)
	}
	model, err := align.DecodeModel(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	meet(t, all, append(first.Items, aligned(t, items[4:], align.Options{Model: model}).Items...))
}

func TestNoMotionAlongZIsInvented(t *testing.T) {
	for name, c := range map[string]struct {
		scene  synth.Waves
		slices int
		o      align.Options
	}{
		"three slices":          {scene: synth.Octaves(3, 3), slices: 3},
		"planar":                {synth.Octaves(3, 3), 8, align.Options{Planar: true}},
		"slices that are alike": {scene: synth.Octaves(2, 3), slices: 8},
	} {
		_, items := scans(6, c.scene, group.Translation, thickSlices(c.slices))
		for i, m := range aligned(t, items, c.o).Transforms() {
			if z := m.Apply([3]float64{5, 30, 0})[2]; math.Abs(z) > 0.03 {
				t.Errorf("%s: item %d was moved %.2f along z", name, i, z)
			}
		}
	}
}
