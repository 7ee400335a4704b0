// Package nifti reads segmented volumes from NIfTI-1 and NIfTI-2 files.
package nifti

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/internal/voxels"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/mesh"
)

// A field is an array of numbers in the header.
type field struct {
	offset int
	kind   scan.Type
}

// A version says where the header keeps each field. quatern is followed by the
// offsets, scale is the slope and intercept, and codes are qform's and sform's.
type version struct {
	size                                                               int
	dim, datatype, pixdim, start, scale, units, codes, quatern, affine field
}

var versions = [...]version{
	{348, field{40, scan.Int16}, field{70, scan.Int16}, field{76, scan.Float32}, field{108, scan.Float32}, field{112, scan.Float32},
		field{123, scan.Uint8}, field{252, scan.Int16}, field{256, scan.Float32}, field{280, scan.Float32}},
	{540, field{16, scan.Int64}, field{12, scan.Int16}, field{104, scan.Float64}, field{168, scan.Int64}, field{176, scan.Float64},
		field{500, scan.Int32}, field{344, scan.Int32}, field{352, scan.Float64}, field{400, scan.Float64}},
}

type header struct {
	version
	encoding scan.Encoding
	data     []byte
}

func (h header) at(f field, i int) float64 {
	return h.encoding.Decode(f.kind, h.data[f.offset+i*f.kind.Size():])
}

// Decode returns the object in a .nii or .nii.gz file, placed in LPS axes.
func Decode(data []byte) (mesh.Mask, error) {
	var r io.Reader = bytes.NewReader(data)
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		var err error
		if r, err = gzip.NewReader(r); err != nil {
			return mesh.Mask{}, err
		}
	}
	h, err := readHeader(r)
	if err != nil {
		return mesh.Mask{}, err
	}
	layout, err := h.layout()
	if err != nil {
		return mesh.Mask{}, err
	}
	return layout.Read(r)
}

// readHeader leaves r at the first voxel.
func readHeader(r io.Reader) (header, error) {
	h := header{data: make([]byte, versions[1].size)}
	cutOff := func(err error) error { return fmt.Errorf("the header is cut off: %w", err) }
	if _, err := io.ReadFull(r, h.data[:4]); err != nil {
		return h, cutOff(err)
	}
	for _, v := range versions {
		for _, e := range []scan.Encoding{scan.LittleEndian, scan.BigEndian} {
			if e.Decode(scan.Int32, h.data) == float64(v.size) {
				h.version, h.encoding = v, e
			}
		}
	}
	if h.size == 0 {
		return h, errors.New("not a NIfTI file")
	}
	if _, err := io.ReadFull(r, h.data[4:h.size]); err != nil {
		return h, cutOff(err)
	}
	const extensionFlags = 4
	start := max(h.at(h.start, 0), float64(h.size+extensionFlags))
	if !(start <= 64*limit.Header) {
		return h, fmt.Errorf("a header of %v bytes is past the limit of %d", start, 64*limit.Header)
	}
	if _, err := io.CopyN(io.Discard, r, int64(start)-int64(h.size)); err != nil {
		return h, cutOff(err)
	}
	return h, nil
}

func (h header) layout() (voxels.Layout, error) {
	types := map[float64]scan.Type{
		2: scan.Uint8, 4: scan.Int16, 8: scan.Int32, 16: scan.Float32, 64: scan.Float64,
		256: scan.Int8, 512: scan.Uint16, 768: scan.Uint32, 1024: scan.Int64, 1280: scan.Uint64,
	}
	l := voxels.Layout{Layers: 1, Encoding: h.encoding, Type: types[h.at(h.datatype, 0)]}
	if l.Type == 0 {
		return l, fmt.Errorf("the data type %v holds no labels", h.at(h.datatype, 0))
	}
	axes := int(max(0, min(h.at(h.dim, 0), 7)))
	if axes < 3 {
		return l, fmt.Errorf("a volume has three axes, not %d", axes)
	}
	for d := range axes {
		if n := h.at(h.dim, d+1); d < 3 {
			l.Size[d] = int(max(0, min(n, 1<<40)))
		} else if n > 1 {
			return l, fmt.Errorf("the file holds %v volumes; save each to a file of its own", n)
		}
	}
	if slope, intercept := h.at(h.scale, 0), h.at(h.scale, 1); !math.IsNaN(slope + intercept) {
		l.Slope, l.Intercept = slope, intercept
	}
	h.place(&l.Mask)
	return l, nil
}

// place takes the voxels' position from the sform, else the qform, else the spacing alone.
func (h header) place(m *mesh.Mask) {
	toLPS := [3]float64{-1, -1, 1}
	switch {
	case h.at(h.codes, 1) > 0:
		for d := range 3 {
			m.Origin[d] = h.at(h.affine, 4*d+3)
			for axis := range 3 {
				m.Steps[axis][d] = h.at(h.affine, 4*d+axis)
			}
		}
	case h.at(h.codes, 0) > 0:
		b, c, d := h.at(h.quatern, 0), h.at(h.quatern, 1), h.at(h.quatern, 2)
		turn := r3.Rotation{Imag: b, Jmag: c, Kmag: d}
		if square := 1 - b*b - c*c - d*d; square > 1e-7 { // less is rounding in a half turn
			turn.Real = math.Sqrt(square)
		}
		flip := math.Copysign(1, h.at(h.pixdim, 0))
		for axis, unit := range []r3.Vec{{X: 1}, {Y: 1}, {Z: flip}} {
			step := turn.Rotate(r3.Scale(h.spacing(axis), unit))
			m.Steps[axis], m.Origin[axis] = [3]float64{step.X, step.Y, step.Z}, h.at(h.quatern, 3+axis)
		}
	default: // as ITK does, so that the surface meets the volume in Slicer
		toLPS = [3]float64{1, 1, 1}
		for axis := range 3 {
			m.Steps[axis][axis] = h.spacing(axis)
		}
	}
	millimetres := [8]float64{1, 1000, 1, 0.001, 1, 1, 1, 1}[int(h.at(h.units, 0))&7]
	for d, sign := range toLPS {
		m.Origin[d] *= sign * millimetres
		for axis := range 3 {
			m.Steps[axis][d] *= sign * millimetres
		}
	}
}

func (h header) spacing(axis int) float64 { return cmp.Or(math.Abs(h.at(h.pixdim, 1+axis)), 1) }
