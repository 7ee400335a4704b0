package cli

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// quietTime is how long a job runs before it is worth a progress bar.
const quietTime = 500 * time.Millisecond

// lineInterval is the least time between two lines of progress for a program.
const lineInterval = 100 * time.Millisecond

// bars draws one progress bar, relabelled as the work moves on. It is silent when piped.
// Under CONGEAL_PROGRESS=json it writes lines for another program to show.
type bars struct {
	out      io.Writer
	started  time.Time
	label    atomic.Value
	progress *mpb.Progress
	bar      *mpb.Bar
	asLines  bool
	lastLine time.Time
}

func newBars(out io.Writer) *bars {
	return &bars{out: out, started: time.Now(), asLines: os.Getenv("CONGEAL_PROGRESS") == "json"}
}

func (b *bars) update(label string, done, total int) {
	if time.Since(b.started) < quietTime {
		return
	}
	if b.asLines {
		b.writeLine(label, done, total)
		return
	}
	b.label.Store(label)
	if b.bar == nil {
		b.progress = mpb.New(mpb.WithOutput(b.out), mpb.WithWidth(40))
		b.bar = b.progress.AddBar(0,
			mpb.PrependDecorators(decor.Any(func(decor.Statistics) string { return b.label.Load().(string) }, decor.WC{W: 32, C: decor.DindentRight})),
			mpb.AppendDecorators(decor.Percentage(decor.WC{W: 5}), decor.Elapsed(decor.ET_STYLE_GO, decor.WC{W: 8})))
	}
	b.bar.SetTotal(int64(total), false)
	b.bar.SetCurrent(int64(done))
}

func (b *bars) writeLine(label string, done, total int) {
	if time.Since(b.lastLine) < lineInterval {
		return
	}
	if quoted, err := json.Marshal(label); err == nil {
		_, _ = fmt.Fprintf(b.out, `{"label":%s,"done":%d,"total":%d}`+"\n", quoted, done, total)
	}
	b.lastLine = time.Now()
}

func (b *bars) close() {
	if b.bar != nil {
		b.bar.Abort(true)
		b.progress.Wait()
	}
}
