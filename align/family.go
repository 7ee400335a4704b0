package align

import (
	"math"

	"github.com/congeal/congeal/group"
)

// richer lists the families that [Auto] may step up to, with the generators that each adds.
var richer = [3]struct {
	family     group.Family
	generators []int
}{{group.Rigid, []int{2}}, {group.Similarity, []int{3}}, {group.Affine, []int{4, 5}}}

// A ballot counts the items, and for each richer family sums their capped evidence
// for it and counts those that cannot do without it.
type ballot []float64

const (
	ballotSize = 1 + 2*len(richer)
	// leastMotion, in pixels at the radius, is what a generator must move to be worth having.
	leastMotion = 0.05
)

// vote adds the item's say: how many standard errors from none its best affine pose has
// each generator. The errors come from the scatter of the tiles in the last comparison,
// so that parts of a scene that move on their own are not taken for a strain of the whole.
func (f *fitter) vote(b ballot) {
	h, scatter := f.equations.curvature(6), f.equations.matrix(termXRXR, 6)
	step, ok := solve(h, f.equations.vector(termXR), 6)
	if !ok {
		return
	}
	c, scale := f.template.Canvas, float64(int(1)<<f.target.level)
	strain := strainOf(f.pose, f.home)
	sofar := [6]float64{2: turnOf(f.pose, f.home), strain[0] + math.Log(f.home.Det())/2, strain[1], strain[2]}
	b[0]++
	for k, option := range richer {
		var squared, motion float64
		for _, i := range option.generators {
			var unit [6]float64
			unit[i] = 1
			row, _ := solve(h, unit, 6)
			size := sofar[i]*c.radius()/scale - step[i]
			variance := max(quadratic(scatter, row), row[i]*float64(f.spread)) + leastMotion*leastMotion/(4*scale*scale)
			squared, motion = squared+size*size/variance/float64(len(option.generators)), math.Hypot(motion, size)
		}
		b[1+2*k] += min(squared, 16)
		if squared > 36 && motion > 0.5 {
			b[2+2*k]++
		}
	}
}

// quadratic returns x' m x from the lower triangle of m.
func quadratic(m [6][6]float64, x [6]float64) (sum float64) {
	for i := range x {
		sum += m[i][i] * x[i] * x[i]
		for j := range i {
			sum += 2 * m[i][j] * x[i] * x[j]
		}
	}
	return sum
}

// winner returns the simplest family, no simpler than least, that leaves no clear motion unexplained.
func (b ballot) winner(least group.Family) group.Family {
	for k, option := range richer {
		needed := b[1+2*k] > 3*b[0]+6 || b[2+2*k] > 0
		if needed && option.family.Freedom() > least.Freedom() {
			least = option.family
		}
	}
	return least
}
