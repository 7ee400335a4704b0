package model_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds/roundstest"
	"github.com/congeal/congeal/sample"
)

// bentClouds returns shuffled copies of one lopsided cloud, each bent by its own
// amount and then moved, and for each the true order of its points.
func bentClouds(count, dim int, move func(r *rand.Rand) group.Transform) (item.List, [][]int32) {
	r := rand.New(rand.NewPCG(5, uint64(dim)))
	base := bag.New(60, dim)
	for i := range base.Data {
		base.Data[i] = math.Pow(r.Float64(), 2) * float64(10-3*(i%dim))
	}
	var items item.List
	var orders [][]int32
	for range count {
		bent, bend, order := base.Clone(), 0.01*r.NormFloat64(), make([]int32, base.Len())
		for j, at := range r.Perm(base.Len()) {
			bent.At(j)[1] += bend * bent.At(j)[0] * bent.At(j)[0]
			order[j] = int32(at)
		}
		items, orders = append(items, item.Item{Points: bent.Moved(move(r), dim).Select(order)}), append(orders, order)
	}
	return items, orders
}

func unmoved(*rand.Rand) group.Transform { return group.Identity() }

func mustFit(t testing.TB, items item.Collection, o model.Options) (*model.Result, []model.Fitted) {
	t.Helper()
	result, err := model.Fit(t.Context(), items, o)
	if err != nil {
		t.Fatal(err)
	}
	all := make([]model.Fitted, result.Len())
	for i := range all {
		if all[i], err = result.Item(i); err != nil {
			t.Fatal(err)
		}
	}
	return result, all
}

// trueRows returns which point of the unshuffled cloud is in each row, or -1 for a stranger.
func trueRows(found, input bag.Bag, order []int32) (rows []int32) {
	for row := range slices.Chunk(found.Data, found.Dim) {
		at := slices.IndexFunc(slices.Collect(slices.Chunk(input.Data, input.Dim)), func(p []float64) bool { return slices.Equal(p, row) })
		if rows = append(rows, -1); at >= 0 {
			rows[len(rows)-1] = order[at]
		}
	}
	return rows
}

func TestFitRecoversAKnownCorrespondence(t *testing.T) {
	shifted := func(r *rand.Rand) group.Transform { return group.Shift(50*r.Float64(), 50*r.Float64()) }
	rigid := func(r *rand.Rand) group.Transform { return shifted(r).Mul(group.Rotation(r.Float64() * 2 * math.Pi)) }
	for pose, move := range map[group.Family]func(*rand.Rand) group.Transform{
		group.None:        unmoved,
		group.Translation: shifted,
		group.Rigid:       rigid,
		group.Similarity:  func(r *rand.Rand) group.Transform { return group.Scale(0.5+r.Float64(), 3).Mul(rigid(r)) },
		group.Affine: func(r *rand.Rand) group.Transform {
			return shifted(r).Mul(group.Planar(1+r.Float64()/3, r.Float64()/3, 0, 0, 1, 0))
		},
	} {
		for _, dim := range []int{2, 3} {
			items, orders := bentClouds(12, dim, move)
			result, all := mustFit(t, items[1:], model.Options{Pose: pose, Exact: true})
			stranger, err := result.Model.Project(t.Context(), items[0])
			if err != nil {
				t.Fatal(err)
			}
			want, wrong := trueRows(stranger.Points, items[0].Points, orders[0]), 0
			for i, f := range all {
				for j, row := range trueRows(f.Points, items[i+1].Points, orders[i+1]) {
					if row != want[j] || row < 0 {
						wrong++
					}
				}
				if !floats.EqualApprox(f.Aligned.Moved(f.Pose, dim).Data, f.Points.Data, 1e-9) {
					t.Errorf("%s in %d-D: the pose of item %d does not take Aligned to Points", pose, dim, i)
				}
			}
			if share := result.Model.Variances[0] / result.Model.TotalVariance; wrong > 30 || share < 0.8 {
				t.Errorf("%s in %d-D: %d of 660 points are out of place, and the first mode explains %.2f", pose, dim, wrong, share)
			}
		}
	}
}

func TestObjectiveNeverRisesAndIsJebaras(t *testing.T) {
	for _, criterion := range []model.Criterion{model.MeanCriterion, model.SubspaceCriterion} {
		result, all := mustFit(t, sample.Threes()[:40], model.Options{Criterion: criterion, Modes: 5, Points: 48})
		for i, step := range result.History[1:] {
			if before := result.History[i]; before.Regularisation == step.Regularisation && step.Objective > before.Objective*(1+1e-9) {
				t.Errorf("%s: round %d rises from %v to %v", criterion, i+1, before.Objective, step.Objective)
			}
		}
		rows := mat.NewDense(len(all), 96, nil)
		for i, f := range all {
			rows.SetRow(i, f.Aligned.Data)
		}
		var oracle stat.PC
		oracle.PrincipalComponents(rows, nil)
		variances, last := oracle.VarsTo(nil), result.History[len(result.History)-1]
		if !floats.EqualApprox(result.Model.Variances, variances[:5], 1e-4) {
			t.Errorf("%s: variances %v, and gonum finds %v", criterion, result.Model.Variances, variances[:5])
		}
		floats.Scale(39.0/40, variances)
		want := floats.Sum(variances)
		if e1 := last.Regularisation; e1 > 0 {
			want = (0.01*want + floats.Sum(variances[5:])) / e1
			for _, variance := range variances[:5] {
				want += math.Log1p(variance / e1)
			}
		}
		if math.Abs(last.Objective/want-1) > 1e-3 || !strings.HasPrefix(result.Stopped, "converged") {
			t.Errorf("%s: ended at %v, not %v: %s", criterion, last.Objective, want, result.Stopped)
		}
	}
}

func TestSubspaceCriterionIsMoreCompact(t *testing.T) {
	left := func(criterion model.Criterion) float64 {
		result, _ := mustFit(t, sample.Threes()[:20], model.Options{Criterion: criterion, Modes: 10, Points: 70, Pose: group.None})
		return result.Model.TotalVariance - floats.Sum(result.Model.Variances)
	}
	if ratio := left(model.SubspaceCriterion) / left(model.MeanCriterion); ratio > 0.7 {
		t.Errorf("the subspace criterion leaves %.2f of the mean's error", ratio)
	}
}

func TestBagFitDependsOnNeitherThreadsNorEngine(t *testing.T) {
	clouds, _ := bentClouds(10, 3, unmoved)
	for _, items := range []item.List{sample.Threes()[:8], clouds} {
		o := model.Options{Points: 40}
		_, want := mustFit(t, items, o)
		threads := runtime.GOMAXPROCS(5)
		_, threaded := mustFit(t, items, o)
		runtime.GOMAXPROCS(threads)
		o.Engine = roundstest.Engine{}
		if _, stored := mustFit(t, items, o); !reflect.DeepEqual(threaded, want) || !reflect.DeepEqual(stored, want) {
			t.Errorf("results differ on %s", items[0].Form())
		}
	}
}

func TestBagFitDependsOnNoUnit(t *testing.T) {
	items, _ := bentClouds(12, 2, unmoved)
	_, want := mustFit(t, items, model.Options{Exact: true})
	for i := range items {
		items[i].Points = items[i].Points.Moved(group.Scale(0x1p-30, 2), 2)
	}
	_, got := mustFit(t, items, model.Options{Exact: true})
	for i, f := range got {
		if math.Abs(f.Scores[0]*0x1p30-want[i].Scores[0]) > 1e-6 {
			t.Errorf("item %d scores %v, and %v in other units", i, want[i].Scores[0], f.Scores[0]*0x1p30)
		}
	}
}

func TestIdenticalItemsAndRepeatedPointsWork(t *testing.T) {
	repeated := bag.Bag{Dim: 2, Data: []float64{0, 0, 0, 0, 1, 0, 1, 0, 0, 2, 5, 3}}
	for name, items := range map[string]item.List{
		"repeated points": item.Bags(repeated, repeated.Select([]int32{5, 0, 4, 1, 3, 2}), repeated),
		"one place":       item.Bags(bag.New(9, 3), bag.New(9, 3)),
		"one point":       item.Bags(bag.Bag{Dim: 2, Data: []float64{1, 2}}, bag.Bag{Dim: 2, Data: []float64{3, 4}}),
		"one image":       slices.Repeat(sample.Threes()[:1], 5),
	} {
		result, all := mustFit(t, items, model.Options{})
		again, err := result.Model.Project(t.Context(), items[0])
		if err != nil || result.Model.Rank() != 0 || all[1].Status != item.OK || !(all[1].Error < 1e-20) || !(again.Error < 1e-20) {
			t.Errorf("%s: %d modes, errors %v and %v, %v", name, result.Model.Rank(), all[1].Error, again.Error, err)
		}
	}
}

// withSkipped is a collection whose item 1 cannot be read.
type withSkipped struct{ item.List }

func (c withSkipped) Item(i int) (item.Item, error) {
	if i == 1 {
		return item.Item{}, fmt.Errorf("cut off: %w", item.ErrSkipped)
	}
	return c.List.Item(i)
}

func TestBadImagesKeepTheirPlaces(t *testing.T) {
	items := slices.Clone(sample.Threes()[:8])
	items[4] = item.Item{Image: raster.NewImage(raster.Layout{W: 28, H: 28})}
	_, all := mustFit(t, withSkipped{items}, model.Options{Points: 30})
	for i, f := range all {
		want := cmp.Or(map[int]item.Status{1: item.Unreadable, 4: item.Blank}[i], item.OK)
		if f.Status != want || f.Points.Len() != 30 || math.IsNaN(f.Scores[0]) != (want != item.OK) {
			t.Errorf("item %d is %s with scores %v", i, f.Status, f.Scores)
		}
	}
}

func TestFitNamesWhatIsWrong(t *testing.T) {
	clouds, _ := bentClouds(100, 2, unmoved)
	with := func(b bag.Bag) item.List { return slices.Replace(slices.Clone(clouds), 50, 51, item.Item{Points: b}) }
	for want, items := range map[string]item.List{
		"the input has 0":                     nil,
		"the input has 1":                     clouds[:1],
		"#50 is empty":                        with(bag.Bag{}),
		"#50 is a 3-D point set":              with(bag.New(60, 3)),
		"#50: point 1 has the coordinate NaN": with(bag.Bag{Dim: 2, Data: []float64{0, 0, 1, math.NaN()}}),
		"#50: it has 59 points":               with(bag.New(59, 2)),
		"#1 is an image":                      {clouds[0], sample.Threes()[0]},
	} {
		if _, err := model.Fit(t.Context(), items, model.Options{Exact: true}); !strings.Contains(cmp.Or(err, errors.New("")).Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestProjectionRanksOtherDigitsAsOdd(t *testing.T) {
	result, _ := mustFit(t, sample.Threes()[:80], model.Options{Points: 64})
	digits, labels := sample.Digits()
	var others item.List
	for i, label := range labels {
		if label == 0 || label == 4 || label == 6 {
			others = append(others, digits[i])
		}
	}
	meanRank := func(items item.List) (rank float64) {
		projected, err := result.Model.ProjectAll(t.Context(), items, nil)
		if err != nil {
			t.Fatal(err)
		}
		for i := range items {
			f, _ := projected.Item(i)
			rank += f.Rank / float64(len(items))
		}
		return rank
	}
	if threes, odd := meanRank(sample.Threes()[80:]), meanRank(others[:30]); threes < 0.25 || threes > 0.75 || odd < 0.85 {
		t.Errorf("unseen threes rank %.2f on average, and other digits %.2f", threes, odd)
	}
}

// Large bags are ordered and projected thinned first, which must lose none of their tuples nor what they share.
func TestLargeBagsGoFromCoarseToFine(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	base, own := bag.New(1100, 2), make([]int32, 1100)
	for i := range base.Data {
		base.Data[i], own[i/2] = r.Float64()*float64(10-4*(i%2)), int32(i/2)
	}
	var items item.List
	for i := range 7 {
		bent := base.Clone()
		for p := range slices.Chunk(bent.Data, 2) {
			p[1] += 0.004 * float64((i+3)%7) * p[0] * p[0]
		}
		items = append(items, item.Item{Points: bent})
	}
	o := model.Options{Exact: true, Pose: group.None, Modes: 1}
	result, all := mustFit(t, items[1:], o)
	for i, f := range append(mustProject(t, result.Model, items[:1]), all...) {
		if !slices.Equal(slices.Sorted(slices.Values(trueRows(f.Points, items[i].Points, own))), own) {
			t.Errorf("item %d lost its own tuples", i)
		}
		if spacing := 60.0 / 1100; f.Error > spacing/2 {
			t.Errorf("item %d has the error %g, and its points' squared spacing is %g", i, f.Error, spacing)
		}
	}
	o.Engine = roundstest.Engine{}
	if stored, _ := mustFit(t, items[1:], o); !slices.Equal(stored.Model.Modes, result.Model.Modes) || result.History[0].Stage != "thinned mean" {
		t.Errorf("the fit changes when its state is stored, or began with %q", result.History[0].Stage)
	}
}

// Transport absorbs most of a filled shape's turn, which must not be left over as a mode.
func TestFilledShapesAreTurnedAllTheWay(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var items item.List
	var turns, found []float64
	for range 10 {
		turns = append(turns, 0.6*r.Float64()-0.3)
		curve := lobes(r, false).Points.Moved(group.Shift(40, 40).Mul(group.Rotation(turns[len(turns)-1])).Mul(group.Scale(22, 2)), 2)
		items = append(items, item.Item{Image: raster.FromPlanes(raster.Float32, outline.Fill(outline.Points(curve), 80, 80))})
	}
	result, all := mustFit(t, items, model.Options{Kind: model.Ink, Points: 400})
	for _, fitted := range [][]model.Fitted{all, mustProject(t, result.Model, items)} {
		found = found[:0]
		for _, f := range fitted {
			found = append(found, f.Pose.Mat2().Angle())
		}
		if _, slope := stat.LinearRegression(turns, found, nil, false); math.Abs(slope-1) > 0.15 {
			t.Errorf("%.2f of each turn is found", slope)
		}
	}
}
