package permuted

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// pixelBags makes the paper's bags: (x, y, values) of a picture or its region, and (x, y, t, values) of a clip.
type pixelBags struct{}

// The arrays of a model of pixels.
const (
	weightArray   = "intensity_weight" // the factor on a tuple's values in the common frame
	samplingArray = "pixel_sampling"   // a sampling; absent for whole grey images in older models
)

const (
	// valueSpread is the deviation of the weighted values, as a share of the image's radius.
	// More buys a lower error in the tuples with speckle in the drawings.
	valueSpread = 0.15
	// A clip gives at most this many of its frames, this many tuples by default, and is drawn at most this long.
	mostKeys, mostClipPoints, longestClip = 8, 8000, 1000
)

// regions gives the regions their numbers in a model file.
var regions = []core.Region{core.WholeRegion, core.AlphaRegion, core.ThresholdRegion, core.SkinRegion}

// A sampling says which pixels make a bag.
type sampling struct {
	region    core.Region
	threshold float64
	size      int     // the longer side to which frames are shrunk; 0 leaves them
	keys      int     // frames that are sampled; 1 for an image
	length    int     // frames in a drawn clip
	duration  float64 // the extent of t in the common frame, however long a clip is
}

func (s sampling) store(m *core.Model) {
	m.Arrays[samplingArray] = []float64{float64(slices.Index(regions, s.region)), s.threshold, float64(s.size), float64(s.keys), float64(s.length), s.duration}
}

func samplingOf(m *core.Model) sampling {
	if a := m.Arrays[samplingArray]; a != nil {
		return sampling{regions[int(a[0])], a[1], int(a[2]), int(a[3]), int(a[4]), a[5]}
	}
	return sampling{region: core.WholeRegion, keys: 1, length: 1}
}

// firstValue returns the column of a tuple's first value.
func (s sampling) firstValue() int { return 2 + min(s.keys-1, 1) }

func (pixelBags) suits(sample []item.Item, _ core.Options) bool {
	return pictures.FramesOf(sample[0]) != nil
}

func (pixelBags) uses() []core.Option { return []core.Option{core.RegionOption, core.SizeOption} }

func (p pixelBags) describe(m *core.Model, sample []item.Item, o core.Options) (n, dim int, err error) {
	if !p.suits(sample, o) {
		return 0, 0, errNotImages
	}
	var lengths, counts []float64
	var middles []item.Item
	for _, it := range sample {
		frames := pictures.FramesOf(it)
		lengths, middles = append(lengths, float64(len(frames))), append(middles, item.Item{Image: frames[len(frames)/2]})
	}
	s := sampling{region: o.Photo.Region, threshold: o.Photo.Threshold, size: o.Photo.Size, length: min(int(core.Median(lengths)), longestClip)}
	if s.keys = min(s.length, mostKeys); sample[0].Clip != nil && s.keys < 2 {
		return 0, 0, errors.New("most of the clips have only one frame")
	}
	if m.Canvas, s.region, err = pictures.ColourCanvas(middles, s.region); err != nil {
		return 0, 0, err
	}
	m.Spatial = 2
	var radii, weights, values []float64
	for _, it := range middles {
		planes, count, err := s.planes(it.Image, m.Canvas)
		if err != nil || count == 0 {
			continue // the fit will name it
		}
		const enough = 1000 // tuples to measure spreads by
		tuples := sampled(it.Image, planes, min(count, enough))
		variance := 0.0
		for c, plane := range planes {
			lo, hi := plane.Range()
			values, variance = append(values, float64(lo), float64(hi)), variance+stat.PopVariance(column(tuples, 2+c), nil)
		}
		if radius := tuples.Radius(2); radius > 0 {
			counts, radii = append(counts, float64(count)), append(radii, radius)
			if variance > 0 {
				weights = append(weights, valueSpread*radius/math.Sqrt(variance))
			}
		}
	}
	if counts == nil {
		return 0, 0, fmt.Errorf("the images are blank in the region %q", s.region)
	}
	m.Canvas.Background, m.Canvas.Foreground = slices.Min(values), slices.Max(values)
	if m.Arrays[weightArray] = []float64{1}; weights != nil {
		m.Arrays[weightArray][0] = core.Median(weights)
	}
	// Time spreads as far as x or y does, so that a tuple is as free to move in it. A span spreads by 1/√12 of itself.
	s.duration = core.Median(radii) * math.Sqrt(12.0/2)
	s.store(m)
	if n = s.keys * int(core.Median(counts)); s.size == 0 {
		n = min(n, s.keys*mostDefaultPoints, mostClipPoints)
	}
	return min(n, core.MaxPoints), s.firstValue() + pictures.ColourCount(m.Canvas.Layout), nil
}

// planes returns a frame's colours at the working size, NaN outside its region, and the count of
// pixels inside. That is 0 for a blank frame.
func (s sampling) planes(frame *raster.Image, canvas core.Canvas) ([]*raster.Plane, int, error) {
	planes, err := pictures.ColourPlanes(frame, canvas.Layout)
	if err != nil {
		return nil, 0, err
	}
	cover := pictures.Coverage(frame, s.region, s.threshold)
	if cover == nil && s.region != core.WholeRegion {
		return nil, 0, fmt.Errorf("it lacks what the region %q needs", s.region)
	}
	varies := func(p *raster.Plane) bool { lo, hi := p.Range(); return lo < hi }
	if !slices.ContainsFunc(planes, varies) && (cover == nil || !varies(cover)) {
		return nil, 0, nil
	}
	if shrink := float64(s.size) / float64(max(frame.W, frame.H)); shrink > 0 && shrink < 1 {
		w, h := max(int(math.Round(shrink*float64(frame.W))), 1), max(int(math.Round(shrink*float64(frame.H))), 1)
		for c := range planes {
			planes[c] = planes[c].Resize(w, h)
		}
		if cover != nil {
			cover = cover.Resize(w, h)
		}
	}
	count := 0
	for i := range planes[0].Pix {
		if cover == nil || cover.Pix[i] > 0.5 {
			count++
			continue
		}
		for _, plane := range planes {
			plane.Pix[i] = float32(math.NaN())
		}
	}
	return planes, count, nil
}

// sampled returns n tuples of a frame's planes, in the frame's own pixels.
func sampled(frame *raster.Image, planes []*raster.Plane, n int) bag.Bag {
	tuples := bag.FromChannels(planes, n)
	if w, h := planes[0].W, planes[0].H; w != frame.W || h != frame.H {
		return tuples.Moved(pictures.Stretch(w, h, frame.W, frame.H), 2)
	}
	return tuples
}

func (pixelBags) tuples(m *core.Model, it item.Item, n int) (bag.Bag, error) {
	s, frames := samplingOf(m), pictures.FramesOf(it)
	if frames == nil || (it.Clip != nil) != (s.keys > 1) {
		return bag.Bag{}, fmt.Errorf("it is %s, and the model is of %s", it.Form(), []string{"images", "clips"}[s.firstValue()-2])
	}
	// Frames with nothing to see leave their share of the tuples to the others.
	var times []int
	var keys [][]*raster.Plane
	for _, t := range pictures.Spaced(len(frames), s.keys) {
		planes, count, err := s.planes(frames[t], m.Canvas)
		if err != nil {
			return bag.Bag{}, err
		}
		if count > 0 {
			times, keys = append(times, t), append(keys, planes)
		}
	}
	all := bag.Bag{Dim: s.firstValue() + pictures.ColourCount(m.Canvas.Layout)}
	for k, t := range times {
		share := (k+1)*n/len(keys) - k*n/len(keys)
		if share == 0 {
			continue
		}
		tuples := sampled(frames[t], keys[k], share)
		for j := range tuples.Len() {
			if all.Data = append(all.Data, tuples.At(j)[:2]...); s.keys > 1 {
				all.Data = append(all.Data, float64(t))
			}
			all.Data = append(all.Data, tuples.At(j)[2:]...)
		}
	}
	if all.Len() < n {
		return bag.Bag{}, nil // its pixels are all missing
	}
	return all, nil
}

// weighted brings in place the times and values of an item's tuples, if they have any, to the units of the common frame.
func weighted(m *core.Model, tuples bag.Bag) bag.Bag {
	if m.Arrays[weightArray] == nil || tuples.Len() == 0 {
		return tuples
	}
	s := samplingOf(m)
	factors := slices.Repeat(m.Arrays[weightArray], tuples.Dim)
	if factors[0], factors[1] = 1, 1; s.keys > 1 {
		factors[2] = s.duration / max(slices.Max(column(tuples, 2)), 1)
	}
	for i := range tuples.Data {
		tuples.Data[i] *= factors[i%tuples.Dim]
	}
	return tuples
}

func column(b bag.Bag, d int) []float64 {
	values := make([]float64, b.Len())
	for j := range values {
		values[j] = b.Data[j*b.Dim+d]
	}
	return values
}

func (pixelBags) check(m *core.Model) error {
	within := func(v, lo, hi float64) bool { return v >= lo && v <= hi }
	a, weight, c := m.Arrays[samplingArray], m.Arrays[weightArray], m.Canvas
	if a != nil && (len(a) != 6 || !within(a[0], 0, float64(len(regions)-1)) || !within(a[2], 0, core.MaxWorkingSize) ||
		!within(a[3], 1, mostKeys) || !within(a[4], a[3], longestClip) || !within(a[5], 0, core.MaxCoordinate)) {
		return errors.New("the sampling of the pixels is impossible")
	}
	s, colours := samplingOf(m), pictures.ColourCount(c.Layout)
	if len(weight) != 1 || weight[0] <= 0 || c.W == 0 || m.Spatial != 2 || colours < 1 || c.RGB && colours != 3 ||
		c.Alpha != (s.region == core.AlphaRegion) || m.Mean.Dim != s.firstValue()+colours {
		return errors.New("the canvas or the weight of the values does not fit the tuples")
	}
	return limit.Image(c.W, c.H, s.length*c.Channels*c.Type.Size())
}
