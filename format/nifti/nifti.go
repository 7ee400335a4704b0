// Package nifti reads NIfTI-1 and NIfTI-2 files and writes NIfTI-1, with voxels placed in LPS axes as ITK places them.
package nifti

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/gzip"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
)

// A field is an array of numbers in the header.
type field struct {
	offset int
	kind   scan.Type
}

// A version says where the header keeps each field. quatern is followed by the
// offsets, scale is the slope and intercept, and codes are qform's and sform's.
type version struct {
	size                                                                       int
	dim, intent, datatype, pixdim, start, scale, units, codes, quatern, affine field
}

var versions = [...]version{
	{348, field{40, scan.Int16}, field{68, scan.Int16}, field{70, scan.Int16}, field{76, scan.Float32}, field{108, scan.Float32},
		field{112, scan.Float32}, field{123, scan.Uint8}, field{252, scan.Int16}, field{256, scan.Float32}, field{280, scan.Float32}},
	{540, field{16, scan.Int64}, field{504, scan.Int32}, field{12, scan.Int16}, field{104, scan.Float64}, field{168, scan.Int64},
		field{176, scan.Float64}, field{500, scan.Int32}, field{344, scan.Int32}, field{352, scan.Float64}, field{400, scan.Float64}},
}

// Codes of the standard.
const (
	rgb24, rgba32             = 128, 2304  // data types
	labelIntent, vectorIntent = 1002, 1007 // intents
	scannerSpace              = 1          // of a qform or an sform
	extensionFlags            = 4          // bytes after the header
)

var types = map[int]npy.Type{
	2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4", 1024: "i8", 1280: "u8", rgb24: "u1", rgba32: "u1",
}

// flip leads from RAS to LPS, and back.
var flip = group.Planar(-1, 0, 0, 0, -1, 0)

// A File is the array in a .nii or .nii.gz file, with the header that [Write] can copy from.
type File struct {
	stack.Array
	version
	encoding scan.Encoding
	header   []byte
}

func (f *File) at(field field, i int) float64 {
	return f.encoding.Decode(field.kind, f.header[field.offset+i*field.kind.Size():])
}

// Open reads a file's header.
func Open(file *io.SectionReader) (*File, error) {
	var magic [2]byte
	_, _ = file.ReadAt(magic[:], 0) // a short file fails below
	packed := magic == [2]byte{0x1f, 0x8b}
	from := func(offset int64) (r io.Reader, err error) {
		if r = io.NewSectionReader(file, 0, file.Size()); packed {
			r, err = gzip.NewReader(bufio.NewReaderSize(r, 1<<16))
		}
		if err == nil {
			_, err = io.CopyN(io.Discard, r, offset)
		}
		return r, err
	}
	f := new(File)
	r, err := from(0)
	if err == nil {
		err = f.readHeader(r)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the header is cut off")
	} else if err != nil {
		return nil, err
	}
	start := max(f.at(f.start, 0), float64(f.size+extensionFlags))
	if !(start <= 64*limit.Header) {
		return nil, fmt.Errorf("a header of %v bytes is past the limit of %d", start, 64*limit.Header)
	}
	if err := f.describe(); err != nil {
		return nil, err
	}
	if !packed {
		return f, f.Attach(file, int64(start))
	}
	f.Unpack = func() (io.Reader, error) { return from(int64(start)) }
	size, err := f.Size()
	return f, cmp.Or(err, limit.Backed(size, file.Size(), limit.Deflate))
}

func (f *File) readHeader(r io.Reader) error {
	f.header = make([]byte, versions[1].size)
	if _, err := io.ReadFull(r, f.header[:4]); err != nil {
		return err
	}
	for _, v := range versions {
		for _, e := range []scan.Encoding{scan.LittleEndian, scan.BigEndian} {
			if e.Decode(scan.Int32, f.header) == float64(v.size) {
				f.version, f.encoding = v, e
			}
		}
	}
	if f.size == 0 {
		return errors.New("not a NIfTI file")
	}
	_, err := io.ReadFull(r, f.header[4:f.size])
	return err
}

func (f *File) describe() error {
	code := int(f.at(f.datatype, 0))
	if f.Type, f.BigEndian = types[code], f.encoding == scan.BigEndian; f.Type == "" {
		return fmt.Errorf("the NIfTI data type %d is not read; save real numbers of at most 64 bits", code)
	}
	axes := f.at(f.dim, 0)
	if axes < 2 || axes > 7 {
		return fmt.Errorf("an image has two to seven axes, not %v", axes)
	}
	for d := range int(axes) {
		f.Shape = slices.Insert(f.Shape, 0, int(max(0, min(f.at(f.dim, d+1), 1<<40))))
	}
	f.Axes = "??CTZYX"[7-len(f.Shape):]
	if samples := map[int]int{rgb24: 3, rgba32: 4}[code]; samples > 0 {
		f.Shape, f.Axes = append(f.Shape, samples), f.Axes+"S"
	} else if slope, intercept := f.at(f.scale, 0), f.at(f.scale, 1); (slope+intercept)*0 == 0 {
		f.Slope, f.Intercept = slope, intercept
	}
	f.Labels = f.at(f.intent, 0) == labelIntent
	millimetres := [8]float64{1, 1000, 1, 0.001, 1, 1, 1, 1}[int(f.at(f.units, 0))&7]
	f.ToWorld = group.Scale(millimetres, 3).Mul(f.place())
	return stack.CheckPlacement(f.ToWorld)
}

// place chooses as ITK does, so that a volume meets the landmarks that Slicer put on it. Of two forms,
// the sform wins if it agrees with the qform, or is the scanner's and has no shear.
func (f *File) place() group.Transform {
	hasQ, sCode := f.at(f.codes, 0) > 0, f.at(f.codes, 1)
	if !hasQ && sCode <= 0 {
		return stack.Spaced(f.spacing(0), f.spacing(1), f.spacing(2))
	}
	q, s := f.qform(), f.sform()
	switch {
	case sCode <= 0:
		s = q
	case !hasQ || agree(q, s):
	case sCode == scannerSpace && isOrthogonal(s):
		f.Note = "placed by its sform, as ITK would, though its qform differs"
	default:
		s, f.Note = q, "placed by its qform, as ITK would, though its sform differs"
	}
	return flip.Mul(s)
}

func (f *File) sform() (t group.Transform) {
	for d := range 3 {
		t.Shift[d] = f.at(f.affine, 4*d+3)
		for axis := range 3 {
			t.Linear[d][axis] = f.at(f.affine, 4*d+axis)
		}
	}
	return t
}

func (f *File) qform() (t group.Transform) {
	b, c, d := f.at(f.quatern, 0), f.at(f.quatern, 1), f.at(f.quatern, 2)
	turn := r3.Rotation{Imag: b, Jmag: c, Kmag: d}
	if square := 1 - b*b - c*c - d*d; square > 1e-7 { // less is rounding in a half turn
		turn.Real = math.Sqrt(square)
	}
	for axis, unit := range []r3.Vec{{X: 1}, {Y: 1}, {Z: math.Copysign(1, f.at(f.pixdim, 0))}} {
		step := turn.Rotate(r3.Scale(f.spacing(axis), unit))
		t.Linear[0][axis], t.Linear[1][axis], t.Linear[2][axis], t.Shift[axis] = step.X, step.Y, step.Z, f.at(f.quatern, 3+axis)
	}
	return t
}

func (f *File) spacing(axis int) float64 { return cmp.Or(math.Abs(f.at(f.pixdim, 1+axis)), 1) }

// rounding is how far, relative to a voxel, two placements may differ for having been stored in single precision.
const rounding = 1e-3

func agree(a, b group.Transform) bool {
	between, same := a.Inverse().Mul(b), true
	for i, row := range between.Linear {
		row[i]--
		same = same && max(math.Abs(row[0]), math.Abs(row[1]), math.Abs(row[2]), math.Abs(between.Shift[i])) < rounding
	}
	return same
}

func column(t group.Transform, axis int) r3.Vec {
	return r3.Vec{X: t.Linear[0][axis], Y: t.Linear[1][axis], Z: t.Linear[2][axis]}
}

func isOrthogonal(t group.Transform) bool {
	x, y, z := column(t, 0), column(t, 1), column(t, 2)
	return max(math.Abs(r3.Cos(x, y)), math.Abs(r3.Cos(y, z)), math.Abs(r3.Cos(z, x))) < rounding
}
