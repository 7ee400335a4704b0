package format

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/idx"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
)

// maxTuple is the longest last axis that is taken for coordinates unasked.
const maxTuple = 6

func openNPY(f *file) (contents, error) {
	a, err := f.parse(func(r *io.SectionReader) (*npy.File, error) { return npy.Open(r, r.Size()) })
	if err != nil {
		return contents{}, err
	}
	return f.arrayContents(a.Header, a)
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
	return f.arrayContents(npy.Header{Type: stack.ElementType(a.Type), Shape: a.Shape}, stack.Memory(a.Data))
}

// arrayContents decides what items an array holds that names no axes. Its elements are little-endian and in C order.
func (f *file) arrayContents(h npy.Header, elements io.ReaderAt) (c contents, err error) {
	axes, pixelType := len(h.Shape), h.Type == "u1" || h.Type == "u2" || h.Type == "b1"
	switch {
	case axes < 2:
		return c, clutter{fmt.Errorf("an array of %v is a plain list, where points and images have two axes or more", h)}
	case h.Len() == 0:
		return c, fmt.Errorf("the array of %v is empty", h)
	case f.As == Points || f.As == "" && !f.axes.Given() && axes <= 3 && h.Shape[axes-1] <= maxTuple && !pixelType:
		return pointContents(h, elements)
	}
	a := stack.Array{Shape: h.Shape, Axes: stack.AxesByShape(h.Shape), Type: h.Type, Data: elements}
	if c, err = f.imageContents(a, nil, true); err != nil {
		return c, err
	}
	// The summary always gives the shape, which is all that the choice rests on.
	y, images := strings.IndexByte(a.Axes, 'Y'), c.planes.images
	c.planes.images = func(whole bool) (contents, error) {
		c, err := images(whole)
		if !f.axes.Given() {
			c.stack, c.note = y > 0, fmt.Sprintf("as one image of %d x %d pixels", h.Shape[y+1], h.Shape[y])
			if c.stack {
				c.note = strings.Replace(c.note, "one image", plural(c.count, "image"), 1)
			}
		}
		c.note = fmt.Sprint(h, " ", cmp.Or(c.note, "as one image"))
		return c, err
	}
	return c.planes.images(true)
}

func pointContents(h npy.Header, elements io.ReaderAt) (contents, error) {
	c, axes := contents{form: pointForm, count: 1, stack: len(h.Shape) == 3}, len(h.Shape)
	if axes > 3 {
		return c, fmt.Errorf("an array of %v is not points, which are (N, D) or (T, N, D)", h)
	}
	n, dim := h.Shape[axes-2], h.Shape[axes-1]
	if c.note = fmt.Sprintf("%s in %d-D", plural(n, "point"), dim); c.stack {
		c.count, c.note = h.Shape[0], plural(h.Shape[0], "set")+" of "+c.note
	}
	c.note = fmt.Sprintf("%v as %s", h, c.note)
	c.item = func(i int) (item.Item, error) {
		raw := make([]byte, n*dim*h.Type.Size())
		if got, err := elements.ReadAt(raw, int64(i*len(raw))); got < len(raw) {
			return item.Item{}, err
		}
		points := bag.Bag{Dim: dim, Data: npy.Decode[float64](h.Type, raw)}
		for i, v := range points.Data {
			if math.IsNaN(v - v) {
				return item.Item{}, fmt.Errorf("row %d has the coordinate %v; every point must be finite", i/dim, v)
			}
		}
		return item.Item{Points: points}, nil
	}
	return c, limit.Count(n, limit.Points, "points")
}

// writeNPY writes items of one shape as an array whose first axis counts them.
func writeNPY(w io.Writer, items item.Collection) error {
	array := arrayWriter{out: w, leading: []int{items.Len()}}
	return parallel.Ordered(context.Background(), items.Len(), items.Item, func(i int, it item.Item) error { return array.add(items.Name(i), it) })
}

// arrayOf returns points as (N, D), and an image as (H, W) with any slices before and channels after,
// or with planar set, between.
func arrayOf(it item.Item, planar bool) (h npy.Header, raw []byte) {
	m := it.Image
	if m == nil {
		points := pointsOf(it)
		raw, _ = binary.Append(nil, binary.LittleEndian, points.Data) // floats always encode
		return npy.Header{Type: "f8", Shape: []int{points.Len(), points.Dim}}, raw
	}
	h = npy.Header{Type: stack.ElementType(m.Type), Shape: []int{m.H, m.W}}
	if m.Slices > 1 {
		h.Shape = slices.Insert(h.Shape, 0, m.Slices)
	}
	if m.Channels == 1 {
		return h, m.Data
	}
	if planar {
		h.Shape = slices.Insert(h.Shape, len(h.Shape)-2, m.Channels)
		return h, m.Data
	}
	h.Shape = append(h.Shape, m.Channels)
	return h, stack.Interleaved(m)
}
