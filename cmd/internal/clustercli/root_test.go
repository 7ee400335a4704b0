package clustercli

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/congeal/congeal/cluster"
)

func TestWhatCannotRunSaysWhy(t *testing.T) {
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := closed.Addr().String()
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CONGEAL_STORE", "")
	t.Setenv("TEMPORAL_ADDRESS", address)
	t.Setenv("TEMPORAL_CONFIG_FILE", t.TempDir()+"/absent.toml")
	for _, c := range []struct {
		line   string
		status int
		says   string
	}{
		{"worker", 2, "--store or CONGEAL_STORE"},
		{"fit in -o out", 2, "--store or CONGEAL_STORE"},
		{"align in -o out --store STORE --heartbeat 10ms", 2, "a second or more"},
		{"worker --store STORE --threads -1", 2, "--threads"},
		{"cancel --store STORE", 2, "1 arg"},
		{"watch a b", 2, "1 arg"},
		{"draw model", 2, `unknown command "draw"`},
		{"list", 1, "no Temporal server answers at " + address},
		{"cancel congeal-fit-0 --store STORE", 1, "no Temporal server answers at " + address},
		{"fit --help", 0, "congeal-cluster fit --store"},
		{"align --help", 0, "--transform"},
		{"version", 0, "kernels"},
	} {
		args := strings.Fields(c.line)
		for i := range args {
			args[i] = strings.Replace(args[i], "STORE", t.TempDir(), 1)
		}
		var printed strings.Builder
		if status := Main(args, &printed, &printed); status != c.status || !strings.Contains(printed.String(), c.says) {
			t.Errorf("%s: status %d, want %d and %q in\n%s", c.line, status, c.status, c.says, &printed)
		}
	}
}

func TestUsageIsDescribed(t *testing.T) {
	status := cluster.Status{Round: 7, Usage: cluster.Usage{Activities: 12, Bytes: 2_500_000, Working: 2 * time.Second, Computing: time.Second}}
	if got, want := describeUsage(status), "The workers ran 7 rounds in 12 activities: 2s of work, 1s of computing, and 2.5 MB to and from the store."; got != want {
		t.Errorf("got %q", got)
	}
}
