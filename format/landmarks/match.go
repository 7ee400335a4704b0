package landmarks

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/output"
	"github.com/congeal/congeal/item"
)

// Of returns the landmarks of item i in its own coordinates: the only ones in a file, or those that [Known] would give it.
func Of(path string, items item.Collection, i int) (item.Landmarks, error) {
	all, err := gatherSpecimens(path)
	if err != nil {
		return item.Landmarks{}, err
	}
	var owned map[int]Specimen
	if len(all) == 1 && !isFolder(path) {
		owned = map[int]Specimen{i: all[0]}
	} else if owned, err = matchSpecimens(path, all, items); err != nil {
		return item.Landmarks{}, err
	}
	own, ok := owned[i]
	if !ok {
		return item.Landmarks{}, fmt.Errorf("%s has no landmarks for %s", path, items.Name(i))
	}
	points, err := own.on(items, i)
	return item.Landmarks{Points: points, Names: own.names}, err
}

// Known returns the landmarks that some items have, by index and in their own coordinates, all of one length,
// and the names that the first of them gives its landmarks. The path is a folder of files named like the items, a TPS
// file that names them by IMAGE or ID, a table with a column of names, or a file with one unnamed set for every item.
func Known(path string, items item.Collection) (known map[int]bag.Bag, labels []string, err error) {
	all, err := gatherSpecimens(path)
	if err != nil {
		return nil, nil, err
	}
	owned, err := matchSpecimens(path, all, items)
	if err != nil {
		return nil, nil, err
	}
	known, first := map[int]bag.Bag{}, -1
	for _, i := range slices.Sorted(maps.Keys(owned)) {
		own, err := owned[i].on(items, i)
		if err != nil {
			return nil, nil, err
		}
		if !isAnyPlaced(own) {
			continue
		}
		if known[i] = own; first < 0 {
			first = i
		}
		if own.Dim != known[first].Dim || own.Len() != known[first].Len() {
			return nil, nil, fmt.Errorf("%s: %s has %d landmarks in %d-D, but %s has %d in %d-D",
				path, items.Name(i), own.Len(), own.Dim, items.Name(first), known[first].Len(), known[first].Dim)
		}
	}
	if first < 0 {
		return nil, nil, fmt.Errorf("%s: no landmark of these items is placed", path)
	}
	return known, owned[first].names, nil
}

// extensions are those of the files in a folder that may hold landmarks.
var extensions = []string{".tps", ".fcsv", ".mrk.json", ".particles", ".npy", ".csv", ".tsv", ".txt", ".xyz"}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// gatherSpecimens reads a file, or the landmark files under a folder, which name their specimens.
func gatherSpecimens(path string) (all []Specimen, err error) {
	if !isFolder(path) {
		if all, _, err = ReadFile(path); len(all) == 1 {
			all[0].file = path
		}
		return all, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		_, extension := names.Extension(name)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case name != "." && entry.IsDir() && (names.Hidden(entry.Name()) || output.IsOutput(filepath.Join(path, name))):
			return fs.SkipDir
		case entry.IsDir() || names.Hidden(entry.Name()) || !slices.Contains(extensions, extension):
			return nil
		}
		some, _, err := ReadFile(filepath.Join(path, name))
		if err != nil { // it matters only if it is some item's
			some = []Specimen{{err: err}}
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
func matchSpecimens(path string, all []Specimen, items item.Collection) (map[int]Specimen, error) {
	index := names.NewIndex(items)
	// What ShapeWorks and people add to an item's name.
	suffix := regexp.MustCompile(`(?i)[-_. ](local|landmarks?|lms?|points|fiducials)$`)
	for _, nameOf := range []func(Specimen) string{
		func(s Specimen) string { return s.image },
		func(s Specimen) string { return s.file },
		func(s Specimen) string { return s.ID },
		func(s Specimen) string { return suffix.ReplaceAllString(names.Stem(s.file), "") },
	} {
		owned, err := matchNames(all, nameOf, index, items)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if len(owned) > 0 {
			return owned, nil
		}
	}
	if len(all) == items.Len() && !slices.ContainsFunc(all, func(s Specimen) bool { return s.ID+s.image != "" }) && !isFolder(path) {
		return maps.Collect(slices.All(all)), nil
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no landmark files", path)
	}
	return nil, fmt.Errorf("%s: none of its names, such as %q, is that of an item, such as %q", path, cmp.Or(all[0].image, all[0].ID, all[0].file), items.Name(0))
}

// matchNames gives each item the specimen whose name fits it best.
func matchNames(all []Specimen, nameOf func(Specimen) string, index *names.Index, items item.Collection) (map[int]Specimen, error) {
	given := make([]string, len(all))
	for s, own := range all {
		if own.points.Len() > 0 || own.err != nil {
			given[s] = nameOf(own)
		}
		if owners, _ := index.Lookup(given[s]); len(owners) > 1 {
			return nil, fmt.Errorf("%q could be %s or %s; name its folder too", given[s], items.Name(owners[0]), items.Name(owners[1]))
		}
	}
	owned := map[int]Specimen{}
	for i, own := range index.Match(given) {
		if len(own) > 1 {
			return nil, fmt.Errorf("both %q and %q are landmarks of %s", given[own[0]], given[own[1]], items.Name(i))
		} else if len(own) == 1 {
			owned[i] = all[own[0]]
		}
	}
	return owned, nil
}
