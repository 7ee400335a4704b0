package likeness

import (
	"math"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// edges says how much of a glyph's outline faces each of eight directions in each
// cell. The coarse map draws a match in from afar, and the fine one decides it.
// Each has unit length.
type edges struct{ coarse, fine simd.CellMap }

const (
	// poolReach is the margin of zeros, in pixels, that pooling may read.
	poolReach = 6
	rowLength = 8 * canvasSide
)

// An edgeFinder holds the filters and the scratch space that make edges.
type edgeFinder struct {
	blur, coarse, fine []float32
	ink, smooth        canvas
	directions         [(canvasSide + 2*poolReach) * rowLength]float32
	line               [rowLength + 8*2*poolReach]float32
	pooled             [simd.CellSide][rowLength]float32
}

func newEdgeFinder() *edgeFinder {
	return &edgeFinder{blur: raster.Gaussian(1.1), coarse: poolTaps(2.4), fine: poolTaps(0.8)}
}

// poolTaps returns a Gaussian centred between two pixels, where a cell's middle lies.
func poolTaps(sigma float64) []float32 {
	taps := make([]float32, 2*min(int(math.Ceil(2.5*sigma)), poolReach))
	for k := range taps {
		z := (float64(k-len(taps)/2) + 0.5) / sigma
		taps[k] = float32(math.Exp(-z * z / 2))
	}
	return taps
}

func (f *edgeFinder) describe(dst *edges, ink figure.Ink, toInk group.Transform) {
	ink.Draw(f.ink.plane(), toInk)
	f.ink.plane().Filter(f.smooth.plane(), f.blur, f.blur)
	f.splitSlopes()
	f.pool(&dst.coarse, f.coarse)
	f.pool(&dst.fine, f.fine)
}

// splitSlopes writes each pixel's gradient as a sum of the two nearest of the eight
// directions, and lets a little of each spill to its neighbours.
func (f *edgeFinder) splitSlopes() {
	const spill = 0.1
	clear(f.directions[:])
	for y := range canvasSide {
		above, row, below := f.smooth[max(y-1, 0)*canvasSide:], f.smooth[y*canvasSide:], f.smooth[min(y+1, canvasSide-1)*canvasSide:]
		for x := range canvasSide {
			dx, dy := row[min(x+1, canvasSide-1)]-row[max(x-1, 0)], below[x]-above[x]
			// Bits compare as magnitudes do, and need no branches.
			bitsX, bitsY := math.Float32bits(dx), math.Float32bits(dy)
			sizeX, sizeY := bitsX&^(1<<31), bitsY&^(1<<31)
			less, more := math.Float32frombits(min(sizeX, sizeY)), math.Float32frombits(max(sizeX, sizeY))
			straight, diagonal := more-less, math.Sqrt2*less
			octant := octants[bitsX>>31<<2|bitsY>>31<<1|(sizeX-sizeY)>>31]
			cell := (*[8]float32)(f.directions[(y+poolReach)*rowLength+8*x:])
			cell[octant[0]&7], cell[octant[1]&7] = spill*diagonal+straight, spill*straight+diagonal
			cell[(2*octant[0]-octant[1])&7], cell[(2*octant[1]-octant[0])&7] = spill*straight, spill*diagonal
		}
	}
}

// octants gives the straight and the diagonal direction, by dx < 0, dy < 0 and |dx| < |dy|.
var octants = [8][2]uint8{{0, 1}, {2, 1}, {0, 7}, {6, 7}, {4, 3}, {2, 3}, {4, 5}, {6, 5}}

// pool sums the directions into cells, and evens out their strength: by a square
// root, so that a faint stroke counts, and then cell by cell.
func (f *edgeFinder) pool(dst *simd.CellMap, taps []float32) {
	const floor = 0.05 // of the root of the strongest edge
	first := poolReach + 1 - len(taps)/2
	var peak uint32
	for y := range f.pooled {
		simd.Filter(f.line[8*poolReach:][:rowLength], f.directions[(first+2*y)*rowLength:], taps, rowLength)
		simd.Filter(f.pooled[y][:], f.line[8*first:], taps, 8)
		for x := 0; x < rowLength; x += 16 {
			c := (*[8]float32)(f.pooled[y][x:])
			peak = max(peak, math.Float32bits(c[0]+c[1]+c[2]+c[3]+(c[4]+c[5]+c[6]+c[7])))
		}
	}
	for y := range f.pooled {
		dst.SetRoots(y, f.pooled[y][:], 1/max(math.Float32frombits(peak), 1e-20), floor)
	}
	mean := simd.Dot(dst[:], dst[:])/(simd.CellSide*simd.CellSide) + 1e-20
	for y := range simd.CellSide {
		for row := dst.Row(y); len(row) >= 8; row = row[8:] {
			c := (*[8]float32)(row)
			energy := c[0]*c[0] + c[1]*c[1] + c[2]*c[2] + c[3]*c[3] + (c[4]*c[4] + c[5]*c[5] + c[6]*c[6] + c[7]*c[7])
			gain := 1 / float32(math.Sqrt(float64(energy+mean)))
			c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7] = gain*c[0], gain*c[1], gain*c[2], gain*c[3], gain*c[4], gain*c[5], gain*c[6], gain*c[7]
		}
	}
	toUnitLength(dst[:])
}

// sketchSide blocks of 2 x 2 cells, each way, make up the sketch of a glyph.
const sketchSide = 6

func (e *edges) sketch() (s Sketch) {
	for i := range sketchSide * sketchSide {
		x, y := 2+2*(i%sketchSide), 2+2*(i/sketchSide)
		for k := range 4 {
			for d, v := range e.coarse.Row(y + k/2)[8*(x+k%2):][:8] {
				s[8*i+d] += v
			}
		}
	}
	toUnitLength(s[:])
	return s
}

// packedEdges are edges in a sixth of the room.
type packedEdges struct {
	levels [2][simd.CellSide][8 * simd.CellSide]byte
	scales [2]float32 // that bring them back to unit length
}

// pack keeps e, and spoils it.
func (p *packedEdges) pack(e *edges) {
	const toByte = 1024 // at unit length, edges stay below 1/4
	for level, cells := range [2]*simd.CellMap{&e.coarse, &e.fine} {
		simd.Scale(cells[:], toByte)
		for y := range simd.CellSide {
			simd.EncodeUint8(p.levels[level][y][:], cells.Row(y))
			simd.DecodeUint8(cells.Row(y), p.levels[level][y][:])
		}
		p.scales[level] = 1 / sqrt(simd.Dot(cells[:], cells[:])+1e-20)
	}
}

func (p *packedEdges) unpack(e *edges) {
	for level, cells := range [2]*simd.CellMap{&e.coarse, &e.fine} {
		for y := range simd.CellSide {
			simd.DecodeUint8(cells.Row(y), p.levels[level][y][:])
		}
		simd.Scale(cells[:], p.scales[level])
	}
}
