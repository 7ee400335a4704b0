package tiff

import (
	"bytes"
	"compress/zlib"
	"errors"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	reference "golang.org/x/image/tiff"

	"github.com/congeal/congeal/raster"
)

// value is the formula of testdata/make.py.
func value(kind raster.Type, t, z, c, y, x int) float64 {
	v := float64((37*t + 19*z + 53*c + 3*y + x*x + x*y) % 251)
	switch lo, _ := kind.Range(); {
	case kind == raster.Uint8:
		return v
	case lo < 0:
		return 129*v - 20000
	}
	return 129 * v
}

var fixtures = map[string]struct {
	frames, slices, channels int
	kind                     raster.Type
}{
	"plain.tif":                {3, 1, 1, raster.Uint16},
	"big-tiled-deflate.tif":    {2, 1, 1, raster.Int16},
	"rgb-predictor.tif":        {2, 1, 3, raster.Uint16},
	"planar-tiled.tif":         {2, 1, 3, raster.Uint8},
	"int64.tif":                {2, 1, 1, raster.Int32},
	"float64.tif":              {2, 1, 1, raster.Float64},
	"shaped-ctyx.tif":          {3, 1, 2, raster.Uint8},
	"shaped-unnamed.tif":       {3, 1, 2, raster.Uint8},
	"imagej.tif":               {2, 3, 2, raster.Float32},
	"imagej-one-directory.tif": {4, 1, 2, raster.Uint16},
	"imagej-slices.tif":        {5, 1, 1, raster.Uint8},
	"appended.tif":             {2, 1, 2, raster.Uint8},
	"imagej-channels.tif":      {1, 1, 5, raster.Uint8},
	"czt.ome.tif":              {3, 2, 2, raster.Uint8},
	"lzw.tif":                  {1, 1, 1, raster.Uint8},
	"packbits.tif":             {1, 1, 3, raster.Uint8},
	"fax.tif":                  {1, 1, 1, raster.Uint8},
	"float-predictor.tif":      {1, 1, 1, raster.Float32},
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

func open(data []byte) (*Reader, error) { return NewReader(bytes.NewReader(data), int64(len(data))) }

func checkFormula(t *testing.T, name string, r *Reader) {
	t.Helper()
	for frame := range r.Len() {
		m := must(r.Image(frame))
		for i := range m.Planes() * m.W * m.H {
			p := i / (m.W * m.H)
			want := value(m.Type, frame, p/m.Channels, p%m.Channels, i/m.W%m.H, i%m.W)
			if name == "fax.tif" {
				want = float64(int(want) / 128 * 255)
			}
			if got := m.Type.Get(m.Data[i*m.Type.Size():]); got != want {
				t.Fatalf("%s: sample %d of time point %d is %v, want %v", name, i, frame, got, want)
			}
		}
	}
}

func TestReadsWhatOthersWrote(t *testing.T) {
	for name, want := range fixtures {
		r := must(open(fixture(name)))
		if l := r.Layout(0); r.Len() != want.frames || l.Slices != want.slices || l.Channels != want.channels || l.Type != want.kind {
			t.Errorf("%s: %d time points of %+v, want %+v", name, r.Len(), l, want)
		}
		checkFormula(t, name, r)
	}
}

func TestSelectsASeries(t *testing.T) {
	r := must(open(fixture("positions.ome.tif")))
	if lengths := r.Series(); len(lengths) != 2 || lengths[0] != 2 || lengths[1] != 3 {
		t.Fatalf("series of %v", lengths)
	}
	alone := must(open(rewrite(t, r.Select(1), 0, nil)))
	if checkFormula(t, "series", alone); alone.Len() != 3 || !strings.Contains(alone.description, `PhysicalSizeX="0.25"`) {
		t.Errorf("%d time points described as %s", alone.Len(), alone.description)
	}
}

// A cut may only go unnoticed if it takes nothing that is read.
func TestCutFilesFailAtOpen(t *testing.T) {
	for name, want := range fixtures {
		data := fixture(name)
		for n := 0; n < len(data); n += 1 + len(data)/300 {
			if r, err := open(data[:n]); err == nil {
				if checkFormula(t, name, r); r.Len() != want.frames {
					t.Fatalf("%s cut to %d bytes has %d time points", name, n, r.Len())
				}
			}
		}
	}
}

// handmade returns a file of one 8-bit pixel at offset 8, with fields replaced or added.
func handmade(pixels []byte, tagsAndValues ...int) []byte {
	d := dialect{word: 4}
	var fields []field
	tagsAndValues = append(tagsAndValues, tagWidth, 1, tagHeight, 1, tagBits, 8, tagStripOffsets, 8, tagStripCounts, len(pixels))
	for i := 0; i < len(tagsAndValues); i += 2 {
		fields = append(fields, d.newField(uint16(tagsAndValues[i]), kindLong, tagsAndValues[i+1]))
	}
	return d.appendDirectory(append(d.appendNumber([]byte("II*\x00"), 4, uint64(8+len(pixels))), pixels...), fields, 0, false)
}

func TestRefusals(t *testing.T) {
	loop := handmade([]byte{1, 2})
	loop[len(loop)-4] = 10
	for want, data := range map[string][]byte{
		"not a TIFF":       []byte("GIF89a"),
		"loop":             loop,
		"LERC":             handmade([]byte{1}, tagCompression, 34887),
		"CIELAB":           handmade([]byte{1}, tagPhotometric, 8),
		"16-bit floating":  handmade([]byte{1, 2}, tagBits, 16, tagSampleFormat, floating),
		"past the limit":   handmade([]byte{1}, tagWidth, 1<<30, tagHeight, 1<<30),
		"cut off":          handmade([]byte{1}, tagWidth, 9000, tagHeight, 9000),
		"cannot hold":      handmade([]byte{1}, tagWidth, 9000, tagHeight, 9000, tagCompression, deflate),
		"but the TIFF has": bytes.Replace(fixture("imagej.tif"), []byte("frames=2"), []byte("frames=3"), 1),
	} {
		if _, err := open(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestPageSplitFromAStack(t *testing.T) {
	d, text := dialect{word: 4}, "ImageJ=1.53\nimages=20\nchannels=2\nframes=10\n"
	page := writtenPage{w: 2, h: 1, samples: 1, bits: 8, format: unsigned, photometric: blackIsZero, offset: 8}
	if r := must(open(d.appendDirectory([]byte("II*\x00\x0a\x00\x00\x00ab"), page.fields(d, text), 0, false))); r.Len() != 1 || r.Layout(0).Channels != 1 {
		t.Errorf("%d time points of %+v", r.Len(), r.Layout(0))
	}
}

func TestUnpacksOddDepths(t *testing.T) {
	m := must(must(open(handmade([]byte{0xab, 0xcd, 0xef}, tagWidth, 2, tagBits, 12))).Image(0))
	if got := m.Plane(0).Pix; got[0] != 0xabc || got[1] != 0xdef {
		t.Errorf("got %v", got)
	}
}

func TestDamagedDeflateIsAnError(t *testing.T) {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	must(w.Write([]byte{7}))
	must(0, w.Close())
	packed.Bytes()[packed.Len()-1]++
	if _, err := must(open(handmade(packed.Bytes(), tagCompression, deflate))).Image(0); !errors.Is(err, zlib.ErrChecksum) {
		t.Errorf("got %v", err)
	}
}

type countingFile struct {
	io.ReaderAt
	reads int
}

func (f *countingFile) ReadAt(p []byte, offset int64) (int, error) {
	f.reads++
	return f.ReaderAt.ReadAt(p, offset)
}

func TestPlainStripsTakeOneRead(t *testing.T) {
	data := fixture("plain.tif")
	file := &countingFile{ReaderAt: bytes.NewReader(data)}
	r := must(NewReader(file, int64(len(data))))
	file.reads = 0
	if must(r.Image(1)); file.reads != 1 {
		t.Errorf("%d reads", file.reads)
	}
}

func TestPublicFiles(t *testing.T) {
	root := os.Getenv("CONGEAL_DATA")
	if root == "" {
		t.Skip("CONGEAL_DATA is not set")
	}
	rare := map[string]string{"logluv-3c-16b.tiff": "SGILog", "testfax4.tiff": "CCITT Group 4"}
	for _, path := range must(filepath.Glob(filepath.Join(root, "formats", "*", "*.tif*"))) {
		data := must(os.ReadFile(path))
		var m *raster.Image
		r, err := open(data)
		for i := 0; err == nil && i < r.Len(); i++ {
			m, err = r.Image(r.Len() - 1 - i)
		}
		if encoding, refused := rare[filepath.Base(path)]; refused || err != nil {
			if !refused || err == nil || !strings.Contains(err.Error(), encoding) {
				t.Errorf("%s: %v", path, err)
			}
			continue
		}
		// The reference reads first pages of the common kinds, and takes planar files for interleaved.
		if want, err := reference.Decode(bytes.NewReader(data)); err == nil && !r.pages[0].planar && r.described != imageJ && m.W*m.H < 1<<20 {
			checkFirstChannel(t, path, m, want)
		}
	}
}

func checkFirstChannel(t *testing.T, path string, m *raster.Image, want image.Image) {
	t.Helper()
	_, most := m.Type.Range()
	for i, v := range m.Plane(0).Pix {
		if red, _, _, _ := want.At(i%m.W, i/m.W).RGBA(); float64(v) != float64(int(red)/(0x10000/int(most+1))) {
			t.Errorf("%s: pixel %d is %v, want %v of 65535", path, i, v, red)
			return
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/*.tif")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Add(handmade([]byte{0xab, 0xcd, 0xef}, tagWidth, 2, tagBits, 12))
	for _, data := range acquired {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := open(data)
		if err != nil {
			return
		}
		var images []*raster.Image
		for i := range r.Len() {
			m, err := r.Image(i)
			if err != nil {
				return
			}
			images = append(images, m)
		}
		again := must(open(rewrite(t, r, 0, nil)))
		for i, m := range images {
			if got := must(again.Image(i)); got.Layout != m.Layout || !bytes.Equal(got.Data, m.Data) {
				t.Fatalf("time point %d changed from %+v to %+v when written", i, m.Layout, got.Layout)
			}
		}
	})
}
