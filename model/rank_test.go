package model_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

// A population makes items that vary in a few ways. An intruder has a bulge that no other has.
type population func(r *rand.Rand, intruder bool) item.Item

func lobes(r *rand.Rand, intruder bool) item.Item {
	curve, a, b := bag.Bag{Dim: 2}, 0.3+0.05*r.NormFloat64(), 0.15+0.03*r.NormFloat64()
	for k := range 60 {
		angle := math.Pi * float64(k) / 30
		radius := 1 + a*math.Cos(2*angle) + b*math.Cos(3*angle+0.5) + 0.004*r.NormFloat64()
		if intruder {
			radius += 0.5 * math.Exp(8*(math.Cos(angle-2)-1))
		}
		curve.Data = append(curve.Data, radius*math.Cos(angle), radius*math.Sin(angle))
	}
	return item.Item{Points: curve}
}

func strokes(r *rand.Rand, intruder bool) item.Item {
	ink := lobes(r, intruder).Points.Moved(group.Shift(20, 20).Mul(group.Scale(10, 2)), 2).DrawInk(40, 40)
	return item.Item{Image: raster.FromPlanes(raster.Float32, ink)}
}

func hills(r *rand.Rand, intruder bool) item.Item {
	m, _ := synth.Hills(16, 0.3*r.NormFloat64())
	for i, v := range m.Vertices {
		if m.Vertices[i][2] += 0.003 * r.NormFloat64(); intruder {
			m.Vertices[i][2] += 0.5 * math.Exp(-10*math.Pow(math.Hypot(v[0]+0.7, v[1]-0.6), 2))
		}
	}
	return item.Item{Mesh: m}
}

// spots are tinted blobs on a shaded ground, side pixels square.
func spots(r *rand.Rand, intruder bool, side int, drift float64) *raster.Image {
	centres := [][2]float64{{0.3 + drift + 0.03*r.NormFloat64(), 0.3}, {0.7, 0.4 + 0.03*r.NormFloat64()}}
	if intruder {
		centres = append(centres, [2]float64{0.4, 0.75})
	}
	p := raster.NewPlane(side, side)
	for i := range p.Pix {
		x, y := float64(i%side)/float64(side), float64(i/side)/float64(side)
		v := 40 + 50*x + 20*y + 2*r.NormFloat64()
		for _, c := range centres {
			v += 120 * math.Exp(-40*math.Pow(math.Hypot(x-c[0], y-c[1]), 2))
		}
		p.Pix[i] = float32(v)
	}
	return raster.FromPlanes(raster.Uint8, p)
}

func stills(side int) population {
	return func(r *rand.Rand, intruder bool) item.Item { return item.Item{Image: spots(r, intruder, side, 0)} }
}

func clips(r *rand.Rand, intruder bool) item.Item {
	return item.Item{Clip: []*raster.Image{spots(r, intruder, 16, 0), spots(r, intruder, 16, 0.1)}}
}

var populations = map[model.Kind]population{
	model.Points: lobes, model.Outline: lobes, model.Ink: strokes, model.Surface: hills,
	model.Pixels: stills(10), model.Photo: stills(20), model.Clip: clips,
}

func (p population) ordinary(r *rand.Rand, count int) (items item.List) {
	for range count {
		items = append(items, p(r, false))
	}
	return items
}

func smallOptions(kind model.Kind) model.Options {
	return model.Options{Kind: kind, Points: map[model.Kind]int{model.Ink: 100, model.Outline: 60, model.Surface: 150}[kind]}
}

func mustProject(t testing.TB, m *model.Model, items item.List) (all []model.Fitted) {
	t.Helper()
	result, err := m.ProjectAll(t.Context(), items, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := range items {
		f, _ := result.Item(i)
		all = append(all, f)
	}
	return all
}

func countFlagged(all []model.Fitted) (count int) {
	for _, f := range all {
		count += min(len(f.Flags), 1)
	}
	return count
}

func TestIntrudersStandOutAndOrdinaryItemsDoNot(t *testing.T) {
	alarms, ordinary := 0, 0
	for kind, population := range populations {
		r := rand.New(rand.NewPCG(3, 4))
		_, all := mustFit(t, append(population.ordinary(r, 19), population(r, true)), smallOptions(kind))
		if !slices.Contains(all[19].Flags, model.Odd) || slices.ContainsFunc(all[:19], func(f model.Fitted) bool { return f.Oddness >= all[19].Oddness }) {
			t.Errorf("%s: the intruder has rank %.3f and oddness %.1f", kind, all[19].Rank, all[19].Oddness)
		}
		alarms += countFlagged(all[:19])
		if testing.Short() {
			continue
		}
		result, all := mustFit(t, population.ordinary(r, 16), smallOptions(kind))
		unseen := mustProject(t, result.Model, append(population.ordinary(r, 25), population(r, true)))
		if !slices.Contains(unseen[25].Flags, model.Odd) {
			t.Errorf("%s: a projected intruder has rank %.3f", kind, unseen[25].Rank)
		}
		alarms, ordinary = alarms+countFlagged(all)+countFlagged(unseen[:25]), ordinary+41
	}
	ordinary += 19 * len(populations)
	if t.Logf("%d false alarms among %d ordinary items", alarms, ordinary); alarms > ordinary/25 {
		t.Error("too many")
	}
}

func digitsOf(label int) (items item.List) {
	digits, labels := sample.Digits()
	for i := range labels {
		if labels[i] == label {
			items = append(items, digits[i])
		}
	}
	return items
}

func TestOtherDigitsAmongThrees(t *testing.T) {
	result, all := mustFit(t, append(slices.Clone(sample.Threes()), digitsOf(0)[0], digitsOf(4)[0]), model.Options{})
	for i, f := range all[100:] {
		if odder := slices.DeleteFunc(slices.Clone(all[:100]), func(g model.Fitted) bool { return g.Oddness < f.Oddness }); len(odder) > 1 {
			t.Errorf("%d threes are odder than intruder %d, of rank %.3f", len(odder), i, f.Rank)
		}
	}
	for label, want := range map[int]bool{1: true, 8: true, 3: false} {
		var tally model.Tally
		for _, f := range mustProject(t, result.Model, digitsOf(label)) {
			tally.Add(f)
		}
		if tally.Unlike() != want {
			t.Errorf("of the %ds, %d in %d rank high", label, tally.High, tally.Ranked)
		}
	}
}

func TestSmallModelsSaySoAndLargerOnesKeepTheirRanks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for count := 2; count <= model.FewestToRank+1; count++ {
		items := population(lobes).ordinary(r, count)
		result, all := mustFit(t, items, smallOptions(model.Points))
		m := reopened(t, result.Model)
		own, can := mustProject(t, m, items), count >= model.FewestToRank
		if m.CanRank() != can || math.IsNaN(all[0].Rank) == can || countFlagged(own) > 0 || own[0].Oddness != mustProject(t, result.Model, items[:1])[0].Oddness {
			t.Errorf("%d items: rank %v, and %d of its own items are flagged", count, all[0].Rank, countFlagged(own))
		}
	}
}

func TestOtherUnitsAreFlagged(t *testing.T) {
	for _, factor := range []float64{70, 1 / 2.54} {
		items := population(lobes).ordinary(rand.New(rand.NewPCG(1, 1)), 5)
		items[2].Points = items[2].Points.Moved(group.Scale(factor, 2), 2)
		result, all := mustFit(t, items, model.Options{})
		for _, found := range [][]model.Fitted{all, mustProject(t, result.Model, items)} {
			if f := found[2]; countFlagged(found) != 1 || !slices.Equal(f.Flags, []model.Flag{model.OddSize}) || math.Abs(f.SizeRatio/factor-1) > 0.1 {
				t.Errorf("%d are flagged; the one of %g times the size has %v and the ratio %g", countFlagged(found), factor, f.Flags, f.SizeRatio)
			}
		}
	}
}
