package labels

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/congeal/congeal/format/idx"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// ReadClasses returns each item's class, or "" where it is unknown. The path is a folder with a folder for each
// class, an IDX or .npy array, or a table with one column of labels or one headed truth, label or class.
func ReadClasses(path string, items item.Collection) (classes []string, err error) {
	info, err := os.Stat(path)
	switch name := strings.ToLower(filepath.Base(path)); {
	case err != nil:
	case info.IsDir():
		classes = FromFolders(path, items)
	case filepath.Ext(name) == ".npy":
		classes, err = readNumberedLabels(path, items.Len(), npy.Read[float64])
	case strings.Contains(name, "idx1") || filepath.Ext(name) == ".idx":
		classes, err = readNumberedLabels(path, items.Len(), readIDXLabels)
	default:
		classes, err = readClassColumn(path, items)
	}
	if err == nil && slices.Max(classes) == "" {
		err = fmt.Errorf("%s gives none of the items a label", path)
	}
	return classes, err
}

// FromFolders labels each item by the folder under root that holds it or, if it
// lies in root itself, by its file's name. An item outside root gets "".
func FromFolders(root string, items item.Collection) []string {
	labels := make([]string, items.Len())
	here, _ := filepath.Abs(".") // on failure no item lies under root
	root, _ = filepath.Abs(root)
	for i := range labels {
		path, _, _ := names.Split(items.Name(i))
		if !filepath.IsAbs(path) {
			path = filepath.Join(here, path)
		}
		path, err := filepath.Rel(root, path)
		if err != nil || !filepath.IsLocal(path) {
			continue
		}
		label, _, nested := strings.Cut(path, string(filepath.Separator))
		if labels[i] = label; !nested {
			labels[i] = names.Stem(label)
		}
	}
	return labels
}

func readClassColumn(path string, items item.Collection) ([]string, error) {
	t, err := ReadTable(path, items)
	if err != nil {
		return nil, err
	}
	if len(t.Columns) == 1 {
		return t.Columns[0].Values, nil
	}
	for _, name := range []string{"truth", "label", "class"} {
		if c := slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }); c >= 0 {
			return t.Columns[c].Values, nil
		}
	}
	return nil, fmt.Errorf("%s has several columns, and none is headed truth, label or class", path)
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

// Respell changes each label to the one known label that it stands for. One that could mean several, as with a and A, stays.
func Respell(labels, known []string) {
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
