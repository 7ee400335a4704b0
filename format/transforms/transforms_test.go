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
)

const header = "name,m00,m01,m02,m10,m11,m12\n"

func read(t *testing.T, text string) (transforms.Table, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return transforms.Read(path)
}

func roundTrip(t *testing.T, want transforms.Table) {
	t.Helper()
	var text bytes.Buffer
	if err := transforms.Write(&text, want, transforms.Column{Name: "extra", Value: func(row int) any { return row }}); err != nil {
		t.Fatal(err)
	}
	if got, err := read(t, text.String()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s\nwas read as %v, %v", &text, got, err)
	}
}

func TestOddNamesSurvive(t *testing.T) {
	var want transforms.Table
	for i, name := range []string{"#0", "=1+1.png", `a "b", c;d.png`, "<b>&.png", "März/細胞.tif#3", " lead", "'=quoted", "-1", "two\nlines", "# note", "name"} {
		want.Names, want.Status = append(want.Names, name), append(want.Status, []item.Status{item.OK, item.Blank}[i%2])
		want.Transforms = append(want.Transforms, group.Rotation(float64(i)/7).About(1e-9, 300))
		want.Sizes = append(want.Sizes, raster.Geometry{W: 640 + i, H: 480})
	}
	roundTrip(t, want)
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		header + "a,1,0,2.5,0,1,-3\n",
		"\ufeffName;Status;M00;M01;M02;M10;M11;M12\r\na;OK;1;0;2,5;0;1;-3\r\n;;;;;;;\r\n",
		"\tm02\tm12\tname\tm00\tm01\tm10\tm11\n0\t2.5\t-3\ta\t1\t0\t0\t1\n",
	} {
		got, err := read(t, text)
		if err != nil || got.Names[0] != "a" || got.Status[0] != item.OK || !reflect.DeepEqual(got.Transforms, []group.Transform{group.Shift(2.5, -3)}) {
			t.Errorf("%q was read as %v, %v", text, got, err)
		}
	}
}

// The fixture is a table from the first version, which every later one must open.
func TestFixture(t *testing.T) {
	got, err := transforms.Read("testdata/transforms.csv")
	if err != nil || got.Names[1] != "=b.png" || got.Status[2] != item.Blank || got.Sizes[0] != (raster.Geometry{W: 64, H: 48}) ||
		got.Transforms[1] != group.Planar(0.8, -0.6, 1.25, 0.6, 0.8, -2.5e-7) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestErrorsNameTheRow(t *testing.T) {
	const good = header + "a,1,0,0,0,1,0\n"
	for text, want := range map[string]string{
		good + "b,1,0,,0,1,0\n":                                    "t.csv: line 3: m02",
		good + "b,1,0,0,0,1,Inf\n":                                 "t.csv: line 3",
		good + "b,1,0,x,0,1,0\n":                                   "t.csv: line 3",
		good + "b,1,2,0,2,4,0\n":                                   "line 3: the transform has no inverse",
		"name,x,y\na,1,2\n":                                        "t.csv has no column m00",
		"width,height," + header + "1e6,1e6," + good[len(header):]: "line 2: an image of",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestCheckOrder(t *testing.T) {
	for _, c := range []struct {
		rows, names string
		fine        bool
	}{
		{"a/t1.png a/t2.png", "b/t1.tif b/t2.tif", true},
		{"a/t1.png a/t2.png", "b/t2.csv b/t1.csv", false},
		{"s.tif#1 s.tif#0", "red.tif#0 red.tif#1", false},
		{"t2.png t1.png", "red.tif#0 red.tif#1", true},
	} {
		if err := (transforms.Table{Names: strings.Fields(c.rows)}).CheckOrder(strings.Fields(c.names)); (err == nil) != c.fine {
			t.Errorf("%v: %v", c, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(header + "a,1,0,2.5,0,1,-3\n")
	f.Add("width;height;m00;m01;m02;m10;m11;m12\n4;5;1;0;2,5;0;1;-3\n")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := read(t, text); err == nil && (len(got.Names) != len(got.Transforms) || got.Transforms[0].Det() == 0) {
			t.Errorf("got %v", got)
		}
	})
}

func ExampleWrite() {
	table := transforms.Table{Names: []string{"movie.tif#0"}, Transforms: []group.Transform{group.Shift(2.5, -1)}}
	if err := transforms.Write(os.Stdout, table); err != nil {
		panic(err)
	}
	// Output:
	// name,m00,m01,m02,m10,m11,m12
	// movie.tif#0,1,0,2.5,0,1,-1
}
