// Package mrc reads and writes the MRC2014 files of electron microscopy: stacks of images, volumes, and stacks of volumes.
package mrc

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

// A header is the first 1,024 bytes of a file, by the names of the standard.
type header struct {
	N               [3]int32 // columns, rows and sections
	Mode            int32
	Start           [3]int32
	M               [3]int32   // samples along the cell's x, y and z
	Cell, Angles    [3]float32 // in ångströms and degrees
	Map             [3]int32   // which of x, y and z, from 1, the columns, rows and sections run along
	Min, Max, Mean  float32
	SpaceGroup      int32
	Extended        int32 // bytes between the header and the data
	_               [8]byte
	ExtendedType    [4]byte
	Version         int32
	_               [16]byte
	Ints, Reals     int16 // how IMOD and SerialEM lay out the extended header
	_               [20]byte
	IMOD, IMODFlags int32
	_               [36]byte
	Origin          [3]float32
	Magic, Stamp    [4]byte
	RMS             float32
	LabelCount      int32
	Text            [800]byte
}

const (
	headerSize = 1024
	angstrom   = 1e-7 // millimetres
	imodStamp  = 1146047817
	rgbMode    = 16
	// Space groups.
	imageStack, volume, volumeStack = 0, 1, 401
)

var modes = map[int32]npy.Type{0: "i1", 1: "i2", 2: "f4", 6: "u2", 12: "f2", rgbMode: "u1"}

// ErrNotMRC is the error for a file that does not start with a header. Other formats share the extensions.
var ErrNotMRC = errors.New("not an MRC file")

// A File is the array in an MRC file, with the header that [Write] can copy from.
type File struct {
	stack.Array
	header
	file *io.SectionReader
}

// Open reads a file's header.
func Open(file *io.SectionReader) (*File, error) {
	f := &File{file: file}
	// Old files lack the machine stamp, but the mode and the map are small in only one byte order.
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if binary.Read(io.NewSectionReader(file, 0, headerSize), order, &f.header) != nil {
			break
		}
		if uint32(f.Mode)>>8 == 0 && uint32(f.Map[0])>>2 == 0 && slices.Min(f.N[:]) > 0 && f.Extended >= 0 {
			f.BigEndian = order == binary.BigEndian
			if err := f.describe(); err != nil {
				return nil, err
			}
			return f, f.Attach(file, headerSize+int64(f.Extended))
		}
	}
	return nil, ErrNotMRC
}

func (f *File) describe() error {
	if f.Type = modes[f.Mode]; f.Type == "" {
		return fmt.Errorf("MRC mode %d, of complex or 4-bit numbers, is not read; convert it with: newstack -mode 2 IN OUT", f.Mode)
	}
	if f.Mode == 0 && f.IMOD == imodStamp && f.IMODFlags&1 == 0 {
		f.Type = "u1"
	}
	sections, depth := int(f.N[2]), int(f.M[2])
	f.Shape, f.Axes = []int{sections, int(f.N[1]), int(f.N[0])}, "ZYX"
	switch {
	case f.SpaceGroup == imageStack:
		f.Axes = "TYX"
	case f.SpaceGroup >= volumeStack && depth > 0 && sections%depth == 0:
		f.Shape, f.Axes = []int{sections / depth, depth, f.Shape[1], f.Shape[2]}, "TZYX"
	}
	if f.Mode == rgbMode {
		f.Shape, f.Axes = append(f.Shape, 3), f.Axes+"S"
	}
	f.ToWorld = f.place()
	return nil
}

// place returns where the voxels lie, or zero if the cell has no size.
func (h *header) place() (t group.Transform) {
	along := h.Map
	if !slices.Equal(slices.Sorted(slices.Values(along[:])), []int32{1, 2, 3}) {
		along = [3]int32{1, 2, 3}
	}
	for axis, d := range along {
		step := float64(h.Cell[d-1]) / float64(h.M[d-1]) * angstrom
		if axis == 2 && !(step > 0) {
			step = t.Linear[along[0]-1][0]
		}
		t.Linear[d-1][axis], t.Shift[d-1] = step, float64(h.Origin[d-1])*angstrom
		if h.Origin == [3]float32{} { // crystallographic maps give the first voxel's index instead
			t.Shift[d-1] = float64(h.Start[axis]) * step
		}
	}
	if stack.CheckPlacement(t) != nil {
		return group.Transform{}
	}
	return t
}

// Write writes a series of grey images or volumes. If like is not nil, the file keeps its labels,
// and its extended header, such as tilt angles, if it has as many sections.
func Write(w io.WriterAt, s stack.Series, like *File) error {
	var (
		h                   header
		sum, squares, count float64
		out                 *io.OffsetWriter
	)
	err := s.Write(func(first stack.Header) (err error) {
		if h, err = newHeader(first, like); err != nil {
			return err
		}
		if out = io.NewOffsetWriter(w, headerSize); h.Extended > 0 {
			_, err = io.Copy(out, io.NewSectionReader(like.file, headerSize, int64(h.Extended)))
		}
		return err
	}, func(m *raster.Image) error {
		stored := m
		if m.Type == raster.Uint8 && h.Mode == 6 {
			stored = raster.NewImage(raster.Layout{W: m.W, H: m.H, Slices: m.Slices, Type: raster.Uint16})
		}
		plane := raster.NewPlane(m.W, m.H)
		for p := range m.Planes() {
			if m.ReadPlane(plane, p); stored != m {
				stored.SetPlane(p, plane)
			}
			for _, v := range plane.Pix {
				if v-v == 0 {
					h.Min, h.Max = min(h.Min, v), max(h.Max, v)
					sum, squares, count = sum+float64(v), squares+float64(v)*float64(v), count+1
				}
			}
		}
		if m.RGB {
			stored = &raster.Image{Data: stack.Interleaved(m)}
		}
		_, err := out.Write(stored.Data)
		return err
	})
	if err != nil {
		return err
	}
	h.Mean, h.RMS = float32(sum/count), float32(math.Sqrt(max(0, squares/count-sum*sum/(count*count))))
	return binary.Write(io.NewOffsetWriter(w, 0), binary.LittleEndian, h)
}

func newHeader(s stack.Header, like *File) (header, error) {
	h := header{
		N: [3]int32{int32(s.W), int32(s.H), int32(s.Slices * s.Times)}, Map: [3]int32{1, 2, 3}, Angles: [3]float32{90, 90, 90},
		Min: math.MaxFloat32, Max: -math.MaxFloat32, Version: 20141, Magic: [4]byte([]byte("MAP ")), Stamp: [4]byte{0x44, 0x44},
	}
	// The standard's bytes are signed, so unsigned ones are widened unless they came from IMOD's.
	mode, ok := map[raster.Type]int32{raster.Int8: 0, raster.Int16: 1, raster.Float32: 2, raster.Uint8: 6, raster.Uint16: 6}[s.Type]
	switch h.Mode = mode; {
	case s.RGB && s.Channels == 3 && s.Type == raster.Uint8:
		h.Mode = rgbMode
	case !ok || s.Channels > 1:
		return h, fmt.Errorf("MRC cannot hold %d channels of %v; name a .tif or a .zarr", s.Channels, s.Type)
	case s.Type == raster.Uint8 && like != nil && like.Mode == 0:
		h.Mode, h.Version, h.IMOD = 0, 0, imodStamp
	}
	if s.Slices > 1 {
		h.SpaceGroup = cmp.Or(int32(min(s.Times-1, 1)*volumeStack), volume)
	}
	if like != nil {
		h.LabelCount, h.Text = like.LabelCount, like.Text
		if like.N[2] == h.N[2] && !like.BigEndian {
			h.Extended, h.ExtendedType, h.Ints, h.Reals = like.Extended, like.ExtendedType, like.Ints, like.Reals
		}
		if like.ToWorld.Linear == s.ToWorld.Linear && s.ToWorld.Det() != 0 && slices.Equal(slices.Sorted(slices.Values(like.Map[:])), h.Map[:]) {
			h.Map = like.Map
		}
	}
	spacing := s.Spacing()
	for axis, d := range h.Map {
		h.M[d-1] = int32([3]int{s.W, s.H, s.Slices}[axis])
		if s.ToWorld.Det() != 0 {
			h.Cell[d-1], h.Origin[d-1] = float32(spacing[axis]/angstrom*float64(h.M[d-1])), float32(s.ToWorld.Shift[d-1]/angstrom)
		}
	}
	return h, nil
}
