// Package voxels decides which voxels of a segmented volume are the object.
package voxels

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/raster"
)

// A Label is one value of a segmentation. Overlapping segments lie in layers, which are its channels.
type Label struct {
	Value float64
	Layer int // or -1 for any
}

// Object returns every label but the background or, of probabilities, the voxels over a half.
// If the file declares that it holds labels, the background is 0. Otherwise the corners may say better.
func Object(m *raster.Image, declared bool) (mesh.Mask, error) {
	background := 0.0
	if !declared {
		background = cornerValue(m)
	}
	mask, c := mark(m, func(v float64, _ int) bool { return v != background })
	const rounding = 0.01 // of probabilities stored as scaled integers
	switch {
	case c.fractions && c.low > -rounding && c.high < 1+rounding:
		mask, _ = mark(m, func(v float64, _ int) bool { return v > 0.5 })
	case c.pairs > 100 && 2*c.changes > c.pairs:
		return mesh.Mask{}, fmt.Errorf("the volume holds grey values from %.4g to %.4g, not labels; segment it first", c.low, c.high)
	}
	if !slices.Contains(mask.Inside, true) {
		return mesh.Mask{}, errors.New("the volume is all background")
	}
	return mask, nil
}

// Select returns the voxels that have one of the labels.
func Select(m *raster.Image, labels []Label) (mesh.Mask, error) {
	mask, _ := mark(m, func(v float64, layer int) bool {
		return slices.Contains(labels, Label{v, layer}) || slices.Contains(labels, Label{v, -1})
	})
	if slices.Contains(mask.Inside, true) {
		return mask, nil
	}
	_, c := mark(m, func(float64, int) bool { return true })
	return mesh.Mask{}, fmt.Errorf("nothing in it has the label %v; its values run from %.4g to %.4g", labels[0].Value, c.low, c.high)
}

func value(t raster.Type, raw []byte, i int) float64 {
	if v := t.Get(raw[i*t.Size():]); !math.IsNaN(v) {
		return v
	}
	return 0
}

// cornerValue returns the value that all eight corners share, or else zero.
func cornerValue(m *raster.Image) float64 {
	first := value(m.Type, m.Data, 0)
	for corner := range 8 {
		x, y, z := corner&1*(m.W-1), corner>>1&1*(m.H-1), corner>>2*(m.Slices-1)
		if value(m.Type, m.PlaneBytes(z*m.Channels), y*m.W+x) != first {
			return 0
		}
	}
	return first
}

// A census is what one pass learns of the values that are inside.
type census struct {
	low, high      float64
	fractions      bool
	pairs, changes int // of neighbours along a row: all, and those that differ
}

func mark(m *raster.Image, inside func(v float64, layer int) bool) (mesh.Mask, census) {
	mask := mesh.Mask{Size: [3]int{m.W, m.H, m.Slices}, Inside: make([]bool, m.W*m.H*m.Slices), Origin: m.ToWorld.Shift}
	for d, row := range m.ToWorld.Linear {
		mask.Steps[0][d], mask.Steps[1][d], mask.Steps[2][d] = row[0], row[1], row[2]
	}
	c := census{low: math.Inf(1), high: math.Inf(-1)}
	for p := range m.Planes() {
		var blank []byte // the last row with no object: most rows are the same
		for y := range m.H {
			row := m.PlaneBytes(p)[y*m.W*m.Type.Size():][:m.W*m.Type.Size()]
			if bytes.Equal(row, blank) {
				continue
			}
			marks, previous := mask.Inside[(p/m.Channels*m.H+y)*m.W:][:m.W], math.NaN()
			for x := range marks {
				v := value(m.Type, row, x)
				if !inside(v, p%m.Channels) {
					previous = math.NaN()
					continue
				}
				marks[x] = true
				c.add(v, previous)
				previous = v
			}
			if !slices.Contains(marks, true) {
				blank = row
			}
		}
	}
	return mask, c
}

func (c *census) add(v, previous float64) {
	if v != previous {
		c.low, c.high = min(c.low, v), max(c.high, v)
		c.fractions = c.fractions || v != math.Trunc(v)
	}
	if !math.IsNaN(previous) {
		c.pairs++
		if v != previous {
			c.changes++
		}
	}
}
