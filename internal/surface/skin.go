package surface

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/kdtree"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/mesh"
)

// anchorsEach is how many anchors move a vertex. They smooth over about two spacings.
const anchorsEach = 14

// A Skin is a detailed mesh that follows a few points on it, its anchors. Each vertex takes the affine map that
// best fits the anchors around it (moving least squares: Lancaster and Salkauskas, 1981), which is linear in them.
type Skin struct {
	rest    *mesh.Mesh
	anchors [][3]float64
	ties    [][anchorsEach]tie
}

type tie struct {
	anchor int32
	weight float32
}

// NewSkin ties a mesh to more than [anchorsEach] anchors.
func NewSkin(rest *mesh.Mesh, anchors [][3]float64) *Skin {
	const run = 1024
	s, tree := &Skin{rest, anchors, make([][anchorsEach]tie, len(rest.Vertices))}, treeOf(anchors)
	parallel.Each((len(s.ties)+run-1)/run, func(k int) {
		near := make([]kdtree.Neighbour, anchorsEach+1)
		for v := k * run; v < min((k+1)*run, len(s.ties)); v++ {
			s.tie(v, tree.KNearest(near, rest.Vertices[v][:]))
		}
	})
	return s
}

// tie sets a vertex's weights. They fall to zero at the first anchor left out, so the skin has no seams.
func (s *Skin) tie(v int, near []kdtree.Neighbour) {
	var weights [anchorsEach]float64
	var centre r3.Vec
	var total float64
	for k := range weights {
		depth := 1 - near[k].Squared/(near[anchorsEach].Squared+1e-300)
		weights[k] = depth*depth + 1e-9
		centre, total = r3.Add(centre, r3.Scale(weights[k], vec(s.anchors[near[k].Index]))), total+weights[k]
	}
	centre = r3.Scale(1/total, centre)
	var scatter group.Transform
	for k, weight := range weights {
		addOuter(&scatter, weight/total, r3.Sub(vec(s.anchors[near[k].Index]), centre))
	}
	slope := vec(dampedInverse(scatter, 0.03).Apply(array(r3.Sub(vec(s.rest.Vertices[v]), centre))))
	for k, weight := range weights {
		s.ties[v][k] = tie{int32(near[k].Index), float32(weight / total * (1 + r3.Dot(slope, r3.Sub(vec(s.anchors[near[k].Index]), centre))))}
	}
}

// Over returns the mesh with its anchors at the given places, in any frame, which may be a mirror image of the mesh's.
func (s *Skin) Over(places [][3]float64, mirrored bool) *mesh.Mesh {
	pose := similarity(s.anchors, places, mirrored)
	shifts := movedPoints(places, pose.Inverse())
	for j := range shifts {
		shifts[j] = array(r3.Sub(vec(shifts[j]), vec(s.anchors[j])))
	}
	bent := &mesh.Mesh{Vertices: make([][3]float64, len(s.ties)), Faces: s.rest.Faces}
	for v := range s.ties {
		p := vec(s.rest.Vertices[v])
		for _, t := range &s.ties[v] {
			p = r3.Add(p, r3.Scale(float64(t.weight), vec(shifts[t.anchor])))
		}
		bent.Vertices[v] = array(p)
	}
	return bent.Moved(pose)
}

// Spread returns for each vertex a mean of the values at the anchors around it.
func (s *Skin) Spread(values []float64) []float64 {
	spread := make([]float64, len(s.ties))
	for v := range s.ties {
		var total float64
		for _, t := range &s.ties[v] {
			weight := float64(max(t.weight, 0))
			spread[v], total = spread[v]+weight*values[t.anchor], total+weight
		}
		spread[v] /= total
	}
	return spread
}
