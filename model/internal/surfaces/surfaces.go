// Package surfaces is the method for meshes, onto which a template is warped.
package surfaces

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/prior"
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

// surfaceOf returns the item's surface, cleaned, and the ID of what came.
func surfaceOf(it item.Item) (*mesh.Mesh, prior.ID, error) {
	switch {
	case it.Mesh != nil:
		if err := it.Mesh.Check(); err != nil {
			return nil, 0, err
		}
		return it.Mesh.Localised().Cleaned(), prior.Identify(func(yield func(float64) bool) {
			for _, p := range it.Mesh.Vertices {
				_, _, _ = yield(p[0]), yield(p[1]), yield(p[2])
			}
			for _, f := range it.Mesh.Faces {
				yield(float64(f[0]) + 0x1p17*float64(f[1]) + 0x1p34*float64(f[2]))
			}
		}), nil
	case it.Points.Dim == 3:
		return mesh.Through(core.Positions(it.Points, 3)).Cleaned(), prior.Identify(slices.Values(it.Points.Data)), nil
	}
	return nil, 0, fmt.Errorf("a surface model needs meshes or 3-D points, not %s", it.Form())
}

func (method) Plan(f *core.Fit, sample []item.Item) ([]core.Stage, error) {
	o := &f.Options
	if o.Points == 0 {
		o.Points = defaultSurfacePoints
	}
	switch it := sample[0]; {
	case it.Mesh == nil && it.Points.Dim != 3:
		_, _, err := surfaceOf(it)
		return nil, err
	case o.Permutes():
		return nil, errors.New("a surface is warped, not permuted: it has no exact fit and no choice of solver")
	case o.Points < minSurfacePoints || o.Points > maxSurfacePoints:
		return nil, fmt.Errorf("%d points on a surface: choose %d to %d", o.Points, minSurfacePoints, maxSurfacePoints)
	}
	f.Model.Spatial, f.Chunk = 3, min(f.Chunk, 32)
	return append([]core.Stage{&scanning{}, &posing{}, &warping{}}, shapes.Ending()...), core.CheckKnownLandmarks(f, 3)
}

// A match is how a template lies on one item.
type match struct {
	warp    surface.Warp
	misfit  float64
	partial bool
}

// matchOf refines a rough fit on the mesh that was scanned.
func matchOf(fit *surface.Fit, skin *mesh.Mesh) match {
	fit.Refine(skin)
	return match{fit.Warp(), fit.Cost, fit.Partial()}
}

// fitted returns the points that a match puts on the mesh.
func (a match) fitted(warper *surface.Warper, skin *mesh.Mesh) core.Fitted {
	layout := warper.Lay(a.warp, skin, a.partial)
	points, missing := layout.OwnPoints()
	if !a.partial {
		missing = nil
	}
	return core.Fitted{Status: item.OK, Pose: layout.Pose(), Points: core.BagOf(points), Missing: missing, Error: a.misfit}
}

// find returns an item's surface, or nil if it has no area, and its match. Those of the items that made the model are stored.
func find(m *core.Model, it item.Item) (*mesh.Mesh, match, error) {
	skin, id, err := surfaceOf(it)
	if err != nil || len(skin.Faces) == 0 {
		return nil, match{}, err
	}
	p := partsOf(m)
	if known, ok := p.matches[id]; ok {
		return skin, matchFrom(known), nil
	}
	scan := surface.ScanMesh(skin, m.Seed)
	if scan == nil {
		return nil, match{}, nil
	}
	return skin, matchOf(p.warper().Fit(scan, id, p.atlas.Place(scan)).OrPart(p.atlas.Freedom, p.usual), skin), nil
}

func (method) Project(_ context.Context, m *core.Model, it item.Item) (core.Fitted, error) {
	skin, found, err := find(m, it)
	if skin == nil {
		return core.Fitted{Status: item.Blank}, err
	}
	return shapes.Finish(m, found.fitted(partsOf(m).warper(), skin), found.misfit), nil
}

// A target carries landmarks by the warps themselves, so the number of the model's points plays no part.
type target struct {
	status item.Status
	layout *surface.Layout
	warp   surface.Warp
}

// Target implements [core.Carrier].
func (method) Target(m *core.Model, it item.Item) (core.Target, error) {
	skin, found, err := find(m, it)
	if skin == nil {
		return target{status: item.Blank}, err
	}
	return target{shapes.StatusOf(m, found.misfit, found.partial), partsOf(m).warper().Lay(found.warp, skin, found.partial), found.warp}, nil
}

func (t target) Status() item.Status { return t.status }

func (t target) Tuples() bag.Bag { return core.BagOf(t.warp.Controls) }

func (t target) Carry(landmarks bag.Bag) func(core.Target) (bag.Bag, []bool) {
	home := t.layout.Home(core.Positions(landmarks, 3))
	return func(to core.Target) (bag.Bag, []bool) {
		placed, missing := to.(target).layout.Place(home)
		return core.BagOf(placed), missing
	}
}

func (t target) Settle(landmark []float64) {
	nearest := t.layout.Nearest([3]float64(landmark))
	copy(landmark, nearest[:])
}
