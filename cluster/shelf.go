package cluster

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

// A shelf is what a worker keeps of the chunks that it holds, in temporary files so that its memory
// stays small. They have no names, and so go with the process however it ends. The zero value is empty.
type shelf struct {
	mutex sync.Mutex
	files map[label]*os.File
	bytes int64
}

// A label names one value of one chunk by its key in the store.
type label struct {
	claim claim
	chunk int
	key   string
}

// shelfBytes is the size past which a shelf takes no more items, which the store has too. States it must take.
const shelfBytes = 4 << 30

func (s *shelf) full() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.bytes > shelfBytes
}

func (s *shelf) put[T any](l label, value T) error {
	file, err := os.CreateTemp("", "congeal-shelf-")
	if err == nil {
		_ = os.Remove(file.Name()) // Windows refuses until the file is closed
		if err = encode(file, value); err != nil {
			discard(file)
		}
	}
	if err != nil {
		return storeError{fmt.Errorf("the worker's temporary folder: %w", err)}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.files == nil {
		s.files = map[label]*os.File{}
	}
	if s.files[l] != nil {
		discard(file)
		return nil
	}
	s.files[l], s.bytes = file, s.bytes+sizeOf(file)
	return nil
}

func (s *shelf) file(l label) *os.File {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.files[l]
}

var errNotShelved = errors.New("not on the shelf")

func (s *shelf) get[T any](l label) (value T, err error) {
	file := s.file(l)
	if file == nil {
		return value, errNotShelved
	}
	return decode[T](io.NewSectionReader(file, 0, sizeOf(file)))
}

// drop discards the values whose labels match.
func (s *shelf) drop(matches func(label) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for l, file := range s.files {
		if matches(l) {
			s.bytes -= sizeOf(file)
			discard(file)
			delete(s.files, l)
		}
	}
}

// claims returns those of which the shelf holds anything.
func (s *shelf) claims() map[claim]bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	claims := map[claim]bool{}
	for l := range s.files {
		claims[l.claim] = true
	}
	return claims
}

func sizeOf(file *os.File) int64 {
	if info, err := file.Stat(); err == nil {
		return info.Size()
	}
	return 0
}

func discard(file *os.File) {
	_ = file.Close() // nothing in it is wanted
	_ = os.Remove(file.Name())
}
