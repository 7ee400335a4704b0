package nrrd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/nrrd"
)

const (
	start = "NRRD0004\n# note\ntype: unsigned char\ndimension: 3\nsizes: 3 1 1\nSegment0_Name:=a: b\n"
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
	"layers": start + strings.Replace(lps, "(0,2", "none (0,2", 1) + "sizes: 2 3 1 1\nkinds: list domain domain domain\nencoding: raw\n\n\x00\x00\x00\x01\x00\x00",
}

func TestDecode(t *testing.T) {
	for name, file := range files {
		mask, err := nrrd.Decode([]byte(file))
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
	meshtest.Refuses(t, nrrd.Decode, map[string]string{
		"cut off after 2 of 3 voxels":          strings.TrimSuffix(files["raw"], "\x00"),
		"cut off after 3 of 1000000000 voxels": start + "sizes: 1000 1000 1000\n" + raw,
		"past the limit":                       start + "sizes: 99999 99999 99999\n" + raw,
		"checksum":                             string(damaged),
		"all background":                       strings.Replace(files["raw"], "\x07", "\x00", 1),
		"grey values from 1 to 199":            start + "sizes: 200 1 1\nencoding: raw\n\n" + string(ramp),
		"one .nrrd file":                       start + "data file: a.raw\n" + raw,
		"not those of one volume":              start + "sizes: 3 1\n" + raw,
	})
}

func FuzzDecode(f *testing.F) { meshtest.FuzzVolume(f, nrrd.Decode, files) }

func ExampleDecode() {
	mask, err := nrrd.Decode([]byte("NRRD0004\ntype: uchar\nsizes: 3 1 1\nspacings: 1 1 2.5\nencoding: text\n\n0 1 1\n"))
	fmt.Println(mask.Inside, mask.Steps[2], err)
	// Output: [false true true] [0 0 2.5] <nil>
}
