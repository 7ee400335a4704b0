package clustercli

import (
	"log/slog"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/cmd/internal/cli"
)

func (c *connection) workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "worker",
		Short:   "Do the work of any run, until stopped",
		Example: "  congeal-cluster worker --store /shared/store",
		Args:    cobra.NoArgs,
	}
	threads := cmd.Flags().Uint16("threads", 0, "cores to use (default all)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		runtime.GOMAXPROCS(int(*threads)) // 0 changes nothing
		if err := c.open(cmd, slog.LevelWarn); err != nil {
			return err
		}
		say(cmd, "Working for the queue %s on %d cores.", c.Queue, runtime.GOMAXPROCS(0))
		return cli.Failed(c.Work(cmd.Context()))
	}
	return cmd
}
