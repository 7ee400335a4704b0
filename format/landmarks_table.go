package format

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/names"
)

// itemColumns are the names of a column that says whose landmarks a row holds.
var itemColumns = []string{"item", "specimen", "file", "filename", "image", "name", "id"}

// tableSpecimens reads a row per landmark, of one item or of many named ones, or a row per item.
func tableSpecimens(path string) ([]specimen, error) {
	t, err := table.ReadFile(path, slices.Concat(table.Axes, []string{"x1", "y1"})...)
	if err != nil {
		return nil, err
	}
	columns, dim, sign := landmarkColumns(t)
	if dim < 2 || dim > 3 {
		return nil, fmt.Errorf("%s: landmarks need two or three columns, x, y and z, but this has %d", path, dim)
	}
	rows := bag.New(len(t.Rows), len(columns))
	for c, column := range columns {
		values, err := t.Numbers(column)
		if err != nil {
			return nil, err
		}
		for r, v := range values {
			if c%dim < 2 {
				v *= sign
			}
			rows.At(r)[c] = v
		}
	}
	blankUnplaced(t, rows)
	owner, label := t.Column(itemColumns...), t.Column("landmark", "point", "label")
	names := make([]string, rows.Len())
	if owner >= 0 {
		names = t.Text(owner)
	}
	if len(columns) > dim {
		all := make([]specimen, rows.Len())
		for r := range all {
			all[r] = specimen{name: names[r], points: bag.Bag{Dim: dim, Data: rows.At(r)}}
		}
		return all, nil
	}
	// Names that seldom repeat are the landmarks' own.
	if _, owners := numbered(names); owner < 0 || 2*owners > len(names) && t.Column("landmark") < 0 {
		return []specimen{{points: rows}}, nil
	}
	return groupRows(t, rows, names, label)
}

// landmarkColumns returns the columns of coordinates, how many make a landmark, and the factor on x and y.
func landmarkColumns(t *table.Table) (columns []int, dim int, sign float64) {
	find := func(names ...string) (found []int) {
		for _, name := range names {
			if c := t.Column(name); c >= 0 {
				found = append(found, c)
			}
		}
		return found
	}
	// Slicer's tables name their axes.
	if columns = find("r", "a", "s"); len(columns) == 3 {
		return columns, 3, -1
	}
	if columns = find("l", "p", "s"); len(columns) == 3 {
		return columns, 3, 1
	}
	columns = nil
	for n := 0; ; n++ {
		number := strconv.Itoa(n)
		one := find("x"+number, "y"+number, "z"+number)
		if len(one) >= 2 && (dim == 0 || len(one) == dim) {
			columns, dim = append(columns, one...), len(one)
		} else if n > 0 {
			break
		}
	}
	if columns == nil {
		columns = t.Coordinates()
		dim = len(columns)
	}
	return columns, dim, 1
}

// blankUnplaced honours the column in which Slicer says whether a point is placed.
func blankUnplaced(t *table.Table, rows bag.Bag) {
	column := t.Column("defined")
	for r := 0; r < rows.Len() && column >= 0; r++ {
		if t.Rows[r][column] == "0" {
			copy(rows.At(r), unplaced(1, rows.Dim).Data)
		}
	}
}

// groupRows parts the rows by name. With a column of labels, an item may lack some
// landmarks or list them in its own order.
func groupRows(t *table.Table, rows bag.Bag, names []string, label int) ([]specimen, error) {
	owner, owners := numbered(names)
	all := make([]specimen, owners)
	if label < 0 {
		for r, o := range owner {
			all[o] = specimen{name: names[r], points: bag.Bag{Dim: rows.Dim, Data: append(all[o].points.Data, rows.At(r)...)}}
		}
		return all, nil
	}
	labels := t.Text(label)
	place, count := landmarkPlaces(labels)
	if owners*count > 100*rows.Len() {
		return nil, t.Errorf(0, "the items do not share the names in the column %s", t.Header[label])
	}
	seen := make([]bool, owners*count)
	for r, o := range owner {
		if all[o].points.Data == nil {
			all[o] = specimen{name: names[r], points: unplaced(count, rows.Dim)}
		}
		if seen[o*count+place[r]] {
			return nil, t.Errorf(r, "%s has the landmark %q twice", names[r], labels[r])
		}
		seen[o*count+place[r]] = true
		copy(all[o].points.At(place[r]), rows.At(r))
	}
	return all, nil
}

// landmarkPlaces orders labels by value if they are all numbers, and otherwise as they first appear.
func landmarkPlaces(labels []string) (place []int, count int) {
	if strings.Trim(strings.Join(labels, ""), "0123456789") != "" {
		return numbered(labels)
	}
	place, count = numbered(append(slices.SortedFunc(slices.Values(labels), names.Compare), labels...))
	return place[len(labels):], count
}

// numbered numbers the distinct texts as they first appear.
func numbered(texts []string) (numbers []int, count int) {
	known := map[string]int{}
	for _, text := range texts {
		if _, ok := known[text]; !ok {
			known[text] = len(known)
		}
		numbers = append(numbers, known[text])
	}
	return numbers, len(known)
}

func unplaced(n, dim int) bag.Bag {
	return bag.Bag{Dim: dim, Data: slices.Repeat([]float64{math.NaN()}, n*dim)}
}
