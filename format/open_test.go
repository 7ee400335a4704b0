package format

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

const (
	tinyPicture = "P2 2 1 255 7 9"
	tinyOutline = "0,0\n1,0\n0,1\n"
)

// inNewFolder makes the files in a new working directory.
func inNewFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func mustOpen(t *testing.T, o Options, paths ...string) *Collection {
	t.Helper()
	c, err := Open(paths, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func namesOf(c item.Collection) string {
	var names []string
	for i := range c.Len() {
		names = append(names, filepath.ToSlash(c.Name(i)))
	}
	return strings.Join(names, " ")
}

func counting[T npy.Number](shape ...int) string {
	values := make([]T, npy.Header{Shape: shape}.Len())
	for i := range values {
		values[i] = T(i)
	}
	var file bytes.Buffer
	_ = npy.Write(&file, values, shape...)
	return file.String()
}

func TestFoldersGiveTheirItemsAndPassOverTheRest(t *testing.T) {
	inNewFolder(t, map[string]string{
		"a/t10.PGM": tinyPicture, "a/T2.pgm": tinyPicture, "a/._t1.pgm": "x", "a/Thumbs.db": "x", "a/notes.txt": "1 2\n3 4", "a/old/t0.pgm": tinyPicture, "a/x.npy": "x",
		"b/1.txt": tinyOutline, "b/2.csv": tinyOutline, "b/3.txt": tinyOutline, "b/preview.pgm": tinyPicture, "b/README.txt": "Traced on 3 May.\nTwo, or three.", "b/labels.csv": "name,kind\n1.txt,a",
		"c/s10/1.pgm": tinyPicture, "c/s9/1.pgm": tinyPicture, "c/s9/2.pgm": tinyPicture, "c/marks/1.csv": tinyOutline,
	})
	for _, c := range []struct {
		folder string
		as     As
		want   string
		passed int
	}{
		{"a", "", "a/T2.pgm a/t10.PGM", 5},
		{"./b/", "", "./b/1.txt ./b/2.csv ./b/3.txt", 3},
		{"b", Images, "b/preview.pgm", 5},
		{"c", "", "c/s9/1.pgm c/s9/2.pgm c/s10/1.pgm", 1},
		{"c", Clips, "c/s9 c/s10", 1},
	} {
		if items := mustOpen(t, Options{As: c.as}, c.folder); namesOf(items) != c.want || items.PassedOver() != c.passed {
			t.Errorf("%s as %q: got %s; %v", c.folder, c.as, namesOf(items), items.Notes())
		}
	}
	if clip, err := mustOpen(t, Options{As: Clips}, "c").Item(0); err != nil || len(clip.Clip) != 2 {
		t.Errorf("got the clip %v, %v", clip, err)
	}
}

func TestArraysAreReadByShape(t *testing.T) {
	for _, c := range []struct {
		file string
		as   As
		want string
	}{
		{counting[float64](9, 6), "", "9 points in 6-D"},
		{counting[int64](4, 9, 3), "", "4 sets of 9 points in 3-D"},
		{counting[float32](4, 9, 3), Images, "one image of 9 x 4"},
		{counting[uint8](4, 9, 3), "", "one image of 9 x 4"},
		{counting[uint16](9, 2), "", "one image of 2 x 9"},
		{counting[uint16](9, 2), Points, "9 points in 2-D"},
		{counting[float32](9, 7), "", "one image of 7 x 9"},
		{counting[int64](2, 9, 7), "", "2 images of 7 x 9"},
		{counting[float32](2, 9, 7, 4), "", "2 images of 7 x 9"},
		{counting[float32](2, 1, 9, 7), "", "2 images of 7 x 9"},
	} {
		inNewFolder(t, map[string]string{"a.npy": c.file})
		items := mustOpen(t, Options{As: c.as}, "a.npy")
		if _, err := items.Item(items.Len() - 1); err != nil || !strings.Contains(items.Notes()[0], c.want) {
			t.Errorf("got %v, %v; want %s", items.Notes(), err, c.want)
		}
	}
}

func TestItemsAreFoundByName(t *testing.T) {
	inNewFolder(t, map[string]string{"a/s.npy": counting[uint8](3, 1, 2, 3), "a/x.pgm": tinyPicture, "b/x.pgm": tinyPicture})
	items := mustOpen(t, Options{}, "a", "b/x.pgm", "a/s.npy#1")
	for name, want := range map[string]int{"a/s.npy#2": 2, "./b//x.pgm": 4, "s.npy#0": 0} {
		if i, err := items.Find(name); i != want || err != nil {
			t.Errorf("%s: got %d, %v", name, i, err)
		}
	}
	if _, err := items.Find("x.pgm"); err == nil {
		t.Error("a name that two items share was taken")
	}
	if m, err := item.Image(items, 5); err != nil || items.Name(5) != "a/s.npy#1" || !slices.Equal(m.Data, []byte{6, 9, 7, 10, 8, 11}) {
		t.Errorf("%s is %v, %v", items.Name(5), m, err)
	}
}

func TestUnreadableFilesAreNamedOrSkipped(t *testing.T) {
	inNewFolder(t, map[string]string{"p/1.csv": tinyOutline, "p/2.csv": "", "p/3.csv": tinyOutline, "it's.mp4": "x", "s.npy": counting[uint8](3, 8, 8), "none/notes.md": "x"})
	for path, want := range map[string]string{
		"p": "2.csv: the file is empty", "it's.mp4": `ffmpeg -i 'file:it'\''s.mp4'`, "s.npy#3": "holds 3", "gone.png": "gone.png: ", "none": "holds no",
	} {
		if _, err := Open([]string{path}, Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
	items := mustOpen(t, Options{SkipUnreadable: true}, "p")
	if _, err := items.Item(1); items.Len() != 3 || !errors.Is(err, item.ErrSkipped) || !strings.Contains(items.Notes()[0], "2.csv") {
		t.Errorf("got %d items, %v, %v", items.Len(), err, items.Notes())
	}
}

func TestFewFilesStayOpen(t *testing.T) {
	files := map[string]string{}
	for i := range 2 * keptOpen {
		files[fmt.Sprint(i, ".npy")] = counting[float64](i+1, 2)
	}
	inNewFolder(t, files)
	items := mustOpen(t, Options{}, ".")
	for i := range items.Len() {
		if it, err := items.Item(i); err != nil || it.Points.Len() != i+1 || len(items.handles.files) > keptOpen {
			t.Fatalf("item %d: got %v, %v", i, it, err)
		}
	}
}

func TestWrittenItemsReadBack(t *testing.T) {
	var images, sets item.List
	for i := range 11 {
		m := raster.NewImage(raster.Layout{W: 3, H: 2, Channels: 3, RGB: true})
		copy(m.Data, fmt.Sprint(i, " is in colour"))
		images = append(images, item.Item{Image: m})
		sets = append(sets, item.Item{Points: bag.Bag{Dim: 2, Data: []float64{0.1, float64(i), 1e-9, 3, -4, 5}}})
	}
	for path, items := range map[string]item.List{"a.npy": images, "a.png": images, "a.gif": images, "a": images, "b.npy": sets, "b.csv": sets, "b": sets} {
		inNewFolder(t, nil)
		if _, err := Write(path, items); err != nil {
			t.Fatal(err)
		}
		read := mustOpen(t, Options{}, ".")
		for i, want := range items {
			got, err := read.Item(i)
			if err != nil || !slices.Equal(got.Points.Data, want.Points.Data) || want.Image != nil && !bytes.Equal(got.Image.Data, want.Image.Data) {
				t.Errorf("%s: got %v, %v", read.Name(i), got, err)
			}
		}
	}
	for path, items := range map[string]item.List{"c.png": sets[:1], "c.npy": {sets[0], images[0]}, "c.doc": images} {
		_, err := Write(path, items)
		if _, missing := os.Stat(path); err == nil || missing == nil {
			t.Errorf("%s: got %v, and %v for the file", path, err, missing)
		}
	}
}

func FuzzArrayItems(f *testing.F) {
	f.Add([]byte(counting[float32](2, 3, 2)))
	f.Add([]byte(counting[uint8](2, 2, 2, 3)))
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := npy.Open(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		for _, as := range []As{Images, Points} {
			if c, err := (&file{Options: &Options{As: as}, handles: new(handles)}).arrayContents(a.Header, a); err == nil {
				if it, err := c.item(c.count - 1); err == nil && it.Form() == "empty" {
					t.Fatalf("%v gave an empty item", a.Header)
				}
			}
		}
	})
}

func TestWeightsAreMassOrRefused(t *testing.T) {
	inNewFolder(t, map[string]string{
		"whole.csv": "x,y,Weight\n0,0,3\n8,0,1\n5,5,0\n", "shares.csv": "u;v;probability\n0;0;0,75\n8;0;0,25\n",
		"alike.csv": "specimen,x,y,weight\nA,0,0,7\nA,6,0,7\nA,0,3,7\nB,0,0,9\nB,6,0,9\nB,0,3,9\n",
	})
	for _, path := range []string{"whole.csv", "shares.csv"} {
		if _, err := Open([]string{path}, Options{}); err == nil || !strings.Contains(err.Error(), "--weights none") {
			t.Errorf("%s: got %v", path, err)
		}
		if points, err := (Options{Mass: true}).ReadPoints(path); err != nil || points.Dim != 2 || math.Abs(points.Centroid()[0]-2) > 0.01 {
			t.Errorf("%s: got %v, %v", path, points.Centroid(), err)
		}
	}
	if points, err := (Options{Weights: NoWeights}).ReadPoints("shares.csv"); err != nil || !slices.Equal(points.Data, []float64{0, 0, 8, 0}) {
		t.Errorf("got %v, %v", points, err)
	}
	if c := mustOpen(t, Options{}, "alike.csv"); c.Name(1) != "alike.csv#1:B" {
		t.Errorf("got %s", c.Name(1))
	}
}
