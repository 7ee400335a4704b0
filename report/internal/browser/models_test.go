package browser_test

import (
	"io"
	"math"
	"slices"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/report"
	"github.com/congeal/congeal/sample"
)

// family returns six items that vary with a and b.
func family(member func(a, b float64) item.Item) (items item.List) {
	for i := range 6 {
		items = append(items, member(float64(i)/5, float64(i*i%5)/4))
	}
	return items
}

func hill(a, b float64) item.Item {
	const side = 12
	m := new(mesh.Mesh)
	for j := range int32(side * side) {
		x, y := float64(j%side)/side, float64(j/side)/side
		m.Vertices = append(m.Vertices, [3]float64{(1.5 + b/4) * x, y * (1 + x/2), (0.4 + a/3) * math.Exp(-12*((x-0.4)*(x-0.4)+(y-0.4)*(y-0.4)))})
		if j%side > 0 && j >= side {
			m.Faces = append(m.Faces, [3]int32{j, j - 1, j - side}, [3]int32{j - 1, j - side - 1, j - side})
		}
	}
	return item.Item{Mesh: m}
}

func leaf(a, b float64) item.Item {
	points := bag.Bag{Dim: 2}
	for j := range 60 {
		sin, cos := math.Sincos(2 * math.Pi * float64(j) / 60)
		points.Data = append(points.Data, (2+a)*cos, sin*(1+(0.3+b/3)*cos))
	}
	return item.Item{Points: points}
}

func cloud(dim int) func(a, b float64) item.Item {
	return func(a, b float64) item.Item {
		points := bag.New(20, dim)
		for j := range points.Data {
			points.Data[j] = math.Sin(float64(j*j)) + a*math.Sin(float64(j))/5 + b*math.Cos(float64(3*j))/7
		}
		return item.Item{Points: points}
	}
}

func photograph(a, b float64) item.Item {
	plane := raster.NewPlane(32, 32)
	for j := range plane.Pix {
		x, y := float64(j%32), float64(j/32)
		plane.Pix[j] = float32(128 + 60*math.Sin(x*x/90+a)*math.Cos(y/3+b/2) + 2*x - y)
	}
	return item.Item{Image: raster.FromPlanes(raster.Uint8, plane)}
}

func fit(t *testing.T, items item.List, o model.Options) *model.Result {
	t.Helper()
	result, err := model.Fit(t.Context(), items, o)
	must(t, err)
	return result
}

func fitPage(t *testing.T, items item.Collection, result *model.Result) func(io.Writer) error {
	return func(w io.Writer) error { return report.Fit(t.Context(), w, items, result, report.Options{}) }
}

func TestEveryKindOfModel(t *testing.T) {
	blank := item.Images(raster.NewImage(raster.Layout{W: 28, H: 28}))
	for name, c := range map[string]struct {
		items   item.List
		options model.Options
	}{
		"ink":       {slices.Concat(sample.Threes()[:6], blank), model.Options{}},
		"surface":   {family(hill), model.Options{Points: 100}},
		"outline":   {family(leaf), model.Options{}},
		"plane":     {family(cloud(2)), model.Options{Kind: model.Points}},
		"5-D":       {family(cloud(5)), model.Options{Kind: model.Points}},
		"landmarks": {family(cloud(3)), model.Options{Kind: model.Landmarks}},
		"photo":     {family(photograph), model.Options{Kind: model.Photo}},
		"pixels":    {family(photograph), model.Options{Kind: model.Pixels, Points: 100}},
	} {
		t.Run(name, func(t *testing.T) {
			result := fit(t, c.items, c.options)
			visit(t, fitPage(t, c.items, result), func(page tab) {
				page.expect(`all("canvas").every(inked)`, "true")
				const view = `one(".viewer").firstChild.src ?? one(".viewer").firstChild.toDataURL()`
				mean := page.eval(view)
				page.changes(view, func() { page.eval(`set(one(".sliders input"), 3)`) })
				if page.eval(`one(".viewer button").click(), `+view) != mean {
					page.Error("the button did not bring back the mean")
				}
				if name == "surface" {
					page.expect(`texts(".charts h3").slice(0, 3)`, "Compactness,Generalisation,Specificity")
					x, y := page.spot(".viewer canvas", 0.5, 0.5)
					const distant = `one(".inspector canvas").toDataURL()`
					before := page.eval(distant)
					page.changes(view, func() { must(page.T, page.driver.drag(x, y, x+60, y+20)) })
					page.spot(".inspector canvas", 0, 0)
					page.expect(distant+` !== "`+before+`"`, "true")
					page.tabsThrough()
				}
			})

			projected, err := result.Model.ProjectAll(t.Context(), c.items[3:], nil)
			must(t, err)
			visit(t, func(w io.Writer) error {
				return report.Project(t.Context(), w, c.items[3:], projected, report.Options{})
			}, func(page tab) {
				page.expect(`[all(".tile:last-child .side-by-side > :is(img, canvas)").length, all(".scale").length > 0, all("canvas").every(inked)]`, "3,true,true")
				if name == "ink" {
					page.tabsThrough()
				}
			})
		})
	}
}

func TestIdenticalItems(t *testing.T) {
	for _, it := range []item.Item{sample.Threes()[0], leaf(0, 0), cloud(2)(0, 0)} {
		items := item.List{it, it, it}
		visit(t, fitPage(t, items, fit(t, items, model.Options{})), func(page tab) {
			page.expect(`[all(".findings .check").length, /NaN|Infinity|undefined/.test(one("main").textContent)]`, "0,false")
		})
	}
}

func TestLostFramesComeFirst(t *testing.T) {
	frames := family(photograph)
	m := fit(t, frames, model.Options{Kind: model.Photo}).Model
	frames[0].Image = raster.NewImage(frames[0].Image.Layout)
	tracked, err := m.Track(t.Context(), frames, nil)
	must(t, err)
	trail := report.Trail{Model: m, Frames: tracked}
	visit(t, func(w io.Writer) error { return report.Track(t.Context(), w, frames, trail, report.Options{}) }, func(page tab) {
		page.expect(`cells("name")[0] + cells("status")[0]`, "#0lost")
		const visible = `all(".stage img").filter((image) => !image.style.visibility).length`
		page.expect(`set(one(".stage input"), 0), `+visible, "1")
		page.expect(`set(one(".stage input"), 3), `+visible, "3")
		page.tabsThrough()
	})
}
