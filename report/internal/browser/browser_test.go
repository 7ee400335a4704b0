// Package browser_test opens the pages from file:// in headless Chromium and Firefox. It is a
// package of its own so that the other tests of the report need not compile the browsers' drivers.
package browser_test

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience bounds each command to a browser.
const patience = 3 * time.Minute

// A driver works a browser's one tab, which all tests use in turn, as starting one costs more than a test.
type driver interface {
	navigate(url string) error
	resize(width, height int) error
	// await returns the text that a promise gives.
	await(promise string) (string, error)
	// press types keys, of which ⇥, ⏎ and → are Tab, Enter and the right arrow.
	press(keys string) error
	click(x, y float64) error
	drag(x, y, toX, toY float64) error
	close()
}

func spell(keys, tab, enter, right string) string {
	return strings.NewReplacer("⇥", tab, "⏎", enter, "→", right).Replace(keys)
}

// A browser is started by the first test that needs it.
type browser struct {
	name   string
	start  func() (driver, error)
	driver driver
	err    error
}

var browsers = []*browser{{name: "chromium", start: startChromium}, {name: "firefox", start: startFirefox}}

func TestMain(m *testing.M) {
	m.Run()
	for _, b := range browsers {
		if b.driver != nil {
			b.driver.close()
		}
	}
}

func (b *browser) tab(t *testing.T) tab {
	t.Helper()
	if testing.Short() && b != browsers[0] {
		t.Skip("one browser is enough for -short")
	}
	if b.driver == nil && b.err == nil {
		if b.driver, b.err = b.start(); b.err == nil {
			b.err = b.driver.resize(desktopWidth, windowHeight)
		}
	}
	if errors.Is(b.err, exec.ErrNotFound) {
		t.Skip(b.err)
	}
	must(t, b.err)
	return tab{t, b.driver}
}

const desktopWidth, windowHeight = 1280, 900

// A tab shows one page.
type tab struct {
	*testing.T
	driver driver
}

// watcher goes ahead of the page's own script. It notes every error, console message and request
// that the content security policy blocks, and keeps what the page would have the browser save.
const watcher = `<script>
window.faults = [];
addEventListener("error", (event) => faults.push(event.message ?? "could not load " + event.target.src), true);
addEventListener("unhandledrejection", (event) => faults.push(event.reason));
addEventListener("securitypolicyviolation", (event) => faults.push("blocked " + event.blockedURI));
for (const level of ["log", "warn", "error"]) console[level] = (message) => faults.push(message);
window.nextSaved = () => new Promise((resolve) => (URL.createObjectURL = (blob) => (resolve(blob), "")));
HTMLAnchorElement.prototype.click = function () { if (!this.download) HTMLElement.prototype.click.call(this); };
</script>`

// visit writes a page, and runs a test on it in each browser. Any fault that the watcher notes fails the test.
func visit(t *testing.T, write func(io.Writer) error, test func(page tab)) {
	t.Helper()
	var html strings.Builder
	must(t, write(&html))
	path := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(path, []byte(strings.Replace(html.String(), "</head>", watcher+"</head>", 1)), 0o666))
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	for _, b := range browsers {
		t.Run(b.name, func(t *testing.T) {
			page := b.tab(t)
			must(t, page.driver.navigate(address.String()))
			page.expect(`[faults, all("section").every((section) => section.children.length > 2), all("img").every((image) => image.naturalWidth > 0), fitsWindow()]`, ",true,true,true")
			test(page)
			page.expect(`faults`, "")
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// helpers are in scope in every expression.
const helpers = `
const { faults, nextSaved } = window;
const one = (selector) => document.querySelector(selector), all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const set = (input, value) => { input.value = value; for (const name of ["input", "change"]) input.dispatchEvent(new Event(name)); };
const heading = (label) => all(".scroller th").find((cell) => cell.textContent === label);
const cells = (label) => all(".scroller tbody tr").map((row) => row.cells[heading(label).cellIndex].textContent);
const tiles = () => texts(".tile > .name:not(.muted)");
const fitsWindow = () => document.documentElement.scrollWidth <= innerWidth;
const saved = (selector) => { const blob = nextSaved(); one(selector).click(); return blob; };
const savedSVG = async (selector) => new DOMParser().parseFromString(await (await saved(selector)).text(), "image/svg+xml");
const pixels = (image, width = image.width, height = image.height) => {
	const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
	context.drawImage(image, 0, 0, width, height);
	return context.getImageData(0, 0, width, height).data;
};
const inked = (canvas) => pixels(canvas, 64, 64).some(Boolean);`

// eval returns an expression's value as text, after the page has had a frame to draw.
func (p tab) eval(expression string) string {
	p.Helper()
	text, err := p.driver.await(`(async () => {` + helpers + `
		await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
		return String((` + expression + `));})()`)
	must(p.T, err)
	return text
}

// expect waits for an expression to take a value, since shapes are painted over several frames.
func (p tab) expect(expression, want string) {
	p.Helper()
	got := p.eval(expression)
	for tries := 0; got != want && tries < 100; tries++ {
		got = p.eval(expression)
	}
	if got != want {
		p.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// changes fails the test unless the action alters the value of an expression.
func (p tab) changes(expression string, action func()) {
	p.Helper()
	before := p.eval(expression)
	action()
	if p.eval(expression) == before {
		p.Errorf("%s did not change", expression)
	}
}

// spot scrolls to an element, and returns the point at the given shares of its width and height.
func (p tab) spot(selector string, across, down float64) (x, y float64) {
	p.Helper()
	_, err := fmt.Sscanf(p.eval(fmt.Sprintf(`((node) => {
		node.scrollIntoView({block: "center"});
		const box = node.getBoundingClientRect();
		return [box.x + %v * box.width, box.y + %v * box.height];})(one(%q))`, across, down, selector)), "%f,%f", &x, &y)
	must(p.T, err)
	return x, y
}

// clickAt moves the mouse to a point and clicks.
func (p tab) clickAt(x, y float64) {
	p.Helper()
	must(p.T, p.driver.click(x, y))
}

func (p tab) click(selector string) {
	p.Helper()
	p.clickAt(p.spot(selector, 0.5, 0.5))
}

// pressOn gives an element the focus, and types keys.
func (p tab) pressOn(selector, keys string) {
	p.Helper()
	p.eval(fmt.Sprintf(`one(%q).focus()`, selector))
	must(p.T, p.driver.press(keys))
}

// tabsThrough fails the test unless Tab reaches every control in turn, and each then shows that it has the focus.
func (p tab) tabsThrough() {
	p.Helper()
	var count int
	_, err := fmt.Sscan(p.eval(`(() => {
		const stops = all("a, button, select, input, [tabindex]").filter((node) => node.tabIndex >= 0 && !node.disabled && node.checkVisibility());
		window.missed = new Set(stops);
		addEventListener("keyup", ({ target }) => {
			const box = target.getBoundingClientRect(), top = target.closest("nav") ? 0 : one("nav").offsetHeight;
			const inView = box.bottom > top && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
			if (inView && getComputedStyle(target).outlineStyle !== "none") window.missed.delete(target);
		});
		stops[0].focus();
		window.missed.delete(stops[0]);
		return stops.length;})()`), &count)
	must(p.T, err)
	must(p.T, p.driver.press(strings.Repeat("⇥", count-1)))
	p.expect(`[...window.missed].slice(0, 3).map((node) => node.outerHTML.slice(0, 100))`, "")
}
