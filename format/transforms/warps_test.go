package transforms_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

func TestHomographiesAndVolumesSurvive(t *testing.T) {
	one := transforms.Table{Names: []string{"a"}, Status: []item.Status{item.OK}, Transforms: []group.Transform{group.Rotation(0.3)}}
	one.LineOffset = -1.5
	one.Transforms[0].Perspective = [3]float64{1e-3, -2e-4}
	roundTrip(t, one)
	one.Transforms[0] = group.Transform{Linear: [3][3]float64{{1, 2, 3}, {0, 4, 5}, {6, 0, 7}}, Shift: [3]float64{8, 9, 10}}
	one.Sizes = []raster.Geometry{{W: 3, H: 4, D: 5, ToWorld: group.Scale(-0.7, 3).Mul(one.Transforms[0])}}
	one.Frame = raster.Geometry{W: 6, H: 7, D: 8, ToWorld: group.Shift(-1, 2, 3)}
	roundTrip(t, one)
	got, err := read(t, "m00,m01,m02,m10,m11,m12,m20,m21,m22\n2,0,4,0,2,6,0,0,2\n")
	if err != nil || got.Transforms[0] != group.Shift(2, 3) {
		t.Errorf("a homography of another scale was read as %v, %v", got.Transforms, err)
	}
	if _, err := read(t, "m00,m01,m02,m10,m11,m12,z_shift\n1,0,0,0,1,0,2\n"); err == nil || !strings.Contains(err.Error(), "no column x_from_z") {
		t.Errorf("got %v", err)
	}
}

// warped returns a table's text, its warps' file, and the field of its second row.
func warped(t testing.TB) (text, stored []byte, field *warp.Field) {
	field = warp.NewField(warp.NewLattice([3]int{9, 2, 1}, [3]float64{4, 4}))
	field.Knots[5], field.Lines = 0.25, []float32{1, 2, 3, 4}
	table := transforms.Table{Names: []string{"a", "b"}, Transforms: []group.Transform{group.Identity(), group.Shift(1, 2)}}
	table.Warps = func(i int) (*warp.Field, error) { return []*warp.Field{nil, field}[i], nil }
	var csv, bin bytes.Buffer
	if transforms.Write(&csv, table) == nil {
		t.Error("the table was written without its warps")
	}
	column, err := transforms.WriteWarps(&bin, table)
	if err == nil {
		err = transforms.Write(&csv, table, column)
	}
	if err != nil {
		t.Fatal(err)
	}
	return csv.Bytes(), bin.Bytes(), field
}

func readWarp(t *testing.T, text, stored []byte) (*warp.Field, error) {
	folder := t.TempDir()
	for name, data := range map[string][]byte{"t.csv": text, transforms.WarpFile: stored} {
		if data != nil && os.WriteFile(filepath.Join(folder, name), data, 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	table, err := transforms.Read(filepath.Join(folder, "t.csv"))
	if err != nil {
		t.Fatal(err)
	}
	if f, err := table.Warps(0); f != nil || err != nil {
		t.Errorf("the row with no warp has %v, %v", f, err)
	}
	return table.Warps(1)
}

func TestWarpsComeBackOrFailByName(t *testing.T) {
	text, stored, want := warped(t)
	if got, err := readWarp(t, text, stored); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for message, data := range map[string][]byte{
		"which is missing": nil, "cut short": stored[:len(stored)-1], "not a file of warps": text,
		"from another run": append(bytes.Clone(stored[:len(stored)-1]), 0),
	} {
		if _, err := readWarp(t, text, data); err == nil || !strings.Contains(err.Error(), message) || !strings.Contains(err.Error(), transforms.WarpFile) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func FuzzWarps(f *testing.F) {
	text, stored, _ := warped(f)
	f.Add(stored)
	f.Fuzz(func(t *testing.T, data []byte) {
		if field, err := readWarp(t, text, data); err == nil {
			field.Unapply(field.Apply([3]float64{1, 1}))
		}
	})
}
