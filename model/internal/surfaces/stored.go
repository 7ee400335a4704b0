package surfaces

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/internal/prior"
	"github.com/congeal/congeal/internal/surface"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/orient"
	"github.com/congeal/congeal/model/internal/shapes"
)

// The arrays of a surface model; docs/model-file.md describes them. Version 1 has only the first two.
const (
	pointsArray   = "surface_template"
	atlasArray    = "surface_atlas"
	samplesArray  = "surface_samples"
	sharpArray    = "surface_sharp_samples"
	verticesArray = "surface_vertices"
	facesArray    = "surface_faces"
	anchorsArray  = "surface_anchors"
	matchesArray  = "surface_matches"
	usualArray    = "usual_misfit"
	subspaceArray = "subspace_criterion"
)

// mostMatchNumbers, 32 MB of them, hold the matches of 10,000 teeth or 4,000 skulls. Later items are matched anew when needed.
const mostMatchNumbers = 1 << 22

// matchHead numbers come before the warp in a match's row: the item's ID, the misfit, and 1 if it is partial.
const matchHead = 3

func (a match) row(id prior.ID) []float64 {
	row := []float64{id, a.misfit, 0}
	if a.partial {
		row[2] = 1
	}
	return append(row, a.warp.Floats()...)
}

func matchFrom(row []float64) match {
	return match{surface.WarpOf(row[matchHead:]), row[1], row[2] != 0}
}

// examplesAmong returns a template's examples, from the matches of the items that are whole and not in doubt.
func examplesAmong(matches []float64, warpSize int, doubt float64) []float64 {
	var rows []float64
	for row := range slices.Chunk(matches, matchHead+warpSize) {
		if row[1] <= doubt && row[2] == 0 {
			rows = append(append(rows, row[0]), row[matchHead:]...)
		}
	}
	return prior.Choose(rows, 1+warpSize)
}

func cornersOf(faces [][3]int32) []float64 {
	corners := make([]float64, 0, 3*len(faces))
	for _, face := range faces {
		corners = append(corners, float64(face[0]), float64(face[1]), float64(face[2]))
	}
	return corners
}

func facesOf(corners []float64) (faces [][3]int32) {
	for face := range slices.Chunk(corners, 3) {
		faces = append(faces, [3]int32{int32(face[0]), int32(face[1]), int32(face[2])})
	}
	return faces
}

// Detailed reports whether the model has a template apart from its points. Those of version 1 have not.
func Detailed(m *core.Model) bool { return m.Arrays[samplesArray] != nil }

func templateOf(arrays map[string][]float64) surface.Template {
	points := surface.CloudOf(arrays[pointsArray])
	if arrays[samplesArray] == nil {
		return surface.TemplateOf(points)
	}
	return surface.Template{Samples: surface.CloudOf(arrays[samplesArray]), Sharp: surface.CloudOf(arrays[sharpArray]), Points: points}
}

func storeAtlas(m *core.Model, a *surface.Atlas) {
	m.Arrays[atlasArray] = slices.Concat(a.Sketches...).Floats()
	m.StoreFlag(shapes.UprightArray, a.Upright)
}

// parts are a finished model's arrays, ready for use. The costly ones are made when first needed.
type parts struct {
	atlas        *surface.Atlas
	usual        float64
	matches      map[prior.ID][]float64
	warper       func() *surface.Warper
	full, gauged func() Sketcher
}

func partsOf(m *core.Model) *parts {
	return core.Prepared(m, func() *parts {
		t, sketches := templateOf(m.Arrays), slices.Chunk(surface.CloudOf(m.Arrays[atlasArray]), surface.SketchSize)
		p := &parts{
			atlas:   &surface.Atlas{Freedom: orient.Freedom(m), Sketches: slices.Collect(sketches), Upright: m.Flag(shapes.UprightArray)},
			usual:   math.Inf(1),
			matches: map[prior.ID][]float64{},
			warper:  sync.OnceValue(func() *surface.Warper { return surface.NewWarper(t) }),
			full:    sync.OnceValue(func() Sketcher { return NewSketcher(m, math.MaxInt) }),
			gauged:  sync.OnceValue(func() Sketcher { return NewSketcher(m, len(t.Samples)*len(t.Samples)/(2*surface.FewestSamples)) }),
		}
		if !Detailed(m) {
			return p
		}
		p.usual = m.Arrays[usualArray][0]
		for row := range slices.Chunk(m.Arrays[matchesArray], matchHead+t.WarpSize()) {
			p.matches[row[0]] = row
		}
		if m.Flag(subspaceArray) {
			t.Examples = examplesAmong(m.Arrays[matchesArray], t.WarpSize(), m.Arrays[shapes.DoubtArray][0])
		}
		return p
	})
}

func (method) Check(m *core.Model) error {
	n, sketch := m.Mean.Len(), 8*surface.SketchSize
	// holds reports whether an array has from least to most rows of the given width, none far out of the template's frame.
	holds := func(name string, width, least, most int) bool {
		values := m.Arrays[name]
		return len(values)%width == 0 && len(values) >= least*width && len(values)/width <= most &&
			!slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v) > 1e6 })
	}
	switch {
	case m.Mean.Dim != 3 || m.Spatial != 3 || len(m.Faces) == 0 || len(m.Faces) > 8*n || n < minSurfacePoints || n > maxSurfacePoints:
		return errors.New("the mean is not a surface")
	case !holds(pointsArray, 8, n, n):
		return errors.New("the template does not fit the mean")
	case !holds(atlasArray, sketch, 1, 64):
		return errors.New("the exemplars are incomplete")
	case len(m.Arrays[shapes.DoubtArray]) != 1:
		return errors.New("a setting of the surface model is missing")
	case !Detailed(m):
		return nil
	}
	samples, corners, t := len(m.Arrays[samplesArray])/8, m.Arrays[facesArray], templateOf(m.Arrays)
	switch {
	case !holds(samplesArray, 8, surface.FewestSamples, surface.MostSamples) || !holds(sharpArray, 8, samples, samples) || !holds(usualArray, 1, 1, 1):
		return errors.New("the template's samples are incomplete")
	case !holds(anchorsArray, 3, n, n) || !holds(verticesArray, 3, 3, math.MaxInt32) || len(corners) == 0 || len(corners)%3 != 0 ||
		slices.Min(corners) < 0 || slices.Max(corners) >= float64(len(m.Arrays[verticesArray])/3):
		return errors.New("the template's mesh is incomplete")
	case len(m.Arrays[matchesArray])%(matchHead+t.WarpSize()) != 0:
		return errors.New("the items' warps do not fit the template")
	}
	return nil
}
