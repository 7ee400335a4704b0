package browser_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/report"
	"github.com/congeal/congeal/sample"
	"github.com/congeal/congeal/warp"
)

func TestFiguresAreSavedAndPrinted(t *testing.T) {
	dose := report.Group{Name: "dose", Values: strings.Fields(strings.Repeat("low high ", 6))}
	visit(t, alignPage(t, frames(12), drifting(12), dose), func(page tab) {
		const svg = `((svg) => [svg.querySelectorAll("circle").length, /NaN|undefined/.test(svg.documentElement.outerHTML), ...
			[...svg.querySelectorAll("text")].map((text) => text.textContent).filter((text) => /^[a-z]/.test(text))])`
		// Eleven items have a pose, and the legend has two marks.
		page.expect(svg+`(await savedSVG(".scores .save"))`, "13,false,shift x,shift y,shift y against shift x,dose:,high,low")
		page.expect(svg+`(await savedSVG(".charts .save"))`, "24,false,item,shift x,shift y")
		page.expect(`((image) => [image.width > 3000, pixels(image, 64, 64).filter((v) => v < 30).length > 4000])(await createImageBitmap(await saved(".stage .save")))`, "true,true")

		page.eval(`dispatchEvent(new Event("beforeprint"))`)
		page.expect(`all(".plot > svg").length === all(".plot").length`, "true")
		page.expect(`dispatchEvent(new Event("afterprint")), all(".plot > svg").length`, "0")
	})
}

// The browser moves large frames itself, and must put each pixel where resampling would.
func TestAlignedPictureIsInPlace(t *testing.T) {
	const side, spotX, spotY = 100, 30, 60
	pose := group.Shift(7.5, -4).Mul(group.Rotation(1.2).Mul(group.Scale(1.1, 2)).About(50, 50))
	plane := raster.NewPlane(side, side)
	x, y := pose.ApplyXY(spotX, spotY)
	for i := range plane.Pix {
		plane.Pix[i] = float32(250 * math.Exp(-(math.Pow(float64(i%side)-x, 2)+math.Pow(float64(i/side)-y, 2))/30))
	}
	frame, placed := raster.FromPlanes(raster.Uint8, plane), align.Placement{Status: item.OK, Transform: pose, Score: 1}
	result := &align.Result{Family: group.Similarity, Width: side, Height: side, Items: []align.Placement{placed, placed}}
	visit(t, alignPage(t, item.Images(frame, frame), result), func(page tab) {
		var x, y float64
		_, err := fmt.Sscanf(page.eval(`((rgba) => {
			let x = 0, y = 0, total = 0;
			for (let i = 0; i < 1e4; i++) {
				const weight = Math.max(rgba[4 * i] - 60, 0);
				[x, y, total] = [x + weight * (i % 100), y + weight * Math.floor(i / 100), total + weight];
			}
			return [x / total, y / total];})(pixels(all(".stage img")[1], 100, 100))`), "%f,%f", &x, &y)
		if err != nil || math.Hypot(x-spotX, y-spotY) > 0.15 {
			page.Errorf("the spot is at (%v, %v), want (%v, %v): %v", x, y, spotX, spotY, err)
		}
		page.click(".stage .tools button")
		page.pressOn("dialog canvas", "→+")
		page.expect(`[one("dialog output").value, all("dialog canvas").every(inked), all("dialog .ring:not([hidden])").length]`, "2×,true,2")
		page.click("dialog .push")
		page.expect(`[all("dialog").length, document.activeElement.textContent]`, "0,Zoom")
	})
}

// rings returns where the comparison's rings are, as shares of their panes.
func (p tab) rings() (left, right [2]float64) {
	p.Helper()
	_, err := fmt.Sscanf(p.eval(`all(".compare .ring").flatMap(({ style }) => [parseFloat(style.left) / 100, parseFloat(style.top) / 100])`),
		"%f,%f,%f,%f", &left[0], &left[1], &right[0], &right[1])
	must(p.T, err)
	return left, right
}

func TestPointedPlaceIsShownOnBoth(t *testing.T) {
	three := sample.Threes()[0].Image
	moved := raster.NewPlane(28, 28)
	raster.Resample(moved, three.Gray(), group.Shift(-3, 2), raster.Nearest, 0)
	digits := item.Images(three, raster.FromPlanes(raster.Uint8, moved), sample.Threes()[1].Image)
	hills := append(item.List{hill(0, 0)}, family(hill)...)
	for name, c := range map[string]struct {
		items   item.List
		options model.Options
		apart   [2]float64 // how far a place on item 1 is from that on item 0
	}{
		"picture": {digits, model.Options{}, [2]float64{3.0 / 28, -2.0 / 28}},
		"surface": {hills, model.Options{Points: 100}, [2]float64{}},
	} {
		t.Run(name, func(t *testing.T) {
			visit(t, fitPage(t, c.items, fit(t, c.items, c.options)), func(page tab) {
				page.eval(`all(".compare select").forEach(set)`)
				for _, at := range [][2]float64{{0.52, 0.48}, {0.62, 0.62}} {
					page.clickAt(page.spot(".compare canvas", at[0], at[1]))
					left, right := page.rings()
					if math.Hypot(left[0]-at[0], left[1]-at[1]) > 0.1 || math.Hypot(right[0]-left[0]-c.apart[0], right[1]-left[1]-c.apart[1]) > 0.04 {
						page.Errorf("a click at %v ringed %v and %v", at, left, right)
					}
				}
				page.changes(`all(".compare canvas")[1].toDataURL()`, func() { page.pressOn(".compare canvas", "+++") })
				if left, right := page.rings(); math.Hypot(left[0]-0.5, left[1]-0.5) > 0.05 || math.Hypot(right[0]-0.5, right[1]-0.5) > 0.05 {
					page.Errorf("zooming in left the rings at %v and %v", left, right)
				}
				page.expect(`/^8× · point \d+/.test(one(".compare output").value)`, "true")
			})
		})
	}
}

func TestVolumesWarpsAndTheCamera(t *testing.T) {
	volume := raster.NewImage(raster.Layout{W: 28, H: 28, Slices: 6})
	for z := range volume.Slices {
		volume.SetPlane(z, sample.Threes()[z].Image.Gray())
	}
	placed := align.Placement{Status: item.OK, Transform: group.Shift(0, 0, 1.5), Score: 1, Uncertainty: 0.125, Geometry: volume.Geometry()}
	result := &align.Result{Family: group.Rigid, Width: 28, Height: 28, Frame: volume.Geometry(), Items: []align.Placement{placed, placed},
		Camera: &align.Camera{Pattern: volume.Plane(0)}}
	field := warp.NewField(warp.NewLattice([3]int{28, 28, 6}, [3]float64{9, 9, 3}))
	for k := range field.Len() {
		field.Knots[k] = 0.5
	}
	result.Warps = func(int) (*warp.Field, error) { return field, nil }
	visit(t, alignPage(t, item.Images(volume, volume), result), func(page tab) {
		page.expect(`[one("h1").textContent, texts(".stage h3"), cells("shift z")[0], cells("uncertainty")[0], +cells("warp")[0]]`,
			"2 volumes aligned,Film,Warp,Fixed to the camera,1.50,0.125,0.5")
	})
}
