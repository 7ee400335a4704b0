package raster

import "math"

// Resize returns p at another size, averaging areas along an axis that shrinks and
// interpolating along one that grows. The outer edges coincide, so pixel x of the
// result is centred on (x + 0.5) p.W/w - 0.5.
func (p *Plane) Resize(w, h int) *Plane {
	resized, line := NewPlane(w, h), make([]float32, p.W)
	columns := footprints(p.W, w)
	for y, rows := range footprints(p.H, h) {
		p.mixRows(line, rows.first, rows.weights)
		for x, column := range columns {
			var sum float32
			for k, weight := range column.weights {
				sum += weight * line[column.first+k]
			}
			resized.Pix[y*w+x] = sum
		}
	}
	return resized
}

// A footprint is the run of old pixels that make a new one.
type footprint struct {
	first   int
	weights []float32
}

// footprints averages over a box at least one old pixel wide; at that width it interpolates linearly.
func footprints(from, to int) []footprint {
	step := float64(from) / float64(to)
	all, weights := make([]footprint, to), make([]float32, 0, from+2*to)
	for i := range all {
		centre, half := (float64(i)+0.5)*step, max(step, 1)/2
		lo, hi := max(centre-half, 0), min(centre+half, float64(from))
		start := len(weights)
		for k := math.Floor(lo); k < hi; k++ {
			weights = append(weights, float32((min(k+1, hi)-max(k, lo))/(hi-lo)))
		}
		all[i] = footprint{int(lo), weights[start:]}
	}
	return all
}
