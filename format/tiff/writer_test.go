package tiff

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"reflect"
	"strings"
	"testing"

	reference "golang.org/x/image/tiff"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

// rewrite copies a stack without its last trim rows and columns.
func rewrite(t *testing.T, r *Reader, trim int, prepare func(*Writer)) []byte {
	t.Helper()
	var file memory
	w := NewWriter(&file, r.Len(), r.Metadata)
	if prepare != nil {
		prepare(w)
	}
	for i := range r.Len() {
		m := must(r.Image(i))
		if err := w.Write(m.Warp(group.Identity(), m.W-trim, m.H-trim, raster.Nearest, 0)); err != nil {
			t.Fatal(err)
		}
	}
	must(0, w.Close())
	return file
}

func TestCopiesKeepAxesAndCalibration(t *testing.T) {
	for name := range fixtures {
		for variant := range 4 {
			r, trim, huge := must(open(fixture(name))), variant%2, variant > 1
			data := rewrite(t, r, trim, func(w *Writer) {
				if huge {
					w.classicEnd = 0
				}
			})
			again, want := must(open(data)), r.Layout(0)
			want.W, want.H = want.W-trim, want.H-trim
			if again.Layout(0) != want || again.described != r.described || !reflect.DeepEqual(again.frames, r.frames) || huge != (again.word == 8) {
				t.Errorf("%s, variant %d: %+v in %v, want %+v in %v", name, variant, again.Layout(0), again.frames, want, r.frames)
			}
			if !reflect.DeepEqual(again.pages[0].kept, r.pages[0].kept) || r.described == imageJ && again.description != r.description {
				t.Errorf("%s, variant %d lost its calibration", name, variant)
			}
			if r.described == ome && (!strings.Contains(again.description, fmt.Sprintf(`SizeX="%d"`, want.W)) || strings.Contains(again.description, "UUID")) {
				t.Errorf("%s is described as %s", name, again.description)
			}
			checkFormula(t, name, again)
		}
	}
}

func TestHugeImageJStacksHaveOneDirectory(t *testing.T) {
	data := rewrite(t, must(open(fixture("imagej.tif"))), 0, func(w *Writer) { w.classicEnd = 2000 })
	p := &parser{file: bytes.NewReader(data), size: uint64(len(data)), budget: maxHeaderBytes}
	if next := p.directory(p.header()); next != 0 || p.word != 4 || p.err != nil {
		t.Errorf("offsets of %d bytes, a next directory at %d, error %v", p.word, next, p.err)
	}
	checkFormula(t, "imagej.tif", must(open(data)))
}

func TestEncodeRoundTrips(t *testing.T) {
	labels := image.NewPaletted(image.Rect(0, 0, 3, 1), color.Palette{color.Black, color.RGBA{R: 200, A: 255}, color.White})
	labels.Pix = []byte{2, 1, 0}
	images := []*raster.Image{raster.FromPaletted(labels)}
	for _, l := range []raster.Layout{{}, {Type: raster.Uint16, Channels: 3, RGB: true}, {Channels: 4, RGB: true, Alpha: true}, {Type: raster.Int8, Channels: 2, Slices: 3}} {
		l.W, l.H = 5, 3
		m := raster.NewImage(l)
		for i := range m.Data {
			m.Data[i] = byte(255 - i*i%200*min(1, i%15))
		}
		images = append(images, m)
	}
	for _, m := range images {
		var file bytes.Buffer
		must(0, Encode(&file, m, m))
		if got := must(must(open(file.Bytes())).Image(1)); got.Layout != m.Layout || !bytes.Equal(got.Data, m.Data) || (got.Indexed == nil) != (m.Indexed == nil) {
			t.Errorf("%+v came back as %+v", m.Layout, got.Layout)
		}
		if m.Slices == 1 && !m.Alpha {
			checkFirstChannel(t, fmt.Sprint(m.Layout), m, must(reference.Decode(&file)))
		}
	}
}

func TestWriterRefusesWhatDoesNotFit(t *testing.T) {
	like, m := must(open(fixture("imagej.tif"))).Metadata, raster.NewImage(raster.Layout{W: 7, H: 5})
	if NewWriter(new(memory), 2, like).Write(m) == nil {
		t.Error("a plain image went into a hyperstack")
	}
	if w := NewWriter(new(memory), 2, nil); w.Write(m) != nil || w.Close() == nil {
		t.Error("half a stack was closed")
	}
}
