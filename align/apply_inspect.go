package align

import (
	"context"
	"errors"
	"math"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// fewValues is more than the classes that lie one inside another in a label image.
const fewValues = 8

// An inspection is what a few rows of a few images say about a collection.
type inspection struct {
	images, indexed int
	first           int // the first readable item, which has the typical layout
	typical         raster.Layout

	fractions     bool             // some sample is not a whole number
	values        map[float64]bool // those seen, up to one more than fewValues
	changes       int              // between neighbours in a row
	steps         int              // those changes that have a flat run on both sides
	slight        int              // those changes that are by one
	border        map[float64]int  // how often each value is at the end of a row
	borderSamples int
}

// inspect reads a few items, spread over the collection.
func inspect(ctx context.Context, items item.Collection) (inspection, error) {
	const wanted = 5
	look := inspection{values: map[float64]bool{}, border: map[float64]int{}}
	n := items.Len()
	for i := 0; i < n && ctx.Err() == nil; i++ {
		it, err := items.Item(i)
		switch {
		case errors.Is(err, item.ErrSkipped):
			continue
		case err != nil || it.Image == nil:
			return look, err
		case look.images == 0:
			look.first, look.typical = i, it.Image.Layout
		}
		look.add(it.Image)
		i += n / wanted
	}
	return look, ctx.Err()
}

func (look *inspection) add(m *raster.Image) {
	const rows = 32
	if look.images++; m.Indexed != nil {
		look.indexed++
	}
	size := m.Type.Size()
	row := make([]float64, m.W)
	for p := range m.Planes() {
		if m.Alpha && p%m.Channels == m.Channels-1 {
			continue
		}
		for y := 0; y < m.H; y++ {
			stored := m.PlaneBytes(p)[y*m.W*size:][:m.W*size]
			// Labels may be few and small, so all rows are read until the image is clearly not labels.
			if y%(m.H/rows+1) != 0 && look.changes > 1000 {
				continue
			}
			for x := range row {
				row[x] = m.Type.Get(stored[x*size:])
			}
			look.addRow(row)
		}
	}
}

func (look *inspection) addRow(row []float64) {
	last := len(row) - 1
	look.border[row[0]]++
	look.border[row[last]]++
	look.borderSamples += 2
	for x, v := range row {
		if x > 0 && v == row[x-1] || math.IsNaN(v) {
			continue
		}
		look.fractions = look.fractions || v != math.Floor(v)
		if len(look.values) <= fewValues {
			look.values[v] = true
		}
		if x > 0 {
			if look.changes++; math.Abs(v-row[x-1]) == 1 {
				look.slight++
			}
			if row[max(x-2, 0)] == row[x-1] && row[min(x+1, last)] == v {
				look.steps++
			}
		}
	}
}

func (look *inspection) twoValued() bool { return len(look.values) <= 2 && look.indexed == 0 }

// labels reports whether values between the images' own would mean nothing: they
// have a palette or two values, or are whole numbers in flat regions with sharp edges.
func (look *inspection) labels() bool {
	if look.indexed == look.images {
		return true
	}
	// A smooth picture that was rounded also has flat runs, but climbs through its values one by one.
	smooth := len(look.values) > fewValues && 10*look.slight >= 9*look.changes
	return !look.fractions && !smooth && look.changes > 0 && (look.twoValued() || 3*look.steps >= 2*look.changes)
}

// paper returns the value that nine tenths of the left and right edges have, if there is one.
func (look *inspection) paper() (float64, bool) {
	for value, count := range look.border {
		if 10*count >= 9*look.borderSamples {
			return value, true
		}
	}
	return 0, false
}
