package clustercli

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/cluster"
	"github.com/congeal/congeal/cmd/internal/cli"
)

func (c *connection) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the latest runs, and how each stands",
		Example: "  congeal-cluster list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := c.dial(cmd, slog.LevelError); err != nil {
				return err
			}
			runs, err := c.Runs(cmd.Context())
			for _, run := range runs {
				_, _ = fmt.Fprintf(cmd.OutOrStdout(), "%s\t%s\t%s\n", run.Name, run.State, run.Since.Local().Format(time.DateTime))
			}
			return cli.Failed(err)
		},
	}
}

func (c *connection) watchCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "watch RUN",
		Short:   "Follow a run until it ends",
		Example: "  congeal-cluster watch congeal-fit-3f9a0c41d2e7",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.dial(cmd, slog.LevelError); err != nil {
				return err
			}
			final, err := c.Watch(cmd.Context(), args[0], func(s cluster.Status) {
				say(cmd, "%s: %d of %d chunks", s.Label, s.Done, s.Steps)
			})
			if err == nil {
				say(cmd, "%s\nIf the run's command is no longer waiting, give it again to write the output.", describeUsage(final))
			}
			return cli.Failed(err)
		},
	}
}

func (c *connection) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel RUN",
		Short:   "Stop a run, and delete it from the store",
		Example: "  congeal-cluster cancel congeal-fit-3f9a0c41d2e7 --store /shared/store",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.open(cmd, slog.LevelError); err != nil {
				return err
			}
			return cli.Failed(c.Cancel(cmd.Context(), args[0]))
		},
	}
}
