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
	cloudVertices = 2000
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
	for _, i := range Spread(points, min(most, (2*len(points)+2)/3)) {
		c.Vertices = append(c.Vertices, points[i])
	}
	// Each vertex moves to the mean of the points that it stands for, which averages out a scanner's noise.
	c.index()
	sums, counts := make([]r3.Vec, len(c.Vertices)), make([]float64, len(c.Vertices))
	for i := range points {
		v := c.tree.Nearest(points[i][:]).Index
		sums[v], counts[v] = r3.Add(sums[v], vec(points[i])), counts[v]+1
	}
	for v, sum := range sums {
		c.Vertices[v] = array(r3.Scale(1/counts[v], sum))
	}
	c.index()
	return c
}

func (c *cloud) index() {
	flat := make([]float64, 0, 3*len(c.Vertices))
	for _, p := range c.Vertices {
		flat = append(flat, p[:]...)
	}
	c.tree = kdtree.New(flat, 3)
}

// A patch is the vertices nearest to one, itself first, and their plane.
type patch struct {
	near   []kdtree.Neighbour
	normal r3.Vec
	// Their variances along the normal and across the plane's narrower direction, as shares of the whole.
	thickness, width float64
}

func (c *cloud) patch(v int) patch {
	near := c.tree.KNearest(make([]kdtree.Neighbour, patchSize), c.Vertices[v][:])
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
	normal := slices.MaxFunc([]r3.Vec{yz, zx, xy}, func(a, b r3.Vec) int { return cmp.Compare(r3.Norm2(a), r3.Norm2(b)) })
	for range 4 {
		normal = unit(times(yz, zx, xy, normal))
	}
	thickness := r3.Dot(normal, times(x, y, z, normal))
	rest, product := 1-thickness, yz.X+zx.Y+xy.Z-thickness*(1-thickness)
	return patch{near, normal, thickness, (rest - math.Sqrt(max(rest*rest-4*product, 0))) / 2}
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
		if p := c.patch(k * len(c.Vertices) / probes); p.thickness < 0.2*p.width && p.width > 0.15 {
			flat++
		}
	}
	return len(c.Vertices) >= fewest/2 && flat >= probes*6/10
}
