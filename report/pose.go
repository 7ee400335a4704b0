package report

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// A poseParameter names one part of a transform.
type poseParameter struct{ label, hint string }

// The parts of transforms, in the order in which the families take them on.
var (
	planarParameters = []poseParameter{
		{"shift x", "Pixels that the centre lies to the right"},
		{"shift y", "Pixels that the centre lies lower"},
		{"rotation", "Degrees clockwise"},
		{"scale", "Size, as a multiple of that in the common frame"},
		{"stretch", "Percentage longer along x and shorter along y"},
		{"shear", "Percentage longer along one diagonal and shorter along the other"},
		{"perspective x", "Percentage smaller at the right edge than at the centre"},
		{"perspective y", "Percentage smaller at the bottom edge than at the centre"},
	}
	spatialParameters = []poseParameter{
		{"shift x", "Voxels that the centre lies further along x"},
		{"shift y", "Voxels that the centre lies further along y"},
		{"shift z", "Slices that the centre lies further along z"},
		{"turn x", "Degrees about the x axis"},
		{"turn y", "Degrees about the y axis"},
		{"turn z", "Degrees about the z axis"},
		{"scale", "Size, as a multiple of that in the common frame"},
		{"strain", "Stretch and shear together, in percent"},
	}
)

// parametersOf returns the parts that a family frees in two or three dimensions, and at least the shifts.
func parametersOf(family group.Family, dim int) []poseParameter {
	all := planarParameters
	if dim == 3 {
		all = spatialParameters
	}
	return all[:min(max(len(family.Generators(dim)), dim), len(all))]
}

// decompose splits a planar t, about the centre (cx, cy), into a shift, a rotation, a symmetric strain and a perspective.
func decompose(t group.Transform, cx, cy float64) []float64 {
	x, y := t.ApplyXY(cx, cy)
	perspective := [2]float64{t.Perspective[0] * cx, t.Perspective[1] * cy}
	depth := 1 + perspective[0] + perspective[1]
	t = t.Tangent([3]float64{cx, cy})
	angle, scale := t.Mat2().Angle(), math.Sqrt(math.Abs(t.Mat2().Det()))
	strain := group.Rotation(-angle).Mul(t).Mat2()
	return []float64{x - cx, y - cy, angle * 180 / math.Pi, scale, 50 * (strain[0][0] - strain[1][1]) / scale, 100 * strain[0][1] / scale,
		100 * perspective[0] / depth, 100 * perspective[1] / depth}
}

// decomposeSpatial splits t, which maps the voxels of one grid to those of another, into the shift
// of the centre and, in physical space, a rotation vector, a scale and the size of the strain that is left.
func decomposeSpatial(t group.Transform, from, to raster.Geometry) []float64 {
	centre, home := t.Apply(raster.NewExtent(from.W, from.H, from.D).Centre()), raster.NewExtent(to.W, to.H, to.D).Centre()
	if from.ToWorld.Det() != 0 && to.ToWorld.Det() != 0 {
		t = to.ToWorld.Mul(t).Mul(from.ToWorld.Inverse())
	}
	turn, scale := group.Transform{Linear: t.Turn().Linear}, math.Cbrt(t.Det())
	strain := 0.0
	for i, row := range turn.Inverse().Mul(t).Linear {
		row[i] -= scale
		strain += row[0]*row[0] + row[1]*row[1] + row[2]*row[2]
	}
	velocity, _ := turn.Velocity()
	const degrees = 180 / math.Pi
	return []float64{centre[0] - home[0], centre[1] - home[1], centre[2] - home[2],
		degrees * velocity[2][1], degrees * velocity[0][2], degrees * velocity[1][0], scale, 100 * math.Sqrt(strain/2) / scale}
}

// posed reports whether item i was given a pose, if only a doubtful one.
func (p *page) posed(i int) bool { return p.ok(i) || p.statuses[i] == item.Ambiguous }

// addPoses adds a column for each parameter, and returns the columns and their charts.
func (p *page) addPoses(parameters []poseParameter, poseOf func(i int) []float64) ([][]float32, []chart) {
	values := make([][]float32, len(parameters))
	for k, parameter := range parameters {
		values[k] = p.addNumbers(parameter.label, parameter.hint)
	}
	for i := range p.Names {
		if p.posed(i) {
			for k, v := range poseOf(i)[:len(values)] {
				values[k][i] = float32(v)
			}
		}
	}
	return values, p.itemCharts(
		itemChart("Shift", "Of the centre, in pixels.", "line", "shift x", "shift y"),
		itemChart("Shift along Z", "Of the centre, in slices.", "line", "shift z"),
		itemChart("Rotation", "In degrees, clockwise.", "line", "rotation"),
		itemChart("Rotation", "In degrees, about each axis.", "line", "turn x", "turn y", "turn z"),
		itemChart("Scale", "As a multiple of the size in the common frame.", "line", "scale"),
		itemChart("Stretch and shear", "In percent.", "line", "stretch", "shear"),
		itemChart("Stretch and shear", "Together, in percent.", "line", "strain"),
		itemChart("Perspective", "Percentage smaller at the edge than at the centre.", "line", "perspective x", "perspective y"),
	)
}

// itemCharts returns those of the charts whose columns the page has.
func (p *page) itemCharts(charts ...chart) []chart {
	return slices.DeleteFunc(charts, func(c chart) bool { return !p.hasColumn(c.Series[0].Label) })
}

// itemChart plots the labelled columns in input order.
func itemChart(title, note, style string, labels ...string) chart {
	c := chart{Title: title, Note: note, XLabel: "item"}
	for _, label := range labels {
		c.Series = append(c.Series, series{Label: label, Style: style})
	}
	return c
}
