package align_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// A light is the brightness at a place of the scene at time t, which runs from 0 to 1.
type light func(t, x, y float64) float64

// A nuisance changes a pixel of a frame. phase is new in each frame.
type nuisance func(v, x, y, phase float64) float64

const wide, frameCount = 128, 24

func textured(seed uint64, level, contrast float64) light {
	scene := synth.Scene(2*wide, seed)
	return func(_, x, y float64) float64 { return level + contrast*float64(scene.Bilinear(x+wide/2, y+wide/2)) }
}

func disc(x, y, radius float64) float64 { return 1 / (1 + math.Exp(math.Hypot(x, y)-radius)) }

var lights = map[string]func(seed uint64) light{
	"tissue": func(seed uint64) light { return textured(seed, 0.2, 0.8) },
	"bead": func(uint64) light {
		return func(_, x, y float64) float64 { return 0.05 + math.Exp(-(math.Pow(x-60, 2)+math.Pow(y-70, 2))/50) }
	},
	"crystal": func(uint64) light {
		return func(_, x, y float64) float64 { return math.Pow(2+math.Cos(x/1.6)+math.Cos((y+0.3*x)/1.9), 2) / 16 }
	},
	"colonies": func(seed uint64) light {
		agar := textured(seed, 0.2, 0.25)
		return func(t, x, y float64) float64 {
			return agar(t, x, y) + max(disc(x-40, y-45, 9*(1+t)), disc(x-85, y-80, 9*(1+t)))
		}
	},
	"spheroid": func(seed uint64) light {
		dish, cells := textured(seed, 0.2, 0.25), textured(seed+1, 0.6, 1)
		return func(t, x, y float64) float64 {
			u, v := (x-64)/(1+t/2), (y-64)/(1+t/2)
			return dish(t, x, y) + disc(u, v, 22)*(cells(t, u+64, v+64)-dish(t, x, y))
		}
	},
}

// hashed returns a fixed number from -1 to 1 for a place.
func hashed(x, y float64) float64 { return 2*rand.New(rand.NewPCG(uint64(x), uint64(y))).Float64() - 1 }

var nuisances = map[string]nuisance{
	"rim":     func(v, x, y, _ float64) float64 { return (v + 0.6) * disc(x-62, y-66, 56) },
	"pattern": func(v, x, y, _ float64) float64 { return v + 0.12*hashed(x, y) },
	"columns": func(v, x, _, _ float64) float64 { return v + 0.12*hashed(x, 0) },
	"bars":    func(v, x, y, phase float64) float64 { return v + 0.3*math.Sin(y/2.7+x/30+phase) },
	"dust": func(v, x, y, _ float64) float64 {
		return v * (1 - 0.7*disc(math.Mod(x, 47)-20, math.Mod(y+x/3, 41)-20, 2.5))
	},
	"clock": func(v, x, y, phase float64) float64 {
		if y > 4 && y < 16 && x > 6 && x < 50 && hashed(math.Floor(x/2), math.Floor(y/3)+math.Floor(x/40)*math.Floor(9*phase)) > 0 {
			return 4
		}
		return v
	},
	"empty scan": func(v, x, _, _ float64) float64 { return v * min(max(96-x, 0), 1) },
}

// wander returns the frames of a stage on a random walk, and each one's map from the scene to its pixels.
func wander(seed uint64, scene light, step, turn float64, spoilers ...nuisance) (frames []*raster.Plane, truth []group.Transform) {
	const noise = 0.03
	random, pose := rand.New(rand.NewPCG(seed, 5)), group.Identity()
	for t := range frameCount {
		pose = group.Shift(step*random.NormFloat64(), step*random.NormFloat64()).Mul(group.Rotation(turn*random.NormFloat64()).About(wide/2, wide/2)).Mul(pose)
		frame, toScene, phase := raster.NewPlane(wide, wide), pose.Inverse(), 2*math.Pi*random.Float64()
		for i := range frame.Pix {
			x, y := float64(i%wide), float64(i/wide)
			u, v := toScene.ApplyXY(x, y)
			value := scene(float64(t)/frameCount, u, v) + noise*random.NormFloat64()
			for _, spoil := range spoilers {
				value = spoil(value, x, y, phase)
			}
			frame.Pix[i] = float32(value)
		}
		frames, truth = append(frames, frame), append(truth, pose)
	}
	return frames, truth
}

// okMisses returns how far off each ok frame is.
func okMisses(result *align.Result, truth []group.Transform) []float64 {
	var found, wanted []group.Transform
	for i, p := range result.Items {
		if p.Status == item.OK {
			found, wanted = append(found, p.Transform), append(wanted, truth[i])
		}
	}
	if found == nil {
		return nil
	}
	return synth.Misses(found, wanted, result.Width)
}

func TestWhatIsFixedToTheCameraIsFoundAndLeftOut(t *testing.T) {
	for name, spoil := range nuisances {
		t.Run(name, func(t *testing.T) {
			frames, truth := wander(1, lights["tissue"](1), 0.8, 0, spoil)
			result := aligned(t, listOf(frames), align.Options{SkipMeans: true})
			if within(t, result, truth, 0.3); result.Camera == nil {
				t.Error("nothing was said to be fixed to the camera")
			}
			t.Logf("the worst frame is %.3f px off", slices.Max(okMisses(result, truth)))
		})
	}
}

func TestSubjectsThatChangeOrRepeatOnlyDrift(t *testing.T) {
	for name, scene := range lights {
		t.Run(name, func(t *testing.T) {
			frames, truth := wander(2, scene(2), 0.6, 0)
			result := aligned(t, listOf(frames), align.Options{SkipMeans: true})
			if within(t, result, truth, 0.5); result.Family != group.Translation || result.Camera != nil {
				t.Errorf("the family is %s, and the camera %v", result.Family, result.Camera)
			}
			t.Logf("the worst frame is %.3f px off", slices.Max(okMisses(result, truth)))
		})
	}
}

// mostNuisances is how many each scene is known to bear at once, and a bead does not bear bars. The manual states those limits.
var mostNuisances = map[string]int{"tissue": 2, "crystal": 2, "bead": 1}

func TestNoFrameIsBothOKAndWrong(t *testing.T) {
	scenes, kinds := slices.Sorted(maps.Keys(lights)), slices.Sorted(maps.Keys(nuisances))
	var placed, all int
	for seed := range 8 * movies() {
		random := rand.New(rand.NewPCG(seed, 7))
		names, spoilers := []string{scenes[random.IntN(len(scenes))]}, []nuisance(nil)
		for _, k := range random.Perm(len(kinds))[:min(random.IntN(3), mostNuisances[names[0]])] {
			names, spoilers = append(names, kinds[k]), append(spoilers, nuisances[kinds[k]])
		}
		step, turn := 0.3+random.Float64(), 0.01*float64(random.IntN(2))
		if names[0] == "bead" {
			if turn = 0; slices.Contains(names, "bars") { // nothing could show its turn
				continue
			}
		}
		frames, truth := wander(seed, lights[names[0]](seed), step, turn, spoilers...)
		misses := okMisses(aligned(t, listOf(frames), align.Options{SkipMeans: true}), truth)
		if placed, all = placed+len(misses), all+len(frames); len(misses) > 0 && slices.Max(misses) > 1.5 {
			t.Errorf("seed %d, %s, steps of %.1f px and %v rad: an ok frame is %.1f px off", seed, strings.Join(names, " + "), step, turn, slices.Max(misses))
		}
	}
	if t.Logf("%d of %d frames are ok", placed, all); 4*placed < 3*all {
		t.Fail()
	}
}

func TestPosesThatNothingSettlesAreAmbiguous(t *testing.T) {
	for name, c := range map[string]struct {
		scene light
		step  float64
	}{
		"a crystal that jumps": {lights["crystal"](0), 6},
		"stripes":              {func(_, x, _ float64) float64 { return 0.5 + 0.4*math.Sin(x/7+3*math.Sin(x/23)) }, 1},
	} {
		frames, _ := wander(3, c.scene, c.step, 0)
		for i, p := range aligned(t, listOf(frames), align.Options{SkipMeans: true}).Items {
			if p.Status != item.Ambiguous {
				t.Fatalf("%s: frame %d is %s", name, i, p.Status)
			}
		}
	}
}

func TestAStillMovieComesBackUnmoved(t *testing.T) {
	frames, truth := wander(4, lights["tissue"](4), 0, 0, nuisances["pattern"], nuisances["rim"])
	within(t, aligned(t, listOf(frames), align.Options{SkipMeans: true}), truth, 0.05)
}

func TestUncertaintyPredictsTheError(t *testing.T) {
	for _, photons := range []float64{10, 100, 1000} {
		frames, truth := synth.Film{Frames: 30, Side: side, Shift: 5, Turn: 3, Photons: photons, Seed: 1}.Shoot()
		result := aligned(t, listOf(frames), align.Options{SkipMeans: true})
		var missed, stated float64
		for i, miss := range okMisses(result, truth) {
			missed, stated = math.Hypot(missed, miss/math.Sqrt(30)), math.Hypot(stated, result.Items[i].Uncertainty/math.Sqrt(30))
		}
		if t.Logf("%v photons: off by %.3f px, and says %.3f", photons, missed, stated); !(max(missed/stated, stated/missed) < 1.6) {
			t.Fail()
		}
	}
}

func TestOffsetLinesAreMeasuredAndNoOthers(t *testing.T) {
	for _, offset := range []float64{0, 0.6, -2.5} {
		frames, truth := wander(5, lights["tissue"](5), 0.8, 0)
		for _, frame := range frames {
			frame.ShiftOddRows(-offset)
		}
		result := aligned(t, listOf(frames), align.Options{SkipMeans: true})
		if within(t, result, truth, 0.15); math.Abs(result.LineOffset-offset) > 0.2*math.Abs(offset) {
			t.Errorf("an offset of %v was measured as %.2f", offset, result.LineOffset)
		}
	}
}

// Each picture fills its frame, and shares with the others only a vague bright middle.
func TestPhotographsOfAClassStayInView(t *testing.T) {
	var pictures []*raster.Plane
	for seed := range uint64(60) {
		p := synth.Scene(28, seed)
		paint(p, 0, 0, 28, func(x, y int) float32 { return p.At(x, y) + float32(0.6*disc(float64(x-14), float64(y-14)/1.5, 6)) })
		pictures = append(pictures, p)
	}
	for i, m := range aligned(t, listOf(pictures), align.Options{}).Transforms() {
		if x, y := m.ApplyXY(13.5, 13.5); math.Hypot(x-13.5, y-13.5) > 5 {
			t.Errorf("the middle of picture %d went to (%.1f, %.1f)", i, x, y)
		}
	}
}

func TestHomographiesAreFound(t *testing.T) {
	scene, random := synth.Scene(2*wide, 1), rand.New(rand.NewPCG(1, 1))
	var frames []*raster.Plane
	var truth []group.Transform
	for range 12 {
		pose := group.Twist{2 * random.NormFloat64(), 2 * random.NormFloat64(), 0.03 * random.NormFloat64()}.Exp()
		pose.Perspective = [3]float64{4e-4 * random.NormFloat64(), 4e-4 * random.NormFloat64()}
		frame := raster.NewPlane(wide, wide)
		raster.Resample(frame, scene, group.Shift(wide/2, wide/2).Mul(pose.About(wide/2, wide/2).Inverse()), raster.Cubic, 0)
		frames, truth = append(frames, frame), append(truth, pose.About(wide/2, wide/2))
	}
	within(t, aligned(t, listOf(frames), align.Options{Family: group.Homography}), truth, 0.05)
}
