package report

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
)

// poseParameters name the parts of a planar transform, in the order in which the families take them on.
var poseParameters = [6]struct{ label, hint string }{
	{"shift x", "Pixels that the centre lies to the right"},
	{"shift y", "Pixels that the centre lies lower"},
	{"rotation", "Degrees clockwise"},
	{"scale", "Size, as a multiple of that in the common frame"},
	{"stretch", "Percentage longer along x and shorter along y"},
	{"shear", "Percentage longer along one diagonal and shorter along the other"},
}

// decompose splits t, about the centre (cx, cy), into a shift, a rotation and a symmetric strain.
func decompose(t group.Transform, cx, cy float64) [6]float64 {
	x, y := t.ApplyXY(cx, cy)
	m := t.Mat2()
	angle, scale := math.Atan2(m[1][0]-m[0][1], m[0][0]+m[1][1]), math.Sqrt(math.Abs(t.Det()))
	strain := group.Rotation(-angle).Mul(t).Mat2()
	return [6]float64{x - cx, y - cy, angle * 180 / math.Pi, scale, 50 * (strain[0][0] - strain[1][1]) / scale, 100 * strain[0][1] / scale}
}

// addPoses adds a column for each parameter that the family frees, and returns
// the columns and their charts. Only items that are ok have values.
func (p *page) addPoses(family group.Family, style string, parameters func(i int) [6]float64) ([][]float32, []chart) {
	values := make([][]float32, max(family.Freedom(), 2))
	for k := range values {
		values[k] = p.addNumbers(poseParameters[k].label, poseParameters[k].hint)
	}
	for i := range p.Names {
		if p.ok(i) {
			pose := parameters(i)
			for k := range values {
				values[k][i] = float32(pose[k])
			}
		}
	}
	var charts []chart
	for _, c := range []struct {
		title, note string
		parameters  []int
	}{
		{"Shift", "Of the centre, in pixels.", []int{0, 1}},
		{"Rotation", "In degrees, clockwise.", []int{2}},
		{"Scale", "As a multiple of the size in the common frame.", []int{3}},
		{"Stretch and shear", "In percent.", []int{4, 5}},
	} {
		if slices.Max(c.parameters) < len(values) {
			charts = append(charts, itemChart(c.title, c.note, style))
			for _, k := range c.parameters {
				last := &charts[len(charts)-1]
				last.Series = append(last.Series, series{Label: poseParameters[k].label, Style: style})
			}
		}
	}
	return values, charts
}

// itemChart plots the labelled columns in input order.
func itemChart(title, note, style string, labels ...string) chart {
	c := chart{Title: title, Note: note, XLabel: "item"}
	for _, label := range labels {
		c.Series = append(c.Series, series{Label: label, Style: style})
	}
	return c
}
