package stack

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/raster"
)

// An Array is what a container says of the numbers that it stores.
type Array struct {
	Shape     []int  // slowest first
	Axes      string // a letter for each, or [Unnamed]
	Type      npy.Type
	BigEndian bool
	// A sample is Slope*stored + Intercept, unless Slope is zero.
	Slope, Intercept float64
	ToWorld          group.Transform // from voxel indices to LPS space, in millimetres if the unit is known; or zero
	Labels           bool            // the file says that it holds labels, of which 0 is the background
	Note             string          // a choice that the reader had to make

	// The elements, in C order, come from one of these: Unpack if they can only be read from the start.
	Data   io.ReaderAt
	Unpack func() (io.Reader, error)
}

// maxBytes keeps products of lengths from overflowing.
const maxBytes = 1 << 56

// Size returns the bytes in the array, or an error if it is empty or absurd.
func (a Array) Size() (int64, error) {
	size := a.Type.Size()
	for _, n := range a.Shape {
		if n < 1 {
			return 0, fmt.Errorf("an array of shape %v is empty", a.Shape)
		}
		if n > maxBytes/size {
			return 0, fmt.Errorf("an array of shape %v is past the limit of %d bytes", a.Shape, maxBytes)
		}
		size *= n
	}
	return int64(size), nil
}

// Attach gives the array the elements that start at an offset of a file, and checks that all are there.
func (a *Array) Attach(file *io.SectionReader, offset int64) error {
	size, err := a.Size()
	if err != nil {
		return err
	}
	a.Data = io.NewSectionReader(file, offset, size)
	return limit.Backed(offset+size, file.Size(), 1)
}

// A Reader yields the time points of an array. It is safe for concurrent use.
type Reader struct {
	Grid
	array    Array
	layout   raster.Layout // of one stored plane, with its samples as channels
	elements *elements
}

// NewReader settles an array's axes. Close the reader after use.
func NewReader(a Array, o Override) (*Reader, error) {
	size, err := a.Size()
	if err != nil {
		return nil, err
	}
	names, shape := a.Axes, a.Shape
	if o.Given() {
		if names, err = o.name(a); err != nil {
			return nil, err
		}
	}
	r := &Reader{array: a, elements: &elements{array: a, size: size}}
	y := strings.IndexAny(names, "YX")
	if y < 0 {
		return nil, errors.New("the file does not say which axes are Y and X; name all with --axes")
	}
	if !slices.Contains([]string{"YX", "YXS", "YXC"}, names[y:]) {
		if names, shape, err = r.elements.reorder(names, o); err != nil {
			return nil, err
		}
		y, o = strings.IndexByte(names, 'Y'), Override{}
	}
	if err := limit.Count(product(shape[:y]), limit.Items, "planes"); err != nil {
		return nil, err
	}
	if product(shape[:y]) == 1 { // the axes may be those of a sequence of files
		o = Override{}
	}
	samples, colour := product(shape[y+2:]), strings.HasSuffix(names, "S")
	r.layout = raster.Layout{W: shape[y+1], H: shape[y], Channels: samples, RGB: colour && samples >= 3, Alpha: colour && samples == 4}
	if r.Grid, err = Arrange(shape[:y], names[:y], o); err != nil {
		return nil, err
	}
	if err := limit.Count(samples, limit.Side, "samples in a pixel"); err != nil {
		return nil, err
	}
	return r, r.Sliced().check()
}

// name returns a letter for each axis of an array. Those before the plane are left for [Arrange].
func (o Override) name(a Array) (string, error) {
	if len(o.order) == len(a.Shape) && (len(o.sizes) == 0 || !strings.HasSuffix(a.Axes, "S")) {
		return o.order, nil
	}
	_, plane := o.Cut()
	if plane == "YX" && strings.HasSuffix(a.Axes, "S") {
		plane = "YXS"
	}
	if len(plane) > len(a.Shape) || !slices.Contains([]string{"YX", "YXS", "YXC"}, plane) {
		return "", fmt.Errorf("--axes %s does not fit an array of shape %v", o.order, a.Shape)
	}
	return strings.Repeat(string(Unnamed), len(a.Shape)-len(plane)) + plane, nil
}

func (r *Reader) check() error {
	l := r.Layout()
	return limit.Image(l.W, l.H, l.Planes()*max(l.Type.Size(), r.array.Type.Size()))
}

// Sliced returns a reader that takes the slices of a lone volume for time points.
func (r *Reader) Sliced() *Reader {
	sliced := *r
	sliced.Grid = r.Grid.Sliced()
	return &sliced
}

// Close releases what was unpacked, for this reader and those made from it.
func (r *Reader) Close() error { return r.elements.close() }

// Layout describes every time point.
func (r *Reader) Layout() raster.Layout {
	l := r.layout
	l.Channels, l.Slices, l.Type = l.Channels*r.C, r.Z, r.array.sampleType()
	l.Alpha = l.Alpha && r.C == 1
	return l
}

// Image reads time point t. Its errors do not name the file.
func (r *Reader) Image(t int) (*raster.Image, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	element := r.array.Type.Size()
	size := r.layout.W * r.layout.H * r.layout.Channels * element
	raw, err := r.elements.read(r.Planes(t), size, r.T > 1)
	if err != nil {
		return nil, err
	}
	if samples := r.layout.Channels; samples > 1 {
		planar := make([]byte, 0, len(raw))
		for plane := range slices.Chunk(raw, size) {
			planar = append(planar, Transpose(plane, samples, element)...)
		}
		raw = planar
	}
	return &raster.Image{Layout: r.Layout(), Data: r.array.samples(raw), ToWorld: r.array.ToWorld}, nil
}

// types are the element types that images hold as they are.
var types = [...]npy.Type{
	raster.Uint8: "u1", raster.Int8: "i1", raster.Uint16: "u2", raster.Int16: "i2",
	raster.Uint32: "u4", raster.Int32: "i4", raster.Float32: "f4", raster.Float64: "f8",
}

// ElementType returns a sample type in NumPy's notation.
func ElementType(t raster.Type) npy.Type { return types[t] }

func (a Array) scaled() bool { return a.Slope != 0 && (a.Slope != 1 || a.Intercept != 0) }

// sampleType returns the type that holds the array's values.
func (a Array) sampleType() raster.Type {
	switch own := slices.Index(types[:], a.Type); {
	case a.Type == "b1":
		return raster.Uint8
	case own >= 0 && !a.scaled():
		return raster.Type(own)
	case a.Type.Size() <= 2 || a.Type == "f4":
		return raster.Float32
	}
	return raster.Float64 // holds 64-bit integers exactly up to 2^53
}

// samples returns stored elements as the samples of an image. It leaves raw unchanged.
func (a Array) samples(raw []byte) []byte {
	if size := a.Type.Size(); a.BigEndian && size > 1 {
		raw = slices.Clone(raw)
		for element := range slices.Chunk(raw, size) {
			slices.Reverse(element)
		}
	}
	own := a.sampleType()
	if a.Type == "b1" || types[own] == a.Type && !a.scaled() {
		return raw
	}
	const run = 1 << 12 // elements converted at a time
	data := make([]byte, len(raw)/a.Type.Size()*own.Size())
	rest := data
	for part := range slices.Chunk(raw, run*a.Type.Size()) {
		for _, v := range npy.Decode[float64](a.Type, part) {
			if a.scaled() {
				v = math.FMA(a.Slope, v, a.Intercept)
			}
			own.Put(rest, v)
			rest = rest[own.Size():]
		}
	}
	return data
}

// Transpose returns the transpose of a matrix with the given number of columns and size of element.
// It turns interleaved channels into planes, and back.
func Transpose(src []byte, columns, size int) []byte {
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

// AxesByShape names what can be told of an array that names nothing: its last
// axes are a picture, and a very last one of length 1, 3 or 4 is that picture's colours.
func AxesByShape(shape []int) string {
	picture := "YX"
	if last := shape[len(shape)-1]; len(shape) > 2 && (last == 1 || last == 3 || last == 4) {
		picture = "YXS"
	}
	return strings.Repeat(string(Unnamed), len(shape)-len(picture)) + picture
}
