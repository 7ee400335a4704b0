package outline

import (
	"cmp"
	"math"
	"slices"

	"github.com/congeal/congeal/raster"
)

// A masked plane is ink where it exceeds a half, and paper outside its edges.
type masked struct{ *raster.Plane }

func (m masked) at(x, y int) float64 {
	if x < 0 || y < 0 || x >= m.W || y >= m.H {
		return 0
	}
	return float64(m.Pix[y*m.W+x])
}

func (m masked) inked(x, y int) bool { return m.at(x, y) > 0.5 }

// Trace returns the edge of the largest patch of ink, between pixels, or nil if
// there is none. The plane is 0 on paper and 1 in ink. Holes are passed over.
func Trace(ink *raster.Plane) []complex128 {
	m, seen := masked{ink}, make([]bool, len(ink.Pix))
	var best []complex128
	most := 0.0
	for y := range m.H {
		before := false
		for x, v := range m.Row(y) {
			if v > 0.5 && !before && !seen[y*m.W+x] {
				loop := m.follow(x, y, seen)
				if size := math.Abs(area(loop)); size > most {
					best, most = loop, size
				}
			}
			before = v > 0.5
		}
	}
	// Two light passes take out the pixels' steps, which would add to the length unevenly.
	return smoothed(best, true, 2)
}

// follow walks around the ink from a pixel with paper on its left, and marks all
// such pixels on the way. Pixels that touch at a corner are joined.
func (m masked) follow(startX, startY int, seen []bool) (loop []complex128) {
	x, y, outX, outY := startX, startY, -1, 0 // the paper is at (x+outX, y+outY)
	for {
		if outX == -1 {
			seen[y*m.W+x] = true
		}
		inside := m.at(x, y)
		share := (inside - 0.5) / (inside - m.at(x+outX, y+outY))
		loop = append(loop, complex(float64(x)+share*float64(outX), float64(y)+share*float64(outY)))
		switch aheadX, aheadY := -outY, outX; {
		case m.inked(x+aheadX+outX, y+aheadY+outY):
			x, y, outX, outY = x+aheadX+outX, y+aheadY+outY, -aheadX, -aheadY
		case m.inked(x+aheadX, y+aheadY):
			x, y = x+aheadX, y+aheadY
		default:
			outX, outY = aheadX, aheadY
		}
		if x == startX && y == startY && outX == -1 {
			return loop
		}
	}
}

// smoothed returns the values after several passes of weights 1/4, 1/2, 1/4. The ends of an open run stay.
func smoothed(values []complex128, closed bool, passes int) []complex128 {
	n := len(values)
	if n < 3 {
		return values
	}
	now, next := slices.Clone(values), slices.Clone(values)
	for range passes {
		for i := 1; i < n-1; i++ {
			next[i] = scaled(now[i-1]+now[i]+now[i]+now[i+1], 0.25)
		}
		if closed {
			next[0], next[n-1] = scaled(now[n-1]+now[0]+now[0]+now[1], 0.25), scaled(now[n-2]+now[n-1]+now[n-1]+now[0], 0.25)
		}
		now, next = next, now
	}
	return now
}

// Fill returns the share of each pixel that lies inside the polygon.
func Fill(polygon []complex128, w, h int) *raster.Plane {
	const lines = 4 // through each row of pixels
	type crossing struct {
		x    float64
		turn int
	}
	plane := raster.NewPlane(w, h)
	var crossings []crossing
	for line := range lines * h {
		y, row := (float64(line)+0.5)/lines-0.5, plane.Row(line/lines)
		crossings = crossings[:0]
		for i, a := range polygon {
			if b := polygon[(i+1)%len(polygon)]; (imag(a) < y) != (imag(b) < y) {
				x := real(a) + (y-imag(a))/imag(b-a)*real(b-a)
				crossings = append(crossings, crossing{min(max(x+0.5, 0), float64(w)), cmp.Compare(imag(a), imag(b))})
			}
		}
		slices.SortFunc(crossings, func(a, b crossing) int { return cmp.Compare(a.x, b.x) })
		for k, winding := 1, 0; k < len(crossings); k++ {
			from, to := crossings[k-1].x, crossings[k].x
			winding += crossings[k-1].turn
			for x := int(from); winding != 0 && float64(x) < to; x++ {
				row[x] += float32(min(to, float64(x+1))-max(from, float64(x))) / lines
			}
		}
	}
	return plane
}
