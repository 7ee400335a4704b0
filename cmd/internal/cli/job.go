package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/internal/output"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// maxThreads keeps a slip of the finger from exhausting the system.
const maxThreads = 1024

// A job is one run of a command: the flags that all commands share, and where
// its output, progress and summary go.
type job struct {
	ctx     context.Context
	summary summary
	bars    *bars
	out     *output.Output
	engine  rounds.Engine // nil runs on this machine
	reading format.Options
	opened  []*format.Collection
	given   invocation
	resume  resumption

	target      string
	force       bool
	json        bool
	resultsOnly bool
	threads     int
	seed        uint64
}

// newJob gives cmd the shared flags and makes it run work. The output that work
// starts is committed if it succeeds, and discarded if not.
func newJob(cmd *cobra.Command, outputHelp string, work func(j *job, args []string) error) *job {
	j := new(job)
	flags := cmd.Flags()
	flags.StringVarP(&j.target, "output", "o", "", outputHelp)
	flags.BoolVar(&j.force, "force", false, "replace an earlier output")
	flags.BoolVar(&j.json, "json", false, "print the summary to standard output as JSON")
	flags.BoolVar(&j.resultsOnly, "results-only", false, "write the numbers, and leave out pictures, stacks and the report")
	flags.IntVar(&j.threads, "threads", 0, "cores to use (default all); the result does not depend on it")
	flags.Uint64Var(&j.seed, "seed", 0, "seed of the random choices")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := j.run(cmd, args, work)
		if err == nil || errors.As(err, new(usageError)) {
			return err
		}
		return failure{err}
	}
	return j
}

func (j *job) run(cmd *cobra.Command, args []string, work func(*job, []string) error) error {
	if j.target == "" {
		return usagef("name the output with -o")
	}
	if j.threads < 0 {
		return usagef("--threads cannot be negative")
	}
	if j.threads > 0 {
		runtime.GOMAXPROCS(min(j.threads, maxThreads))
	}
	j.ctx, j.bars = cmd.Context(), newBars(cmd.ErrOrStderr())
	j.given = invocationOf(cmd, args)
	err := work(j, args)
	j.bars.close()
	j.closeInputs()
	if err == nil {
		err = j.ctx.Err()
	}
	if j.out != nil {
		err = j.finish(cmd.ErrOrStderr(), err)
	}
	if err != nil {
		return err
	}
	if j.json {
		return j.summary.writeJSON(cmd.OutOrStdout())
	}
	return j.summary.writeText(cmd.ErrOrStderr())
}

// finish commits the output of work that ended with err, or discards it.
func (j *job) finish(stderr io.Writer, err error) error {
	if err == nil {
		j.out.Protect(j.inputPaths()...) // some may have been opened since the start
		err = j.out.Commit()
	}
	if err == nil {
		j.sayResumed()
		for i, line := range j.summary.lines {
			j.summary.lines[i] = j.out.Explain(line)
		}
		return nil
	}
	if j.ctx.Err() == nil {
		err = errors.Join(err, j.resume.files.Remove())
	} else if j.resume.files.Any() {
		_, _ = fmt.Fprintln(stderr, "Progress is saved; give the same command again to resume.")
	}
	return explained{errors.Join(err, j.out.Discard()), j.out}
}

// An explained error names files by where the user expects them.
type explained struct {
	error
	out *output.Output
}

func (e explained) Error() string { return e.out.Explain(e.error.Error()) }

func (e explained) Unwrap() error { return e.error }

// startFolder begins j.out as a folder. It will overwrite neither what the job
// opens, nor any file that the command line names.
func (j *job) startFolder() error { return j.start(output.Folder, nil) }

// startFile is startFolder for a file, or for whatever is made at j.out.Path(""). It spares the given paths too.
func (j *job) startFile(inputs ...string) error { return j.start(output.File, inputs) }

func (j *job) start(begin func(string, output.Options) (*output.Output, error), inputs []string) (err error) {
	j.out, err = begin(j.target, output.Options{Force: j.force, Inputs: slices.Concat(inputs, j.inputPaths())})
	if err == nil {
		j.keepCheckpoints()
	}
	return err
}

// inputPaths returns all that the job may read.
func (j *job) inputPaths() []string {
	paths := slices.Clone(j.given.paths)
	for _, items := range j.opened {
		paths = append(paths, items.Paths()...)
	}
	return paths
}

// writeItems writes the output that startFile began, in the format that its extension names.
func (j *job) writeItems(items item.Collection) error {
	paths, err := format.Write(j.out.Path(""), items)
	if err == nil && len(paths) > 1 {
		j.summary.say("The files are %s to %s.", paths[0], paths[len(paths)-1])
	}
	return err
}

// progress is the [rounds.Progress] that draws the job's bars.
func (j *job) progress(label string, done, total int) { j.bars.update(label, done, total) }
