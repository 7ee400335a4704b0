package model_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// someMarks returns three places on each of two items that do not correspond, so that pinning them must show.
func someMarks(items item.List) map[int]bag.Bag {
	marks := map[int]bag.Bag{}
	for i, it := range items[:2] {
		switch {
		case it.Mesh != nil:
			v := it.Mesh.Vertices
			marks[i] = bag.Bag{Dim: 3, Data: slices.Concat(v[30+2*i][:], v[100][:], v[160-i][:])}
		case it.Points.Len() > 0:
			marks[i] = it.Points.Select([]int32{int32(3 + 4*i), 20, 40})
		default:
			marks[i] = bag.Bag{Dim: 2, Data: []float64{float64(2 + 4*i), 3, 7, 8, 3, float64(8 - 2*i)}}
		}
	}
	return marks
}

// Each option either changes what a fit finds, or is refused by name.
func TestNoOptionIsIgnored(t *testing.T) {
	if testing.Short() {
		t.Skip("fits each kind under each option")
	}
	options := map[string]func(*model.Options, item.List){
		"criterion": func(o *model.Options, _ item.List) { o.Criterion = model.MeanCriterion },
		"modes":     func(o *model.Options, _ item.List) { o.Modes = 1 },
		"points":    func(o *model.Options, _ item.List) { o.Points = 50 },
		"pose":      func(o *model.Options, _ item.List) { o.Pose = group.Translation },
		"spatial":   func(o *model.Options, _ item.List) { o.Spatial = 1 },
		"solver":    func(o *model.Options, _ item.List) { o.Solver = model.Sinkhorn },
		"e1":        func(o *model.Options, _ item.List) { o.E1 = 1e3 },
		"e2":        func(o *model.Options, _ item.List) { o.E2 = 1e3 },
		"lambda":    func(o *model.Options, _ item.List) { o.Lambda = 1 },
		"landmarks": func(o *model.Options, items item.List) { o.Landmarks = someMarks(items) },
		"threshold": func(o *model.Options, _ item.List) { o.Photo.Threshold = 110 },
		"size":      func(o *model.Options, _ item.List) { o.Photo.Size = 8 },
	}
	for kind, population := range populations {
		items := population.ordinary(rand.New(rand.NewPCG(1, 2)), 8)
		fit := func(change func(*model.Options, item.List)) ([]byte, error) {
			o := smallOptions(kind)
			o.Modes = 2
			change(&o, items)
			result, err := model.Fit(t.Context(), items, o)
			if err != nil {
				return nil, err
			}
			var found bytes.Buffer // the manifest would differ by the setting alone
			for _, v := range slices.Concat(result.Model.Mean.Data, result.Model.Modes) {
				found.WriteString(strconv.FormatFloat(v, 'x', -1, 64))
			}
			for _, step := range result.History {
				found.WriteString(strconv.FormatFloat(step.Objective, 'x', -1, 64))
			}
			return found.Bytes(), nil
		}
		plain, err := fit(func(*model.Options, item.List) {})
		if err != nil {
			t.Fatal(kind, err)
		}
		for name, change := range options {
			if found, err := fit(change); err != nil && !strings.Contains(err.Error(), name) {
				t.Errorf("%s, %s: %v", kind, name, err)
			} else if bytes.Equal(found, plain) {
				t.Errorf("%s ignores %s", kind, name)
			}
		}
	}
}

func TestOptionsThatContradictAreRefused(t *testing.T) {
	for want, o := range map[string]model.Options{
		"e1 and e2 have no use": {E1: 1, Criterion: model.MeanCriterion},
		"must be positive":      {E2: -1},
		"belongs to":            {Lambda: 1},
		"one spatial":           {Mirror: true, Spatial: 1},
		"a threshold has no":    {Photo: model.PhotoOptions{Region: model.SkinRegion, Threshold: 3}},
	} {
		if err := o.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
