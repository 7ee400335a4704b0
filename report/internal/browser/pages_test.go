package browser_test

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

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

// frames names the threes as the frames of a movie.
func frames(count int) repeated {
	return repeated{sample.Threes(), count, func(i int) string { return fmt.Sprint("movie/t", i) }}
}

func alignPage(t *testing.T, items item.Collection, result *align.Result, groups ...report.Group) func(io.Writer) error {
	return func(w io.Writer) error {
		return report.Align(t.Context(), w, items, result, report.Options{Groups: groups})
	}
}

func TestTenThousandItems(t *testing.T) {
	const count = 10_000
	visit(t, alignPage(t, frames(count), drifting(count)), func(page tab) {
		page.expect(`[all("*").length < 4000, document.title.startsWith("movie: "), one("h1 .input").textContent]`, "true,true,movie")
		page.expect(`cells("name").slice(0, 2)`, "t7,t11")

		page.expect(`heading("shift x").click(), heading("shift x").click(), cells("name").slice(0, 2)`, "t9999,t9998")
		page.eval(`one(".scroller").scrollTop = 1e9`)
		page.expect(`cells("name").slice(-2)`, "t0,t7") // missing values come last either way
		page.expect(`heading("name").click(), cells("name").slice(9, 11)`, "t9,t10")

		page.expect(`set(one("input[type=search]"), "BLANK"), cells("name")`, "t7")
		page.expect(`set(one("input[type=search]"), "weak"), cells("name")`, "t11")
		page.eval(`set(one("input[type=search]"), ""), all(".chips button")[1].click()`)
		page.expect(`one(".inspector h3").textContent`, "t11 weak match, unusual pose")
		page.expect(`one("tr.chosen td").textContent`, "t11")
	})
}

func TestPlotsAndFilmFollowTheChoice(t *testing.T) {
	visit(t, alignPage(t, frames(100), drifting(100)), func(page tab) {
		const film = `[one(".stage .name").textContent, all(".stage img")[2].src === one(".inspector img").src]`
		page.eval(`set(one("input[type=search]"), "t40"), one(".scroller tbody tr").click()`)
		x, y := page.spot(".scores .ring", 0.5, 0.5)
		page.eval(`set(one(".stage input"), 0)`)
		page.expect(`one(".inspector h3").textContent`, "t0")
		page.clickAt(x, y)
		page.expect(`[one(".tip .name").textContent, one(".inspector h3").textContent]`, "t40,t40")

		x, y = page.spot(".charts .ring", 0.5, 0.5)
		page.eval(`set(one(".stage input"), 0)`)
		page.clickAt(x, y-30) // off the line
		page.expect(film, "t40,true")
		page.eval(`set(one(".stage input"), 0)`)
		page.pressOn(".charts .plot", "→→→→→→→") // to an item that is no frame of the film
		page.expect(film, "t7 blank,true")
		page.tabsThrough()
	})
}

func TestLongNamesAndManyGroupsStayApart(t *testing.T) {
	const count, groups = 50, 25
	items := repeated{sample.Threes(), count, func(i int) string {
		return fmt.Sprintf("2031-04-02_plate_7_well_%d_widefield_timepoint_%d_deconvolved_and_cropped.ome.tif", i/10, i%10)
	}}
	group := report.Group{Name: "site"}
	for i := range count {
		group.Values = append(group.Values, fmt.Sprint("TheNorthernSurveyOfCoastalSites", i%groups, "Revised"))
	}
	visit(t, alignPage(t, items, drifting(count), group), func(page tab) {
		const distinct = `((nodes) => new Set(nodes.filter((node) => node.scrollWidth <= node.clientWidth).map((node) => node.textContent)).size)`
		page.expect(`[".tile > .name:not(.muted)", ".scroller td:first-child", ".scores .legend button"].map(all).map(`+distinct+`)`, "12,14,25")
		page.expect(`new Set(all(".scores .legend i").map(({ style }) => style.background + style.clipPath)).size`, "25")
		page.expect(`new Set(all(".scores .legend i").map(({ style }) => style.background)).size`, "10")
		page.pressOn(".scores .legend button:last-child", "⏎")
		page.expect(`[cells("site").length, tiles().length, document.activeElement.ariaPressed]`, "2,2,true")
	})
}

func TestFindingsLeadToTheirItems(t *testing.T) {
	result := drifting(60)
	for i := 20; i < 40; i++ {
		result.Items[i].Status = item.NoMatch
	}
	const inView = `((node) => { const { top } = node.getBoundingClientRect(); return node === document.activeElement && top >= one("nav").offsetHeight && top < innerHeight / 2; })`
	visit(t, alignPage(t, frames(60), result), func(page tab) {
		const phoneWidth = 500 // the narrowest window that Firefox has
		must(page.T, page.driver.resize(phoneWidth, windowHeight))
		defer func() { must(page.T, page.driver.resize(desktopWidth, windowHeight)) }()
		page.expect(`[innerWidth <= 500, fitsWindow()]`, "true,true")
		page.click("[data-finding]")
		page.expect(`[tiles().length, tiles()[0], cells("name")[13], `+inView+`(one(".gallery"))]`, "12,t20,t33,true")
		page.pressOn(".gallery .controls button:last-child", "⏎") // which disables it
		page.expect(`[tiles().length, document.activeElement.textContent]`, "8,Previous")
		page.pressOn(".tile", "⏎")
		page.expect(`[one(".inspector h3").textContent, `+inView+`(one(".inspector"))]`, "t32 no-match,true")
	})
}

func TestNamesStayText(t *testing.T) {
	names := []string{`<img src=x onerror=console.error(1)>`, `a"b'c&amp;`, `<!--<script>`, `=1+1`, "歯 שן \u2028 {{.}} ${1}", `__proto__`}
	const closing = `</script><b id=injected>`
	result := &classify.Result{Classes: names}
	group := report.Group{Name: closing}
	for i, name := range names {
		result.Items = append(result.Items, classify.Labelled{Status: item.OK, Label: name, RunnerUp: closing, Margin: float64(10 + i)})
		group.Values = append(group.Values, name)
	}
	items := repeated{sample.Threes(), len(names), func(i int) string { return names[i] }}
	visit(t, func(w io.Writer) error {
		return report.Classify(t.Context(), w, items, report.Labels{Result: result, Examples: items, Truth: names},
			report.Options{Groups: []report.Group{group}, Notes: []string{closing}})
	}, func(page tab) {
		page.expect(`cells("name")`, strings.Join(names, ","))
		page.expect(`cells("label")`, strings.Join(names, ","))
		page.expect(`[texts(".scroller th")[1], one("footer p").textContent]`, closing+","+closing)
		page.expect(`all("#injected, img[src=x]").length`, "0")
		for _, figure := range []string{".scores", ".confusion"} {
			page.expect(`((svg) => [svg.querySelectorAll("parsererror, img, script").length, svg.documentElement.textContent.includes("<!--<script>")])(await savedSVG("`+figure+` .save"))`, "0,true")
		}
	})
}

func TestConfusionShowsItsItems(t *testing.T) {
	result := &classify.Result{Classes: []string{"a", "b"}}
	for i, label := range "aabbb" {
		result.Items = append(result.Items, classify.Labelled{Status: item.OK, Label: string(label), Margin: float64(5 + i), Example: int(label - 'a')})
	}
	items, examples := sample.Threes()[:5], repeated{sample.Threes(), 2, func(k int) string { return []string{"examples/a/1.png", "examples/b/1.png"}[k] }}
	labels := report.Labels{Result: result, Examples: examples, Truth: []string{"a", "a", "a", "b", ""}}
	visit(t, func(w io.Writer) error { return report.Classify(t.Context(), w, items, labels, report.Options{}) }, func(page tab) {
		page.expect(`[one(".facts dd").textContent, texts(".matrix td")]`, "75.0%,2,1,,1")
		page.tabsThrough()
		page.pressOn(".matrix td:nth-child(3)", "⏎")
		page.expect(`[tiles(), cells("name"), cells("example"), one(".tile").textContent.includes("example b/1.png")]`, "#2,#2,b/1.png,true")
		page.click(".explorer .controls > button")
		page.expect(`[tiles().length, document.activeElement.type]`, "5,search")
	})
}
