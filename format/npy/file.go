package npy

import (
	"bufio"
	"io"
	"sync"

	"github.com/congeal/congeal/internal/limit"
)

// A File reads parts of an array on demand. It is safe for concurrent use.
type File struct {
	Header
	data *io.SectionReader

	// Fortran order scatters each slab over the whole file, so slabs are gathered
	// a block at a time, and the latest two blocks are kept.
	blockBytes int
	mutex      sync.Mutex
	blocks     [2]block
}

type block struct {
	first int
	slabs [][]byte
}

// Open reads the header of an array of size bytes, and checks that all of it is there.
func Open(r io.ReaderAt, size int64) (*File, error) {
	h, start, err := readHeader(io.NewSectionReader(r, 0, size))
	if err != nil {
		return nil, err
	}
	length := int64(h.Len()) * int64(h.Type.Size())
	if err := limit.Backed(int64(start)+length, size, 1); err != nil {
		return nil, err
	}
	return &File{Header: h, data: io.NewSectionReader(r, int64(start), length), blockBytes: 64 << 20}, nil
}

// ReadAt reads whole elements at an offset of the array, little-endian and in C order.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if !f.Fortran {
		n, err = f.data.ReadAt(p, offset)
		f.normalise(p[:n], nil)
		return n, err
	}
	size := f.data.Size() / int64(f.Shape[0])
	for at := offset; n < len(p); at = offset + int64(n) {
		if at >= f.data.Size() {
			return n, io.EOF
		}
		slab, err := f.scatteredSlab(int(at / size))
		if err != nil {
			return n, err
		}
		n += copy(p[n:], slab[at%size:])
	}
	return n, nil
}

// scatteredSlab returns array[i], which the caller must not change.
func (f *File) scatteredSlab(i int) ([]byte, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	perBlock := max(1, f.blockBytes/max(1, product(f.Shape[1:])*f.Type.Size()))
	first := i - i%perBlock
	for _, b := range f.blocks {
		if b.slabs != nil && b.first == first {
			return b.slabs[i-first], nil
		}
	}
	slabs, err := f.gather(first, min(perBlock, f.Shape[0]-first))
	if err != nil {
		return nil, err
	}
	f.blocks = [2]block{{first, slabs}, f.blocks[0]}
	return slabs[i-first], nil
}

// gather collects count slabs of a Fortran array in one pass over the file.
func (f *File) gather(first, count int) ([][]byte, error) {
	size, elements := f.Type.Size(), product(f.Shape[1:])
	slabs := make([][]byte, count)
	for i := range slabs {
		slabs[i] = make([]byte, elements*size)
	}
	r := bufio.NewReaderSize(io.NewSectionReader(f.data, 0, f.data.Size()), 1<<18)
	run := make([]byte, f.Shape[0]*size)
	for e := range elements {
		if err := readFull(r, run); err != nil {
			return nil, err
		}
		for i, slab := range slabs {
			copy(slab[e*size:(e+1)*size], run[(first+i)*size:])
		}
	}
	for i, slab := range slabs {
		slabs[i] = f.normalise(slab, f.Shape[1:])
	}
	return slabs, nil
}
