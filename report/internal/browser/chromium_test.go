package browser_test

import (
	"context"
	"os"
	"os/exec"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// chromium is driven through the DevTools protocol.
type chromium struct {
	ctx  context.Context
	stop func()
}

func startChromium() (driver, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("force-prefers-reduced-motion", true), // so that films do not play by themselves
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),      // Chromium refuses its sandbox to root
		chromedp.WSURLReadTimeout(patience))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	c := chromium{ctx, func() { stop(); release() }}
	return c, chromedp.Do(ctx)
}

func (c chromium) do(actions ...chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return chromedp.Do(ctx, actions...)
}

func (c chromium) close()                    { c.stop() }
func (c chromium) navigate(url string) error { return c.do(chromedp.Navigate(url)) }

func (c chromium) resize(width, height int) error {
	return c.do(chromedp.EmulateViewport(int64(width), int64(height)))
}

func (c chromium) await(promise string) (string, error) {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string](promise, chromedp.EvalAwaitPromise))
}

func (c chromium) press(keys string) error {
	return c.do(chromedp.KeyEvent(spell(keys, kb.Tab, kb.Enter, kb.ArrowRight)))
}

func (c chromium) click(x, y float64) error {
	return c.do(chromedp.MouseEvent("mouseMoved", x, y), chromedp.MouseClickXY(x, y))
}

func (c chromium) drag(x, y, toX, toY float64) error {
	return c.do(chromedp.DragAndDropXY(x, y, toX, toY, 3))
}
