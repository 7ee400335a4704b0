package align

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
	"github.com/congeal/congeal/warp"
)

// A Result is the outcome of [Align].
type Result struct {
	Items  []Placement  // one for each item, in order
	Family group.Family // the one asked for, or the one chosen
	// FamilyReason says in a sentence or two why that family was taken, and what of it was left unmoved.
	FamilyReason string
	// Varied says that the items are different members of a class, not views of one scene.
	Varied bool
	// Width and Height are the size of the common frame: that of the reference, or of a typical item.
	Width, Height int
	// Frame is the grid of the common frame if the items were aligned in three dimensions, and otherwise zero.
	Frame raster.Geometry
	// Camera is what was found fixed to the camera and left out of the fit, or nil.
	Camera *Camera
	// FocusDrift is how far, in slices, the contrast of stacks that were moved only in their plane drifts along z.
	FocusDrift float64
	// LineOffset is that of a scan that runs both ways, in pixels, or 0: on odd rows, what belongs at x was recorded at x + LineOffset.
	LineOffset float64
	// Channel is the one that was aligned. It is 0 when that was the brightness of colour images.
	Channel int
	// MeanBefore and MeanAfter average the ok items in their own units: red, green and blue
	// for colour, and otherwise the one channel that was aligned. A pixel that no item
	// covers is NaN. Both are nil under [Options.SkipMeans].
	MeanBefore, MeanAfter []*raster.Plane
	// VolumeBefore and VolumeAfter are those means for volumes, whose middle slices MeanBefore and MeanAfter then hold.
	VolumeBefore, VolumeAfter []*raster.Grid
	// Objective is what the rounds lowered, and History its value after each of them:
	// the mean of 1 - Score², or the mean entropy of a pixel's stack in bits.
	Objective Objective
	History   []float64
	Stages    []string // the family and level of each of those rounds; only values of one stage compare
	Rounds    int      // passes over the items, in all
	Stop      Stop
	// Periods is the number of stretches of time that had a template of their own.
	// It is 1 unless the scene changes.
	Periods int
	// Warps gives the local warp that goes with each item's transform. It is nil without [Options.Warp], and if the scene is stiff.
	Warps   warp.Source
	Warping *Warping // nil without Options.Warp
	Model   *Model   // lets later items join the common frame
}

// A Placement is what was found for one item.
type Placement struct {
	Status item.Status
	// Transform maps the common frame to the item: aligned(x) = item(M x).
	// An ambiguous item has its best pose. Any other that is not ok is left unmoved.
	Transform group.Transform
	// Score is the correlation of the item's local contrast with the template's, at most 1.
	Score float64
	// Uncertainty is the expected root mean square error of Transform over the frame, and LocalMotion how
	// far a typical part of the item has moved by itself. Both are in pixels, and NaN if the item was not placed.
	Uncertainty, LocalMotion float64
	// LogDensity says how usual the transform is among those of the other ok items.
	// It is NaN if the item is not ok, if there are too few others, and for volumes and homographies.
	LogDensity float64
	// Size is the item's width and height, or zero if it is unreadable.
	Size image.Point
	// Geometry is the same, with the slices and their place in space if the item was aligned in three dimensions.
	Geometry raster.Geometry
}

// A Camera is what does not move with the scene.
type Camera struct {
	// Pattern is what the camera adds to every item, in their units, and NaN where something
	// hides the scene. It may be smaller than the items, or nil. For volumes it is the middle slice.
	Pattern *raster.Plane
	// Hidden is the share of the frame where the scene is hidden, as by a lens rim, dust or burnt-in text.
	Hidden float64
	// Stripes says that bars or stripes were filtered out.
	Stripes bool
}

func cameraOf(s source) *Camera {
	striped := s.Stripes != register.Stripes{}
	if s.Camera == nil && !striped {
		return nil
	}
	c := cmp.Or(s.Camera, new(register.Camera))
	found := &Camera{Hidden: c.Hidden(), Stripes: striped || c.Filter != nil}
	if c.Pattern != nil {
		found.Pattern = c.Pattern.Slice(c.Pattern.D / 2)
	}
	return found
}

// String names what was found, as in "a pattern, and bars or stripes".
func (c *Camera) String() string {
	var parts []string
	if c.Hidden > 0 {
		parts = append(parts, fmt.Sprintf("something that hides %.2g%% of the frame", 100*c.Hidden))
	} else if c.Pattern != nil {
		parts = append(parts, "a faint pattern")
	}
	if c.Stripes {
		parts = append(parts, "bars or stripes")
	}
	return strings.Join(parts, ", and ")
}

func (r *Result) setMeans(a average) {
	r.MeanBefore, r.MeanAfter = nil, nil
	for k, after := range a.After {
		r.MeanBefore, r.MeanAfter = append(r.MeanBefore, a.Before[k].Slice(after.D/2)), append(r.MeanAfter, after.Slice(after.D/2))
	}
	if r.Frame.D > 0 {
		r.VolumeBefore, r.VolumeAfter = a.Before, a.After
	}
}

// NoticeableMotion is the [Result.LocalMotion], in pixels, from which a warp is worth suggesting.
const NoticeableMotion = 0.25

// LocalMotion returns how far, in pixels, a typical part of a typical ok item has moved by itself.
func (r *Result) LocalMotion() float64 {
	var motions []float64
	for _, p := range r.Items {
		if p.Status == item.OK {
			motions = append(motions, p.LocalMotion)
		}
	}
	if slices.Sort(motions); len(motions) == 0 {
		return 0
	}
	return stat.Mean(motions[len(motions)/4:len(motions)-len(motions)/4], nil)
}

// Table returns the transforms with all that [Apply] needs, as package transforms stores them.
func (r *Result) Table(items item.Collection) transforms.Table {
	t := transforms.Table{Transforms: r.Transforms(), Projective: r.Family == group.Homography, Frame: r.Frame, LineOffset: r.LineOffset, Warps: r.Warps}
	for i, p := range r.Items {
		t.Names, t.Status, t.Sizes = append(t.Names, items.Name(i)), append(t.Status, p.Status), append(t.Sizes, p.Geometry)
		t.Scores, t.Uncertainty = append(t.Scores, p.Score), append(t.Uncertainty, p.Uncertainty)
	}
	return t
}

// A Stop is the reason why the rounds ended.
type Stop string

// The reasons to stop.
const (
	Converged  Stop = "converged"
	RoundLimit Stop = "round limit"
)

// An Objective is the measure of a pixel's stack that congealing lowers.
type Objective string

// The objectives.
const (
	// LeastSquares is the robust variance. It is the faster and the more precise.
	LeastSquares Objective = "least-squares"
	// Entropy is the measure of the original method. It starts where LeastSquares ends.
	Entropy Objective = "entropy"
)

// Transforms returns each item's transform.
func (r *Result) Transforms() []group.Transform {
	all := make([]group.Transform, len(r.Items))
	for i, p := range r.Items {
		all[i] = p.Transform
	}
	return all
}

// Mean returns the mean of the ok items in the common frame, as floats, or nil under [Options.SkipMeans].
func (r *Result) Mean() *raster.Image {
	if r.MeanAfter == nil {
		return nil
	}
	if r.VolumeAfter == nil {
		return raster.FromPlanes(raster.Float32, r.MeanAfter...)
	}
	channels := len(r.VolumeAfter)
	m := raster.NewImage(raster.Layout{W: r.Width, H: r.Height, Channels: channels, Slices: r.Frame.D, Type: raster.Float32, RGB: channels == 3})
	for p := range m.Planes() {
		m.SetPlane(p, r.VolumeAfter[p%channels].Slice(p/channels))
	}
	m.ToWorld = r.Frame.ToWorld
	return m
}
