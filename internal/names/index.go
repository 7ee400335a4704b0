package names

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// An Index finds the items that a name stands for, wherever the name comes from.
//
// A name fits an item if their paths end alike, whatever the letter case, the extension, the
// direction of the slashes and the way that accents are stored. The more folders they share the
// better it fits; among equals, the same letter case wins, and then the same extension.
type Index struct {
	items  List
	byEnd  map[string][]entry
	Strict bool // a name may leave out folders of its item, but may not have others
}

// An entry is one end of an item's path.
type entry struct {
	item            int
	stem, extension string // as the item spells them
}

// NewIndex indexes the items by their names, their IDs and their [Short] names.
func NewIndex(items List) *Index {
	x := &Index{items: items, byEnd: map[string][]entry{}}
	for i, short := range Short(items) {
		stems, extension := ends(items.Name(i))
		_, _, id := Split(items.Name(i))
		for _, alias := range []string{short, id} {
			if own, _ := ends(alias); own != nil && !slices.Contains(stems, own[0]) {
				stems = append(stems, own[0])
			}
		}
		for _, stem := range stems {
			key := strings.ToLower(stem)
			x.byEnd[key] = append(x.byEnd[key], entry{i, stem, extension})
		}
	}
	return x
}

// ends returns a name without its extension and with ever fewer of its folders, and that extension.
func ends(name string) (stems []string, extension string) {
	if name == "" {
		return nil, ""
	}
	name = norm.NFC.String(path.Clean(strings.ReplaceAll(Valid(name), `\`, "/"))) // macOS stores accents apart
	file, _, _ := Split(name)
	extension, _ = Extension(file)
	for stem := Stem(name); stem != ""; _, stem, _ = strings.Cut(stem, "/") {
		stems = append(stems, stem)
	}
	return stems, extension
}

// Lookup returns the items that a name fits best, and a score that is higher for a closer fit.
func (x *Index) Lookup(name string) (items []int, score int) {
	stems, extension := ends(name)
	for dropped, stem := range stems {
		for _, e := range x.byEnd[strings.ToLower(stem)] {
			own := 4 * (len(stems) - dropped)
			if e.stem == stem {
				own += 2
			}
			if e.extension == extension {
				own++
			}
			if own > score {
				items, score = nil, own
			}
			if own == score {
				items = append(items, e.item)
			}
		}
		if items != nil || x.Strict {
			break
		}
	}
	return items, score
}

// Match returns, for each item, the positions of the names that fit it best.
// A name that fits several items equally is among those of each.
func (x *Index) Match(names []string) [][]int {
	matches, scores := make([][]int, x.items.Len()), make([]int, x.items.Len())
	for n, name := range names {
		items, score := x.Lookup(name)
		for _, i := range items {
			if score > scores[i] {
				matches[i], scores[i] = nil, score
			}
			if score == scores[i] {
				matches[i] = append(matches[i], n)
			}
		}
	}
	return matches
}

// Find returns the one item that a name stands for: another spelling of its path, or any end of it.
func Find(items List, name string) (int, error) {
	here, _ := filepath.Abs(".") // without it, relative paths still match each other
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(here, path)
	}
	wanted := absolute(name)
	for i := range items.Len() {
		own := items.Name(i)
		if path, index, _ := Split(own); absolute(own) == wanted || index >= 0 && absolute(Join(path, index, "")) == wanted {
			return i, nil
		}
	}
	x := NewIndex(items)
	x.Strict = true
	switch found, _ := x.Lookup(name); len(found) {
	case 0:
		return 0, fmt.Errorf("no item is named %s; names run from %s to %s", cmp.Or(name, `""`), items.Name(0), items.Name(items.Len()-1))
	case 1:
		return found[0], nil
	default:
		return 0, fmt.Errorf("%s could be %s or %s; give the whole name", name, items.Name(found[0]), items.Name(found[1]))
	}
}
