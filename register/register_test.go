package register_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

// pair returns two noisy views of one random scene, and the true pose: a motion of the
// family, with each generator moved by up to reach, after the given turn.
func pair(e raster.Extent, family group.Family, reach float64, turn group.Transform, seed uint64) (template, item *raster.Grid, truth group.Transform) {
	random, frame := rand.New(rand.NewPCG(seed, 1)), register.NewFrame(e)
	var velocity group.Matrix
	for _, g := range family.Generators(e.Dim()) {
		velocity.AddScaled(reach*(2*random.Float64()-1), &g)
	}
	truth, waves := frame.Moved(group.Identity(), turn.Mul(velocity.Exp())), synth.Octaves(e.Dim(), seed)
	view := func(toScene group.Transform) *raster.Grid {
		g := waves.View(e, frame.Units().Mul(toScene))
		for i := range g.Pix {
			g.Pix[i] += 0.3 * float32(random.NormFloat64())
		}
		return g
	}
	return view(group.Identity()), view(truth.Inverse()), truth
}

func TestEveryFamilyIsFoundToItsStatedUncertainty(t *testing.T) {
	for _, e := range []raster.Extent{raster.NewExtent(100, 90, 1), {W: 48, H: 44, D: 28, Spacing: [3]float64{0.5, 0.5, 0.8}}} {
		for _, family := range []group.Family{group.Translation, group.Rigid, group.Similarity, group.Affine, group.Homography} {
			if family.Generators(e.Dim()) == nil {
				continue
			}
			var missed, stated float64
			for seed := range uint64(3) {
				template, item, truth := pair(e, family, 0.05, group.Identity(), seed)
				got, err := register.Register(template, item, register.Options{Family: family})
				if err != nil || !got.Matched || got.Rivalled {
					t.Fatalf("%s in %d dimensions: %+v, %v", family, e.Dim(), got, err)
				}
				missed, stated = math.Hypot(missed, register.NewFrame(e).Distance(got.Pose, truth)), math.Hypot(stated, got.Uncertainty)
			}
			if t.Logf("%s in %d dimensions: off by %.3f, and says %.3f", family, e.Dim(), missed, stated); missed > 0.25 || missed > 2.5*stated || stated > 2.5*missed {
				t.Fail()
			}
		}
	}
}

func TestTheSearchReachesDistantPoses(t *testing.T) {
	tilt := group.Rigid.Generators(3)[4]
	tilt.AddScaled(0.9, &tilt)
	plane, volume := raster.NewExtent(128, 128, 1), raster.NewExtent(32, 32, 32)
	for name, c := range map[string]struct {
		e      raster.Extent
		family group.Family
		start  group.Transform
	}{
		"jump":          {plane, group.Translation, group.Shift(0.6, -0.5)},
		"turn":          {plane, group.Rigid, group.Shift(0.3, 0.2).Mul(group.Rotation(2.5))},
		"zoom":          {plane, group.Similarity, group.Scale(1.5, 2)},
		"jump in space": {volume, group.Translation, group.Shift(0.3, -0.3, 0.4)},
		"turn in space": {volume, group.Rigid, group.Rotation(-2)},
		"tumble":        {volume, group.Rigid, tilt.Exp()},
	} {
		template, item, truth := pair(c.e, c.family, 0.02, c.start, 7)
		got, err := register.Register(template, item, register.Options{Family: c.family})
		if miss := register.NewFrame(c.e).Distance(got.Pose, truth); err != nil || miss > 0.3 {
			t.Errorf("%s: off by %.2f, with %+v: %v", name, miss, got.Quality, err)
		}
	}
}

func TestUnrelatedPicturesDoNotMatch(t *testing.T) {
	for seed := range uint64(4) {
		got, err := register.Register(synth.Scene(96, seed).Grid(), synth.Scene(96, seed+50).Grid(), register.Options{Family: group.Rigid})
		if err != nil || got.Matched && !got.Rivalled {
			t.Errorf("%+v, %v", got, err)
		}
	}
}

func TestRegisterNamesWhatIsWrong(t *testing.T) {
	plane, volume := synth.Scene(32, 1).Grid(), raster.NewGrid(raster.NewExtent(8, 8, 8))
	for name, c := range map[string]struct {
		item *raster.Grid
		o    register.Options
	}{
		"dimensions": {item: volume}, "blank": {item: raster.NewGrid(plane.Extent)}, "family": {plane, register.Options{Family: "bendy"}},
	} {
		if _, err := register.Register(plane, c.item, c.o); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
