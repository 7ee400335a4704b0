package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/congeal/congeal/sample"
)

// sameOutput checks that the cluster wrote in got all that congeal writes for the same arguments, to the byte.
func (r *rig) sameOutput(got string, args ...string) {
	r.Helper()
	want := args[0] + "-alone"
	r.run("congeal", append(args, "-o", want, "--force")...)
	r.must(filepath.WalkDir(filepath.Join(r.dir, want), func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		alone, _ := os.ReadFile(path)
		together, err := os.ReadFile(strings.Replace(path, want, got, 1))
		// The report repeats the summary, which names the output.
		if err == nil && entry.Name() != "report.html" && !bytes.Equal(alone, together) {
			r.Errorf("%v: %s differs", args, entry.Name())
		}
		return err
	}))
}

func (r *rig) awaitListed(run string) {
	for !strings.Contains(r.run("congeal-cluster", "list"), run+"\tRunning") {
		time.Sleep(50 * time.Millisecond)
	}
}

func TestOnARealServer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.run("congeal", "sample", "-o", "sample")
	fit := []string{"fit", "sample/examples/0", "sample/examples/3", "sample/examples/5", "sample/examples/8", "--seed", "7"}
	align := []string{"align", "sample/threes.npy", "--transform", "affine"}
	name := regexp.MustCompile(`congeal-[a-z]+-[0-9a-f]+`).FindString

	t.Log("a run waits for workers, and can be listed and cancelled")
	waiting, line := r.start("Run ", "congeal-cluster", append(align, "-o", "cancelled")...)
	r.awaitListed(name(line))
	r.run("congeal-cluster", "cancel", name(line))
	if err := waiting.Wait(); err == nil || r.stored("*/*") != nil {
		t.Errorf("the cancelled run ended with %v, and left %v", err, r.stored("*/*"))
	}

	t.Log("a run outlives its command, which rejoins it")
	leaving, line := r.start("Run ", "congeal-cluster", append(align, "-o", "aligned")...)
	r.awaitListed(name(line))
	kill(leaving)
	workers := []*exec.Cmd{r.startWorker(), r.startWorker()}
	r.run("congeal-cluster", "watch", name(line))
	r.run("congeal-cluster", append(align, "-o", "aligned")...)
	r.sameOutput("aligned", align...)

	t.Log("warps are shared out too")
	warp := []string{"align", "sample/examples/3", "sample/examples/5", "sample/examples/8", "--warp"}
	r.run("congeal-cluster", append(warp, "-o", "warped", "--solo", "0")...)
	r.sameOutput("warped", warp...)

	t.Log("a small fit is one activity")
	if printed := r.run("congeal-cluster", slices.Concat(fit, []string{"-o", "small", "--solo", "10m"})...); !strings.Contains(printed, "in 1 activity") {
		t.Error(printed)
	}
	r.sameOutput("small", fit...)

	t.Log("a run outlives a worker and the server")
	running, _ := r.start("Run ", "congeal-cluster", slices.Concat(fit, []string{"-o", "fitted", "--heartbeat", "3s", "--solo", "0"})...)
	r.awaitRound(3)
	kill(workers[0])
	r.awaitRound(6)
	kill(r.server)
	r.startServer()
	r.startWorker()
	r.must(running.Wait())
	r.sameOutput("fitted", fit...)

	t.Log("an unreadable item fails the run by name")
	r.write("frames/t.png", sample.Threes()[:60])
	r.must(os.Truncate(filepath.Join(r.dir, "frames", "t-59.png"), 60))
	output, err := r.command("congeal-cluster", "fit", "frames", "-o", "refused").CombinedOutput()
	if _, written := os.Stat(filepath.Join(r.dir, "refused")); err == nil || written == nil || !bytes.Contains(output, []byte("t-59.png")) {
		t.Errorf("got %v: %s", err, output)
	}
	if left := r.stored("*/*"); left != nil {
		t.Errorf("the store still holds %v", left)
	}
}

func TestCongealLinksNothingOfTheCluster(t *testing.T) {
	all, err := exec.Command("go", "list", "-deps", "../congeal", "../../model", "../../align", "../../format/...", "../../report").Output()
	if found := regexp.MustCompile(`.*(temporal|gocloud|grpc).*`).Find(all); err != nil || found != nil {
		t.Errorf("found %s, %v", found, err)
	}
}
