package model_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds/roundstest"
	"github.com/congeal/congeal/sample"
)

// skinDisc is a shaded disc of skin colour, of radius 12, on blue.
func skinDisc(cx, cy float64) item.Item {
	planes := []*raster.Plane{raster.NewPlane(60, 48), raster.NewPlane(60, 48), raster.NewPlane(60, 48)}
	for i := range planes[0].Pix {
		dx, dy, colour := float64(i%60)-cx, float64(i/60)-cy, []float64{30, 60, 200}
		if math.Hypot(dx, dy) < 12 {
			colour = []float64{210 + dx, 150 + dx, 120 + dy}
		}
		for c, plane := range planes {
			plane.Pix[i] = float32(colour[c])
		}
	}
	return item.Item{Image: raster.FromPlanes(raster.Uint8, planes...)}
}

func reopened(t *testing.T, m *model.Model) *model.Model {
	t.Helper()
	var file bytes.Buffer
	if err := m.Encode(&file); err != nil {
		t.Fatal(err)
	}
	m, err := model.Decode(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestExactPhotographsKeepColourRegionAndSize(t *testing.T) {
	items := item.List{skinDisc(20, 20), skinDisc(40, 28), skinDisc(30, 24), skinDisc(24, 30)}
	for size, want := range map[int]float64{0: math.Pi * 144, 30: math.Pi * 36} {
		result, all := mustFit(t, items[1:], model.Options{Exact: true, Photo: model.PhotoOptions{Region: model.SkinRegion, Size: size}})
		m := reopened(t, result.Model)
		if m.Kind != model.Pixels || m.Mean.Dim != 5 || math.Abs(float64(m.Mean.Len())/want-1) > 0.15 {
			t.Fatalf("size %d: %d tuples of %d, as %s", size, m.Mean.Len(), m.Mean.Dim, m.Kind)
		}
		for centre, f := range map[[2]float64]model.Fitted{{40, 28}: all[0], {20, 20}: mustProject(t, m, items[:1])[0]} {
			if got := f.Points.Centroid(); floats.Distance(got[:2], centre[:], 2) > 0.5 || floats.Distance(got[2:], []float64{210, 150, 120}, 2) > 15 {
				t.Errorf("size %d: the mean tuple of the disc at %v is %.1f", size, centre, got)
			}
		}
		drawn, err := m.Draw(nil)
		if err != nil || !drawn.Image.RGB || math.Abs(float64(drawn.Image.Channel(0).Bilinear(31, 27))-210) > 8 {
			t.Errorf("size %d: the mean is drawn without its skin: %v", size, err)
		}
	}
}

func TestExactClipsAreBagsOfTheirOwnVoxels(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var items item.List
	for range 4 {
		items = append(items, item.Item{Clip: []*raster.Image{spots(r, false, 10, 0), spots(r, false, 10, 0.15), spots(r, false, 10, 0.3)}})
	}
	result, all := mustFit(t, items, model.Options{Exact: true})
	m, seen := reopened(t, result.Model), map[[3]float64]bool{}
	for p := range slices.Chunk(all[1].Points.Data, 4) {
		if seen[[3]float64(p)] = true; float64(items[1].Clip[int(p[2])].Gray().Pix[int(p[1])*10+int(p[0])]) != p[3] {
			t.Fatalf("%v is no (x, y, t, intensity) of the clip", p)
		}
	}
	drawn, err := m.DrawTuples(mustProject(t, m, items[1:2])[0].Aligned)
	if err != nil || len(seen) != 300 || len(drawn.Clip) != 3 {
		t.Fatalf("%d voxels, %d frames drawn, %v", len(seen), len(drawn.Clip), err)
	}
	for f, frame := range drawn.Clip {
		gap := func(own *raster.Image) (sum float64) {
			for i, v := range own.Gray().Pix {
				sum += math.Abs(float64(v - frame.Gray().Pix[i]))
			}
			return sum
		}
		if gap(items[1].Clip[f]) > gap(items[1].Clip[(f+1)%3])/2 {
			t.Errorf("frame %d is drawn unlike itself", f)
		}
	}
}

// Rings whose points are turned along them look alike, so only landmarks can tell how they correspond.
func TestLandmarksPinPlainBags(t *testing.T) {
	const n = 48
	var items item.List
	known := map[int]bag.Bag{}
	for i := range 6 {
		ring := bag.New(n, 2)
		for j := range n {
			y, x := math.Sincos(2*math.Pi*float64(j)/n + 0.12*float64(i))
			copy(ring.At(j), []float64{x, y})
		}
		items, known[i] = append(items, item.Item{Points: ring}), ring.Select([]int32{0, 8, 16, 24, 32, 40})
	}
	known[3].Data[0] = math.NaN()
	for _, solver := range []model.Solver{model.Auction, model.Sinkhorn, model.SMO} {
		_, all := mustFit(t, items, model.Options{Exact: true, Pose: group.None, Solver: solver, Landmarks: known, Engine: roundstest.Engine{}})
		own := make([]int32, n)
		for j := range own {
			own[j] = int32(j)
		}
		want := trueRows(all[0].Points, items[0].Points, own)
		for i, f := range all {
			for j, got := range trueRows(f.Points, items[i].Points, own) {
				allowed := int32(1)
				if want[j]%8 == 0 && (i != 3 || want[j] != 0) {
					allowed = 0
				}
				if gap := (got - want[j] + n) % n; got < 0 || min(gap, n-gap) > allowed {
					t.Errorf("%s: row %d holds point %d of item %d, and point %d of item 0", solver, j, got, i, want[j])
				}
			}
		}
	}
}

func TestGivenRegularisersGiveThePapersObjective(t *testing.T) {
	const e1, e2 = 1, 0.5
	result, _ := mustFit(t, sample.Threes()[:12], model.Options{Modes: 6, Points: 40, E1: e1, E2: e2})
	m, last := result.Model, result.History[len(result.History)-1]
	biased := 11.0 / 12
	want := biased * (e2*m.TotalVariance + (m.TotalVariance-floats.Sum(m.Variances))/e1)
	for _, variance := range m.Variances {
		want += math.Log1p(biased * variance / e1)
	}
	if last.Regularisation != e1 || math.Abs(last.Objective/want-1) > 1e-3 {
		t.Errorf("ended at %v with e1 = %v, not at %v", last.Objective, last.Regularisation, want)
	}
}

func TestLambdaActsOnSMO(t *testing.T) {
	objective := func(lambda float64) float64 {
		result, _ := mustFit(t, sample.Threes()[:5], model.Options{Solver: model.SMO, Points: 30, Criterion: model.MeanCriterion, Lambda: lambda})
		return result.History[0].Objective
	}
	if usual, hasty := objective(0), objective(100); usual != objective(0.02) || hasty == usual {
		t.Errorf("the first objective is %v, and %v under a large penalty", usual, hasty)
	}
}

func TestStrayPointsAreLeftOutAndFlagged(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	items := population(lobes).ordinary(r, 10)
	_, clean := mustFit(t, items, model.Options{Kind: model.Points})
	items[4].Points.Data = append(items[4].Points.Data, 9, -7, -20, 3)
	result, all := mustFit(t, items, model.Options{Kind: model.Points})
	for _, f := range []model.Fitted{all[4], mustProject(t, result.Model, items[4:5])[0]} {
		if f.Strays != 2 || !slices.Equal(f.Flags, []model.Flag{model.Strays}) || math.Abs(f.Size/clean[4].Size-1) > 1e-9 {
			t.Errorf("%d strays, flags %v, size %v for %v", f.Strays, f.Flags, f.Size, clean[4].Size)
		}
	}
}
