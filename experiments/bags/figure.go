package main

import (
	"image"
	"image/png"
	"io"
	"math"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/congeal/congeal/format/picture"
	"github.com/congeal/congeal/raster"
)

const cellHeight, labelWidth, gap, mostColumns = 140, 130, 4, 8

// A row of a figure is pictures of one size under a label.
type row struct {
	label string
	cells []*raster.Image
}

// figure writes the rows. Of a long row it takes cells evenly.
func (l lab) figure(name string, rows []row) error {
	first := rows[0].cells
	columns, width := min(len(first), mostColumns), cellHeight*first[0].W/first[0].H
	page := image.NewGray(image.Rect(0, 0, labelWidth+columns*(width+gap), gap+len(rows)*(cellHeight+gap)))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	for r, row := range rows {
		top := gap + r*(cellHeight+gap)
		(&font.Drawer{Dst: page, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(gap, top+cellHeight/2)}).DrawString(row.label)
		for c := range columns {
			cell, left := picture.Standard(row.cells[c*len(row.cells)/columns]), labelWidth+c*(width+gap)
			draw.CatmullRom.Scale(page, image.Rect(left, top, left+width, top+cellHeight), cell, cell.Bounds(), draw.Src, nil)
		}
	}
	return l.out.Write(name, func(w io.Writer) error { return png.Encode(w, page) })
}

// clouds draws each list of x, y, x, y, ... within a square of the given side, as dots.
func clouds(lists [][]float64, side int) (images []*raster.Image) {
	const radius = 2.2
	zoom := cellHeight / float64(side)
	for _, list := range lists {
		plane := raster.NewPlane(cellHeight, cellHeight)
		for i := range plane.Pix {
			nearest := math.Inf(1)
			for p := range slices.Chunk(list, 2) {
				dx, dy := float64(i%cellHeight)-zoom*(p[0]+0.5), float64(i/cellHeight)-zoom*(p[1]+0.5)
				nearest = min(nearest, dx*dx+dy*dy)
			}
			plane.Pix[i] = float32(20 + 225*min(max(math.Sqrt(nearest)-radius+0.5, 0), 1))
		}
		images = append(images, raster.FromPlanes(raster.Uint8, plane))
	}
	return images
}

// pictures turns rows of grey values into images like the given one.
func pictures(rows [][]float64, like raster.Layout) (images []*raster.Image) {
	for _, values := range rows {
		plane := raster.NewPlane(like.W, like.H)
		for i, v := range values {
			plane.Pix[i] = float32(v)
		}
		images = append(images, raster.FromPlanes(like.Type, plane))
	}
	return images
}
