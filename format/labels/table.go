// Package labels reads what is known about items, such as their group or class:
// from a table, an array, or the folders that they lie in.
package labels

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/item"
)

// nameHeaders are what people call the column that names the items.
var nameHeaders = []string{"name", "file", "filename", "item", "specimen", "specimen id", "specimen name", "id", "image", "path"}

// A Column is one thing that is known about each item.
type Column struct {
	Name   string
	Values []string // one for each item, in order; "" where it is not known
}

// A Table is the columns of a file, in the order of the items.
type Table struct {
	Columns []Column
	Missing []int // the items that have no row
}

// ReadTable reads a table and pairs its rows with the items: by a column of their names, or else by order.
func ReadTable(path string, items item.Collection) (Table, error) {
	t, err := table.ReadFile(path, slices.Concat(nameHeaders, []string{"group"})...)
	if err != nil {
		return Table{}, err
	}
	key, rows, err := rowsByName(t, items)
	if err == nil && key < 0 {
		if numbersRows(t) {
			key = 0
		}
		rows, err = rowsByOrder(t, items)
	}
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", path, err)
	}
	// A first row that stands for no item is a header that the reader could not tell from words.
	header := t.Header
	if header == nil && !slices.Contains(rows, 0) {
		header = t.Rows[0]
	}
	found := Table{Missing: missing(rows)}
	for c := range t.Rows[0] {
		if c == key {
			continue
		}
		cells, err := valuesOf(t, c, rows)
		if err != nil {
			return Table{}, err
		}
		column := Column{Name: fmt.Sprint("column ", c+1), Values: cells}
		if header != nil && header[c] != "" {
			column.Name = header[c]
		}
		found.Columns = append(found.Columns, column)
	}
	if found.Columns == nil {
		return Table{}, fmt.Errorf("%s has names but no column of groups", path)
	}
	return found, nil
}

// valuesOf returns a column's cell for each item. If all are numbers, they get a decimal point and no separators.
func valuesOf(t *table.Table, c int, rows []int) ([]string, error) {
	cells, values := t.Text(c), make([]string, len(rows))
	numeric := t.IsNumeric(c, slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return row < 0 }))
	for i, row := range rows {
		if row < 0 || cells[row] == "NA" {
			continue
		}
		if values[i] = norm.NFC.String(names.Valid(cells[row])); !numeric || strings.Trim(values[i], "0123456789") == "" { // 007 stays
			continue
		}
		v, err := t.Number(row, c)
		if err != nil {
			return nil, err
		}
		if plain, err := strconv.ParseFloat(values[i], 64); math.IsNaN(v) {
			values[i] = ""
		} else if err != nil || plain != v {
			values[i] = strconv.FormatFloat(v, 'f', -1, 64)
		}
	}
	return values, nil
}

// Lookalikes returns two values that differ only in letter case, if there are any.
// They may be one group mistyped, or two, as Aa and aa are.
func (c Column) Lookalikes() (a, b string, found bool) {
	first := map[string]string{}
	for _, value := range c.Values {
		key := strings.ToLower(value)
		if first[key] = cmp.Or(first[key], value); first[key] != value {
			return first[key], value, true
		}
	}
	return "", "", false
}

func missing(rows []int) (items []int) {
	for i, row := range rows {
		if row < 0 {
			items = append(items, i)
		}
	}
	return items
}

// rowsByName returns the column that names the items, or -1, and each item's row in it, or -1.
// A column headed as names is preferred, and after that the one that names the most.
func rowsByName(t *table.Table, items item.Collection) (key int, rows []int, err error) {
	index := names.NewIndex(items)
	index.Strict = true
	fewest := items.Len()
	if key = t.Column(nameHeaders...); key >= 0 {
		if rows, err = rowsIn(t, key, index); len(missing(rows)) < fewest {
			return key, rows, err
		}
	}
	key = -1
	for c := 0; c < len(t.Rows[0]) && len(t.Rows[0]) > 1; c++ {
		// Row numbers from 0 would name all but one of the items that are numbered from 1, and each wrongly.
		if found, clash := rowsIn(t, c, index); len(missing(found)) < fewest && (c > 0 || missing(found) == nil || !numbersRows(t)) {
			key, rows, err, fewest = c, found, clash, len(missing(found))
		}
	}
	return key, rows, err
}

// rowsIn looks each item up in one column. It is an error if an item has rows that differ.
func rowsIn(t *table.Table, column int, index *names.Index) (rows []int, err error) {
	cells := t.Text(column)
	for _, own := range index.Match(cells) {
		if len(own) == 0 {
			rows = append(rows, -1)
			continue
		}
		rows = append(rows, own[0])
		if slices.ContainsFunc(own, func(row int) bool { return !slices.Equal(t.Rows[row], t.Rows[own[0]]) }) {
			err = fmt.Errorf("%s has rows that differ", cells[own[0]])
		}
	}
	return rows, err
}

// numbersRows reports whether the first of several columns counts the rows from 0 or 1, as pandas and R save them.
func numbersRows(t *table.Table) bool {
	cells := t.Text(0)
	if _, err := strconv.Atoi(cells[0]); err != nil && t.Header == nil {
		cells = cells[1:]
	}
	return len(cells) > 0 && len(t.Rows[0]) > 1 && table.Counts(cells)
}

// rowsByOrder pairs a table that has no names with the items, one row each.
func rowsByOrder(t *table.Table, items item.Collection) ([]int, error) {
	first := slices.Compact(slices.Sorted(slices.Values(t.Text(0))))
	if named := t.Column(nameHeaders...) >= 0 || len(t.Rows[0]) > 1 && len(first) == len(t.Rows); named && !numbersRows(t) {
		return nil, fmt.Errorf("no row names an item; the items have names such as %s", items.Name(0))
	}
	extra := len(t.Rows) - items.Len()
	// One row too many is a header only if it does not come again as a value.
	if headed := extra == 1 && t.Header == nil && !slices.Contains(t.Text(0)[1:], t.Text(0)[0]); extra != 0 && !headed {
		return nil, fmt.Errorf("%d rows for %d items, and no column of their names", len(t.Rows), items.Len())
	}
	rows := make([]int, items.Len())
	for i := range rows {
		rows[i] = i + extra
	}
	return rows, nil
}
