package surface

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/internal/simd"
)

// Radii over which normals and curvature are measured, in spacings of the samples.
const (
	fineRadius  = 2.04
	broadRadius = 4.53
)

// withMoments returns c with x.n and x.x in place of its curvatures, as [bend] needs.
func (c Cloud) withMoments() Cloud {
	c = slices.Clone(c)
	for i := range c {
		p := &c[i]
		p[6], p[7] = float32(r3.Dot(position(p), normal(p))), float32(r3.Norm2(position(p)))
	}
	return c
}

// bend returns the mean curvature times the radius of a patch, as the regression of normal on position,
// from the mean of its points' moments. That needs no connectivity, and holds up to the rim.
func bend(mean *simd.Point, radius float64) float32 {
	x, n := position(mean), normal(mean)
	return float32(radius * (float64(mean[6]) - r3.Dot(x, n)) / (float64(mean[7]) - r3.Norm2(x) + 0.02*radius*radius))
}

// sketch blurs the surface. The two sides of a thin wall cancel, which leaves the pose to the overall form.
func (s *Scan) sketch() {
	blocks, radius := simd.Pack(nil, s.Fine[:fineSize].withMoments()), broadRadius*math.Sqrt(s.Area/fineSize)
	s.Sketch = slices.Clone(s.Fine[:SketchSize])
	for i := range s.Sketch {
		p := &s.Sketch[i]
		mean := simd.LocalMean(p, blocks, float32(radius))
		set(p[3:], r3.Scale(poseNormals, normal(&mean)))
		p[7] = poseCurvature * bend(&mean, radius)
	}
}

// describe smooths the normals and measures curvature. A point's patch leaves out what
// faces away from it, which on a thin wall is the other side.
func (s *Scan) describe() {
	spacing := s.spacing()
	fine, broad := float32(fineRadius*spacing), float32(broadRadius*spacing)
	var grid simd.Grid
	grid.Sort(s.Fine.withMoments(), broad)
	var runs [][2]int32
	for i := range s.Fine {
		p := &s.Fine[i]
		var near, wide patch
		runs = grid.Runs(runs, p)
		for _, run := range runs {
			for j := run[0]; j < run[1]; j++ {
				q := &grid.Points[j]
				x, y, z := q[0]-p[0], q[1]-p[1], q[2]-p[2]
				if squared := x*x + y*y + z*z; squared < broad*broad {
					facing := min(2*(p[3]*q[3]+p[4]*q[4]+p[5]*q[5])+1, 1) // 1 up to a right angle, 0 from 120 degrees
					wide.add(q, facing, broad*broad-squared)
					near.add(q, facing, fine*fine-squared)
				}
			}
		}
		sharp, blunt := near.mean(), wide.mean()
		set(p[3:], unit(normal(&sharp)))
		p[6], p[7] = bend(&sharp, float64(fine)), bend(&blunt, float64(broad))
	}
}

// A patch is a weighted sum of points.
type patch struct {
	sum    simd.Point
	weight float32
}

func (p *patch) add(q *simd.Point, facing, depth float32) {
	if facing > 0 && depth > 0 {
		w, s := facing*depth*depth, &p.sum
		s[0], s[1], s[2], s[3] = s[0]+w*q[0], s[1]+w*q[1], s[2]+w*q[2], s[3]+w*q[3]
		s[4], s[5], s[6], s[7] = s[4]+w*q[4], s[5]+w*q[5], s[6]+w*q[6], s[7]+w*q[7]
		p.weight += w
	}
}

func (p *patch) mean() (mean simd.Point) {
	for c, v := range p.sum {
		mean[c] = v / (p.weight + 1e-30)
	}
	return mean
}
