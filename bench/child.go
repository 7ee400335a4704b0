//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strconv"
	"time"
)

// runChild writes a job's input, or prints the time of its library call.
func runChild(ctx context.Context) error {
	n, err := strconv.Atoi(flag.Arg(1))
	at := slices.IndexFunc(jobs, func(j job) bool { return j.name == flag.Arg(0) })
	if err != nil || at < 0 {
		return fmt.Errorf("there is no job %q", flag.Args())
	}
	if *child == "prepare" {
		jobs[at].prepare(n)
		return nil
	}
	call := jobs[at].library(ctx, n)
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(filepath.Join(*profile, fmt.Sprintf("%s-%d.prof", flag.Arg(0), n))))))
		defer pprof.StopCPUProfile()
	}
	best := math.Inf(1)
	for try := 0; try == 0 || try < 3 && best < worthRepeating; try++ {
		started := time.Now()
		call()
		best = min(best, time.Since(started).Seconds())
	}
	fmt.Println(best)
	return nil
}

// check and must end a child, whose parent shows the message.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
