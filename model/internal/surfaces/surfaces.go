// Package surfaces is the method for meshes, onto which a template is warped.
package surfaces

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/surface"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/orient"
	"github.com/congeal/congeal/model/internal/shapes"
)

// Points of a surface model.
const (
	defaultSurfacePoints = 1024
	minSurfacePoints     = 32
	maxSurfacePoints     = 20000
)

// The arrays of a surface model, in the template's frame. Each point has eight channels.
const (
	templateArray = "surface_template" // N points
	atlasArray    = "surface_atlas"    // a sketch of each exemplar
	mixedArray    = "mixed_hands"      // 1 if mirror images were seen but not allowed for
)

// method warps a template mesh onto meshes, or onto clouds of points scanned from a surface.
type method struct{ core.Defaults }

// New returns the method for surfaces.
func New() core.Method { return method{} }

func (method) States() []any {
	return slices.Concat(orient.States(), shapes.States(), []any{new(scanning), new(posing), new(warping)})
}

func (method) Suits(sample []item.Item, o core.Options) bool {
	if o.Permutes() {
		return false
	}
	return sample[0].Mesh != nil || !slices.ContainsFunc(sample, func(it item.Item) bool {
		return it.Points.Dim != 3 || !mesh.LieOnSurface(core.Positions(it.Points, 3))
	})
}

// MixedHands reports whether some of the surfaces that the model was fitted to, without
// [Options.Mirror], look like mirror images of the others, as left and right bones do.
func MixedHands(m *core.Model) bool { return m.Flag(mixedArray) }

// surfaceOf returns the item's surface as it comes, which is enough to put points on.
func surfaceOf(it item.Item) (*mesh.Mesh, error) {
	switch {
	case it.Mesh != nil:
		return it.Mesh, it.Mesh.Check()
	case it.Points.Dim == 3:
		return mesh.Through(core.Positions(it.Points, 3)), nil
	}
	return nil, fmt.Errorf("a surface model needs meshes or 3-D points, not %s", it.Form())
}

func (method) Plan(f *core.Fit, sample []item.Item) ([]core.Stage, error) {
	o := &f.Options
	if o.Points == 0 {
		o.Points = defaultSurfacePoints
	}
	switch it := sample[0]; {
	case it.Mesh == nil && it.Points.Dim != 3:
		_, err := surfaceOf(it)
		return nil, err
	case o.Permutes():
		return nil, errors.New("a surface is warped, not permuted: it has no exact fit and no choice of solver")
	case o.Points < minSurfacePoints || o.Points > maxSurfacePoints:
		return nil, fmt.Errorf("%d points on a surface: choose %d to %d", o.Points, minSurfacePoints, maxSurfacePoints)
	}
	f.Model.Spatial, f.Chunk = 3, min(f.Chunk, 32)
	return append([]core.Stage{&scanning{}, &posing{}, &warping{}}, shapes.Ending()...), core.CheckKnownLandmarks(f, 3)
}

func (method) Project(_ context.Context, m *core.Model, it item.Item) (core.Fitted, error) {
	skin, err := surfaceOf(it)
	if err != nil {
		return core.Fitted{}, err
	}
	scan := surface.ScanMesh(skin.Cleaned(), m.Seed)
	if scan == nil {
		return core.Fitted{Status: item.Blank}, nil
	}
	warper := warperOf(m)
	warp := warper.Choose(scan, atlasOf(m).Place(scan))
	closed := warp.Finish()
	f := landOn(skin, warper, closed, scan.Frame.Mul(warp.Motion.Inverse()))
	return shapes.Finish(m, f, warp.Cost), nil
}

// landOn returns the points that a warp found, exactly on the surface, to which pose takes the template's frame.
func landOn(skin *mesh.Mesh, warper *surface.Warper, closed surface.Cloud, pose group.Transform) core.Fitted {
	hovering := (&mesh.Mesh{Vertices: closed.Positions()}).Moved(pose)
	return core.Fitted{Status: item.OK, Pose: pose, Points: core.BagOf(warper.Land(hovering.Vertices, skin))}
}

func (method) Draw(m *core.Model, tuples bag.Bag) item.Item {
	return item.Item{Mesh: meshOver(m, tuples)}
}

func meshOver(m *core.Model, tuples bag.Bag) *mesh.Mesh {
	return &mesh.Mesh{Vertices: core.Positions(tuples, 3), Faces: m.Faces}
}

// Carry keeps each landmark's place in its face of the model, and then drops it on the item's own surface.
func (method) Carry(m *core.Model, from core.Fitted, landmarks bag.Bag) core.Placer {
	source := meshOver(m, from.Aligned)
	locator, marks := source.Locator(), core.Positions(landmarks.Moved(from.Pose.Inverse(), 3), 3)
	spots, offsets := make([]mesh.Spot, len(marks)), make([][3]float64, len(marks))
	for l, mark := range marks {
		spots[l], _ = locator.Closest(mark)
		for d, v := range source.At(spots[l]) {
			offsets[l][d] = mark[d] - v
		}
	}
	return func(it item.Item, to core.Fitted) bag.Bag {
		skin, _ := surfaceOf(it) // it was projected already
		target, locator, placed := meshOver(m, to.Aligned), skin.Locator(), make([][3]float64, len(spots))
		for l, spot := range spots {
			nearest, _ := locator.Closest(to.Pose.Apply(group.Shift(offsets[l][:]...).Apply(target.At(spot))))
			placed[l] = skin.At(nearest)
		}
		return core.BagOf(placed)
	}
}

func storeAtlas(m *core.Model, a *surface.Atlas) {
	m.Arrays[atlasArray] = slices.Concat(a.Sketches...).Floats()
	m.StoreFlag(shapes.UprightArray, a.Upright)
}

func atlasOf(m *core.Model) *surface.Atlas {
	sketches := slices.Chunk(surface.CloudOf(m.Arrays[atlasArray]), surface.SketchSize)
	return &surface.Atlas{Freedom: orient.Freedom(m), Sketches: slices.Collect(sketches), Upright: m.Flag(shapes.UprightArray)}
}

func warperOf(m *core.Model) *surface.Warper {
	return core.Prepared(m, func() *surface.Warper {
		faces := m.Faces
		if m.Flag(shapes.TurnedArray) {
			faces = (&mesh.Mesh{Faces: faces}).TurnedOver().Faces
		}
		return surface.NewWarper(surface.Template{Points: surface.CloudOf(m.Arrays[templateArray]), Faces: faces})
	})
}

func (method) Check(m *core.Model) error {
	template, atlas, sketch := m.Arrays[templateArray], m.Arrays[atlasArray], 8*surface.SketchSize
	wild := func(v float64) bool { return math.Abs(v) > 1e6 }
	switch n := m.Mean.Len(); {
	case m.Mean.Dim != 3 || m.Spatial != 3 || len(m.Faces) == 0 || len(m.Faces) > 8*n || n < minSurfacePoints || n > maxSurfacePoints:
		return errors.New("the mean is not a surface")
	case len(template) != 8*n || slices.ContainsFunc(template, wild):
		return errors.New("the template does not fit the mean")
	case len(atlas) == 0 || len(atlas)%sketch != 0 || len(atlas) > 64*sketch || slices.ContainsFunc(atlas, wild):
		return errors.New("the exemplars are incomplete")
	case len(m.Arrays[shapes.DoubtArray]) != 1:
		return errors.New("a setting of the surface model is missing")
	}
	return nil
}

func (method) Gauge(m *core.Model, it item.Item, f core.Fitted) (func(shape bag.Bag) float64, error) {
	skin, err := surfaceOf(it)
	if err != nil {
		return nil, err
	}
	skin = skin.Cleaned().Moved(f.Pose.Inverse())
	spots := skin.Sample(shapes.GaugePoints, m.Seed)
	if len(spots) == 0 {
		return nil, core.ErrChanged
	}
	toItem := skin.Locator()
	return func(shape bag.Bag) float64 {
		drawn := meshOver(m, shape)
		return (meanDistance(skin, spots, drawn.Locator()) + meanDistance(drawn, drawn.Sample(shapes.GaugePoints, m.Seed), toItem)) / 2
	}, nil
}

func meanDistance(from *mesh.Mesh, spots []mesh.Spot, to *mesh.Locator) (mean float64) {
	for _, spot := range spots {
		_, distance := to.Closest(from.At(spot))
		mean += distance / float64(len(spots))
	}
	return mean
}
