package align

import (
	"slices"

	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

// hidePadding marks as missing the zeros that an earlier registration left along the edges of a plane.
// Their rim is the sharpest thing in it, and does not move with the scene. Zeros that take
// much of the plane, or also occur inside it, are the scene's own ground, and stay.
func (s *source) hidePadding(im *register.Image, m *raster.Image) {
	const (
		mostPadding, mostInside = 0.25, 0.001 // shares of the plane
		rim                     = 2           // pixels that interpolation blended with the padding
	)
	size := m.Type.Size()
	isZero := func(pixel int) bool { return m.Type.Get(m.PlaneBytes(max(s.Channel, 0))[pixel*size:]) == 0 }
	if s.Volumes || s.Grounded || !slices.ContainsFunc([]int{0, m.W - 1, (m.H - 1) * m.W, m.H*m.W - 1}, isZero) {
		return
	}
	spans, padding, inside := make([][2]int, m.H), 0, 0 // of each row, the part that is not padding
	for y := range spans {
		lo, hi := 0, m.W
		for lo < hi && isZero(y*m.W+lo) {
			lo++
		}
		for lo < hi && isZero(y*m.W+hi-1) {
			hi--
		}
		for x := lo; x < hi; x++ {
			if isZero(y*m.W + x) {
				inside++
			}
		}
		spans[y], padding = [2]int{lo, hi}, padding+m.W-(hi-lo)
	}
	if area := float64(m.W * m.H); float64(padding) > mostPadding*area || float64(inside) > mostInside*area {
		return
	}
	// Coarser levels may have been made already, so the pyramid starts again, on the same storage.
	plane := im.Reset(im.Full, 0).Slice(0)
	im.Holed = true
	for y := range spans {
		row := plane.Row(y)
		for _, span := range spans[max(y-rim, 0):min(y+rim+1, m.H)] {
			for x := range row {
				if span[0] > 0 && x < span[0]+rim || span[1] < m.W && x >= span[1]-rim {
					row[x] = nan
				}
			}
		}
	}
}
