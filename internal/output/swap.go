package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// recordName is the hidden file that lists what congeal wrote, a line of size and quoted name for each file.
const recordName = ".congeal-files"

// IsRecord reports whether a file is congeal's list of what it wrote.
func IsRecord(path string) bool { return strings.HasSuffix(path, recordName) }

// Beside returns the files that a record lists, if it is that of a file and not of a folder: true for each that is still as congeal wrote it.
func Beside(record string) map[string]bool {
	if filepath.Base(record) == recordName {
		return nil
	}
	root, _ := resolve(filepath.Dir(record)) // on failure none is found
	return swap{root: root, record: filepath.Base(record)}.listed()
}

// IsOutput reports whether a folder is one that congeal wrote.
func IsOutput(folder string) bool { return exists(filepath.Join(folder, recordName)) }

// A swap moves earlier files aside and new ones in. It is saved as a journal
// first, so that it can be undone after a failure or, by the next run, after a kill.
type swap struct {
	Folder  bool     // the files go in the target, not beside it
	Out, In []string // names under root

	root, staged string
	record       string
	partial      *partial
}

func (o *Output) newSwap(folder bool) swap {
	s := swap{Folder: folder, root: o.resolved, staged: o.Path(""), record: recordName, partial: o.partial}
	if !folder {
		s.root, s.staged, s.record = filepath.Dir(o.resolved), o.staging(), "."+filepath.Base(o.resolved)+recordName
	}
	return s
}

// earlier returns the files of the last run that are still as it wrote them. One that the user has changed is theirs.
func (s swap) earlier() (names []string) {
	for name, intact := range s.listed() {
		if intact {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// listed says of each file in the record whether it is as it was written.
func (s swap) listed() map[string]bool {
	intact := map[string]bool{}
	record, _ := os.ReadFile(filepath.Join(s.root, s.record)) // with none, nothing is known to be ours
	for line := range strings.Lines(string(record)) {
		size, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, _ := strconv.Unquote(quoted)
		path := filepath.Join(s.root, name)
		if resolved, _ := filepath.EvalSymlinks(path); filepath.IsLocal(name) && resolved == path {
			info, err := os.Lstat(path)
			intact[filepath.FromSlash(name)] = err == nil && info.Mode().IsRegular() && strconv.FormatInt(info.Size(), 10) == size
		}
	}
	return intact
}

// plan lists what comes in and what goes out, and adds the record to the new files.
func (s *swap) plan() error {
	var record []byte
	err := filepath.WalkDir(s.staged, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			name := path[len(s.staged)+1:]
			s.In, record = append(s.In, name), fmt.Appendf(record, "%d %q\n", info.Size(), filepath.ToSlash(name))
		}
		return err
	})
	if err != nil {
		return err
	}
	s.Out = slices.Concat(s.earlier(), s.In, []string{s.record})
	slices.Sort(s.Out)
	s.Out = slices.DeleteFunc(slices.Compact(s.Out), func(name string) bool { return !exists(filepath.Join(s.root, name)) })
	if !s.Folder && len(s.In) <= 1 {
		return nil
	}
	s.In = append(s.In, s.record)
	return os.WriteFile(filepath.Join(s.staged, s.record), record, 0o666)
}

func (s swap) run() error {
	switch {
	case s.Folder && !exists(s.root):
		return os.Rename(s.staged, s.root)
	case len(s.In) == 1 && (len(s.Out) == 0 || slices.Equal(s.Out, s.In)):
		return move(s.staged, s.root, s.In[0])
	}
	journal, _ := json.Marshal(s) // strings always encode
	err := os.WriteFile(s.partial.join(journalName), journal, 0o666)
	for _, name := range s.Out {
		if err == nil {
			err = move(s.root, s.partial.join(asideName), name)
		}
	}
	for _, name := range s.In {
		if err == nil {
			err = move(s.staged, s.root, name)
		}
	}
	if err != nil {
		return errors.Join(err, s.undo())
	}
	s.prune(s.Out)
	return os.Remove(s.partial.join(journalName))
}

// undo puts back whatever has been moved.
func (s swap) undo() (err error) {
	for _, name := range s.In {
		if !exists(filepath.Join(s.staged, name)) && exists(filepath.Join(s.root, name)) {
			err = errors.Join(err, move(s.root, s.staged, name))
		}
	}
	s.prune(s.In)
	for _, name := range s.Out {
		if aside := s.partial.join(asideName); exists(filepath.Join(aside, name)) {
			err = errors.Join(err, move(aside, s.root, name))
		}
	}
	if err != nil {
		return fmt.Errorf("the earlier output is partly in %s: %w", s.partial.join(asideName), err)
	}
	return os.RemoveAll(s.partial.join(journalName))
}

// prune removes the subfolders of the named files that are now empty.
func (s swap) prune(names []string) {
	for _, name := range names {
		for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
			path := filepath.Join(s.root, folder)
			if info, err := os.Lstat(path); err != nil || !info.IsDir() || os.Remove(path) != nil {
				break
			}
		}
	}
}

// recoverSwap undoes a swap that a kill cut short.
func (o *Output) recoverSwap() error {
	var saved swap
	journal, err := os.ReadFile(o.partial.join(journalName))
	if err != nil {
		return nil
	}
	foreign := func(name string) bool { return !filepath.IsLocal(name) }
	if json.Unmarshal(journal, &saved) != nil || slices.ContainsFunc(slices.Concat(saved.In, saved.Out), foreign) {
		return os.Remove(o.partial.join(journalName)) // cut off, so nothing had moved
	}
	s := o.newSwap(saved.Folder)
	s.In, s.Out = saved.In, saved.Out
	return s.undo()
}

func move(from, to, name string) error {
	if err := os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o777); err != nil {
		return err
	}
	return os.Rename(filepath.Join(from, name), filepath.Join(to, name))
}
