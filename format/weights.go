package format

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/table"
)

// NoWeights is the [Options.Weights] that counts every point of a table alike.
const NoWeights = "none"

// weightNames are the headings that make a column the points' weights.
var weightNames = []string{"weight", "weights", "mass", "count", "counts", "frequency", "probability", "prob"}

// weightColumn returns the column of weights, or -1.
func weightColumn(t *table.Table, name string) (int, error) {
	if name != "" && name != NoWeights {
		if t.Column(name) < 0 {
			return -1, fmt.Errorf("--weights: there is no column %q", name)
		}
		return t.Column(name), nil
	}
	c := t.Column(weightNames...)
	if c < 0 && t.Column("x") >= 0 && !slices.Contains(t.Coordinates(), t.Column("w")) && t.Column("h") < 0 { // and not a width
		c = t.Column("w")
	}
	return c, nil
}

// weigh replaces each set whose weights differ with points of equal mass, if the options allow that. It reports whether there were any.
func (f *file) weigh(t *table.Table, column int, parts table.Partition, sets []bag.Bag) (weighed bool, err error) {
	all, err := t.Points([]int{column})
	if err != nil && f.Weights == "" && !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[column] != t.Rows[0][column] }) {
		return false, nil // it is empty, or one word
	} else if err != nil {
		return false, fmt.Errorf("%w; to count every point alike, give --weights %s", err, NoWeights)
	}
	if r := slices.IndexFunc(all.Data, func(w float64) bool { return w < 0 }); r >= 0 {
		return false, t.Errorf(r, "the weight %v is negative; to count every point alike, give --weights %s", all.Data[r], NoWeights)
	}
	for s, own := range parts.Split(all) {
		switch {
		case floats.Max(own.Data) == floats.Min(own.Data): // such as a specimen's own weight
		case !f.Mass:
			return false, fmt.Errorf("column %q weighs its points unequally, which only distance without a model can use; to count them alike, give --weights %s", t.Header[column], NoWeights)
		default:
			sets[s], weighed = sets[s].Weighted(own.Data), true
		}
	}
	return weighed, nil
}
