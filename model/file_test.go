package model_test

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

// storedItems returns what the models under testdata were fitted to. Never change those files:
// they stand for the models that users have kept.
func storedItems() map[model.Kind]item.List {
	all := map[model.Kind]item.List{model.Ink: sample.Threes()[:3]}
	all[model.Surface], _ = synth.SomeHills(2, 12)
	for i, three := range all[model.Ink] {
		ellipse := bag.Bag{Dim: 2}
		for k := range 40 {
			y, x := math.Sincos(math.Pi * float64(k) / 20)
			ellipse.Data = append(ellipse.Data, (1.5+float64(i))*x, y+0.3*x*x)
		}
		small := func(turn float64) *raster.Image {
			return raster.FromPlanes(raster.Uint8, three.Image.Warp(group.Rotation(turn).About(14, 14), 28, 28, raster.Linear, 0).Gray().Resize(10, 10))
		}
		for kind, it := range map[model.Kind]item.Item{
			model.Points: {Points: bag.FromInk(figure.Style{}.Separate(three.Image).Plane, 32)}, model.Outline: {Points: ellipse},
			model.Pixels: {Image: small(0)}, model.Photo: {Image: small(0)}, model.Clip: {Clip: []*raster.Image{small(0), small(0.3)}},
		} {
			all[kind] = append(all[kind], it)
		}
	}
	return all
}

// storedKinds are those that version 1 has.
var storedKinds = slices.DeleteFunc(model.Kinds(), func(k model.Kind) bool { return k == model.Landmarks })

func stored(t testing.TB, kind model.Kind) (*model.Model, []byte) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "version1", string(kind)+".congeal"))
	if err != nil {
		t.Fatal(err)
	}
	m, err := model.Decode(data)
	if err != nil {
		t.Fatal(kind, err)
	}
	return m, data
}

func TestStoredModelsOpenWholeAndWork(t *testing.T) {
	items := storedItems()
	for _, kind := range storedKinds {
		m, data := stored(t, kind)
		var again bytes.Buffer
		if err := m.Encode(&again); err != nil || !bytes.Equal(again.Bytes(), data) {
			t.Errorf("%s does not survive being read and written: %v", kind, err)
		}
		// The items that made a model spread along its first mode by about its deviation. That of so
		// few is partly the noise of their own fit, which a projection does not repeat.
		var scores []float64
		for _, it := range items[kind] {
			f, err := m.Project(t.Context(), it)
			if err != nil || f.Status != item.OK {
				t.Fatal(kind, f.Status, err)
			}
			if drawn, err := m.Draw(f.Scores); err != nil || drawn.Form() != it.Form() {
				t.Errorf("%s draws %s: %v", kind, drawn.Form(), err)
			}
			scores = append(scores, f.Scores[0]/m.Deviation(0))
		}
		if spread := floats.Norm(scores, 2) / math.Sqrt(float64(len(scores)-1)); math.Abs(spread-1) > 0.45 {
			t.Errorf("%s: its own items score %.2f deviations", kind, scores)
		}
	}
}

// FuzzDecode changes a model and then stores it, so that the checksums do not hide the change.
// The container has a fuzzer of its own.
func FuzzDecode(f *testing.F) {
	items := storedItems()
	for kind := range storedKinds {
		for part := range 9 {
			f.Add(uint8(kind), uint8(part), uint16(part), float64(part*kind-3), part%4 == 3)
		}
		f.Add(uint8(kind), uint8(0), uint16(0), 1e300, false)
	}
	f.Fuzz(func(t *testing.T, which, part uint8, at uint16, value float64, cut bool) {
		kind := storedKinds[int(which)%len(storedKinds)]
		m, _ := stored(t, kind)
		change := func(values []float64) []float64 {
			if cut {
				return values[:int(at)%len(values)]
			}
			values[int(at)%len(values)] = value
			return values
		}
		changes := []func(){
			func() { m.Mean.Data = change(m.Mean.Data) }, func() { m.Modes = change(m.Modes) }, func() { m.Variances = change(m.Variances) },
			func() { m.Spatial, m.Mirror = int(at%5), cut }, func() { m.Kind = storedKinds[int(at)%len(storedKinds)] },
			func() { m.Canvas.W, m.Canvas.Channels, m.Canvas.RGB = int(at%64), int(at/64%5), cut },
		}
		for _, name := range slices.Sorted(maps.Keys(m.Arrays)) {
			changes = append(changes, func() { m.Arrays[name] = change(m.Arrays[name]) })
		}
		changes[int(part)%len(changes)]()
		var file bytes.Buffer
		if m.Encode(&file) != nil {
			return
		}
		if m, err := model.Decode(file.Bytes()); err == nil {
			_, _ = m.Project(t.Context(), items[kind][0]) // it may fail, but neither panic nor hang
			if _, err := m.Draw(nil); err != nil {
				t.Errorf("a model that opened cannot draw its mean: %v", err)
			}
		}
	})
}
