package main

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A seaweed is a SeaweedFS server on the loopback address, with one bucket.
type seaweed struct {
	*rig
	program, bucket string
	args            []string
	process         *exec.Cmd
}

// seaweedUsers are congeal, with the rig's keys, and the test itself, which signs nothing.
const seaweedUsers = `{"identities": [
	{"name": "congeal", "credentials": [{"accessKey": "test", "secretKey": "test"}], "actions": ["Read", "Write", "List"]},
	{"name": "anonymous", "actions": ["Admin", "List"]}
]}`

func newSeaweed(r *rig, program string) *seaweed {
	s := &seaweed{rig: r, program: program, args: []string{
		"server", "-dir=weed", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=20", "-volume.minFreeSpace=0", "-volume.preStopSeconds=0",
		"-s3", "-s3.config=users.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}}
	ports := r.freePorts(8)
	for k, service := range []string{"s3", "filer", "master", "volume"} {
		s.args = append(s.args, fmt.Sprintf("-%s.port=%s", service, ports[2*k]), fmt.Sprintf("-%s.port.grpc=%s", service, ports[2*k+1]))
	}
	r.must(os.Mkdir(filepath.Join(r.dir, "weed"), 0o777))
	r.must(os.WriteFile(filepath.Join(r.dir, "users.json"), []byte(seaweedUsers), 0o666))
	r.Cleanup(func() {
		for _, port := range ports { // no option moves these
			sockets, _ := filepath.Glob("/tmp/seaweedfs-*-" + port + ".sock")
			for _, socket := range sockets {
				r.must(os.Remove(socket))
			}
		}
	})
	s.bucket = "http://127.0.0.1:" + ports[0] + "/runs"
	r.store = "s3://runs?region=local&use_path_style=true&endpoint=http://127.0.0.1:" + ports[0]
	s.start()
	s.await(func() bool { return s.request(http.MethodPut) != nil })
	return s
}

func (s *seaweed) start() {
	s.process = s.command(s.program, s.args...)
	s.process.Env = []string{"HOME=" + s.dir}
	s.must(s.process.Start())
	process := s.process
	s.Cleanup(func() { kill(process) })
}

// await returns once a condition holds, which it must within a minute.
func (s *seaweed) await(holds func() bool) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.ctx, time.Minute)
	defer cancel()
	for !holds() {
		s.must(ctx.Err())
		time.Sleep(50 * time.Millisecond)
	}
}

// request returns the bucket's answer, or nil unless that is a success.
func (s *seaweed) request(method string) []byte {
	request, err := http.NewRequestWithContext(s.ctx, method, s.bucket, nil)
	s.must(err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return nil
	}
	return body
}

func (s *seaweed) keys() []string {
	var list struct {
		Keys []string `xml:"Contents>Key"`
	}
	s.must(xml.Unmarshal(s.request(http.MethodGet), &list))
	return list.Keys
}

func TestOnS3ThatGoesAway(t *testing.T) {
	t.Parallel()
	program := os.Getenv("CONGEAL_WEED")
	if program == "" {
		t.Skip("CONGEAL_WEED does not name SeaweedFS's weed program")
	}
	r := newRig(t)
	s := newSeaweed(r, program)
	r.run("congeal", "sample", "-o", "sample")
	fit := []string{"fit", "sample/examples/0", "sample/examples/3", "sample/examples/5", "--results-only"}
	r.startWorker()
	running, _ := r.start("Run ", "congeal-cluster", slices.Concat(fit, []string{"-o", "fitted", "--solo", "0"})...)
	s.await(func() bool {
		return slices.ContainsFunc(s.keys(), func(key string) bool { return strings.Contains(key, "/sum/") })
	})
	ended := make(chan error, 1)
	go func() { ended <- running.Wait() }()

	kill(s.process)
	t.Log("with the store away, a new command fails and says where, and the run waits")
	if output, err := r.command("congeal-cluster", append(fit, "-o", "refused")...).CombinedOutput(); err == nil || !strings.Contains(string(output), "127.0.0.1") {
		t.Errorf("got %v: %s", err, output)
	}
	select {
	case err := <-ended:
		t.Fatalf("the run ended without its store: %v", err)
	case <-time.After(time.Second):
	}

	s.start()
	r.must(<-ended)
	r.sameOutput("fitted", fit...)
	if left := s.keys(); left != nil {
		t.Errorf("the store still holds %v", left)
	}
}
