//go:build unix

// Command bench times every job through the library and through the binary, at a usual
// size and at ten times that, beside the fastest peer. bench/run installs the peers first.
//
// Each measurement is a process of its own, and this one stays small, since a child's
// peak memory starts from its parent's.
package main

import (
	"context"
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
	python  = flag.String("python", "", "an interpreter that has the peers (default: leave them out)")
	only    = flag.String("only", "", "a `pattern` for the names of the jobs to time")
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

// A bench is the programs that are timed, and the folder that they work in.
type bench struct{ self, congeal, peers, dir string }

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
	b := bench{congeal: filepath.Join(scratch, "congeal")}
	if _, err := b.run(ctx, "go", "build", "-o", b.congeal, "./cmd/congeal"); err != nil {
		return err
	}
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.peers, err = filepath.Abs("bench/peers.py"); err != nil {
		return err
	}
	fmt.Println("| Job | Size | Library | Command | With pictures | Peak MiB | Peer | Peer ÷ command |\n| --- | --- | --: | --: | --: | --: | --- | --: |")
	for _, j := range jobs {
		for _, n := range []int{j.usual, 10 * j.usual} {
			if !wanted.MatchString(j.name) {
				continue
			}
			b.dir = filepath.Join(scratch, "work")
			cells, err := b.measure(ctx, j, n)
			if err != nil {
				return fmt.Errorf("%s: %w", j.name, err)
			}
			fmt.Printf("| %s | %s | %s |\n", j.name, fmt.Sprintf(j.size, n), strings.Join(cells, " | "))
		}
	}
	return nil
}

// measure returns the cells of one row, from the library's time on.
func (b bench) measure(ctx context.Context, j job, n int) ([]string, error) {
	cells, size := make([]string, 6), strconv.Itoa(n)
	if err := os.Mkdir(b.dir, 0o777); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.dir)
	if _, err := b.run(ctx, b.self, "-child", "prepare", j.name, size); err != nil {
		return nil, err
	}
	if j.setup != "" {
		if _, err := b.run(ctx, b.congeal, strings.Fields(j.setup+" --results-only")...); err != nil {
			return nil, err
		}
	}
	library, err := b.run(ctx, b.self, "-child", "library", "-profile", *profile, j.name, size)
	if err != nil {
		return nil, err
	}
	ours, _ := strconv.ParseFloat(library.output, 64)
	cells[0], cells[3] = seconds(ours), strconv.Itoa(library.peak)
	for k, extra := range []string{" --results-only", ""} {
		if j.command == "" || k == 1 && !j.pictures {
			break
		}
		best, err := b.fastest(ctx, strings.Fields(strings.ReplaceAll(j.command, "$N", size)+extra))
		if err != nil {
			return nil, err
		}
		if cells[1+k], cells[3] = seconds(best.seconds), strconv.Itoa(best.peak); k == 0 {
			ours = best.seconds
		}
	}
	if *python == "" || j.peer == "" || j.slowPeer && n > j.usual {
		return cells, nil
	}
	peer, err := b.run(ctx, *python, "-B", b.peers, j.peer)
	name, figure, _ := strings.Cut(peer.output, "\t")
	theirs, _ := strconv.ParseFloat(figure, 64)
	cells[4], cells[5] = name+" "+seconds(theirs), fmt.Sprintf("%.1f", theirs/ours)
	return cells, err
}

// worthRepeating is the time, in seconds, below which the best of three runs is taken.
const worthRepeating = 3

func (b bench) fastest(ctx context.Context, args []string) (best outcome, err error) {
	for try := 0; try == 0 || try < 3 && best.seconds < worthRepeating; try++ {
		if err := os.RemoveAll(filepath.Join(b.dir, args[slices.Index(args, "-o")+1])); err != nil {
			return best, err
		}
		done, err := b.run(ctx, b.congeal, args...)
		if err != nil {
			return best, err
		}
		if try == 0 || done.seconds < best.seconds {
			best = done
		}
	}
	return best, nil
}

// An outcome is what a process printed and took.
type outcome struct {
	output  string
	seconds float64
	peak    int // MiB
}

func (b bench) run(ctx context.Context, program string, args ...string) (outcome, error) {
	var complaints strings.Builder
	cmd, started := exec.CommandContext(ctx, program, args...), time.Now()
	cmd.Dir, cmd.Stderr = b.dir, &complaints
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
	if s < 0.9995 {
		return fmt.Sprintf("%.3g ms", 1000*s)
	}
	return fmt.Sprintf("%.3g s", s)
}
