package mesh

import (
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/internal/limit"
)

// A Mask is a segmented volume. The centre of voxel (i, j, k) lies at
// Origin + i Steps[0] + j Steps[1] + k Steps[2].
type Mask struct {
	Size   [3]int
	Inside []bool // voxel (i, j, k) is Inside[(k*Size[1]+j)*Size[0]+i]
	Origin [3]float64
	Steps  [3][3]float64
}

// Isosurface returns the boundary of a mask as a smooth, closed surface whose faces
// turn anticlockwise seen from outside. Each piece encloses the volume of its
// voxels; voxels that share only an edge or a corner are separate pieces.
func Isosurface(mask Mask) (*Mesh, error) {
	if n := mask.Size; slices.Min(n[:]) < 1 || len(mask.Inside) != n[0]*n[1]*n[2] {
		return nil, fmt.Errorf("%d voxels do not fill a volume of %v", len(mask.Inside), n)
	}
	handedness := r3.NewMat(slices.Concat(mask.Steps[0][:], mask.Steps[1][:], mask.Steps[2][:])).Det()
	if handedness == 0 || (handedness+mask.Origin[0]+mask.Origin[1]+mask.Origin[2])*0 != 0 {
		return nil, fmt.Errorf("the voxel axes %v at %v do not span space", mask.Steps, mask.Origin)
	}
	c := cubeMarcher{mask: mask}
	if err := c.march(); err != nil {
		return nil, err
	}
	m := &c.Mesh
	relaxSteps(m)
	restoreVolumes(m, c.flux)
	for i, v := range m.Vertices {
		for d := range v {
			m.Vertices[i][d] = mask.Origin[d] + v[0]*mask.Steps[0][d] + v[1]*mask.Steps[1][d] + v[2]*mask.Steps[2][d]
		}
	}
	if handedness < 0 {
		for i, f := range m.Faces {
			m.Faces[i] = [3]int32{f[0], f[2], f[1]}
		}
	}
	return m, nil
}

// A cubeEdge leaves a corner of a cube along an axis. Bit d of a corner is its offset along axis d.
type cubeEdge struct{ corner, axis uint8 }

// cubeLoops lists, for each set of inside corners, the closed loops of edges that the surface crosses.
var cubeLoops = sync.OnceValue(func() (loops [256][][]cubeEdge) {
	for inside := range loops {
		next := cubeSegments(uint8(inside))
		for e := range uint8(24) {
			var loop []cubeEdge
			at := cubeEdge{e / 3, e % 3}
			for to, ok := next[at]; ok; to, ok = next[at] {
				delete(next, at)
				loop, at = append(loop, at), to
			}
			if loop != nil {
				loops[inside] = append(loops[inside], loop)
			}
		}
	}
	return loops
})

// cubeSegments cuts off each run of inside corners on each side of a cube. Two
// cubes do the same on the side that they share, so the surface has no holes.
func cubeSegments(inside uint8) map[cubeEdge]cubeEdge {
	next := map[cubeEdge]cubeEdge{}
	for side := range 6 {
		axis := side / 2
		base, u, v := uint8(side%2)<<axis, uint8(1)<<((axis+1)%3), uint8(1)<<((axis+2)%3)
		if base == 0 {
			u, v = v, u
		}
		ring := [4]uint8{base, base | u, base | u | v, base | v} // anticlockwise from outside
		in := func(i int) bool { return inside>>ring[i%4]&1 == 1 }
		after := func(i int) cubeEdge {
			a, b := ring[i%4], ring[(i+1)%4]
			return cubeEdge{a & b, (a ^ b) >> 1}
		}
		for first := range ring {
			if in(first) || !in(first+1) {
				continue
			}
			last := first + 1
			for in(last + 1) {
				last++
			}
			next[after(first)] = after(last)
		}
	}
	return next
}

// A cubeMarcher builds a mask's boundary, in voxel indices, a layer of cubes at a time.
type cubeMarcher struct {
	Mesh
	mask Mask
	// flux is each vertex's share of its piece's volume in voxels, by the divergence theorem.
	flux []float64
	// onEdge holds the vertices on the edges that leave the layer's lower and upper corners.
	onEdge [2]map[[3]int32]int32
}

func (c *cubeMarcher) march() error {
	size, loops := c.mask.Size, cubeLoops()
	empty := make([]bool, size[0])
	c.onEdge[1] = map[[3]int32]int32{}
	for k := -1; k < size[2]; k++ {
		c.onEdge = [2]map[[3]int32]int32{c.onEdge[1], make(map[[3]int32]int32, len(c.onEdge[1]))}
		for j := -1; j < size[1]; j++ {
			rows, occupied := [4][]bool{empty, empty, empty, empty}, false
			for r := range rows {
				if y, z := j+r&1, k+r>>1; y >= 0 && y < size[1] && z >= 0 && z < size[2] {
					rows[r] = c.mask.Inside[(z*size[1]+y)*size[0]:][:size[0]]
					occupied = occupied || slices.Contains(rows[r], true)
				}
			}
			var inside uint8
			for i := -1; i < size[0] && occupied; i++ {
				inside = inside >> 1 & 0b01010101
				for r, row := range &rows {
					if i+1 < len(row) && row[i+1] {
						inside |= 2 << (2 * r)
					}
				}
				for _, loop := range loops[inside] {
					c.addLoop([3]int{i, j, k}, inside, loop)
				}
			}
			if err := limit.Count(len(c.Vertices), limit.Points/8, "vertices on a volume's surface"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cubeMarcher) addLoop(cube [3]int, inside uint8, loop []cubeEdge) {
	corners := make([]int32, 0, 12)
	var centre [3]float64
	for _, e := range loop {
		v := c.vertexOn(cube, inside, e)
		corners = append(corners, v)
		for d, x := range c.Vertices[v] {
			centre[d] += x / float64(len(loop))
		}
	}
	// A chord of a long loop may lie in a side of the cube, where the next cube could have it too.
	if len(loop) > 4 {
		corners = slices.Insert(append(corners, corners[0]), 0, c.addVertex(centre, 0))
	}
	for i := 2; i < len(corners); i++ {
		c.Faces = append(c.Faces, [3]int32{corners[0], corners[i-1], corners[i]})
	}
}

func (c *cubeMarcher) vertexOn(cube [3]int, inside uint8, e cubeEdge) int32 {
	var p [3]float64
	for d := range p {
		p[d] = float64(cube[d] + int(e.corner>>d&1))
	}
	layer, key := c.onEdge[e.corner>>2], [3]int32{int32(p[0]), int32(p[1]), int32(e.axis)}
	v, ok := layer[key]
	if !ok {
		p[e.axis] += 0.5
		flux := 0.0
		if e.axis == 0 {
			flux = p[0] * float64(2*int(inside>>e.corner&1)-1)
		}
		v = c.addVertex(p, flux)
		layer[key] = v
	}
	return v
}

func (c *cubeMarcher) addVertex(p [3]float64, flux float64) int32 {
	c.Vertices, c.flux = append(c.Vertices, p), append(c.flux, flux)
	return int32(len(c.Vertices) - 1)
}
