// Package stl reads stereolithography meshes, as text or binary.
package stl

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/internal/surface"
	"github.com/congeal/congeal/item"
)

const (
	titleSize = 80
	facetSize = 50 // a normal, three corners, and two spare bytes
)

// Decode returns the mesh in an STL file. STL repeats each vertex for every
// triangle around it; corners at exactly the same place become one vertex.
func Decode(data []byte) (item.Item, error) {
	s := scan.New(data)
	var w welder
	if isText(data) {
		w.readText(s)
	} else {
		w.readBinary(s)
	}
	return w.Finish(s)
}

// isText cannot trust the word "solid", which starts many binary titles too.
// But a binary count of facets has a zero byte, or else matches the file's size.
func isText(data []byte) bool {
	if len(data) < titleSize+4 {
		return bytes.IndexByte(data, 0) < 0
	}
	count := data[titleSize : titleSize+4]
	return bytes.IndexByte(count, 0) < 0 && int64(binary.LittleEndian.Uint32(count))*facetSize != int64(len(data)-titleSize-4)
}

func (w *welder) readBinary(s *scan.Scanner) {
	w.Comment(s.Bytes(1, titleSize))
	count := s.Whole(scan.LittleEndian, scan.Uint32)
	if count == 0 { // streaming writers never go back to fill it in
		count = len(s.Rest()) / facetSize
	}
	room := s.Room(count, facetSize)
	w.Triangles, w.Vertices = make([][3]int32, 0, room), make([][3]float64, 0, room/2+2)
	w.resize(room)
	for i := range count {
		facet := s.Bytes(1, facetSize)
		if facet == nil {
			s.Within("triangle", i, count)
			return
		}
		var face [3]int32
		for c := range face {
			var p [3]float64
			for d := range p {
				p[d] = float64(math.Float32frombits(binary.LittleEndian.Uint32(facet[12*(c+1)+4*d:])))
			}
			face[c] = w.vertex(p)
		}
		w.Triangles = append(w.Triangles, face)
	}
}

func (w *welder) readText(s *scan.Scanner) {
	is := func(word []byte, keyword string) bool {
		return len(word) == len(keyword) && bytes.EqualFold(word, []byte(keyword))
	}
	if word := s.Word(); !is(word[:min(len(word), len("solid"))], "solid") {
		s.Fail("not an STL file")
	}
	w.Comment(s.SkipLine())
	var corners []int32
	for {
		switch word := s.Word(); {
		case s.Err() != nil:
			return
		case is(word, "vertex"):
			corners = append(corners, w.vertex(s.Point()))
		case is(word, "endloop"):
			if len(corners) < 3 {
				s.Fail("a facet has %d corners", len(corners))
			}
			w.Face(corners)
			corners = corners[:0]
		case is(word, "solid"):
			s.SkipLine()
		case is(word, "endsolid") || is(word, "end") && s.MoreOnLine() && is(s.Word(), "solid"):
			if s.SkipLine(); !s.More() {
				return
			}
		}
	}
}

// A welder finds vertices by position, in a hash table with linear probing.
type welder struct {
	surface.Builder
	slots []int32 // one more than a vertex's index; the length is a power of two
}

func (w *welder) vertex(p [3]float64) int32 {
	if 2*len(w.Vertices) >= len(w.slots) {
		w.resize(4 * len(w.Vertices))
	}
	slot := w.find(p)
	if *slot == 0 {
		w.Vertices = append(w.Vertices, p)
		*slot = int32(len(w.Vertices))
	}
	return *slot - 1
}

func (w *welder) resize(least int) {
	w.slots = make([]int32, 1<<bits.Len(uint(least)|15))
	for i, p := range w.Vertices {
		*w.find(p) = int32(i + 1)
	}
}

func (w *welder) find(p [3]float64) *int32 {
	key, hash := keyOf(p), uint64(0)
	for _, part := range key {
		high, low := bits.Mul64(hash^part, 0x9e3779b97f4a7c15)
		hash = high ^ low
	}
	for ; ; hash++ {
		slot := &w.slots[hash&uint64(len(w.slots)-1)]
		if *slot == 0 || keyOf(w.Vertices[*slot-1]) == key {
			return slot
		}
	}
}

// keyOf compares bits, so that NaN equals itself; adding zero turns -0 into 0.
func keyOf(p [3]float64) [3]uint64 {
	return [3]uint64{math.Float64bits(p[0] + 0), math.Float64bits(p[1] + 0), math.Float64bits(p[2] + 0)}
}
