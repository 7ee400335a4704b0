package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/experiments/internal/data"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/baseline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// The paper's sizes.
const digitsEach, digitPoints, digitModes = 10, 70, 10

// digits models 20 threes and nines as 70 points each (figures 7 and 8).
func (l lab) digits(path, labelPath string) error {
	images, labels, err := data.Digits(path, labelPath)
	if err != nil {
		return err
	}
	var bags []bag.Bag // threes and nines by turns
	chosen := map[int][]int{}
	for _, i := range l.random.Perm(len(images)) {
		chosen[labels[i]] = append(chosen[labels[i]], i)
	}
	if min(len(chosen[3]), len(chosen[9])) < digitsEach {
		return fmt.Errorf("the digits need %d threes and as many nines", digitsEach)
	}
	for i := range 2 * digitsEach {
		bags = append(bags, bag.FromInk(figure.Style{}.Separate(images[chosen[3+i%2*6][i/2]]).Plane, digitPoints))
	}
	result, err := model.Fit(l.ctx, item.Bags(bags...), model.Options{Exact: true, Pose: group.None, Modes: digitModes})
	if err != nil {
		return err
	}
	toMean, err := model.Fit(l.ctx, item.Bags(bags...), model.Options{Exact: true, Pose: group.None, Criterion: model.MeanCriterion})
	if err != nil {
		return err
	}
	var shuffled, scanned, matched, permuted, rebuilt, scores [][]float64
	for i, b := range bags {
		f, err := result.Item(i)
		if err != nil {
			return err
		}
		nearMean, err := toMean.Item(i)
		if err != nil {
			return err
		}
		matched = append(matched, nearMean.Aligned.Data)
		points := slices.Collect(slices.Chunk(b.Data, 2))
		l.random.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
		shuffled = append(shuffled, slices.Concat(points...))
		slices.SortFunc(points, func(p, q []float64) int {
			return cmp.Or(cmp.Compare(math.Round(p[1]), math.Round(q[1])), cmp.Compare(p[0], q[0]))
		})
		scanned, permuted = append(scanned, slices.Concat(points...)), append(permuted, f.Aligned.Data)
		rebuilt, scores = append(rebuilt, result.Model.Tuples(f.Scores).Data), append(scores, f.Scores)
	}
	side := max(images[0].W, images[0].H)
	rows := []row{{"original", clouds(permuted[:8], side)}}
	fmt.Fprintf(l.table, "%d digits of %d points from %d modes: squared error per point\n", len(bags), digitPoints, digitModes)
	for _, method := range []struct {
		name           string
		truth, rebuilt [][]float64
	}{
		{"PCA, random order", shuffled, baseline.Rebuild(shuffled, shuffled, digitModes)},
		{"PCA, raster order", scanned, baseline.Rebuild(scanned, scanned, digitModes)},
		{"PCA, mean criterion", matched, baseline.Rebuild(matched, matched, digitModes)},
		{"bags of pixels", permuted, rebuilt},
	} {
		fmt.Fprintf(l.table, "  %-20s %8.2f\n", method.name, 2*baseline.Error(method.truth, method.rebuilt))
		rows = append(rows, row{method.name, clouds(method.rebuilt[:8], side)})
	}
	return errors.Join(l.figure("figure7.png", rows), l.figure("figure8.png", digitModeRows(result.Model, scores[0], scores[1], side)))
}

// digitModeRows shows a three turning into a nine, and the first modes acting on that nine.
func digitModeRows(m *model.Model, three, nine []float64, side int) []row {
	const steps = 7
	rows := []row{{label: "morph"}, {label: "mode 1"}, {label: "mode 2"}, {label: "mode 3"}}
	for r := range rows {
		var drawn [][]float64
		for step := range steps {
			t, scores := float64(step)/(steps-1), slices.Clone(nine)
			for k := range scores {
				if r == 0 {
					scores[k] = (1-t)*three[k] + t*nine[k]
				} else if k == r-1 {
					scores[k] += (3*t - 1.5) * m.Deviation(k)
				}
			}
			drawn = append(drawn, m.Tuples(scores).Data)
		}
		rows[r].cells = clouds(drawn, side)
	}
	return rows
}
