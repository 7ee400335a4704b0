package format

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/landmarks"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// namedAlike is one item under many names.
type namedAlike struct {
	it    item.Item
	names []string
}

func (c namedAlike) Len() int                    { return len(c.names) }
func (c namedAlike) Name(i int) string           { return c.names[i] }
func (c namedAlike) Item(int) (item.Item, error) { return c.it, nil }

var tenHigh = item.Item{Image: raster.FromPlanes(raster.Uint8, raster.NewPlane(4, 10))}

func TestOneSetOfLandmarksInEveryForm(t *testing.T) {
	files := map[string]string{
		"bare.csv":    "1,2,3\nNaN,NaN,NaN\n4,5,6\n",
		"named.csv":   "name,z,y,x\ntip,3,2,1\nlost,,,\nbase,6,5,4\n",
		"slicer.csv":  "label,r,a,s,defined,selected\nF-1,-1,-2,3,1,1\nF-2,0,0,0,0,1\nF-3,-4,-5,6,1,1\n",
		"wide.csv":    "id,x1,y1,z1,x2,y2,z2,x3,y3,z3\nA,1,2,3,NA,NA,NA,4,5,6\n",
		"scaled.TPS":  "LM3=3\n2 4 6\n-1 -1 -1\n8 10 12\nSCALE=0.5\n",
		"a.particles": "1 2 3\nnan nan nan\n4 5 6\n",
		"old.fcsv":    "a,-1,-2,3\nb,nan,nan,nan\nc,-4,-5,6\n",
	}
	inNewFolder(t, files)
	for name := range files {
		if got := fmt.Sprint(ReadLandmarks(name)); got != "{3 [1 2 3 NaN NaN NaN 4 5 6]} <nil>" {
			t.Errorf("%s: got %s", name, got)
		}
	}
	if it, err := mustOpen(t, Options{}, "scaled.TPS").Item(0); err != nil || it.Points.Len() != 2 || it.Dropped != 1 {
		t.Errorf("as an item: %+v, %v", it, err)
	}
}

func TestWrittenLandmarksComeBackToTheirItems(t *testing.T) {
	names := []string{"s1/=a, \"b\".png", "s2/=a, \"b\".png", "s2/stack.tif#3", "März.v2.png"}
	if filepath.Separator == '\\' {
		names[0], names[1] = "s1/a.png", "s2/a.png"
	}
	for dim, it := range map[int]item.Item{2: tenHigh, 3: {Points: bag.New(1, 3)}} {
		items := namedAlike{it, names}
		own := func(i int) (bag.Bag, error) {
			if i == 0 { // it failed
				return bag.Bag{}, nil
			}
			return bag.Bag{Dim: 3, Data: []float64{float64(i), 0.25, 7, 3, 4, 5, -2, 8, 1}}.Columns(dim), nil
		}
		for _, path := range []string{"l.npy", "l.csv", "l.tps", "l.particles", "l.mrk.json"} {
			inNewFolder(t, nil)
			if err := WriteLandmarks(path, items, own); err != nil {
				t.Fatal(err)
			}
			known, err := ReadKnownLandmarks(path, items)
			for i := range names {
				if want, _ := own(i); err != nil || !slices.Equal(known[i].Data, want.Data) {
					t.Errorf("%s, %d-D, item %d: got %v, %v", path, dim, i, known[i], err)
				}
			}
		}
	}
}

func TestKnownLandmarksFindTheirItems(t *testing.T) {
	inNewFolder(t, map[string]string{
		"folder/B.csv": "1,2\n3,4\n", "folder/other.csv": "5,6\n", "folder/notes.txt": "who placed them\n", "folder/._B.csv": "\x00",
		"works/b_local.particles": "1 2 0\n3 4 0\n", "works/b_world.particles": "9 9 9\n9 9 9\n",
		"dig.tps":     "LM=0\nIMAGE=0.jpg\nID=1\nLM=2\n1 7\n3 5\nIMAGE=D:\\wings\\b.JPG\nID=0\nSCALE=0.1\n",
		"long.csv":    "specimen;landmark;x;y\nb;10;3;4\nb;9;1;2\ngone;9;0;0\n",
		"plain.csv":   "file,x,y\nmoved/b.png,1,2\nmoved/b.png,3,4\n",
		"unclear.csv": "name,x,y\nc,1,2\nc,3,4\n",
		"uneven.csv":  "name,x,y\nb,1,2\nb,3,4\n0,1,1\n0,1,1\n0,1,1\n",
		"twice/b.csv": "1,2\n", "twice/b.txt": "1 2\n",
		"broken/b.tps": "LM=2\n1 2\n",
		"slip.csv":     "name,landmark,x,y\nq,1,0,0\nb,2,0,1\nb,3,1,1\n",
		"strange.tps":  "LM=1\n1 2\nID=x\nLM=1\n1 2\nID=y\n",
	})
	items := namedAlike{tenHigh, []string{"in/0.png", "in/b.png", "in/c.png", "out/c.png"}}
	for _, path := range []string{"folder", "works", "dig.tps", "long.csv", "plain.csv", "folder/B.csv"} {
		if got := fmt.Sprint(ReadKnownLandmarks(path, items)); got != "map[1:{2 [1 2 3 4]}] <nil>" {
			t.Errorf("%s: got %s", path, got)
		}
		if got := fmt.Sprint(landmarks.Of(path, items, 1)); !strings.HasPrefix(got, "{{2 [1 2 3 4]}") {
			t.Errorf("%s, one item: got %s", path, got)
		}
	}
	for path, want := range map[string]string{
		"unclear.csv": "could be in/c.png or out/c.png", "uneven.csv": "in/b.png has 2 landmarks", "twice": "both",
		"broken": "b.tps: line 3: the file is cut off", "strange.tps": `such as "x"`, "absent.csv": "absent.csv", "slip.csv": "mistyped",
	} {
		if _, err := ReadKnownLandmarks(path, items); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestTPSScalesAreNeverMixed(t *testing.T) {
	inNewFolder(t, map[string]string{"some.tps": "LM=1\n2 4\nSCALE=0.5\nLM=1\n2 4\n"})
	c := mustOpen(t, Options{}, "some.tps")
	if it, _ := c.Item(0); it.Points.Data[0] != 2 || !strings.Contains(fmt.Sprint(c.Notes()), "1 of 2 specimens") {
		t.Errorf("got %v, with the notes %q", it.Points, c.Notes())
	}
}

func TestPublishedShapeFilesOpen(t *testing.T) {
	root := os.Getenv("CONGEAL_DATA")
	if root == "" {
		t.Skip("CONGEAL_DATA is not set")
	}
	for _, folder := range []string{"assimp/*", "happly", "trimesh", "vtk", "tps"} {
		paths, _ := filepath.Glob(filepath.Join(root, "formats", folder, "*"))
		paths = slices.DeleteFunc(paths, func(path string) bool { _, e := kindOf(path); return e == "" || e == ".txt" })
		c := mustOpen(t, Options{}, paths...)
		for i := range c.Len() {
			if it, err := c.Item(i); err != nil || it.Mesh != nil && !(it.Mesh.Area() > 0 && it.Mesh.Area() < math.Inf(1)) {
				t.Errorf("%s: %v", c.Name(i), err)
			}
		}
	}
}

func FuzzLandmarkTables(f *testing.F) {
	for _, seed := range []string{"name,landmark,x,y\na,1,2,3\nb,2,3,4\n", "id,x1,y1,x2,y2\na,1,2,3,4\n", "label,r,a,s,defined\nF,1,2,3,0\n"} {
		f.Add([]byte(seed))
	}
	path := filepath.Join(f.TempDir(), "l.csv")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		known, _ := ReadKnownLandmarks(path, namedAlike{tenHigh, []string{"a.png", "b.png"}})
		for _, points := range known {
			if points.Len() == 0 || points.Dim < 2 || points.Dim > 3 {
				t.Errorf("read %v", points)
			}
		}
	})
}

func TestNamesAndIDsPassFromInputToOutput(t *testing.T) {
	inNewFolder(t, map[string]string{
		"a.tps":    "LM=2\n1 2\n-1 -1\nID=USNM 1/a\nLM=2\n3 4\n5 6\nID=MCZ_5\n",
		"long.csv": "Specimen_ID,landmark,x,y\nA,tip,1,2\nA,base,3,4\nB,base,5,6\n",
		"ras.csv":  "label,r,a,s,defined,selected,visible,locked,description\ntip,1,2,3,1,1,1,0,\nbase,4,5,6,1,1,1,0,\n",
		"inf.csv":  "x,y\n1,2\ninf,4\n",
	})
	c := mustOpen(t, Options{}, "a.tps", "long.csv", "ras.csv", "a.tps#1:MCZ_5")
	for i, want := range []string{
		"a.tps#0:USNM 1/a {{2 [1 2 NaN NaN]} []}", "a.tps#1:MCZ_5 {{2 [3 4 5 6]} []}", "long.csv#0:A {{2 [1 2 3 4]} [tip base]}",
		"long.csv#1:B {{2 [NaN NaN 5 6]} [tip base]}", "ras.csv {{3 [-1 -2 3 -4 -5 6]} [tip base]}", "a.tps#1:MCZ_5 {{2 [3 4 5 6]} []}",
	} {
		if it, err := c.Item(i); err != nil || fmt.Sprint(c.Name(i), " ", *it.Landmarks) != want {
			t.Errorf("got %s, %v, %v; want %s", c.Name(i), it.Landmarks, err, want)
		}
	}
	c = mustOpen(t, Options{}, "a.tps")
	for _, name := range []string{"mcz_5", "a.tps#1", "a.tps#1:MCZ_5"} {
		if i, err := c.Find(name); i != 1 || err != nil {
			t.Errorf("%s: got %d, %v", name, i, err)
		}
	}
	points := func(int) (bag.Bag, error) { return bag.Bag{Dim: 3, Data: []float64{1, 2, 3, 4, 5, 6}}, nil }
	for path, want := range map[string]string{"o.tps": "ID=USNM 1/a\n", "o.csv": "MCZ_5,base,4", "o.mrk.json/USNM 1_a.mrk.json": `"label": "base"`} {
		top, _, _ := strings.Cut(path, "/")
		err := landmarks.Write(top, c, []string{"tip", "base"}, points)
		if text, _ := os.ReadFile(path); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s: got %s, %v", path, text, err)
		}
	}
	if _, err := ReadLandmarks("inf.csv"); err == nil || !strings.Contains(err.Error(), "landmark 2 of specimen 1 is infinite") {
		t.Errorf("got %v", err)
	}
}
