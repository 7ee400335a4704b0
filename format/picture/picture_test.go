package picture_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/congeal/congeal/format/picture"
	"github.com/congeal/congeal/raster"
)

func Example() {
	m, _ := picture.Decode([]byte("P2 3 1 15  0 5 15"))
	var file bytes.Buffer
	_ = picture.WritePNG(&file, m)
	again, _ := picture.Decode(file.Bytes())
	fmt.Println(again.W, again.H, again.Type, again.Gray().Pix)
	// Output: 3 1 uint8 [0 85 255]
}

func encoded(write func(io.Writer, *raster.Image) error, m *raster.Image) []byte {
	var file bytes.Buffer
	if err := write(&file, m); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func writeStill(w io.Writer, m *raster.Image) error {
	return picture.WriteGIF(w, []*raster.Image{m}, time.Second)
}

// ramps is a smooth picture of many colours.
func ramps(w, h int) *raster.Image {
	m := raster.NewImage(raster.Layout{W: w, H: h, Channels: 3, RGB: true})
	for i := range w * h {
		x, y := 255*(i%w)/w, 255*(i/w)/h
		m.Data[i], m.Data[w*h+i], m.Data[2*w*h+i] = byte(x), byte(y), byte(255-(x+y)/2)
	}
	return m
}

func meanError(a, b *raster.Image) (mean float64) {
	for i := range a.Data {
		mean += math.Abs(float64(a.Data[i])-float64(b.Data[i])) / float64(len(a.Data))
	}
	return mean
}

func TestLosslessFormatsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := raster.Layout{W: rapid.IntRange(1, 9).Draw(t, "w"), H: rapid.IntRange(1, 9).Draw(t, "h")}
		l.Type = rapid.SampledFrom([]raster.Type{raster.Uint8, raster.Uint16}).Draw(t, "type")
		l.Channels = rapid.SampledFrom([]int{1, 3, 4}).Draw(t, "channels")
		l.RGB, l.Alpha = l.Channels > 1, l.Channels == 4
		m := raster.NewImage(l)
		copy(m.Data, rapid.SliceOfN(rapid.ByteMax(254), len(m.Data), len(m.Data)).Draw(t, "samples"))
		writers := []func(io.Writer, *raster.Image) error{picture.WritePNG, picture.WritePNM, picture.WriteBMP, writeStill}
		if l.Alpha {
			writers = writers[:1]
		} else if l.Type == raster.Uint16 {
			writers = writers[:2]
		}
		for i, write := range writers {
			got, err := picture.Decode(encoded(write, m))
			if err != nil || got.W != l.W || got.Type != l.Type || got.Channels != l.Channels && i < 2 {
				t.Fatalf("writer %d: got %v, %v", i, got, err)
			}
			if !bytes.HasPrefix(m.Data, got.Data) { // a palette of greys gives one channel
				t.Fatalf("writer %d: got %v, want %v", i, got.Data, m.Data)
			}
		}
	})
}

func TestLossyFormatsComeClose(t *testing.T) {
	m := ramps(101, 77)
	for bound, write := range map[float64]func(io.Writer, *raster.Image) error{0.8: picture.WriteJPEG, 4.5: writeStill} {
		if got, err := picture.Decode(encoded(write, m)); err != nil || meanError(m, got) > bound {
			t.Errorf("mean error %.2f, %v; want under %v", meanError(m, got), err, bound)
		}
	}
}

func TestPNMVariants(t *testing.T) {
	for _, file := range []string{"P1\n# note\n3 2\n101\n0 1 0", "P4 3 2\n\xa0\x40", "P5 3 2 #x\n1\n\x00\x01\x00\x01\x00\x01", "P2 3 2 255 0 255 0 255 0 255"} {
		if m, err := picture.Decode([]byte(file)); err != nil || !slices.Equal(m.Data, []byte{0, 255, 0, 255, 0, 255}) {
			t.Errorf("%q: got %v, %v", file, m, err)
		}
	}
}

// withChunk returns a PNG with one more chunk after its header.
func withChunk(file []byte, name, body string) []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), name+body...)
	return slices.Concat(file[:33], binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])), file[33:])
}

func exif(orientation byte) string {
	return "II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00" + string([]byte{orientation, 0, 0, 0})
}

func TestOrientations(t *testing.T) {
	stored := &raster.Image{W: 3, H: 2, Channels: 1, Slices: 1, Data: []byte("abcdef")}
	for i, want := range []string{"abcdef", "cbafed", "fedcba", "defabc", "adbecf", "daebfc", "fcebda", "cfbead"} {
		m, err := picture.Decode(withChunk(encoded(picture.WritePNG, stored), "eXIf", exif(byte(i+1))))
		if err != nil || string(m.Data) != want || m.W != 3-i/4 {
			t.Errorf("orientation %d: got %v, %v", i+1, m, err)
		}
	}
	file, block := encoded(picture.WriteJPEG, stored), "Exif\x00\x00"+exif(6)
	if m, err := picture.Decode(slices.Concat(file[:2], []byte{0xff, 0xe1, 0, byte(len(block) + 2)}, []byte(block), file[2:])); err != nil || m.W != 2 {
		t.Errorf("a turned JPEG: got %v, %v", m, err)
	}
}

func animation() []byte {
	palette := color.Palette{color.RGBA{}, color.Gray{10}, color.Gray{20}, color.Gray{30}}
	part := func(x int, indices ...byte) *image.Paletted {
		return &image.Paletted{Pix: indices, Stride: len(indices), Rect: image.Rect(x, 0, x+len(indices), 1), Palette: palette}
	}
	var file bytes.Buffer
	_ = gif.EncodeAll(&file, &gif.GIF{
		Image:    []*image.Paletted{part(0, 1, 1, 1), part(1, 0, 2), part(0, 3), part(2, 3)},
		Disposal: []byte{gif.DisposalNone, gif.DisposalPrevious, gif.DisposalBackground, gif.DisposalNone},
		Delay:    make([]int, 4),
	})
	return file.Bytes()
}

func TestAnimationIsComposited(t *testing.T) {
	frames, err := picture.DecodeGIF(animation())
	if count, _ := picture.CountGIF(animation()); err != nil || count != 4 || len(frames) != 4 {
		t.Fatalf("counted %d, decoded %d, %v", count, len(frames), err)
	}
	for i, want := range [][]byte{{10, 10, 10, 255}, {10, 10, 20, 255}, {30, 10, 10, 255}, {0, 10, 30, 0}} {
		if !bytes.HasPrefix(frames[i].Data, want) {
			t.Errorf("frame %d is %v, want %v", i, frames[i].Data, want)
		}
	}
}

func TestFloatsShareOneScale(t *testing.T) {
	for _, c := range []struct {
		values []float32
		want   []byte
	}{
		{[]float32{-0.02, 0.2, 1.03}, []byte{0, 51, 255}},
		{[]float32{3, 100, float32(math.NaN())}, []byte{3, 100, 0}},
		{[]float32{-1e-9, 0, 4e-9}, []byte{0, 51, 255}},
	} {
		m := raster.FromPlanes(raster.Float32, &raster.Plane{W: 3, H: 1, Pix: c.values})
		if got := picture.Standard(m).(*image.Gray).Pix; !slices.Equal(got, c.want) {
			t.Errorf("%v became %v, want %v", c.values, got, c.want)
		}
	}
}

func TestFalseSizesAreRefusedBeforeAllocating(t *testing.T) {
	small := ramps(8, 8)
	asPNG, asJPEG, asBMP, asGIF := encoded(picture.WritePNG, small), encoded(picture.WriteJPEG, small), encoded(picture.WriteBMP, small), animation()
	copy(asPNG[16:], "\x00\x00\x3e\x00\x00\x00\x3e\x00")
	binary.BigEndian.PutUint32(asPNG[29:], crc32.ChecksumIEEE(asPNG[12:29]))
	copy(asJPEG[bytes.Index(asJPEG, []byte("\xff\xc0"))+5:], "\x3e\x00\x3e\x00")
	copy(asBMP[18:], "\x00\x3e\x00\x00\x00\x3e\x00\x00")
	copy(asGIF[6:], "\x00\x3e\x00\x3e")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, file := range [][]byte{asPNG, asJPEG, asBMP, asGIF, []byte("P6 15872 15872 255 x"), []byte("P1 15872 15872 1")} {
		if _, err := picture.Decode(file); err == nil || !strings.Contains(err.Error(), "claims") {
			t.Errorf("%.4q: got %v", file, err)
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

// Each of these photographs is stored in another orientation, and differs from the first only in a painted digit.
func TestPhotographsComeUpright(t *testing.T) {
	if os.Getenv("CONGEAL_DATA") == "" {
		t.Skip("CONGEAL_DATA is not set")
	}
	var first *raster.Image
	for _, turn := range "157" {
		file, _ := os.ReadFile(filepath.Join(os.Getenv("CONGEAL_DATA"), "formats/exif/Landscape_"+string(turn)+".jpg"))
		m, err := picture.Decode(file)
		if err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = m
		}
		if m.W != first.W || meanError(first, m) > 5 {
			t.Errorf("orientation %c is not upright", turn)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, write := range []func(io.Writer, *raster.Image) error{picture.WritePNG, picture.WriteJPEG, picture.WritePNM, picture.WriteBMP} {
		f.Add(encoded(write, ramps(5, 3)))
	}
	f.Add(withChunk(encoded(picture.WritePNG, ramps(2, 3)), "eXIf", exif(7)))
	f.Add(animation())
	f.Add([]byte("P1 3 2 101 010"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, err := picture.Decode(file); err == nil && (len(m.Data) == 0 || len(m.Data) != m.W*m.H*m.Planes()*m.Type.Size()) {
			t.Fatalf("%d bytes for %+v", len(m.Data), m.Layout)
		}
	})
}
