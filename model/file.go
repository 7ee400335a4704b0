package model

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/archive"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/outlines"
	"github.com/congeal/congeal/model/internal/surfaces"
	"github.com/congeal/congeal/raster"
)

// fileFormat is described in docs/model-file.md. Every released version must stay readable.
var fileFormat = archive.Format{Name: "congeal model", Version: 2}

// extraPrefix marks the arrays of [Model.Arrays] in a file.
const extraPrefix = "extra_"

// settings is the part of a model that goes in the manifest.
type settings struct {
	Kind          Kind            `json:"kind"`
	Pose          group.Family    `json:"pose"`
	Mirror        bool            `json:"mirror"`
	Exact         bool            `json:"exact"`
	Spatial       int             `json:"spatial"`
	Seed          uint64          `json:"seed"`
	TotalVariance float64         `json:"total_variance"`
	Canvas        *canvasSettings `json:"canvas,omitempty"`
}

type canvasSettings struct {
	Width      int     `json:"width"`
	Height     int     `json:"height"`
	Channels   int     `json:"channels"`
	Type       string  `json:"type"`
	RGB        bool    `json:"rgb"`
	Alpha      bool    `json:"alpha"`
	Background float64 `json:"background"`
	Foreground float64 `json:"foreground"`
}

// Encode writes the model as a zip of NumPy arrays with a checksummed manifest.
func (m *Model) Encode(w io.Writer) error {
	s := settings{m.Kind, m.Pose, m.Mirror, m.Exact, m.Spatial, m.Seed, m.TotalVariance, nil}
	if c := m.Canvas; c.W > 0 {
		s.Canvas = &canvasSettings{c.W, c.H, max(c.Channels, 1), c.Type.String(), c.RGB, c.Alpha, c.Background, c.Foreground}
	}
	corners := make([]float64, 0, 3*len(m.Faces))
	for _, face := range m.Faces {
		corners = append(corners, float64(face[0]), float64(face[1]), float64(face[2]))
	}
	arrays := map[string]archive.Array{
		"mean":      {Shape: []int{m.Mean.Len(), m.Mean.Dim}, Values: m.Mean.Data},
		"modes":     {Shape: []int{m.Rank(), m.Mean.Len(), m.Mean.Dim}, Values: m.Modes},
		"variances": {Shape: []int{m.Rank()}, Values: m.Variances},
		"errors":    {Shape: []int{len(m.Errors)}, Values: m.Errors},
		"faces":     {Shape: []int{len(m.Faces), 3}, Values: corners},
	}
	for name, values := range m.Arrays {
		arrays[extraPrefix+name] = archive.Array{Shape: []int{len(values)}, Values: values}
	}
	format := fileFormat
	if m.Kind != Landmarks && !surfaces.Detailed(m.state()) && !outlines.Guided(m.state()) {
		format.Version = 1 // which holds all of it, and which older releases read
	}
	return format.Write(w, s, arrays)
}

// Decode reads what [Model.Encode] wrote, in this or any earlier release.
func Decode(data []byte) (*Model, error) {
	var s settings
	arrays, err := fileFormat.Read(data, &s)
	if err != nil {
		return nil, err
	}
	m := &Model{Kind: s.Kind, Pose: s.Pose, Mirror: s.Mirror, Exact: s.Exact, Spatial: s.Spatial, Seed: s.Seed, TotalVariance: s.TotalVariance, Arrays: map[string][]float64{}}
	if err = errors.Join(m.setCanvas(s.Canvas), m.setArrays(arrays)); err == nil {
		err = m.check()
	}
	if err != nil {
		return nil, fmt.Errorf("damaged: %w", err)
	}
	return m, nil
}

func (m *Model) setCanvas(c *canvasSettings) error {
	if c == nil {
		return nil
	}
	for t := raster.Uint8; t <= raster.Float64; t++ {
		if t.String() == c.Type {
			layout := raster.Layout{W: c.Width, H: c.Height, Channels: c.Channels, Slices: 1, Type: t, RGB: c.RGB, Alpha: c.Alpha}
			m.Canvas = Canvas{Layout: layout, Background: c.Background, Foreground: c.Foreground}
			return limit.Image(c.Width, c.Height, min(c.Channels, limit.Columns)*t.Size())
		}
	}
	return fmt.Errorf("unknown pixel type %q", c.Type)
}

func (m *Model) setArrays(arrays map[string]archive.Array) error {
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		values := arrays[name].Values
		if extra, ok := strings.CutPrefix(name, extraPrefix); ok {
			m.Arrays[extra] = values
		}
		if slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v - v) }) {
			return fmt.Errorf("%s is not finite", name)
		}
	}
	mean := arrays["mean"]
	if len(mean.Shape) != 2 || len(mean.Values) == 0 {
		return fmt.Errorf("the mean has shape %v", mean.Shape)
	}
	m.Mean = bag.Bag{Dim: mean.Shape[1], Data: mean.Values}
	m.Modes, m.Variances, m.Errors = arrays["modes"].Values, arrays["variances"].Values, arrays["errors"].Values
	for face := range slices.Chunk(arrays["faces"].Values, 3) {
		if len(face) < 3 || slices.Min(face) < 0 || slices.Max(face) >= float64(m.Mean.Len()) {
			return errors.New("a face names a missing point")
		}
		m.Faces = append(m.Faces, [3]int32{int32(face[0]), int32(face[1]), int32(face[2])})
	}
	return nil
}

// check makes sure that the parts of a decoded model agree, so that no later call can panic.
func (m *Model) check() error {
	method, err := methodOf(m.Kind)
	o := Options{Pose: m.Pose, Mirror: m.Mirror}
	if err = errors.Join(err, o.Validate()); err != nil {
		return err
	}
	switch {
	case len(m.Modes) != m.Rank()*len(m.Mean.Data):
		return errors.New("the modes do not fit the mean and the variances")
	case floats.Norm(m.Mean.Data, math.Inf(1)) > 1e3*core.MaxCoordinate || floats.Norm(m.Modes, math.Inf(1)) > 1.001:
		return errors.New("the mean or a mode is out of range")
	case m.Rank() > 0 && slices.Min(m.Variances) <= 0:
		return errors.New("a variance is not positive")
	case m.Spatial < 0 || m.Spatial > min(m.Mean.Dim, 3):
		return fmt.Errorf("%d spatial coordinates in tuples of %d", m.Spatial, m.Mean.Dim)
	}
	return method.Check(m.state())
}
