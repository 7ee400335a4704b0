package stack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/congeal/congeal/internal/limit"
)

// Memory is elements that are at hand. Images may share them.
type Memory []byte

// ReadAt implements [io.ReaderAt].
func (m Memory) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(m).ReadAt(p, offset)
}

// elements gives access to the planes of an array, however it is stored.
type elements struct {
	array Array
	size  int64
	order []int // if not nil, the stored axes in the order that is wanted

	// A compressed array of many time points is unpacked once, to a temporary file.
	once  sync.Once
	kept  io.ReaderAt
	err   error
	spool *os.File
}

// read returns planes of the given size, one after another. With keep, others will be wanted.
func (e *elements) read(planes []int, size int, keep bool) ([]byte, error) {
	data, err := e.open(keep)
	if err != nil {
		return nil, err
	}
	run := func(from int) (n int) {
		for from+n < len(planes) && planes[from+n] == planes[from]+n {
			n++
		}
		return n
	}
	if all, ok := data.(Memory); ok && run(0) == len(planes) {
		return slices.Clip(all[planes[0]*size:][:len(planes)*size]), nil
	}
	raw := make([]byte, len(planes)*size)
	for at, n := 0, 0; at < len(planes); at += n {
		n = run(at)
		if got, err := data.ReadAt(raw[at*size:][:n*size], int64(planes[at])*int64(size)); got < n*size {
			return nil, e.cutOff(int64(planes[at]*size+got), err)
		}
	}
	return raw, nil
}

func (e *elements) cutOff(got int64, err error) error {
	if got < e.size && (err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		size := int64(e.array.Type.Size())
		return fmt.Errorf("the file is cut off after %d of %d voxels", got/size, e.size/size)
	}
	return err
}

func (e *elements) open(keep bool) (io.ReaderAt, error) {
	switch {
	case e.array.Data != nil && e.order == nil:
		return e.array.Data, nil
	case !keep:
		return e.load()
	}
	e.once.Do(func() {
		if e.order != nil {
			e.kept, e.err = e.load()
		} else if e.spool, e.err = os.CreateTemp("", "congeal-"); e.err == nil {
			_ = os.Remove(e.spool.Name()) // where an open file can be removed, a kill then leaves nothing
			e.kept, e.err = e.spool, e.copyTo(e.spool)
		}
	})
	return e.kept, e.err
}

func (e *elements) copyTo(w io.Writer) (err error) {
	var r io.Reader = io.NewSectionReader(e.array.Data, 0, e.size)
	if e.array.Data == nil {
		if r, err = e.array.Unpack(); err != nil {
			return err
		}
	}
	// Asking for one byte more makes a compressed stream check its sum.
	return e.cutOff(io.Copy(w, io.LimitReader(r, e.size+1)))
}

// load returns the whole array.
func (e *elements) load() (Memory, error) {
	if err := limit.Count(int(e.size), limit.ItemBytes, "bytes in an array that must be read whole"); err != nil {
		return nil, err
	}
	// Past this much, the buffer grows with what is really there, and not with what a header claims.
	const trusted = 1 << 28
	all := bytes.NewBuffer(make([]byte, 0, min(e.size, trusted)+2*bytes.MinRead))
	if err := e.copyTo(all); err != nil {
		return nil, err
	}
	if e.order == nil {
		return all.Bytes(), nil
	}
	return e.permute(make([]byte, 0, e.size), all.Bytes(), e.order), nil
}

// reorder has the axes put in the order TZCYXS, and returns their names and lengths then.
func (e *elements) reorder(names string, o Override) (sorted string, shape []int, err error) {
	if len(o.sizes) > 0 || strings.Count(names, "Y") != 1 || strings.Count(names, "X") != 1 || strings.Count(names, "S") > 1 {
		return "", nil, fmt.Errorf("the axes %s cannot be split into pictures; name each with --axes alone", names)
	}
	for axis := range names {
		e.order = append(e.order, axis)
	}
	rank := func(axis int) int { return strings.IndexByte("TZCYXS", names[axis]) }
	slices.SortStableFunc(e.order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	for _, axis := range e.order {
		sorted, shape = sorted+names[axis:axis+1], append(shape, e.array.Shape[axis])
	}
	return sorted, shape, nil
}

// permute appends the elements from the start of src on, along the given axes.
func (e *elements) permute(dst, src []byte, axes []int) []byte {
	size := e.array.Type.Size()
	stride := size * product(e.array.Shape[axes[0]+1:])
	for i := range e.array.Shape[axes[0]] {
		if len(axes) == 1 {
			dst = append(dst, src[i*stride:][:size]...)
		} else {
			dst = e.permute(dst, src[i*stride:], axes[1:])
		}
	}
	return dst
}

func (e *elements) close() error {
	if e.spool == nil {
		return nil
	}
	defer os.Remove(e.spool.Name())
	return e.spool.Close()
}
