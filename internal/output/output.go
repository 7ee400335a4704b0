// Package output makes a command's results appear whole or not at all, and never at the cost of an input.
//
// Results are made in TARGET.partial and then renamed into place. A hidden record
// lists what was written, so that a later run replaces those files and no others.
package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// An Output is a file or folder under construction.
type Output struct {
	target   string // as the user named it
	resolved string // absolute, with links followed
	folder   bool
	force    bool
	inputs   inputs
	partial  *partial
}

// Options say what an output may replace.
type Options struct {
	Force  bool     // replace an earlier output
	Inputs []string // paths that must survive even so
}

// Folder starts an output that is a folder of files.
func Folder(target string, o Options) (*Output, error) { return start(target, true, o) }

// File starts an output that is whatever the caller makes at Path(""): one file,
// a folder, or several files beside that path.
func File(target string, o Options) (*Output, error) { return start(target, false, o) }

func start(target string, folder bool, options Options) (*Output, error) {
	o := &Output{target: filepath.Clean(target), folder: folder, force: options.Force}
	o.Protect(options.Inputs...)
	var err error
	if o.resolved, err = resolve(o.target); err != nil {
		return nil, err
	}
	if info, err := os.Stat(o.resolved); err == nil && !info.IsDir() && (folder || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("%s exists and is not a %s; choose another output", o.target, map[bool]string{true: "folder", false: "plain file"}[folder])
	}
	if o.partial, err = claim(o.resolved); err != nil {
		return nil, err
	}
	if err = o.prepare(); err != nil {
		return nil, errors.Join(err, o.Discard())
	}
	return o, nil
}

// resolve returns the absolute path with links followed, as far as it exists.
func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		parent, err = resolve(parent)
		return filepath.Join(parent, filepath.Base(path)), err
	}
	return resolved, err
}

// prepare undoes what a killed run left half done, and fails early on what would stop [Output.Commit].
func (o *Output) prepare() error {
	o.partial.spared = o.inputs.anyWithin(o.partial)
	if err := o.recoverSwap(); err != nil {
		return err
	}
	if o.inputs.has(o.resolved) {
		return fmt.Errorf("%s is an input; choose another output", o.target)
	}
	if o.partial.spared {
		return fmt.Errorf("%s holds an input; choose another output", o.partial.path)
	}
	s := o.newSwap(isFolder(o.resolved))
	earlier := s.earlier()
	if entries, err := os.ReadDir(o.resolved); !o.force && (len(entries) > 0 || err != nil && exists(o.resolved)) {
		return errExists(o.target)
	}
	if err := o.mayReplace(s, earlier); err != nil {
		return err
	}
	if err := o.partial.clear(); err != nil {
		return err
	}
	if o.folder {
		return os.MkdirAll(o.Path(""), 0o777)
	}
	return os.Mkdir(o.staging(), 0o777)
}

func errExists(path string) error { return fmt.Errorf("%s exists; give --force to replace it", path) }

// mayReplace returns an error unless the named files may go.
func (o *Output) mayReplace(s swap, names []string) error {
	for _, name := range names {
		path, shown := filepath.Join(s.root, name), o.Final(name)
		if !s.Folder {
			shown = filepath.Join(filepath.Dir(o.target), name)
		}
		switch {
		case o.inputs.has(path):
			return fmt.Errorf("%s is an input, and would be replaced; choose another output", shown)
		case isFolder(path):
			return fmt.Errorf("%s is a folder, where a file is to be written; choose another output", shown)
		case !o.force && name != s.record:
			return errExists(shown)
		}
	}
	return nil
}

// Protect adds to the inputs that must survive.
func (o *Output) Protect(paths ...string) { o.inputs.add(paths) }

// base returns the name that the output is made under, which keeps the extension that the user gave.
func (o *Output) base() string {
	if name := filepath.Base(o.target); filepath.IsLocal(name) && name != "." {
		return name
	}
	return stagingName
}

func (o *Output) staging() string { return o.partial.join(stagingName) }

// Path returns where to write the named part of a folder, or with "" the file itself.
func (o *Output) Path(name string) string {
	return filepath.Join(o.staging(), o.base(), name)
}

// Final returns where the named part will be after Commit.
func (o *Output) Final(name string) string { return filepath.Join(o.target, name) }

// Write creates the named part, and any folders above it, and fills it.
func (o *Output) Write(name string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(o.Path(name)), 0o777); err != nil {
		return err
	}
	err := writeFile(o.Path(name), fill)
	if err != nil && !errors.As(err, new(*fs.PathError)) { // which names its file already
		err = fmt.Errorf("%s: %w", o.Final(name), err)
	}
	return err
}

func writeFile(path string, fill func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return fillAndClose(file, fill)
}

func fillAndClose(file *os.File, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	err := fill(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Close())
}

// Explain rewrites a message to name the final paths, not those under construction.
func (o *Output) Explain(message string) string {
	beside, _ := filepath.Split(o.target)
	return strings.NewReplacer(o.Path(""), o.target, o.staging()+string(filepath.Separator), beside).Replace(message)
}

// Commit moves what was written into place, and removes what is left of an earlier output.
// If it fails, the earlier output is as it was, and the caller should call [Output.Discard].
func (o *Output) Commit() error {
	s := o.newSwap(isFolder(o.Path("")))
	if !s.Folder && filepath.Base(o.target) != filepath.Base(o.resolved) && exists(o.Path("")) { // a link to a file
		if err := os.Rename(o.Path(""), filepath.Join(s.staged, filepath.Base(o.resolved))); err != nil {
			return err
		}
	}
	if s.Folder && exists(o.resolved) && !isFolder(o.resolved) {
		return fmt.Errorf("%s is a file, where a folder is to be written; choose another output", o.target)
	}
	if err := s.plan(); err != nil {
		return err
	}
	if err := o.mayReplace(s, s.Out); err != nil {
		return err
	}
	if err := s.run(); err != nil {
		return err
	}
	return o.partial.remove()
}

// Discard removes what was written and not committed. Checkpoints stay.
func (o *Output) Discard() error { return o.partial.abandon() }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
