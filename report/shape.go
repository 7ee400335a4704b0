package report

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/mesh"
)

// Bounds on the detail of shapes.
const (
	mostDots     = 2000
	surfaceMarks = 120 // dots on top of a surface, which more would hide
	curveMarks   = 32
	modelCorners = 16000 // vertices of the mean, its modes and its drawings
	// An item's own surface keeps a tenth of its vertices, within these bounds.
	fewestCorners, mostCorners = 1500, 12000
)

// A space is the frame that a page's shapes share: the mean shape fills the unit
// ball, x runs right, and in the plane y runs down.
type space struct {
	Dim   int           `json:"dim"`             // 2 or 3
	Unit  float64       `json:"unit"`            // stored coordinates are multiples of 1/Unit
	Mean  packed[int16] `json:"mean"`            // gives the matching colours
	Faces packed[int32] `json:"faces,omitempty"` // of surfaces that bring none of their own
	Marks packed[int32] `json:"marks"`           // the points of Mean whose colours the style "marks" has

	view group.Transform // from the model's common frame
}

// A layer is one thing drawn in a space.
type layer struct {
	Style  string         `json:"style"` // "dots", "marks", "ring", "chain" or "surface"
	Paint  string         `json:"paint"` // "plain", "match" or "heat"
	Points packed[int16]  `json:"points"`
	Faces  packed[uint16] `json:"faces,omitempty"`
	Heat   packed[uint8]  `json:"heat,omitempty"`
}

// positions returns the first dim coordinates of each tuple, padded with zeros.
func positions(b bag.Bag, dim int) [][3]float64 {
	points := make([][3]float64, b.Len())
	for j := range points {
		copy(points[j][:dim], b.At(j))
	}
	return points
}

// newSpace frames the mean shape, after turning it by orientation.
func newSpace(mean [][3]float64, faces [][3]int32, dim int, orientation group.Transform) *space {
	var lo, hi, centre [3]float64
	for j, p := range mean {
		for d, v := range orientation.Apply(p) {
			if j == 0 {
				lo[d], hi[d] = v, v
			}
			lo[d], hi[d] = min(lo[d], v), max(hi[d], v)
			centre[d] = (lo[d] + hi[d]) / 2
		}
	}
	view, radius := group.Shift(-centre[0], -centre[1], -centre[2]).Mul(orientation), 0.0
	for _, p := range mean {
		q := view.Apply(p)
		radius = max(radius, floats.Norm(q[:], 2))
	}
	if radius == 0 {
		radius = 1
	}
	s := &space{Dim: dim, Unit: 1 << 12, view: group.Scale(1/radius, 3).Mul(view)}
	s.Mean = s.pack(mean, s.view)
	for _, face := range faces {
		s.Faces = append(s.Faces, face[:]...)
	}
	return s
}

// broadside returns the rotation that lays a shape's longest axis along x. Towards the
// viewer it turns the top of a cap, such as a tooth's crown, or else the shortest axis.
func broadside(shape *mesh.Mesh) group.Transform {
	points := mat.NewDense(len(shape.Vertices), 3, nil)
	for j := range shape.Vertices {
		points.SetRow(j, shape.Vertices[j][:])
	}
	var components stat.PC
	if len(shape.Vertices) <= 3 || !components.PrincipalComponents(points, nil) {
		return group.Identity()
	}
	var axes mat.Dense
	components.VectorsTo(&axes)
	x, z := vector([3]float64(mat.Col(nil, 0, &axes))), vector([3]float64(mat.Col(nil, 2, &axes)))
	var facing r3.Vec // the normals of a closed surface cancel
	for _, normal := range shape.Normals() {
		facing = r3.Add(facing, vector(normal))
	}
	if r3.Norm(facing) > 0.15*float64(len(shape.Vertices)) {
		if z = r3.Unit(facing); math.Abs(r3.Dot(x, z)) > 0.9 {
			x = vector([3]float64(mat.Col(nil, 1, &axes)))
		}
		x = r3.Unit(r3.Sub(x, r3.Scale(r3.Dot(x, z), z)))
	}
	y := r3.Cross(z, x)
	return group.Transform{Linear: [3][3]float64{{x.X, x.Y, x.Z}, {y.X, y.Y, y.Z}, {z.X, z.Y, z.Z}}}
}

func vector(p [3]float64) r3.Vec { return r3.Vec{X: p[0], Y: p[1], Z: p[2]} }

// pack stores the images of points under t.
func (s *space) pack(points [][3]float64, t group.Transform) packed[int16] {
	stored := make(packed[int16], 0, s.Dim*len(points))
	for _, p := range points {
		q := t.Apply(p)
		for _, v := range q[:s.Dim] {
			stored = append(stored, int16(math.Round(min(max(v*s.Unit, -math.MaxInt16), math.MaxInt16))))
		}
	}
	return stored
}

// layer returns a layer of points that are in the model's common frame.
func (s *space) layer(style, paint string, points [][3]float64) layer {
	return layer{Style: style, Paint: paint, Points: s.pack(points, s.view)}
}

// surface returns an item's own mesh, with its pose taken out.
func (s *space) surface(m *mesh.Mesh, pose group.Transform) layer {
	coarse := m.Localised().Cleaned().Coarsened(min(max(len(m.Vertices)/10, fewestCorners), mostCorners))
	l := layer{Style: "surface", Paint: "plain", Points: s.pack(coarse.Vertices, s.view.Mul(pose.Inverse()))}
	for _, face := range coarse.Faces {
		l.Faces = append(l.Faces, uint16(face[0]), uint16(face[1]), uint16(face[2]))
	}
	return l
}
