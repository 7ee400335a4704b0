package align

import (
	"slices"
	"sort"
	"strconv"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/rounds"
)

// A period is a run of items that share a template. Periods are congealed apart, and linked at the end.
type period struct {
	Index      int // its place among the periods
	Start, End int // its first item, and the one after its last
	Template   *template
	Head, Tail *template       // of its first and last items alone, if it has neighbours and they matched
	Next       int             // the level of the next template
	Gauge      group.Transform // from the next template's working frame to this one's
	Stacks     *stacks         // under the entropy objective

	Frame  group.Transform // from the common frame to the working frame, once that is fixed
	Adrift bool            // it could not be linked to the others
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

// record reports a member that matches.
func (p *period) record(reference bool, m *member, sum *rounds.Sum) {
	pose, fromHome := m.Match.Pose.Entries(), m.Home.Inverse().Mul(m.Match.Pose).Entries()
	sum.Append(p.key("poses"), pose[:]...)
	sum.Append(p.key("from home"), fromHome[:]...)
	sum.Append(p.key("scores"), m.Match.Score)
	sum.Count("matched", 1)
	sum.Count("mismatch", m.Match.mismatch())
	if reference {
		sum.Append(p.key("reference"), pose[:]...)
	}
}

// listed returns the transforms in one of the period's lists.
func (p *period) listed(total *rounds.Sum, name string) []group.Transform {
	entries := total.Lists[p.key(name)]
	transforms := make([]group.Transform, 0, len(entries)/6)
	for m := range slices.Chunk(entries, 6) {
		transforms = append(transforms, planar([6]float64(m)))
	}
	return transforms
}

func planar(m [6]float64) group.Transform { return group.Planar(m[0], m[1], m[2], m[3], m[4], m[5]) }

// regauge finds how far the poses have wandered together, which left alone would shrink every item
// to nothing. It returns their geometric mean area, as the area in an item of a pixel of the working frame.
func (p *period) regauge(total *rounds.Sum) float64 {
	c := p.Template.Canvas
	gauge := c.gauge(p.listed(total, "from home"))
	if p.Template.Tumbling { // one way up is as good as another
		gauge = gauge.Mul(group.Rotation(-gauge.Mat2().Angle()).About(c.centre()))
	}
	if p.Gauge = gauge; p.Stacks == nil && c.distance(gauge, group.Identity()) < 0.2*float64(int(1)<<c.scout()) {
		p.Gauge = group.Identity() // which saves a warp
	}
	return 1 / gauge.Det()
}

// advance makes the round's stacks the template, and chooses the level of the next.
func (p *period) advance(total *rounds.Sum, finest int) {
	old := p.Template
	w, h, _ := old.Canvas.grid(p.Next)
	var stacks [2]stack
	for k, name := range halves {
		plane := total.Planes[p.key(name)]
		if plane == nil {
			plane = make([]float32, 2*w*h)
		}
		stacks[k] = stackIn(plane)
	}
	for k, end := range []**template{&p.Head, &p.Tail} {
		if plane := total.Planes[p.key(ends[k])]; plane != nil {
			*end = newTemplate(old.Canvas, p.Next, stackIn(plane))
		}
	}
	var noise float64
	p.Template, noise = pooledTemplate(old.Canvas, p.Next, stacks[0], stacks[1])
	p.Template.Typical, p.Template.Tumbling = median(total.Lists[p.key("scores")]), old.Tumbling
	if noise < mostNoise {
		p.Next = max(p.Next-2, finest)
	}
	p.regauge(total)
}
