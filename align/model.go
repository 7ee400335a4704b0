package align

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/format/archive"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

// A Model is the template of a finished alignment, with its common frame. Give it as
// [Options.Model] to bring later items into that frame. It is safe for concurrent use.
type Model struct {
	source   source
	canvas   canvas // at home in the common frame
	options  register.Options
	template *register.Template
	warps    *warpModel // nil unless it was made with warps
}

// Volumes reports whether the model is of volumes, and not of planes.
func (m *Model) Volumes() bool { return m.source.Volumes }

// newModel keeps a period's template.
func newModel(e *estimator, p *period) *Model {
	s := e.Source
	m := &Model{
		source: source{Channel: s.Channel, Volumes: s.Volumes, Grounded: s.Grounded, Ink: s.Ink, Stripes: s.Stripes, Camera: s.Camera, Sensor: s.Sensor},
		canvas: canvas{e.Canvas.Frame, e.Common, p.Frame.Inverse()}, options: e.Options, template: p.Template,
	}
	if e.Lattice { // later items have no order to go by, so each must be searched for, and will tie
		m.options.Repeats, m.options.Echo = true, 2*p.Typical.Clarity
	}
	if m.options.Typical = p.Typical; s.Sensor != extentOf(e.Common) {
		m.source.Camera = nil
	}
	return m
}

// join sets the estimator up to bring the items into a model's frame.
func (e *estimator) join(ctx context.Context, items item.Collection, o Options) error {
	m, own := o.Model, e.Source
	if o.Planar && m.source.Volumes {
		return errors.New("the model is of volumes, so the items cannot join it as planes")
	}
	e.Source, e.Canvas, e.Common, e.Options, e.Phase = m.source, m.canvas, m.canvas.Item, m.options, joining
	if e.Source.Mask, e.Source.cache = own.Mask, own.cache; o.Channel != nil {
		e.Source.Channel = own.Channel
	}
	if e.Choice.Auto {
		e.Choice = choice{Family: m.options.Family, Richest: m.options.Family, Joined: true}
	} else {
		e.Options.Family, e.Options.Held = e.Choice.Family, 0
	}
	if e.Options.Family.Generators(e.Canvas.Dim()) == nil {
		return fmt.Errorf("the model is of volumes, and a %s moves only planes", e.Options.Family)
	}
	e.Periods = []period{{End: e.Count, Template: m.template, Typical: m.options.Typical, Frame: m.canvas.Home.Inverse()}}
	if e.Options.Varied || e.Options.Model == register.Uniform {
		return nil
	}
	bare := e.Source
	bare.Camera = nil
	samples, err := (&planner{ctx: ctx, items: items, source: &bare, reference: -1}).sample(0, e.Count)
	e.Source.LineOffset = lineOffsetOf(samples)
	return err
}

var modelFormat = archive.Format{Name: "congeal alignment", Version: 2}

// modelSettings is the manifest of a stored model. Version 1 has the fields down to Tumbling, for planes only.
type modelSettings struct {
	Family   group.Family `json:"family"`
	Channel  int          `json:"channel"`
	Size     []int        `json:"size"`
	Canvas   []int        `json:"canvas"`
	ToCommon []float64    `json:"canvas_to_common"`
	Level    int          `json:"level"`
	Typical  float64      `json:"typical_score"`
	Plain    bool         `json:"plain"`
	Noise    float32      `json:"noise"`
	Tumbling bool         `json:"tumbling"`

	Spacing     []float64     `json:"spacing,omitempty"`
	ToWorld     []float64     `json:"to_world,omitempty"`
	Scout       *[2]int       `json:"scout_levels"`
	Clarity     float64       `json:"typical_clarity"`
	Grain       [2]float32    `json:"grain"`
	Held        uint          `json:"held"`
	Varied      bool          `json:"varied"`
	Repeats     bool          `json:"repeats"`
	Echo        float64       `json:"echo"`
	Ink         *figure.Style `json:"ink,omitempty"`
	Stripes     [2]bool       `json:"stripes"`
	CameraLevel int           `json:"camera_level"`
	Warps       *warpSettings `json:"warps,omitempty"`
}

// gridsOf names a template's arrays.
func gridsOf(t *register.Template) map[string]**raster.Grid {
	return map[string]**raster.Grid{"mean": &t.Mean, "weight": &t.Weight, "guide": &t.Guide}
}

func shapeOf(e raster.Extent) []int { return []int{e.D, e.H, e.W}[3-e.Dim():] }

func arrayOf(values []float32, shape ...int) archive.Array {
	return archive.Array{Shape: shape, Singles: values}
}

// Encode writes the model as a zip of .npy arrays.
func (m *Model) Encode(w io.Writer) error {
	t, c, o, arrays := m.template, m.canvas, m.options, map[string]archive.Array{}
	for name, g := range gridsOf(t) {
		g := cmp.Or(*g, t.Mean)
		arrays[name] = arrayOf(g.Pix, shapeOf(g.Extent)...)
	}
	size, canvas := c.Item.Size(), c.Size()
	s := modelSettings{
		Family: o.Family, Channel: m.source.Channel, Size: size[:c.Dim()], Canvas: canvas[:c.Dim()], ToCommon: appendTransform(nil, c.Home),
		Level: t.Level, Typical: o.Typical.Score, Plain: o.Model == register.Uniform, Noise: t.ShotNoise, Tumbling: o.Tumbling,
		Scout: &[2]int{c.Scout, c.Coarsest}, Clarity: o.Typical.Clarity, Grain: [2]float32{t.Grain, t.GuideGrain},
		Held: o.Held, Varied: o.Varied, Repeats: o.Repeats, Echo: o.Echo, Ink: m.source.Ink, Stripes: [2]bool{m.source.Stripes.Columns, m.source.Stripes.Rows},
	}
	if m.source.Volumes {
		s.Spacing, s.ToWorld = c.Spacing[:], appendTransform(nil, c.Item.ToWorld)
	}
	if camera := m.source.Camera; camera != nil {
		if s.CameraLevel = camera.Level; camera.Pattern != nil {
			arrays["pattern"] = arrayOf(camera.Pattern.Pix, shapeOf(camera.Pattern.Extent)...)
		}
		if camera.Filter != nil {
			arrays["filter"] = arrayOf(camera.Filter, len(camera.Filter))
		}
	}
	s.Warps = m.warps.encode(arrays)
	return modelFormat.Write(w, s, arrays)
}

// DecodeModel reads what [Model.Encode] wrote, in this or any earlier release.
func DecodeModel(data []byte) (*Model, error) {
	var s modelSettings
	arrays, err := modelFormat.Read(data, &s)
	if err != nil {
		return nil, err
	}
	c, ok := s.canvas()
	if !ok || s.Level < 0 || s.Level > c.Scout || s.CameraLevel < 0 || s.CameraLevel > c.Scout || s.Channel < brightness ||
		s.Family.Generators(c.Dim()) == nil || math.Abs(s.Typical) > 1 || s.Plain && c.D > 1 {
		return nil, errors.New("damaged: its settings are out of range")
	}
	m := &Model{
		source: source{Channel: s.Channel, Volumes: c.D > 1, Grounded: s.Plain && s.Ink == nil, Ink: s.Ink, Sensor: extentOf(c.Item)}, canvas: c,
		options:  register.Options{Family: s.Family, Held: s.Held, Varied: s.Varied, Tumbling: s.Tumbling, Repeats: s.Repeats, Echo: s.Echo, Typical: register.Quality{Score: s.Typical, Clarity: s.Clarity}},
		template: &register.Template{Frame: c.Frame, Level: s.Level, ShotNoise: s.Noise, Grain: s.Grain[0], GuideGrain: s.Grain[1]},
	}
	if m.source.Stripes = (register.Stripes{Columns: s.Stripes[0], Rows: s.Stripes[1]}); s.Plain {
		m.options.Model = register.Uniform
	}
	if s.Scout == nil && s.Plain { // version 1 told a class by its score
		m.options.Varied, m.options.Typical.Clarity = s.Typical < sameInk, -math.Log(0.002+m.options.Typical.Mismatch())
	}
	if err := m.setArrays(arrays, s.CameraLevel); err != nil {
		return nil, err
	}
	if m.warps, err = s.Warps.decode(arrays, extentOf(c.Item)); err != nil {
		return nil, err
	}
	return m, nil
}

// canvas returns the stored one, and whether it is within the limits.
func (s modelSettings) canvas() (c canvas, ok bool) {
	dim := len(s.Size)
	if dim < 2 || dim > 3 || len(s.Canvas) != dim || slices.Min(slices.Concat(s.Size, s.Canvas)) < 1 || slices.Max(s.Canvas) > 2*limit.Side {
		return c, false
	}
	e := raster.NewExtent(s.Canvas[0], s.Canvas[1], 1)
	if c.Item = (raster.Geometry{W: s.Size[0], H: s.Size[1]}); dim == 3 {
		if len(s.Spacing) != 3 || len(s.ToWorld) != 15 || min(s.Size[2], s.Canvas[2]) < 2 || !(slices.Max(s.Spacing) < 1e6*slices.Min(s.Spacing)) {
			return c, false
		}
		c.Item.D, c.Item.ToWorld, e.D, e.Spacing = s.Size[2], transformOf(s.ToWorld), s.Canvas[2], [3]float64(s.Spacing)
	}
	switch v := s.ToCommon; len(v) {
	case 6:
		c.Home = group.Planar(v[0], v[1], v[2], v[3], v[4], v[5])
	case 15:
		c.Home = transformOf(v)
	}
	if c.Frame = register.NewFrame(e); s.Scout != nil {
		if s.Scout[0] > s.Scout[1] || s.Scout[1] > c.Coarsest {
			return c, false
		}
		c.Scout, c.Coarsest = s.Scout[0], s.Scout[1]
	}
	size := math.Abs(c.Home.Det())
	return c, size > 1e-12 && size < 1e12 && limit.Image(c.Item.W, c.Item.H, max(c.Item.D, 1)) == nil && (dim == 3 || c.Home.IsPlanar())
}

// storedArrays reads a model's arrays, and keeps any error.
type storedArrays struct {
	arrays map[string]archive.Array
	err    error
}

func (s *storedArrays) values(name string, shape ...int) []float32 {
	if !slices.Equal(s.arrays[name].Shape, shape) {
		s.err = fmt.Errorf("damaged: the array %s is missing or has the wrong shape", name)
		return nil
	}
	single := make([]float32, len(s.arrays[name].Values))
	for i, v := range s.arrays[name].Values {
		if single[i] = float32(v); !(math.Abs(v) < 1e9) && name != "pattern" {
			s.err = fmt.Errorf("damaged: the array %s has values out of range", name)
		}
	}
	return single
}

// setArrays fills the template and the camera.
func (m *Model) setArrays(arrays map[string]archive.Array, cameraLevel int) error {
	stored := &storedArrays{arrays: arrays}
	values := stored.values
	e := m.canvas.Grid(m.template.Level)
	for name, g := range gridsOf(m.template) {
		*g = &raster.Grid{Extent: e, Pix: values(name, shapeOf(e)...)}
	}
	camera, sensor := register.Camera{Level: cameraLevel}, m.source.Sensor.Level(cameraLevel)
	if _, ok := arrays["pattern"]; ok {
		camera.Pattern, m.source.Camera = &raster.Grid{Extent: sensor, Pix: values("pattern", shapeOf(sensor)...)}, &camera
	}
	if _, ok := arrays["filter"]; ok {
		camera.Filter, m.source.Camera = values("filter", register.FilterLen(sensor)), &camera
	}
	return stored.err
}
