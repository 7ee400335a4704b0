package align

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// A Mapping takes positions between the items and the common frame.
type Mapping struct {
	// Crop is the part of the common frame that is kept. It is empty if all is.
	Crop image.Rectangle
	// CropSlices is the first slice that a crop in three dimensions keeps, and the one after its last.
	CropSlices [2]int

	matrices   []group.Transform
	warps      warp.Source
	sizes      []raster.Geometry
	frame      raster.Geometry
	dim        int
	inverse    bool
	lineOffset float64
}

// NewMapping returns the mapping that [Apply] uses, for points that are not in a collection.
func NewMapping(matrices []group.Transform, o ApplyOptions) (*Mapping, error) {
	if o.Status != nil && len(o.Status) != len(matrices) || o.Sizes != nil && len(o.Sizes) != len(matrices) {
		return nil, errors.New("there must be a status and a size for each transform, or none")
	}
	m := &Mapping{matrices: matrices, warps: o.Warps, sizes: o.Sizes, frame: o.Frame, dim: 2, inverse: o.Inverse, lineOffset: o.LineOffset}
	if o.Frame.D > 1 || slices.ContainsFunc(matrices, func(t group.Transform) bool { return !t.IsPlanar() }) {
		m.dim = 3
	}
	// One warp shows whether they are there, and what they are like.
	for i := 0; i < len(matrices) && o.Warps != nil; i++ {
		if f, err := o.Warps(i); err != nil {
			return nil, err
		} else if f != nil {
			m.dim = max(m.dim, f.Dim())
			break
		}
	}
	if !o.Crop {
		return m, nil
	}
	if o.Sizes == nil {
		return nil, errors.New("the crop depends on the size of the aligned images, and the transforms have no width and height")
	}
	if err := m.cropToCovered(o.Status); err != nil {
		return nil, err
	}
	return m, nil
}

// Dim returns 2 if z is left alone, and otherwise 3.
func (m *Mapping) Dim() int { return m.dim }

// Transform returns the map from the common frame, as cropped, to item i.
func (m *Mapping) Transform(i int) (t warp.Transform, err error) {
	if t.Matrix = m.matrices[i]; m.warps != nil {
		t.Field, err = m.warps(i)
	}
	return t.From(m.corner()), err
}

func (m *Mapping) corner() [3]float64 {
	return [3]float64{float64(m.Crop.Min.X), float64(m.Crop.Min.Y), float64(m.CropSlices[0])}
}

// cropShift returns the map from an output's indices to an input's that the crop alone makes.
func (m *Mapping) cropShift() group.Transform {
	corner := m.corner()
	if m.inverse {
		return group.Shift(corner[:]...).Inverse()
	}
	return group.Shift(corner[:]...)
}

// Mover returns the function that moves, in place, a position in input i to its place in the output.
// Positions have the given number of coordinates: x, y and perhaps z.
func (m *Mapping) Mover(i, coordinates int) (func(p []float64), error) {
	t, err := m.Transform(i)
	if err == nil && coordinates < t.Dim() {
		t, err = flattened(t)
	}
	if err != nil {
		return nil, err
	}
	move, dim := t.Unapply, min(coordinates, t.Dim())
	if m.inverse {
		move = t.Apply
	} else if t.Field == nil {
		move = t.Matrix.Inverse().Apply
	}
	return func(p []float64) {
		var q [3]float64
		copy(q[:], p[:dim])
		if !m.inverse {
			q[0] -= m.offsetAt(q[1])
		}
		if q = move(q); m.inverse {
			q[0] += m.offsetAt(q[1])
		}
		copy(p, q[:dim])
	}, nil
}

// offsetAt returns the line offset at a height in an item.
func (m *Mapping) offsetAt(y float64) float64 {
	if m.lineOffset == 0 {
		return 0
	}
	return m.lineOffset * math.Abs(math.Mod(math.Floor(y+0.5), 2))
}

// flattened returns what t does to x and y, if that is the same at every depth.
func flattened(t warp.Transform) (warp.Transform, error) {
	if l := &t.Matrix.Linear; l[0][2] != 0 || l[1][2] != 0 || t.Field != nil && t.Field.Dim() == 3 {
		return t, errors.New("the transform is in three dimensions, and where it takes x and y depends on z")
	}
	t.Matrix.Linear[2], t.Matrix.Shift[2] = [3]float64{2: 1}, 0
	return t, nil
}

// geometries returns those that input i must have and that its output has, given the one that it has.
func (m *Mapping) geometries(i int, given raster.Geometry) (in, out raster.Geometry) {
	own := given
	if m.sizes != nil && m.sizes[i].W > 0 {
		own = m.sizes[i]
	} else if m.inverse && m.frame.W > 0 {
		own = m.frame
	}
	common := cmp.Or(m.frame, raster.Geometry{W: own.W, H: own.H, D: own.D})
	if !m.Crop.Empty() {
		corner := m.corner()
		if common.W, common.H, common.D = m.Crop.Dx(), m.Crop.Dy(), m.CropSlices[1]-m.CropSlices[0]; common.ToWorld.Det() != 0 {
			common.ToWorld = common.ToWorld.Mul(group.Shift(corner[:]...))
		}
	}
	if m.dim == 2 { // every slice moves alike, however many there are
		own, common = raster.Geometry{W: own.W, H: own.H}, raster.Geometry{W: common.W, H: common.H}
	}
	if m.inverse {
		return common, own
	}
	return own, common
}

// fits reports whether input i may have the given size.
func (m *Mapping) fits(i int, given raster.Geometry) bool {
	in, _ := m.geometries(i, given)
	return in.W == given.W && in.H == given.H && (in.D == given.D || in.D == 0 || given.D == 1)
}
