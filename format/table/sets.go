package table

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
)

// SetColumns are the columns that may say which set a point belongs to.
var SetColumns = []string{"item", "itemid", "set", "setid", "specimen", "specimenid", "specimenname", "individual", "name"}

// leastPoints is the fewest points that make a set among others.
const leastPoints = 3

// Sets parts the table's points into the sets that it holds: by a column named item, set, specimen or
// name whose values repeat, or at empty rows unless they are stray ones. It also counts the stray ones.
func (t *Table) Sets(points bag.Bag) (sets []bag.Bag, stray int) {
	for _, name := range SetColumns {
		if c := t.Column(name); c >= 0 {
			if sets = t.group(points, c); len(sets) > 1 && areWhole(sets) {
				return sets, 0
			}
		}
	}
	start := 0
	sets = nil
	for _, end := range append(slices.Clone(t.breaks), points.Len()) {
		if end = min(end, points.Len()); end > start {
			sets = append(sets, bag.Bag{Dim: points.Dim, Data: points.Data[start*points.Dim : end*points.Dim : end*points.Dim]})
			start = end
		}
	}
	if len(sets) > 1 && areWhole(sets) && (t.titled || areApart(sets)) {
		return sets, 0
	}
	return []bag.Bag{points}, len(sets) - 1
}

func (t *Table) group(points bag.Bag, column int) (sets []bag.Bag) {
	index := map[string]int{}
	for r := range points.Len() {
		name := t.Rows[r][column]
		if _, seen := index[name]; !seen {
			index[name], sets = len(sets), append(sets, bag.Bag{Dim: points.Dim})
		}
		set := &sets[index[name]]
		set.Data = append(set.Data, points.At(r)...)
	}
	return sets
}

// areWhole reports whether nine blocks in ten are large enough to be sets.
func areWhole(blocks []bag.Bag) bool {
	small := 0
	for _, b := range blocks {
		if b.Len() < leastPoints {
			small++
		}
	}
	return 10*small <= len(blocks)
}

// areApart reports whether blocks of rows are sets of their own, and not pieces of one.
//
// Rows that trace a curve tell by what happens at a break: the curve of a piece carries on, while that of
// a set has closed or is left by a jump. Rows in no order tell by their blocks: sets repeat each other
// row for row or come many times in like sizes, while stray rows fall anywhere.
func areApart(blocks []bag.Bag) bool {
	var step, spread float64
	sizes := make([]int, len(blocks))
	for i, b := range blocks {
		mean, _ := steps(b)
		step, spread, sizes[i] = step+mean, spread+radius(b), b.Len()
	}
	if step < spread {
		ends := 0
		for i, next := range blocks[1:] {
			if endsBefore(blocks[i], next) {
				ends++
			}
		}
		return 2*ends > len(blocks)-1
	}
	slices.Sort(sizes)
	if sizes[0] == sizes[len(sizes)-1] && (len(blocks) > 2 || correspond(blocks[0], blocks[1])) {
		return true
	}
	return len(blocks) >= 5 && 2*sizes[len(sizes)/10] >= sizes[len(sizes)/2]
}

// endsBefore reports whether the curve of a block has closed, or does not carry on into the next.
func endsBefore(b, next bag.Bag) bool {
	_, longest := steps(b)
	_, longestNext := steps(next)
	last := b.At(b.Len() - 1)
	return floats.Distance(last, next.At(0), 2) > 2*max(longest, longestNext) || b.Len() > 4 && floats.Distance(last, b.At(0), 2) <= 1.5*longest
}

// correspond reports whether two blocks of one length have much the same shape, row for row.
func correspond(a, b bag.Bag) bool {
	centreA, centreB := a.Centroid(), b.Centroid()
	var squares float64
	for i := range a.Data {
		d := a.Data[i] - centreA[i%a.Dim] - b.Data[i] + centreB[i%a.Dim]
		squares += d * d
	}
	return math.Sqrt(squares/float64(a.Len())) < radius(a)/2
}

// steps returns the mean and the longest distance from one row to the next.
func steps(b bag.Bag) (mean, longest float64) {
	for i := 1; i < b.Len(); i++ {
		d := floats.Distance(b.At(i-1), b.At(i), 2)
		mean, longest = mean+d/float64(b.Len()-1), max(longest, d)
	}
	return mean, longest
}

// radius returns the mean distance from the centroid.
func radius(b bag.Bag) (mean float64) {
	centre := b.Centroid()
	for i := range b.Len() {
		mean += floats.Distance(b.At(i), centre, 2) / float64(b.Len())
	}
	return mean
}
