package scan

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
)

// A Type is how a number is stored. The zero value is none.
type Type uint8

// The types that shape files use.
const (
	Int8 Type = iota + 1
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
)

var sizes = [...]int{Int8: 1, Uint8: 1, Int16: 2, Uint16: 2, Int32: 4, Uint32: 4, Int64: 8, Uint64: 8, Float32: 4, Float64: 8}

// Size returns the bytes in a number.
func (t Type) Size() int { return sizes[t] }

// An Encoding is text or a byte order.
type Encoding uint8

// The encodings.
const (
	Text Encoding = iota
	LittleEndian
	BigEndian
)

// Decode returns the number at the start of b.
func (e Encoding) Decode(t Type, b []byte) float64 {
	var raw uint64
	size := t.Size()
	switch size {
	case 1:
		raw = uint64(b[0])
	case 2:
		raw = uint64(binary.LittleEndian.Uint16(b))
	case 4:
		raw = uint64(binary.LittleEndian.Uint32(b))
	default:
		raw = binary.LittleEndian.Uint64(b)
	}
	unused := uint(64-8*size) & 63
	if e == BigEndian {
		raw = bits.ReverseBytes64(raw) >> unused
	}
	switch t {
	case Float32:
		return float64(math.Float32frombits(uint32(raw)))
	case Float64:
		return math.Float64frombits(raw)
	case Int8, Int16, Int32, Int64:
		return float64(int64(raw<<unused) >> unused)
	}
	return float64(raw)
}

// Bytes returns the next n records of the given size, or nil if the file ends first.
func (s *Scanner) Bytes(n, size int) []byte {
	s.binary = true
	if left := len(s.data) - s.at; n > left || n*size > left {
		s.cutOff()
		return nil
	}
	s.at += n * size
	return s.data[s.at-n*size : s.at]
}

// Number returns the next number, in any encoding.
func (s *Scanner) Number(e Encoding, t Type) float64 {
	if e == Text {
		return s.Float()
	}
	if b := s.Bytes(1, t.Size()); b != nil {
		return e.Decode(t, b)
	}
	return 0
}

// Whole returns the next number, which must be whole.
func (s *Scanner) Whole(e Encoding, t Type) int {
	v := s.Number(e, t)
	if !(math.Abs(v) < 1<<53) || float64(int(v)) != v {
		s.Fail("%v is not a whole number", v)
		return 0
	}
	return int(v)
}

// Skip passes over n numbers.
func (s *Scanner) Skip(e Encoding, t Type, n int) {
	if n < 0 {
		s.Fail("%d is not a count", n)
	} else if e != Text {
		s.Bytes(n, t.Size())
		return
	}
	for ; n > 0 && s.err == nil; n-- {
		s.Word()
	}
}

// TypeNamed returns the type that PLY, VTK or NRRD calls name, or zero.
func TypeNamed(name string) Type {
	name = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(name), "vtktype"), "_t")
	switch strings.ReplaceAll(name, "_", " ") {
	case "int8", "char", "signed char":
		return Int8
	case "uint8", "uchar", "unsigned char":
		return Uint8
	case "int16", "short", "short int", "signed short", "signed short int":
		return Int16
	case "uint16", "ushort", "unsigned short", "unsigned short int":
		return Uint16
	case "int32", "int", "signed int", "vtkidtype":
		return Int32
	case "uint32", "uint", "unsigned int":
		return Uint32
	case "int64", "long", "longlong", "long long", "long long int", "signed long long", "signed long long int":
		return Int64
	case "uint64", "unsigned long", "ulonglong", "unsigned long long", "unsigned long long int":
		return Uint64
	case "float32", "float":
		return Float32
	case "float64", "double":
		return Float64
	}
	return 0
}
