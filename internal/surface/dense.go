package surface

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/mesh"
)

// creaseRadius is that over which creases are measured, in spacings of a scan's Fine points.
const creaseRadius = 0.9

// bins merges the bits of a surface that lie in one small cube and face one way. Unlike a
// random sample, such sums hardly depend on how the surface was cut into faces.
type bins struct {
	axes    [3][3]float32 // of the cubes, in cells per radius
	slots   []uint64      // a hash table: a cell's key above one more than its bin's index
	patches []patch
}

func (b *bins) add(p *simd.Point, area float32) {
	var key uint64
	for d := range b.axes {
		axis := &b.axes[d]
		key = key<<13 | uint64(int32(axis[0]*p[0]+axis[1]*p[1]+axis[2]*p[2]+1<<12))&(1<<13-1)
	}
	p[6], p[7] = p[0]*p[3]+p[1]*p[4]+p[2]*p[5], p[0]*p[0]+p[1]*p[1]+p[2]*p[2]
	for at := key * 0x9e3779b97f4a7c15 >> 40; ; at++ {
		slot := &b.slots[at&uint64(len(b.slots)-1)]
		if *slot == 0 {
			if 2*len(b.patches) >= len(b.slots) {
				return // only a crumpled surface far past the greatest detail fills the table
			}
			b.patches = append(b.patches, patch{})
			*slot = key<<24 | uint64(len(b.patches))
		}
		if *slot>>24 == key {
			if bin := &b.patches[*slot&(1<<24-1)-1]; bin.sum[3]*p[3]+bin.sum[4]*p[4]+bin.sum[5]*p[5] >= 0 {
				bin.add(p, area, 1)
				return
			}
		}
	}
}

// binned returns the mean moments of each bin of a mesh.
func (s *Scan) binned(m *mesh.Mesh) Cloud {
	cell := max(0.7*fineSize/float64(len(s.Fine)), 0.5) * s.spacing() // a plain surface has less to show
	b := bins{slots: make([]uint64, 1<<bits.Len(uint(6*s.Area/(cell*cell))))}
	back, corners := s.Frame.Inverse(), make(Cloud, len(m.Vertices))
	for v, n := range m.Normals() {
		set(corners[v][:], vec(back.Apply(m.Vertices[v])))
		set(corners[v][3:], vec(n))
	}
	// The cubes follow the surface's own axes, so its pose plays no part either.
	var moments group.Transform
	for _, face := range m.Faces {
		p, q, r := position(&corners[face[0]]), position(&corners[face[1]]), position(&corners[face[2]])
		addOuter(&moments, math.Sqrt(r3.Norm2(r3.Cross(r3.Sub(q, p), r3.Sub(r, p)))), r3.Add(p, r3.Add(q, r)))
	}
	_, axes := axesOf(slices.Concat(moments.Linear[0][:], moments.Linear[1][:], moments.Linear[2][:]))
	for d, axis := range axes.Linear {
		set(b.axes[d][:], r3.Scale(1/cell, vec(axis)))
	}
	for f, face := range m.Faces {
		c := [3]simd.Point{corners[face[0]], corners[face[1]], corners[face[2]]}
		flat := r3.Cross(r3.Sub(position(&c[1]), position(&c[0])), r3.Sub(position(&c[2]), position(&c[0])))
		area := math.Sqrt(r3.Norm2(flat)) / 2
		for k := range c {
			// Normals are smooth across an edge, unless it is sharp.
			if r3.Dot(flat, normal(&c[k])) < area {
				set(c[k][3:], unit(flat))
			}
		}
		count, u, v := math.Ceil(3*area/(cell*cell)), 1.0/3, 1.0/3
		for k := range int(count) {
			if count > 1 {
				// Roberts's sequence covers a square evenly, and the square folds onto the face.
				_, u = math.Modf(float64(f+k) * 0.7548776662466927)
				if _, v = math.Modf(float64(f+k) * 0.5698402909980532); u+v > 1 {
					u, v = 1-u, 1-v
				}
			}
			var p simd.Point
			for d := range 6 {
				p[d] = c[0][d] + float32(u)*(c[1][d]-c[0][d]) + float32(v)*(c[2][d]-c[0][d])
			}
			b.add(&p, float32(area/count))
		}
	}
	cloud, least := make(Cloud, 0, len(b.patches)), float32(0.1*cell*cell)
	for _, bin := range b.patches {
		if bin.weight > least {
			cloud = append(cloud, bin.mean())
		}
	}
	return cloud
}

// dense returns the scanned mesh as several times as many points as Fine. Their first
// curvature is on the scale of a suture or a crest, and their second is zero.
func (s *Scan) dense(m *mesh.Mesh) Cloud {
	var grid simd.Grid
	radius := float32(creaseRadius * s.spacing())
	grid.Sort(s.binned(m), radius)
	dense := slices.Clone(Cloud(grid.Points))
	var runs [][2]int32
	for i := range dense {
		p := &dense[i]
		var near patch
		runs = grid.Runs(runs, p)
		for _, run := range runs {
			for j := run[0]; j < run[1]; j++ {
				q := &grid.Points[j]
				x, y, z := q[0]-p[0], q[1]-p[1], q[2]-p[2]
				if depth := radius*radius - (x*x + y*y + z*z); depth > 0 {
					near.add(q, min(2*(p[3]*q[3]+p[4]*q[4]+p[5]*q[5])+1, 1), depth)
				}
			}
		}
		mean := near.mean()
		set(p[3:], unit(normal(p)))
		crease := bend(&mean, float64(radius))
		p[6], p[7] = crease/float32(math.Sqrt(float64(1+crease*crease))), 0 // an edge counts for at most 1
	}
	return dense
}

// sharp returns the points of Fine with the normals and curvature of the dense cloud.
func (s *Scan) sharp(m *mesh.Mesh) Cloud {
	const faint = 0x1p-20 // keeps a channel out of the search, and can be undone exactly
	var grid simd.Grid
	var pairs simd.Pairs
	sharp := slices.Clone(s.Fine)
	if dense := s.dense(m); len(dense) > 0 {
		grid.Sort(weighed(dense, sideWeight, faint), float32(s.spacing()))
		pairs.FindNear(weighed(slices.Clone(sharp), sideWeight, 0), &grid)
		for i := range sharp {
			if j, squared := pairs.Forward(i); squared < 1e20 {
				copy(sharp[i][3:], weighed(Cloud{grid.Points[j]}, 1/sideWeight, 1/faint)[0][3:])
			}
		}
	}
	return sharp
}
