//go:build unix

// Command bench times every job through the library, the binary and Python, at a usual size and at
// ten times that, beside the fastest peer, and prints a Markdown table. bench/run installs the peers first.
//
// Each measurement is a process of its own, and this one stays small, since a child's
// peak memory starts from its parent's.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

var (
	python  = flag.String("python", "", "an interpreter that has NumPy and the peers (default: leave out both)")
	only    = flag.String("only", "", "a `pattern` for the names of the jobs to time")
	against = flag.String("against", "", "another congeal `binary` to time on the jobs that it can do")
	huge    = flag.Bool("huge", false, "time the jobs on gigabytes, and no others")
	smoke   = flag.Bool("smoke", false, "only check that the jobs run, on a tenth of the usual size")
	profile = flag.String("profile", "", "a `folder` for a CPU profile of each library call")
	child   = flag.String("child", "", "used by the program itself: prepare or library")
)

func main() {
	flag.Parse()
	run := runAll
	if *child != "" {
		run = runChild
	}
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A bench is the programs that are timed, the repository, and the folder that they work in.
type bench struct{ self, congeal, root, dir string }

func runAll(ctx context.Context) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "congeal-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := bench{self: must(os.Executable()), congeal: filepath.Join(scratch, "congeal"), root: must(os.Getwd())}
	if _, err := b.run(ctx, "go", "build", "-o", b.congeal, "./cmd/congeal"); err != nil {
		return err
	}
	for _, path := range []*string{against, profile} { // the jobs run in another folder
		if *path != "" {
			*path = must(filepath.Abs(*path))
		}
	}
	b.dir = filepath.Join(scratch, "work")
	printHeader()
	var failures error
	for _, j := range jobs {
		if !wanted.MatchString(j.name) || j.huge != *huge {
			continue
		}
		for _, n := range j.sizes() {
			r, err := b.measure(ctx, j, n)
			if r.print(j, n); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", j.name, err))
			}
		}
	}
	return failures
}

func (j job) sizes() []int {
	switch {
	case *smoke:
		return []int{max(j.usual/10, 3)}
	case j.huge:
		return []int{j.usual}
	}
	return []int{j.usual, 10 * j.usual}
}

// A row is what was measured of one job at one size. Times are in seconds, and 0 if they were not taken.
type row struct {
	library, command, pictures, python, other, peer float64
	peak                                            int
	peerName                                        string
}

func printHeader() {
	names, rules := "| Job | Size | Library | Command | With pictures | Python | Peak MiB | Peer | Peer ÷ command |", "| --- | --- | --: | --: | --: | --: | --: | --- | --: |"
	if *against != "" {
		names, rules = names+" Other build | Command ÷ other |", rules+" --: | --: |"
	}
	fmt.Printf("%s\n%s\n", names, rules)
}

func (r row) print(j job, n int) {
	cells := []string{j.name, fmt.Sprintf(j.size, n), seconds(r.library), seconds(r.command), seconds(r.pictures), seconds(r.python),
		strconv.Itoa(r.peak), strings.TrimSpace(r.peerName + " " + seconds(r.peer)), ratio("%.1f", r.peer, cmp.Or(r.command, r.library))}
	if *against != "" {
		cells = append(cells, seconds(r.other), ratio("%.2f", r.command, r.other))
	}
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
}

// measure returns as much of a row as it could take.
func (b bench) measure(ctx context.Context, j job, n int) (r row, err error) {
	size := strconv.Itoa(n)
	line := func(command, more string) []string {
		return strings.Fields(strings.ReplaceAll(command, "$N", size) + more)
	}
	// Each step is skipped once one has failed.
	do := func(program string, args ...string) (done outcome) {
		if err == nil {
			done, err = b.run(ctx, program, args...)
		}
		return done
	}
	timeCommand := func(program, more string) (best outcome) {
		args := line(j.command, more)
		for try := 0; err == nil && (try == 0 || try < 3 && best.seconds < worthRepeating && !*smoke); try++ {
			err = os.RemoveAll(filepath.Join(b.dir, args[slices.Index(args, "-o")+1]))
			if done := do(program, args...); try == 0 || done.seconds < best.seconds {
				best = done
			}
		}
		return best
	}
	setUp := func(program string) {
		if j.setup != "" {
			do(program, line(j.setup, " --results-only --force")...)
		}
	}

	err = os.Mkdir(b.dir, 0o777)
	defer os.RemoveAll(b.dir)
	do(b.self, "-child", "prepare", j.name, size)
	setUp(b.congeal)
	if j.library != nil {
		done := do(b.self, "-child", "library", "-profile", *profile, j.name, size)
		r.library, r.peak = done.figure(), done.peak
	}
	if j.command != "" {
		done := timeCommand(b.congeal, " --results-only")
		r.command, r.peak = done.seconds, done.peak
	}
	if j.pictures == always || j.pictures == whenSmall && n <= j.usual {
		done := timeCommand(b.congeal, "")
		r.pictures, r.peak = done.seconds, max(r.peak, done.peak)
	}
	if *python != "" && j.command != "" && !j.huge {
		r.python = do(*python, append([]string{"-B", "-W", "ignore", filepath.Join(b.root, "bench/call.py")}, line(j.command, " --results-only")...)...).figure()
	}
	if *python != "" && j.peer != "" && (j.quickPeer || n <= j.usual) {
		done := do(*python, "-B", filepath.Join(b.root, "bench/peers.py"), j.peer)
		r.peerName, _, _ = strings.Cut(done.output, "\t")
		r.peer = done.figure()
	}
	if *against != "" && j.command != "" && !j.recent && err == nil {
		setUp(*against)
		r.other = timeCommand(*against, " --results-only").seconds
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == wrongUsage {
			err = nil // it lacks the command or an option
		}
	}
	return r, err
}

const (
	// worthRepeating is the time, in seconds, below which the best of three runs is taken.
	worthRepeating = 0.4
	wrongUsage     = 2
)

// An outcome is what a process printed and took.
type outcome struct {
	output  string
	seconds float64
	peak    int // MiB
}

// figure returns the number with which the output ends, or 0.
func (o outcome) figure() float64 {
	value, _ := strconv.ParseFloat(o.output[strings.LastIndexAny(o.output, "\t\n")+1:], 64)
	return value
}

func (b bench) run(ctx context.Context, program string, args ...string) (outcome, error) {
	var complaints strings.Builder
	cmd, started := exec.CommandContext(ctx, program, args...), time.Now()
	cmd.Dir, cmd.Stderr = b.dir, &complaints
	cmd.Env = append(os.Environ(), "CONGEAL_PROGRAM="+b.congeal, "PYTHONPATH="+filepath.Join(b.root, "python/src"))
	output, err := cmd.Output()
	if err != nil {
		return outcome{}, fmt.Errorf("%s %v: %w\n%s", filepath.Base(program), args, err, &complaints)
	}
	peak := int(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10)
	if runtime.GOOS == "darwin" { // which counts bytes, not KiB
		peak >>= 10
	}
	return outcome{strings.TrimSpace(string(output)), time.Since(started).Seconds(), peak}, nil
}

func seconds(s float64) string {
	switch {
	case s == 0:
		return ""
	case s < 0.9995:
		return fmt.Sprintf("%.3g ms", 1000*s)
	}
	return fmt.Sprintf("%.3g s", s)
}

func ratio(format string, a, b float64) string {
	if a == 0 || b == 0 {
		return ""
	}
	return fmt.Sprintf(format, a/b)
}
