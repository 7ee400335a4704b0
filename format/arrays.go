package format

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/idx"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// maxTuple is the longest last axis that is taken for coordinates unasked.
const maxTuple = 6

// npyTypes are the element types that images hold as they are.
var npyTypes = [...]npy.Type{
	raster.Uint8: "u1", raster.Int8: "i1", raster.Uint16: "u2", raster.Int16: "i2",
	raster.Uint32: "u4", raster.Int32: "i4", raster.Float32: "f4", raster.Float64: "f8",
}

func openNPY(f *file) (contents, error) {
	r, err := f.section()
	if err != nil {
		return contents{}, err
	}
	a, err := npy.Open(r, r.Size())
	if err != nil {
		return contents{}, err
	}
	return arrayContents(a.Header, f.as, a.All, a.Slab)
}

func openIDX(f *file) (contents, error) {
	data, err := f.bytes()
	if err != nil {
		return contents{}, err
	}
	a, err := idx.Read(bytes.NewReader(data))
	if err != nil {
		return contents{}, err
	}
	all := func() ([]byte, error) { return a.Data, nil }
	slab := func(i int) ([]byte, error) {
		size := len(a.Data) / a.Shape[0]
		return a.Data[i*size : (i+1)*size : (i+1)*size], nil
	}
	return arrayContents(npy.Header{Type: npyTypes[a.Type], Shape: a.Shape}, f.as, all, slab)
}

// arrayContents decides what items an array holds, given ways to read all of it and array[i].
func arrayContents(h npy.Header, as As, all func() ([]byte, error), slab func(int) ([]byte, error)) (contents, error) {
	axes := len(h.Shape)
	switch {
	case axes < 2:
		return contents{}, clutter{fmt.Errorf("an array of %v is a plain list, where points and images have two axes or more", h)}
	case h.Len() == 0:
		return contents{}, fmt.Errorf("the array of %v is empty", h)
	}
	pixelType := h.Type == "u1" || h.Type == "u2" || h.Type == "b1"
	describe := describeImages
	if as == Points || as == "" && axes <= 3 && h.Shape[axes-1] <= maxTuple && !pixelType {
		describe = describePoints
	}
	c, decode, err := describe(h)
	if err != nil {
		return c, err
	}
	c.note = fmt.Sprintf("%v as %s", h, c.note)
	if c.count = h.Shape[0]; !c.stack {
		c.count, slab = 1, func(int) ([]byte, error) { return all() }
	}
	c.item = func(i int) (item.Item, error) {
		raw, err := slab(i)
		if err != nil {
			return item.Item{}, err
		}
		return decode(raw)
	}
	return c, nil
}

// A decoder makes an item of elements that are little-endian and in C order.
type decoder func(raw []byte) (item.Item, error)

func describePoints(h npy.Header) (contents, decoder, error) {
	c, axes := contents{form: pointForm, stack: len(h.Shape) == 3}, len(h.Shape)
	if axes > 3 {
		return c, nil, fmt.Errorf("an array of %v is not points, which are (N, D) or (T, N, D)", h)
	}
	n, dim := h.Shape[axes-2], h.Shape[axes-1]
	if c.note = fmt.Sprintf("%s in %d-D", plural(n, "point"), dim); c.stack {
		c.note = plural(h.Shape[0], "set") + " of " + c.note
	}
	decode := func(raw []byte) (item.Item, error) {
		points := bag.Bag{Dim: dim, Data: npy.Decode[float64](h.Type, raw)}
		for i, v := range points.Data {
			if math.IsNaN(v - v) {
				return item.Item{}, fmt.Errorf("row %d has the coordinate %v; every point must be finite", i/dim, v)
			}
		}
		return item.Item{Points: points}, nil
	}
	return c, decode, limit.Count(n, limit.Points, "points")
}

func describeImages(h npy.Header) (contents, decoder, error) {
	shape, channels := h.Shape, 1
	if last := shape[len(shape)-1]; len(shape) > 2 && (last == 1 || last == 3 || last == 4) {
		shape, channels = shape[:len(shape)-1], last
	} else if len(shape) == 4 && shape[1] == 1 { // (T, 1, H, W), as PyTorch has it
		shape = []int{shape[0], shape[2], shape[3]}
	}
	c := contents{form: imageForm, stack: len(shape) == 3, note: "one image"}
	if len(shape) > 3 {
		return c, nil, fmt.Errorf("an array of %v is not images, which are (H, W) or (T, H, W), with a last axis of 3 or 4 for colour", h)
	}
	if c.stack {
		c.note, shape = plural(shape[0], "image"), shape[1:]
	}
	layout := raster.Layout{W: shape[1], H: shape[0], Channels: channels, Slices: 1, RGB: channels >= 3, Alpha: channels == 4}
	c.note += fmt.Sprintf(" of %d x %d pixels", layout.W, layout.H)
	decode := func(raw []byte) (item.Item, error) {
		m := &raster.Image{Layout: layout}
		m.Type, m.Data = samples(h.Type, raw)
		m.Data = transpose(m.Data, channels, m.Type.Size())
		return item.Item{Image: m}, nil
	}
	return c, decode, limit.Image(layout.W, layout.H, channels*h.Type.Size())
}

// samples returns elements as the samples of an image, converting the types that images lack.
func samples(t npy.Type, raw []byte) (raster.Type, []byte) {
	for own, name := range npyTypes {
		if name == t {
			return raster.Type(own), raw
		}
	}
	own := raster.Float64 // holds 64-bit integers exactly up to 2^53
	switch t {
	case "b1":
		return raster.Uint8, raw
	case "f2":
		own = raster.Float32
	}
	values := npy.Decode[float64](t, raw)
	data := make([]byte, len(values)*own.Size())
	for i, v := range values {
		own.Put(data[i*own.Size():], v)
	}
	return own, data
}

// transpose returns the transpose of a matrix with the given number of columns and size of element.
// It turns interleaved channels into planes, and back.
func transpose(src []byte, columns, size int) []byte {
	rows := len(src) / size / columns
	if columns == 1 || rows == 1 {
		return src
	}
	dst := make([]byte, len(src))
	for r := range rows {
		for c := range columns {
			for b := range size {
				dst[(c*rows+r)*size+b] = src[(r*columns+c)*size+b]
			}
		}
	}
	return dst
}

// writeNPY writes items of one shape as an array whose first axis counts them.
func writeNPY(w io.Writer, items item.Collection) error {
	array := arrayWriter{out: w, leading: []int{items.Len()}}
	return parallel.Ordered(context.Background(), items.Len(), items.Item, func(i int, it item.Item) error { return array.add(items.Name(i), it) })
}

// arrayOf returns points as (N, D), and an image as (H, W) with any slices before and channels after.
func arrayOf(it item.Item) (h npy.Header, raw []byte) {
	m := it.Image
	if m == nil {
		points := pointsOf(it)
		raw, _ = binary.Append(nil, binary.LittleEndian, points.Data) // floats always encode
		return npy.Header{Type: "f8", Shape: []int{points.Len(), points.Dim}}, raw
	}
	h = npy.Header{Type: npyTypes[m.Type], Shape: []int{m.H, m.W}}
	if m.Slices > 1 {
		h.Shape = slices.Insert(h.Shape, 0, m.Slices)
	}
	if m.Channels == 1 {
		return h, m.Data
	}
	h.Shape = append(h.Shape, m.Channels)
	for slice := range slices.Chunk(m.Data, len(m.Data)/m.Slices) {
		raw = append(raw, transpose(slice, m.W*m.H, m.Type.Size())...)
	}
	return h, raw
}
