package align

import (
	"strconv"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// An average makes the mean images, before and after, at full size and in the items' own units.
type average struct {
	W, H          int
	Interpolation raster.Interpolation
	Before, After []*raster.Plane
}

// add adds an item's planes: three for colour, and otherwise the one that was aligned.
func (a *average) add(f *fitter, m *raster.Image, channel int, pose group.Transform, sum *rounds.Sum) {
	channels, kind := []int{max(channel, 0)}, "gray"
	if m.RGB && channel == brightness {
		channels, kind = []int{0, 1, 2}, "colour"
	}
	f.warped, f.spare = raster.Reuse(f.warped, a.W, a.H), raster.Reuse(f.spare, m.W, m.H)
	ones := f.ones(a.W)
	for k, c := range channels {
		m.ReadChannel(f.spare, c)
		for when, t := range []group.Transform{group.Identity(), pose} {
			moved := f.spare
			if when == 1 || m.W != a.W || m.H != a.H {
				moved = f.warped
				raster.Resample(moved, f.spare, t, a.Interpolation, nan)
			}
			s := stackIn(sum.Plane(averageKey(kind, when, k), 2*a.W*a.H))
			simd.Accumulate(s.sum, s.cover, moved.Pix, ones, simd.Tone{Gain: 1})
		}
	}
}

func averageKey(kind string, when, plane int) string { return kind + strconv.Itoa(3*when+plane) }

// finish divides the sums. Among colour items, a grey one counts in all three planes.
func (a *average) finish(total *rounds.Sum) {
	n, planes := 2*a.W*a.H, 1
	if total.Planes[averageKey("colour", 0, 0)] != nil {
		planes = 3
	}
	for when, means := range []*[]*raster.Plane{&a.Before, &a.After} {
		for k := range planes {
			s := stackIn(total.Plane(averageKey("gray", when, 0), n))
			if planes == 3 {
				gray := s
				s = stackIn(total.Plane(averageKey("colour", when, k), n))
				s.add(1, gray)
			}
			for i, cover := range s.cover {
				s.sum[i] /= cover
			}
			*means = append(*means, &raster.Plane{W: a.W, H: a.H, Pix: s.sum})
		}
	}
}
