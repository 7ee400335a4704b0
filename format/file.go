package format

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/congeal/congeal/format/stack"
)

// A file is an input as a kind sees it.
type file struct {
	*Options
	path     string
	axes     stack.Override
	inFolder bool // the user did not name it
	handles  *handles
}

// bytes returns the whole file.
func (f *file) bytes() ([]byte, error) { return os.ReadFile(f.path) }

// section returns the file for reading at any place, from many goroutines, until the collection is closed.
func (f *file) section() (*io.SectionReader, error) {
	opened, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	info, err := opened.Stat()
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	if f.handles.keep(opened) {
		return io.NewSectionReader(opened, 0, info.Size()), nil
	}
	return io.NewSectionReader(reopened(f.path), 0, info.Size()), opened.Close()
}

// parse reads a file's header with a format's own function, which may keep the file.
func (f *file) parse[T any](open func(*io.SectionReader) (*T, error)) (*T, error) {
	section, err := f.section()
	if err != nil {
		return nil, err
	}
	return open(section)
}

// keptOpen is how many files a collection holds open, well under any system's limit.
const keptOpen = 32

// handles are what a collection holds on to: open files, and a count of the numbers kept from tables.
type handles struct {
	mutex   sync.Mutex
	files   []io.Closer
	readers []io.Closer
	numbers atomic.Int64
}

// keep takes over an open file if there is room.
func (h *handles) keep(f *os.File) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.files) == keptOpen {
		return false
	}
	h.files = append(h.files, f)
	return true
}

// add takes over a reader, which may come to hold a temporary file.
func (h *handles) add(r io.Closer) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.readers = append(h.readers, r)
}

func (h *handles) close() (err error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, f := range append(h.files, h.readers...) {
		err = errors.Join(err, f.Close())
	}
	h.files, h.readers = nil, nil
	return err
}

// reopened is the path of a file that is open only during each read.
type reopened string

func (path reopened) ReadAt(p []byte, offset int64) (int, error) {
	f, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.ReadAt(p, offset)
}
