package cli

import (
	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format/labels"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/report"
)

// A groupTable is the table that --groups names.
type groupTable struct {
	path         string
	groups       []report.Group               // once matched to the items
	comparisons  map[string]*model.Comparison // by column, once made
	permutations int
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
	t, err := labels.ReadTable(g.path, items)
	for _, column := range t.Columns {
		g.groups = append(g.groups, report.Group(column))
	}
	if len(t.Missing) > 0 {
		j.summary.say("%s has no row for %d of the items, such as %s.", g.path, len(t.Missing), items.Name(t.Missing[0]))
	}
	return err
}

// sayLookalikes warns of groups that may be one. They are not joined, since Aa and aa are different genotypes.
func (g *groupTable) sayLookalikes(j *job) {
	for _, group := range g.groups {
		if a, b, found := labels.Column(group).Lookalikes(); found {
			j.summary.say("%s has both %q and %q under %s; they are shown as two groups.", g.path, a, b, group.Name)
		}
	}
}
