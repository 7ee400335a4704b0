package tiff

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/raster"
)

// numbered returns a file of one-pixel pages that hold their own index. texts gives each page's tags and their strings.
func numbered(pages int, texts func(page int) []any) []byte {
	d, pixels := dialect{word: 4}, make([]byte, pages+pages%2)
	for i := range pixels {
		pixels[i] = byte(i)
	}
	data := append(d.appendNumber([]byte("II*\x00"), 4, uint64(8+len(pixels))), pixels...)
	for i := range pages {
		g := writtenPage{w: 1, h: 1, samples: 1, bits: 8, format: unsigned, photometric: blackIsZero, offset: int64(8 + i)}
		for own := texts(i); len(own) > 0; own = own[2:] {
			text := own[1].(string) + "\x00"
			g.kept = append(g.kept, field{uint16(own[0].(int)), kindASCII, uint64(len(text)), []byte(text)})
		}
		data = d.appendDirectory(data, g.fields(d), 0, i+1 < pages)
	}
	return data
}

func described(pages int, tagsAndTexts ...any) []byte {
	return numbered(pages, func(int) []any { return tagsAndTexts })
}

func omeText(sizes, planes string) string {
	return `<OME UUID="a"><Image><Pixels DimensionOrder="XYZCT" SizeX="1" SizeY="1" ` + sizes + `>` + planes + `</Pixels></Image></OME>`
}

const pointer = `<OME UUID="b"><BinaryOnly MetadataFile="set.companion.ome"/></OME>`

// acquired has files by what they should give: the channels, and the pages of each time point.
var acquired = map[string][]byte{
	"2 [0 2 1 3] [4 6 5 7] ": described(8, tagDescription, "ImageJ=1\nchannels=2\nslices=2\nframes=2\norder=zct\n"),
	"2 [0 1] [2 3] ":         described(5, tagSoftware, "SI.hChannels.channelSave = [1;3]\nSI.hStackManager.enable = false\nSI.hStackManager.numSlices = 9"),
	// Two slices and a frame of flyback, in a file that begins at the second slice.
	"1 [2 3] [5 6] ": described(8, tagDescription, "frameNumberAcquisition = 5\n", tagSoftware,
		"SI.hChannels.channelSave = 2\nSI.hFastZ.enable = true\nSI.hStackManager.numSlices = 2\nSI.hFastZ.numFramesPerVolume = 3"),
	"1 [0 2] [1 3] ": described(4, tagSoftware,
		"SI.hChannels.channelSave = 1\nSI.hStackManager.enable = true\nSI.hStackManager.actualNumSlices = 2\nSI.hStackManager.framesPerSlice = 2"),
	"2 [0 2] [1 3] ": numbered(4, func(i int) []any {
		return []any{tagMicroManager, fmt.Sprintf(`{"Axes":{"channel":%q,"time":%d}}`, []string{"red", "green"}[i/2], i%2)}
	}),
	"2 [1 0] [3 2] ": numbered(4, func(i int) []any {
		return []any{tagDescription, pointer, tagMicroManager, fmt.Sprintf(`{"FrameIndex":%d,"ChannelIndex":"%d"}`, i/2, 1-i%2)}
	}),
	// Stopped within the third of twenty time points.
	"1 [0 1 2] [3 4 5] ": described(7, tagDescription, omeText(`SizeZ="3" SizeC="1" SizeT="20"`, `<TiffData/>`)),
	// The second channel is taken at one slice only.
	"2 [0 2 1 2] [3 5 4 5] ": described(6, tagDescription, omeText(`SizeZ="2" SizeC="2" SizeT="2"`,
		`<TiffData IFD="0" PlaneCount="3"/><TiffData IFD="2" FirstZ="1" FirstC="1"/><TiffData IFD="3" FirstT="1" PlaneCount="3"/><TiffData IFD="5" FirstT="1" FirstZ="1" FirstC="1"/>`)),
}

func pagesOf(r *Reader) string {
	text := fmt.Sprint(r.Layout(0).Channels, " ")
	for t := range r.Len() {
		text += fmt.Sprintf("%d ", must(r.Image(t)).Data)
	}
	return text
}

func TestMicroscopesAxesSurviveACopy(t *testing.T) {
	for want, data := range acquired {
		r := must(open(data))
		if got, again := pagesOf(r), pagesOf(must(open(rewrite(t, r, 0, nil)))); got != want || again != want {
			t.Errorf("got %s and then %s, want %s", got, again, want)
		}
	}
}

// ImageJ reads the pixels as one run, and puts them in order itself.
func TestACopyKeepsImageJsDescriptionAndOrder(t *testing.T) {
	const forImageJ = "ImageJ=1\nchannels=2\nslices=2\nframes=2\norder=zct\n"
	r := must(open(described(8, tagDescription, omeText(`SizeZ="2" SizeC="2" SizeT="2"`, `<TiffData/>`), tagDescription, forImageJ)))
	data := rewrite(t, r, 0, nil)
	if again := must(open(data)); again.described != ome || again.second != forImageJ || !bytes.Contains(data, []byte{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("got %q and %q", again.description, again.second)
	}
}

func TestTheUsersAxesWin(t *testing.T) {
	wrong := described(6, tagDescription, "ImageJ=1\nchannels=2\nframes=9\n")
	for _, c := range []struct {
		data              []byte
		axes, sizes, want string
	}{
		{wrong, "", "", "--axes"},
		{wrong, "CTYX", "C=2", "2 [0 3] [1 4] [2 5] "},
		{wrong, "TYX", "", "1 [0] [1] [2] [3] [4] [5] "},
		{wrong, "YXT", "", "must end in YX"},
		{described(6, tagDescription, "ImageJ=1\nchannels=3\nslices=2\n"), "TZYX", "", "1 [0 1 2] [3 4 5] "},
	} {
		r, err := Open(bytes.NewReader(c.data), int64(len(c.data)), Options{Axes: must(stack.ParseOverride(c.axes, c.sizes))})
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && pagesOf(must(open(rewrite(t, r, 0, nil)))) != c.want {
			t.Errorf("%s %s: got %v, want %s", c.axes, c.sizes, err, c.want)
		}
	}
}

func TestACompanionFileGivesTheAxes(t *testing.T) {
	data, folder := described(4, tagDescription, pointer), t.TempDir()
	read := func() (*Reader, error) {
		return Open(bytes.NewReader(data), int64(len(data)), Options{Path: filepath.Join(folder, "b.tif")})
	}
	if _, err := read(); err == nil || !strings.Contains(err.Error(), "set.companion.ome") {
		t.Errorf("without it: %v", err)
	}
	planes := `<TiffData IFD="0" PlaneCount="4"><UUID>other</UUID></TiffData><TiffData FirstT="2" IFD="0" PlaneCount="4"><UUID>b</UUID></TiffData>`
	must(0, os.WriteFile(filepath.Join(folder, "set.companion.ome"), []byte(omeText(`SizeZ="1" SizeC="2" SizeT="4" PhysicalSizeX="250" PhysicalSizeXUnit="nm"`, planes)), 0o666))
	if r := must(read()); pagesOf(r) != "2 [0 1] [2 3] " || r.Start != (stack.Place{2, 0, 0}) || float32(r.ToWorld().Linear[1][1]) != 0.00025 {
		t.Errorf("got %s, placed by %v", pagesOf(r), r.ToWorld())
	}
}

func TestAHeaderThatClaimsTooMuchIsNamed(t *testing.T) {
	for _, text := range []string{"ImageJ=1\nframes=4000000000\n", "ImageJ=1\nimages=9\n", `{"shape":[5000000,1,1]}`, omeText(`SizeZ="1" SizeC="1" SizeT="4000000"`, `<TiffData/>`)} {
		if r := must(open(described(1, tagDescription, text))); !strings.Contains(r.Note, "claims") {
			t.Errorf("%q: the note is %q", text, r.Note)
		}
	}
	leading := bytes.Replace(fixture("imagej-one-directory.tif"), []byte("frames=4\nhyperstack=true"), []byte("frames=4000000000000000\n"), 1)
	if _, err := open(leading); err == nil || !strings.Contains(err.Error(), "claims") {
		t.Errorf("got %v", err)
	}
}

func TestACropAlongZKeepsTheDescription(t *testing.T) {
	r := must(open(described(6, tagDescription, omeText(`SizeZ="3" SizeC="1" SizeT="2" TimeIncrement="7"`, `<TiffData/>`))))
	thin, file := raster.NewImage(raster.Layout{W: 1, H: 1, Slices: 2}), new(memory)
	w := NewWriter(file, 2, r.For(thin))
	must(0, errors.Join(w.Write(thin), w.Write(thin), w.Close()))
	if again := must(open(*file)); again.Len() != 2 || again.Layout(0) != thin.Layout || !strings.Contains(again.description, `TimeIncrement="7"`) {
		t.Errorf("got %d of %+v, described as %s", again.Len(), again.Layout(0), again.description)
	}
}
