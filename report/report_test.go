package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// movie is one frame many times over, and counts how often it is read.
type movie struct {
	frame  *raster.Image
	length int
	reads  atomic.Int64
	err    error
}

func newMovie(length, side int) *movie {
	plane := raster.NewPlane(side, side)
	for i := range plane.Pix {
		plane.Pix[i] = float32(i % side * (i / side) % 251)
	}
	return &movie{frame: raster.FromPlanes(raster.Uint16, plane), length: length}
}

func (m *movie) Len() int          { return m.length }
func (m *movie) Name(i int) string { return fmt.Sprint("movie.tif#", i) }
func (m *movie) Item(int) (item.Item, error) {
	m.reads.Add(1)
	return item.Item{Image: m.frame}, m.err
}

func (m *movie) still() *align.Result {
	placed := align.Placement{Status: item.OK, Transform: group.Identity(), Score: 1, LogDensity: math.NaN()}
	return &align.Result{Family: group.Rigid, Width: m.frame.W, Height: m.frame.H, Items: slices.Repeat([]align.Placement{placed}, m.length)}
}

func TestCostIsBounded(t *testing.T) {
	for _, c := range []struct{ length, side, reads, megabytes int }{
		{length: 100_000, side: 16, reads: 1100, megabytes: 8},
		{length: 1024, side: 1024, reads: 100, megabytes: 12}, // 2 GiB
	} {
		items := newMovie(c.length, c.side)
		var page bytes.Buffer
		if err := Align(t.Context(), &page, items, items.still(), Options{}); err != nil {
			t.Fatal(err)
		}
		if reads := int(items.reads.Load()); reads > c.reads || page.Len() > c.megabytes<<20 {
			t.Errorf("%d frames of side %d: %d reads and %d bytes", c.length, c.side, reads, page.Len())
		}
	}
}

func TestSameResultSamePage(t *testing.T) {
	items := newMovie(60, 16)
	var first, second strings.Builder
	if err := errors.Join(Align(t.Context(), &first, items, items.still(), Options{}), Align(t.Context(), &second, items, items.still(), Options{})); err != nil {
		t.Fatal(err)
	}
	if first.String() != second.String() {
		t.Error("two pages of one result differ")
	}
}

func TestErrors(t *testing.T) {
	items, broken := newMovie(3, 8), newMovie(3, 8)
	broken.err = errors.New("movie.tif is cut off")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, err := range map[string]error{
		"the result has 2 items": Align(t.Context(), io.Discard, items, newMovie(2, 8).still(), Options{}),
		`"dose" has 1 values`:    Align(t.Context(), io.Discard, items, items.still(), Options{Groups: []Group{{"dose", []string{"low"}}}}),
		"cut off":                Align(t.Context(), io.Discard, broken, items.still(), Options{}),
		"canceled":               Align(cancelled, io.Discard, items, items.still(), Options{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDecomposeUndoesComposition(t *testing.T) {
	strain := group.Planar(math.Sqrt(1+0.03*0.03+0.04*0.04)+0.03, 0.04, 0, 0.04, math.Sqrt(1+0.03*0.03+0.04*0.04)-0.03, 0)
	pose := group.Shift(5, -2).Mul(group.Rotation(2.5).Mul(group.Scale(1.2, 2)).Mul(strain).About(30, 20))
	got := decompose(pose, 30, 20)
	for k, want := range [6]float64{5, -2, 2.5 * 180 / math.Pi, 1.2, 3, 4} {
		if math.Abs(got[k]-want) > 1e-9 {
			t.Errorf("%s is %v, want %v", planarParameters[k].label, got[k], want)
		}
	}
}

// A shrunken picture must show the aligned item where the full one would.
func TestSeenFromKeepsPlaces(t *testing.T) {
	ramp := raster.NewPlane(300, 200)
	for i := range ramp.Pix {
		ramp.Pix[i] = float32(i%300 + 2*(i/300))
	}
	pose := group.Shift(12, 7).Mul(resizing(75, 50, 300, 200))
	seen := pictureOf(raster.FromPlanes(raster.Float32, ramp), 0, 150).seenFrom(pose, 75, 50).planes[0]
	x, y := pose.ApplyXY(20, 30)
	if got := float64(seen.At(20, 30)); math.Abs(got-(x+2*y)) > 0.01 || !math.IsNaN(float64(seen.At(74, 49))) {
		t.Errorf("got %v and %v in the corner, want %v and NaN", got, seen.At(74, 49), x+2*y)
	}
}

func TestGroupColumn(t *testing.T) {
	if c := groupColumn(Group{Values: []string{"10", "2", "", "2"}}); !slices.Equal(c.Levels, []string{"2", "10"}) || c.Values[0] != 1 || !math.IsNaN(float64(c.Values[2])) {
		t.Errorf("whole numbers should be classes in natural order: %v", c)
	}
	if c := groupColumn(Group{Values: []string{"1.5", "", "-2"}}); c.Levels != nil || c.Values[0] != 1.5 || c.Values[2] != -2 {
		t.Errorf("fractions should be a measurement: %v", c)
	}
}

func TestCutCommonPlace(t *testing.T) {
	names := []string{"data/s1/1.pgm", "data/s10/1.pgm", "data/s1/2.pgm"}
	if folder := cutCommonPlace(names); folder != "data/" || names[1] != "s10/1.pgm" {
		t.Errorf("got %q and %q", folder, names)
	}
	names = []string{"data/a.tif#0", "data/a.tif#1"}
	if file := cutCommonPlace(names); file != "data/a.tif" || names[1] != "#1" {
		t.Errorf("got %q and %q", file, names)
	}
}

func BenchmarkAlign(b *testing.B) {
	for _, size := range [][2]int{{1000, 28}, {100, 256}, {1024, 1024}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			items := newMovie(size[0], size[1])
			for b.Loop() {
				if err := Align(b.Context(), io.Discard, items, items.still(), Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestEveryFlaggedFrameHasAPicture(t *testing.T) {
	items := newMovie(900, 300)
	result := items.still()
	for i := 0; i < 900; i += 2 {
		result.Items[i].Status = item.NoMatch
	}
	page := readBack(t, func(w io.Writer) error { return Align(t.Context(), w, items, result, Options{}) })
	for i := range page.Flags {
		if page.Thumbnails[i] == nil {
			t.Fatalf("frame %d has none", i)
		}
	}
	if len(page.Flags) != 450 {
		t.Errorf("%d frames are flagged", len(page.Flags))
	}
}

func TestDescribeInput(t *testing.T) {
	for want, names := range map[string][]string{
		"data/a.tif":       {"data/a.tif#0", "data/a.tif#1"},
		"../scans":         {"../scans/left/1.ply", "../scans/right/1.ply"},
		"left, right":      {"left/1.ply", "left/2.ply", "right/1.ply"},
		"a.tif, b.tif":     {"a.tif#0", "a.tif#1", "b.tif#0"},
		"a.png and 3 more": {"./a.png", "./b.png", "./c.png", "./d.png"},
		"":                 {"#0", "#1"},
	} {
		if got := describeInput(cutCommonPlace(names), names); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAlignSaysWhatItFound(t *testing.T) {
	items := newMovie(5, 32)
	result := items.still()
	result.Camera, result.LineOffset, result.FamilyReason = &align.Camera{Pattern: items.frame.Gray(), Hidden: 0.25}, 1.5, "The items turn."
	for i := range result.Items {
		result.Items[i].LocalMotion = 0.8
	}
	result.Items[3].Status = item.Ambiguous
	page := readBack(t, func(w io.Writer) error { return Align(t.Context(), w, items, result, Options{}) })
	for _, want := range []string{"check: 1 item that several poses fit", "hides 25% of the frame", "even ones by 1.5 px", "rigid. The items turn.", "by about 0.8 px"} {
		page.says(t, want)
	}

	p := alignPage{result: result}
	result.History, result.Stages = []float64{1, 5, 9}, []string{"coarse", "finer", "finest"}
	if charts := p.convergence(); charts != nil {
		t.Errorf("rounds that do not compare were joined: %+v", charts)
	}
}
