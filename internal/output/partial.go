package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// What a partial folder holds.
const (
	markerName       = "congeal.lock" // shows that the folder is ours, and is locked while a run uses it
	stagingName      = "output"
	asideName        = "earlier"
	journalName      = "swap.json"
	checkpointPrefix = "checkpoint-"
)

// A partial is the folder in which an output is made.
type partial struct {
	path    string
	marker  *os.File
	reused  bool     // an earlier run left it
	parents []string // the folders made above it, deepest first
	spared  bool     // it holds an input
}

// claim makes or takes over the partial folder of a target. That is beside the
// target, or inside a folder that nothing can be renamed into, such as a mount point.
func claim(target string) (*partial, error) {
	p := &partial{path: target + ".partial"}
	err := p.open()
	if !isFolder(target) || err != nil && exists(p.path) || err == nil && p.reaches(target) {
		return p, err
	}
	if err == nil {
		if err := p.abandon(); err != nil {
			return nil, err
		}
	}
	p = &partial{path: filepath.Join(target, ".partial")}
	return p, p.open()
}

func (p *partial) join(name string) string { return filepath.Join(p.path, name) }

func (p *partial) open() (err error) {
	for parent := filepath.Dir(p.path); !exists(parent) && parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		p.parents = append(p.parents, parent)
	}
	if info, err := os.Lstat(p.path); err == nil {
		entries, _ := os.ReadDir(p.path) // if it cannot be read, making the marker fails
		if !info.IsDir() || len(entries) > 0 && !exists(p.join(markerName)) {
			return fmt.Errorf("%s is in the way and is not congeal's; move it, or choose another output", p.path)
		}
		p.reused = true
	} else if err := os.MkdirAll(p.path, 0o777); err != nil {
		return err
	}
	if p.marker, err = os.OpenFile(p.join(markerName), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		_ = os.Remove(p.path) // only if it is empty
		return err
	}
	if isLocked(p.marker) {
		return errors.Join(fmt.Errorf("another congeal is writing %s", strings.TrimSuffix(p.path, ".partial")), p.marker.Close())
	}
	return nil
}

// reaches reports whether files can be renamed from here into a folder.
func (p *partial) reaches(folder string) bool {
	probe, moved := p.join("probe"), filepath.Join(folder, ".congeal-probe")
	ok := os.WriteFile(probe, nil, 0o666) == nil && os.Rename(probe, moved) == nil && os.Remove(moved) == nil
	_ = os.Remove(probe) // there only if the rename failed
	return ok
}

// clear removes all but the marker and the checkpoints.
func (p *partial) clear() error {
	entries, err := os.ReadDir(p.path)
	for _, entry := range entries {
		if name := entry.Name(); name != markerName && !strings.HasPrefix(name, checkpointPrefix) {
			err = errors.Join(err, os.RemoveAll(p.join(name)))
		}
	}
	return err
}

// abandon ends a run that failed. The folder stays only if it holds what a later run needs.
func (p *partial) abandon() error {
	if p.spared || exists(p.join(journalName)) {
		return p.marker.Close()
	}
	err := p.clear()
	if entries, _ := os.ReadDir(p.path); len(entries) > 1 {
		return errors.Join(err, p.marker.Close())
	}
	err = errors.Join(err, p.remove())
	for _, parent := range p.parents {
		_ = os.Remove(parent) // only if it is empty
	}
	return err
}

// remove deletes the folder. The marker goes last, so that a kill leaves it still known as ours.
func (p *partial) remove() error {
	entries, err := os.ReadDir(p.path)
	for _, entry := range entries {
		if entry.Name() != markerName {
			err = errors.Join(err, os.RemoveAll(p.join(entry.Name())))
		}
	}
	return errors.Join(err, p.marker.Close(), os.RemoveAll(p.path))
}

// Checkpoints are the files in which one job keeps its progress. They implement rounds.Store.
type Checkpoints struct {
	partial *partial
	key     func() string
}

// Checkpoints returns the checkpoints of the job with the given key, which is asked for only if there are any.
func (o *Output) Checkpoints(key func() string) *Checkpoints {
	return &Checkpoints{partial: o.partial, key: key}
}

func (c *Checkpoints) path(name string) string {
	return c.partial.join(checkpointPrefix + c.key() + "-" + name)
}

// Open opens the named checkpoint.
func (c *Checkpoints) Open(name string) (io.ReadCloser, error) {
	if !c.partial.reused {
		return nil, fs.ErrNotExist
	}
	return os.Open(c.path(name))
}

// Replace writes the named checkpoint whole, or leaves it as it was.
func (c *Checkpoints) Replace(name string, fill func(io.Writer) error) error {
	draft := c.partial.join("draft-" + name)
	if err := writeFile(draft, fill); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, c.path(name))
}

// Any reports whether this job has a checkpoint.
func (c *Checkpoints) Any() bool { return len(c.files()) > 0 }

// Remove deletes this job's checkpoints, and no other's.
func (c *Checkpoints) Remove() (err error) {
	for _, path := range c.files() {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

func (c *Checkpoints) files() (paths []string) {
	entries, _ := os.ReadDir(c.partial.path) // none if it cannot be read
	for _, entry := range entries {
		if path := c.partial.join(entry.Name()); strings.HasPrefix(entry.Name(), checkpointPrefix) && strings.HasPrefix(path, c.path("")) {
			paths = append(paths, path)
		}
	}
	return paths
}
