// Package browser_test opens the pages in headless Chromium. It is a package of its
// own so that the other tests of the report need not compile the browser's driver.
package browser_test

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// chromium is the browser that all tests share, or nil if there is none on the PATH.
var chromium context.Context

func TestMain(m *testing.M) {
	if path, err := exec.LookPath("chromium"); err == nil {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses its sandbox to root
			chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(2*time.Minute))
		allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
		defer release()
		var stop context.CancelFunc
		chromium, stop = chromedp.NewContext(allocator)
		defer stop()
	}
	m.Run()
}

var start = sync.OnceValue(func() error { return chromedp.Do(chromium) })

// A tab shows one page. Anything on its console fails the test; that includes
// a request that the page's content security policy has blocked.
type tab struct {
	*testing.T
	ctx context.Context
}

// open shows a page in the one tab that all tests use in turn, as starting a tab costs more than a test.
func open(t *testing.T, write func(io.Writer) error) tab {
	t.Helper()
	if chromium == nil {
		t.Skip("chromium is not on the PATH")
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "report.html"))
	must(t, err)
	must(t, write(file))
	must(t, file.Close())

	must(t, start())
	ctx, cancel := context.WithTimeout(chromium, 3*time.Minute)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for m, err := range messages {
			if err != nil || m.Text == file.Name() {
				return
			}
			if !strings.HasSuffix(m.Text, "report.html") {
				t.Errorf("console: %v", m)
			}
		}
	}()
	page := tab{t, ctx}
	t.Cleanup(func() { // a last message shows that all before it were heard
		if _, err := chromedp.Run(ctx, chromedp.Evaluate[bool](fmt.Sprintf("console.log(%q), true", file.Name()))); err != nil {
			cancel()
		}
		<-heard
		cancel()
	})
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file.Name()), "/")}
	must(t, chromedp.Do(ctx, chromedp.Navigate(address.String())))
	page.expect(`all("section").every((section) => section.children.length > 2)`, "true")
	page.expect(`all("img").every((image) => image.naturalWidth > 0)`, "true")
	page.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
	return page
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// helpers are in scope in every expression.
const helpers = `
const one = (selector) => document.querySelector(selector), all = (selector) => [...document.querySelectorAll(selector)];
const set = (input, value) => { input.value = value; for (const name of ["input", "change"]) input.dispatchEvent(new Event(name)); };
const heading = (label) => all(".scroller th").find((cell) => cell.textContent === label);
const cells = (label) => all(".scroller tbody tr").map((row) => row.cells[heading(label).cellIndex].textContent);
const inked = (canvas) => !canvas.toDataURL().includes(Object.assign(document.createElement("canvas"), {width: canvas.width, height: canvas.height}).toDataURL());`

// eval returns an expression's value as text, after the page has had two frames to draw.
func (p tab) eval(expression string) string {
	p.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](`(async () => {`+helpers+`
		await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
		return String((`+expression+`));})()`, chromedp.EvalAwaitPromise))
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

// centre scrolls to an element and returns where its middle is.
func (p tab) centre(selector string) (x, y float64) {
	p.Helper()
	at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[2]float64](`{
		const node = document.querySelector('`+selector+`');
		node.scrollIntoView({block: "center"});
		const box = node.getBoundingClientRect();
		[box.x + box.width / 2, box.y + box.height / 2]}`))
	must(p.T, err)
	return at[0], at[1]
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
