package cli

import (
	"context"
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/internal/output"
	"github.com/congeal/congeal/rounds"
)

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
	if j.threads > 0 {
		runtime.GOMAXPROCS(j.threads)
	}
	j.ctx, j.bars = cmd.Context(), newBars(cmd.ErrOrStderr())
	err := work(j, args)
	j.bars.close()
	j.closeInputs()
	if err == nil {
		err = j.ctx.Err()
	}
	if j.out != nil && err == nil {
		err = j.out.Commit()
	}
	if j.out != nil && err != nil {
		err = errors.Join(err, j.out.Discard())
	}
	if err != nil {
		return err
	}
	if j.json {
		return j.summary.writeJSON(cmd.OutOrStdout())
	}
	return j.summary.writeText(cmd.ErrOrStderr())
}

// startFolder begins j.out as a folder that will not overwrite any of the inputs.
func (j *job) startFolder(inputs ...string) (err error) {
	j.out, err = output.Folder(j.target, output.Options{Force: j.force, Inputs: inputs})
	return err
}

// startFile begins j.out as a file that will not overwrite any of the inputs.
func (j *job) startFile(inputs ...string) (err error) {
	j.out, err = output.File(j.target, output.Options{Force: j.force, Inputs: inputs})
	return err
}

// progress is the [rounds.Progress] that draws the job's bars.
func (j *job) progress(label string, done, total int) { j.bars.update(label, done, total) }
