package model

import (
	"errors"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/internal/simd"
)

// The arrays of a photo or clip model, described in docs/photos.md.
const (
	photoGrid   = "photo_grid"
	photoUnits  = "photo_units"
	photoRegion = "photo_region"
	photoStarts = "photo_starts"
	photoNoise  = "photo_noise"
)

// storedRegions gives the regions their numbers in a model file.
var storedRegions = []Region{WholeRegion, AlphaRegion, ThresholdRegion, SkinRegion}

// An easel relates the grid on which package flow works to a model's tuples and images.
type easel struct {
	flow.Shape
	Canvas    Canvas
	Length    int     // frames in a drawn clip
	Pixel     float64 // distance between nodes in the common frame
	Left, Top float64 // where the first node is
	// A value v of the images is (v - Offset)/Spread on a sheet, and Weight times that in a tuple.
	Offset, Spread, Weight float64

	Region    Region
	Threshold float64
	// The usual region has its centroid at (X, Y), and this root mean square radius.
	X, Y, Radius float64
}

func (e *easel) store(m *Model) {
	if m.Arrays == nil {
		m.Arrays = map[string][]float64{}
	}
	m.Canvas, m.Spatial = e.Canvas, 2
	m.Arrays[photoGrid] = []float64{float64(e.W), float64(e.H), float64(e.Frames), float64(e.Length), e.Pixel, e.Left, e.Top}
	m.Arrays[photoUnits] = []float64{e.Offset, e.Spread, e.Weight}
	m.Arrays[photoRegion] = []float64{float64(slices.Index(storedRegions, e.Region)), e.Threshold, e.X, e.Y, e.Radius}
}

func easelOf(m *Model) *easel {
	grid, units, region := m.Arrays[photoGrid], m.Arrays[photoUnits], m.Arrays[photoRegion]
	e := &easel{
		W: int(grid[0]), H: int(grid[1]), Frames: int(grid[2]), Channels: colourCount(m.Canvas.Layout),
		Canvas: m.Canvas, Length: int(grid[3]), Pixel: grid[4], Left: grid[5], Top: grid[6],
		Offset: units[0], Spread: units[1], Weight: units[2],
		Region: storedRegions[int(region[0])], Threshold: region[1], X: region[2], Y: region[3], Radius: region[4],
	}
	if e.Region != WholeRegion {
		e.Channels++
	}
	return e
}

func (photos) check(m *Model) error {
	grid, units, region := m.Arrays[photoGrid], m.Arrays[photoUnits], m.Arrays[photoRegion]
	within := func(v, lo, hi float64) bool { return v >= lo && v <= hi }
	if len(grid) != 7 || len(units) != 3 || len(region) != 5 || !within(region[0], 0, float64(len(storedRegions)-1)) ||
		!within(grid[0], leastSide, MaxPoints) || !within(grid[1], leastSide, MaxPoints) ||
		!within(grid[2], 1, clipKeys) || !within(grid[3], grid[2], maxClipLength) || !within(grid[4], 1e-3, limit.Side) ||
		!within(grid[5], -limit.Side, limit.Side) || !within(grid[6], -limit.Side, limit.Side) || units[1] <= 0 || units[2] <= 0 {
		return errors.New("the grid of the photographs is missing or impossible")
	}
	e, c := easelOf(m), m.Canvas
	if colourCount(c.Layout) < 1 || c.RGB && colourCount(c.Layout) < 3 || c.Alpha != (e.Region == AlphaRegion) || c.W < 1 || c.H < 1 ||
		e.Region != WholeRegion && e.Radius <= 0 || (e.Frames > 1) != (m.Kind == Clip) || m.Spatial != 2 ||
		m.Mean.Len() != e.nodes() || m.Mean.Dim != e.dim() || len(m.Arrays[photoNoise]) != e.nodes() ||
		len(m.Arrays[photoStarts])%max(m.Rank(), 1) != 0 {
		return errors.New("the grid of the photographs does not fit the rest of the model")
	}
	return limit.Image(c.W, c.H, e.Length*c.Channels*c.Type.Size())
}

// WorkingSize returns the size of the grid on which a model of photographs or clips
// works, and 0, 0 for other kinds. Its tuples run along the rows of that grid.
func (m *Model) WorkingSize() (w, h int) {
	if _, ok := methods[m.Kind].(photos); !ok {
		return 0, 0
	}
	e := easelOf(m)
	return e.W, e.H
}

func (e *easel) nodes() int { return e.W * e.H * e.Frames }

func (e *easel) colours() int { return colourCount(e.Canvas.Layout) }

// dim returns the length of a tuple: x, y, the channels and, in a clip, time.
func (e *easel) dim() int { return 2 + e.Channels + min(e.Frames-1, 1) }

// frame maps the grid to the common frame.
func (e *easel) frame() group.Transform { return group.Planar(e.Pixel, 0, e.Left, 0, e.Pixel, e.Top) }

// rest returns where node i of a sheet lies in the common frame before it moves, and
// the size of a sheet's unit in a tuple, for coordinate d.
func (e *easel) rest(i, d int) (origin, unit float64) {
	switch d {
	case 0:
		return e.Left + e.Pixel*float64(i%e.W), e.Pixel
	case 1:
		return e.Top + e.Pixel*float64(i/e.W), e.Pixel
	}
	return 0, e.Weight
}

// tuples returns a vector as a bag in the common frame, for a base of 1. A base of 0
// takes a difference of vectors to the difference of their bags.
func (e *easel) tuples(vector []float32, base float64) bag.Bag {
	tuples, n := bag.New(e.nodes(), e.dim()), e.W*e.H
	for f := range e.Frames {
		sheet, rows := e.Sheet(vector, f), tuples.Data[f*n*tuples.Dim:]
		for d := range sheet.Len() {
			for i, v := range sheet.Pix(d) {
				origin, unit := e.rest(i, d)
				rows[i*tuples.Dim+d] = base*origin + unit*float64(v)
			}
		}
		for i := 0; i < n && e.Frames > 1; i++ {
			rows[(i+1)*tuples.Dim-1] = e.Weight * float64(e.Times(vector)[f])
		}
	}
	return tuples
}

// vector undoes [easel.tuples].
func (e *easel) vector(tuples []float64, base float64) []float32 {
	vector, n, dim := make([]float32, e.Len()), e.W*e.H, e.dim()
	for f := range e.Frames {
		sheet, rows := e.Sheet(vector, f), tuples[f*n*dim:]
		for d := range sheet.Len() {
			pix := sheet.Pix(d)
			for i := range pix {
				origin, unit := e.rest(i, d)
				pix[i] = float32((rows[i*dim+d] - base*origin) / unit)
			}
		}
		if e.Frames > 1 {
			e.Times(vector)[f] = float32(rows[dim-1] / e.Weight)
		}
	}
	return vector
}

// basis returns the model on the grid. Its scores are in deviations.
func (e *easel) basis(m *Model) *flow.Basis {
	b := &flow.Basis{Shape: e.Shape, Rows: slices.Grow(e.vector(m.Mean.Data, 1), m.Rank()*e.Len())}
	for k := range m.Rank() {
		b.Rows = append(b.Rows, e.vector(m.Mode(k), 0)...)
		simd.Scale(b.Row(k+1), float32(m.Deviation(k)))
	}
	return b
}

// scaleScores returns scores times a power of their modes' deviations.
func (m *Model) scaleScores(scores []float64, power float64) []float64 {
	scaled := make([]float64, len(scores))
	for k, score := range scores {
		scaled[k] = score * math.Pow(m.Deviation(k), power)
	}
	return scaled
}
