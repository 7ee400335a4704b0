package register

import (
	"slices"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// Hot pixels stay put while the scene moves, and cosmic rays outshine it, so either would
// rule a fit. They are told from stars and beads by being sharper than optics allow.
const (
	// A spike stands this many spreads clear of the usual value, and is cut back to that.
	spikeHeight = 5.5
	// Fewer than spikeCompany of its eight neighbours reach spikeShoulder of its height.
	spikeCompany, spikeShoulder = 3, 0.2
)

// A Band is the range of an item's ordinary values. The zero value is no band.
type Band struct{ Middle, Reach float32 }

// BandOf estimates the band from a sample of the pixels.
func BandOf(pix []float32) Band {
	const count = 101
	sample := make([]float32, 0, count)
	for k := range uint64(count) {
		if v := pix[k*2654435761%uint64(len(pix))]; !isNaN(v) {
			sample = append(sample, v)
		}
	}
	if len(sample) < count/4 {
		return Band{}
	}
	slices.Sort(sample)
	tail := len(sample) / 25
	const tailSpreads = 3.5 // between the two tails of a normal distribution
	return Band{sample[len(sample)/2], spikeHeight * (sample[len(sample)-1-tail] - sample[tail]) / tailSpreads}
}

// CutSpikes cuts back the spikes in p that leave the band, and reports whether there were any. holed says whether p may have NaN.
func (b Band) CutSpikes(p *raster.Plane, holed bool) (found bool) {
	const run = 1024 // pixels that are cleared at a glance
	lo, hi := b.Middle-b.Reach, b.Middle+b.Reach
	for first := 0; first < len(p.Pix) && b.Reach > 0; first += run {
		values := p.Pix[first:min(first+run, len(p.Pix))]
		if !holed { // Bounds cannot take NaN
			if least, most := simd.Bounds(values); least >= lo && most <= hi {
				continue
			}
		}
		for k, value := range values {
			if (value < lo || value > hi) && alone(p, first+k, b.Middle) {
				values[k], found = min(max(value, lo), hi), true
			}
		}
	}
	return found
}

// alone reports whether pixel i stands out from the middle value without its neighbours.
func alone(p *raster.Plane, i int, middle float32) bool {
	x, y, perHeight, company := i%p.W, i/p.W, 1/(p.Pix[i]-middle), -1 // it will count itself
	for row := max(y-1, 0); row <= min(y+1, p.H-1) && company < spikeCompany; row++ {
		for _, near := range p.Row(row)[max(x-1, 0):min(x+2, p.W)] {
			if (near-middle)*perHeight > spikeShoulder {
				company++
			}
		}
	}
	return company < spikeCompany
}
