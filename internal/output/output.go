// Package output makes a command's results appear whole or not at all.
package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// An Output is a file or folder under construction. Its parts are written in
// TARGET.partial, and moved to the target by [Output.Commit].
type Output struct {
	target  string
	partial string
	folder  bool
}

// Options say what an output may replace.
type Options struct {
	Force  bool     // replace an earlier output
	Inputs []string // paths that must survive even so
}

// Folder starts an output that is a folder of files.
func Folder(target string, o Options) (*Output, error) { return start(target, true, o) }

// File starts an output that is one file, or whatever the caller makes at Path("").
func File(target string, o Options) (*Output, error) { return start(target, false, o) }

func start(target string, folder bool, o Options) (*Output, error) {
	target = filepath.Clean(target)
	if existing, err := os.Stat(target); err == nil {
		for _, input := range o.Inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
				return nil, fmt.Errorf("%s is an input; choose another output", target)
			}
		}
		if !o.Force {
			return nil, fmt.Errorf("%s exists; give --force to replace it", target)
		}
	}
	out := &Output{target: target, partial: target + ".partial", folder: folder}
	if err := os.RemoveAll(out.staging()); err != nil {
		return nil, err
	}
	return out, os.MkdirAll(out.staging(), 0o777)
}

func (o *Output) staging() string { return filepath.Join(o.partial, "output") }

// Path returns where to write the named part of a folder, or with "" the file itself.
func (o *Output) Path(name string) string {
	if !o.folder {
		name = filepath.Join(filepath.Base(o.target), name)
	}
	return filepath.Join(o.staging(), name)
}

// Final returns where the named part will be after Commit.
func (o *Output) Final(name string) string { return filepath.Join(o.target, name) }

// Write creates the named part and fills it.
func (o *Output) Write(name string, fill func(io.Writer) error) error {
	file, err := os.Create(o.Path(name))
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := errors.Join(fill(buffered), buffered.Flush(), file.Close()); err != nil {
		return fmt.Errorf("%s: %w", o.Final(name), err)
	}
	return nil
}

// Commit moves what was written into place.
func (o *Output) Commit() error {
	if _, err := os.Stat(o.target); errors.Is(err, fs.ErrNotExist) || !o.folder {
		return errors.Join(os.Rename(o.Path(""), o.target), o.Discard())
	}
	parts, err := os.ReadDir(o.staging())
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err := os.Rename(o.Path(part.Name()), o.Final(part.Name())); err != nil {
			return err
		}
	}
	return o.Discard()
}

// Discard removes what was written and not committed.
func (o *Output) Discard() error { return os.RemoveAll(o.partial) }
