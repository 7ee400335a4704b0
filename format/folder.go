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
	"github.com/congeal/congeal/internal/parallel"
)

// findInFolder returns the inputs in a folder that the user gave.
func (c *Collection) findInFolder(path string, passed *int) ([]*input, error) {
	inputs, err := c.walk(path, nil, passed)
	if err != nil || len(inputs) > 0 {
		return inputs, err
	}
	entries, _ := os.ReadDir(path) // only for a better message
	for _, entry := range entries {
		if !hidden(entry.Name()) && isVideo(entry.Name()) {
			video := within(path, entry.Name())
			return nil, named(video, unknownKind(video))
		}
	}
	return nil, fmt.Errorf("%s holds no %s that can be read", path, cmp.Or(string(c.options.As), "images, point sets or meshes"))
}

// walk returns the inputs in a folder or, if it has none, those of its subfolders.
func (c *Collection) walk(path string, above []fs.FileInfo, passed *int) ([]*input, error) {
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
	files, folders, total, err := list(path)
	if err != nil {
		return nil, named(path, err)
	}
	inputs := c.choose(files)
	if *passed += total - len(inputs); len(inputs) > 0 {
		return c.clipsIfWanted(path, inputs), nil
	}
	*passed -= len(folders)
	for _, folder := range folders {
		below, err := c.walk(folder, append(above, self), passed)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, below...)
	}
	return inputs, nil
}

// list returns a folder's files of known kinds and its subfolders, in natural order, and counts all its entries.
func list(path string) (files []*input, folders []string, total int, err error) {
	entries, err := os.ReadDir(path)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return NaturalOrder(a.Name(), b.Name()) })
	for _, entry := range entries {
		name, mode := within(path, entry.Name()), entry.Type()
		if mode&fs.ModeSymlink != 0 {
			mode = 0 // a broken link is an unreadable file
			if info, err := os.Stat(name); err == nil {
				mode = info.Mode()
			}
		}
		switch k, _ := kindOf(name); {
		case hidden(entry.Name()):
		case mode.IsDir():
			folders = append(folders, name)
		case mode.IsRegular() && k != nil && (k.read != nil || k.open != nil):
			files = append(files, &input{path: name, kind: k, inFolder: true})
		}
	}
	return files, folders, len(entries), err
}

// within joins a name to a folder, keeping the folder as the user spelled it.
func within(folder, name string) string {
	if folder == "." {
		return name
	}
	return strings.TrimRight(folder, "/"+string(filepath.Separator)) + string(filepath.Separator) + name
}

// hidden reports whether a name is one that systems and programs leave beside people's files.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "__MACOSX" || name == "@eaDir" || strings.HasSuffix(name, ".partial")
}

// choose opens the files of a folder and keeps those of its main form. Meshes come with textures, and
// both with tables, so a later form gives way only when it is outnumbered by more than two to one.
func (c *Collection) choose(files []*input) []*input {
	parallel.Each(len(files), func(i int) { c.open(files[i]) })
	files = slices.DeleteFunc(files, func(in *input) bool { return errors.Is(in.err, errClutter) || !c.options.As.admits(in.form) })
	var counts [meshForm + 1]int
	for _, in := range files {
		counts[in.form]++
	}
	main := meshForm
	for main > pointForm && 2*counts[main] < max(1, slices.Max(counts[pointForm:])) {
		main--
	}
	if c.options.As == Points && counts[pointForm] > 0 {
		main = pointForm
	}
	return slices.DeleteFunc(files, func(in *input) bool { return in.form != main && in.form != anyForm })
}

func (as As) admits(f form) bool {
	return as == "" || f == anyForm || (as == Points) == (f != imageForm)
}

// NaturalOrder compares names as people order them: t2 before t10, whatever the letter case.
func NaturalOrder(a, b string) int {
	x, y := strings.ToLower(a), strings.ToLower(b)
	for x != "" && y != "" {
		m, n := leadingDigits(x), leadingDigits(y)
		var order int
		if m > 0 && n > 0 {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), strings.Compare(p, q))
		} else {
			m, n, order = 1, 1, cmp.Compare(x[0], y[0])
		}
		if order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
}

func leadingDigits(s string) (n int) {
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
