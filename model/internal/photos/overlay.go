package photos

import (
	"math"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// Overlay returns a frame in 8-bit colour with the object's outline drawn on it: green
// where it was followed, and amber where it was found. A frame without it gets a red border.
func Overlay(m *core.Model, frame *raster.Image, t Tracked) *raster.Image {
	black, white := float32(m.Canvas.Background), float32(m.Canvas.Foreground)
	if frame.Type == raster.Uint8 {
		black, white = 0, math.MaxUint8
	} else if frame.Type != m.Canvas.Type {
		black, white = frame.Gray().Range()
	}
	planes := make([]*raster.Plane, 3)
	for c := range planes {
		if planes[c] = frame.Channel(0); frame.RGB && c > 0 {
			planes[c] = frame.Channel(c)
		}
		pictures.MapPlane(planes[c], func(v float32) float32 { return (v - black) / (white - black) * math.MaxUint8 })
	}
	right, bottom := float64(frame.W-1), float64(frame.H-1)
	corners, colour := t.Outline.Data, [3]float32{40, 220, 90}
	if t.Status != item.OK {
		corners, colour = []float64{0, 0, right, 0, right, bottom, 0, bottom}, [3]float32{230, 40, 40}
	} else if t.Found {
		colour = [3]float32{255, 180, 0}
	}
	for i := 0; i < len(corners); i += 2 {
		next := (i + 2) % len(corners)
		stroke(planes, corners[i], corners[i+1], corners[next], corners[next+1], max(1, min(right, bottom)/250), colour)
	}
	return raster.FromPlanes(raster.Uint8, planes...)
}

// stroke draws a smooth line that reaches the given distance to each side.
func stroke(planes []*raster.Plane, x0, y0, x1, y1, reach float64, colour [3]float32) {
	w, h, dx, dy := planes[0].W, planes[0].H, x1-x0, y1-y0
	for y := int(max(min(y0, y1)-reach, 0)); y <= int(min(max(y0, y1)+reach+1, float64(h-1))); y++ {
		for x := int(max(min(x0, x1)-reach, 0)); x <= int(min(max(x0, x1)+reach+1, float64(w-1))); x++ {
			px, py := float64(x)-x0, float64(y)-y0
			along := min(max((px*dx+py*dy)/(dx*dx+dy*dy+1e-9), 0), 1)
			if ink := float32(min(reach+0.3-math.Hypot(px-along*dx, py-along*dy), 1)); ink > 0 {
				for c, plane := range planes {
					plane.Pix[y*w+x] += ink * (colour[c] - plane.Pix[y*w+x])
				}
			}
		}
	}
}
