package format

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
)

// ReadKnownLandmarks returns the landmarks that some items have, by index and in their
// own coordinates, all of one length. The path is a folder of files named like the items,
// a TPS file that names them by IMAGE or ID, a table with a column of names, or a file
// with one unnamed set for every item. A landmark that is not placed is NaN.
func ReadKnownLandmarks(path string, items item.Collection) (map[int]bag.Bag, error) {
	all, err := gatherSpecimens(path)
	if err != nil {
		return nil, err
	}
	owned, err := matchSpecimens(path, all, items)
	if err != nil {
		return nil, err
	}
	known, first := map[int]bag.Bag{}, -1
	for _, i := range slices.Sorted(maps.Keys(owned)) {
		own, err := owned[i].on(items, i)
		if err != nil {
			return nil, err
		}
		if !isAnyPlaced(own) {
			continue
		}
		if known[i] = own; first < 0 {
			first = i
		}
		if own.Dim != known[first].Dim || own.Len() != known[first].Len() {
			return nil, fmt.Errorf("%s: %s has %d landmarks in %d-D, but %s has %d in %d-D",
				path, items.Name(i), own.Len(), own.Dim, items.Name(first), known[first].Len(), known[first].Dim)
		}
	}
	if first < 0 {
		return nil, fmt.Errorf("%s: no landmark of these items is placed", path)
	}
	return known, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// gatherSpecimens reads a file, or the landmark files under a folder, which name their specimens.
func gatherSpecimens(path string) (all []specimen, err error) {
	if !isFolder(path) {
		if all, err = readSpecimens(path); len(all) == 1 {
			all[0].file = path
		}
		return all, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		k, extension := kindOf(name)
		switch {
		case err != nil:
			return named(filepath.Join(path, name), err)
		case name != "." && hidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || hidden(entry.Name()) || k == nil || k.form != pointForm && extension != ".npy":
			return nil
		}
		some, err := readSpecimens(filepath.Join(path, name))
		if err != nil { // it matters only if it is some item's
			some = []specimen{{err: err}}
		}
		if len(some) == 1 {
			some[0].file = filepath.Join(path, name)
		}
		all = append(all, some...)
		return nil
	})
	return all, err
}

// matchSpecimens gives items their specimens, by the first kind of name that fits any.
func matchSpecimens(path string, all []specimen, items item.Collection) (map[int]specimen, error) {
	index := nameIndex(items)
	// What ShapeWorks and people add to an item's name.
	suffix := regexp.MustCompile(`(?i)[-_. ](local|landmarks?|lms?|points|fiducials)$`)
	for _, nameOf := range []func(specimen) string{
		func(s specimen) string { return s.image },
		func(s specimen) string { return s.file },
		func(s specimen) string { return s.name },
		func(s specimen) string { return suffix.ReplaceAllString(withoutExtension(s.file), "") },
	} {
		owned, err := matchNames(all, nameOf, index, items)
		if err != nil {
			return nil, named(path, err)
		}
		if len(owned) > 0 {
			return owned, nil
		}
	}
	if len(all) == items.Len() && !slices.ContainsFunc(all, func(s specimen) bool { return s.name+s.image != "" }) && !isFolder(path) {
		return maps.Collect(slices.All(all)), nil
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no landmark files", path)
	}
	return nil, fmt.Errorf("%s: none of its names, such as %q, is that of an item, such as %q", path, cmp.Or(all[0].image, all[0].name, all[0].file), items.Name(0))
}

// matchNames pairs items and specimens by the longest end that their paths share.
func matchNames(all []specimen, nameOf func(specimen) string, index map[string][]int, items item.Collection) (map[int]specimen, error) {
	claims, depths := map[int][]specimen{}, map[int]int{}
	for _, s := range all {
		ends := pathEnds(nameOf(s))
		at := slices.IndexFunc(ends, func(end string) bool { return index[end] != nil })
		if at < 0 || s.points.Len() == 0 && s.err == nil {
			continue
		}
		owners, depth := index[ends[at]], len(ends)-at
		if len(owners) > 1 {
			return nil, fmt.Errorf("%q could be %s or %s; name its folder too", nameOf(s), items.Name(owners[0]), items.Name(owners[1]))
		}
		if i := owners[0]; depth > depths[i] {
			claims[i], depths[i] = []specimen{s}, depth
		} else if depth == depths[i] {
			claims[i] = append(claims[i], s)
		}
	}
	owned := map[int]specimen{}
	for _, i := range slices.Sorted(maps.Keys(claims)) {
		if owned[i] = claims[i][0]; len(claims[i]) > 1 {
			return nil, fmt.Errorf("both %q and %q are landmarks of %s", nameOf(claims[i][0]), nameOf(claims[i][1]), items.Name(i))
		}
	}
	return owned, nil
}

// nameIndex lists the items that each name could mean.
func nameIndex(items item.Collection) map[string][]int {
	index := map[string][]int{}
	for i, short := range shortNames(items) {
		ends := append(pathEnds(items.Name(i)), strings.ToLower(short))
		for _, end := range slices.Compact(ends) {
			index[end] = append(index[end], i)
		}
	}
	return index
}

// pathEnds returns a path with ever fewer of its folders, in lower case and without its extension.
func pathEnds(name string) (ends []string) {
	name = strings.ToLower(strings.ReplaceAll(withoutExtension(name), `\`, "/"))
	for ; name != ""; _, name, _ = strings.Cut(name, "/") {
		ends = append(ends, name)
	}
	return ends
}

// withoutExtension drops a known extension from an item's name, and keeps any #index.
func withoutExtension(name string) string {
	path, _, stacked := splitName(name)
	if !stacked {
		path = name
	}
	_, extension := kindOf(path)
	if stem := len(path) - len(extension); stem >= 0 && strings.EqualFold(path[stem:], extension) {
		return path[:stem] + name[len(path):]
	}
	return name
}

// shortNames returns distinct names for the items that can also name files: the base
// name without its extension, after as many folders as it takes to tell all apart.
func shortNames(items item.Collection) []string {
	parts, deepest := make([][]string, items.Len()), 1
	for i := range parts {
		parts[i] = strings.FieldsFunc(withoutExtension(items.Name(i)), func(r rune) bool { return r == '/' || r == '\\' || r == ':' })
		deepest = max(deepest, len(parts[i]))
	}
	names := make([]string, len(parts))
	for depth := 1; ; depth++ {
		taken := map[string]bool{}
		for i, own := range parts {
			if depth > deepest { // the same file twice, or two that differ only in extension
				own = append([]string{strconv.Itoa(i)}, own[max(len(own)-1, 0):]...)
			}
			names[i] = strings.TrimLeft(strings.Join(own[max(len(own)-depth, 0):], "_"), "._")
			taken[strings.ToLower(names[i])] = true
		}
		if len(taken) == len(names) {
			return names
		}
	}
}
