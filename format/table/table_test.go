package table_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/limit"
)

func sets(text string) ([]bag.Bag, error) {
	t, err := table.Read(strings.NewReader(text), table.Axes...)
	if err != nil {
		return nil, err
	}
	points, err := t.Points(t.Coordinates())
	if err != nil {
		return nil, err
	}
	parts, err := t.Sets(points)
	return parts.Split(points), err
}

const plain = "1.5,-2.25\n1300.5,4.5\n5.5,6.5\n"

var savedForms = map[string]string{
	"plain":                 plain,
	"mark, CRLF, gaps":      "\ufeffX, Y\r\n1.5,-2.25\r\n,\r\n1300.5,4.5\r\n  \r\n5.5,6.5\r\n,\r\n\r\n",
	"old Mac":               strings.ReplaceAll(plain, "\n", "\r"),
	"double spaced":         strings.ReplaceAll(plain, "\n", "\r\r\n\n"),
	"decimal commas":        "x;y\n1,5;-2,25\n1.300,5;4,5\n5,5;6,5",
	"commas and spaces":     "1,5 -2,25\n1300,5 4,5\n5,5 6,5",
	"quoted commas":         "\"1,5\",\"-2,25\"\n\"1300,5\",\"4,5\"\n\"5,5\",\"6,5\"",
	"thousands, minus sign": "1.5,−2.25\n\"1,300.5\",4.5\n5.5,6.5",
	"aligned":               "  1.5\t -2.25 \n1300.5   4.5\n  5.5 6.5\n",
	"title":                 "Outline 7, 5\" wide\n\nx,y\n" + plain,
	"title alone":           "Outline 7\n1.5 -2.25\n1300.5 4.5\n5.5 6.5",
	"details":               "Version,2\nScale,0.5\n\nu,v\n" + plain,
	"units":                 "sep=,\nx,y\nmm,mm\n" + plain,
	"dashes for units":      "x,y\n-,-\n" + plain,
	"Latin-1 units":         "x (\xb5m),y (\xb5m)\n" + plain,
	"count":                 "3\n" + plain,
	"NumPy header":          "# made from x and y by hand\n# y [px] x [px]\n-2.25 1.5\n4.5 1300.5\n# halfway\n6.5 5.5",
	"pandas":                ",0,1\n0,1.5,-2.25\n1,1300.5,4.5\n2,5.5,6.5",
	"pandas without index":  "0,1\n" + plain,
	"R":                     "\"V1\" \"V2\"\n\"1\" 1.5 -2.25\n\"2\" 1300.5 4.5\n\"3\" 5.5 6.5",
	"ImageJ":                " ,Label,Area,X,Y\n1,a b,9,1.5,-2.25\n2,a b,9,1300.5,4.5\n3,a b,9,5.5,6.5\n4,Mean,9,4,3\n5,SD,0,1,1",
	"TrackMate":             "ID,POSITION_X,POSITION_Y\nSpot ID,X,Y\n,(micron),(micron)\n7,1.5,-2.25\n8,1300.5,4.5\n9,5.5,6.5",
	"napari":                "index,axis-0,axis-1\n0,-2.25,1.5\n1,4.5,1300.5\n2,6.5,5.5",
	"a remark in a margin":  "x,y,\n1.5,-2.25,\n1300.5,4.5,odd\n5.5,6.5,",
	"total, fence":          "```csv\nname,x,y\na,1.5,-2.25\nb,1300.5,4.5\nc,5.5,6.5\nTotal,1307.5,8.75\n```",
}

func TestSavedFormsGiveTheSamePoints(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("x\ty\n" + strings.ReplaceAll(plain, ",", "\t"))
	check := func(name, text string) {
		found, err := sets(text)
		if err != nil || len(found) != 1 || found[0].Dim != 2 || !slices.Equal(found[0].Data, []float64{1.5, -2.25, 1300.5, 4.5, 5.5, 6.5}) {
			t.Errorf("%s: got %v, %v", name, found, err)
		}
	}
	check("UTF-16", wide)
	for name, text := range savedForms {
		check(name, text)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "empty",
		"x,y\n":                         "no rows",
		"x,y\n1,2\nNaN,4\n5,6":          `line 3: column "x" has "NaN"`,
		"NA,NA\n1,2\n3,4":               "line 1",
		"1,2\n3,4\nfoo,bar\n5,6\n7,8":   `line 3: "foo"`,
		"1,2,3\n4,5\n6,7,8":             "line 2",
		"1,2\n3,4\n5,6\n7,8\n9,1,2\n":   "line 5",
		"x,y\n1,5,2,5\n3,5,4,5":         "4 cells under a header of 2",
		"x\ty\n1,234\t567\n890\t1,500":  "thousands separator",
		"x;y\n1.234;567\n890;1.500":     "thousands separator",
		"x;y\n1.5;2\n3,5;4":             "decimal mark",
		"x,y,note\n1,2,\"open\n3,4,b\n": "line",
		"x,y\n1,2\n#DIV/0!,4\n5,6":      "line 3",
		"specimen,x,y\na,0,0\nA,0,1\nA,1,1\nA,1,0\nB,5,5\nB,5,6\nB,6,6": `line 2: "a" in column "specimen" is on only 1 of the rows; should it be "A"?`,
		"set,x,y\nA,0,0\nA,0,1\nA,1,1\nQ,1,0\nB,5,5\nB,5,6\nB,6,6":      `line 5: "Q"`,
		"PK\x03\x04\x00\x00":              "not text",
		strings.Repeat("1,", 1<<16) + "1": "limit",
	} {
		if found, err := sets(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, %v; want %q", text, found, err, want)
		}
	}
}

func TestSizeIsRefusedBeforeItIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.csv")
	if err := errors.Join(os.WriteFile(path, []byte(plain), 0o666), os.Truncate(path, limit.TableBytes+1)); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := table.ReadFile(path)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "limit") || taken > 1<<20 {
		t.Errorf("got %v after taking %d bytes", err, taken)
	}
}

func TestNamesAreWrittenAsUTF8(t *testing.T) {
	var file bytes.Buffer
	w := table.NewWriter(&file)
	w.Row("M\xe4rz/é.png")
	if err := w.Flush(); err != nil || file.String() != "März/é.png\n" {
		t.Errorf("got %q, %v", file.String(), err)
	}
}

func TestSpacesPartCellsAndNotThousands(t *testing.T) {
	for _, text := range []string{"395,8 335,5 228,1", "My data\n395.8 335.5 228.1"} {
		if found, err := sets(text); err != nil || !slices.Equal(found[0].Data, []float64{395.8, 335.5, 228.1}) {
			t.Errorf("%q: got %v, %v", text, found, err)
		}
	}
}

func TestThreeDecimalsAreNotThousands(t *testing.T) {
	for _, text := range []string{"1.250,2\n3,4.500", "1,250;2\n3;4,500", "1,250\t2,000\n3,000\t4,500"} {
		if found, err := sets(text); err != nil || !slices.Equal(found[0].Data, []float64{1.25, 2, 3, 4.5}) {
			t.Errorf("%q: got %v, %v", text, found, err)
		}
	}
}

func TestNoRowOfLabelsIsLost(t *testing.T) {
	for _, text := range []string{
		"name,label\na.png,control\nb.png,10\nc.png,20\n",
		"a.png,A\nb.png,1\nc.png,B\n",
		"Exported today\nName,my study\n\nname,label\n#0,max\n#1,min\n#2,total\n",
		"big cat\nsmall dog\nbig cat\n",
		"name,status,m00,m01\na.png,blank,,\nb.png,ok,1,0\nc.png,ok,1,0\n",
	} {
		if read, err := table.Read(strings.NewReader(text), "name", "label"); err != nil || len(read.Rows) != 3 {
			t.Errorf("%q: got %v, %v", text, read, err)
		}
	}
}

func TestEmptyRowsPartSetsUnlessStray(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	arc := func(n int, from, to, size float64) (rows []string) {
		for i := range n {
			y, x := math.Sincos(from + (to-from)*float64(i)/float64(n))
			rows = append(rows, fmt.Sprintf("%.4f %.4f\n", 2*size*x, size*y))
		}
		return rows
	}
	cloud := func(n int) (rows []string) {
		for range n {
			rows = append(rows, fmt.Sprintf("%.4f %.4f\n", random.Float64(), random.Float64()))
		}
		return rows
	}
	whole, marks := arc(120, 0, 2*math.Pi, 1), cloud(9)
	for name, c := range map[string]struct {
		blocks [][]string
		want   int
	}{
		"an outline in halves":        {[][]string{whole[:60], whole[60:]}, 1},
		"an outline in tens":          {slices.Collect(slices.Chunk(whole, 10)), 1},
		"a cloud in halves":           {[][]string{cloud(15), cloud(15)}, 1},
		"a cloud with three gaps":     {[][]string{cloud(7), cloud(40), cloud(12), cloud(20)}, 1},
		"two outlines that touch":     {[][]string{whole, arc(77, 0, 2*math.Pi, 1.01)}, 2},
		"open curves":                 {[][]string{arc(30, 0, 2, 1), arc(44, 0, 2, 1.2)}, 2},
		"two sets of landmarks":       {[][]string{marks, marks}, 2},
		"clouds of one size":          {[][]string{cloud(20), cloud(20), cloud(20)}, 3},
		"many clouds of like size":    {[][]string{cloud(20), cloud(25), cloud(31), cloud(18), cloud(22)}, 5},
		"clouds with titles":          {[][]string{cloud(20), append([]string{"Cell 2\n"}, cloud(9)...)}, 2},
		"merged cells":                {[][]string{{"Specimen ID,x,y\nA,0,0\n,0,1\n,1,1\nB,5,5\n,5,6\n,6,6\n"}}, 2},
		"a column that names the set": {[][]string{{"item x y\n1 0 0\n1 0 1\n1 1 1\n2 5 5\n2 5 6\n2 6 6\n"}}, 2},
	} {
		var text strings.Builder
		for _, block := range c.blocks {
			text.WriteString(strings.Join(block, "") + "\n")
		}
		if found, err := sets(text.String()); err != nil || len(found) != c.want {
			t.Errorf("%s: got %d sets, %v; want %d", name, len(found), err, c.want)
		}
	}
}

func TestWrittenCellsReadBack(t *testing.T) {
	name := rapid.StringMatching(`['=+@# -]{0,3}[a-z0-9",;|\t\n<é表 .]{0,12}[a-z0-9]`)
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(name, 1, 6).Draw(t, "names")
		values := rapid.SliceOfN(rapid.Float64(), len(names), len(names)).Draw(t, "values")
		var file bytes.Buffer
		w := table.NewWriter(&file, "name", "value", "missing", "row")
		for r := range names {
			w.Row(names[r], values[r], math.NaN(), r)
		}
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		text := file.String()
		read, err := table.Read(&file, "name", "value")
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		numbers, err := read.Numbers(read.Column("Value"))
		if err != nil || !slices.Equal(numbers, values) || !slices.Equal(read.Text(0), names) {
			t.Fatalf("%q: got %q, %v, %v", text, read.Text(0), numbers, err)
		}
		for _, row := range read.Rows {
			if strings.ContainsAny(row[0][:1], "=@") {
				t.Fatalf("%q would run as a formula", row[0])
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, text := range savedForms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := sets(text)
		for _, set := range found {
			if set.Len() == 0 || slices.ContainsFunc(set.Data, func(v float64) bool { return math.IsNaN(v - v) }) {
				t.Fatalf("got the set %v", set)
			}
		}
	})
}
