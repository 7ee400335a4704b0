package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"slices"
)

// Write writes a whole array, whose values are in C order.
func Write[T Number](w io.Writer, values []T, shape ...int) error {
	writer := NewWriter[T](w, shape...)
	if err := writer.Write(values); err != nil {
		return err
	}
	return writer.Close()
}

// A Writer streams an array of a known shape, in C order.
type Writer[T Number] struct {
	w       io.Writer
	shape   []int
	written int
	buffer  []byte
	err     error
}

// NewWriter starts an array. An error in doing so is returned by the next call.
func NewWriter[T Number](w io.Writer, shape ...int) *Writer[T] {
	element := reflect.TypeFor[T]()
	t := Type(fmt.Sprint(element.Name()[:1], element.Size()))
	return &Writer[T]{w: w, shape: shape, err: WriteHeader(w, t, shape...)}
}

// Write adds the next values. After one error it does nothing and returns that error.
func (w *Writer[T]) Write(values []T) error {
	w.written += len(values)
	for part := range slices.Chunk(values, 1<<13) {
		if w.err == nil {
			w.buffer, w.err = binary.Append(w.buffer[:0], binary.LittleEndian, part)
		}
		if w.err == nil {
			_, w.err = w.w.Write(w.buffer)
		}
	}
	return w.err
}

// Close checks that the values filled the shape exactly. It does not close the underlying writer.
func (w *Writer[T]) Close() error {
	if w.err == nil && w.written != product(w.shape) {
		return fmt.Errorf("%d values do not make an array of shape %s", w.written, tuple(w.shape))
	}
	return w.err
}
