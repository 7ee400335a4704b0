package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put makes files that hold text.
func put(t *testing.T, text string, paths ...string) {
	for _, path := range paths {
		check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)))
	}
}

// expect compares the working directory, as "path=text" words, leaving out records.
func expect(t *testing.T, want string) {
	t.Helper()
	var got []string
	check(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if entries, _ := os.ReadDir(path); path != "." && len(entries) == 0 && entry.Type()&fs.ModeSymlink == 0 && !strings.HasSuffix(path, recordName) {
			text, _ := os.ReadFile(path)
			got = append(got, filepath.ToSlash(path)+"="+string(text))
		}
		return err
	}))
	if strings.Join(got, " ") != want {
		t.Fatalf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

// run writes the named parts, each holding text, and commits them.
func run(begin func(string, Options) (*Output, error), target string, o Options, text string, names ...string) error {
	out, err := begin(target, o)
	if err != nil {
		return err
	}
	for _, name := range names {
		err = errors.Join(err, out.Write(name, func(w io.Writer) error { _, err := io.WriteString(w, text); return err }))
	}
	if err = errors.Join(err, out.Commit()); err != nil {
		return errors.Join(err, out.Discard())
	}
	return nil
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

var force = Options{Force: true}

func TestForceReplacesOnlyWhatWasWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, run(Folder, "out", Options{}, "1", "table", "stale", "edited", "aligned/a", "aligned/b", "modes/m"))
	put(t, "mine", "out/notes", "out/aligned/c", "out/edited")
	refused(t, run(Folder, "out", Options{}, "2", "table"), "--force")
	check(t, run(Folder, "out", force, "2", "table", "aligned/a"))
	expect(t, "out/aligned/a=2 out/aligned/c=mine out/edited=mine out/notes=mine out/table=2")

	t.Chdir("out")
	check(t, run(Folder, ".", force, "3", "table"))
	expect(t, "aligned/c=mine edited=mine notes=mine table=3")
}

func TestNumberedFilesAreOneOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "mine", "f-7.png")
	check(t, run(File, "f.png", Options{}, "1", "../f-0.png", "../f-1.png", "../f-2.png"))
	refused(t, run(File, "f.png", Options{}, "2", ""), "f-0.png exists")
	check(t, run(File, "f.png", force, "2", "../f-0.png", "../f-1.png"))
	expect(t, "f-0.png=2 f-1.png=2 f-7.png=mine")
	check(t, run(File, "f.png", force, "3", ""))
	check(t, run(File, "f.png", force, "4", ""))
	refused(t, run(File, "f.png", force, "5", "a"), "is a file")
	expect(t, "f-7.png=mine f.png=4")
}

func TestInputsSurvive(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, run(Folder, "out", Options{}, "1", "aligned/a", "table"))
	put(t, "mine", "out/mean")
	if errors.Join(os.Symlink("out", "link"), os.Symlink("out/mean", "mean")) != nil {
		t.Skip("no symbolic links")
	}
	for _, input := range []string{"out", "link/aligned/a", "mean"} {
		refused(t, run(Folder, "link", Options{Force: true, Inputs: []string{input}}, "2", "mean"), "is an input")
	}
	refused(t, run(File, "mean", Options{Force: true, Inputs: []string{"link/mean"}}, "2", ""), "is an input")
	expect(t, "out/aligned/a=1 out/mean=mine out/table=1")

	check(t, run(Folder, "link", Options{Force: true, Inputs: []string{"mean"}}, "2", "table"))
	expect(t, "out/mean=mine out/table=2")
	check(t, run(File, "mean", force, "3", ""))
	expect(t, "out/mean=3 out/table=2")
}

func TestFailureLeavesThingsAsTheyWere(t *testing.T) {
	t.Chdir(t.TempDir())
	out, err := Folder("new/deep/out", Options{})
	check(t, err)
	refused(t, run(Folder, "new/deep/out", force, "1", "a"), "another congeal")
	check(t, out.Discard())
	expect(t, "")

	put(t, "mine", "x.partial/notes")
	refused(t, run(File, "x", force, "1", ""), "not congeal's")

	check(t, run(Folder, "out", Options{}, "1", "a", "z"))
	put(t, "mine", "out/b")
	if run(Folder, "out", force, "2", "a", "b/c") == nil {
		t.Fatal("a folder replaced the user's file")
	}
	expect(t, "out/a=1 out/b=mine out/z=1 x.partial/notes=mine")
}

func TestKilledSwapIsUndone(t *testing.T) {
	for moves := range 7 {
		t.Chdir(t.TempDir())
		check(t, run(Folder, "out", Options{}, "1", "a", "d/b"))
		out, err := Folder("out", force)
		check(t, err)
		put(t, "2", out.Path("a"), out.Path("c"))
		s := out.newSwap(true)
		check(t, s.plan())
		journal, _ := json.Marshal(s)
		put(t, string(journal), out.partial.join(journalName))
		for _, name := range s.Out[:min(moves, 3)] {
			check(t, move(s.root, out.partial.join(asideName), name))
		}
		for _, name := range s.In[:max(moves-3, 0)] {
			check(t, move(s.staged, s.root, name))
		}
		check(t, out.partial.marker.Close())

		refused(t, run(Folder, "out", Options{}, "3"), "--force")
		expect(t, "out/a=1 out/d/b=1")
	}
}

func TestCheckpointsOutliveOtherJobsFailures(t *testing.T) {
	t.Chdir(t.TempDir())
	begin := func(key string) (*Output, *Checkpoints) {
		out, err := Folder("out", Options{})
		check(t, err)
		return out, out.Checkpoints(func() string { return key })
	}
	out, saved := begin("long")
	check(t, errors.Join(saved.Replace("run", func(io.Writer) error { return nil }), out.Discard()))

	out, saved = begin("mistyped")
	if saved.Any() {
		t.Error("one job sees another's checkpoint")
	}
	check(t, errors.Join(saved.Remove(), out.Discard()))

	out, saved = begin("long")
	r, err := saved.Open("run")
	check(t, err)
	check(t, errors.Join(r.Close(), out.Commit()))
	if exists("out.partial") {
		t.Error("a finished run left its checkpoint")
	}
}
