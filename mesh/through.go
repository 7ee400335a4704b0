package mesh

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// Through returns a mesh, wound outward, through an even choice of points scanned
// from a surface. Each point proposes its Delaunay triangles in its own tangent
// plane, and those that two of their corners propose are kept.
func Through(points [][3]float64) *Mesh {
	c := newCloud(points, cloudVertices)
	if len(c.Vertices) < 3 {
		return &c.Mesh
	}
	patches := make([]patch, len(c.Vertices))
	for v := range patches {
		patches[v] = c.patch(v)
	}
	c.alignNormals(patches)
	votes, proposed := map[[3]int32]int{}, [][3]int32{}
	for v, p := range patches {
		for _, face := range c.fan(v, p) {
			for face[0] > min(face[1], face[2]) {
				face = [3]int32{face[1], face[2], face[0]}
			}
			if votes[face]++; votes[face] == 1 {
				proposed = append(proposed, face)
			}
		}
	}
	taken := map[edge]bool{}
	for agreed := 3; agreed >= 2; agreed-- {
		for _, face := range proposed {
			if e := edges(face); votes[face] == agreed && !taken[e[0]] && !taken[e[1]] && !taken[e[2]] {
				c.Faces, taken[e[0]], taken[e[1]], taken[e[2]] = append(c.Faces, face), true, true, true
			}
		}
	}
	return c.withoutSpecks().patched(12).facingOut(0)
}

// alignNormals turns the normals to one side. It passes the side on by the surest
// links first, so that sharp crests, where it could go wrong, are met from both flanks.
func (c *cloud) alignNormals(patches []patch) {
	const grades = 64
	var links [grades][]edge // by doubt
	done := make([]bool, len(patches))
	// On a sphere through both points, one normal is the other's mirror image in the plane between them.
	agreement := func(e edge) float64 {
		a, b, along := patches[e[0]], patches[e[1]], unit(r3.Sub(c.vertex(e[1]), c.vertex(e[0])))
		return (r3.Dot(a.normal, b.normal) - r3.Dot(a.normal, along)*r3.Dot(b.normal, along)) * (1 - 2*a.thickness) * (1 - 2*b.thickness)
	}
	reach := func(v int32) {
		done[v] = true
		for _, n := range patches[v].near[:min(len(patches[v].near), 9)] {
			if e := (edge{v, int32(n.Index)}); !done[n.Index] {
				grade := min(uint(grades*max(1-math.Abs(agreement(e)), 0)), grades-1)
				links[grade] = append(links[grade], e)
			}
		}
	}
	for first := range patches {
		if !done[first] {
			reach(int32(first))
		}
		for grade := 0; grade < grades; grade++ {
			last := len(links[grade]) - 1
			if last < 0 {
				continue
			}
			e := links[grade][last]
			if links[grade], grade = links[grade][:last], grade-1; !done[e[1]] {
				if agreement(e) < 0 {
					patches[e[1]].normal = r3.Scale(-1, patches[e[1]].normal)
				}
				reach(e[1])
				grade = -1
			}
		}
	}
}

// fan returns the Delaunay triangles around vertex v. Inverted in a circle about
// v, its Delaunay neighbours are the corners of the convex hull.
func (c *cloud) fan(v int, p patch) (faces [][3]int32) {
	near, normal := p.near, p.normal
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

// patched closes the holes that have up to the given number of edges.
func (m *Mesh) patched(largest int) *Mesh {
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
