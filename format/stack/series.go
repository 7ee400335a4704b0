package stack

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

// A Series is images on their way into one file.
type Series struct {
	Count    int
	Sections bool            // they are the slices of one volume, and not time points
	ToWorld  group.Transform // stands in where the first image has none
	// Each hands the images to use, in order.
	Each func(use func(*raster.Image) error) error
}

// Of returns the series of the given time points.
func Of(images ...*raster.Image) Series {
	return Series{Count: len(images), Each: func(use func(*raster.Image) error) error {
		for _, m := range images {
			if err := use(m); err != nil {
				return err
			}
		}
		return nil
	}}
}

// A Header is what a writer must know before the first sample.
type Header struct {
	raster.Layout // of a time point
	Times         int
	ToWorld       group.Transform // zero if nothing is known
}

// Write calls begin once, and then add for each image. All must have one layout.
func (s Series) Write(begin func(Header) error, add func(*raster.Image) error) error {
	var first raster.Layout
	written := 0
	err := s.Each(func(m *raster.Image) error {
		if written++; written == 1 {
			h := Header{Layout: m.Layout, Times: s.Count, ToWorld: m.ToWorld}
			if s.Sections && m.Slices == 1 {
				h.Slices, h.Times = s.Count, 1
			}
			if first = m.Layout; h.ToWorld == (group.Transform{}) {
				h.ToWorld = s.ToWorld
			}
			if err := begin(h); err != nil {
				return err
			}
		}
		if m.Layout != first {
			return fmt.Errorf("image %d differs from the first in size or type, and an array has one of each", written-1)
		}
		return add(m)
	})
	if err == nil && (written != s.Count || written == 0) {
		return errors.New("the series does not have the images that were announced")
	}
	return err
}

// Placed returns ToWorld, or the identity if nothing is known.
func (h Header) Placed() group.Transform {
	if h.ToWorld == (group.Transform{}) {
		return group.Identity()
	}
	return h.ToWorld
}

// Spacing returns the distances between voxels along x, y and z.
func (h Header) Spacing() [3]float64 {
	return (&raster.Image{Layout: h.Layout, ToWorld: h.ToWorld}).Extent().Spacing
}

// Interleaved returns an image's samples with the channels of each voxel side by side.
func Interleaved(m *raster.Image) []byte {
	if m.Channels == 1 {
		return m.Data
	}
	raw := make([]byte, 0, len(m.Data))
	for slice := range slices.Chunk(m.Data, len(m.Data)/m.Slices) {
		raw = append(raw, Transpose(slice, m.W*m.H, m.Type.Size())...)
	}
	return raw
}

// Spaced returns the placement of voxels of the given size, or zero unless that is positive and finite.
func Spaced(x, y, z float64) (t group.Transform) {
	if !(min(x, y, z) > 0) || math.IsInf(x+y+z, 0) {
		return t
	}
	t.Linear[0][0], t.Linear[1][1], t.Linear[2][2] = x, y, z
	return t
}

// Millimetres returns the length of a unit as ImageJ, OME or OME-Zarr spell it, and whether it is known. If not, it is 1.
func Millimetres(unit string) (float64, bool) {
	unit = strings.NewReplacer(`\u00b5`, "u", "µ", "u", "μ", "u", "metre", "meter").Replace(strings.ToLower(strings.TrimSpace(unit)))
	switch strings.TrimSuffix(unit, "s") {
	case "pm", "picometer":
		return 1e-9, true
	case "å", `\u00c5`, "angstrom":
		return 1e-7, true
	case "nm", "nanometer":
		return 1e-6, true
	case "um", "micron", "micrometer":
		return 1e-3, true
	case "mm", "millimeter":
		return 1, true
	case "cm", "centimeter":
		return 10, true
	case "in", "inch":
		return 25.4, true
	case "m", "meter":
		return 1000, true
	}
	return 1, false
}

// CheckPlacement returns an error unless a placement is finite and its axes span space.
func CheckPlacement(t group.Transform) error {
	if det := t.Det(); det == 0 || (det+t.Shift[0]+t.Shift[1]+t.Shift[2])*0 != 0 {
		return fmt.Errorf("the voxel axes %v at %v do not span space", t.Linear, t.Shift)
	}
	return nil
}
