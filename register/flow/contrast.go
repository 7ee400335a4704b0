package flow

import (
	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// LocalContrast returns the item with each voxel replaced by its distance from the mean around it, over the deviation
// around it. The squared difference of two such images is 2 - 2 × their local correlation, which is blind to lighting, to tissue
// contrast, and to cells that flash. The result is for the given level of a frame, and lasts until the next call.
func (s *Solver) LocalContrast(it Item, frame raster.Extent, l int) Item {
	// The neighbourhood is a Gaussian that holds about a hundred voxels.
	deviation := 3.0
	if frame.Dim() == 3 {
		deviation = 1.8
	}
	l = it.levelFor(frame.Level(l).To(frame).Det())
	for len(s.contrasts) < len(it.Channels) {
		s.contrasts = append(s.contrasts, new(raster.Pyramid))
	}
	for c, channel := range it.Channels {
		g := s.contrasts[c].Reset(channel.Full, l)
		copy(g.Pix, channel.Level(l).Pix)
		s.contrasts[c].Holed = s.normalise(g, deviation)
	}
	return Item{Channels: s.contrasts[:len(it.Channels)], Matrix: it.Matrix}
}

// normalise works in place, and reports whether g has NaN, which stays.
func (s *Solver) normalise(g *raster.Grid, deviation float64) (holed bool) {
	const flat = 0.1 // of the mean variance; where there is less, the contrast fades
	var holes []int
	s.local = raster.ReuseGrid(s.local, g.Extent)
	if sum := simd.Sum(g.Pix); sum != sum {
		for i, v := range g.Pix {
			if v != v {
				holes = append(holes, i)
			}
		}
		g.FillHoles()
	}
	g.Add(-1, g.Blur(s.local, deviation))
	simd.Multiply(s.local.Pix, g.Pix, g.Pix)
	s.spread = s.local.Blur(s.spread, deviation)
	spread := s.spread.Pix
	f32.AddScalar(spread, spread, flat*simd.Sum(spread)/float32(len(spread))+1e-30)
	f32.Sqrt(spread, spread)
	f32.Div(g.Pix, g.Pix, spread)
	for _, i := range holes {
		g.Pix[i] = nan
	}
	return holes != nil
}
