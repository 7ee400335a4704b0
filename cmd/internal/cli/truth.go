package cli

import (
	"slices"

	"github.com/congeal/congeal/format/labels"
	"github.com/congeal/congeal/item"
)

// readTruth returns the true label of each item, "" where it is unknown, or nil without --truth.
func (r *classifyRun) readTruth(items item.Collection) ([]string, error) {
	if r.truthPath == "" {
		return nil, nil
	}
	truth, err := labels.ReadClasses(r.truthPath, items)
	if first := slices.Index(truth, ""); err == nil && first >= 0 {
		unknown := len(slices.DeleteFunc(slices.Clone(truth), func(label string) bool { return label != "" }))
		r.summary.say("%s has no label for %d of the items, such as %s.", r.truthPath, unknown, items.Name(first))
	}
	return truth, err
}
