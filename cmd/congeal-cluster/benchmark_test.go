//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/sample"
)

// timed runs a job to its end, logs what the cluster used for it, and returns its seconds and its command's peak memory.
func (r *rig) timed(args ...string) (seconds, peak float64) {
	r.must(os.RemoveAll(filepath.Join(r.dir, "out")))
	log, err := os.Create(filepath.Join(r.dir, "log"))
	r.must(err)
	defer log.Close()
	cmd, started, ended := r.command("congeal-cluster", append(args, "-o", "out", "--results-only", "--solo", "0")...), time.Now(), make(chan error)
	cmd.Stderr = log
	r.must(cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			printed, _ := os.ReadFile(log.Name())
			r.Logf("%s", regexp.MustCompile(`(?m)^.*(activities|congeal-cluster:).*$`).Find(printed))
			r.must(err)
			return time.Since(started).Seconds(), peak
		case <-time.After(50 * time.Millisecond):
			peak = max(peak, peakMiB(cmd))
		}
	}
}

// peakMiB returns the most memory that a running process has held, or 0 once it has ended.
func peakMiB(cmd *exec.Cmd) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	if found := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); found != nil {
		kib, _ := strconv.ParseFloat(string(found[1]), 64)
		return kib / 1024
	}
	return 0
}

// BenchmarkTwoWorkers fits surfaces on one worker of one core, and then on two.
func BenchmarkTwoWorkers(b *testing.B) {
	r := newRig(b)
	meshes, _ := synth.SomeHills(3000, 30)
	r.write("meshes", meshes)
	for b.Loop() {
		first := r.startWorker()
		one, _ := r.timed("fit", "meshes", "--mirror")
		second := r.startWorker()
		two, _ := r.timed("fit", "meshes", "--mirror")
		kill(first)
		kill(second)
		b.ReportMetric(one, "s/one-worker")
		b.ReportMetric(one/two, "speed-up")
	}
}

// BenchmarkTraffic logs the activities and bytes of a fit of 2,000 digits on two workers.
func BenchmarkTraffic(b *testing.B) {
	r := newRig(b)
	r.write("threes.npy", synth.Wobbled(sample.Threes(), 2000))
	r.startWorker()
	r.startWorker()
	for b.Loop() {
		r.timed("fit", "threes.npy")
	}
}

// BenchmarkManyDigits runs each command on 100,000 digits with two workers.
func BenchmarkManyDigits(b *testing.B) {
	for _, command := range []string{"fit", "align"} {
		b.Run(command, func(b *testing.B) {
			r := newRig(b)
			r.write("threes.npy", synth.Wobbled(sample.Threes(), 100_000))
			first, second := r.startWorker(), r.startWorker()
			for b.Loop() {
				_, peak := r.timed(command, "threes.npy")
				b.ReportMetric(peak, "MiB/command")
				b.ReportMetric(max(peakMiB(first), peakMiB(second)), "MiB/worker")
				b.ReportMetric(peakMiB(r.server), "MiB/server")
			}
		})
	}
}
