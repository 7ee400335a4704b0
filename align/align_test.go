package align_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/cmplx"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds/roundstest"
	"github.com/congeal/congeal/sample"
)

const side = 96

// usual returns a short movie with modest rigid motion.
func usual(seed uint64) synth.Film {
	return synth.Film{Frames: 16, Side: side, Shift: 5, Turn: 4, Photons: 300, Seed: seed}
}

func listOf(frames []*raster.Plane) item.List {
	return item.Images(synth.Images(raster.Float32, frames)...)
}

func aligned(t testing.TB, items item.Collection, o align.Options) *align.Result {
	t.Helper()
	result, err := align.Align(t.Context(), items, o, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// within checks that exactly the listed items failed, and that the others are within a distance of the truth.
func within(t *testing.T, result *align.Result, truth []group.Transform, pixels float64, failed ...int) {
	t.Helper()
	var found, wanted []group.Transform
	for i, p := range result.Items {
		switch ok := p.Status == item.OK; {
		case ok == slices.Contains(failed, i):
			t.Fatalf("item %d is %s, with a score of %.2f", i, p.Status, p.Score)
		case ok:
			found, wanted = append(found, p.Transform), append(wanted, truth[i])
		case p.Transform != group.Identity():
			t.Errorf("item %d failed, but was moved", i)
		}
	}
	if misses := synth.Misses(found, wanted, result.Width); !(slices.Max(misses) <= pixels) {
		t.Errorf("by %s transforms, the misses in pixels are %.2f", result.Family, misses)
	}
}

func TestAutoTakesTheSimplestFamily(t *testing.T) {
	for family, film := range map[group.Family]synth.Film{
		group.Translation: {Shift: 8}, group.Rigid: {Shift: 8, Turn: 2},
		group.Similarity: {Shift: 8, Turn: 5, Zoom: 0.05}, group.Affine: {Shift: 8, Turn: 5, Zoom: 0.05, Strain: 0.04},
	} {
		for seed := range movies() {
			film.Frames, film.Side, film.Photons, film.Seed = 14, side, 300, seed
			frames, truth := film.Shoot()
			result := aligned(t, listOf(frames), align.Options{})
			if within(t, result, truth, 0.25); result.Family != family || result.Stop != align.Converged {
				t.Errorf("%s motion was taken for %s, and the run ended as %s", family, result.Family, result.Stop)
			}
		}
	}
}

func TestTransformsAverageToTheIdentityOrKeepAReference(t *testing.T) {
	frames, truth := usual(1).Shoot()
	sum := make([]float64, 6)
	for _, m := range aligned(t, listOf(frames), align.Options{}).Transforms() {
		twist, _ := m.Log()
		floats.Add(sum, twist[:])
	}
	if floats.Norm(sum, 2) > 1e-4 {
		t.Errorf("the logarithms sum to %v", sum)
	}
	reference := 5
	result := aligned(t, listOf(frames), align.Options{Reference: &reference})
	if within(t, result, truth, 0.15); result.Items[reference].Transform != group.Identity() {
		t.Errorf("the reference moved by %v", result.Items[reference].Transform)
	}
}

func TestTheResultDependsOnNeitherThreadsNorEngine(t *testing.T) {
	frames, _ := usual(2).Shoot()
	for _, items := range []item.List{listOf(frames), sample.Threes()} {
		for _, objective := range []align.Objective{align.LeastSquares, align.Entropy} {
			want := aligned(t, items, align.Options{Objective: objective}).Transforms()
			threads := runtime.GOMAXPROCS(5)
			threaded := aligned(t, items, align.Options{Objective: objective}).Transforms()
			runtime.GOMAXPROCS(threads)
			travelled := aligned(t, items, align.Options{Objective: objective, Engine: roundstest.Engine{}}).Transforms()
			if !slices.Equal(threaded, want) || !slices.Equal(travelled, want) {
				t.Errorf("%s: the same on more threads: %v; through gob: %v", objective, slices.Equal(threaded, want), slices.Equal(travelled, want))
			}
		}
	}
}

func TestLaterItemsJoinASavedModel(t *testing.T) {
	frames, truth := usual(3).Shoot()
	first := aligned(t, listOf(frames[:12]), align.Options{})
	var file bytes.Buffer
	if err := first.Model.Encode(&file); err != nil {
		t.Fatal(err)
	}
	model, err := align.DecodeModel(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	later := aligned(t, listOf(append(frames[12:], synth.Scene(side, 99))), align.Options{Model: model})
	first.Items = append(first.Items, later.Items...)
	within(t, first, truth, 0.15, 16)
}

// binaryEntropy returns the mean entropy of the pixels' stacks, taking each value as a chance of ink.
func binaryEntropy(items item.List, transforms []group.Transform) (bits float64) {
	const margin, wide = 10, 48
	means := make([]float64, wide*wide)
	for i, it := range items {
		for k, v := range it.Image.Warp(transforms[i].Mul(group.Shift(-margin, -margin)), wide, wide, raster.Linear, 0).Gray().Pix {
			means[k] += float64(v) / 255 / float64(len(items))
		}
	}
	for _, p := range means {
		if p > 0 && p < 1 {
			bits -= (p*math.Log2(p) + (1-p)*math.Log2(1-p)) / (28 * 28)
		}
	}
	return bits
}

func TestGlyphsCongealWithoutShrinking(t *testing.T) {
	threes := sample.Threes()
	before, after := binaryEntropy(threes, slices.Repeat([]group.Transform{group.Identity()}, len(threes))), map[align.Objective]float64{}
	for _, objective := range []align.Objective{align.LeastSquares, align.Entropy} {
		transforms, zoom := aligned(t, threes, align.Options{Objective: objective, Family: group.Affine}).Transforms(), 0.0
		for _, m := range transforms {
			zoom += math.Log(m.Det())
		}
		if after[objective] = binaryEntropy(threes, transforms); math.Abs(zoom) > 1e-6 {
			t.Errorf("%s: the log determinants sum to %v", objective, zoom)
		}
	}
	if t.Logf("%.3f bits fall to %.3f, or to %.3f by least squares", before, after[align.Entropy], after[align.LeastSquares]); after[align.Entropy] > min(0.75*before, after[align.LeastSquares]) {
		t.Fail()
	}
}

func TestASixStaysASix(t *testing.T) {
	digits, labels := sample.Digits()
	var mixed item.List
	for i, label := range labels {
		if label == 9 || label == 6 && i < 40 {
			mixed = append(mixed, digits[i])
		}
	}
	for i, m := range aligned(t, mixed, align.Options{}).Transforms() {
		if math.Abs(m.Mat2().Angle()) > math.Pi/2 {
			t.Errorf("digit %d was turned by %.1f radians", i, m.Mat2().Angle())
		}
	}
}

func TestTumbledGlyphsComeToOneUpright(t *testing.T) {
	var tumbled item.List
	for i, three := range sample.Threes() {
		tumbled = append(tumbled, item.Item{Image: three.Image.Warp(group.Rotation(-2.4*float64(i)).About(13.5, 13.5), 28, 28, raster.Linear, 0)})
	}
	var direction complex128
	for i, m := range aligned(t, tumbled, align.Options{}).Transforms() {
		direction += cmplx.Rect(1/float64(len(tumbled)), m.Mat2().Angle()-2.4*float64(i))
	}
	if cmplx.Abs(direction) < 0.9 {
		t.Errorf("the turns that are left agree to %.2f", cmplx.Abs(direction))
	}
}

func TestAnOddPoseHasALowDensity(t *testing.T) {
	frames, _ := usual(4).Shoot()
	turned := raster.NewPlane(side, side)
	raster.Resample(turned, frames[6], group.Rotation(math.Pi).About(47.5, 47.5), raster.Linear, 0)
	frames[6] = turned
	var densities []float64
	for _, p := range aligned(t, listOf(frames), align.Options{}).Items {
		densities = append(densities, p.LogDensity)
	}
	if floats.MinIdx(densities) != 6 {
		t.Errorf("the log densities are %.1f", densities)
	}
}

func TestAlignNamesWhatIsWrong(t *testing.T) {
	frames, _ := usual(5).Shoot()
	blank, three, nine := raster.NewPlane(side, side), 3, 99
	for message, c := range map[string]struct {
		items item.List
		o     align.Options
	}{
		"no images":              {},
		"nothing to align":       {items: listOf([]*raster.Plane{blank, blank})},
		"no channel 3":           {listOf(frames), align.Options{Channel: &three}},
		"only 16":                {listOf(frames), align.Options{Reference: &nine}},
		"cannot be the referenc": {listOf(slices.Insert(slices.Clone(frames), 3, blank)), align.Options{Reference: &three}},
		"the mask is 8 x 8":      {listOf(frames), align.Options{Mask: synth.Scene(8, 0)}},
		"not an image":           {items: item.List{{}, {}}},
	} {
		if _, err := align.Align(t.Context(), c.items, c.o, nil); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("want an error with %q, got %v", message, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := align.Align(ctx, listOf(frames), align.Options{}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run returned %v", err)
	}
}

func TestCopiesAndSingleItemsStayInPlace(t *testing.T) {
	for _, size := range [][2]int{{side, side}, {5, 4}, {300, 9}} {
		picture := synth.Scene(side, 6).Resize(size[0], size[1])
		for _, count := range []int{1, 2, 20} {
			result := aligned(t, listOf(slices.Repeat([]*raster.Plane{picture}, count)), align.Options{})
			within(t, result, slices.Repeat([]group.Transform{group.Identity()}, count), 1e-3)
			if count == 1 && !reflect.DeepEqual(result.MeanBefore[0], picture) {
				t.Errorf("%v: the mean of one image is not that image", size)
			}
		}
	}
}
