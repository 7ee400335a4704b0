package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/idx"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/report"
)

// readTruth returns the true label of each item, "" where it is unknown, or nil without --truth.
func (r *classifyRun) readTruth(items *format.Collection) (truth []string, err error) {
	if r.truthPath == "" {
		return nil, nil
	}
	info, err := os.Stat(r.truthPath)
	switch name := strings.ToLower(filepath.Base(r.truthPath)); {
	case err != nil:
	case info.IsDir():
		truth = classesUnder(r.truthPath, items)
	case filepath.Ext(name) == ".npy":
		truth, err = readNumberedLabels(r.truthPath, items.Len(), npy.Read[float64])
	case strings.Contains(name, "idx1") || filepath.Ext(name) == ".idx":
		truth, err = readNumberedLabels(r.truthPath, items.Len(), readIDXLabels)
	default:
		truth, err = r.readLabelTable(items)
	}
	if err == nil && slices.Max(truth) == "" {
		err = fmt.Errorf("%s gives none of the items a label", r.truthPath)
	}
	return truth, err
}

// classesUnder labels each item by the folder under root that holds it or, if it
// lies in root itself, by its file's name. An item outside root gets "".
func classesUnder(root string, items *format.Collection) []string {
	labels := make([]string, items.Len())
	root, _ = filepath.Abs(root) // on failure no item lies under it
	for _, source := range items.Sources() {
		path, _ := filepath.Abs(source.Path)
		path, err := filepath.Rel(root, path)
		if err != nil || !filepath.IsLocal(path) {
			continue
		}
		label, _, nested := strings.Cut(path, string(filepath.Separator))
		if !nested {
			label = strings.TrimSuffix(label, filepath.Ext(label))
		}
		for i := range source.Count {
			labels[source.First+i] = label
		}
	}
	return labels
}

func (r *classifyRun) readLabelTable(items *format.Collection) ([]string, error) {
	t := groupTable{path: r.truthPath}
	if err := t.match(r.job, items); err != nil {
		return nil, err
	}
	if len(t.groups) == 1 {
		return t.groups[0].Values, nil
	}
	for _, name := range []string{"truth", "label", "class"} {
		if c := slices.IndexFunc(t.groups, func(g report.Group) bool { return strings.EqualFold(g.Name, name) }); c >= 0 {
			return t.groups[c].Values, nil
		}
	}
	return nil, fmt.Errorf("%s has several columns, and none is headed truth, label or class", r.truthPath)
}

// readNumberedLabels reads an array with one number for each of count items.
func readNumberedLabels(path string, count int, read func(io.Reader) ([]float64, []int, error)) ([]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	values, _, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(values) != count {
		return nil, fmt.Errorf("%s has %d labels for %d items", path, len(values), count)
	}
	labels := make([]string, count)
	for i, v := range values {
		labels[i] = strconv.FormatFloat(v, 'f', -1, 64)
	}
	return labels, nil
}

func readIDXLabels(r io.Reader) (values []float64, shape []int, err error) {
	array, err := idx.Read(r)
	if err != nil {
		return nil, nil, err
	}
	row := raster.Image{W: len(array.Data) / array.Type.Size(), H: 1, Type: array.Type, Data: array.Data}
	for _, v := range row.Plane(0).Pix {
		values = append(values, float64(v))
	}
	return values, array.Shape, nil
}

// labelKey is the same for labels that differ only in letter case, in how their accents are stored, or as 3 and 3.0 do.
func labelKey(label string) string {
	if number, err := strconv.ParseFloat(label, 64); err == nil {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return strings.ToLower(norm.NFKC.String(label))
}

// respell changes each label to the one known label that it stands for. One that could mean several, as with a and A, stays.
func respell(labels, known []string) {
	spellings := map[string][]string{}
	for _, label := range known {
		spellings[labelKey(label)] = append(spellings[labelKey(label)], label)
	}
	for i, label := range labels {
		if meant := spellings[labelKey(label)]; len(meant) == 1 {
			labels[i] = meant[0]
		}
	}
}
