package core

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/model/internal/subspace"
	"github.com/congeal/congeal/rounds"
)

// A Flag is a reason to look at an item whose numbers are all there.
type Flag string

// The flags.
const (
	Odd     Flag = "odd"    // its Rank is above OddRank
	OddSize Flag = "size"   // it is far larger or smaller than the rest
	Strays  Flag = "strays" // some of its points were left out
)

const (
	// OddRank is the rank above which an item is flagged.
	OddRank = 0.99
	// FewestToRank items must make a model for it to tell what is ordinary.
	FewestToRank = 8

	// heldOutArray has a row for each of up to keptRows training items: its Distances, then its size.
	heldOutArray = "held_out"
	keptRows     = 1000
	rowLength    = len(Fitted{}.Distances) + 1
)

// measure sets f's Distances. count is the number of training items if f is one of them, and else 0.
func (m *Model) measure(f *Fitted, count int) {
	residual := subspace.SquaredGap(m.Tuples(f.Scores), f.Aligned)
	fromMean, ridge := m.Distances(f.Scores, residual, count)
	f.Distances = [...]float64{f.Error, fromMean, ridge}
	if count > 0 {
		// A regression's residual grows by 1/(1 - leverage) when its item is left out.
		f.Distances[0] /= math.Pow(max(1-m.Leverage(f.Scores, count), 0.1), 2)
	}
}

// HoldOut measures a scored training item, one of count, as if the model had not seen it, and adds it to the
// sum for [Model.Calibrate]. A stranger lies further still, by the share optimism, if the items were matched to suit each other.
func (m *Model) HoldOut(f *Fitted, count int, optimism float64, sum *rounds.Sum) {
	m.measure(f, count)
	floats.Scale(1+optimism, f.Distances[:])
	own := f.Points
	if own.Len() == 0 {
		own = f.Aligned.Moved(f.Pose, m.Spatial)
	}
	sum.Append(heldOutArray, append(f.Distances[:], own.Radius(m.Spatial))...)
}

// Calibrate keeps what [Model.HoldOut] found, as the measure of an ordinary item.
func (m *Model) Calibrate(total *rounds.Sum) {
	rows := total.Lists[heldOutArray]
	count := len(rows) / rowLength
	var kept []float64
	for k := range min(count, keptRows) {
		kept = append(kept, rows[k*count/min(count, keptRows)*rowLength:][:rowLength]...)
	}
	m.Arrays[heldOutArray], m.Errors = kept, column(kept, 0)
}

// column returns one number of each row, rising.
func column(rows []float64, at int) (values []float64) {
	for i := at; i < len(rows); i += rowLength {
		values = append(values, rows[i])
	}
	slices.Sort(values)
	return values
}

// CanRank reports whether enough items made the model for it to tell what is ordinary.
func (m *Model) CanRank() bool { return len(m.norms().oddness) >= FewestToRank }

// Judge sets the Oddness, Rank, SizeRatio and Flags of an item that has its scores, error and size.
func (m *Model) Judge(f *Fitted) {
	if f.Distances == (Fitted{}).Distances {
		m.measure(f, 0)
	}
	n := m.norms()
	oddness := n.logOddness(f.Distances[:])
	f.Oddness, f.Rank, f.SizeRatio, f.Flags = math.Exp2(min(oddness, 100)), math.NaN(), f.Size/n.size, nil
	if m.CanRank() && !math.IsNaN(oddness) {
		f.Rank = n.rank(oddness)
	}
	if f.Rank > OddRank {
		f.Flags = append(f.Flags, Odd)
	}
	if math.Abs(math.Log(f.SizeRatio)) > n.sizeReach {
		f.Flags = append(f.Flags, OddSize)
	}
	if f.Strays > 0 {
		f.Flags = append(f.Flags, Strays)
	}
}

// norms are what is ordinary under a model.
type norms struct {
	scales  []scale   // of each distance
	oddness []float64 // the log oddness of the training items, rising
	// From oddness[tail] on, the items thin out exponentially. Their excesses over that
	// add up to excess, and trusted of them were taken at their word.
	tail            int
	excess, trusted float64

	size      float64 // the median
	sizeReach float64 // the greatest ordinary |log(size / median)|
}

// A scale takes a distance to 0 at the training items' median, and to 1 where about a tenth of them lie further.
type scale struct{ floor, centre, unit float64 }

func (s scale) of(distance float64) float64 { return (math.Log(distance+s.floor) - s.centre) / s.unit }

// newScale takes rising distances, and the distance that rounding alone could give.
func newScale(distances []float64, floor float64) scale {
	s, n := scale{floor: floor + 1e-300, unit: 1}, len(distances)
	s.centre = s.of(distances[n/2])
	// 15% further than usual is never remarkable, and a few items may be alike by chance.
	s.unit = max(s.of(distances[9*(n-1)/10]), 0.15+3/float64(n))
	return s
}

func (m *Model) norms() *norms {
	if n := m.ordinary.Load(); n != nil {
		return n
	}
	n := m.newNorms()
	m.ordinary.Store(n)
	return n
}

func (m *Model) newNorms() *norms {
	// A distance below a millionth of the items' spread is rounding.
	rounding := 1e-6*m.TotalVariance + subspace.Dust(&m.Subspace)
	floors := []float64{rounding / float64(m.Mean.Len()), rounding, 1}
	n, rows := &norms{size: m.Mean.Radius(m.Spatial), sizeReach: math.Log(5)}, m.Arrays[heldOutArray]
	switch {
	case len(rows) >= rowLength && len(rows)%rowLength == 0:
		n.size, n.sizeReach = usualSize(column(rows, rowLength-1))
	case len(m.Errors) == 0:
		return n
	default: // an older model has only its errors
		floors, rows = floors[:1], make([]float64, rowLength*len(m.Errors))
		for i, e := range m.Errors {
			rows[i*rowLength] = e
		}
	}
	for at, floor := range floors {
		n.scales = append(n.scales, newScale(column(rows, at), floor))
	}
	if len(n.scales) > 1 && m.Rank() > 0 {
		// A Gaussian's own squared distances spread this widely, whatever a few items show: its 90%
		// point is 1.28 deviations out, and their relative deviation is √(2 Σλ²) / Σλ.
		n.scales[1].unit = max(n.scales[1].unit, 1.28*math.Sqrt2*floats.Norm(m.Variances, 2)/m.TotalVariance)
	}
	for row := range slices.Chunk(rows, rowLength) {
		n.oddness = append(n.oddness, n.logOddness(row))
	}
	slices.Sort(n.oddness)
	n.fitTail()
	return n
}

// logOddness returns the greatest of the distances, each on its own scale.
func (n *norms) logOddness(distances []float64) float64 {
	oddness := []float64{math.Inf(-1)}
	for at, s := range n.scales {
		oddness = append(oddness, s.of(distances[at]))
	}
	return floats.Max(oddness)
}

// fitTail fits the oddest third of the items. The very oddest may be intruders, so they count only as
// being at least as odd as the next (Epstein and Sobel's estimate from censored lifetimes).
func (n *norms) fitTail() {
	// A prior worth this many items steadies small models. Its excess is about that of a tail
	// that holds half of the items at 0 and a tenth at 1, as the scales make it.
	const priorItems, priorExcess = 6, 0.7
	count := len(n.oddness)
	n.tail = count - 1 - count/3
	last := max(count-2-count/25, n.tail)
	for _, oddness := range n.oddness[n.tail:] {
		n.excess += min(oddness, n.oddness[last]) - n.oddness[n.tail]
	}
	n.trusted, n.excess = float64(last-n.tail)+priorItems, n.excess+priorItems*priorExcess
}

// rank returns the chance that a new ordinary item is less odd. In the tail that is the exponential
// distribution averaged over what its rate may be, so that few items make for a cautious rank.
func (n *norms) rank(oddness float64) float64 {
	count, start := float64(len(n.oddness)), n.oddness[n.tail]
	if oddness <= start {
		return float64(sort.SearchFloat64s(n.oddness, oddness)) / (count + 1)
	}
	return 1 - (count-float64(n.tail))/(count+1)*math.Pow(1+(oddness-start)/n.excess, -n.trusted)
}

// usualSize returns the median of rising sizes, and the log of the ratio to it past which one stands
// out: five robust deviations, but at least 2, as inches for centimetres give, and at most 20.
func usualSize(sizes []float64) (median, reach float64) {
	median = sizes[len(sizes)/2]
	gaps := make([]float64, len(sizes))
	for i, size := range sizes {
		gaps[i] = math.Abs(math.Log(size / median))
	}
	slices.Sort(gaps)
	return median, min(max(5*1.48*gaps[(len(gaps)-1)/2], math.Ln2), math.Log(20))
}
