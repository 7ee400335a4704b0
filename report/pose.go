package report

import (
	"math"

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
	angle, scale := t.Mat2().Angle(), math.Sqrt(math.Abs(t.Det()))
	strain := group.Rotation(-angle).Mul(t).Mat2()
	return [6]float64{x - cx, y - cy, angle * 180 / math.Pi, scale, 50 * (strain[0][0] - strain[1][1]) / scale, 100 * strain[0][1] / scale}
}

// addPoses adds a column for each parameter that the family frees, and returns
// the columns and their charts. Only items that are ok have values.
func (p *page) addPoses(family group.Family, parameters func(i int) [6]float64) ([][]float32, []chart) {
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
	for _, c := range []chart{
		itemChart("Shift", "Of the centre, in pixels.", "line", "shift x", "shift y"),
		itemChart("Rotation", "In degrees, clockwise.", "line", "rotation"),
		itemChart("Scale", "As a multiple of the size in the common frame.", "line", "scale"),
		itemChart("Stretch and shear", "In percent.", "line", "stretch", "shear"),
	} {
		if p.hasColumn(c.Series[0].Label) {
			charts = append(charts, c)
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
