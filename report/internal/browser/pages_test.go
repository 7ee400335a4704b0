package browser_test

import (
	"fmt"
	"io"
	"math"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/report"
	"github.com/congeal/congeal/sample"
)

// repeated is a collection of any length, that goes through a list again and again.
type repeated struct {
	item.List
	count int
	name  func(i int) string
}

func (r repeated) Len() int                      { return r.count }
func (r repeated) Name(i int) string             { return r.name(i) }
func (r repeated) Item(i int) (item.Item, error) { return r.List[i%len(r.List)], nil }

// drifting is an alignment in which item i is i/100 pixels to the right, item 7 is blank and item 11 a weak match.
func drifting(count int) *align.Result {
	mean := []*raster.Plane{sample.Threes()[0].Image.Gray()}
	r := &align.Result{Family: group.Affine, Width: 28, Height: 28, MeanBefore: mean, MeanAfter: mean, History: []float64{3, 2, 1}}
	for i := range count {
		r.Items = append(r.Items, align.Placement{Status: item.OK, Transform: group.Shift(float64(i)/100, float64(i%2)), Score: 0.9 + float64(i%13)/1000})
	}
	r.Items[7] = align.Placement{Status: item.Blank, Transform: group.Identity(), Score: math.NaN(), LogDensity: math.NaN()}
	r.Items[11].Score, r.Items[11].LogDensity = 0.2, math.Inf(-1)
	return r
}

func TestTenThousandItems(t *testing.T) {
	const count = 10_000
	items := repeated{sample.Threes(), count, func(i int) string { return fmt.Sprint("movie/t", i) }}
	page := open(t, func(w io.Writer) error { return report.Align(t.Context(), w, items, drifting(count), report.Options{}) })
	page.expect(`all("*").length < 4000`, "true")
	page.expect(`cells("name").slice(0, 2)`, "t7,t11")

	page.eval(`heading("shift x").click(), heading("shift x").click()`)
	page.expect(`cells("name").slice(0, 2)`, "t9999,t9998")
	page.eval(`one(".scroller").scrollTop = 1e9`)
	page.expect(`cells("name").slice(-2)`, "t0,t7") // missing values come last either way
	page.eval(`heading("name").click()`)
	page.expect(`cells("name").slice(9, 11)`, "t9,t10")

	page.eval(`set(one("input[type=search]"), "BLANK")`)
	page.expect(`cells("name")`, "t7")
	page.eval(`set(one("input[type=search]"), ""), all(".chips button")[1].click()`)
	page.expect(`one(".inspector h3").textContent`, "t11 weak match, unusual pose")
	page.expect(`one("tr.chosen td").textContent`, "t11")

	page.changes(`all(".stage img")[2].src`, func() { page.eval(`set(one(".stage input"), 31)`) })
}

func TestPlotIsLinkedToItems(t *testing.T) {
	items := repeated{sample.Threes(), 12, func(i int) string { return fmt.Sprint("t", i) }}
	page := open(t, func(w io.Writer) error { return report.Align(t.Context(), w, items, drifting(12), report.Options{}) })
	page.eval(`all(".scroller tbody tr")[cells("name").indexOf("t4")].click()`)
	x, y := page.centre(".scores .ring")
	page.eval(`one(".scroller tbody tr").click()`)
	page.expect(`one(".inspector h3").textContent`, "t7 blank")
	must(t, chromedp.Do(page.ctx, chromedp.MouseEvent("mouseMoved", x, y), chromedp.MouseClickXY(x, y)))
	page.expect(`one(".tip .name").textContent`, "t4")
	page.expect(`one(".inspector h3").textContent`, "t4")
}

func TestNamesStayText(t *testing.T) {
	names := []string{`<img src=x onerror=console.error(1)>`, `a"b'c&amp;`, `<!--<script>`, `=1+1`, "歯 שן \u2028 {{.}} ${1}", `__proto__`}
	const closing = `</script><b id=injected>`
	result := &classify.Result{Classes: names}
	group := report.Group{Name: closing}
	for i, name := range names {
		result.Items = append(result.Items, classify.Labelled{Status: item.OK, Label: name, RunnerUp: closing, Margin: float64(i)})
		group.Values = append(group.Values, name)
	}
	items := repeated{sample.Threes(), len(names), func(i int) string { return names[i] }}
	page := open(t, func(w io.Writer) error {
		return report.Classify(t.Context(), w, items, report.Labels{Result: result, Examples: items, Truth: names},
			report.Options{Groups: []report.Group{group}, Notes: []string{closing}})
	})
	for i, name := range names {
		page.expect(fmt.Sprintf(`cells("name")[%d]`, i), name)
		page.expect(fmt.Sprintf(`cells("label")[%d]`, i), name)
	}
	page.expect(`all(".scroller th")[2].textContent`, closing)
	page.expect(`one("footer p").textContent`, closing)
	page.expect(`all("#injected, img[src=x]").length`, "0")
}

func TestConfusionListsItsItems(t *testing.T) {
	result := &classify.Result{Classes: []string{"a", "b"}}
	for i, label := range "aabbb" {
		result.Items = append(result.Items, classify.Labelled{Status: item.OK, Label: string(label), Margin: float64(5 + i)})
	}
	items := sample.Threes()[:5]
	page := open(t, func(w io.Writer) error {
		return report.Classify(t.Context(), w, items, report.Labels{Result: result, Examples: items, Truth: []string{"a", "a", "a", "b", ""}}, report.Options{})
	})
	page.expect(`one(".facts dd").textContent`, "75.0%")
	page.expect(`all(".matrix td").map((cell) => cell.textContent)`, "2,1,,1")
	page.eval(`all(".matrix td")[1].click()`)
	page.expect(`cells("name")`, "#2")
}
