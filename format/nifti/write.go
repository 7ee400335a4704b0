package nifti

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

// Write writes a series as an uncompressed NIfTI-1 file. The channels of a lone image become a vector
// at each voxel, with their values unchanged: ITK takes those of a displacement field to be along LPS axes.
// If like is not nil, the file keeps its time step and the names of its spaces.
func Write(w io.Writer, s stack.Series, like *File) error {
	var later [][]byte // vectors are stored a component at a time, so all but the first must wait
	var colour bool
	err := s.Write(func(h stack.Header) error {
		colour = h.RGB && h.Type == raster.Uint8 && h.Channels <= 4
		header, err := encodeHeader(h, colour, like)
		if later = make([][]byte, h.Channels); err == nil {
			_, err = w.Write(header)
		}
		return err
	}, func(m *raster.Image) error {
		if colour || m.Channels == 1 {
			_, err := w.Write(stack.Interleaved(m))
			return err
		}
		for p := range m.Planes() {
			later[p%m.Channels] = append(later[p%m.Channels], m.PlaneBytes(p)...)
		}
		_, err := w.Write(later[0])
		later[0] = later[0][:0]
		return err
	})
	for c := 1; c < len(later) && err == nil; c++ {
		_, err = w.Write(later[c])
	}
	return err
}

func encodeHeader(h stack.Header, colour bool, like *File) ([]byte, error) {
	v := versions[0]
	header := make([]byte, v.size+extensionFlags)
	put := func(f field, values ...float64) {
		kind := map[scan.Type]raster.Type{scan.Uint8: raster.Uint8, scan.Int16: raster.Int16, scan.Float32: raster.Float32}[f.kind]
		for i, value := range values {
			kind.Put(header[f.offset+i*kind.Size():], value)
		}
	}
	binary.LittleEndian.PutUint32(header, uint32(v.size))
	copy(header[v.size-4:], "n+1")
	put(v.start, float64(len(header)))
	put(v.scale, 1, 0)

	code, bits, components := [...]int{
		raster.Uint8: 2, raster.Int16: 4, raster.Int32: 8, raster.Float32: 16, raster.Float64: 64, raster.Int8: 256, raster.Uint16: 512, raster.Uint32: 768,
	}[h.Type], 8*h.Type.Size(), h.Channels
	if colour {
		code, bits, components = map[int]int{3: rgb24, 4: rgba32}[h.Channels], 8*h.Channels, 1
	}
	put(v.datatype, float64(code), float64(bits))
	if longest := max(h.W, h.H, h.Slices, h.Times, components); longest > math.MaxInt16 {
		return nil, fmt.Errorf("NIfTI-1 cannot hold an axis of %d; name a .nrrd, a .zarr or a .tif", longest)
	}
	axes := 3.0
	switch {
	case components > 1 && h.Times*h.Planes()*h.W*h.H*h.Type.Size() > 1<<32:
		return nil, errors.New("NIfTI stores each channel whole, which would take over 4 GiB of memory; name a .zarr or a .tif")
	case components > 1:
		axes = 5
		put(v.intent, vectorIntent)
	case h.Times > 1:
		axes = 4
	case h.Slices == 1 && (like == nil || like.at(like.dim, 0) == 2):
		axes = 2
	}
	put(v.dim, axes, float64(h.W), float64(h.H), float64(h.Slices), float64(h.Times), float64(components), 1, 1)

	const millimetres, timeUnits = 2, 0x38
	units, step, space := millimetres, 1.0, float64(scannerSpace)
	if like != nil {
		units, step = units|int(like.at(like.units, 0))&timeUnits, like.at(like.pixdim, 4)
		if agree(h.Placed(), like.ToWorld) && like.Note == "" {
			space = max(space, like.at(like.codes, 0), like.at(like.codes, 1))
		}
		if like.Labels && components == 1 {
			put(v.intent, labelIntent)
		}
	}
	put(v.units, float64(units))

	t, spacing := flip.Mul(h.Placed()), h.Spacing()
	hand := math.Copysign(1, t.Det())
	put(v.pixdim, hand, spacing[0], spacing[1], spacing[2], step, 1, 1, 1)
	for d, row := range t.Linear {
		put(field{v.affine.offset + 16*d, scan.Float32}, row[0], row[1], row[2], t.Shift[d])
	}
	if put(v.codes, 0, space); isOrthogonal(t) { // a qform cannot shear
		var unscale group.Transform
		unscale.Linear[0][0], unscale.Linear[1][1], unscale.Linear[2][2] = 1/spacing[0], 1/spacing[1], hand/spacing[2]
		q := quaternion(t.Mul(unscale).Linear)
		put(v.quatern, q[1], q[2], q[3], t.Shift[0], t.Shift[1], t.Shift[2])
		put(v.codes, space)
	}
	return header, nil
}

// quaternion returns a rotation's unit quaternion (a, b, c, d) with a >= 0. Each row of the table is
// 4 q[i] q, and the one with the largest diagonal loses least to rounding (Shepperd's method).
func quaternion(r [3][3]float64) (q [4]float64) {
	table := [4][4]float64{
		{1 + r[0][0] + r[1][1] + r[2][2], r[2][1] - r[1][2], r[0][2] - r[2][0], r[1][0] - r[0][1]},
		{r[2][1] - r[1][2], 1 + r[0][0] - r[1][1] - r[2][2], r[0][1] + r[1][0], r[0][2] + r[2][0]},
		{r[0][2] - r[2][0], r[0][1] + r[1][0], 1 - r[0][0] + r[1][1] - r[2][2], r[1][2] + r[2][1]},
		{r[1][0] - r[0][1], r[0][2] + r[2][0], r[1][2] + r[2][1], 1 - r[0][0] - r[1][1] + r[2][2]},
	}
	best := 0
	for i := range table {
		if table[i][i] > table[best][best] {
			best = i
		}
	}
	for i, v := range table[best] {
		q[i] = v / math.Copysign(2*math.Sqrt(table[best][best]), table[best][0])
	}
	return q
}
