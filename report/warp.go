package report

import (
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"strings"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// How a warp is drawn.
const (
	gridCells    = 16 // along the longest side
	gridVertices = 48 // on a line that spans it
	warpMapSide  = 96 // of the map of displacement, which is smooth
)

// displacement returns the length of a field's move at a position, in pixels along x.
func displacement(f *warp.Field, p, spacing [3]float64) float64 {
	sum := 0.0
	for d, moved := range f.Apply(p) {
		sum += math.Pow((moved-p[d])*spacing[d]/spacing[0], 2)
	}
	return math.Sqrt(sum)
}

// displacements returns the root mean square and the greatest of a field's displacement, over a lattice of positions.
func displacements(f *warp.Field, frame raster.Geometry) (typical, greatest float64) {
	if f == nil {
		return 0, 0
	}
	steps, spacing := [3]int{12, 12, 1}, spacingOf(frame)
	if frame.D > 1 {
		steps = [3]int{8, 8, 8}
	}
	count := steps[0] * steps[1] * steps[2]
	for k := range count {
		var p [3]float64
		for d, step := range [3]int{k % steps[0], k / steps[0] % steps[1], k / (steps[0] * steps[1])} {
			p[d] = (float64(step) + 0.5) / float64(steps[d]) * float64(f.Size[d]-1)
		}
		length := displacement(f, p, spacing)
		typical, greatest = typical+length*length/float64(count), max(greatest, length)
	}
	return math.Sqrt(typical), greatest
}

// tabulateWarps adds a column for the size of each item's warp, if there are warps, and returns its chart.
func (p *alignPage) tabulateWarps(ctx context.Context) ([]chart, error) {
	if p.result.Warps == nil {
		return nil, nil
	}
	sizes, greatest := p.addNumbers("warp", "Root mean square of the local displacement, in pixels"), make([]float32, len(p.Names))
	err := parallel.For(ctx, len(sizes), func(i int) error {
		if greatest[i] = float32(math.NaN()); !p.posed(i) {
			return nil
		}
		f, err := p.result.Warps(i)
		typical, most := displacements(f, p.frame)
		sizes[i], greatest[i] = float32(typical), float32(most)
		return err
	})
	if most := quantiles(greatest, 0.9)[0]; most > 0 {
		p.greatestWarp = most
	}
	return []chart{itemChart("Warp", "Root mean square of the local displacement, in pixels.", "line", "warp")}, err
}

// A warpDrawing draws the warps of one alignment, all on one scale.
type warpDrawing struct {
	frame        raster.Geometry
	greatest     float64 // displacement, in pixels, at the top of the map's scale
	exaggeration float64 // of the grid
}

// newWarpDrawing exaggerates by a round factor, so that the greatest displacement comes to at most a cell of the grid.
func newWarpDrawing(frame raster.Geometry, greatest float64) warpDrawing {
	d := warpDrawing{frame: frame, greatest: max(greatest, 0.1), exaggeration: 1}
	for _, factor := range []float64{2, 3, 5, 10, 20} {
		if factor*d.greatest <= float64(max(frame.W, frame.H))/gridCells {
			d.exaggeration = factor
		}
	}
	return d
}

// stage returns the film's titles and legend, for frames made by figures.
func (d warpDrawing) stage(items []int) stage {
	s := stage{Title: "Warp", Note: "Where a square grid in the common frame lies in the item, the matrix left aside.",
		Items: items, Captions: []string{"Grid", "Displacement"}, Scale: &scale{Label: "Displacement", Low: "0", High: rounded(d.greatest) + " px or more"}}
	if d.exaggeration > 1 {
		s.Captions[0] = fmt.Sprintf("Grid, exaggerated %g times", d.exaggeration)
	}
	return s
}

// figures returns a field as a bent grid, and as a map of how far it moves each place of a picture in the common frame.
func (d warpDrawing) figures(f *warp.Field, aligned picture) []figure {
	if f == nil {
		f = warp.NewField(warp.NewLattice([3]int{d.frame.W, d.frame.H, max(d.frame.D, 1)}, [3]float64{1e9, 1e9, 1e9}))
	}
	spacing, small := spacingOf(d.frame), aligned.shrunk(thumbnailSide)
	heat := newLayout(d.frame, warpMapSide).plane(func(p [3]float64) float32 { return float32(min(displacement(f, p, spacing)/d.greatest, 1)) })
	heat = heat.Resize(small.planes[0].W, small.planes[0].H)
	for i, v := range heat.Pix {
		if math.IsNaN(float64(v)) {
			heat.Pix[i] = 0
		}
	}
	return []figure{d.grid(f), small.heated(heat)}
}

// grid draws, in each view, the part of the displacement that lies in it.
func (d warpDrawing) grid(f *warp.Field) figure {
	const side = 1000 // so that whole units are fine enough
	l := newLayout(d.frame, side)
	var path strings.Builder
	for _, v := range l.views {
		toPixel := v.toVoxel.Inverse()
		corner, size := [2]float64{float64(v.Min.X), float64(v.Min.Y)}, [2]float64{float64(v.Dx() - 1), float64(v.Dy() - 1)}
		for along := range 2 {
			across := 1 - along
			lines, vertices := max(math.Round(gridCells*size[across]/side), 2), max(math.Round(gridVertices*size[along]/side), 2)
			for line := range int(lines) + 1 {
				command, last := "M", [2]int{}
				for vertex := range int(vertices) + 1 {
					var at [3]float64
					at[along], at[across] = corner[along]+size[along]*float64(vertex)/vertices, corner[across]+size[across]*float64(line)/lines
					to := toPixel.Apply(f.Apply(v.toVoxel.Apply(at)))
					x, y := int(math.Round(at[0]+d.exaggeration*(to[0]-at[0]))), int(math.Round(at[1]+d.exaggeration*(to[1]-at[1])))
					fmt.Fprintf(&path, "%s%d %d", command, x-last[0], y-last[1])
					command, last = "l", [2]int{x, y}
				}
			}
		}
	}
	const margin = side / gridCells / 2
	w, h := l.w+2*margin, l.h+2*margin
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"><rect width="100%%" height="100%%" fill="#f1f0eb"/>`+
		`<path transform="translate(%d %[3]d)" fill="none" stroke="#17689c" stroke-width="3" stroke-linejoin="round" d="%s"/></svg>`, w, h, margin, &path)
	return figure{Picture: "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(svg)), Width: w, Height: h}
}
