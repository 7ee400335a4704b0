package surface

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/mesh"
)

// Draft refines the warp. It returns the template's points on the scan, with the scan's normal and curvature there.
func (p *Warp) Draft() Cloud {
	p.run(1)
	p.deform(p.all, true)
	return p.touch()
}

// Finish is [Warp.Draft] in full detail: what the smooth fields cannot follow is
// taken up by steps that are smoothed over the template's edges.
func (p *Warp) Finish() Cloud {
	p.run(1)
	p.deform(p.all, true)
	p.blocks = simd.Pack(p.blocks, p.target)
	shifts := make([]r3.Vec, len(p.moved))
	for range 2 {
		p.match(p.moved, p.target)
		for i, pull := range p.pulls {
			pull.weight, pull.slide = 0.5, 0.5
			x, y, z := pull.force(pull.miss[0], pull.miss[1], pull.miss[2])
			shifts[i] = r3.Vec{X: float64(x), Y: float64(y), Z: float64(z)}
		}
		for i, shift := range p.smoothed(shifts, 3) {
			set(p.moved[i][:], r3.Add(position(&p.moved[i]), shift))
		}
	}
	return p.touch()
}

// touch returns each moved point dropped on the tangent plane of its match.
func (p *Warp) touch() Cloud {
	p.meetPins()
	p.pairs.Find(p.moved, p.blocks)
	closed := slices.Clone(p.moved)
	for i := range closed {
		j, _ := p.pairs.Forward(i)
		to, at := &p.target[j], position(&closed[i])
		n := unit(normal(to))
		set(closed[i][:], r3.Add(at, r3.Scale(r3.Dot(r3.Sub(position(to), at), n), n)))
		set(closed[i][3:], n)
		closed[i][6], closed[i][7] = to[6]/curvatureWeight, to[7]/curvatureWeight
	}
	return closed
}

// smoothed averages each value with its neighbours', several times. It may change values.
func (w *Warper) smoothed(values []r3.Vec, times int) []r3.Vec {
	spare := make([]r3.Vec, len(values))
	for range times {
		for i, around := range w.neighbours {
			sum := values[i]
			for _, j := range around {
				sum = r3.Add(sum, values[j])
			}
			spare[i] = r3.Scale(1/float64(len(around)+1), sum)
		}
		values, spare = spare, values
	}
	return values
}

// meetPins removes what is left of each landmark's miss with a small bump around it.
func (p *Warp) meetPins() {
	const width = 0.15
	for range 4 {
		for spot, miss := range p.pinned {
			centre := position(&p.Points[p.Faces[spot.Face][0]])
			for i := range p.moved {
				share := math.Exp(-r3.Norm2(r3.Sub(position(&p.Points[i]), centre)) / (2 * width * width))
				set(p.moved[i][:], r3.Add(position(&p.moved[i]), r3.Scale(share, miss)))
			}
		}
	}
}

// Land puts the template's points, given in an item's coordinates, exactly on its
// surface, and smooths out any face that this turns over.
func (w *Warper) Land(points [][3]float64, surface *mesh.Mesh) [][3]float64 {
	locator := surface.Locator()
	landed := &mesh.Mesh{Vertices: slices.Clone(points), Faces: w.Faces}
	drop := func(i int32, from [3]float64) {
		spot, _ := locator.Closest(from)
		landed.Vertices[i] = surface.At(spot)
	}
	for i, p := range points {
		drop(int32(i), p)
	}
	hovering := &mesh.Mesh{Vertices: points, Faces: w.Faces}
	sides := hovering.Normals()
	for range 12 {
		folded := folds(landed, sides)
		for _, i := range folded {
			var sum r3.Vec
			count := 0.0
			for _, j := range w.neighbours[i] {
				if w.onRim[j] || !w.onRim[i] {
					sum, count = r3.Add(sum, vec(landed.Vertices[j])), count+1
				}
			}
			drop(i, array(r3.Scale(1/(count+1), r3.Add(sum, vec(landed.Vertices[i])))))
		}
		if folded == nil {
			break
		}
	}
	return landed.Vertices
}

// folds returns the corners of the faces that look away from the normals at their corners.
func folds(m *mesh.Mesh, normals [][3]float64) (corners []int32) {
	for f, face := range m.Faces {
		side := r3.Add(vec(normals[face[0]]), r3.Add(vec(normals[face[1]]), vec(normals[face[2]])))
		if r3.Dot(vec(m.Normal(int32(f))), unit(side)) < 0.1 {
			corners = append(corners, face[:]...)
		}
	}
	slices.Sort(corners)
	return slices.Compact(corners)
}

// NewTemplate remeshes a surface to n points, which take their normal and
// curvature from the nearest of a cloud in the same frame.
func NewTemplate(surface *mesh.Mesh, n int, like Cloud) Template {
	even := surface.Remesh(n)
	t, bare := Template{Points: make(Cloud, n), Faces: even.Faces}, make(Cloud, len(like))
	for i, n := range even.Normals() {
		set(t.Points[i][:], vec(even.Vertices[i]))
		set(t.Points[i][3:], r3.Scale(0.05, vec(n))) // enough to tell the sides of a thin sheet apart
	}
	for j := range like {
		set(bare[j][:], position(&like[j]))
		set(bare[j][3:], r3.Scale(0.05, normal(&like[j])))
	}
	var pairs simd.Pairs
	pairs.Find(t.Points, simd.Pack(nil, bare))
	for i := range t.Points {
		j, _ := pairs.Forward(i)
		copy(t.Points[i][3:], like[j][3:])
	}
	return t
}

// Marks returns the places on the template that a finished warp lays on the scan's known landmarks.
func (p *Warp) Marks() [][3]float64 {
	if p.pins == nil {
		return nil
	}
	marks, template := slices.Clone(p.pins), p.Mesh()
	locator := p.surface().Locator()
	for l, pin := range p.pins {
		if !math.IsNaN(pin[0] + pin[1] + pin[2]) {
			spot, _ := locator.Closest(pin)
			marks[l] = template.At(spot)
		}
	}
	return marks
}

// Next returns the template that follows t, given the mean of its warps and of
// their [Warp.Marks]. With respace it is remeshed, to be even on the mean.
func (t Template) Next(mean Cloud, marks [][3]float64, respace bool) Template {
	frame, _ := frameOf(mean.Positions(), 3)
	next := Template{Points: mean.Moved(frame.Inverse()), Faces: t.Faces}
	for i := range next.Points {
		set(next.Points[i][3:], unit(normal(&next.Points[i])))
	}
	before, after := t.Mesh(), next.Mesh()
	if respace {
		next = NewTemplate(after, len(mean), next.Points)
	}
	locator := before.Locator()
	for _, mark := range marks {
		if !math.IsNaN(mark[0]) {
			spot, _ := locator.Closest(mark)
			mark = after.At(spot)
		}
		next.Marks = append(next.Marks, mark)
	}
	return next
}
