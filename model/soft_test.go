package model_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/rounds/roundstest"
	"github.com/congeal/congeal/sample"
)

func TestSoftSolversKeepRealTuplesAndMatchTheAuction(t *testing.T) {
	var items item.List
	for _, it := range sample.Threes()[:10] {
		items = append(items, item.Item{Points: bag.FromInk(figure.Style{}.Separate(it.Image).Plane, 30)})
	}
	fit := func(o model.Options) *model.Result {
		o.Modes, o.Pose, o.Exact = 3, group.None, true
		result, err := model.Fit(t.Context(), items, o)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	sorted := func(b bag.Bag) [][]float64 { return slices.SortedFunc(slices.Chunk(b.Data, 2), slices.Compare) }
	auction := fit(model.Options{Criterion: model.MeanCriterion}).Model.TotalVariance
	for _, solver := range []model.Solver{model.Sinkhorn, model.SMO} {
		if spread := fit(model.Options{Criterion: model.MeanCriterion, Solver: solver}).Model.TotalVariance; math.Abs(spread/auction-1) > 0.05 {
			t.Errorf("%s: total variance %v, against the auction's %v", solver, spread, auction)
		}
		result := fit(model.Options{Solver: solver})
		for i, it := range items {
			f, _ := result.Item(i)
			if !reflect.DeepEqual(sorted(f.Points), sorted(it.Points)) {
				t.Errorf("%s: item %d lost its own tuples", solver, i)
			}
			if solver == model.SMO && i == 0 && !slices.Equal(f.Points.Data, it.Points.Data) {
				t.Error("the locked bag was reordered")
			}
		}
		if stored := fit(model.Options{Solver: solver, Engine: roundstest.Engine{}}); !slices.Equal(stored.Model.Modes, result.Model.Modes) {
			t.Errorf("%s: the fit changes when its state is stored between rounds", solver)
		}
	}
}
