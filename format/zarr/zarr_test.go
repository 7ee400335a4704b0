package zarr

import (
	"archive/zip"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/raster"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// stores returns the arrays of testdata/make.py by name.
func stores() map[string]fstest.MapFS {
	archive, all := must(zip.OpenReader("testdata/stores.zip")), map[string]fstest.MapFS{}
	defer archive.Close()
	for _, file := range archive.File {
		name, within, _ := strings.Cut(file.Name, "/")
		if all[name] == nil {
			all[name] = fstest.MapFS{}
		}
		all[name][within] = &fstest.MapFile{Data: must(fs.ReadFile(archive, file.Name))}
	}
	return all
}

// readAll returns the first few time points of a store.
func readAll(store fs.FS) (images []*raster.Image, err error) {
	m, err := Open(store)
	if err != nil {
		return nil, err
	}
	r, err := stack.NewReader(m.Array, stack.Override{})
	for t := 0; err == nil && t < min(r.T, 3) && r.Layout().W*r.Layout().H*r.Layout().Planes() < 1<<16; t++ {
		var image *raster.Image
		image, err = r.Image(t)
		images = append(images, image)
	}
	return images, err
}

func TestReadsWhatZarrPythonWrote(t *testing.T) {
	for name, store := range stores() {
		images, err := readAll(store)
		if err != nil || len(images) != 3 {
			t.Fatalf("%s: %d images, %v", name, len(images), err)
		}
		for time, m := range images {
			for i, v := range m.Plane(0).Pix {
				if want := map[bool]int{true: 9, false: (37*time + 3*(i/30) + i%30/4) % 251}[time == 1]; v != float32(want) {
					t.Fatalf("%s: sample %d of image %d is %v, want %d", name, i, time, v, want)
				}
			}
		}
	}
}

func TestCutChunksAreErrors(t *testing.T) {
	for name, store := range stores() {
		for path, file := range store {
			if !strings.Contains(path, "z") {
				file.Data = file.Data[:len(file.Data)/2]
			}
		}
		if _, err := readAll(store); err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

const (
	array = `{"zarr_format":2,"shape":[2,3,4,5],"chunks":[1,1,4,5],"dtype":"<u2","compressor":null,"fill_value":0}`
	image = `{"multiscales":[{"axes":[{"name":"c"},{"name":"z","unit":"micrometer"},{"name":"y","unit":"nanometer"},{"name":"x","unit":"nanometer"}],
		"datasets":[{"path":"s0","coordinateTransformations":[{"type":"scale","scale":[1,2,500,250]},{"type":"translation","translation":[0,0,0,1000]}]}]}],
		"omero":{"channels":[{"label":"DAPI"},{}]}}`
)

func store(namesAndTexts ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	return files
}

func TestCalibrationIsReadAndKept(t *testing.T) {
	const group = `{"zarr_format":2}`
	converted := store(".zgroup", group, "OME/METADATA.ome.xml", "", "0/.zgroup", group, "0/.zattrs", image, "0/s0/.zarray", array)
	m, volume := must(Open(converted)), must(readAll(converted))[0]
	corner := volume.ToWorld.Apply([3]float64{4, 4, 1})
	if volume.Channels != 2 || volume.Slices != 3 || float32(corner[0]) != 0.002 || float32(corner[1]) != 0.002 || float32(corner[2]) != 0.002 {
		t.Errorf("got %+v, with a corner at %v", volume.Layout, corner)
	}
	for _, m.format = range []int{2, 3} {
		folder := t.TempDir()
		must(0, Write(folder, stack.Of(volume), m))
		if again := must(Open(os.DirFS(folder))); again.format != m.format || again.Axes != "CZYX" || again.ToWorld != m.ToWorld || !strings.Contains(string(again.ome.Omero), "DAPI") {
			t.Errorf("got %+v", again)
		}
	}
}

func TestRefusals(t *testing.T) {
	changed := func(from, to string) fstest.MapFS { return store(".zarray", strings.Replace(array, from, to, 1)) }
	for want, files := range map[string]fstest.MapFS{
		"--axes":         changed("", ""),
		`"bz2"`:          changed("null", `{"id":"bz2"}`),
		"not a real":     changed("<u2", "<c8"),
		"past the limit": changed("[1,1,4,5]", "[99999,99999,4,5]"),
		"damaged":        changed("}", ""),
		"plate":          store(".zgroup", `{"zarr_format":2}`, ".zattrs", `{"plate":{"wells":[]}}`),
		"2 members":      store(".zgroup", `{"zarr_format":2}`, "a/.zarray", array, "b/.zarray", array),
		"../s0":          store(".zgroup", `{"zarr_format":2}`, ".zattrs", strings.Replace(image, "s0", "../s0", 1)),
	} {
		if _, err := readAll(files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzStore(f *testing.F) {
	all := stores()
	for name, files := range all {
		for path, file := range files {
			f.Add(name, path, file.Data)
		}
	}
	all["image"] = store(".zgroup", `{"zarr_format":2}`, "s0/.zarray", array)
	f.Add("image", ".zattrs", []byte(image))
	f.Fuzz(func(t *testing.T, name, path string, data []byte) {
		if all[name] == nil || !fs.ValidPath(path) {
			return
		}
		files := maps.Clone(all[name])
		files[path] = &fstest.MapFile{Data: data}
		images, err := readAll(files)
		for _, m := range images {
			if err == nil && len(m.Data) != m.W*m.H*m.Planes()*m.Type.Size() {
				t.Fatalf("%d bytes for %+v", len(m.Data), m.Layout)
			}
		}
	})
}
