package align

import (
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
	"github.com/congeal/congeal/rounds"
	"github.com/congeal/congeal/warp"
)

// An average makes the mean images, before and after, at full size and in the items' own units.
type average struct {
	Frame         raster.Geometry
	Interpolation raster.Interpolation
	// Toned brings each item to a typical one's range first. Scans of different subjects have no common unit,
	// and the brightest would outweigh the rest.
	Toned         bool
	Before, After []*raster.Grid

	// For the rounds that next and reduce run: the chunks that have been added, their sum, and whether this is the second of two passes.
	Done          int
	Sums          rounds.Sum
	Staged, Again bool
}

// averagedCells bounds the cells of the chunks' sums that are made at once, each of which takes 16 bytes a cell.
const averagedCells = 1 << 24

// next returns the chunks to add next, out of count. For very large items those are only a few.
func (a *average) next(count int) []int {
	chunks := make([]int, min(max(averagedCells/extentOf(a.Frame).Len(), 1), count-a.Done))
	for k := range chunks {
		chunks[k] = a.Done + k
	}
	return chunks
}

// reduce takes the sum over those chunks, and reports whether the means are made. If Staged, they are made one after the other.
func (a *average) reduce(total *rounds.Sum, count int) bool {
	a.Done += len(a.next(count))
	if a.Sums.Add(total); a.Done < count {
		return false
	}
	a.finish(&a.Sums)
	a.Done, a.Sums, a.Again = 0, rounds.Sum{}, a.After == nil
	return !a.Again
}

// makes reports whether this pass makes the mean before (0) or after (1).
func (a *average) makes(when int) bool { return !a.Staged || a.Again == (when == 1) }

func (e *estimator) newAverage() average {
	if e.Options.Model == register.Uniform {
		return average{Frame: e.Common, Interpolation: raster.Cubic}
	}
	return average{Frame: e.Common, Interpolation: raster.Spline, Toned: e.Options.Varied && e.Source.Volumes, Staged: extentOf(e.Common).Len() > averagedCells/2}
}

var averageStorage = sync.Pool{New: func() any { return new([2]*raster.Grid) }}

// add adds an item's channels: three for colour, and otherwise the one that was aligned.
func (a *average) add(s *source, m *raster.Image, pose warp.Transform, l look, sum *rounds.Sum) {
	channels, kind := []int{max(s.Channel, 0)}, "gray"
	if m.RGB && s.Channel == brightness {
		channels, kind = []int{0, 1, 2}, "colour"
	}
	storage, own, unmoved := averageStorage.Get().(*[2]*raster.Grid), s.geometry(m), group.Identity()
	defer averageStorage.Put(storage)
	storage[0], storage[1] = raster.ReuseGrid(storage[0], extentOf(own)), raster.ReuseGrid(storage[1], extentOf(a.Frame))
	if s.Volumes {
		unmoved = between(a.Frame, own)
	}
	tone := simd.Tone{Gain: 1}
	if a.Toned {
		tone = simd.Tone{Gain: l.Gain, Offset: l.Offset}
		sum.Count("toned", 1)
		sum.Count("log gain", math.Log(float64(l.Gain)))
		sum.Count("toned offset", float64(l.Offset*l.Gain))
	}
	n, ones := storage[1].Len(), slices.Repeat([]float32{1}, a.Frame.W)
	for k, c := range channels {
		s.read(storage[0], m, c)
		for when, t := range []warp.Transform{{Matrix: unmoved}, pose} {
			if !a.makes(when) {
				continue
			}
			moved := storage[0]
			if when == 1 || own != a.Frame {
				moved = storage[1]
				raster.ResampleGrid(moved, storage[0], t, a.Interpolation, nan)
			}
			sums := sum.Plane(averageKey(kind, when, k), 2*n)
			simd.Accumulate(sums, sums[n:], moved.Pix, ones, tone)
		}
	}
}

func averageKey(kind string, when, plane int) string { return kind + strconv.Itoa(3*when+plane) }

// finish divides the sums. Among colour items, a grey one counts in all three channels.
func (a *average) finish(total *rounds.Sum) {
	e, channels := extentOf(a.Frame), 1
	if total.Planes[averageKey("colour", 0, 0)] != nil || total.Planes[averageKey("colour", 1, 0)] != nil {
		channels = 3
	}
	count := max(total.Number("toned"), 1)
	gain, offset := float32(math.Exp(total.Number("log gain")/count)), float32(total.Number("toned offset")/count)
	for when, means := range []*[]*raster.Grid{&a.Before, &a.After} {
		for k := 0; k < channels && a.makes(when); k++ {
			sums := total.Plane(averageKey("gray", when, 0), 2*e.Len())
			if channels == 3 {
				gray := sums
				sums = total.Plane(averageKey("colour", when, k), 2*e.Len())
				simd.AddScaled(sums, 1, gray)
			}
			for i, cover := range sums[e.Len():] {
				sums[i] = (sums[i]/cover + offset) / gain
			}
			*means = append(*means, &raster.Grid{Extent: e, Pix: slices.Clone(sums[:e.Len()])})
		}
	}
}
