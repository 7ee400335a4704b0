package align

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/congeal/congeal/format/archive"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/raster"
)

// A Model is the template of a finished alignment, with its common frame. Give it as
// [Options.Model] to bring later items into that frame. It is safe for concurrent use.
type Model struct {
	family   group.Family
	channel  int
	template *template // its canvas is at home in the common frame
}

// newModel keeps a period's template.
func newModel(e *estimator, p *period) *Model {
	t := p.Template
	c := canvas{W: t.Canvas.W, H: t.Canvas.H, ItemW: e.Width, ItemH: e.Height, Plain: t.Canvas.Plain, Home: p.Frame.Inverse()}
	return &Model{family: e.Family, channel: e.Source.Channel, template: &template{
		Canvas: c, Level: t.Level, Mean: t.Mean, Weight: t.Weight, Guide: t.Guide, Noise: t.Noise, Typical: t.Typical, Tumbling: t.Tumbling,
	}}
}

var modelFormat = archive.Format{Name: "congeal alignment", Version: 1}

// modelSettings is the manifest of a stored model.
type modelSettings struct {
	Family   group.Family `json:"family"`
	Channel  int          `json:"channel"`
	Size     [2]int       `json:"size"`
	Canvas   [2]int       `json:"canvas"`
	ToCommon [6]float64   `json:"canvas_to_common"`
	Level    int          `json:"level"`
	Typical  float64      `json:"typical_score"`
	Plain    bool         `json:"plain"`
	Noise    float32      `json:"noise"`
	Tumbling bool         `json:"tumbling"`
}

// planes names the template's arrays.
func (t *template) planes() map[string]**raster.Plane {
	return map[string]**raster.Plane{"mean": &t.Mean, "weight": &t.Weight, "guide": &t.Guide}
}

// Encode writes the model as a zip of .npy arrays.
func (m *Model) Encode(w io.Writer) error {
	t, arrays := m.template, map[string]archive.Array{}
	for name, plane := range t.planes() {
		p := *plane
		values := make([]float64, len(p.Pix))
		for i, v := range p.Pix {
			values[i] = float64(v)
		}
		arrays[name] = archive.Array{Shape: []int{p.H, p.W}, Values: values}
	}
	c := t.Canvas
	return modelFormat.Write(w, modelSettings{
		Family: m.family, Channel: m.channel, Size: [2]int{c.ItemW, c.ItemH}, Canvas: [2]int{c.W, c.H},
		ToCommon: c.Home.Entries(), Plain: c.Plain, Level: t.Level, Noise: t.Noise, Typical: t.Typical, Tumbling: t.Tumbling,
	}, arrays)
}

// DecodeModel reads what [Model.Encode] wrote.
func DecodeModel(data []byte) (*Model, error) {
	var s modelSettings
	arrays, err := modelFormat.Read(data, &s)
	if err != nil {
		return nil, err
	}
	return s.model(arrays)
}

func (s modelSettings) model(arrays map[string]archive.Array) (*Model, error) {
	c := canvas{W: s.Canvas[0], H: s.Canvas[1], ItemW: s.Size[0], ItemH: s.Size[1], Plain: s.Plain, Home: planar(s.ToCommon)}
	if min(c.W, c.H, c.ItemW, c.ItemH) < 1 || max(c.W, c.H) > 2*limit.Side || limit.Image(c.ItemW, c.ItemH, 1) != nil ||
		s.Level < 0 || s.Level > c.scout() || s.Channel < brightness || s.Family.Freedom() == 0 ||
		!(c.Home.Det() > 1e-12 && c.Home.Det() < 1e12) || math.Abs(s.Typical) > 1 {
		return nil, errors.New("damaged: its settings are out of range")
	}
	t := &template{Canvas: c, Level: s.Level, Noise: s.Noise, Typical: s.Typical, Tumbling: s.Tumbling}
	w, h, _ := c.grid(s.Level)
	for name, plane := range t.planes() {
		if !slices.Equal(arrays[name].Shape, []int{h, w}) {
			return nil, errors.New("damaged: an array is missing or has the wrong shape")
		}
		*plane = raster.NewPlane(w, h)
		for i, v := range arrays[name].Values {
			if (*plane).Pix[i] = float32(v); !(math.Abs(v) < 1e9) {
				return nil, errors.New("damaged: an array has values out of range")
			}
		}
	}
	return &Model{family: s.Family, channel: s.Channel, template: t}, nil
}
