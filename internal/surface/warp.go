package surface

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/mesh"
)

// A Template is the surface that is warped onto each item, in the atlas's frame.
type Template struct {
	Points Cloud
	Faces  [][3]int32
	Marks  [][3]float64 // where known landmarks belong; NaN where that is not known
}

// Mesh returns the template's surface.
func (t Template) Mesh() *mesh.Mesh {
	return &mesh.Mesh{Vertices: t.Points.Positions(), Faces: t.Faces}
}

// Positions returns the first three channels.
func (c Cloud) Positions() [][3]float64 {
	positions := make([][3]float64, len(c))
	for i := range c {
		positions[i] = array(position(&c[i]))
	}
	return positions
}

// A level is one run of matching steps. Stiffness falls geometrically from its first value to its second.
type level struct {
	points, targets, steps int
	stiffness              [2]float64
}

var levels = [...]level{
	{256, 384, 8, [2]float64{0.03, 0.003}},
	{512, 1024, 6, [2]float64{0.003, 0.0002}},
}

const (
	// Weights of the channels against position.
	normalWeight    = 0.35
	curvatureWeight = 0.3
	// slide is how hard a match pulls along the surface, against 1 across it.
	slide = 0.2
	// A match at the distance outlying counts for half.
	outlying = 0.35
	// A pose that costs up to rival times the best is tried too.
	rival = 1.25
)

// A Warper lays a template on scans. It is safe for concurrent use.
type Warper struct {
	Template
	all        *basis
	bases      [len(levels)]*basis
	neighbours [][]int32
	onRim      []bool
	normals    [][3]float64 // of the template's own faces
	marks      []mesh.Spot  // Face is -1 for a landmark with no place yet
}

// NewWarper prepares a template, which must have a face, for use.
func NewWarper(t Template) *Warper {
	surface := t.Mesh()
	w := &Warper{Template: t, all: newBasis(t.Points), normals: surface.Normals()}
	for l, level := range levels {
		w.bases[l] = w.all.first(min(level.points, len(t.Points)))
	}
	w.neighbours, w.onRim = make([][]int32, len(t.Points)), make([]bool, len(t.Points))
	for _, face := range t.Faces {
		for _, a := range face {
			for _, b := range face {
				if a != b && !slices.Contains(w.neighbours[a], b) {
					w.neighbours[a] = append(w.neighbours[a], b)
				}
			}
		}
	}
	for _, e := range surface.Rim() {
		w.onRim[e[0]] = true
	}
	locator := surface.Locator()
	for _, mark := range t.Marks {
		spot := mesh.Spot{Face: -1}
		if !math.IsNaN(mark[0]) {
			spot, _ = locator.Closest(mark)
		}
		w.marks = append(w.marks, spot)
	}
	return w
}

// A Warp is a template on its way onto one scan.
type Warp struct {
	*Warper
	// Motion takes the scan to the template's frame, in which all else is.
	Motion group.Transform
	// Cost is the mean squared distance, over all channels, that the last step found, with the warp's own energy.
	Cost float64

	target       Cloud // weighted
	pins         [][3]float64
	coefficients []float32
	moved        Cloud // weighted
	blocks       []simd.Block
	pairs        simd.Pairs
	pulls        []pull
	field        []float32
}

// weigh scales the channels so that distance over all of them is the measure of a match.
func weigh(c Cloud) Cloud {
	for i := range c {
		p := &c[i]
		p[3], p[4], p[5], p[6], p[7] = normalWeight*p[3], normalWeight*p[4], normalWeight*p[5], curvatureWeight*p[6], curvatureWeight*p[7]
	}
	return c
}

// Choose warps the template coarsely onto a scan in each pose that is nearly as
// likely as the first, and returns the warp that fits best.
func (w *Warper) Choose(s *Scan, poses []Pose) *Warp {
	best := w.start(s, poses[0].Motion)
	for _, pose := range poses[1:] {
		if pose.Cost > rival*poses[0].Cost {
			break
		}
		if warp := w.start(s, pose.Motion); warp.Cost*math.Sqrt(pose.Cost/poses[0].Cost) < best.Cost {
			best = warp
		}
	}
	return best
}

func (w *Warper) start(s *Scan, motion group.Transform) *Warp {
	p := &Warp{Warper: w, Motion: motion, target: weigh(s.Fine.moved(nil, motion)), pins: movedPoints(s.Marks, motion),
		coefficients: make([]float32, rows*fields), field: make([]float32, rows*w.all.width)}
	p.run(0)
	return p
}

func (p *Warp) run(l int) {
	level, b := levels[l], p.bases[l]
	target := p.target.first(level.targets)
	p.blocks = simd.Pack(p.blocks, target)
	for step := range level.steps {
		stiffness := level.stiffness[0] * math.Pow(level.stiffness[1]/level.stiffness[0], float64(step)/float64(level.steps-1))
		p.deform(b, step%3 == 0 || p.pins != nil)
		p.Cost = p.match(p.moved[:b.points], target) + stiffness*float64(simd.Dot(p.coefficients, p.coefficients))
		p.pin(float32(b.points))
		b.solve(p.coefficients, p.pulls, float32(stiffness), p.field[:rows*b.width])
	}
}

// deform sets the moved points that b covers from the coefficients. Normals change
// slowly, so it turns them only when asked, which takes all the points.
func (p *Warp) deform(b *basis, turn bool) {
	if p.moved == nil {
		p.moved = weigh(slices.Clone(p.Points))
		return
	}
	if turn {
		b = p.all
	}
	b.expand(p.field, p.coefficients)
	for d := range 3 {
		for i, shift := range p.field[d*b.width:][:b.points] {
			p.moved[i][d] = p.Points[i][d] + shift
		}
	}
	if turn {
		for i, n := range p.surface().Normals() {
			turned := r3.Add(normal(&p.Points[i]), r3.Sub(vec(n), vec(p.normals[i])))
			set(p.moved[i][3:], r3.Scale(normalWeight, unit(turned)))
		}
	}
}

func (p *Warp) surface() *mesh.Mesh { return &mesh.Mesh{Vertices: p.moved.Positions(), Faces: p.Faces} }

// match pairs the clouds in both directions, sets each moved point's pull, and returns the mean cost of a pair.
// Distant pairs count for less, so that a hole or a broken edge drags little along.
func (p *Warp) match(moved, target Cloud) float64 {
	p.pairs.Find(moved, p.blocks)
	p.pulls = append(p.pulls[:0], make([]pull, len(moved))...)
	var cost float32
	add := func(i, j int, squared, share float32) {
		from, to, pull := &moved[i], &target[j], &p.pulls[i]
		weight := share / (1 + squared/(outlying*outlying))
		cost += weight * squared
		pull.weight += weight
		for d := range 3 {
			pull.miss[d] += weight * (to[d] - from[d])
			pull.normal[d] += weight * to[3+d]
		}
	}
	for i := range moved {
		j, squared := p.pairs.Forward(i)
		add(i, j, squared, 0.5)
	}
	for j := range target {
		i, squared := p.pairs.Back(j)
		add(i, j, squared, 0.5*float32(len(moved))/float32(len(target)))
	}
	for i := range p.pulls {
		pull := &p.pulls[i]
		mean := 1 / pull.weight
		for d := range 3 {
			pull.miss[d] *= mean
			pull.normal[d] *= mean / normalWeight
		}
		pull.slide = slide * pull.weight
	}
	return float64(cost) / float64(len(moved))
}

// pinned yields the face under each of the template's landmarks that the scan has too, and how far the landmark misses.
func (p *Warp) pinned(yield func(mesh.Spot, r3.Vec) bool) {
	for l := range min(len(p.pins), len(p.marks)) {
		spot, miss := p.marks[l], vec(p.pins[l])
		if spot.Face < 0 || math.IsNaN(miss.X) {
			continue
		}
		for k, v := range p.Faces[spot.Face] {
			miss = r3.Sub(miss, r3.Scale(spot.Weights[k], position(&p.moved[v])))
		}
		if !yield(spot, miss) {
			return
		}
	}
}

// pin makes the matched point nearest to each landmark pull as hard as a good share of all the points.
func (p *Warp) pin(points float32) {
	for spot, miss := range p.pinned {
		at, nearest := position(&p.Points[p.Faces[spot.Face][0]]), 0
		for i := range p.pulls {
			if r3.Norm2(r3.Sub(position(&p.Points[i]), at)) < r3.Norm2(r3.Sub(position(&p.Points[nearest]), at)) {
				nearest = i
			}
		}
		p.pulls[nearest] = pull{slide: points / 8}
		set(p.pulls[nearest].miss[:], miss)
	}
}
