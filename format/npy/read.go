package npy

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
)

// Number is the element types of the slices that can be read and written.
type Number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Read reads a whole array of any type, and returns its elements converted to T, in C order.
// Memory grows with the bytes that r gives, not with what the header claims.
func Read[T Number](r io.Reader) (values []T, shape []int, err error) {
	h, _, err := readHeader(r)
	if err != nil {
		return nil, nil, err
	}
	size := h.Len() * h.Type.Size()
	raw := bytes.NewBuffer(make([]byte, 0, min(size, 1<<22)+bytes.MinRead))
	if _, err := raw.ReadFrom(io.LimitReader(r, int64(size))); err != nil {
		return nil, nil, err
	}
	if raw.Len() < size {
		return nil, nil, errCut
	}
	return Decode[T](h.Type, h.normalise(raw.Bytes(), h.Shape)), h.Shape, nil
}

// normalise makes elements of the given shape little-endian and C-ordered. It may reuse raw.
func (h Header) normalise(raw []byte, shape []int) []byte {
	size := h.Type.Size()
	if h.BigEndian {
		for element := range slices.Chunk(raw, size) {
			slices.Reverse(element)
		}
	}
	if !h.Fortran || len(shape) < 2 || len(raw) == 0 {
		return raw
	}
	return appendTransposed(make([]byte, 0, len(raw)), raw, shape, size, size)
}

// appendTransposed appends in C order a Fortran array whose first axis has the given stride.
func appendTransposed(dst, src []byte, shape []int, stride, size int) []byte {
	for i := range shape[0] {
		if at := src[i*stride:]; len(shape) == 1 {
			dst = append(dst, at[:size]...)
		} else {
			dst = appendTransposed(dst, at, shape[1:], stride*shape[0], size)
		}
	}
	return dst
}

// Decode converts little-endian elements of type t to T.
func Decode[T Number](t Type, raw []byte) []T {
	le, values := binary.LittleEndian, make([]T, len(raw)/t.Size())
	for i := range values {
		switch t {
		case "f8":
			values[i] = T(math.Float64frombits(le.Uint64(raw[8*i:])))
		case "f4":
			values[i] = T(math.Float32frombits(le.Uint32(raw[4*i:])))
		case "f2":
			values[i] = T(half(le.Uint16(raw[2*i:])))
		case "i8":
			values[i] = T(int64(le.Uint64(raw[8*i:])))
		case "i4":
			values[i] = T(int32(le.Uint32(raw[4*i:])))
		case "i2":
			values[i] = T(int16(le.Uint16(raw[2*i:])))
		case "i1":
			values[i] = T(int8(raw[i]))
		case "u8":
			values[i] = T(le.Uint64(raw[8*i:]))
		case "u4":
			values[i] = T(le.Uint32(raw[4*i:]))
		case "u2":
			values[i] = T(le.Uint16(raw[2*i:]))
		default:
			values[i] = T(raw[i])
		}
	}
	return values
}

// half returns the value of an IEEE 754 binary16.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
