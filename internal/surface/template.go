package surface

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/prior"
	"github.com/congeal/congeal/mesh"
)

// A Template is the surface that is warped onto each item, in the atlas's frame.
type Template struct {
	Samples Cloud        // what is matched
	Sharp   Cloud        // the same places, as the fine level sees them
	Points  Cloud        // the model's points with their normals, which the warp only carries
	Marks   [][3]float64 // where known landmarks belong; NaN where that is not known
	// Examples are the warps onto some items, as [prior.Choose] returns them. With none, the criterion is the mean.
	Examples []float64
}

// NewTemplate makes the first template from one mesh, which frame takes to the atlas's. It has n points,
// joined by the faces that are returned. There are none if the mesh is not a surface.
func NewTemplate(m *mesh.Mesh, frame group.Transform, n int, seed uint64) (t Template, faces [][3]int32) {
	m = m.Moved(frame)
	scan := ScanMesh(m, seed+1) // with the item's own samples, it would fit that item suspiciously well
	if scan == nil {
		return t, nil
	}
	even := m.Remesh(n)
	t = Template{Samples: scan.Fine.Moved(scan.Frame), Sharp: scan.sharp(m).Moved(scan.Frame), Points: make(Cloud, n)}
	locator := m.Locator()
	for i, p := range even.Vertices {
		spot, _ := locator.Closest(p)
		set(t.Points[i][:], vec(p))
		set(t.Points[i][3:], vec(m.Normal(spot.Face)))
	}
	return t, even.Faces
}

// TemplateOf returns the template whose first points are also its samples.
func TemplateOf(points Cloud) Template {
	t := Template{Samples: points.first(fineSize), Sharp: slices.Clone(points.first(fineSize)), Points: points}
	for i := range t.Sharp {
		t.Sharp[i][6], t.Sharp[i][7] = creaseRadius/fineRadius*points[i][6], 0
	}
	return t
}

// The bounds on a new template's samples.
const (
	FewestSamples = fineSize
	MostSamples   = mostDetail * fineSize
)

// WarpSize returns how many numbers a warp of the template has.
func (t *Template) WarpSize() int { return 1 + 3*controlsOf(len(t.Samples)) }

// cloud returns what a level matches.
func (t *Template) cloud(l int) Cloud {
	if l == fine {
		return t.Sharp
	}
	return t.Samples.share(levels[l].points)
}

// A Warp lays the template on one item.
type Warp struct {
	Controls [][3]float64 // where they go, in the item's coordinates
	Mirrored bool         // which the controls of a flat shape do not tell
}

// Floats returns the handedness, as 1 or -1, and the coordinates of one control after another.
func (w Warp) Floats() []float64 {
	floats := []float64{1}
	if w.Mirrored {
		floats[0] = -1
	}
	for _, p := range w.Controls {
		floats = append(floats, p[:]...)
	}
	return floats
}

// WarpOf is the reverse of [Warp.Floats].
func WarpOf(floats []float64) Warp {
	w := Warp{Mirrored: floats[0] < 0}
	for p := range slices.Chunk(floats[1:], 3) {
		w.Controls = append(w.Controls, [3]float64(p))
	}
	return w
}

// A Warper lays a template on scans. It is safe for concurrent use.
type Warper struct {
	Template
	fields   *fields
	atPoints func() []float32 // the fields' values at Points

	once     sync.Once // carrying landmarks by known warps needs none of the rest
	values   []float32 // of the fields at the samples
	bases    [len(levels)]*basis
	textures [len(levels)][]float32
	priors   prior.Set
}

// NewWarper prepares a template for use.
func NewWarper(t Template) *Warper {
	w := &Warper{Template: t, fields: newFields(t.Samples)}
	w.atPoints = sync.OnceValue(func() []float32 { return w.fields.at(t.Points.Positions()) })
	return w
}

func (w *Warper) prepare() {
	const (
		blurredSlope, sharpSlope = 4, 1 // see [textureOf]
		// ridge keeps the prior from taking the noise in the examples for ways to vary.
		ridge = 40
	)
	w.values = w.fields.at(w.Samples.Positions())
	for l := range levels {
		w.bases[l] = newBasis(w.cloud(l), w.values, w.fields.count())
	}
	blurred := textureOf(w.Samples, w.bases[fine].stencils, blurredSlope)
	w.textures = [...][]float32{blurred, blurred, textureOf(w.Sharp, w.bases[fine].stencils, sharpSlope)}
	w.priors = prior.NewSet(w.Examples, 1+w.WarpSize(), ridge, func(warp []float64) []float32 {
		_, coefficients := w.split(WarpOf(warp))
		return coefficients
	})
}

func (w *Warper) basis(l int) *basis {
	w.once.Do(w.prepare)
	return w.bases[l]
}

// split returns the similarity from the template's frame to a warp's, and the coefficients of what is left.
func (w *Warper) split(warp Warp) (group.Transform, []float32) {
	pose := similarity(w.Samples.first(len(warp.Controls)).Positions(), warp.Controls, warp.Mirrored)
	return pose, w.fields.through(movedPoints(warp.Controls, pose.Inverse()))
}

// similarity returns the one of the given hand that takes some points nearest to as many others.
func similarity(from, to [][3]float64, mirrored bool) group.Transform {
	hand := group.Identity()
	if mirrored {
		hand.Linear[0][0] = -1
	}
	var pairs group.Procrustes
	for j, p := range from {
		p = hand.Apply(p)
		pairs.Add(p[:], to[j][:])
	}
	return pairs.Fit(group.Similarity, 3, false).Mul(hand)
}

// A pose that costs up to rival times the best is tried too.
const rival = 1.25

// Fit warps the template roughly onto the scan of an item, in each pose that is nearly as
// likely as the first, and goes on with the one that fits best.
func (w *Warper) Fit(s *Scan, id prior.ID, poses []Pose) *Fit {
	w.once.Do(w.prepare)
	var best *Fit
	belief := w.priors.Without(id)
	for _, pose := range poses {
		if pose.Cost > rival*poses[0].Cost {
			break
		}
		f := w.start(s, pose.Motion, belief)
		if f.pins == nil {
			f.straighten()
		}
		if f.run(coarse, s.Fine); best == nil || f.Cost*math.Sqrt(pose.Cost/poses[0].Cost) < best.Cost {
			best = f
		}
	}
	best.finishRough()
	return best.chase()
}

// Draft returns the template's samples on the scan, with the scan's normal and
// curvature where there is a match, and after them the controls as warped.
func (f *Fit) Draft() Cloud {
	const weight, reach, near = 0.2, 0.12, 0.25 // of the normals and curvature; in position; over all channels
	f.deform(fine)
	draft := weighed(f.moved, weight/levels[fine].normals, 0)
	controls := slices.Clone(draft[:f.fields.count()])
	for i := range draft {
		draft[i][6], draft[i][7] = weight*f.Samples[i][6], weight*f.Samples[i][7]
	}
	f.grid.Sort(weighed(f.scan.Fine.moved(nil, f.motion), weight, weight), reach)
	f.pairs.FindNear(draft, &f.grid)
	weighed(draft, 1/weight, 1/weight)
	target := weighed(f.grid.Points, 1/weight, 1/weight)
	for i := range draft {
		if j, squared := f.pairs.Forward(i); squared < near*near {
			from, to := position(&draft[i]), target[j]
			n := r3.Scale(0.5, r3.Add(normal(&draft[i]), normal(&to)))
			set(to[:], r3.Add(from, r3.Scale(r3.Dot(r3.Sub(position(&to), from), n), n)))
			draft[i] = to
		}
	}
	return slices.Concat(draft, controls)
}

// Marks returns the places on the template that the warp lays on the scan's known landmarks.
func (f *Fit) Marks() (marks [][3]float64) {
	if f.scan.Marks == nil {
		return nil
	}
	m := f.mapOf(f.warpTo(group.Identity()))
	for _, mark := range f.scan.Marks {
		marks = append(marks, m.invert(mark))
	}
	return marks
}

// Next returns the template that follows, given the means of its fits' drafts and of their [Fit.Marks].
func (w *Warper) Next(mean Cloud, marks [][3]float64) Template {
	n := len(w.Samples)
	frame := frameOf(mean[:n].Positions(), 3)
	mean = mean.Moved(frame.Inverse())
	next, m := Template{Samples: mean[:n:n], Sharp: slices.Clone(w.Sharp), Points: slices.Clone(w.Points)}, w.mapOf(Warp{Controls: mean[n:].Positions()})
	for i := range next.Samples {
		// Detail would not survive averaging, so it stays that of the first template.
		p := &next.Samples[i]
		set(p[3:], unit(normal(p)))
		set(next.Sharp[i][:], position(p))
		set(next.Sharp[i][3:], unit(r3.Add(normal(&w.Sharp[i]), r3.Sub(normal(p), normal(&w.Samples[i])))))
	}
	for i, p := range m.points() {
		set(next.Points[i][:], vec(p))
	}
	for _, mark := range marks {
		next.Marks = append(next.Marks, m.apply(mark))
	}
	return next
}
