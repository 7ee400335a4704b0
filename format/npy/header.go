// Package npy reads and writes NumPy's .npy arrays of booleans, integers and
// floats, in either byte order and in C or Fortran order.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/congeal/congeal/internal/limit"
)

const (
	magic    = "\x93NUMPY"
	maxAxes  = 32
	maxBytes = 1 << 56 // keeps products of lengths from overflowing
)

// A Type is an element type in NumPy's notation, without a byte order: a kind
// (b, i, u or f) and a size in bytes, such as "f8" or "u1".
type Type string

// Size returns the bytes in one element.
func (t Type) Size() int { return int(t[1] - '0') }

// A Header describes an array.
type Header struct {
	Type      Type
	Shape     []int
	Fortran   bool // the first axis varies fastest
	BigEndian bool
}

// Len returns the number of elements.
func (h Header) Len() int { return product(h.Shape) }

// String gives the shape and type as NumPy prints them: "(100, 28, 28) uint8".
func (h Header) String() string {
	if h.Type[0] == 'b' {
		return tuple(h.Shape) + " bool"
	}
	kind := map[byte]string{'i': "int", 'u': "uint", 'f': "float"}[h.Type[0]]
	return fmt.Sprintf("%s %s%d", tuple(h.Shape), kind, 8*h.Type.Size())
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func tuple(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ") + ")"
}

var errCut = errors.New("the array is cut off")

// readHeader reads up to the first element, and returns how many bytes that took.
func readHeader(r io.Reader) (Header, int, error) {
	var lead [12]byte
	if err := readFull(r, lead[:10]); err != nil && !errors.Is(err, errCut) {
		return Header{}, 0, err
	} else if err != nil || string(lead[:6]) != magic {
		return Header{}, 0, errors.New("not an .npy array")
	}
	start := 10
	if lead[6] > 1 { // later versions have a length of four bytes
		start = 12
		if err := readFull(r, lead[10:]); err != nil {
			return Header{}, 0, err
		}
	}
	size := int(binary.LittleEndian.Uint32(lead[8:]))
	if err := limit.Count(size, limit.Header, "bytes of header"); err != nil {
		return Header{}, 0, err
	}
	text := make([]byte, size)
	if err := readFull(r, text); err != nil {
		return Header{}, 0, err
	}
	h, err := parseHeader(string(text))
	return h, start + size, err
}

func readFull(r io.Reader, dst []byte) error {
	_, err := io.ReadFull(r, dst)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCut
	}
	return err
}

// value returns the text from the value of a key onwards, in a Python dict.
func value(dict, key string) string {
	_, rest, _ := strings.Cut(dict, "'"+key+"'")
	return strings.TrimLeft(rest, ": ")
}

func parseHeader(dict string) (h Header, err error) {
	dict = strings.ReplaceAll(dict, `"`, "'")
	descr, plain := strings.CutPrefix(value(dict, "descr"), "'")
	if !plain {
		return h, errors.New("the array has named fields; save a plain array of numbers")
	}
	descr, _, _ = strings.Cut(descr, "'")
	h.Type, h.BigEndian = Type(strings.TrimLeft(descr, "<>|=")), strings.HasPrefix(descr, ">")
	switch h.Type {
	case "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8":
	case "O":
		return h, errors.New("the array holds Python objects, as a list of arrays of unequal size does; save each as a file of its own")
	default:
		return h, fmt.Errorf("the array's type is %.20q; only booleans, integers and real floats of up to 64 bits are read", descr)
	}
	h.Fortran = strings.HasPrefix(value(dict, "fortran_order"), "True")
	h.Shape, err = parseShape(value(dict, "shape"))
	return h, err
}

func parseShape(text string) ([]int, error) {
	text, opened := strings.CutPrefix(text, "(")
	text, _, closed := strings.Cut(text, ")")
	fields := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if !opened || !closed || len(fields) > maxAxes {
		return nil, errors.New("the array's header is damaged")
	}
	shape, room := make([]int, len(fields)), int64(maxBytes)
	for i, field := range fields {
		n, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // Python 2 marked long integers
		if room /= int64(max(n, 1)); err != nil || n < 0 || room == 0 {
			return nil, fmt.Errorf("the array's shape (%.80s) is impossible", text)
		}
		shape[i] = n
	}
	return shape, nil
}

// WriteHeader starts an array. Its elements must follow, little-endian and in C order.
func WriteHeader(w io.Writer, t Type, shape ...int) error {
	order := "<"
	if t.Size() == 1 {
		order = "|"
	}
	dict := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': %s, }", order, t, tuple(shape))
	dict += strings.Repeat(" ", 63-(10+len(dict))%64) + "\n" // elements start at a multiple of 64
	lead := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(dict)))
	_, err := w.Write(append(lead, dict...))
	return err
}
