package main

import (
	"context"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// movie shows a frame of a dim, shaking movie, and its mean before and after alignment.
func movie(ctx context.Context) (image.Image, error) {
	const side, dark = height, 100 // a film adds a camera's offset
	scene := neurons(2 * side)
	film := synth.Film{Frames: 100, Side: side, Shift: 7, Turn: 4, Photons: 6, Scene: func(int) *raster.Plane { return scene }}
	frames, _ := film.Shoot()
	result, err := align.Align(ctx, item.Images(synth.Images(raster.Uint8, frames)...), align.Options{}, nil)
	if err != nil {
		return nil, err
	}
	white := slices.Max(slices.DeleteFunc(slices.Clone(result.MeanAfter[0].Pix), func(v float32) bool { return math.IsNaN(float64(v)) }))
	page := greyPage()
	for k, plane := range []*raster.Plane{frames[len(frames)/2], result.MeanBefore[0], result.MeanAfter[0]} {
		cell := image.NewGray(image.Rect(0, 0, side, side))
		for i, v := range plane.Pix {
			if v > dark {
				cell.Pix[i] = uint8(255 * min((v-dark)/(white-dark), 1))
			}
		}
		place(page, cell, k*side, 0, side, 0)
	}
	for y := range height {
		for _, x := range []int{side - 1, side, 2*side - 1, 2 * side} {
			page.Pix[y*width+x] = 255
		}
	}
	return coarsened(page), nil
}

// neurons returns a field of bright cell bodies with dark nuclei and wandering branches.
func neurons(side int) *raster.Plane {
	random := rand.New(rand.NewPCG(3, 0))
	scene := raster.NewPlane(side, side)
	// ring draws a circle with a Gaussian profile; of radius 0 it is a spot.
	ring := func(x, y, radius, thickness, light float64) {
		reach := radius + 3*thickness
		for row := max(int(y-reach), 0); row < min(int(y+reach)+1, side); row++ {
			for column := max(int(x-reach), 0); column < min(int(x+reach)+1, side); column++ {
				d := (math.Hypot(float64(column)-x, float64(row)-y) - radius) / thickness
				scene.Pix[row*side+column] = max(scene.Pix[row*side+column], float32(light*math.Exp(-d*d/2)))
			}
		}
	}
	for range 44 {
		x, y, radius := float64(side)*random.Float64(), float64(side)*random.Float64(), 4+2*random.Float64()
		ring(x, y, radius, 2.2, 0.65+0.3*random.Float64())
		for range 4 {
			heading, bend := 2*math.Pi*random.Float64(), 0.0
			px, py := x+radius*math.Cos(heading), y+radius*math.Sin(heading)
			const steps = 160
			for step := range steps {
				left := 1 - float64(step)/steps
				ring(px, py, 0, 0.6+0.6*left*left, 0.15+0.5*left)
				bend = 0.85*bend + 0.015*random.NormFloat64()
				heading += bend
				px, py = px+math.Cos(heading)/2, py+math.Sin(heading)/2
			}
		}
	}
	for i := range scene.Pix {
		scene.Pix[i] += 0.04
	}
	return scene
}
