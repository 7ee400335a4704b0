package table

import (
	"math"
	"slices"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
)

// SetColumns are the columns that may say which set a point belongs to.
var SetColumns = []string{"item", "itemid", "set", "setid", "specimen", "specimenid", "specimenname", "individual", "name"}

// leastPoints is the fewest points that make a set among others.
const leastPoints = 3

// Owners returns the set that each row belongs to by a column, and the sets' names. A name that is
// written only on its set's first row, as merged cells are saved, holds for the rows below it.
// A slip is an error: a name on a row or two that differs from another only in case or punctuation, or on one row amid another's.
func (t *Table) Owners(column int) (owners []int, ids []string, err error) {
	cells, index, sizes := t.Text(column), map[string]int{}, []int{}
	named := slices.DeleteFunc(slices.Sorted(slices.Values(cells)), func(cell string) bool { return cell == "" })
	merged := cells[0] != "" && len(slices.Compact(named)) == len(named)
	for r, name := range cells {
		if name = norm.NFC.String(name); name == "" && merged {
			name = ids[owners[r-1]]
		}
		if _, seen := index[name]; !seen {
			index[name], ids, sizes = len(ids), append(ids, name), append(sizes, 0)
		}
		owners = append(owners, index[name])
		sizes[index[name]]++
	}
	largest := map[string]int{} // of the sets whose names look alike
	folded := func(set int) string { return key(norm.NFKC.String(ids[set])) }
	for set := range ids {
		if other, seen := largest[folded(set)]; !seen || sizes[set] > sizes[other] {
			largest[folded(set)] = set
		}
	}
	for r, set := range owners {
		meant := largest[folded(set)]
		if within := r > 0 && r+1 < len(owners) && owners[r-1] == owners[r+1]; within && sizes[set] == 1 && 2*len(ids) < len(owners) {
			meant = owners[r-1]
		}
		if sizes[set] < min(leastPoints, sizes[meant]) {
			return nil, nil, t.Errorf(r, "%q in %s is on only %d of the rows; should it be %q?", ids[set], t.columnName(column), sizes[set], ids[meant])
		}
	}
	return owners, ids, nil
}

// A Partition says which set each row of a table belongs to.
type Partition struct {
	Owners []int    // nil if there is one set
	IDs    []string // of the sets, if a column names them
	Stray  int      // empty rows within a set
}

// Split parts tuples, one for each row, into the sets.
func (p Partition) Split(rows bag.Bag) []bag.Bag {
	if p.Owners == nil {
		return []bag.Bag{rows}
	}
	sets := slices.Repeat([]bag.Bag{{Dim: rows.Dim}}, slices.Max(p.Owners)+1)
	for r, set := range p.Owners {
		sets[set].Data = append(sets[set].Data, rows.At(r)...)
	}
	return sets
}

// Sets finds the sets among the table's points: by one of the [SetColumns] whose
// values repeat, or at empty rows unless they are stray ones.
func (t *Table) Sets(points bag.Bag) (Partition, error) {
	for _, name := range SetColumns {
		if c := t.Column(name); c >= 0 {
			if p, err := t.group(points, c); p.Owners != nil || err != nil {
				return p, err
			}
		}
	}
	var p Partition
	for set, end := range append(slices.Clone(t.breaks), points.Len()) {
		for len(t.breaks) > 0 && len(p.Owners) < min(end, points.Len()) {
			p.Owners = append(p.Owners, set)
		}
	}
	sets := p.Split(points)
	if len(sets) > 1 && areWhole(sets) && (t.titled || areApart(sets)) {
		return p, nil
	}
	return Partition{Stray: len(sets) - 1}, nil
}

// group returns the sets that a column names, or none if it names one set, or single points.
func (t *Table) group(points bag.Bag, column int) (Partition, error) {
	owners, ids, err := t.Owners(column)
	if err != nil {
		return Partition{}, err
	}
	p := Partition{Owners: owners[:points.Len()], IDs: ids}
	switch sets := p.Split(points); {
	case len(sets) > 1 && areWhole(sets):
		return p, nil
	case len(sets) == 1 || 2*len(sets) > points.Len() || key(t.Header[column]) == "name": // which may well be the points' own
		return Partition{}, nil
	default:
		r := slices.IndexFunc(p.Owners, func(set int) bool { return sets[set].Len() < leastPoints })
		return Partition{}, t.Errorf(r, "%q in %s is on only %d of the rows, and a set needs %d points; is it mistyped?",
			ids[owners[r]], t.columnName(column), sets[owners[r]].Len(), leastPoints)
	}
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
