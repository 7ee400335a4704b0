package align

import (
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

// byMoments returns the pose, with no turn, that lays the template's ink over the item's.
// It reaches a glyph whose strokes miss the template's altogether.
func (f *fitter) byMoments() (group.Transform, bool) {
	c := f.template.Canvas
	mean := f.template.at(c.scout()).mean
	f.warped = raster.Reuse(f.warped, mean.W, mean.H)
	f.view.warp(f.warped, c.scout(), f.home)
	from, inked := inkEllipse(mean, mean.Pix[0])
	to, alsoInked := inkEllipse(f.warped, f.view.Outside)
	if !inked || !alsoInked {
		return f.home, false
	}
	toFull := levelToFull(c.scout())
	pose := c.nearest(f.family, f.home.Mul(toFull).Mul(to).Mul(from.Inverse()).Mul(toFull.Inverse()), f.home)
	return pose, plausible(strainOf(pose, f.home))
}

// levelToFull maps the pixels of level l to those of level 0.
func levelToFull(l int) group.Transform { return group.Scale(float64(int(1)<<l), 2).About(-0.5, -0.5) }

// inkEllipse returns the symmetric map that gives a unit Gaussian the centroid and covariance of p's ink.
func inkEllipse(p *raster.Plane, paper float32) (group.Transform, bool) {
	var mass, x, y, xx, xy, yy float64
	for row := range p.H {
		for column, v := range p.Row(row) {
			if ink := float64(abs32(v - paper)); ink > 0 {
				u, w := float64(column), float64(row)
				mass, x, y, xx, xy, yy = mass+ink, x+ink*u, y+ink*w, xx+ink*u*u, xy+ink*u*w, yy+ink*w*w
			}
		}
	}
	x, y = x/mass, y/mass
	log, ok := group.Mat2{{xx/mass - x*x, xy/mass - x*y}, {xy/mass - x*y, yy/mass - y*y}}.Log()
	root := group.Mat2{{log[0][0] / 2, log[0][1] / 2}, {log[1][0] / 2, log[1][1] / 2}}.Exp()
	return group.Shift(x, y).Mul(root.Transform()), ok
}
