package flow

import (
	"math"
	"slices"

	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// spectra is the most that a prior has: one for each axis of a volume, or for the knots and the lines of a plane.
const spectra = 4

// A Prior says how items bend: the displacement is a stationary Gaussian process.
type Prior struct {
	// Variance is that of one mode, in square voxels, for each spectrum and band of frequencies.
	Variance [spectra][bands]float64
	// Noise is how much more the noise sways a fit than it would if each voxel's were independent.
	Noise float64
	// Ragged says that the items may differ as much in their finest detail as in their outline, as different subjects do.
	Ragged bool
	// Ceiling, unless nil, is the most variance that [Prior.Learn] may give.
	Ceiling *[spectra][bands]float64
}

// NewPrior returns a loose prior to start from. Along each axis, displacements
// have the given deviation and stay alike over the given reach, both as shares of the frame's longest side.
func NewPrior(l warp.Lattice, frame raster.Extent, deviation, reach float64) *Prior {
	m, p := modesOf(l, frame.Spacing), &Prior{Noise: 1}
	longest := max(float64(frame.W)*frame.Spacing[0], float64(frame.H)*frame.Spacing[1], float64(frame.D-1)*frame.Spacing[2])
	// Matérn's spectrum for fields with two derivatives.
	spectrum := func(band int) float64 {
		return math.Pow(1+math.Pow(math.Pi*frequencyOf(band)*reach, 2), -2-float64(m.dim)/2)
	}
	var total float64
	for _, band := range m.band {
		if band != noiseBand && band != unused {
			total += spectrum(band)
		}
	}
	for s, part := range m.parts {
		scale := math.Pow(deviation*longest/frame.Spacing[part.axis], 2) * float64(m.knots) / (total + spectrum(0))
		if part.passed == nil {
			scale *= float64(m.rows) / float64(m.knots)
		}
		for band := range min(noiseBand, bandOf(usableFrequency*float64(slices.Max(l.Cells[:])))+1) {
			p.Variance[s][band] = scale * spectrum(band)
		}
	}
	return p
}

// Stiffened returns p with no variance at all.
func (p *Prior) Stiffened() *Prior {
	return &Prior{Noise: p.Noise, Ragged: p.Ragged, Ceiling: p.Ceiling}
}

// Stiff reports whether the prior allows no warp at all.
func (p *Prior) Stiff() bool { return p.Variance == [spectra][bands]float64{} }

// Deviation returns the root mean square displacement that the prior expects, in voxels.
func (p *Prior) Deviation(l warp.Lattice, frame raster.Extent) float64 {
	m, total := modesOf(l, frame.Spacing), 0.0
	for s, part := range m.parts {
		for j, band := range part.band {
			switch {
			case band == unused:
			case part.passed == nil:
				total += p.Variance[s][band] / float64(m.rows)
			default:
				total += p.Variance[s][band] * float64(part.passed[j]*part.passed[j]) / float64(m.knots)
			}
		}
	}
	return math.Sqrt(total)
}
