package raster

import (
	"encoding/binary"
	"math"

	"github.com/congeal/congeal/internal/simd"
)

var le = binary.LittleEndian

// converters holds the types that have fast conversions.
var converters = [len(types)]struct {
	decode func(dst []float32, src []byte)
	encode func(dst []byte, src []float32)
}{
	Uint8:   {simd.DecodeUint8, simd.EncodeUint8},
	Uint16:  {simd.DecodeUint16, simd.EncodeUint16},
	Int16:   {simd.DecodeInt16, simd.EncodeInt16},
	Float32: {simd.DecodeFloat32, simd.EncodeFloat32},
}

// decode fills dst with the first samples of src.
func decode(dst []float32, src []byte, t Type) {
	if fast := converters[t].decode; fast != nil {
		fast(dst, src)
		return
	}
	size := t.Size()
	for i := range dst {
		dst[i] = float32(t.Get(src[i*size:]))
	}
}

// encode stores src as the first samples of dst.
func encode(dst []byte, src []float32, t Type) {
	if fast := converters[t].encode; fast != nil {
		fast(dst, src)
		return
	}
	size := t.Size()
	for i, v := range src {
		t.Put(dst[i*size:], float64(v))
	}
}

// Get returns the little-endian sample at the start of b.
func (t Type) Get(b []byte) float64 {
	switch t {
	case Uint8:
		return float64(b[0])
	case Int8:
		return float64(int8(b[0]))
	case Uint16:
		return float64(le.Uint16(b))
	case Int16:
		return float64(int16(le.Uint16(b)))
	case Uint32:
		return float64(le.Uint32(b))
	case Int32:
		return float64(int32(le.Uint32(b)))
	case Float32:
		return float64(math.Float32frombits(le.Uint32(b)))
	default:
		return math.Float64frombits(le.Uint64(b))
	}
}

// Put stores v at the start of b. Integer types round, clamp, and store NaN as 0.
func (t Type) Put(b []byte, v float64) {
	var whole int64
	if lo, hi := t.Range(); !t.IsFloat() && !math.IsNaN(v) {
		whole = int64(math.RoundToEven(min(max(v, lo), hi)))
	}
	switch t {
	case Uint8, Int8:
		b[0] = byte(whole)
	case Uint16, Int16:
		le.PutUint16(b, uint16(whole))
	case Uint32, Int32:
		le.PutUint32(b, uint32(whole))
	case Float32:
		le.PutUint32(b, math.Float32bits(float32(v)))
	default:
		le.PutUint64(b, math.Float64bits(v))
	}
}
