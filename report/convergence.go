package report

import (
	"math"
	"slices"
)

// convergenceChart plots an objective in runs of rounds, the first of which has the given number. The values
// of different runs do not compare, so no line joins them, and each is measured from where it ended.
// It returns nothing if no run has two rounds.
func convergenceChart(title string, first int, runs [][]float64, runsDifferIn string) []chart {
	if !slices.ContainsFunc(runs, func(run []float64) bool { return len(run) > 1 }) {
		return nil
	}
	c := chart{Title: title, Note: "The objective after each round.", XLabel: "round", First: first, Series: []series{lineOf("objective", runs[0])}}
	if len(runs) == 1 {
		return []chart{c}
	}
	var excess []float64
	var breaks []int
	for _, run := range runs {
		breaks = append(breaks, len(excess))
		for _, objective := range run {
			end := run[len(run)-1]
			excess = append(excess, 100*(objective-end)/max(math.Abs(end), math.Abs(run[0])))
		}
	}
	c.Note, c.FromZero = "Percentage left to gain. Each "+runsDifferIn+" has its own objective, and its own line.", true
	c.Series[0] = lineOf("left to gain", excess)
	c.Series[0].Breaks = breaks
	return []chart{c}
}

// runsOf splits steps wherever their key changes.
func runsOf[Step any, Key comparable](steps []Step, key func(Step) Key) (runs [][]Step) {
	for first, next := 0, 1; next <= len(steps); next++ {
		if next == len(steps) || key(steps[next]) != key(steps[first]) {
			runs, first = append(runs, steps[first:next]), next
		}
	}
	return runs
}

// objectivesOf returns the objective at each step, in runs of equal key.
func objectivesOf[Step any, Key comparable](steps []Step, read func(Step) (Key, float64)) (objectives [][]float64) {
	for _, run := range runsOf(steps, func(s Step) Key { key, _ := read(s); return key }) {
		values := make([]float64, len(run))
		for k, step := range run {
			_, values[k] = read(step)
		}
		objectives = append(objectives, values)
	}
	return objectives
}
