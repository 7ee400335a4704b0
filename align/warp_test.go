package align_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds/roundstest"
	"github.com/congeal/congeal/warp"
)

// A tissue is a movie of one scene that bends.
type tissue struct {
	extent              raster.Extent
	count               int
	size, wobble, noise float64
	flashing            float64 // the deviation of the logarithm of a patchy light, which is new in each frame
}

var soft = tissue{extent: raster.NewExtent(80, 72, 1), count: 12, size: 0.8, wobble: 0.3, noise: 0.15}

func (s tissue) film(seed uint64) (items item.List, truth []synth.Bend) {
	random := rand.New(rand.NewPCG(seed, 5))
	scene := slices.Concat(synth.NewWaves(random, 10, [3]float64{0.15, 0.15, 0.15}), synth.NewWaves(random, 12, [3]float64{0.45, 0.45, 0.45}))
	for range s.count {
		bend, light := synth.NewBend(random, s.extent, s.size, s.wobble), synth.NewWaves(random, 6, [3]float64{0.08, 0.08})
		g := bend.Render(random, s.extent, func(p [3]float64) float64 {
			if s.flashing == 0 {
				return 5 + scene.At(p)
			}
			return (5 + scene.At(p)) * math.Exp(s.flashing*light.At(p))
		}, s.noise)
		m := raster.NewImage(raster.Layout{W: g.W, H: g.H, Slices: g.D, Type: raster.Float32})
		for z := range g.D {
			m.SetPlane(z, g.Slice(z))
		}
		items, truth = append(items, item.Item{Image: m}), append(truth, bend)
	}
	return items, truth
}

func warpsOf(t testing.TB, r *align.Result) []warp.Transform {
	t.Helper()
	all := make([]warp.Transform, len(r.Items))
	for i, p := range r.Items {
		if all[i].Matrix = p.Transform; p.Status != item.OK {
			t.Fatalf("item %d is %s", i, p.Status)
		}
		if r.Warps != nil {
			all[i].Field, _ = r.Warps(i)
		}
	}
	return all
}

// scatter returns how far apart the items put inner points of the frame in the scene, and how far the items' mean puts them from themselves.
func scatter(e raster.Extent, found []warp.Transform, truth []synth.Bend) (apart, drift float64) {
	var points float64
	for i := 0; i < e.Len(); i += 53 {
		p, n := synth.Index(e, i), float64(len(found))
		if min(p[0], p[1], float64(e.W)-p[0], float64(e.H)-p[1]) < 7 || e.D > 1 && min(p[2], float64(e.D)-p[2]) < 4 {
			continue
		}
		for axis := range 3 {
			var sum, squares, mean float64
			for k, move := range found {
				v := truth[k].Apply(move.Apply(p))[axis]
				sum, squares, mean = sum+v, squares+v*v, mean+move.Apply(p)[axis]/n
			}
			apart, drift = apart+squares/n-sum*sum/n/n, max(drift, math.Abs(mean-p[axis]))
		}
		points++
	}
	return math.Sqrt(apart / points), drift
}

func TestWarpsUndoBending(t *testing.T) {
	flashing, volume := soft, tissue{extent: raster.NewExtent(36, 32, 20), count: 5, size: 0.5, noise: 0.15}
	flashing.flashing = 0.2
	for name, c := range map[string]struct {
		tissue
		most        float64
		correlation bool
	}{"raster scan": {soft, 0.1, false}, "changing light": {flashing, 0.2, true}, "volumes": {volume, 0.1, false}} {
		items, truth := c.film(1)
		r := aligned(t, items, align.Options{Warp: true})
		apart, drift := scatter(c.extent, warpsOf(t, r), truth)
		t.Logf("%s: %.3f px apart, from %.2f px of bending", name, apart, r.Warping.Bending)
		if !(apart < c.most) || drift > 0.1 || c.correlation && !r.Warping.LocalCorrelation {
			t.Errorf("%s: %.3f px apart and %.3f from the mean, %+v", name, apart, drift, r.Warping)
		}
		if said := r.Items[1].Uncertainty; said < apart/2 || said > 4*apart {
			t.Errorf("%s: the uncertainty is %.3f px, and the error %.3f", name, said, apart)
		}
		_, moved := applyAll(t, items, r.Transforms(), align.ApplyOptions{}.For(r.Table(items)))
		mean, sum := r.Mean(), float32(0)
		for _, it := range moved {
			sum += it.Image.Plane(mean.Slices/2).At(20, 15) / float32(len(moved))
		}
		if got := mean.Plane(mean.Slices/2).At(20, 15); math.Abs(float64(got-sum)) > 1e-3 {
			t.Errorf("%s: the mean is %v, and that of the aligned items %v", name, got, sum)
		}
	}
}

func TestAStiffSceneGetsNoWarps(t *testing.T) {
	stiff := soft
	stiff.size, stiff.wobble = 0, 0
	items, _ := stiff.film(2)
	if r := aligned(t, items, align.Options{Warp: true}); r.Warps != nil || r.Warping.Bending != 0 || r.MeanAfter == nil {
		t.Errorf("got %+v", r.Warping)
	}
	for _, same := range []item.List{items[:1], {items[0], items[0], items[0]}} {
		if r := aligned(t, same, align.Options{Warp: true}); r.Warps != nil {
			t.Errorf("%d copies of one item have %+v", len(same), r.Warping)
		}
	}
	for i, it := range items { // as another program leaves the frames that it has aligned
		clear(it.Image.Data[:4*it.Image.W*(i%6)])
	}
	if apart, _ := scatter(stiff.extent, warpsOf(t, aligned(t, items, align.Options{Warp: true})), make([]synth.Bend, len(items))); apart > 0.05 {
		t.Errorf("padded frames are %.3f px apart", apart)
	}
}

func TestWarpsKeepAReferenceAndHeedAMask(t *testing.T) {
	items, truth := soft.film(3)
	mask, random := raster.NewPlane(soft.extent.W, soft.extent.H), rand.New(rand.NewPCG(1, 1))
	for i := range mask.Pix {
		if mask.Pix[i] = 1; i%mask.W < 5 {
			mask.Pix[i] = 0
			for _, it := range items {
				raster.Float32.Put(it.Image.Data[4*i:], 20*random.Float64())
			}
		}
	}
	items = append(items, item.Item{Image: raster.NewImage(items[0].Image.Layout)})
	r := aligned(t, items, align.Options{Warp: true, Reference: new(4), Mask: mask})
	if f, _ := r.Warps(soft.count); f != nil || r.Items[soft.count].Status == item.OK {
		t.Error("the blank frame was warped")
	}
	r.Items = r.Items[:soft.count]
	found := warpsOf(t, r)
	if apart, _ := scatter(soft.extent, found, truth); apart > 0.16 || found[4] != (warp.Transform{Matrix: group.Identity()}) {
		t.Errorf("%.3f px apart, and the reference has %v", apart, found[4])
	}
}

func TestLaterItemsAreWarpedOntoAModel(t *testing.T) {
	items, truth := soft.film(4)
	first := aligned(t, items[:9], align.Options{Warp: true, Reference: new(0)})
	var stored bytes.Buffer
	if err := first.Model.Encode(&stored); err != nil {
		t.Fatal(err)
	}
	model, err := align.DecodeModel(stored.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	later := aligned(t, items[9:], align.Options{Warp: true, Model: model})
	if apart, _ := scatter(soft.extent, slices.Concat(warpsOf(t, first)[:3], warpsOf(t, later)), slices.Concat(truth[:3], truth[9:])); apart > 0.16 {
		t.Errorf("%.3f px apart", apart)
	}
	if r := aligned(t, items[9:], align.Options{Model: model}); r.Warps != nil {
		t.Error("items were warped unasked")
	}
	_, err = align.Align(t.Context(), items, align.Options{Warp: true, Model: aligned(t, items[:3], align.Options{}).Model}, nil)
	if err == nil || !strings.Contains(err.Error(), "made without warps") {
		t.Errorf("got %v", err)
	}
}

func TestWarpsDoNotDependOnTheEngine(t *testing.T) {
	small := soft
	small.count = 5
	items, _ := small.film(5)
	want := warpsOf(t, aligned(t, items, align.Options{Warp: true}))
	if got := warpsOf(t, aligned(t, items, align.Options{Warp: true, Engine: roundstest.Engine{}})); !reflect.DeepEqual(got, want) {
		t.Error("the warps differ")
	}
}

func TestFieldsCropsAndLabelsAgreeWithTheWarps(t *testing.T) {
	random, frame := rand.New(rand.NewPCG(6, 7)), raster.Geometry{W: 20, H: 18, D: 12, ToWorld: group.Shift(5, -3, 2).Mul(group.Planar(-2, 0, 0, 0, -1, 0))}
	own := raster.Geometry{W: 22, H: 17, D: 13, ToWorld: group.Rotation(0.3).Mul(group.Scale(1.5, 3))}
	move := warp.Transform{Matrix: group.Shift(0.7, -0.4, 0.6), Field: warp.NewField(warp.NewLattice(frame.Size(), [3]float64{8, 8, 8}))}
	for k := range move.Field.Knots {
		move.Field.Knots[k] = 2*random.Float32() - 1
	}
	matrices := []group.Transform{move.Matrix, move.Matrix}
	o := align.ApplyOptions{Frame: frame, Sizes: []raster.Geometry{own, own}, Warps: func(int) (*warp.Field, error) { return move.Field, nil }}
	at := func(m *raster.Image, channel int, p [3]float64) float64 {
		return float64(m.Plane(int(p[2])*m.Channels+channel).At(int(p[0]), int(p[1])))
	}
	mapping, err := align.NewMapping(matrices, o)
	if err != nil {
		t.Fatal(err)
	}
	field, jacobian, err := mapping.Displacement(1)
	p := [3]float64{9, 7, 5}
	for axis, want := range own.ToWorld.Apply(move.Apply(p)) {
		if got := frame.ToWorld.Apply(p)[axis] + at(field, axis, p); err != nil || math.Abs(got-want) > 1e-4 {
			t.Errorf("the field leads to %v along axis %d, want %v; %v", got, axis, want, err)
		}
	}
	if got, want := at(jacobian, 0, p), move.Det(p)*own.ToWorld.Det()/frame.ToWorld.Det(); math.Abs(got/want-1) > 0.01 {
		t.Errorf("the Jacobian is %v, want %v", got, want)
	}

	labels := raster.NewImage(raster.Layout{W: frame.W, H: frame.H, Slices: frame.D})
	for i := range labels.Data {
		labels.Data[i] = byte(1 + i%frame.W/10)
	}
	o.Inverse = true
	_, subjects := applyAll(t, item.Images(labels), matrices, o)
	if m := subjects[0].Image; m.Geometry() != own || at(m, 0, move.Apply([3]float64{7, 7, 5})) != 1 || at(m, 0, move.Apply([3]float64{13, 7, 5})) != 2 {
		t.Errorf("the labels came to %v", m.Geometry())
	}

	o.Inverse, o.Crop = false, true
	full := raster.NewImage(subjects[0].Image.Layout)
	full.Data = bytes.Repeat([]byte{9}, len(full.Data))
	o.Fill = new(0.0)
	_, cropped := applyAll(t, item.Images(full, full), matrices, o)
	if m := cropped[0].Image; bytes.Contains(m.Data, []byte{0}) || m.W < 17 || m.H < 14 || m.Slices < 10 || m.ToWorld == frame.ToWorld {
		t.Errorf("the crop is %+v", m.Geometry())
	}
}

func BenchmarkWarp(b *testing.B) {
	for _, s := range []tissue{
		{extent: raster.NewExtent(256, 256, 1), count: 32, size: 1, wobble: 0.4, noise: 0.3},
		{extent: raster.NewExtent(64, 64, 48), count: 8, size: 1, noise: 0.3},
	} {
		b.Run(fmt.Sprintf("%d of %dx%dx%d", s.count, s.extent.W, s.extent.H, s.extent.D), func(b *testing.B) {
			items, _ := s.film(1)
			for b.Loop() {
				aligned(b, items, align.Options{Warp: true, SkipMeans: true})
			}
		})
	}
}
