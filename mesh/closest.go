package mesh

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const facesPerLeaf = 8

// A Locator finds closest points on a mesh. It is safe for concurrent use.
type Locator struct {
	mesh   *Mesh
	origin r3.Vec
	scale  float64  // boxes are in units of the mesh's extent, from origin
	order  []uint64 // a Morton code above each face's index, sorted
	nodes  []node   // each is followed by its first child
}

type box struct{ lo, hi [3]float32 }

// A node is a leaf with count faces of the order from at on, or with none a fork whose second child is node at.
type node struct {
	box
	at, count int32
}

// Locator indexes m, which must have a face, in time linear in its size.
func (m *Mesh) Locator() *Locator {
	l, places := m.sorted()
	l.nodes = make([]node, 0, len(m.Faces)/2)
	l.enclose(places, 0, len(l.order))
	return l
}

// Localised returns m with faces and vertices that are near each other also near in their lists, and
// without unused vertices. Work on a large mesh whose order is random mostly waits for memory.
func (m *Mesh) Localised() *Mesh {
	if len(m.Faces) == 0 {
		return m
	}
	l, _ := m.sorted()
	faces := make([][3]int32, len(m.Faces))
	for f, key := range l.order {
		faces[f] = m.Faces[uint32(key)]
	}
	return (&Mesh{Vertices: m.Vertices, Faces: faces}).Compacted()
}

// sorted returns a locator that has its order, and the vertices in its units.
func (m *Mesh) sorted() (*Locator, [][3]float32) {
	l := &Locator{mesh: m, origin: m.vertex(0)}
	var extent float64
	for v := range m.Vertices {
		if d := r3.Norm2(r3.Sub(m.vertex(int32(v)), l.origin)); d > extent {
			extent = d
		}
	}
	l.scale = 0.499 / math.Sqrt(max(extent, 1e-300))
	places := make([][3]float32, len(m.Vertices))
	for v := range places {
		places[v] = l.place(m.vertex(int32(v)))
	}
	l.order = make([]uint64, len(m.Faces))
	for f, face := range m.Faces {
		a, b, c := &places[face[0]], &places[face[1]], &places[face[2]]
		code := interleave(a[0]+b[0]+c[0]) | interleave(a[1]+b[1]+c[1])<<1 | interleave(a[2]+b[2]+c[2])<<2
		l.order[f] = uint64(code)<<32 | uint64(f)
	}
	l.order = sortByCode(l.order)
	return l, places
}

// place maps the mesh into the cube from 1 to 2, where floats order as their bits do.
func (l *Locator) place(p r3.Vec) [3]float32 {
	p = r3.Scale(l.scale, r3.Sub(p, l.origin))
	return [3]float32{float32(p.X + 1.5), float32(p.Y + 1.5), float32(p.Z + 1.5)}
}

// interleave puts ten bits of a sum of three coordinates in every third place.
func interleave(sum float32) uint32 {
	x := uint32((sum-3)*(1024.0/3)) & 1023
	x = (x | x<<16) & 0x030000ff
	x = (x | x<<8) & 0x0300f00f
	x = (x | x<<4) & 0x030c30c3
	return (x | x<<2) & 0x09249249
}

func sortByCode(keys []uint64) []uint64 {
	spare := make([]uint64, len(keys))
	for shift := 32; shift < 62; shift += 10 {
		var start [1025]int32
		for _, key := range keys {
			start[key>>shift&1023+1]++
		}
		for digit := range 1024 {
			start[digit+1] += start[digit]
		}
		for _, key := range keys {
			at := &start[key>>shift&1023]
			spare[*at] = key
			*at++
		}
		keys, spare = spare, keys
	}
	return keys
}

// enclose adds the nodes over a run of the order, and returns their box. A run is split where
// its codes first differ, which is a plane, so that the two boxes hardly overlap.
func (l *Locator) enclose(places [][3]float32, from, to int) (b box) {
	lower := func(a, b float32) float32 { return math.Float32frombits(min(math.Float32bits(a), math.Float32bits(b))) }
	upper := func(a, b float32) float32 { return math.Float32frombits(max(math.Float32bits(a), math.Float32bits(b))) }
	own, run := len(l.nodes), l.order[from:to]
	l.nodes = append(l.nodes, node{at: int32(from), count: int32(len(run))})
	if len(run) <= facesPerLeaf {
		x0, y0, z0, x1, y1, z1 := float32(1e30), float32(1e30), float32(1e30), float32(0), float32(0), float32(0)
		for _, key := range run {
			for _, v := range &l.mesh.Faces[uint32(key)] {
				p := &places[v]
				x0, y0, z0 = lower(x0, p[0]), lower(y0, p[1]), lower(z0, p[2])
				x1, y1, z1 = upper(x1, p[0]), upper(y1, p[1]), upper(z1, p[2])
			}
		}
		b = box{[3]float32{x0, y0, z0}, [3]float32{x1, y1, z1}}
	} else {
		half, last := len(run)/2, run[len(run)-1]
		if bit := bits.Len64(run[0]^last) - 1; bit >= 32 {
			half, _ = slices.BinarySearch(run, last>>bit<<bit)
		}
		b = l.enclose(places, from, from+half)
		l.nodes[own] = node{at: int32(len(l.nodes))}
		other := l.enclose(places, from+half, to)
		for d := range 3 {
			b.lo[d], b.hi[d] = lower(b.lo[d], other.lo[d]), upper(b.hi[d], other.hi[d])
		}
	}
	l.nodes[own].box = b
	return b
}

// gap returns the squared distance from q to the box.
func (b *box) gap(q *[3]float32) float32 {
	positive := func(v float32) float32 { return math.Float32frombits(uint32(max(int32(math.Float32bits(v)), 0))) }
	x := positive(b.lo[0]-q[0]) + positive(q[0]-b.hi[0])
	y := positive(b.lo[1]-q[1]) + positive(q[1]-b.hi[1])
	z := positive(b.lo[2]-q[2]) + positive(q[2]-b.hi[2])
	return x*x + y*y + z*z
}

// Closest returns the spot nearest to p, and its distance.
func (l *Locator) Closest(p [3]float64) (Spot, float64) {
	return l.Facing(p, [3]float64{})
}

// Facing is [Locator.Closest] among the faces that look roughly along a direction, which tells the two sides
// of a thin wall apart. A face that looks the opposite way counts as farther by twice the direction's length.
func (l *Locator) Facing(p, direction [3]float64) (Spot, float64) {
	s := closestSearch{Locator: l, p: vec(p), q: l.place(vec(p)), squared: math.Inf(1), reach: math.MaxFloat32}
	s.direction, s.handicap = unit(vec(direction)), length(vec(direction))
	s.visit(0)
	return s.best, math.Sqrt(s.squared)
}

type closestSearch struct {
	*Locator
	p         r3.Vec
	q         [3]float32
	direction r3.Vec
	handicap  float64
	best      Spot
	squared   float64
	reach     float32 // squared, in the boxes' units
}

func (s *closestSearch) visit(at int32) {
	n := &s.nodes[at]
	if n.count > 0 {
		for _, key := range s.order[n.at:][:n.count] {
			a, b, c := s.mesh.corners(int(uint32(key)))
			u, v, squared := closestOnTriangle(r3.Sub(s.p, a), r3.Sub(b, a), r3.Sub(c, a))
			if squared < s.squared && s.handicap > 0 {
				// Faces within 60 degrees go free, so that a point on the right side stays put.
				away := s.handicap * max(0.5-r3.Dot(s.direction, unit(areaVector(a, b, c))), 0) * 4 / 3
				squared += away * away
			}
			if squared < s.squared {
				s.best, s.squared = Spot{int32(uint32(key)), [3]float64{1 - u - v, u, v}}, squared
				s.reach = float32(squared * s.scale * s.scale)
			}
		}
		return
	}
	near, far, nearGap, farGap := at+1, n.at, s.nodes[at+1].gap(&s.q), s.nodes[n.at].gap(&s.q)
	if farGap < nearGap {
		near, far, nearGap, farGap = far, near, farGap, nearGap
	}
	if nearGap <= s.reach {
		s.visit(near)
	}
	if farGap < s.reach {
		s.visit(far)
	}
}

// closestOnTriangle returns the point u b + v c of the triangle (0, b, c) that is nearest to p, and their squared distance.
func closestOnTriangle(p, b, c r3.Vec) (u, v, squared float64) {
	bb, bc, cc, pb, pc := r3.Dot(b, b), r3.Dot(b, c), r3.Dot(c, c), r3.Dot(p, b), r3.Dot(p, c)
	along := func(dot, squaredLength float64) float64 {
		switch {
		case dot <= 0:
			return 0
		case dot >= squaredLength:
			return 1
		}
		return dot / squaredLength
	}
	det := bb*cc - bc*bc
	if u, v = cc*pb-bc*pc, bb*pc-bc*pb; u >= 0 && v >= 0 && u+v <= det && det > 1e-14*bb*cc {
		u, v = u/det, v/det
	} else {
		// On each side, the squared distance less that of the corner at 0.
		u, v = along(pb, bb), along(pc, cc)
		far, rise := bb-2*bc+cc, pc-pb-bc+bb
		w := along(rise, far)
		switch first, second, third := u*(u*bb-2*pb), v*(v*cc-2*pc), bb-2*pb+w*(w*far-2*rise); {
		case third < first && third < second:
			u, v = 1-w, w
		case first < second:
			v = 0
		default:
			u = 0
		}
	}
	return u, v, r3.Norm2(r3.Sub(p, r3.Add(r3.Scale(u, b), r3.Scale(v, c))))
}
