package align

import (
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/rounds"
)

// fixFrames links the periods, and sets the common frame by the reference or the mean pose.
func (e *estimator) fixFrames(total *rounds.Sum) {
	anchor := 0
	for k := range e.Periods {
		p := &e.Periods[k]
		if len(total.Lists[p.key("poses")]) > len(total.Lists[e.Periods[anchor].key("poses")]) {
			anchor = k
		}
	}
	if e.Reference >= 0 {
		anchor = e.periodOf(e.Reference).Index
	}
	e.Periods[anchor].Frame = group.Identity()
	for _, direction := range []int{1, -1} {
		for k, last := anchor+direction, anchor; k >= 0 && k < len(e.Periods); k += direction {
			p := &e.Periods[k]
			from := &e.Periods[last]
			near, far := from.Tail, p.Head
			if direction < 0 {
				near, far = from.Head, p.Tail
			}
			link, ok := e.link(near, far)
			if !ok {
				link, ok = e.link(from.Template, p.Template)
			}
			if p.Frame, p.Adrift = link.Mul(from.Frame), !ok; ok {
				last = k
			}
		}
	}
	gauge := e.commonGauge(total, &e.Periods[anchor])
	for k := range e.Periods {
		e.Periods[k].Frame = e.Periods[k].Frame.Mul(gauge)
	}
	e.conclude()
}

// commonGauge returns the map from the common frame to the anchor's working frame.
func (e *estimator) commonGauge(total *rounds.Sum, anchor *period) group.Transform {
	if reference := anchor.listed(total, "reference"); len(reference) > 0 {
		return reference[0].Inverse()
	}
	var poses []group.Transform
	for k := range e.Periods {
		if p := &e.Periods[k]; !p.Adrift {
			for _, pose := range p.listed(total, "poses") {
				poses = append(poses, pose.Mul(p.Frame))
			}
		}
	}
	return group.Gauge(poses, float64(e.Width-1)/2, float64(e.Height-1)/2)
}

// link returns the map from one template's working frame to another's, and whether they match.
func (e *estimator) link(from, to *template) (group.Transform, bool) {
	if from == nil || to == nil {
		return group.Identity(), false
	}
	c := from.Canvas
	v := &view{w: c.ItemW, h: c.ItemH, first: to.Level, built: 1, holed: true}
	v.planes = append(v.planes, to.covered())
	if v.assess(); v.blank() {
		return group.Identity(), false
	}
	f := fitters.Get().(*fitter)
	defer fitters.Put(f)
	f.aim(from, v, e.Family)
	f.home = group.Identity()
	m := f.locate()
	return f.polish(m, c.scout()).Pose, from.accepts(m)
}
