// Package voxels decides which voxels of a stored volume are the object.
package voxels

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/mesh"
)

// A Layout is how a volume is stored: layers fastest, then the mask's three axes in order.
type Layout struct {
	mesh.Mask // without Inside
	Layers    int
	Type      scan.Type
	Encoding  scan.Encoding // a byte order
	// A voxel's value is Slope*stored + Intercept, unless Slope is zero.
	Slope, Intercept float64
}

// Count returns the number of stored values, if it is within the limit.
func (l Layout) Count() (int, error) {
	count := 1
	for _, n := range append(l.Size[:], l.Layers) {
		if n < 1 {
			return 0, fmt.Errorf("a volume of %v voxels is empty", l.Size)
		}
		if n > limit.Side || count*n > min(MaxVoxels, limit.ItemBytes/l.Type.Size()) {
			return 0, fmt.Errorf("a volume of %v voxels is past the limit of %d voxels or %d GiB", l.Size, MaxVoxels, limit.ItemBytes>>30)
		}
		count *= n
	}
	return count, nil
}

// MaxVoxels is the size of the largest volume.
const MaxVoxels = 1 << 31

// Read returns the object in the voxels that come next in r.
func (l Layout) Read(r io.Reader) (mesh.Mask, error) {
	count, err := l.Count()
	if err != nil {
		return mesh.Mask{}, err
	}
	// The buffer grows with what is really there, not with what the header claims.
	// Asking for one byte more makes a compressed stream check its sum.
	size := count * l.Type.Size()
	raw, err := io.ReadAll(io.LimitReader(r, int64(size)+1))
	if len(raw) < size && (err == nil || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = fmt.Errorf("the file is cut off after %d of %d voxels", len(raw)/l.Type.Size(), count)
	}
	if err != nil {
		return mesh.Mask{}, err
	}
	return l.segment(raw[:size])
}

func (l Layout) value(raw []byte, i int) float64 {
	v := l.Encoding.Decode(l.Type, raw[i*l.Type.Size():])
	if l.Slope != 0 {
		v = l.Slope*v + l.Intercept
	}
	if math.IsNaN(v) {
		return 0
	}
	return v
}

// background returns the value that all eight corners share, or else zero.
func (l Layout) background(raw []byte) float64 {
	for corner := range 8 {
		at := 0
		for d := 2; d >= 0; d-- {
			at = at*l.Size[d] + (corner>>d&1)*(l.Size[d]-1)
		}
		if l.value(raw, at*l.Layers) != l.value(raw, 0) {
			return 0
		}
	}
	return l.value(raw, 0)
}

// A census is what one pass learns of the values that are not background.
type census struct {
	low, high      float64
	fractions      bool
	pairs, changes int // of neighbours along a row: all, and those that differ
}

// segment takes every label but the background or, of probabilities, those over a half.
func (l Layout) segment(raw []byte) (mesh.Mask, error) {
	background := l.background(raw)
	mask, c := l.mark(raw, func(v float64) bool { return v != background })
	const rounding = 0.01 // of probabilities stored as scaled integers
	switch {
	case c.fractions && c.low > -rounding && c.high < 1+rounding:
		mask, _ = l.mark(raw, func(v float64) bool { return v > 0.5 })
	case c.pairs > 100 && 2*c.changes > c.pairs:
		return mesh.Mask{}, fmt.Errorf("the volume holds grey values from %.4g to %.4g, not labels; segment it first", c.low, c.high)
	}
	if !slices.Contains(mask.Inside, true) {
		return mesh.Mask{}, errors.New("the volume is all background")
	}
	return mask, nil
}

func (l Layout) mark(raw []byte, inside func(float64) bool) (mesh.Mask, census) {
	mask, c := l.Mask, census{low: math.Inf(1), high: math.Inf(-1)}
	mask.Inside = make([]bool, l.Size[0]*l.Size[1]*l.Size[2])
	length := l.Size[0] * l.Layers
	var blank []byte // the last row with no object: most rows are the same
	for y := range l.Size[1] * l.Size[2] {
		row := raw[y*length*l.Type.Size():][:length*l.Type.Size()]
		if bytes.Equal(row, blank) {
			continue
		}
		marks, previous := mask.Inside[y*l.Size[0]:][:l.Size[0]], math.NaN()
		for i := range length {
			v := l.value(row, i)
			if !inside(v) {
				previous = math.NaN()
				continue
			}
			marks[i/l.Layers] = true
			c.add(v, previous, l.Layers == 1)
			previous = v
		}
		if !slices.Contains(marks, true) {
			blank = row
		}
	}
	return mask, c
}

func (c *census) add(v, previous float64, neighbours bool) {
	if v != previous {
		c.low, c.high = min(c.low, v), max(c.high, v)
		c.fractions = c.fractions || v != math.Trunc(v)
	}
	if neighbours && !math.IsNaN(previous) {
		c.pairs++
		if v != previous {
			c.changes++
		}
	}
}
