package format

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// noise returns images of small whole numbers, which every format holds exactly.
func noise(count int, l raster.Layout, toWorld group.Transform) (images []*raster.Image) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		m := raster.NewImage(l)
		for sample := range slices.Chunk(m.Data, l.Type.Size()) {
			l.Type.Put(sample, float64(random.IntN(100)))
		}
		m.ToWorld = toWorld
		images = append(images, m)
	}
	return images
}

func mustWrite(t *testing.T, path string, images ...*raster.Image) {
	t.Helper()
	if _, err := Write(path, item.Images(images...)); err != nil {
		t.Fatal(err)
	}
}

func near(a, b group.Transform) bool {
	corner := a.Inverse().Mul(b).Apply([3]float64{10, 20, 30})
	return math.Abs(corner[0]-10)+math.Abs(corner[1]-20)+math.Abs(corner[2]-30) < 1e-3
}

var (
	spaced  = group.Transform{Linear: [3][3]float64{{0.002}, {0, 0.003}, {0, 0, 0.005}}}
	oblique = group.Shift(4, -5, 6).Mul(group.Rotation(2)).Mul(group.Transform{Linear: [3][3]float64{{0, 0, 1.5}, {0, 0.8, 0}, {1.1, 0, 0}}})
)

func TestEveryContainerKeepsAxesAndGeometry(t *testing.T) {
	inNewFolder(t, nil)
	for extension, toWorld := range map[string]group.Transform{".nii": oblique, ".nii.gz": oblique, ".nrrd": oblique, ".mrc": spaced, ".zarr": spaced, ".tif": spaced} {
		for k, c := range []struct {
			count int
			raster.Layout
		}{
			{1, raster.Layout{Slices: 4, Type: raster.Int16}},
			{3, raster.Layout{Slices: 4, Type: raster.Uint16}},
			{1, raster.Layout{Slices: 4, Channels: 3, Type: raster.Float32}},
			{3, raster.Layout{Slices: 2, Channels: 2, Type: raster.Float64}},
		} {
			if c.W, c.H = 7, 5; c.Channels > 1 && extension == ".mrc" {
				continue
			}
			path, images := fmt.Sprint(k, extension), noise(c.count, c.Layout, toWorld)
			mustWrite(t, path, images...)
			for _, path := range []string{path, "again" + path} {
				read := mustOpen(t, Options{As: Images}, path)
				if err := read.KeepVolume(); err != nil || read.Len() != c.count {
					t.Fatalf("%s has %d items: %v", path, read.Len(), err)
				}
				for i, want := range images {
					if m, err := item.Image(read, i); err != nil || m.Layout != want.Layout || !bytes.Equal(m.Data, want.Data) || !near(m.ToWorld, toWorld) {
						t.Fatalf("%s#%d: got %+v, %v", path, i, m, err)
					}
				}
				if err := read.WriteLike(t.Context(), "again"+path, read, nil); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
}

func TestAVolumeIsOneItemAmongOthersAndSectionsAlone(t *testing.T) {
	for _, extension := range []string{".nii.gz", ".nrrd", ".mrc", ".zarr", ".tif"} {
		inNewFolder(t, map[string]string{"in/notes.md": ""})
		volume := noise(1, raster.Layout{W: 7, H: 5, Slices: 4, Type: raster.Int16}, spaced)[0]
		mustWrite(t, "in/a"+extension, volume)
		mustWrite(t, "in/b"+extension, noise(1, raster.Layout{W: 6, H: 6, Slices: 6, Type: raster.Int16}, group.Scale(2, 3))...)

		both := mustOpen(t, Options{}, "in")
		if err := both.SelectMovie(0); err != nil || both.Len() != 2 {
			t.Fatalf("%s: %d items, %v", extension, both.Len(), err)
		}
		// Both go onto the first one's grid.
		if err := both.WriteLike(t.Context(), "out", item.Images(volume, volume), nil); err != nil {
			t.Fatal(err)
		}
		alone := mustOpen(t, Options{}, "out/b"+extension)
		if err := alone.SelectMovie(0); err != nil || alone.Len() != 4 || alone.StackExtension() != extension {
			t.Fatalf("%s: %d items for %s, %v", extension, alone.Len(), alone.StackExtension(), err)
		}
		if err := alone.WriteLike(t.Context(), "sections"+extension, alone, nil); err != nil {
			t.Fatal(err)
		}
		back := mustOpen(t, Options{As: Images}, "sections"+extension)
		_ = back.KeepVolume()
		if m, err := item.Image(back, 0); err != nil || m.Layout != volume.Layout || !bytes.Equal(m.Data, volume.Data) || !near(m.ToWorld, spaced) {
			t.Errorf("%s: got %+v, %v", extension, m, err)
		}
	}
}

func TestASlicerSequenceKeepsItsForm(t *testing.T) {
	const form = "sizes: 2 3 1 2\nspace directions: none (1,0,0) (0,2,0) (0,0,3)\nkinds: list domain domain domain\n"
	inNewFolder(t, map[string]string{"a.seq.nrrd": "NRRD0005\ntype: uchar\nencoding: raw\n" + form + "axis 0 index values:=0 5\n\naAbBcCdDeEfF"})
	c := mustOpen(t, Options{As: Images}, "a.seq.nrrd")
	if err := c.WriteLike(t.Context(), "b.nrrd", c, nil); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile("b.nrrd")
	m, err := item.Image(mustOpen(t, Options{As: Images}, "b.nrrd"), 1)
	if err != nil || string(m.Data) != "ABCDEF" || !bytes.Contains(text, []byte(form)) || !bytes.Contains(text, []byte("values:=0 5")) {
		t.Errorf("got %v, %v from %q", m, err, text)
	}
}

func TestOneLabelOfASegmentation(t *testing.T) {
	const header = "NRRD0004\ntype: uchar\ndimension: 4\nsizes: 2 4 1 1\nkinds: list domain domain domain\nencoding: raw\n" +
		"Segment0_Name:=Skull\nSegment0_Layer:=0\nSegment0_LabelValue:=1\nSegment1_Name:=left jaw\nSegment1_Layer:=1\nSegment1_LabelValue:=1\n\n"
	inNewFolder(t, map[string]string{"a.seg.nrrd": header + "\x01\x00\x02\x00\x02\x01\x00\x01", "a.pgm": "P2 3 1 255 0 2 7", "a.csv": tinyOutline})
	for label, want := range map[string]string{"skull": "[255 0 0 0]", "Left Jaw": "[0 0 255 255]", "2": "[0 255 255 0]", "Skull, 2": "[255 255 255 0]", "3": "run from 0 to 2", "rib": `"left jaw"`} {
		m, err := item.Image(mustOpen(t, Options{As: Images, Label: label}, "a.seg.nrrd"), 0)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && fmt.Sprintf("%d", m.Data) != want {
			t.Errorf("%s: got %v, %v", label, m, err)
		}
	}
	it, err := mustOpen(t, Options{Label: "left jaw"}, "a.seg.nrrd").Item(0)
	if err != nil || slices.ContainsFunc(it.Mesh.Vertices, func(v [3]float64) bool { return v[0] < 1 }) {
		t.Errorf("got %v, %v", it.Mesh, err)
	}
	if m, err := item.Image(mustOpen(t, Options{Label: "7"}, "a.pgm"), 0); err != nil || fmt.Sprintf("%d", m.Data) != "[0 0 255]" {
		t.Errorf("got %v, %v", m, err)
	}
	if _, err := mustOpen(t, Options{Label: "7"}, "a.csv").Item(0); err == nil {
		t.Error("the label was ignored")
	}
}

func TestAxesOfArrays(t *testing.T) {
	inNewFolder(t, map[string]string{"a.npy": counting[uint8](3, 2, 2, 5), "flat.npy": counting[uint8](12, 1, 2), "a.pgm": tinyPicture, "a.csv": tinyOutline})
	for _, c := range []struct{ path, axes, sizes, want string }{
		{"a.npy", "", "", "--axes TCYX"},
		{"a.npy", "tcyx", "", "3 {5 2 2 1} [40 41 42]"},
		{"a.npy", "ZTYX", "", "2 {5 2 1 3} [10 11 12]"},
		{"a.npy", "TYX", "", "6 {5 2 1 1} [50 51 52]"},
		{"a.npy", "TYXC", "", "3 {2 2 5 1} [40 45 50]"},
		{"a.npy", "XYCT", "", "5 {3 2 2 1} [4 24 44]"},
		{"a.npy", "TZCYX", "", "--sizes"},
		{"flat.npy", "", "C=2,Z=3", "2 {2 1 2 3} [12 13 14]"},
		{"flat.npy", "CTYX", "c=3", "4 {2 1 3 1} [6 7 14]"},
		{"flat.npy", "", "C=5", "12 planes do not fill"},
		{"flat.npy", "TYX", "C=2", "lacks"},
		{"flat.npy", "TTYX", "", "once each"},
		{"a.csv", "TYX", "", "is neither"},
		{"a.pgm", "", "C=2", "do not fill"},
	} {
		items, err := Open([]string{c.path}, Options{Axes: c.axes, Sizes: c.sizes})
		got := fmt.Sprint(err)
		if err == nil {
			m, _ := item.Image(items, items.Len()-1)
			got = fmt.Sprintf("%d {%d %d %d %d} %v", items.Len(), m.W, m.H, m.Channels, m.Slices, m.Data[:3])
			_ = items.Close()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestSequencesOfFiles(t *testing.T) {
	for _, c := range []struct{ files, axes, sizes, want string }{
		{"a_ch0_t1 a_ch0_t2 a_ch1_t1 a_ch1_t2", "", "", "in#1 2 [1 3]"},
		{"t0_c1_z0 t0_c1_z1 t1_c1_z0 t1_c1_z1 t2_c1_z0", "", "", "in#1 1 [2 3]"},
		{"s_z1_ch1 s_z1_ch2 s_z2_ch1 s_z2_ch2", "", "", "in#1 2 [2 3]"},
		{"c1_1 c1_2 c2_1 c2_2", "", "", "c2_2.pgm 1 [3]"},
		{"ch1 ch2 ch3", "", "", "ch3.pgm 1 [2]"},
		{"a_ch0_t1 a_ch0_t2 a_ch1_t1 a_ch1_t2", "TYX", "", "t2.pgm 1 [3]"},
		{"blue/1 blue/2 red/1 red/2", "CTYX", "C=2", "in#1 2 [1 3]"},
		{"a/1 a/2 b/1 b/2 b/3", "ZYX", "", "b 1 [2 3 4]"},
	} {
		files := map[string]string{}
		for i, name := range strings.Fields(c.files) {
			files["in/"+name+".pgm"] = fmt.Sprint("P2 1 1 255 ", i)
		}
		inNewFolder(t, files)
		items := mustOpen(t, Options{Axes: c.axes, Sizes: c.sizes}, "in")
		if err := errors.Join(items.SelectMovie(0), items.WriteLike(t.Context(), "out", items, nil)); err != nil {
			t.Fatal(err)
		}
		last := items.Len() - 1
		if m, err := item.Image(items, last); err != nil || !strings.HasSuffix(fmt.Sprintf("%s %d %d", items.Name(last), m.Channels, m.Data), c.want) {
			t.Errorf("%+v: got %s, %v, %v", c, items.Name(last), m, err)
		}
	}
}

func TestAmbiguousStacksNameTheOption(t *testing.T) {
	data, _ := os.ReadFile("tiff/testdata/imagej-slices.tif")
	inNewFolder(t, map[string]string{"fiji.tif": strings.Replace(string(data), "hyperstack=true", "hyperstack=    ", 1)})
	frames := noise(3, raster.Layout{W: 7, H: 5}, group.Transform{})
	mustWrite(t, "cell_ch1.tif", frames...)
	mustWrite(t, "cell_ch2.tif", frames...)
	for _, paths := range [][]string{{"cell_ch1.tif", "cell_ch2.tif"}, {"fiji.tif", "fiji.tif"}} {
		if err := mustOpen(t, Options{}, paths...).SelectMovie(0); err == nil || !strings.Contains(err.Error(), "--axes") {
			t.Errorf("%v: got %v", paths, err)
		}
		for axes, want := range map[string]func(int) bool{"ZYX": func(n int) bool { return n == 2 }, "TYX": func(n int) bool { return n >= 6 }} {
			if c := mustOpen(t, Options{Axes: axes}, paths...); c.SelectMovie(0) != nil || !want(c.Len()) {
				t.Errorf("%v as %s: %d items", paths, axes, c.Len())
			}
		}
	}
}

func TestForeignFormatsComeWithAWayOut(t *testing.T) {
	inNewFolder(t, map[string]string{"a.ND2": "x", "-b.czi": "x", "c.lif": "x", "d.fits": "x", "e.h5": "x", "series/IM0001": strings.Repeat(" ", 128) + "DICM"})
	for path, want := range map[string]string{
		"a.ND2": "bfconvert 'a.ND2'", "-b.czi": "'./-b.czi'", "c.lif": "LIF", "d.fits": "astropy", "e.h5": "h5py", "series": "dcm2niix -z y -o volumes 'series'",
	} {
		if _, err := Open([]string{path}, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestOneEditedResultDoesNotHideTheRest(t *testing.T) {
	record := fmt.Sprintf("%d %q\n%d %q\n", len(tinyPicture), "1.pgm", len(tinyPicture)+1, "2.pgm")
	inNewFolder(t, map[string]string{"in/1.pgm": tinyPicture, "in/2.pgm": tinyPicture, "in/.t.pgm.congeal-files": record})
	if all := mustOpen(t, Options{}, "in"); all.Len() != 2 {
		t.Errorf("got %v", all.Paths())
	}
}

func TestOutputIsNeverDataUnlessNamed(t *testing.T) {
	inNewFolder(t, map[string]string{"in/a/1.pgm": tinyPicture, "in/out/.congeal-files": "", "in/out/aligned/1.pgm": tinyPicture})
	for name, text := range map[string]string{"in/a/2.pgm": tinyPicture, "in/a/.2.pgm.congeal-files": fmt.Sprintf("%d %q\n", len(tinyPicture), "2.pgm")} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	folders, _ := Subfolders("in")
	if all, named := mustOpen(t, Options{}, "in"), mustOpen(t, Options{}, "in/out"); all.Len() != 1 || named.Len() != 1 || len(folders) != 1 {
		t.Errorf("got %v, %v and the folders %v", all.Paths(), named.Paths(), folders)
	}
}
