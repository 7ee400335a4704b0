package clustercli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/cluster"
	"github.com/congeal/congeal/cmd/internal/cli"
	"github.com/congeal/congeal/rounds"
)

// jobCommand returns congeal's command of that name, set to run its rounds on the cluster.
func (c *connection) jobCommand(name string) *cobra.Command {
	cmd := cli.Command(name)
	cmd.Long += "\n\nThe rounds run on the workers. If this command is stopped they go on, and giving it\nagain rejoins the run and writes the output."
	cmd.Example = strings.ReplaceAll(cmd.Example, "congeal "+name, "congeal-cluster "+name+" --store /shared/store")
	cmd.Flags().DurationVar(&c.Heartbeat, "heartbeat", cluster.DefaultHeartbeat, "how long a worker may be silent before its chunks go to others")
	solo := cmd.Flags().Duration("solo", cluster.DefaultSolo, "how long one worker tries to finish a small run alone; 0 shares it out at once")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if c.Heartbeat < time.Second {
			return errors.New("--heartbeat must be a second or more")
		}
		c.Solo = cmp.Or(*solo, -1)
		if err := c.open(cmd, slog.LevelError); err != nil {
			return err
		}
		engine := &cluster.Engine{Cluster: c.Cluster}
		cmd.SetContext(cli.WithEngine(cmd.Context(), func(key string) rounds.Engine {
			engine.Name = fmt.Sprintf("congeal-%s-%s", name, key[:12])
			say(cmd, "Run %s. To rejoin it, give this command again; to be rid of it, 'congeal-cluster cancel %[1]s'.", engine.Name)
			return engine
		}))
		if err := run(cmd, args); err != nil {
			return err
		}
		if engine.Final.Over {
			say(cmd, "%s", describeUsage(engine.Final))
		}
		return cli.Failed(c.Remove(cmd.Context(), engine.Name))
	}
	return cmd
}

func describeUsage(s cluster.Status) string {
	activities := "1 activity"
	if s.Activities != 1 {
		activities = fmt.Sprint(s.Activities, " activities")
	}
	return fmt.Sprintf("The workers ran %d rounds in %s: %v of work, %v of computing, and %.1f MB to and from the store.",
		s.Round, activities, s.Working.Round(time.Millisecond), s.Computing.Round(time.Millisecond), float64(s.Bytes)/1e6)
}
