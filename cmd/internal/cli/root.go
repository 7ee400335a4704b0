// Package cli is the command line: flags, progress and exit codes, a file per
// command, and no mathematics.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// commands lists the constructors that each command's file registers.
var commands []func() *cobra.Command

// Main runs congeal and returns its exit status: 0 done, 1 failed, 2 wrong usage.
func Main(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "congeal",
		Short: "Align images, point sets or meshes jointly, and learn how they vary",
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	return Execute(root, args, stdout, stderr)
}

// Execute runs a tree of commands until it ends or is interrupted, and returns the exit status.
func Execute(root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once

	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		_, _ = fmt.Fprintf(stderr, "%s: interrupted\n", root.Name())
		return 1
	case errors.As(err, new(failure)):
		_, _ = fmt.Fprintf(stderr, "%s: %v\n", root.Name(), err)
		return 1
	}
	_, _ = fmt.Fprintf(stderr, "%s: %v\nSee '%s --help'.\n", root.Name(), err, command.CommandPath())
	return 2
}

// A failure is an error in doing the job. Any other error is wrong usage.
type failure struct{ error }

// A usageError is wrong usage that a job finds after the flags are parsed.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }
