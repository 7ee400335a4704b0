package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/register"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
)

func init() { methods[Surface] = surfaceMethod{} }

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
	turnedArray   = "mirrored_frame"   // 1 if the common frame is a mirror image of the template's
	mixedArray    = "mixed_hands"      // 1 if mirror images were seen but not allowed for
	uprightArray  = "upright"          // 1 if the items came in a common orientation
)

// surfaceMethod warps a template mesh onto meshes, or onto clouds of points scanned from a surface.
type surfaceMethod struct{}

func (surfaceMethod) suits(sample []item.Item) bool {
	return sample[0].Mesh != nil || !slices.ContainsFunc(sample, func(it item.Item) bool {
		return it.Points.Dim != 3 || !mesh.LieOnSurface(positions(it.Points, 3))
	})
}

// MixedHands reports whether some of the surfaces that the model was fitted to, without
// [Options.Mirror], look like mirror images of the others, as left and right bones do.
func (m *Model) MixedHands() bool { return m.flag(mixedArray) }

// surfaceOf returns the item's surface as it comes, which is enough to put points on.
func surfaceOf(it item.Item) (*mesh.Mesh, error) {
	switch {
	case it.Mesh != nil:
		return it.Mesh, it.Mesh.Check()
	case it.Points.Dim == 3:
		return mesh.Through(positions(it.Points, 3)), nil
	}
	return nil, fmt.Errorf("a surface model needs meshes or 3-D points, not %s", it.Form())
}

func (surfaceMethod) plan(f *fit, sample []item.Item) ([]stage, error) {
	o := &f.Options
	if o.Points == 0 {
		o.Points = defaultSurfacePoints
	}
	switch it := sample[0]; {
	case it.Mesh == nil && it.Points.Dim != 3:
		_, err := surfaceOf(it)
		return nil, err
	case o.Exact || o.Solver != Auction:
		return nil, errors.New("a surface is warped, not permuted: it has no exact fit and no choice of solver")
	case o.Points < minSurfacePoints || o.Points > maxSurfacePoints:
		return nil, fmt.Errorf("%d points on a surface: choose %d to %d", o.Points, minSurfacePoints, maxSurfacePoints)
	}
	f.Model.Spatial, f.Chunk = 3, min(f.Chunk, 32)
	return append([]stage{&scanning{}, &poseSearch{}}, shapeEnding()...), checkKnownLandmarks(f, 3)
}

func (surfaceMethod) project(_ context.Context, m *Model, it item.Item) (Fitted, error) {
	surface, err := surfaceOf(it)
	if err != nil {
		return Fitted{}, err
	}
	scan := register.ScanMesh(surface.Cleaned(), m.Seed)
	if scan == nil {
		return Fitted{Status: item.Blank}, nil
	}
	warper := m.warper()
	warp := warper.Choose(scan, m.atlas().Place(scan))
	closed := warp.Finish()
	f := landOn(surface, warper, closed, scan.Frame.Mul(warp.Motion.Inverse()))
	return m.finishShape(f, warp.Cost), nil
}

// landOn returns the points that a warp found, exactly on the surface, to which pose takes the template's frame.
func landOn(surface *mesh.Mesh, warper *register.Warper, closed register.Cloud, pose group.Transform) Fitted {
	hovering := (&mesh.Mesh{Vertices: closed.Positions()}).Moved(pose)
	return Fitted{Status: item.OK, Pose: pose, Points: bagOf(warper.Land(hovering.Vertices, surface))}
}

func (surfaceMethod) draw(m *Model, tuples bag.Bag) item.Item {
	return item.Item{Mesh: m.meshOver(tuples)}
}

func (m *Model) meshOver(tuples bag.Bag) *mesh.Mesh {
	return &mesh.Mesh{Vertices: positions(tuples, 3), Faces: m.Faces}
}

// carry keeps each landmark's place in its face of the model, and then drops it on the item's own surface.
func (surfaceMethod) carry(m *Model, from Fitted, landmarks bag.Bag) placer {
	source := m.meshOver(from.Aligned)
	locator, marks := source.Locator(), positions(landmarks.Moved(from.Pose.Inverse(), 3), 3)
	spots, offsets := make([]mesh.Spot, len(marks)), make([][3]float64, len(marks))
	for l, mark := range marks {
		spots[l], _ = locator.Closest(mark)
		for d, v := range source.At(spots[l]) {
			offsets[l][d] = mark[d] - v
		}
	}
	return func(it item.Item, to Fitted) bag.Bag {
		surface, _ := surfaceOf(it) // it was projected already
		target, locator, placed := m.meshOver(to.Aligned), surface.Locator(), make([][3]float64, len(spots))
		for l, spot := range spots {
			nearest, _ := locator.Closest(to.Pose.Apply(group.Shift(offsets[l][:]...).Apply(target.At(spot))))
			placed[l] = surface.At(nearest)
		}
		return bagOf(placed)
	}
}

func (m *Model) storeAtlas(a *register.Atlas) {
	m.store(atlasArray, slices.Concat(a.Sketches...).Floats())
	m.storeFlag(uprightArray, a.Upright)
}

func (m *Model) atlas() *register.Atlas {
	sketches := slices.Chunk(register.CloudOf(m.Arrays[atlasArray]), register.SketchSize)
	return &register.Atlas{Freedom: m.freedom(), Sketches: slices.Collect(sketches), Upright: m.flag(uprightArray)}
}

func (m *Model) warper() *register.Warper {
	return prepared(m, func() *register.Warper {
		faces := m.Faces
		if m.flag(turnedArray) {
			faces = (&mesh.Mesh{Faces: faces}).TurnedOver().Faces
		}
		return register.NewWarper(register.Template{Points: register.CloudOf(m.Arrays[templateArray]), Faces: faces})
	})
}

func (surfaceMethod) check(m *Model) error {
	template, atlas, sketch := m.Arrays[templateArray], m.Arrays[atlasArray], 8*register.SketchSize
	wild := func(v float64) bool { return math.Abs(v) > 1e6 }
	switch n := m.Mean.Len(); {
	case m.Mean.Dim != 3 || m.Spatial != 3 || len(m.Faces) == 0 || len(m.Faces) > 8*n || n < minSurfacePoints || n > maxSurfacePoints:
		return errors.New("the mean is not a surface")
	case len(template) != 8*n || slices.ContainsFunc(template, wild):
		return errors.New("the template does not fit the mean")
	case len(atlas) == 0 || len(atlas)%sketch != 0 || len(atlas) > 64*sketch || slices.ContainsFunc(atlas, wild):
		return errors.New("the exemplars are incomplete")
	case len(m.Arrays[doubtArray]) != 1:
		return errors.New("a setting of the surface model is missing")
	}
	return nil
}
