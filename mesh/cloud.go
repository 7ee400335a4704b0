package mesh

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/internal/kdtree"
)

const (
	// cloudVertices is the most that a mesh through a cloud has.
	cloudVertices = 3000
	// patchSize neighbours give a point its tangent plane and its faces.
	patchSize = 16
)

// A cloud is an evenly thinned set of points, each with the patch around it.
type cloud struct {
	Mesh
	tree *kdtree.Tree
}

func newCloud(points [][3]float64, most int) *cloud {
	// Steps by the golden ratio fall in with no scanner's rows.
	if limit := 8 * most; len(points) > limit {
		some := make([][3]float64, limit)
		for k := range some {
			_, at := math.Modf(float64(k) * math.Phi)
			some[k] = points[int(at*float64(len(points)))]
		}
		points = some
	}
	c := new(cloud)
	var flat []float64
	for _, i := range Spread(points, min(most, (3*len(points)+3)/4)) {
		c.Vertices, flat = append(c.Vertices, points[i]), append(flat, points[i][:]...)
	}
	c.tree = kdtree.New(flat, 3)
	return c
}

// patch returns the points nearest to vertex v, the normal of their plane, and
// their variances along it and across the plane's narrower direction, as shares of the whole.
func (c *cloud) patch(v int) (near []kdtree.Neighbour, normal r3.Vec, thickness, width float64) {
	near = c.tree.KNearest(make([]kdtree.Neighbour, patchSize), c.Vertices[v][:])
	core := near[:min(len(near), 10)]
	var centre r3.Vec
	for _, n := range core {
		centre = r3.Add(centre, r3.Scale(1/float64(len(core)), c.vertex(int32(n.Index))))
	}
	var x, y, z r3.Vec
	for _, n := range core {
		d := r3.Sub(c.vertex(int32(n.Index)), centre)
		x, y, z = r3.Add(x, r3.Scale(d.X, d)), r3.Add(y, r3.Scale(d.Y, d)), r3.Add(z, r3.Scale(d.Z, d))
	}
	share := 1 / (x.X + y.Y + z.Z)
	x, y, z = r3.Scale(share, x), r3.Scale(share, y), r3.Scale(share, z)
	times := func(a, b, c, v r3.Vec) r3.Vec { return r3.Vec{X: r3.Dot(a, v), Y: r3.Dot(b, v), Z: r3.Dot(c, v)} }
	// The adjugate's leading eigenvector is the covariance's last.
	yz, zx, xy := r3.Cross(y, z), r3.Cross(z, x), r3.Cross(x, y)
	normal = slices.MaxFunc([]r3.Vec{yz, zx, xy}, func(a, b r3.Vec) int { return cmp.Compare(r3.Norm2(a), r3.Norm2(b)) })
	for range 4 {
		normal = unit(times(yz, zx, xy, normal))
	}
	thickness = r3.Dot(normal, times(x, y, z, normal))
	rest, product := 1-thickness, yz.X+zx.Y+xy.Z-thickness*(1-thickness)
	return near, normal, thickness, (rest - math.Sqrt(max(rest*rest-4*product, 0))) / 2
}

// LieOnSurface reports whether the points are a dense scan of a surface, rather
// than a solid, a curve, or a few landmarks.
func LieOnSurface(points [][3]float64) bool {
	const fewest, probes = 400, 100
	if len(points) < fewest {
		return false
	}
	c, flat := newCloud(points, 1000), 0
	for k := range probes {
		if _, _, thickness, width := c.patch(k * len(c.Vertices) / probes); thickness < 0.2*width && width > 0.15 {
			flat++
		}
	}
	return len(c.Vertices) >= fewest/2 && flat >= probes*6/10
}

// Through returns a mesh, wound outward, through an even choice of points scanned
// from a surface. Each point proposes its Delaunay triangles in its own tangent
// plane, and those that two of their corners propose are kept.
func Through(points [][3]float64) *Mesh {
	c := newCloud(points, cloudVertices)
	if len(c.Vertices) < 3 {
		return &c.Mesh
	}
	votes := map[[3]int32]int{}
	for v := range c.Vertices {
		for _, face := range c.fan(v) {
			slices.Sort(face[:])
			if votes[face]++; votes[face] == 2 {
				c.Faces = append(c.Faces, face)
			}
		}
	}
	return c.woundAlike().patched()
}

// fan returns the Delaunay triangles around vertex v. Inverted in a circle about
// v, its Delaunay neighbours are the corners of the convex hull.
func (c *cloud) fan(v int) (faces [][3]int32) {
	near, normal, _, _ := c.patch(v)
	type spoke struct {
		to   int32
		x, y float64
	}
	at := c.vertex(int32(v))
	up := unit(r3.Cross(normal, r3.Sub(c.vertex(int32(near[1].Index)), at)))
	right, spokes := r3.Cross(up, normal), make([]spoke, 0, patchSize)
	for _, n := range near[1:] {
		d := r3.Sub(c.vertex(int32(n.Index)), at)
		x, y := r3.Dot(d, right), r3.Dot(d, up)
		// What lies steeply off the plane is another sheet.
		if flat := x*x + y*y; flat > 0.4*n.Squared {
			scale := 1 / math.Sqrt(flat*n.Squared)
			spokes = append(spokes, spoke{int32(n.Index), x * scale, y * scale})
		}
	}
	for _, a := range spokes {
		for _, b := range spokes {
			inside := a.x*b.y - a.y*b.x
			if inside <= 0 {
				continue
			}
			beyond := func(s spoke) bool { return (b.x-a.x)*(s.y-a.y)-(b.y-a.y)*(s.x-a.x) < -1e-9*inside }
			// A circle wider than the patch spans a hole or lies outside the rim.
			diameter := math.Hypot(b.x-a.x, b.y-a.y) / inside
			if diameter*diameter < 1.5*near[len(near)-1].Squared && !slices.ContainsFunc(spokes, beyond) {
				faces = append(faces, [3]int32{int32(v), a.to, b.to})
			}
		}
	}
	return faces
}

// patched closes the holes that have only a few edges.
func (m *Mesh) patched() *Mesh {
	const largest = 7
	rim, next := m.Rim(), map[int32]int32{}
	for _, e := range rim {
		next[e[0]] = e[1]
	}
	whole := &Mesh{Vertices: m.Vertices, Faces: slices.Clone(m.Faces)}
	for _, e := range rim {
		loop := []int32{e[0]}
		for v, ok := next[e[0]]; ok && len(loop) <= largest; v, ok = next[v] {
			if v != e[0] {
				loop = append(loop, v)
				continue
			}
			for k := 2; k < len(loop); k++ {
				whole.Faces = append(whole.Faces, [3]int32{v, loop[k], loop[k-1]})
			}
			delete(next, v)
			break
		}
	}
	return whole
}
