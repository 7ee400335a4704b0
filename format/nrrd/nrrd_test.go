package nrrd_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/nrrd"
	"github.com/congeal/congeal/format/stack"
)

const (
	start = "NRRD0004\n# note\ntype: unsigned char\ndimension: 3\nsizes: 3 1 1\nModality:=a: b\n"
	lps   = "space: left-posterior-superior\nspace directions: (0,2,0) (1,0,0) (0,0,3)\nspace origin: (4,5,6)\n"
	raw   = "encoding: raw\n\n\x00\x07\x00"
)

var files = map[string]string{
	"raw":    start + lps + raw,
	"gzip":   start + lps + "encoding: gzip\n\n" + meshtest.Gzip("\x00\x07\x00"),
	"text":   strings.ReplaceAll(start+lps+"encoding: ASCII\n\n0.1 0.9\n0.4", "\n", "\r\n"),
	"RAS":    start + "space: RAS\nspace directions: (0,-2,0) (-1,0,0) (0,0,3)\nspace origin: (-4, -5, 6)\n" + raw,
	"LAS":    start + "space: left-anterior-superior\nspace directions: (0,-2,0) (1,0,0) (0,0,3)\nspace origin: (4,-5,6)\n" + raw,
	"short":  start + lps + "type: short\nendian: big\nencoding: raw\n\n\xfc\x00\x00\x00\xfc\x00",
	"layers": start + strings.Replace(lps, "(0,2", "none (0,2", 1) + "Segment0_ID:=a\nsizes: 2 3 1 1\nkinds: list domain domain domain\nencoding: raw\n\n\x00\x00\x00\x01\x00\x00",
}

var decode = meshtest.Masks(func(r *io.SectionReader) (stack.Array, error) {
	f, err := nrrd.Open(r)
	if err != nil {
		return stack.Array{}, err
	}
	return f.Array, nil
})

func TestDecode(t *testing.T) {
	for name, file := range files {
		mask, err := decode([]byte(file))
		if err != nil || !slices.Equal(mask.Inside, []bool{false, true, false}) || mask.Origin != [3]float64{4, 5, 6} ||
			mask.Steps != [3][3]float64{{0, 2, 0}, {1, 0, 0}, {0, 0, 3}} {
			t.Errorf("%s: got %v, %v", name, mask, err)
		}
	}
	var ramp []byte
	for v := range 200 {
		ramp = append(ramp, byte(v))
	}
	damaged := []byte(files["gzip"])
	damaged[len(damaged)-6]++
	meshtest.Refuses(t, decode, map[string]string{
		"cut off or damaged":        strings.TrimSuffix(files["raw"], "\x00"),
		"cannot hold":               start + "sizes: 1000 1000 1000\n" + raw,
		"past the limit":            start + "sizes: 9999999 9999999 9999999\n" + raw,
		"checksum":                  string(damaged),
		"all background":            strings.Replace(files["raw"], "\x07", "\x00", 1),
		"grey values from 1 to 199": start + "sizes: 200 1 1\nencoding: raw\n\n" + string(ramp),
		"one .nrrd file":            start + "data file: a.raw\n" + raw,
		"not those of an image":     start + "sizes: 3\n" + raw,
	})
}

func TestAxisMinsPlaceTheFirstVoxel(t *testing.T) {
	for fields, want := range map[string][3]float64{
		"spacings: 2 4 6\n": {11, 22, 33}, "spacings: 2 4 6\ncenters: node cell node\n": {10, 22, 30}, "axis maxs: 16 24 36\n": {11, 22, 33},
	} {
		if mask, err := decode([]byte(start + "axis mins: 10 20 30\n" + fields + raw)); err != nil || mask.Origin != want || mask.Steps[1][1] != 4 {
			t.Errorf("%q: got %v, %v", fields, mask, err)
		}
	}
}

func TestASegmentMayFillItsCorners(t *testing.T) {
	mask, err := decode([]byte(start + "Segment0_ID:=wall\nencoding: raw\n\n\x01\x00\x01"))
	if err != nil || !slices.Equal(mask.Inside, []bool{true, false, true}) {
		t.Errorf("got %v, %v", mask, err)
	}
}

func FuzzDecode(f *testing.F) { meshtest.FuzzVolume(f, decode, files) }
