package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/congeal/congeal/cmd/internal/cli"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/item"
)

// TestMain puts both commands on the PATH, as copies of the test binary.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"congeal-cluster": main,
		"congeal":         func() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) },
	})
}

// A rig is a real Temporal server on the loopback address, with a store and a working folder.
type rig struct {
	testing.TB
	ctx                context.Context
	temporal, dir, api string
	store              string
	server             *exec.Cmd
}

// patience bounds every process of a rig, so that a fault is a failure and not a hang.
const patience = 20 * time.Minute

func newRig(t testing.TB) *rig {
	r := &rig{TB: t, temporal: os.Getenv("CONGEAL_TEMPORAL"), dir: t.TempDir()}
	if r.temporal == "" {
		t.Skip("CONGEAL_TEMPORAL does not name the temporal program")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	r.ctx, r.api, r.store = ctx, "127.0.0.1:"+r.freePorts(1)[0], filepath.Join(r.dir, "store")
	r.startServer()
	return r
}

func (r *rig) freePorts(count int) (ports []string) {
	for range count {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		r.must(err)
		defer free.Close()
		ports = append(ports, strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(path string, items item.List) {
	path = filepath.Join(r.dir, path)
	r.must(os.MkdirAll(filepath.Dir(path), 0o777))
	_, err := format.Write(path, items)
	r.must(err)
}

func (r *rig) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, program, args...)
	cmd.Dir = r.dir
	// Nothing of the user's own accounts, and no default, may lead a process off this machine.
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir, "TMPDIR=" + r.dir, "CONGEAL_STORE=" + r.store,
		"TEMPORAL_ADDRESS=" + r.api, "TEMPORAL_VERSION_CHECK_DISABLED=1",
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_MAX_ATTEMPTS=1", // so that Temporal's retries are what is tested
	}
	return cmd
}

// start runs a process until the test ends, and returns once it has printed the given words.
func (r *rig) start(words, program string, args ...string) (cmd *exec.Cmd, line string) {
	r.Helper()
	cmd = r.command(program, args...)
	output, input, err := os.Pipe()
	r.must(err)
	cmd.Stdout, cmd.Stderr = input, input
	r.must(cmd.Start())
	r.must(input.Close())
	r.Cleanup(func() { kill(cmd) })
	var printed []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if printed = append(printed, lines.Text()); strings.Contains(lines.Text(), words) {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return cmd, lines.Text()
		}
	}
	r.Fatalf("%s %v ended with %q", program, args, printed)
	return nil, ""
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have ended
	_ = cmd.Wait()
}

func (r *rig) startServer() {
	host, port, _ := net.SplitHostPort(r.api)
	r.server, _ = r.start("Server:", r.temporal, "server", "start-dev", "--ip", host, "--port", port,
		"--db-filename", "temporal.db", "--headless", "--log-level", "never", "--dynamic-config-value", "frontend.enableServerVersionCheck=false")
}

func (r *rig) startWorker() *exec.Cmd {
	worker, _ := r.start("Working for", "congeal-cluster", "worker", "--threads", "1")
	return worker
}

// run returns what a command that must succeed printed.
func (r *rig) run(program string, args ...string) string {
	r.Helper()
	output, err := r.command(program, args...).CombinedOutput()
	if err != nil {
		r.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return string(output)
}

// stored returns the store's keys that match a pattern below a claim.
func (r *rig) stored(pattern string) []string {
	keys, err := filepath.Glob(filepath.Join(r.dir, "store", "congeal-*", "*", "*", pattern))
	r.must(err)
	return keys
}

// awaitRound returns once a chunk has been stepped in the given round or a later one.
func (r *rig) awaitRound(round int) {
	reached := func(key string) bool {
		stepped, err := strconv.Atoi(strings.TrimPrefix(filepath.Ext(key), "."))
		return err == nil && stepped >= round
	}
	for !slices.ContainsFunc(r.stored("sum/*"), reached) {
		r.must(r.ctx.Err())
		time.Sleep(2 * time.Millisecond)
	}
}
