package flow

import (
	"math"
	"sync"

	"github.com/congeal/congeal/internal/spline"
	"github.com/congeal/congeal/warp"
)

// modes is the basis in which a stationary prior is diagonal: the orthonormal cosine transform of the
// knots, and in a plane that of the scan lines. A vector of modes has those of the knots for each axis, and then those of the lines.
type modes struct {
	lattice     warp.Lattice
	dim, knots  int
	rows, lines int // of the frame, and the modes that their shifts have; 0 in a volume

	toKnots, fromKnots spline.Separable
	toRows             *spline.Matrix // rows x lines
	rowsToKnots        *spline.Matrix // the mean of the rows that each row of knots weighs on

	// For each mode of one axis: its band, and for the knots the root of the share of its power that the spline passes.
	band, lineBand []int
	passed         []float32
	parts          []part
}

const (
	// Each band of frequencies has one variance. This many to an octave follow even a Gaussian spectrum.
	bandsPerOctave = 3
	bands          = 10*bandsPerOctave + 2
	// The highest frequencies of the lattice are never used, so that what the data says of them measures its noise.
	noiseBand       = bands - 1
	usableFrequency = 0.75 // of the lattice's limit
	unused          = -1
	mostLineModes   = 512
)

// bandOf returns the band of a frequency, in half waves along the frame's longest side.
func bandOf(frequency float64) int {
	return min(int(bandsPerOctave*math.Log2(1+frequency)+0.5), noiseBand-1)
}

// frequencyOf returns that in the middle of a band.
func frequencyOf(band int) float64 { return math.Exp2(float64(band)/bandsPerOctave) - 1 }

type modesKey struct {
	lattice warp.Lattice
	spacing [3]float64
}

// lastModes saves making the same basis for each round's template.
var lastModes struct {
	sync.Mutex
	key   modesKey
	modes *modes
}

func modesOf(l warp.Lattice, spacing [3]float64) *modes {
	lastModes.Lock()
	defer lastModes.Unlock()
	if key := (modesKey{l, spacing}); lastModes.key != key {
		lastModes.key, lastModes.modes = key, newModes(l, spacing)
	}
	return lastModes.modes
}

// cosines returns the first count vectors of the orthonormal cosine basis on n samples, as columns.
func cosines(n, count int) *spline.Matrix {
	table := make([]float64, 4*n)
	for i := range table {
		table[i] = math.Sqrt(2/float64(n)) * math.Cos(math.Pi*float64(i)/float64(2*n))
	}
	return spline.NewMatrix(n, count, func(i, k int) float64 {
		if k == 0 {
			return table[0] / math.Sqrt2
		}
		return table[uint32((2*i+1)*k)%uint32(4*n)]
	})
}

func newModes(l warp.Lattice, spacing [3]float64) *modes {
	m := &modes{lattice: l, dim: l.Dim(), knots: l.Len()}
	shape, longest := l.Shape(), 0.0
	for axis := range m.dim {
		m.toKnots = append(m.toKnots, cosines(shape[axis], shape[axis]))
		longest = max(longest, float64(l.Size[axis])*spacing[axis])
	}
	m.fromKnots = m.toKnots.T()
	for k := range m.knots {
		at := [3]int{k % shape[0], k / shape[0] % shape[1], k / shape[0] / shape[1]}
		squared, passed, usable := 0.0, 1.0, true
		for axis := range m.dim {
			share := float64(at[axis]) / float64(shape[axis])
			frequency, angle := share*longest/(l.Step(axis)*spacing[axis]), math.Pi*share
			// The spectrum of a cubic B-spline's autocorrelation, which is the spline of degree 7 at the integers.
			passed *= (2416 + 2382*math.Cos(angle) + 240*math.Cos(2*angle) + 2*math.Cos(3*angle)) / 5040
			squared, usable = squared+frequency*frequency, usable && share < usableFrequency
		}
		band := bandOf(math.Sqrt(squared))
		switch {
		case !usable:
			band = noiseBand
		case m.dim == 2 && at[0] == 0: // the lines have all that is even along x
			band = unused
		}
		m.band, m.passed = append(m.band, band), append(m.passed, float32(math.Sqrt(passed)))
	}
	for axis := range m.dim {
		m.parts = append(m.parts, part{axis * m.knots, axis, m.band, m.passed})
	}
	if m.dim == 2 {
		m.rows, m.lines = l.Size[1], min(l.Size[1], mostLineModes)
		m.toRows = cosines(m.rows, m.lines)
		for k := range m.lines {
			m.lineBand = append(m.lineBand, bandOf(float64(k)*longest/(float64(m.rows)*spacing[1])))
		}
		m.parts = append(m.parts, part{2 * m.knots, 0, m.lineBand, nil}, part{2*m.knots + m.lines, 1, m.lineBand, nil})
		weights, totals := spline.NewAxis(l.Cells[1], m.rows, 0, 1/l.Step(1)).Matrix, make([]float64, shape[1])
		for i, w := range weights.Data {
			totals[i%shape[1]] += float64(w)
		}
		m.rowsToKnots = spline.NewMatrix(shape[1], m.rows, func(j, y int) float64 { return float64(weights.Data[y*shape[1]+j]) / totals[j] })
	}
	return m
}

// len returns the length of a vector of modes.
func (m *modes) len() int { return m.dim*m.knots + 2*m.lines }

// A part is the modes of one spectrum: those of the knots along one axis, or of the lines.
type part struct {
	first  int
	axis   int
	band   []int
	passed []float32 // nil for lines
}
