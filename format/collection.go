package format

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/item"
)

// A Collection is an [item.Collection] that reads its items from files each time they are wanted.
type Collection struct {
	options    Options
	axes       stack.Override
	advice     string // a last note
	inputs     []*input
	sources    []Source // one for each input
	count      int
	passedOver []string
	handles    handles

	mutex   sync.Mutex
	skipped map[int]error
}

// A Source is a file of a collection, which holds the items from First to First+Count-1.
type Source struct {
	Path         string
	First, Count int
	Stack        bool // its items are named Path#0, Path#1, ...
	Detail       any  // what its format knows beyond the items, such as a TIFF's axes
}

// Len returns the number of items.
func (c *Collection) Len() int { return c.count }

// Close releases the few files that are held open.
func (c *Collection) Close() error { return c.handles.close() }

// Sources returns the files in order. Callers must not change the slice.
func (c *Collection) Sources() []Source { return c.sources }

// Source returns the file that holds item i.
func (c *Collection) Source(i int) Source { return c.sources[c.sourceIndex(i)] }

func (c *Collection) sourceIndex(i int) int {
	return sort.Search(len(c.sources), func(s int) bool { return c.sources[s].First > i }) - 1
}

// Paths returns every file that items are read from.
func (c *Collection) Paths() []string {
	paths := make([]string, 0, len(c.inputs))
	for _, in := range c.inputs {
		if paths = append(paths, in.frames...); in.frames == nil {
			paths = append(paths, in.path)
		}
	}
	return paths
}

// Name returns the path of item i as it was given, with #index for one of many in a file, and :ID if the file has one for it.
func (c *Collection) Name(i int) string {
	s := c.sourceIndex(i)
	if source := c.sources[s]; source.Stack {
		return names.Join(source.Path, i-source.First, c.inputs[s].id(i-source.First))
	}
	return c.inputs[s].path + c.inputs[s].suffix
}

// Item reads item i.
func (c *Collection) Item(i int) (item.Item, error) {
	s := c.sourceIndex(i)
	it, err := c.inputs[s].item(i - c.sources[s].First)
	if err == nil && c.options.Label != "" {
		if it.Image != nil {
			it.Image, err = keepLabel(it.Image, c.options.Label, c.sources[s].Detail)
		} else if it.Mesh == nil || c.sources[s].Detail == nil {
			err = fmt.Errorf("--label is for segmentations, and this is %s", it.Form())
		}
	}
	if err == nil {
		return it, nil
	}
	if err = named(c.Name(i), err); !c.options.SkipUnreadable {
		return item.Item{}, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.skipped == nil {
		c.skipped = map[int]error{}
	}
	c.skipped[i] = err
	return item.Item{}, fmt.Errorf("%w (%w)", err, item.ErrSkipped)
}

// Find returns the index of the item with the given name. Another spelling of
// its path will do, and so will any end of it that no other item shares.
func (c *Collection) Find(name string) (int, error) { return names.Find(c, name) }

// PassedOver counts the hidden files, files of other kinds and subfolders in the folders given.
func (c *Collection) PassedOver() int { return len(c.passedOver) }

// Notes says in a few lines how files were read, what was passed over, and which items have been skipped so far.
func (c *Collection) Notes() []string {
	var notes, skipped []string
	alike := map[string]int{}
	for _, in := range c.inputs {
		alike[in.note]++
	}
	for _, in := range c.inputs {
		if others := alike[in.note] - 1; in.note != "" && others > 0 {
			notes = append(notes, fmt.Sprintf("Read %s %s, and %d more like it.", in.path, in.note, others))
		} else if in.note != "" && others == 0 {
			notes = append(notes, fmt.Sprintf("Read %s %s.", in.path, in.note))
		}
		delete(alike, in.note)
	}
	if notes = abridge(notes, "ways"); c.advice != "" {
		notes = append(notes, c.advice)
	}
	if len(c.passedOver) > 0 {
		notes = append(notes, c.passedOverNote())
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, i := range slices.Sorted(maps.Keys(c.skipped)) {
		skipped = append(skipped, fmt.Sprintf("Skipped %v.", c.skipped[i]))
	}
	return append(notes, abridge(skipped, "unreadable items")...)
}

// passedOverNote names first the files that the user is likeliest to have meant as items.
func (c *Collection) passedOverNote() string {
	_, usual := kindOf(c.inputs[0].path)
	likeness := func(path string) int {
		switch k, extension := kindOf(path); {
		case names.Hidden(filepath.Base(path)):
			return 0
		case k == nil:
			return 1
		case extension != usual:
			return 2
		}
		return 3
	}
	paths := slices.SortedStableFunc(slices.Values(c.passedOver), func(a, b string) int { return likeness(b) - likeness(a) })
	if len(paths) > shown {
		paths = append(paths[:shown], "...")
	}
	return fmt.Sprintf("Passed over %s, hidden, written by congeal, or of another kind: %s", plural(len(c.passedOver), "file"), strings.Join(paths, ", "))
}

// shown is how many of a long list are worth naming.
const shown = 3

func abridge(lines []string, things string) []string {
	if len(lines) <= shown+1 {
		return lines
	}
	return append(lines[:shown], fmt.Sprintf("... and %d more %s.", len(lines)-shown, things))
}

func plural(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}
