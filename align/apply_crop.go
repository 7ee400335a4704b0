package align

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/warp"
)

// cropToCovered crops to the largest box of the common frame whose voxels all fall between the outer centres of every ok item.
func (m *Mapping) cropToCovered(status []item.Status) error {
	var counted []int
	size := m.frame.Size()
	for i, own := range m.sizes {
		if (i < len(status) && status[i] != item.OK) || own.W == 0 {
			continue
		}
		if counted = append(counted, i); m.frame.W == 0 {
			size = [3]int{max(size[0], own.W), max(size[1], own.H), max(size[2], own.D)}
		}
	}
	if m.dim == 2 {
		size[2] = 1
	}
	c := &coverage{size: size, dim: m.dim, rows: slices.Repeat([]interval{{0, float64(size[0] - 1)}}, size[1]*size[2])}
	err := parallel.For(context.Background(), len(counted), func(k int) error {
		t, err := m.Transform(counted[k])
		if own := m.sizes[counted[k]].Size(); t.Field == nil {
			c.restrictToMatrix(t.Matrix, own)
		} else {
			c.restrictToWarp(t, own)
		}
		return err
	})
	if err != nil {
		return err
	}
	if m.Crop, m.CropSlices = c.largestBox(); m.Crop.Empty() {
		return errors.New("no area is covered by every item, so there is nothing to crop to")
	}
	if m.dim == 2 {
		m.CropSlices = [2]int{}
	}
	return nil
}

// A coverage is the part of each row of the common frame that some items all cover.
type coverage struct {
	size  [3]int
	dim   int
	mutex sync.Mutex
	rows  []interval
}

// An interval of x is empty if lo > hi.
type interval struct{ lo, hi float64 }

func (v interval) within(w interval) interval { return interval{max(v.lo, w.lo), min(v.hi, w.hi)} }

// pixels returns how many whole positions it holds.
func (v interval) pixels() int { return int(max(math.Floor(v.hi)-math.Ceil(v.lo)+1, 0)) }

// restrict keeps the x at which slope x + offset is not negative.
func (v *interval) restrict(slope, offset float64) {
	const slack = 1e-6 // so that rounding costs the identity no pixels
	switch edge := (-slack - offset) / slope; {
	case slope > 0:
		v.lo = max(v.lo, edge)
	case slope < 0:
		v.hi = min(v.hi, edge)
	case offset < -slack:
		v.hi = -1
	}
}

func (c *coverage) restrictToMatrix(t group.Transform, own [3]int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	m := t.Matrix()
	for r := range c.rows {
		y, z := float64(r%c.size[1]), float64(r/c.size[1])
		depth := m[3][1]*y + m[3][2]*z + m[3][3]
		for axis := range c.dim {
			// 0 <= p/w <= most, where p and w are both linear in x.
			offset, most := m[axis][1]*y+m[axis][2]*z+m[axis][3], float64(own[axis]-1)
			c.rows[r].restrict(m[axis][0], offset)
			c.rows[r].restrict(most*m[3][0]-m[axis][0], most*depth-offset)
		}
	}
}

// restrictToWarp keeps the longest run of each row that falls in the item.
func (c *coverage) restrictToWarp(t warp.Transform, own [3]int) {
	const slack = 1e-3 // for single precision
	var runs []interval
	for at := range t.Forward(c.dim, c.size) {
		for first := 0; first < len(at[0]); first += c.size[0] {
			start, longest := 0, interval{0, -1}
			for x := range c.size[0] {
				for axis := range c.dim {
					if p := at[axis][first+x]; !(p >= -slack && p <= float32(own[axis]-1)+slack) {
						start = x + 1
					}
				}
				if float64(x-start) > longest.hi-longest.lo {
					longest = interval{float64(start), float64(x)}
				}
			}
			runs = append(runs, longest)
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for r, run := range runs {
		c.rows[r] = c.rows[r].within(run)
	}
}

// largestBox tries every run of slices and of rows, and passes over those that could not beat the best so far.
func (c *coverage) largestBox() (box image.Rectangle, zs [2]int) {
	// The search is quadratic in the rows, so in a very tall frame it starts from only some.
	const mostStarts = 8192
	height, best := c.size[1], 0
	for front := range c.size[2] {
		rows := slices.Clone(c.rows[front*height:][:height])
		for back := front; back < c.size[2]; back++ {
			for y := range rows {
				rows[y] = rows[y].within(c.rows[back*height+y])
			}
			depth := back - front + 1
			for top := 0; top < height; top += height/mostStarts + 1 {
				shared := rows[top]
				for bottom := top; bottom < height; bottom++ {
					if shared = shared.within(rows[bottom]); shared.pixels()*(height-top)*depth <= best {
						break
					}
					if volume, left := shared.pixels()*(bottom-top+1)*depth, int(math.Ceil(shared.lo)); volume > best {
						best, box, zs = volume, image.Rect(left, top, left+shared.pixels(), bottom+1), [2]int{front, back + 1}
					}
				}
			}
		}
	}
	return box, zs
}
