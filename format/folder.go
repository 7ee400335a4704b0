package format

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/output"
	"github.com/congeal/congeal/internal/parallel"
)

// findInFolder returns the inputs in a folder that the user gave.
func (c *Collection) findInFolder(path string, passed *[]string) ([]*input, error) {
	inputs, err := c.walk(path, nil, passed)
	if err != nil || len(inputs) > 0 {
		return inputs, err
	}
	entries, _ := os.ReadDir(path) // only for a better message
	for _, entry := range entries {
		if name := within(path, entry.Name()); !names.Hidden(entry.Name()) && refusal(name) != nil {
			return nil, named(name, refusal(name))
		} else if entry.IsDir() && output.IsOutput(name) {
			return nil, fmt.Errorf("%s holds no items but in congeal's own output, which is read only if it is named, as in %s", path, name)
		}
	}
	return nil, fmt.Errorf("%s holds no %s that can be read", path, cmp.Or(string(c.options.As), "images, point sets or meshes"))
}

// walk returns the inputs in a folder or, if it has none, those of its subfolders.
func (c *Collection) walk(path string, above []fs.FileInfo, passed *[]string) ([]*input, error) {
	self, err := os.Stat(path)
	if err != nil {
		return nil, named(path, err)
	}
	if slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, self) }) {
		return nil, nil // a link back up
	}
	if err := limit.Count(len(above), limit.Depth, "levels of folders"); err != nil {
		return nil, named(path, err)
	}
	files, folders, err := list(path, passed)
	if err != nil {
		return nil, named(path, err)
	}
	parallel.Each(len(files), func(i int) { c.open(files[i]) })
	if files = c.choose(files, passed); len(files) > 0 {
		*passed = append(*passed, folders...)
		return c.clipsIfWanted(path, files), nil
	}
	for _, folder := range folders {
		below, err := c.walk(folder, append(above, self), passed)
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return c.choose(files, passed), nil
}

// list returns a folder's files of known kinds and its subfolders, in natural order, and passes over the rest,
// congeal's own output folders included.
func list(path string, passed *[]string) (files []*input, folders []string, err error) {
	entries, err := os.ReadDir(path)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return names.Compare(a.Name(), b.Name()) })
	results := map[string]bool{}
	for _, entry := range entries {
		name, mode := within(path, entry.Name()), entry.Type()
		if mode&fs.ModeSymlink != 0 {
			mode = 0 // a broken link is an unreadable file
			if info, err := os.Stat(name); err == nil {
				mode = info.Mode()
			}
		}
		switch in := newInput(name, mode.IsDir()); {
		case output.IsRecord(name): // not worth a word
			for result, intact := range output.Beside(name) {
				results[within(path, result)] = intact
			}
		case names.Hidden(entry.Name()) || mode.IsDir() && in.kind == nil && output.IsOutput(name):
			*passed = append(*passed, name)
		case mode.IsDir() && in.kind == nil:
			folders = append(folders, name)
		case (mode.IsRegular() || mode.IsDir()) && in.kind != nil:
			files, in.inFolder = append(files, in), true
		default:
			*passed = append(*passed, name)
		}
	}
	for _, in := range files {
		intact, listed := results[in.path]
		in.result = intact || in.frames != nil && output.IsOutput(in.path) // a Zarr store has its record within
		in.edited = listed && !intact
	}
	return files, folders, err
}

// within joins a name to a folder, keeping the folder as the user spelled it.
func within(folder, name string) string {
	if folder == "." {
		return name
	}
	return strings.TrimRightFunc(folder, func(r rune) bool { return r == '/' || r == filepath.Separator }) + string(filepath.Separator) + name
}

// choose keeps the opened files of the main form, and passes over the rest.
func (c *Collection) choose(files []*input, passed *[]string) []*input {
	files = keep(files, passed, func(in *input) bool { return !errors.Is(in.err, errClutter) && c.options.As.admits(in.form) })
	main := mainForm(files, c.options.As)
	// A file that would not open has no form. It is taken for an item if items have its kind.
	usual := map[*kind]bool{}
	for _, in := range files {
		usual[in.kind] = usual[in.kind] || in.form == main
	}
	files = keep(files, passed, func(in *input) bool { return in.form == main || in.form == anyForm && usual[in.kind] })
	// Results that were put beside the data are not more of it. A folder of nothing else was meant, edited or not.
	if slices.ContainsFunc(files, func(in *input) bool { return !in.result && !in.edited }) {
		files = keep(files, passed, func(in *input) bool { return !in.result })
	}
	return files
}

// keep returns the files that are wanted, and passes over the rest.
func keep(files []*input, passed *[]string, wanted func(*input) bool) []*input {
	return slices.DeleteFunc(files, func(in *input) bool {
		if !wanted(in) {
			*passed = append(*passed, in.path)
		}
		return !wanted(in)
	})
}

// mainForm returns what the files are for. Meshes come with textures, and both with
// tables, so a later form gives way only when it is outnumbered by more than two to one.
func mainForm(files []*input, as As) form {
	var counts [meshForm + 1]int
	for _, in := range files {
		counts[in.form]++
	}
	if as == Points && counts[pointForm] > 0 {
		return pointForm
	}
	main := meshForm
	for main > anyForm && 2*counts[main] < max(1, slices.Max(counts[pointForm:])) {
		main--
	}
	return main
}

func (as As) admits(f form) bool {
	return as == "" || f == anyForm || (as == Points) == (f != imageForm)
}
