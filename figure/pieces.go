package figure

import (
	"image"
	"math"

	"github.com/congeal/congeal/raster"
)

// pieces are the connected parts of a set of pixels. Pixels that touch at a corner are joined.
type pieces struct {
	all  []piece
	runs []run
}

type piece struct {
	area  float64
	sides float64 // of pixels, along its edge
	peak  float32
	box   image.Rectangle
}

// width is that of a stroke, or the radius of a disc: twice the area over the perimeter.
// Averaged over directions, the sides of pixels overstate a length by 4/π.
func (p piece) width() float64 { return 2 * p.area / (p.sides * math.Pi / 4) }

// A run is pixels [from, to) of row y.
type run struct {
	y, from, to int32
	piece       int32 // while runs are being joined, an earlier run of the same piece
	covered     int32 // pixels with one of the set above them
	peak        float32
}

// findPieces returns the pieces of the pixels in (lo, hi], by union and find on their runs.
func findPieces(p *raster.Plane, lo, hi float32) pieces {
	runs := make([]run, 0, 2*p.H)
	root := func(i int32) int32 {
		for runs[i].piece != i {
			runs[i].piece = runs[runs[i].piece].piece
			i = runs[i].piece
		}
		return i
	}
	above := 0 // the first run that can touch the next one
	for y := range int32(p.H) {
		row, first := p.Row(int(y)), len(runs)
		for x := 0; x < len(row); x++ {
			if !(row[x] > lo && row[x] <= hi) {
				continue
			}
			self := int32(len(runs))
			r := run{y: y, from: int32(x), piece: self, peak: row[x]}
			for ; x < len(row) && row[x] > lo && row[x] <= hi; x++ {
				if row[x] > r.peak {
					r.peak = row[x]
				}
			}
			r.to = int32(x)
			runs = append(runs, r)
			for above < first && runs[above].to < r.from {
				above++
			}
			for k := above; k < first && runs[k].from <= r.to; k++ {
				runs[self].covered += min(r.to, runs[k].to) - max(r.from, runs[k].from)
				a, b := root(int32(k)), root(self)
				runs[max(a, b)].piece = min(a, b)
			}
		}
		above = first
	}
	var all []piece
	for i := range runs {
		r := &runs[i]
		if int(r.piece) == i {
			r.piece, all = int32(len(all)), append(all, piece{peak: r.peak})
		} else {
			r.piece = runs[r.piece].piece
		}
		one, length := &all[r.piece], r.to-r.from
		one.area, one.sides, one.peak = one.area+float64(length), one.sides+float64(2+2*(length-r.covered)), max(one.peak, r.peak)
		one.box = one.box.Union(image.Rect(int(r.from), int(r.y), int(r.to), int(r.y)+1))
	}
	return pieces{all, runs}
}

// paint sets the pixels of the chosen pieces to a value.
func (s pieces) paint(p *raster.Plane, value float32, chosen func(piece) bool) {
	for _, r := range s.runs {
		if chosen(s.all[r.piece]) {
			for x := r.from; x < r.to; x++ {
				p.Pix[int(r.y)*p.W+int(x)] = value
			}
		}
	}
}

// body returns the bulkiest piece, which a long, thin bar is not.
func (s pieces) body() (body piece) {
	most := 0.0
	for _, one := range s.all {
		if bulk := one.area * one.width() * float64(one.peak); bulk > most {
			body, most = one, bulk
		}
	}
	return body
}

const (
	// faint is the share of full ink that some pixel of a piece must reach.
	faint = 0.25
	// Dust is narrower than this share of the body's width. The dot of an i has a half.
	dustWidth = 0.25
	// A piece with this share of the body's area is never dust, and belongs to a silhouette if it is as stout.
	partArea = 0.25
	// A pinhole has less than this share of a silhouette's area.
	pinholeArea = 0.02
)

// sweep removes from ink what is no part of the object, and fills the pinholes of a solid one.
func sweep(ink *raster.Plane, solid bool) {
	set := findPieces(ink, 0, 1)
	body := set.body()
	if len(set.all) > 1 {
		set.paint(ink, 0, func(one piece) bool {
			narrow, small := one.width() < dustWidth*body.width(), one.area < partArea*body.area
			return one != body && (one.peak < faint || narrow && small || solid && (narrow || small))
		})
	}
	if solid {
		inner := image.Rect(0, 0, ink.W, ink.H).Inset(1)
		// A hole is taken with its soft rim, so that no ring is left.
		const nearlyFull = 0.9
		for _, rim := range [2]float32{nearlyFull, 0.5} {
			findPieces(ink, -1, rim).paint(ink, 1, func(one piece) bool { return one.area < pinholeArea*body.area && one.box.In(inner) })
		}
	}
}
