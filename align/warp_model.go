package align

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/format/archive"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register/flow"
	"github.com/congeal/congeal/warp"
)

// A warpModel is the part of a model that later items are warped onto.
type warpModel struct {
	style  warpStyle
	period warpPeriod
	camera bool // what is fixed to the camera was taken out of the items
}

// warpSettings is its part of the manifest.
type warpSettings struct {
	Unlike   bool   `json:"unlike"`
	Contrast bool   `json:"local_correlation"`
	Camera   bool   `json:"camera"`
	Cells    [3]int `json:"cells"`
	Levels   []int  `json:"levels"` // of the templates, from coarse to fine
}

// encode adds the model's arrays, and returns its settings. m may be nil.
func (m *warpModel) encode(arrays map[string]archive.Array) *warpSettings {
	if m == nil {
		return nil
	}
	s := &warpSettings{Unlike: m.style.Unlike, Contrast: m.style.Contrast, Camera: m.camera, Cells: m.style.Lattice.Cells}
	for _, t := range m.period.Templates {
		s.Levels = append(s.Levels, t.First)
		arrays[fmt.Sprint("warp_mean_", t.First)] = arrayOf(t.Channels[0].Pix, shapeOf(t.Weight.Extent)...)
		arrays[fmt.Sprint("warp_weight_", t.First)] = arrayOf(t.Weight.Pix, shapeOf(t.Weight.Extent)...)
	}
	gauge := m.period.Gauge
	if arrays["warp_gauge"] = arrayOf(gauge.Knots, len(gauge.Knots)); gauge.Lines != nil {
		arrays["warp_gauge_lines"] = arrayOf(gauge.Lines, len(gauge.Lines))
	}
	return s
}

// decode undoes encode, for the given common frame. s may be nil.
func (s *warpSettings) decode(arrays map[string]archive.Array, frame raster.Extent) (*warpModel, error) {
	if s == nil {
		return nil, nil
	}
	lattice, finer := warp.Lattice{Size: frame.Size(), Cells: s.Cells}, math.MaxInt
	if lattice.Validate() != nil || len(s.Levels) == 0 || slices.Max(s.Levels) > 20 || min(frame.W, frame.H) < flow.FewestVoxels {
		return nil, errors.New("damaged: the settings of its warps are out of range")
	}
	m, stored := &warpModel{style: warpStyle{s.Unlike, s.Contrast, lattice}, camera: s.Camera}, storedArrays{arrays: arrays}
	for _, l := range s.Levels {
		e := frame.Level(l)
		if l < 0 || l >= finer || e.Dim() != frame.Dim() {
			return nil, errors.New("damaged: the levels of its warps are out of order")
		}
		grid := func(name string) *raster.Grid {
			return &raster.Grid{Extent: e, Pix: stored.values(fmt.Sprint(name, l), shapeOf(e)...)}
		}
		t := &flow.Template{Full: frame, First: l, Channels: []*raster.Grid{grid("warp_mean_")}, Weight: grid("warp_weight_"), Lattice: lattice}
		m.period.Templates, finer = append(m.period.Templates, t), l
	}
	m.period.Gauge = &warp.Field{Lattice: lattice, Knots: stored.values("warp_gauge", lattice.Dim()*lattice.Len())}
	if _, ok := arrays["warp_gauge_lines"]; ok && lattice.Dim() == 2 {
		m.period.Gauge.Lines = stored.values("warp_gauge_lines", 2*frame.H)
	}
	return m, stored.err
}
