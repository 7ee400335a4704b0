package surface

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/mesh"
)

// A mapping is a warp made ready to carry any points.
type mapping struct {
	*Warper
	pose         group.Transform // the nearest similarity
	coefficients []float32
	weights      []r3.Vec // of the kernel at each control
}

func (w *Warper) mapOf(warp Warp) *mapping {
	m := &mapping{Warper: w}
	m.pose, m.coefficients = w.split(warp)
	for j := range warp.Controls {
		m.weights = append(m.weights, shift(w.fields.whiten[j*len(warp.Controls):], m.coefficients))
	}
	return m
}

func (m *mapping) bent(p r3.Vec) r3.Vec {
	sum := p
	for j, control := range m.fields.controls {
		sum = r3.Add(sum, r3.Scale(kernel(p, control), m.weights[j]))
	}
	return sum
}

// apply takes a place in the template's frame to the item's.
func (m *mapping) apply(p [3]float64) [3]float64 { return m.pose.Apply(array(m.bent(vec(p)))) }

// invert is the reverse of apply, by fixed-point iteration. The step is cut whenever it overshoots.
func (m *mapping) invert(q [3]float64) [3]float64 {
	goal := vec(m.pose.Inverse().Apply(q))
	p, miss, stride := goal, r3.Sub(goal, m.bent(goal)), 1.0
	for step := 0; step < 100 && r3.Norm2(miss) > 1e-12; step++ {
		tried := r3.Add(p, r3.Scale(stride, miss))
		if left := r3.Sub(goal, m.bent(tried)); r3.Norm2(left) < r3.Norm2(miss) || stride < 0.2 {
			p, miss = tried, left
		} else {
			stride /= 2
		}
	}
	return array(p)
}

// points returns the template's Points in the item's frame.
func (m *mapping) points() [][3]float64 {
	values, points := m.atPoints(), m.Points.Positions()
	for i, p := range points {
		points[i] = m.pose.Apply(array(r3.Add(vec(p), shift(values[i*len(m.weights):], m.coefficients))))
	}
	return points
}

// A Layout is a template as it lies on one item's mesh.
type Layout struct {
	*mapping
	mesh    *mesh.Mesh
	locator *mesh.Locator
	radius  float64 // the template's, in the item's units
	deep    Cloud   // the template's samples that lie far from a partial item
}

// Lay prepares the warp of the template onto a mesh, which must have a face and be wound outward.
func (w *Warper) Lay(warp Warp, m *mesh.Mesh, partial bool) *Layout {
	l := &Layout{mapping: w.mapOf(warp), mesh: m, locator: m.Locator()}
	l.radius = r3.Norm(vec(l.pose.Linear[0]))
	for i := 0; partial && i < len(w.Samples.share(0.5)); i++ {
		if _, gap := l.locator.Closest(l.apply(array(position(&w.Samples[i])))); gap > 0.8*lackDepth*l.radius {
			l.deep = append(l.deep, w.Samples[i])
		}
	}
	return l
}

// Pose returns the similarity from the template's frame to the item's.
func (l *Layout) Pose() group.Transform { return l.pose }

const (
	// wrongSide is half of how much farther, in radii, the right side of a thin wall may be and still be chosen.
	wrongSide = 0.02
	// touching is how near to a partial item, in radii, a place by its broken edge must be to be on it.
	touching = 0.025
)

// land returns places on the template, which the warp has put at hovering, on the item's own surface.
// Those in a piece that it lacks stay where they are, and are marked as missing.
func (l *Layout) land(places Cloud, hovering [][3]float64) (landed [][3]float64, missing []bool) {
	missing, turn := within(places, l.deep, edgeZone), group.Transform{Linear: l.pose.Linear}
	for i, p := range hovering {
		spot, gap := l.locator.Facing(p, turn.Apply(array(r3.Scale(wrongSide, normal(&places[i])))))
		if missing[i] = missing[i] && gap > touching*l.radius; !missing[i] {
			p = l.mesh.At(spot)
		}
		landed = append(landed, p)
	}
	return landed, missing
}

// OwnPoints returns the template's Points on the item, and which of them it lacks.
func (l *Layout) OwnPoints() ([][3]float64, []bool) { return l.land(l.Points, l.points()) }

// Home returns the places on the template, with their normals, of some points on the item.
func (l *Layout) Home(points [][3]float64) Cloud {
	home, back := make(Cloud, len(points)), group.Transform{Linear: l.pose.Inverse().Linear}
	for i, p := range points {
		spot, _ := l.locator.Closest(p)
		set(home[i][:], vec(l.invert(p)))
		set(home[i][3:], unit(vec(back.Apply(l.mesh.Normal(spot.Face)))))
	}
	return home
}

// Place is the reverse of [Layout.Home]. It also returns which of the places the item lacks.
func (l *Layout) Place(home Cloud) ([][3]float64, []bool) {
	hovering := home.Positions()
	for i, p := range hovering {
		hovering[i] = l.apply(p)
	}
	return l.land(home, hovering)
}

// Nearest returns the point of the item's surface that is nearest to p.
func (l *Layout) Nearest(p [3]float64) [3]float64 {
	spot, _ := l.locator.Closest(p)
	return l.mesh.At(spot)
}

// Shrink moves the vertices of a mesh onto a surface that lies close to it, each to the side that faces its own
// way. The pull fades out with distance, so what has no counterpart, such as a missing piece, stays whole.
func Shrink(m, onto *mesh.Mesh) *mesh.Mesh {
	const sure, farthest = 0.03, 0.09 // radii
	_, radius, _ := extentOf(m)
	locator, shrunk := onto.Locator(), &mesh.Mesh{Vertices: m.Normals(), Faces: m.Faces}
	for v, p := range m.Vertices {
		spot, gap := locator.Facing(p, array(r3.Scale(wrongSide*radius, vec(shrunk.Vertices[v]))))
		share := math.Min(math.Max((farthest-gap/radius)/(farthest-sure), 0), 1)
		shrunk.Vertices[v] = array(r3.Add(vec(p), r3.Scale(share, r3.Sub(vec(onto.At(spot)), vec(p)))))
	}
	return shrunk
}
