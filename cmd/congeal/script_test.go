package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"congeal": main}) }

// TestScripts runs the scripts under testdata against the real command.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: setUp})
}

// setUp gives a script REPO, and the inputs that stand for a user's own.
func setUp(env *testscript.Env) error {
	here, err := os.Getwd()
	env.Setenv("REPO", filepath.Join(here, "..", ".."))
	planes, _ := synth.Film{Frames: 8, Side: 48, Shift: 3, Turn: 5, Photons: 150}.Shoot()
	frames := item.Images(synth.Images(raster.Uint8, planes)...)
	meshes, marks := synth.SomeHills(4, 16)
	for name, items := range map[string]item.List{
		"movie.tif": frames, "red.tif": frames, "masks.tif": frames, "frames": frames, "faces": frames, "meshes": meshes,
		"marks.csv": item.Bags(marks[0]), "more-marks.csv": item.Bags(marks[1]),
	} {
		if _, given := os.Stat(filepath.Join(env.WorkDir, name)); given != nil {
			_, failed := format.Write(filepath.Join(env.WorkDir, name), items)
			err = errors.Join(err, failed)
		}
	}
	return err
}

// manualTables are the small files that the manual's commands name.
const manualTables = `
-- spots.csv --
frame,x,y
0,10,12
7,20,22
-- eyes.csv --
x,y
17,20
31,20
-- species.csv --
name,species
0,a
1,a
2,b
3,b
`

// TestManual runs the commands of each page in turn. They are the lines of its sh blocks,
// but for those that test or install. Other programs go in console blocks.
func TestManual(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || pages == nil {
		t.Fatal("no pages", err)
	}
	scripts := t.TempDir()
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		checkLinks(t, page, string(text))
		var script strings.Builder
		for _, block := range regexp.MustCompile("(?s)```sh\r?\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			for line := range strings.Lines(block[1]) {
				if args, ok := strings.CutPrefix(line, "go run ./cmd/congeal "); ok {
					line = "congeal " + strings.ReplaceAll(args, "sample/", "$REPO/sample/")
				}
				if !strings.HasPrefix(line, "go ") {
					script.WriteString("exec " + line)
				}
			}
		}
		if script.Len() > 0 {
			if err := os.WriteFile(filepath.Join(scripts, filepath.Base(page)+".txtar"), []byte(script.String()+manualTables), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	testscript.Run(t, testscript.Params{Dir: scripts, Setup: setUp})
}

func checkLinks(t *testing.T, page, text string) {
	for _, link := range regexp.MustCompile(`\]\(([^):#]+)[#)]`).FindAllStringSubmatch(text, -1) {
		if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
			t.Errorf("%s: %v", page, err)
		}
	}
}
