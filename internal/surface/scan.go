// Package surface poses point sets and surfaces, and warps a template onto a surface.
//
// All of it works on a [Scan]: an even sample of an item, centred and at a root
// mean square radius of 1. Lengths in this package are in those units.
package surface

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/mesh"
)

// A Cloud is points that hold a position, a normal, and the mean curvature at two scales.
// Those of a plain point set hold only a position. Any prefix of a cloud is an even sample.
type Cloud []simd.Point

// Sizes of a surface's clouds, at a detail of 1.
const (
	fineSize   = 2048
	SketchSize = 256
)

// A surface's detail is its area over plainArea, kept from 1 to mostDetail. Samples and
// fields grow with it, so that their spacing is the same on a skull as on a tooth.
const (
	plainArea  = 12 // about a sphere's
	mostDetail = 4
)

// A Scan is an item made ready for registration.
type Scan struct {
	Frame  group.Transform // from the scan's coordinates to the item's
	Fine   Cloud           // nil for a plain point set
	Sketch Cloud           // a few smoothed points, for the pose search
	Rim    float64         // length of the surface's open edges
	Area   float64         // of the surface
	Marks  [][3]float64    // known landmarks, if any; NaN where not placed
}

func position(p *simd.Point) r3.Vec {
	return r3.Vec{X: float64(p[0]), Y: float64(p[1]), Z: float64(p[2])}
}

func normal(p *simd.Point) r3.Vec {
	return r3.Vec{X: float64(p[3]), Y: float64(p[4]), Z: float64(p[5])}
}

func set(channels []float32, v r3.Vec) {
	channels[0], channels[1], channels[2] = float32(v.X), float32(v.Y), float32(v.Z)
}

func vec(p [3]float64) r3.Vec   { return r3.Vec{X: p[0], Y: p[1], Z: p[2]} }
func array(v r3.Vec) [3]float64 { return [3]float64{v.X, v.Y, v.Z} }
func unit(v r3.Vec) r3.Vec      { return r3.Scale(1/math.Sqrt(r3.Norm2(v)+1e-30), v) }

// frameOf returns the map that gives centred points of radius 1 the centroid and radius of these.
func frameOf(points [][3]float64, dim int) group.Transform {
	var centre r3.Vec
	var radius float64
	for _, p := range points {
		centre = r3.Add(centre, r3.Scale(1/float64(len(points)), vec(p)))
	}
	for _, p := range points {
		radius += r3.Norm2(r3.Sub(vec(p), centre)) / float64(len(points))
	}
	if radius = math.Sqrt(radius); radius == 0 {
		radius = 1
	}
	return group.Shift(centre.X, centre.Y, centre.Z).Mul(group.Scale(radius, dim))
}

// ScanPoints prepares a plain set of at least one point in dim = 2 or 3 dimensions.
func ScanPoints(points [][3]float64, dim int) *Scan {
	frame := frameOf(points, dim)
	s, back := &Scan{Frame: frame}, frame.Inverse()
	for _, i := range mesh.Spread(points, SketchSize) {
		var p simd.Point
		set(p[:], vec(back.Apply(points[i])))
		s.Sketch = append(s.Sketch, p)
	}
	return s
}

// ScanMesh prepares a surface whose faces are wound outward. It returns nil if there is no area.
func ScanMesh(m *mesh.Mesh, seed uint64) *Scan {
	frame, radius, area := extentOf(m)
	if !(area > 0) {
		return nil
	}
	s := &Scan{Frame: frame, Area: area / (radius * radius)}
	const step = 256 // keeps the sizes of the levels round
	size := step * int(math.Round(min(max(s.Area/plainArea, 1), mostDetail)*fineSize/step))
	if s.Fine = cloudAt(m, m.Sample(size, seed), frame.Inverse()); len(s.Fine) < fineSize {
		return nil
	}
	for _, e := range m.Rim() {
		s.Rim += r3.Norm(r3.Sub(vec(m.Vertices[e[0]]), vec(m.Vertices[e[1]]))) / radius
	}
	s.sketch()
	s.describe()
	return s
}

// extentOf is [frameOf] for a surface, and also returns its area. It does not depend on how the surface is cut into faces.
func extentOf(m *mesh.Mesh) (frame group.Transform, radius, area float64) {
	if len(m.Faces) == 0 {
		return frame, 0, 0
	}
	var centre r3.Vec
	origin := vec(m.Vertices[m.Faces[0][0]])
	for _, f := range m.Faces {
		a, b, c := r3.Sub(vec(m.Vertices[f[0]]), origin), r3.Sub(vec(m.Vertices[f[1]]), origin), r3.Sub(vec(m.Vertices[f[2]]), origin)
		share, sum := math.Sqrt(r3.Norm2(r3.Cross(r3.Sub(b, a), r3.Sub(c, a))))/2, r3.Add(a, r3.Add(b, c))
		area, centre = area+share, r3.Add(centre, r3.Scale(share/3, sum))
		radius += share * (r3.Norm2(a) + r3.Norm2(b) + r3.Norm2(c) + r3.Norm2(sum)) / 12
	}
	centre = r3.Scale(1/area, centre)
	radius, centre = math.Sqrt(radius/area-r3.Norm2(centre)), r3.Add(centre, origin)
	return group.Shift(centre.X, centre.Y, centre.Z).Mul(group.Scale(radius, 3)), radius, area
}

// cloudAt returns the places and normals of spots on a mesh, under the similarity t.
func cloudAt(m *mesh.Mesh, spots []mesh.Spot, t group.Transform) Cloud {
	c, turn := make(Cloud, len(spots)), group.Transform{Linear: t.Linear}
	for i, spot := range spots {
		set(c[i][:], vec(t.Apply(m.At(spot))))
		set(c[i][3:], unit(vec(turn.Apply(m.Normal(spot.Face)))))
	}
	return c
}

// sideWeight on the normals is enough to tell the sides of a thin wall apart.
const sideWeight = 0.02

// weighed scales the normals and curvatures in place, so that distance over all channels is the measure of a match.
func weighed(c Cloud, normals, curvature float32) Cloud {
	for i := range c {
		p := &c[i]
		p[3], p[4], p[5], p[6], p[7] = normals*p[3], normals*p[4], normals*p[5], curvature*p[6], curvature*p[7]
	}
	return c
}

// Positions returns the first three channels.
func (c Cloud) Positions() [][3]float64 {
	positions := make([][3]float64, len(c))
	for i := range c {
		positions[i] = array(position(&c[i]))
	}
	return positions
}

// Mark records known landmarks, given in the item's coordinates.
func (s *Scan) Mark(landmarks [][3]float64) {
	s.Marks = movedPoints(landmarks, s.Frame.Inverse())
}

func movedPoints(points [][3]float64, t group.Transform) [][3]float64 {
	var moved [][3]float64
	for _, p := range points {
		moved = append(moved, t.Apply(p))
	}
	return moved
}

// Moved returns c under the similarity t.
func (c Cloud) Moved(t group.Transform) Cloud { return c.moved(nil, t) }

// moved returns, in dst's storage, c under the similarity t.
func (c Cloud) moved(dst Cloud, t group.Transform) Cloud {
	dst = append(dst[:0], c...)
	shrink := float32(1 / math.Sqrt(r3.Norm2(vec(t.Linear[0]))))
	for d, row := range t.Linear {
		a, b, e, shift := float32(row[0]), float32(row[1]), float32(row[2]), float32(t.Shift[d])
		for i := range c {
			p := &c[i]
			dst[i][d], dst[i][3+d] = a*p[0]+b*p[1]+e*p[2]+shift, shrink*(a*p[3]+b*p[4]+e*p[5])
		}
	}
	return dst
}

func (c Cloud) first(n int) Cloud { return c[:min(n, len(c))] }

// Signature returns a few numbers that tell unlike shapes apart, whatever their pose.
func (s *Scan) Signature() []float64 {
	spreads, _ := s.Sketch.axes()
	signature := []float64{spreads[0], spreads[1], spreads[2], 0, 0, 0}
	for i := range s.Sketch {
		p, share := &s.Sketch[i], 1/float64(len(s.Sketch))
		signature[3] += share * math.Sqrt(r3.Norm2(position(p)))
		signature[4] += share * r3.Dot(position(p), normal(p))
		signature[5] += share * math.Abs(float64(p[7]))
	}
	return signature
}

// Floats returns the channels of one point after another.
func (c Cloud) Floats() []float64 {
	floats := make([]float64, 8*len(c))
	for k := range floats {
		floats[k] = float64(c[k/8][k%8])
	}
	return floats
}

// CloudOf is the reverse of [Cloud.Floats].
func CloudOf(floats []float64) Cloud {
	c := make(Cloud, len(floats)/8)
	for k := range 8 * len(c) {
		c[k/8][k%8] = float32(floats[k])
	}
	return c
}

// Summary returns as numbers all that [NewAtlas] needs of a scan.
func (s *Scan) Summary() []float64 {
	summary := []float64{s.Rim, float64(len(s.Marks))}
	for _, mark := range s.Marks {
		summary = append(summary, mark[:]...)
	}
	return append(summary, s.Sketch.Floats()...)
}

// FromSummary is the reverse of [Scan.Summary].
func FromSummary(summary []float64) *Scan {
	end := 2 + 3*int(summary[1])
	s := &Scan{Rim: summary[0], Sketch: CloudOf(summary[end:])}
	for mark := range slices.Chunk(summary[2:end], 3) {
		s.Marks = append(s.Marks, [3]float64(mark))
	}
	return s
}

// spacing returns the usual distance between the points of Fine.
func (s *Scan) spacing() float64 { return math.Sqrt(s.Area / float64(len(s.Fine))) }
