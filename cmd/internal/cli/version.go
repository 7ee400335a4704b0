package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/internal/simd"
)

func init() { commands = append(commands, versionCommand) }

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and which kernels this processor runs",
		Example: "  congeal version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			version, commit := buildVersion()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "congeal %s\ncommit  %s\ngo      %s %s/%s\nkernels %s\n",
				version, commit, runtime.Version(), runtime.GOOS, runtime.GOARCH, simd.Path())
			return err
		},
	}
}

// buildVersion returns what the Go tool recorded: a tag or pseudo-version, and the commit if it built from a checkout.
func buildVersion() (version, commit string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				commit = setting.Value
			}
		}
	}
	return cmp.Or(version, "(devel)"), cmp.Or(commit, "not recorded")
}
