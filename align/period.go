package align

import (
	"slices"
	"sort"
	"strconv"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/register"
	"github.com/congeal/congeal/rounds"
)

// A period is a run of items that share a template. Periods are congealed apart, and linked at the end.
type period struct {
	Index      int // its place among the periods
	Start, End int // its first item, and the one after its last
	Template   *register.Template
	Typical    register.Quality
	Head, Tail *register.Template // of its first and last items alone, if it has neighbours and they matched
	Next       int                // the level of the next template
	Gauge      group.Transform    // from the next template's working frame to this one's
	Entropy    *register.Entropy  // under that objective

	Frame group.Transform // from the common frame to the working frame, once that is fixed
	Slack float64         // the uncertainty of that, in pixels
	// Adrift says that it could not be linked to the others.
	Adrift bool
}

func (e *estimator) periodOf(i int) *period {
	return &e.Periods[sort.Search(len(e.Periods), func(k int) bool { return i < e.Periods[k].End })]
}

// key returns the name of one of the period's sums.
func (p *period) key(name string) string {
	if p.Index == 0 {
		return name
	}
	return name + strconv.Itoa(p.Index)
}

// stack returns one of the sums for the next template.
func (p *period) stack(sum *rounds.Sum, name string) register.Stack {
	frame := p.Template.Frame
	return register.Stack{Frame: frame, Level: p.Next, Data: sum.Plane(p.key(name), 2*frame.Grid(p.Next).Len())}
}

// ends name the stacks of a period's first and last items. They are more like
// the neighbouring periods' than its whole template is.
var ends = [2]string{"head", "tail"}

// endOf returns the name of the end that item i belongs to, if any.
func (p *period) endOf(i int) (string, bool) {
	length := max((p.End-p.Start)/5, shortestPeriod/2)
	if i < p.Start+length {
		return ends[0], true
	}
	return ends[1], i >= p.End-length
}

// A record is what a round reports of an item that matches.
type record struct {
	index      int
	pose, home group.Transform
	register.Quality
	uncertainty float64
	rivalled    bool
}

const recordLen = 5 + 2*15

func (p *period) record(i int, m *member, sum *rounds.Sum) {
	values := append(make([]float64, 0, recordLen), float64(i), m.Fit.Score, m.Fit.Clarity, m.Precision.Uncertainty, boolToFloat(m.Fit.Rivalled))
	sum.Append(p.key("records"), appendTransform(appendTransform(values, m.Fit.Pose), m.Fit.Home)...)
	sum.Count("matched", 1)
	sum.Count("mismatch", m.Fit.Mismatch())
}

// records returns the period's, in the order of the items.
func (p *period) records(total *rounds.Sum) []record {
	values := total.Lists[p.key("records")]
	records := make([]record, 0, len(values)/recordLen)
	for v := range slices.Chunk(values, recordLen) {
		records = append(records, record{int(v[0]), transformOf(v[5:]), transformOf(v[20:]), register.Quality{Score: v[1], Clarity: v[2]}, v[3], v[4] == 1})
	}
	return records
}

// appendTransform appends the 15 numbers that [transformOf] reads.
func appendTransform(values []float64, t group.Transform) []float64 {
	for _, part := range [][3]float64{t.Linear[0], t.Linear[1], t.Linear[2], t.Shift, t.Perspective} {
		values = append(values, part[:]...)
	}
	return values
}

func transformOf(v []float64) group.Transform {
	return group.Transform{Linear: [3][3]float64{[3]float64(v), [3]float64(v[3:]), [3]float64(v[6:])}, Shift: [3]float64(v[9:]), Perspective: [3]float64(v[12:])}
}

// regauge finds how far the poses have wandered together, which left alone would shrink every item
// to nothing. It returns their geometric mean area, as the area in an item of a pixel of the working frame.
func (p *period) regauge(records []record, c canvas, tumbling bool) float64 {
	const slight = 0.2 // cells of the scout level
	motions := make([]group.Transform, len(records))
	for k, r := range records {
		motions[k] = c.Motion(r.pose, r.home)
	}
	gauge := group.Gauge(motions, c.Origin()...)
	if tumbling { // one way up is as good as another
		gauge = gauge.Mul(gauge.Turn().Inverse())
	}
	if p.Gauge = c.Moved(group.Identity(), gauge); p.Entropy == nil && c.Distance(p.Gauge, group.Identity()) < slight*c.cell(c.Scout) {
		p.Gauge = group.Identity() // which saves a warp
	}
	return 1 / gauge.Det()
}

// A finer level is worth a round only while noise is less than this share of the slopes' energy.
const mostNoise = 0.15

// advance makes the round's stacks the template, and chooses the level of the next.
func (p *period) advance(total *rounds.Sum, stacks [2]register.Stack, e *estimator) {
	for k, end := range []**register.Template{&p.Head, &p.Tail} {
		if plane := total.Planes[p.key(ends[k])]; plane != nil {
			*end = register.Stack{Frame: e.Canvas.Frame, Level: p.Next, Data: plane}.Template()
		}
	}
	records := p.records(total)
	typical := func(measure func(record) float64) float64 { return medianOf(records, measure) }
	var noise float64
	if p.Template, noise = register.Pool(stacks[0], stacks[1], e.Options.Model); noise < mostNoise {
		p.Next = max(p.Next-2, e.finest())
	}
	p.Typical = register.Quality{Score: typical(func(r record) float64 { return r.Score }), Clarity: typical(func(r record) float64 { return r.Clarity })}
	p.regauge(records, e.Canvas, e.Options.Tumbling)
}
