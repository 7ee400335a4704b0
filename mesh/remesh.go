package mesh

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"
)

// Remesh returns a mesh of n evenly spaced vertices on m, which must have some
// area. As with [Mesh.Sample], its first few vertices are evenly spaced too. The
// faces join vertices whose territories on m meet, so holes and rims are kept.
func (m *Mesh) Remesh(n int) *Mesh {
	spacing := math.Sqrt(m.Area() / float64(n))
	fine := m.Subdivided(spacing / 3)
	t := newTerritories(fine)
	for len(t.seeds) < n {
		t.plant(t.remotest())
	}
	for range 4 {
		t.recentre()
	}
	coarse := &Mesh{Vertices: make([][3]float64, n)}
	for i, v := range t.seeds {
		coarse.Vertices[i] = fine.Vertices[v]
	}
	seen := map[[3]int32]bool{}
	for _, f := range fine.Faces {
		face := [3]int32{t.owner[f[0]], t.owner[f[1]], t.owner[f[2]]}
		key := face
		slices.Sort(key[:])
		if key[0] >= 0 && key[0] != key[1] && key[1] != key[2] && !seen[key] {
			seen[key], coarse.Faces = true, append(coarse.Faces, face)
		}
	}
	return coarse.patched(4) // gaps where territories barely meet
}

// Subdivided returns m with its edges halved until none is longer than limit, or m itself if none is.
// A face splits into about the square of its length, so the long thin faces of CAD files stay coarser.
func (m *Mesh) Subdivided(limit float64) *Mesh {
	const thinness = 33 // squared length over area that is split in full; a well-shaped face has about 2
	var squares, longest float64
	for f := range m.Faces {
		a, b, c := m.corners(f)
		squared := max(r3.Norm2(r3.Sub(a, b)), r3.Norm2(r3.Sub(b, c)), r3.Norm2(r3.Sub(c, a)))
		squares, longest = squares+squared, max(longest, squared)
	}
	if limit *= math.Sqrt(max(1, squares/(thinness*m.Area()))); !(longest > limit*limit) {
		return m
	}
	return m.subdivided(limit)
}

// subdivided halves edges until none is longer than limit.
func (m *Mesh) subdivided(limit float64) *Mesh {
	fine := &Mesh{Vertices: slices.Clone(m.Vertices)}
	middles := map[edge]int32{}
	// Each face halves its longest edge. Its neighbour halves that edge too, sooner or later, so no crack opens.
	var split func(f [3]int32)
	split = func(f [3]int32) {
		side, longest := -1, limit*limit
		for k, e := range edges(f) {
			if d := r3.Norm2(r3.Sub(fine.vertex(e[0]), fine.vertex(e[1]))); d > longest {
				side, longest = k, d
			}
		}
		if side < 0 {
			fine.Faces = append(fine.Faces, f)
			return
		}
		a, b, c := f[side], f[(side+1)%3], f[(side+2)%3]
		middle, ok := middles[edge{min(a, b), max(a, b)}]
		if !ok {
			middle = int32(len(fine.Vertices))
			middles[edge{min(a, b), max(a, b)}] = middle
			fine.Vertices = append(fine.Vertices, array(r3.Scale(0.5, r3.Add(fine.vertex(a), fine.vertex(b)))))
		}
		split([3]int32{a, middle, c})
		split([3]int32{middle, b, c})
	}
	for f, face := range m.Faces {
		// A needle costs the square of its length and adds no surface.
		if a, b, c := m.corners(f); length(areaVector(a, b, c)) > 1e-9*r3.Norm2(r3.Sub(a, b)) || length(r3.Sub(a, b)) < limit {
			split(face)
		}
	}
	return fine
}

// territories divides a mesh's vertices among seeds. A territory grows along edges
// to the vertices that are nearer to its seed than to their owner's.
type territories struct {
	mesh   *Mesh
	around lists
	onRim  []bool
	area   []float64
	seeds  []int32
	owner  []int32   // an index into seeds, or -1
	gap    []float64 // squared distance to the owner
	bounds []float64 // on the gaps in each run of vertices
	queue  []int32
}

func newTerritories(m *Mesh) *territories {
	n := len(m.Vertices)
	t := &territories{mesh: m, around: m.facesAround(), onRim: make([]bool, n), area: make([]float64, n), owner: make([]int32, n), gap: make([]float64, n)}
	for _, e := range m.Rim() {
		t.onRim[e[0]] = true
	}
	for f, face := range m.Faces {
		area := length(areaVector(m.corners(f)))
		for _, v := range face {
			t.area[v] += area
		}
	}
	t.bounds = slices.Repeat([]float64{math.MaxFloat64}, n/searchRun+1)
	t.clear()
	return t
}

func (t *territories) clear() {
	t.seeds = nil
	for v := range t.gap {
		t.owner[v], t.gap[v] = -1, math.MaxFloat64/4
	}
}

// searchRun vertices share a bound on their gaps.
const searchRun = 256

// remotest returns the next seed. The rim is served a little early, so that the new mesh reaches it.
// Gaps only shrink, so it looks only at the runs of vertices whose last known bound could still win.
func (t *territories) remotest() (best int32) {
	for {
		run := floats.MaxIdx(t.bounds)
		most := -1.0
		for v := run * searchRun; v < min((run+1)*searchRun, len(t.gap)); v++ {
			gap := t.gap[v]
			if t.onRim[v] {
				gap *= 2
			}
			if gap > most && t.area[v] > 0 {
				best, most = int32(v), gap
			}
		}
		if most == t.bounds[run] {
			return best
		}
		t.bounds[run] = most
	}
}

func (t *territories) plant(seed int32) {
	id, at := int32(len(t.seeds)), t.mesh.vertex(seed)
	t.seeds, t.queue = append(t.seeds, seed), append(t.queue[:0], seed)
	t.owner[seed], t.gap[seed] = id, 0
	for k := 0; k < len(t.queue); k++ {
		for _, f := range t.around.of(t.queue[k]) {
			for _, v := range &t.mesh.Faces[f] {
				if t.owner[v] == id {
					continue
				}
				if gap := r3.Norm2(r3.Sub(t.mesh.vertex(v), at)); gap < t.gap[v] {
					t.owner[v], t.gap[v], t.queue = id, gap, append(t.queue, v)
				}
			}
		}
	}
}

// recentre is a step of Lloyd's method: each seed off the rim moves to the middle of its territory.
func (t *territories) recentre() {
	seeds := t.seeds
	centres, areas := make([]r3.Vec, len(seeds)), make([]float64, len(seeds))
	for v, id := range t.owner {
		if id >= 0 {
			centres[id], areas[id] = r3.Add(centres[id], r3.Scale(t.area[v], t.mesh.vertex(int32(v)))), areas[id]+t.area[v]
		}
	}
	miss := func(v, id int32) float64 { return r3.Norm2(r3.Sub(r3.Scale(areas[id], t.mesh.vertex(v)), centres[id])) }
	for v, id := range t.owner {
		if id >= 0 && !t.onRim[seeds[id]] && miss(int32(v), id) < miss(seeds[id], id) {
			seeds[id] = int32(v)
		}
	}
	t.clear()
	for _, seed := range seeds {
		t.plant(seed)
	}
}
