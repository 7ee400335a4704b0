package mrc_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/mrc"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/raster"
)

// file returns four sections of two 16-bit pixels, with header fields by their offsets in the standard.
func file(order binary.ByteOrder, fields map[int]any) string {
	data := make([]byte, 1024)
	copy(data, meshtest.Binary(order, []int32{2, 1, 4, 1, 0, 0, 0, 2, 1, 4}, []float32{3, 2, 10, 90, 90, 90}, []int32{1, 2, 3}))
	for offset, value := range fields {
		copy(data[offset:], meshtest.Binary(order, value))
	}
	return string(data) + meshtest.Binary(order, []int16{-1, 2, 3, 4, 5, 6, 7, 8, 0, 0})
}

func open(r *io.SectionReader) (stack.Array, error) {
	f, err := mrc.Open(r)
	if err != nil {
		return stack.Array{}, err
	}
	return f.Array, nil
}

func first(data []byte) (*raster.Image, error) {
	_, m, err := meshtest.FirstImage(open, data)
	return m, err
}

var (
	little = binary.LittleEndian
	files  = map[string]string{
		"TYX [4 1 2] [-1 2] [15 20 25]":    file(little, nil),
		"ZYX [4 1 2] [-1 2] [15 20 25]":    file(binary.BigEndian, map[int]any{88: int32(1)}),
		"TZYX [2 2 1 2] [-1 2] [15 20 50]": file(little, map[int]any{36: int32(2), 88: int32(401)}),
		"TYX [4 1 2] [3 4] [15 20 25]":     file(little, map[int]any{92: int32(4)}),
		"TYX [4 1 2] [-1 -1] [20 15 25]":   file(little, map[int]any{12: int32(0), 64: []int32{2, 1, 3}}),
		"TYX [4 1 2] [255 255] [15 20 25]": file(little, map[int]any{12: int32(0), 152: int32(1146047817)}),
	}
)

func TestOpen(t *testing.T) {
	for want, data := range files {
		a, m, err := meshtest.FirstImage(open, []byte(data))
		if err != nil {
			t.Fatal(want, err)
		}
		s := m.Extent().Spacing
		if got := fmt.Sprintf("%s %v %v %.0f", a.Axes, a.Shape, m.Plane(0).Pix, []float64{s[0] * 1e8, s[1] * 1e8, s[2] * 1e8}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	meshtest.Refuses(t, first, map[string]string{
		"not an MRC file": strings.Repeat("text ", 300), "mode 4": file(little, map[int]any{12: int32(4)}), "cut off": file(little, map[int]any{8: int32(1 << 30)}),
	})
}

func TestWriteKeepsTheExtendedHeaderAndCountsStatistics(t *testing.T) {
	data := file(little, map[int]any{8: int32(1), 92: int32(4)})
	like, err := mrc.Open(io.NewSectionReader(strings.NewReader(data), 0, int64(len(data))))
	m, _ := first([]byte(data))
	out, _ := os.Create(filepath.Join(t.TempDir(), "a.mrc"))
	defer out.Close()
	if err != nil || mrc.Write(out, stack.Of(m), like) != nil {
		t.Fatal("it was not written", err)
	}
	got, _ := os.ReadFile(out.Name())
	if string(got[1024:]) != data[1024:1032] || string(got[76:88]) != meshtest.Binary(little, []float32{3, 4, 3.5}) {
		t.Errorf("got the data %v and the statistics %v", got[1024:], got[76:88])
	}
}

func FuzzOpen(f *testing.F) {
	for _, seed := range files {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := first(data); err == nil && len(m.Data) != m.W*m.H*m.Planes()*m.Type.Size() {
			t.Errorf("%d bytes for %+v", len(m.Data), m.Layout)
		}
	})
}
