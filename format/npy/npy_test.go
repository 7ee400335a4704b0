package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// array builds a file of version 2 by hand.
func array(descr, fortran, shape string, data []byte) []byte {
	dict := fmt.Sprintf("{'shape': %s, 'fortran_order': %s, 'descr': %s}\n", shape, fortran, descr)
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte(magic+"\x02\x00"), uint32(len(dict))), []byte(dict), data)
}

func TestEveryOrderGivesTheSameElements(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SliceOfN(rapid.IntRange(1, 5), 3, 3).Draw(t, "shape")
		fortran, big := rapid.Bool().Draw(t, "fortran"), rapid.Bool().Draw(t, "big")
		want, stored := make([]float64, product(s)), make([]int32, product(s))
		for at := range want {
			i, j, k := at/s[2]/s[1], at/s[2]%s[1], at%s[2]
			if want[at] = float64(1000*at - 7); fortran {
				stored[(k*s[1]+j)*s[0]+i] = int32(want[at])
			} else {
				stored[at] = int32(want[at])
			}
		}
		data, _ := binary.Append(nil, map[bool]binary.ByteOrder{true: binary.BigEndian, false: binary.LittleEndian}[big], stored)
		file := array(map[bool]string{true: "'>i4'", false: "'<i4'"}[big], map[bool]string{true: "True", false: "False"}[fortran], tuple(s), data)

		if got, shape, err := Read[float64](bytes.NewReader(file)); err != nil || !slices.Equal(got, want) || !slices.Equal(shape, s) {
			t.Fatalf("Read gave %v, %v, %v", got, shape, err)
		}
		f, err := Open(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			t.Fatal(err)
		}
		f.blockBytes = rapid.IntRange(1, 300).Draw(t, "block")
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(want)-1), 1, 8).Draw(t, "starts") {
			raw := make([]byte, 4*min(7, len(want)-i))
			if _, err := f.ReadAt(raw, int64(4*i)); err != nil || !slices.Equal(Decode[float64](f.Type, raw), want[i:][:len(raw)/4]) {
				t.Fatalf("from %d on it is %v, %v", i, raw, err)
			}
		}
	})
}

func roundTrip[T Number](t *testing.T, values ...T) {
	var file bytes.Buffer
	if err := Write(&file, values, len(values)); err != nil || (file.Len()-binary.Size(values))%64 != 0 {
		t.Errorf("%T: %d bytes, %v", values, file.Len(), err)
	}
	if got, _, err := Read[T](&file); err != nil || !slices.Equal(got, values) {
		t.Errorf("%T: got %v, %v", values, got, err)
	}
}

func TestEveryTypeKeepsItsExtremes(t *testing.T) {
	roundTrip[int8](t, math.MinInt8, 1)
	roundTrip[int16](t, math.MinInt16, 1)
	roundTrip[int32](t, math.MinInt32, 1)
	roundTrip[int64](t, math.MinInt64+1, 1)
	roundTrip[uint8](t, math.MaxUint8, 1)
	roundTrip[uint16](t, math.MaxUint16, 1)
	roundTrip[uint32](t, math.MaxUint32, 1)
	roundTrip[uint64](t, math.MaxUint64, 1)
	roundTrip[float32](t, math.MaxFloat32, 0.1)
	roundTrip[float64](t, math.MaxFloat64, 0.1)
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 1: 0x1p-24, 0xfc00: math.Inf(-1)} {
		if half(bits) != want {
			t.Errorf("half(%#x) = %v, want %v", bits, half(bits), want)
		}
	}
	if Write(new(bytes.Buffer), []float64{1, 2, 3}, 2, 2) == nil {
		t.Error("three values made a 2 x 2 array")
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, file := range map[string][]byte{
		"not an .npy":  []byte("x,y\n1,2\n3,4\n"),
		"cut off":      array("'<f8'", "False", "(100000000000, 3)", make([]byte, 80)),
		"impossible":   array("'<f8'", "False", "(4294967296, 4294967296)", nil),
		"objects":      array("'|O'", "False", "(2,)", nil),
		"named fields": array("[('x', '<f8')]", "False", "(2,)", nil),
		"c16":          array("'<c16'", "False", "(2,)", nil),
		"limit":        []byte(magic + "\x02\x00\xff\xff\xff\xff"),
	} {
		_, _, streamed := Read[float64](bytes.NewReader(file))
		_, opened := Open(bytes.NewReader(file), int64(len(file)))
		if !strings.Contains(fmt.Sprint(streamed), want) || !strings.Contains(fmt.Sprint(opened), want) {
			t.Errorf("got %v and %v, want %q", streamed, opened, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(array("'>f2'", "True", "(2, 3, 2)", make([]byte, 24)))
	f.Add(array("'|b1'", "False", "()", []byte{1}))
	f.Fuzz(func(t *testing.T, file []byte) {
		values, shape, err := Read[float32](bytes.NewReader(file))
		_, opened := Open(bytes.NewReader(file), int64(len(file)))
		if (err == nil) != (opened == nil) || err == nil && len(values) != product(shape) {
			t.Fatalf("%d values of shape %v; %v and %v", len(values), shape, err, opened)
		}
	})
}
