package cli

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/report"
)

// nameHeaders are what people call the column that names the items.
var nameHeaders = []string{"name", "file", "filename", "item", "specimen", "id", "image", "path"}

// A groupTable is the table that --groups names.
type groupTable struct {
	path   string
	groups []report.Group // once matched to the items
}

// groupsFlag gives a command the --groups flag.
func groupsFlag(cmd *cobra.Command) *groupTable {
	g := new(groupTable)
	cmd.Flags().StringVar(&g.path, "groups", "", "`table` of item names and their groups, to colour the report's plot")
	return g
}

// match reads the table, if one was named, and pairs its rows with the items.
// Called before the long work, it keeps a wrong table from wasting that.
func (g *groupTable) match(j *job, items item.Collection) error {
	if g == nil || g.path == "" || g.groups != nil {
		return nil
	}
	t, err := table.ReadFile(g.path, slices.Concat(nameHeaders, []string{"group"})...)
	if err != nil {
		return err
	}
	key, rows, err := rowsByName(t, items)
	if err == nil && key < 0 {
		if numbersRows(t) {
			key = 0
		}
		rows, err = rowsByOrder(t, items)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", g.path, err)
	}
	// A first row that stands for no item is a header that the reader could not tell from words.
	header := t.Header
	if header == nil && !slices.Contains(rows, 0) {
		header = t.Rows[0]
	}
	for c := range t.Rows[0] {
		if c != key {
			g.groups = append(g.groups, groupOf(t.Text(c), rows, header, c))
		}
	}
	if g.groups == nil {
		return fmt.Errorf("%s has names but no column of groups", g.path)
	}
	if missing := slices.Index(rows, -1); missing >= 0 {
		j.summary.say("%s has no row for %d of the items, such as %s.", g.path, len(rows)-countFound(rows), items.Name(missing))
	}
	return nil
}

func groupOf(cells []string, rows []int, header []string, c int) report.Group {
	group := report.Group{Name: fmt.Sprint("column ", c+1), Values: make([]string, len(rows))}
	if header != nil && header[c] != "" {
		group.Name = header[c]
	}
	for i, row := range rows {
		if row >= 0 && cells[row] != "NA" {
			group.Values[i] = norm.NFC.String(cells[row])
		}
	}
	return group
}

// sayLookalikes warns of groups that may be one. They are not joined, since Aa and aa are different genotypes.
func (g *groupTable) sayLookalikes(j *job) {
	for _, group := range g.groups {
		first := map[string]string{}
		for _, value := range group.Values {
			key := strings.ToLower(value)
			if first[key] = cmp.Or(first[key], value); first[key] != value {
				j.summary.say("%s has both %q and %q under %s; they are shown as two groups.", g.path, first[key], value, group.Name)
				break
			}
		}
	}
}

func countFound(rows []int) (found int) {
	for _, row := range rows {
		if row >= 0 {
			found++
		}
	}
	return found
}

// rowsByName returns the column that names the items, or -1, and each item's row in it, or -1.
// A column headed as names is preferred, and after that the one that names the most.
func rowsByName(t *table.Table, items item.Collection) (key int, rows []int, err error) {
	if key = t.Column(nameHeaders...); key >= 0 {
		if rows, err = rowsIn(t, key, items); countFound(rows) > 0 {
			return key, rows, err
		}
	}
	key = -1
	for c := 0; c < len(t.Rows[0]) && len(t.Rows[0]) > 1; c++ {
		if found, clash := rowsIn(t, c, items); countFound(found) > countFound(rows) {
			key, rows, err = c, found, clash
		}
	}
	return key, rows, err
}

// rowsIn looks each item up in one column. It is an error if an item has rows that differ.
func rowsIn(t *table.Table, column int, items item.Collection) (rows []int, err error) {
	rowOf, ambiguous := map[string]int{}, map[string]bool{}
	for row, name := range t.Text(column) {
		name = tidyName(name)
		if earlier, seen := rowOf[name]; !seen {
			rowOf[name] = row
		} else if !slices.Equal(t.Rows[earlier], t.Rows[row]) {
			ambiguous[name] = true
		}
	}
	spellings := map[string][]string{}
	for name := range rowOf {
		spellings[strings.ToLower(name)] = append(spellings[strings.ToLower(name)], name)
	}
	rows = slices.Repeat([]int{-1}, items.Len())
	for i := range rows {
		if name := firstKnown(spellings, items.Name(i)); name != "" {
			if rows[i] = rowOf[name]; ambiguous[name] {
				err = fmt.Errorf("%s has rows that differ", name)
			}
		}
	}
	return rows, err
}

func tidyName(name string) string {
	return norm.NFC.String(path.Clean(strings.ReplaceAll(name, `\`, "/"))) // macOS stores accents apart
}

// firstKnown returns the longest end of an item's path, with or without its extension, that the table
// has, as the table spells it. Letter case matters only between names that differ in nothing else.
func firstKnown(spellings map[string][]string, name string) string {
	for rest, more := tidyName(name), true; more; _, rest, more = strings.Cut(rest, "/") {
		stem := rest
		if !strings.Contains(path.Ext(rest), "#") {
			stem = strings.TrimSuffix(rest, path.Ext(rest))
		}
		for _, candidate := range []string{rest, stem} {
			switch known := spellings[strings.ToLower(candidate)]; {
			case len(known) == 1:
				return known[0]
			case slices.Contains(known, candidate):
				return candidate
			}
		}
	}
	return ""
}

// numbersRows reports whether the first of several columns counts the rows from 0 or 1, as pandas and R save them.
func numbersRows(t *table.Table) bool {
	cells := t.Text(0)
	if _, err := strconv.Atoi(cells[0]); err != nil && t.Header == nil {
		cells = cells[1:]
	}
	if len(cells) == 0 || len(t.Rows[0]) == 1 {
		return false
	}
	first := slices.Index([]string{"0", "1"}, cells[0])
	for row, cell := range cells {
		if cell != strconv.Itoa(first+row) {
			return false
		}
	}
	return true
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
