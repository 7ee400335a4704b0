package landmarks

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

// Headers are the names to want of a table of landmarks.
var Headers = slices.Concat(table.Axes, []string{"x1", "y1", "label", "landmark"})

// itemColumns are the names of a column that says whose landmarks a row holds.
var itemColumns = slices.Concat(table.SetColumns, []string{"file", "filename", "image", "id"})

// InTable reports whether a table's header shows it to hold landmarks, and not just any points:
// it has Slicer's axes, a row for each specimen, or a column that names the landmarks.
func InTable(t *table.Table) bool {
	columns, dim, _ := landmarkColumns(t)
	named := false
	if c := t.Column("landmark"); c >= 0 {
		_, distinct := numbered(t.Text(c))
		named = distinct == len(t.Rows) || t.Column(itemColumns...) >= 0 // or else empty rows may part the specimens
	}
	return (dim == 2 || dim == 3) && (!slices.Equal(columns, t.Coordinates()) || len(columns) > dim || named)
}

// FromTable reads a row per landmark, of one item or of many named ones, or a row per item.
func FromTable(t *table.Table) ([]Specimen, error) {
	all, err := tableSpecimens(t)
	if err == nil {
		err = checkFinite(all)
	}
	return all, err
}

func tableSpecimens(t *table.Table) ([]Specimen, error) {
	columns, dim, sign := landmarkColumns(t)
	if dim < 2 || dim > 3 {
		return nil, fmt.Errorf("landmarks need two or three columns, x, y and z, but this has %d", dim)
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
	ids := make([]string, rows.Len())
	if owner >= 0 {
		ids = t.Text(owner)
	}
	if owner >= 0 && len(columns) == dim {
		sets, names, err := t.Owners(owner)
		if err != nil {
			return nil, err
		}
		for r, set := range sets {
			ids[r] = names[set]
		}
	}
	if len(columns) > dim {
		all := make([]Specimen, rows.Len())
		for r := range all {
			all[r] = Specimen{ID: ids[r], points: bag.Bag{Dim: dim, Data: rows.At(r)}}
		}
		return all, nil
	}
	// Names that seldom repeat are the landmarks' own.
	if _, owners := numbered(ids); owner < 0 || 2*owners > len(ids) && t.Column("landmark") < 0 {
		one := Specimen{points: rows}
		if label >= 0 {
			one.names = t.Text(label)
		} else if owner >= 0 && 2*owners > len(ids) {
			one.names = ids
		}
		return []Specimen{one}, nil
	}
	return groupRows(t, rows, ids, label)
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
	if columns = find("r", "a", "s"); len(columns) == 3 && t.Column("x") < 0 {
		return columns, 3, -1
	}
	if columns = find("l", "p", "s"); len(columns) == 3 && t.Column("x") < 0 {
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
	if columns == nil || t.Column("x") >= 0 && t.Column("y") >= 0 {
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
func groupRows(t *table.Table, rows bag.Bag, ids []string, label int) ([]Specimen, error) {
	owner, owners := numbered(ids)
	all := make([]Specimen, owners)
	if label < 0 {
		for r, o := range owner {
			all[o] = Specimen{ID: ids[r], points: bag.Bag{Dim: rows.Dim, Data: append(all[o].points.Data, rows.At(r)...)}}
		}
		return all, nil
	}
	kinds, spellings, err := t.Owners(label)
	if err != nil {
		return nil, err
	}
	labels := make([]string, len(kinds))
	for r, kind := range kinds {
		labels[r] = spellings[kind]
	}
	place, count := landmarkPlaces(labels)
	if owners*count > 100*rows.Len() {
		return nil, t.Errorf(0, "the items do not share the names in the column %s", t.Header[label])
	}
	seen, ordered, sizes := make([]bool, owners*count), make([]string, count), make([]int, owners)
	for r, o := range owner {
		if all[o].points.Data == nil {
			all[o] = Specimen{ID: ids[r], points: unplaced(count, rows.Dim), names: ordered}
		}
		if seen[o*count+place[r]] {
			return nil, t.Errorf(r, "%s has the landmark %q twice", ids[r], labels[r])
		}
		seen[o*count+place[r]], ordered[place[r]] = true, labels[r]
		copy(all[o].points.At(place[r]), rows.At(r))
		sizes[o]++
	}
	// A specimen with nothing but the one landmark that its neighbour lacks is that neighbour, mistyped.
	for r, o := range owner {
		for _, next := range []int{owner[max(r-1, 0)], owner[min(r+1, len(owner)-1)]} {
			if count > 2 && sizes[o] == 1 && sizes[next] == count-1 && !seen[next*count+place[r]] {
				return nil, t.Errorf(r, "%q has only the landmark %q, which %q lacks; is it mistyped?", ids[r], labels[r], all[next].ID)
			}
		}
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
