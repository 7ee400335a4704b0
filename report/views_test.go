package report

import (
	"encoding/base64"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

func TestOrthogonalViews(t *testing.T) {
	m := raster.NewImage(raster.Layout{W: 40, H: 30, Slices: 10, Type: raster.Float32})
	m.ToWorld = group.Transform{Linear: [3][3]float64{{1}, {1: 1}, {2: 2}}}
	for z := range m.Slices {
		ramp := raster.NewPlane(m.W, m.H)
		for i := range ramp.Pix {
			ramp.Pix[i] = float32(i%m.W + 100*(i/m.W) + 10_000*z)
		}
		m.SetPlane(z, ramp)
	}
	seen := volumeOf(m, 0).seenIn(m.Geometry(), warp.Transform{Matrix: group.Shift(2, -1, 1)}, 60).planes[0]
	if seen.W != 61 || seen.H != 51 {
		t.Fatalf("the picture is %d x %d, want a pixel to a unit of length, and a gap", seen.W, seen.H)
	}
	for _, c := range []struct {
		view    string
		x, y    int
		inVoxel [3]float64
	}{
		{"XY", 3, 4, [3]float64{3, 4, 5}},
		{"ZY", 41 + 6, 4, [3]float64{20, 4, 6.25}},
		{"XZ", 3, 31 + 16, [3]float64{3, 15, 1.25}}, // z runs up
	} {
		want := c.inVoxel[0] + 2 + 100*(c.inVoxel[1]-1) + 10_000*(c.inVoxel[2]+1)
		if got := float64(seen.At(c.x, c.y)); math.Abs(got-want) > 0.1 {
			t.Errorf("%s shows %v, want %v", c.view, got, want)
		}
	}
	if outside := seen.At(39, 4); !math.IsNaN(float64(outside)) {
		t.Errorf("outside the volume is %v", outside)
	}
}

func TestWarpIsDrawnWhereItMovesTheGrid(t *testing.T) {
	frame := raster.Geometry{W: 200, H: 100}
	f := warp.NewField(warp.NewLattice([3]int{200, 100, 1}, [3]float64{50, 50, 1}))
	for k := range f.Len() {
		f.Knots[k], f.Knots[f.Len()+k] = 0.8, -0.6
	}
	typical, greatest := displacements(f, frame)
	d := newWarpDrawing(frame, greatest)
	svg, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(d.grid(f).Picture, "data:image/svg+xml;base64,"))
	must(t, err)
	corner := string(regexp.MustCompile(`d="M-?\d+ -?\d+`).Find(svg))
	if want := fmt.Sprintf(`d="M%.0f %.0f`, 5*0.8*d.exaggeration, 5*-0.6*d.exaggeration); math.Abs(typical-1) > 1e-5 || d.exaggeration != 10 || corner != want {
		t.Errorf("a shift of %v px, exaggerated %v times, starts the grid at %s, want %s", typical, d.exaggeration, corner, want)
	}
}

func TestDecomposeInPhysicalSpace(t *testing.T) {
	grid := raster.Geometry{W: 41, H: 31, D: 11, ToWorld: group.Transform{Linear: [3][3]float64{{0.5}, {1: 0.5}, {2: 3}}}}
	sin, cos := math.Sincos(10 * math.Pi / 180)
	turn := group.Transform{Linear: [3][3]float64{{1}, {0, cos, -sin}, {0, sin, cos}}}.Mul(group.Scale(1.1, 3))
	pose := group.Shift(1, 2, 3).Mul(grid.ToWorld.Inverse().Mul(turn).Mul(grid.ToWorld).About(20, 15, 5))
	got := decomposeSpatial(pose, grid, grid)
	for k, want := range []float64{1, 2, 3, 10, 0, 0, 1.1, 0} {
		if math.Abs(got[k]-want) > 1e-6 {
			t.Errorf("%s is %v, want %v", spatialParameters[k].label, got[k], want)
		}
	}
}
