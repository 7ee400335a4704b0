package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// comparisonFlags is [groupsFlag] for the commands that also test whether the groups differ.
func comparisonFlags(cmd *cobra.Command) *groupTable {
	g := groupsFlag(cmd)
	cmd.Flags().Lookup("groups").Usage = "`table` of item names and their groups, to test whether they differ, and to colour the report's plot"
	cmd.Flags().IntVar(&g.permutations, "permutations", 0, "for the tests of --groups (default 999)")
	return g
}

// prepare checks the flags and reads the table, before the long work.
func (g *groupTable) prepare(j *job, items item.Collection) error {
	if g.permutations != 0 && g.path == "" {
		return usagef("--permutations has no use without --groups")
	}
	if err := (model.GroupOptions{Permutations: g.permutations}).Validate(); err != nil {
		return usageError{err}
	}
	return g.match(j, items)
}

// compare tests each column of the table, and writes the tests, the groups' means and their differences.
func (g *groupTable) compare(j *job, result *model.Result) error {
	g.comparisons = map[string]*model.Comparison{}
	var columns []string
	for _, column := range g.groups {
		j.progress("comparing groups", len(columns), len(g.groups))
		c, err := result.Compare(j.ctx, column.Values, model.GroupOptions{Permutations: g.permutations, Seed: j.seed})
		if errors.Is(err, model.ErrNoGroups) {
			j.summary.say("Under %s there are %v.", column.Name, err)
			continue
		}
		if err != nil {
			return err
		}
		g.comparisons[column.Name], columns = c, append(columns, column.Name)
		if shape, form := c.Tests[0], c.Tests[2]; !math.IsNaN(shape.P) {
			j.summary.say("By %s: the %d groups explain %.1f%% of shape (p = %.2g), and %.1f%% with size left in (p = %.2g).",
				column.Name, len(c.Groups), 100*shape.RSquared, shape.P, 100*form.RSquared, form.P)
		}
	}
	if columns == nil {
		return nil
	}
	j.summary.say("Wrote tests.csv, differences.csv, means.csv and the folder means.")
	return errors.Join(
		j.out.Write("tests.csv", func(w io.Writer) error { return g.writeTests(w, columns) }),
		j.out.Write("differences.csv", func(w io.Writer) error { return g.writeDifferences(w, columns) }),
		j.out.Write("means.csv", func(w io.Writer) error { return g.writeMeans(j, w, columns, result.Model) }),
	)
}

func (g *groupTable) writeTests(w io.Writer, columns []string) error {
	rows := table.NewWriter(w, "column", "group", "against", "measure", "f", "r_squared", "p")
	for _, column := range columns {
		for _, t := range g.comparisons[column].Tests {
			pair := append(slices.Clone(t.Pair), "", "")
			rows.Row(column, pair[0], pair[1], string(t.Measure), t.F, t.RSquared, t.P)
		}
	}
	return rows.Flush()
}

func (g *groupTable) writeDifferences(w io.Writer, columns []string) error {
	dim := g.comparisons[columns[0]].Groups[0].Mean.Dim
	rows := table.NewWriter(w, slices.Concat([]string{"column", "group", "point"}, table.AxisNames(dim), []string{"distance", "r_squared", "p"})...)
	for _, column := range columns {
		c := g.comparisons[column]
		for _, group := range c.Groups {
			for j, distance := range group.Difference {
				rows.Row(column, group.Name, j, group.Mean.At(j), distance, c.Tests[0].PointShares[j], c.Tests[0].PointP[j])
			}
		}
	}
	return rows.Flush()
}

// writeMeans draws each group's mean in a file of its own, and lists the files.
func (g *groupTable) writeMeans(j *job, w io.Writer, columns []string, m *model.Model) error {
	if err := os.Mkdir(j.out.Path("means"), 0o777); err != nil {
		return err
	}
	rows, taken := table.NewWriter(w, "column", "group", "count", "size", "file"), map[string]bool{}
	for _, column := range columns {
		for _, group := range g.comparisons[column].Groups {
			drawn, err := m.DrawTuples(group.Mean)
			if err != nil {
				return err
			}
			name := "means/" + freshName(column+"-"+group.Name, taken) + extensionFor(drawn)
			if _, err := format.Write(j.out.Path(name), item.List{drawn}); err != nil {
				return err
			}
			rows.Row(column, group.Name, group.Count, group.Size, name)
		}
	}
	return rows.Flush()
}

// freshName makes a file's name of a user's text, unlike those taken even where letter case does not count.
func freshName(text string, taken map[string]bool) string {
	const longest = 48
	letters := []rune(text)
	stem := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, string(letters[:min(len(letters), longest)]))
	name := stem
	for k := 2; taken[strings.ToLower(name)]; k++ {
		name = fmt.Sprint(stem, "-", k)
	}
	taken[strings.ToLower(name)] = true
	return name
}
