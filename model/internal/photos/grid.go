package photos

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// The arrays of a photo or clip model, described in docs/photos.md.
const (
	photoGrid     = "photo_grid"
	photoUnits    = "photo_units"
	photoRegion   = "photo_region"
	photoStarts   = "photo_starts"
	photoNoise    = "photo_noise"
	photoTemplate = "photo_template"
	photoObject   = "photo_object"
	// photoNoObject is set if most items have no sure pose. Then none is ok, and all shape the model.
	photoNoObject = "photo_no_object"
)

// storedRegions gives the regions their numbers in a model file.
var storedRegions = []core.Region{core.WholeRegion, core.AlphaRegion, core.ThresholdRegion, core.SkinRegion}

// A grid relates the grid on which package flow works to a model's tuples and images.
type grid struct {
	flow.Shape
	Canvas    core.Canvas
	Length    int     // frames in a drawn clip
	Pixel     float64 // distance between nodes in the common frame
	Left, Top float64 // where the first node is
	// A value v of the images is (v - Offset)/Spread on a sheet, and Weight times that in a tuple.
	Offset, Spread, Weight float64

	Region    core.Region
	Threshold float64
	// The usual region has its centroid at (X, Y), and this root mean square radius.
	X, Y, Radius float64

	object flow.Stack // see [flow.Basis.Object]
}

func (g *grid) store(m *core.Model) {
	m.Canvas, m.Spatial = g.Canvas, 2
	m.Arrays[photoGrid] = []float64{float64(g.W), float64(g.H), float64(g.Frames), float64(g.Length), g.Pixel, g.Left, g.Top}
	m.Arrays[photoUnits] = []float64{g.Offset, g.Spread, g.Weight}
	m.Arrays[photoRegion] = []float64{float64(slices.Index(storedRegions, g.Region)), g.Threshold, g.X, g.Y, g.Radius}
}

func gridOf(m *core.Model) *grid {
	stored, units, region := m.Arrays[photoGrid], m.Arrays[photoUnits], m.Arrays[photoRegion]
	g := &grid{
		W: int(stored[0]), H: int(stored[1]), Frames: int(stored[2]), Channels: pictures.ColourCount(m.Canvas.Layout),
		Canvas: m.Canvas, Length: int(stored[3]), Pixel: stored[4], Left: stored[5], Top: stored[6],
		Offset: units[0], Spread: units[1], Weight: units[2],
		Region: storedRegions[int(region[0])], Threshold: region[1], X: region[2], Y: region[3], Radius: region[4],
	}
	if g.Region != core.WholeRegion {
		g.Channels++
	}
	if object := m.Arrays[photoObject]; len(object) > 0 {
		g.object = flow.Stack{W: g.W, H: g.H, Data: flow.Single(object)}
	}
	return g
}

func (p method) Check(m *core.Model) error {
	stored, units, region := m.Arrays[photoGrid], m.Arrays[photoUnits], m.Arrays[photoRegion]
	within := func(v, lo, hi float64) bool { return v >= lo && v <= hi }
	if len(stored) != 7 || len(units) != 3 || len(region) != 5 || !within(region[0], 0, float64(len(storedRegions)-1)) ||
		!within(stored[0], core.LeastSide, core.MaxPoints) || !within(stored[1], core.LeastSide, core.MaxPoints) ||
		!within(stored[2], 1, clipKeys) || !within(stored[3], stored[2], maxClipLength) || !within(stored[4], 1e-3, limit.Side) ||
		!within(stored[5], -limit.Side, limit.Side) || !within(stored[6], -limit.Side, limit.Side) || units[1] <= 0 || units[2] <= 0 {
		return errors.New("the grid of the photographs is missing or impossible")
	}
	g, c := gridOf(m), m.Canvas
	if pictures.ColourCount(c.Layout) < 1 || c.RGB && pictures.ColourCount(c.Layout) < 3 || c.Alpha != (g.Region == core.AlphaRegion) || c.W < 1 || c.H < 1 ||
		g.Region != core.WholeRegion && g.Radius <= 0 || (g.Frames > 1) != p.clips || m.Spatial != 2 ||
		m.Mean.Len() != g.nodes() || m.Mean.Dim != g.dim() || len(m.Arrays[photoNoise]) != g.nodes() ||
		len(m.Arrays[photoStarts])%max(m.Rank(), 1) != 0 {
		return errors.New("the grid of the photographs does not fit the rest of the model")
	}
	object, template := m.Arrays[photoObject], m.Arrays[photoTemplate]
	if len(object) > 0 && (len(object) != g.W*g.H || floats.Min(object) < 0) ||
		len(template) > 0 && len(template) != storedHabits+2*raster.NewExtent(g.W, g.H, 1).Level(g.posingLevel()).Len() {
		return errors.New("the template or the object of the photographs does not fit their grid")
	}
	return limit.Image(c.W, c.H, g.Length*c.Channels*c.Type.Size())
}

func (g *grid) nodes() int { return g.W * g.H * g.Frames }

func (g *grid) colours() int { return pictures.ColourCount(g.Canvas.Layout) }

// dim returns the length of a tuple: x, y, the channels and, in a clip, time.
func (g *grid) dim() int { return 2 + g.Channels + min(g.Frames-1, 1) }

// frame maps the grid to the common frame.
func (g *grid) frame() group.Transform { return group.Planar(g.Pixel, 0, g.Left, 0, g.Pixel, g.Top) }

// rest returns where coordinate d of the first node lies in a tuple before it moves, how that
// changes with the node's column and row, and the size in a tuple of a sheet's unit.
func (g *grid) rest(d int, base float64) (first, across, down, unit float64) {
	switch d {
	case 0:
		return base * g.Left, base * g.Pixel, 0, g.Pixel
	case 1:
		return base * g.Top, 0, base * g.Pixel, g.Pixel
	}
	return 0, 0, 0, g.Weight
}

// tuples returns a vector as a bag in the common frame, for a base of 1. A base of 0
// takes a difference of vectors to the difference of their bags.
func (g *grid) tuples(vector []float32, base float64) bag.Bag {
	tuples, n := bag.New(g.nodes(), g.dim()), g.W*g.H
	for f := range g.Frames {
		sheet, rows := g.Sheet(vector, f), tuples.Data[f*n*tuples.Dim:]
		for d := range sheet.Len() {
			first, across, down, unit := g.rest(d, base)
			for y := range g.H {
				for x, v := range sheet.Pix(d)[y*g.W:][:g.W] {
					rows[(y*g.W+x)*tuples.Dim+d] = first + across*float64(x) + down*float64(y) + unit*float64(v)
				}
			}
		}
		for i := 0; i < n && g.Frames > 1; i++ {
			rows[(i+1)*tuples.Dim-1] = g.Weight * float64(g.Times(vector)[f])
		}
	}
	return tuples
}

// vector undoes [grid.tuples].
func (g *grid) vector(tuples []float64, base float64) []float32 {
	vector, n, dim := make([]float32, g.Len()), g.W*g.H, g.dim()
	for f := range g.Frames {
		sheet, rows := g.Sheet(vector, f), tuples[f*n*dim:]
		for d := range sheet.Len() {
			first, across, down, unit := g.rest(d, base)
			for y := range g.H {
				pix := sheet.Pix(d)[y*g.W:][:g.W]
				for x := range pix {
					pix[x] = float32((rows[(y*g.W+x)*dim+d] - (first + across*float64(x) + down*float64(y))) / unit)
				}
			}
		}
		if g.Frames > 1 {
			g.Times(vector)[f] = float32(rows[dim-1] / g.Weight)
		}
	}
	return vector
}

// basis returns the model on the grid. Its scores are in deviations.
func (g *grid) basis(m *core.Model) *flow.Basis {
	b := &flow.Basis{Shape: g.Shape, Object: g.object, Rows: slices.Grow(g.vector(m.Mean.Data, 1), m.Rank()*g.Len())}
	for k := range m.Rank() {
		b.Rows = append(b.Rows, g.vector(m.Mode(k), 0)...)
		simd.Scale(b.Row(k+1), float32(m.Deviation(k)))
	}
	return b
}

// scaleScores returns scores times a power of their modes' deviations.
func scaleScores(m *core.Model, scores []float64, power float64) []float64 {
	scaled := make([]float64, len(scores))
	for k, score := range scores {
		scaled[k] = score * math.Pow(m.Deviation(k), power)
	}
	return scaled
}

func (method) WorkingSize(m *core.Model) (w, h int) {
	g := gridOf(m)
	return g.W, g.H
}
