package align

import (
	"cmp"
	"errors"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

var errNoSize = errors.New("the transform has no width and height, so there is no grid for its field")

// Displacement returns the whole transform of item i as ITK, ANTs and 3D Slicer take it, and the determinant of its Jacobian.
//
// Both lie on the grid that images are moved to. The field has a channel for each axis: the point p of that grid,
// in physical space, shows what the input has at p + field(p). The determinant is the input's volume there for each unit of the
// output's. Physical space is LPS where the images have a place in it, and otherwise their own indices.
func (m *Mapping) Displacement(i int) (field, jacobian *raster.Image, err error) {
	t, err := m.Transform(i)
	if err != nil {
		return nil, nil, err
	}
	in, out := m.geometries(i, raster.Geometry{})
	if out.W == 0 {
		return nil, nil, errNoSize
	}
	inWorld, outWorld := cmp.Or(in.ToWorld, group.Identity()), cmp.Or(out.ToWorld, group.Identity())
	positions, e := t.Forward(m.dim, out.Size()), raster.NewExtent(out.W, out.H, max(out.D, 1))
	if m.inverse {
		positions = t.Backward(m.dim, out.Size())
	}
	field = raster.NewImage(raster.Layout{W: e.W, H: e.H, Slices: e.D, Channels: m.dim, Type: raster.Float32})
	done, plane := 0, e.W*e.H
	for at := range positions {
		for k := range at[0] {
			var q [3]float64
			for axis := range m.dim {
				q[axis] = float64(at[axis][k])
			}
			z, pixel := done/plane, done%plane
			q, p := inWorld.Apply(q), outWorld.Apply([3]float64{float64(pixel % e.W), float64(pixel / e.W), float64(z)})
			for axis := range m.dim {
				raster.Float32.Put(field.Data[4*((z*m.dim+axis)*plane+pixel):], q[axis]-p[axis])
			}
			done++
		}
	}
	field.ToWorld = outWorld
	return field, jacobianOf(field), nil
}

// jacobianOf returns det(I + ∇field) by central differences, as ITK does, and by one-sided ones at the edges.
func jacobianOf(field *raster.Image) *raster.Image {
	det := raster.NewImage(raster.Layout{W: field.W, H: field.H, Slices: field.Slices, Type: raster.Float32})
	det.ToWorld = field.ToWorld
	size, plane, volume := [3]int{field.W, field.H, field.Slices}, field.W*field.H, field.ToWorld.Det()
	strides := [3]int{1, field.W, plane * field.Channels}
	for i := range plane * field.Slices {
		// The columns are how far the input's point moves for a step along each axis of the grid.
		steps, first := group.Transform{Linear: field.ToWorld.Linear}, i/plane*strides[2]+i%plane
		for j, at := range [3]int{i % field.W, i % plane / field.W, i / plane} {
			back, on := min(at, 1), min(size[j]-1-at, 1)
			for axis := 0; axis < field.Channels && back+on > 0; axis++ {
				value := func(step int) float64 { return raster.Float32.Get(field.Data[4*(first+axis*plane+step*strides[j]):]) }
				steps.Linear[axis][j] += (value(on) - value(-back)) / float64(back+on)
			}
		}
		raster.Float32.Put(det.Data[4*i:], steps.Det()/volume)
	}
	return det
}
