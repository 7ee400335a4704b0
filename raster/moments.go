package raster

import (
	"image"
	"math"

	"github.com/congeal/congeal/group"
)

// Moments are the total, centroid and covariance of a plane of weights.
// With no weight at all, every field is 0.
type Moments struct {
	Mass       float64
	X, Y       float64
	XX, XY, YY float64 // about the centroid, in square pixels
}

// pixelVariance is that of a point spread evenly over one pixel, along either axis.
const pixelVariance = 1.0 / 12

// Moments weighs each pixel by its distance from the ground level, and a missing one not at all.
// A pixel is a unit square, so that even a line has width and the covariance has an inverse.
func (p *Plane) Moments(ground float32) Moments {
	return p.MomentsIn(image.Rect(0, 0, p.W, p.H), ground)
}

// MomentsIn is [Plane.Moments] of the pixels in a box, which must lie inside the plane.
func (p *Plane) MomentsIn(box image.Rectangle, ground float32) Moments {
	var mass, sx, sy, sxx, sxy, syy float64
	for j := range box.Dy() {
		var row, rowX float64
		for i, v := range p.Row(box.Min.Y + j)[box.Min.X:box.Max.X] {
			if w, x := math.Abs(float64(v-ground)), float64(i); w > 0 {
				row, rowX, sxx = row+w, rowX+w*x, sxx+w*x*x
			}
		}
		y := float64(j)
		mass, sx, sy, sxy, syy = mass+row, sx+rowX, sy+row*y, sxy+rowX*y, syy+row*y*y
	}
	if mass == 0 {
		return Moments{}
	}
	x, y := sx/mass, sy/mass
	return Moments{
		Mass: mass, X: x + float64(box.Min.X), Y: y + float64(box.Min.Y),
		XX: sxx/mass - x*x + pixelVariance, XY: sxy/mass - x*y, YY: syy/mass - y*y + pixelVariance,
	}
}

// Radius returns the root mean square distance from the centroid.
func (m Moments) Radius() float64 { return math.Sqrt(m.XX + m.YY) }

// Disc returns the similarity, with no turn, that takes the origin to the centroid and a length of 1 to the radius.
func (m Moments) Disc() group.Transform {
	return group.Planar(m.Radius(), 0, m.X, 0, m.Radius(), m.Y)
}

// Ellipse returns the map, with no turn, that gives a unit Gaussian these moments. Its
// linear part is the symmetric root of the covariance C: (C + sI) / sqrt(tr C + 2s), with s² = det C.
func (m Moments) Ellipse() group.Transform {
	s := math.Sqrt(m.XX*m.YY - m.XY*m.XY)
	t := math.Sqrt(m.XX + m.YY + 2*s)
	return group.Planar((m.XX+s)/t, m.XY/t, m.X, m.XY/t, (m.YY+s)/t, m.Y)
}
