// Package clustercli is the command line of congeal-cluster. Its fit and align are
// congeal's own commands, given another engine.
package clustercli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/congeal/congeal/cluster"
	"github.com/congeal/congeal/cmd/internal/cli"
)

// Main runs congeal-cluster and returns its exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "congeal-cluster",
		Short: "Run congeal's fit and align on many machines, through Temporal",
		Long: `Run congeal's fit and align on many machines, through Temporal.

The server is found as the temporal command finds it: by TEMPORAL_ADDRESS,
TEMPORAL_NAMESPACE, TEMPORAL_API_KEY and TEMPORAL_TLS_*, or by a profile in
temporal.toml, and otherwise at localhost:7233.`,
	}
	var c connection
	flags := root.PersistentFlags()
	flags.StringVar(&c.store, "store", "", "the folder or s3:// URL that all processes share (default $CONGEAL_STORE)")
	flags.StringVar(&c.address, "address", "", "the Temporal server, as host:port")
	flags.StringVar(&c.namespace, "namespace", "", "the Temporal namespace")
	flags.StringVar(&c.Queue, "task-queue", cluster.DefaultQueue, "the Temporal task queue")
	root.AddCommand(c.workerCommand(), c.jobCommand("fit"), c.jobCommand("align"),
		c.listCommand(), c.watchCommand(), c.cancelCommand(), cli.Command("version"))
	defer c.close()
	return cli.Execute(root, args, stdout, stderr)
}

// A connection is the flags that say where the cluster is, and the cluster once it is reached.
type connection struct {
	cluster.Cluster
	store, address, namespace string
}

// dial connects to the Temporal server.
func (c *connection) dial(cmd *cobra.Command, level slog.Level) error {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return cli.Failed(err)
	}
	options.HostPort = cmp.Or(c.address, options.HostPort, client.DefaultHostPort)
	options.Namespace = cmp.Or(c.namespace, options.Namespace)
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level})))
	if c.Client, err = client.DialContext(cmd.Context(), options); err != nil {
		return cli.Failed(fmt.Errorf("no Temporal server answers at %s: %w", options.HostPort, err))
	}
	return nil
}

// open connects to the server and the store.
func (c *connection) open(cmd *cobra.Command, level slog.Level) (err error) {
	place := cmp.Or(c.store, os.Getenv("CONGEAL_STORE"))
	if place == "" {
		return errors.New("name the store that all processes share, with --store or CONGEAL_STORE")
	}
	if err := c.dial(cmd, level); err != nil {
		return err
	}
	c.Store, err = cluster.OpenStore(cmd.Context(), place)
	return cli.Failed(err)
}

func (c *connection) close() {
	if c.Client != nil {
		c.Client.Close()
	}
	if c.Store != nil {
		_ = c.Store.Close() // every write has been closed already
	}
}

func say(cmd *cobra.Command, format string, args ...any) { cmd.PrintErrf(format+"\n", args...) }
