//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

func write(path string, items item.List) { must(format.Write(path, items)) }

// read returns all the items at a path, in memory.
func read(path string) (items item.List) {
	files := must(format.Open([]string{path}, format.Options{}))
	defer files.Close()
	for i := range files.Len() {
		items = append(items, must(files.Item(i)))
	}
	return items
}

func readModel() *model.Model { return must(model.Decode(must(os.ReadFile("fitted/model.congeal")))) }

func writePair(n int) {
	write("a.npy", item.Bags(synth.Saddle(n)))
	write("b.npy", item.Bags(synth.Ripple(n)))
}

// writePixelBags writes sets of 1,000 (x, y, intensity) from different views of one scene.
func writePixelBags(n int) {
	frames, _ := synth.Film{Frames: n, Side: 96, Shift: 8, Turn: 10, Photons: 100}.Shoot()
	random, bags := rand.New(rand.NewPCG(1, 1)), make([]bag.Bag, n)
	for i, frame := range frames {
		bags[i].Dim = 3
		for _, at := range random.Perm(len(frame.Pix))[:1000] {
			bags[i].Data = append(bags[i].Data, float64(at%frame.W), float64(at/frame.W), float64(frame.Pix[at]))
		}
	}
	write("bags.npy", item.Bags(bags...))
}

func writeThrees(n int) { write("threes.npy", synth.Wobbled(sample.Threes(), n)) }

func writeDigits(n int) {
	digits, _ := sample.Digits()
	write("digits.npy", synth.Wobbled(digits, n))
	check(os.CopyFS("sample", sample.Files()))
}

func writeMeshes(n int) {
	meshes, marks := synth.SomeHills(n, 65)
	write("meshes", meshes)
	write("few", meshes[:10])
	write("first.ply", meshes[:1])
	write("marks.csv", item.Bags(marks[0]))
}

func writeOutlines(n int) {
	random, outlines := rand.New(rand.NewPCG(1, 1)), make([]bag.Bag, n)
	for i := range outlines {
		outlines[i].Dim = 2
		lobe, arm, turn := 0.3*random.Float64(), random.Float64(), 7*random.Float64()
		for k := range 400 {
			t := 2 * math.Pi * float64(k) / 400
			r := 1 + lobe*math.Cos(3*t) + arm*math.Exp(10*(math.Cos(t-1)-1))
			outlines[i].Data = append(outlines[i].Data, r*math.Cos(t+turn), r*math.Sin(t+turn))
		}
	}
	write("outlines.npy", item.Bags(outlines...))
}

// writePhotos writes strained views of one scene, and 40 of them apart to learn from.
func writePhotos(n int) {
	frames, _ := synth.Film{Frames: max(n, 40), Side: 80, Shift: 2, Turn: 4, Strain: 0.05, Photons: 140}.Shoot()
	photos := item.Images(synth.Images(raster.Uint8, frames)...)
	write("photos.npy", photos[:n])
	write("few.npy", photos[:40])
}

// writeMovie returns a writer of a movie and its true transforms.
func writeMovie(film synth.Film) func(n int) {
	return func(n int) {
		film.Frames = n
		frames, truth := film.Shoot()
		write("movie.tif", item.Images(synth.Images(raster.Uint16, frames)...))
		writeTransforms(truth)
	}
}

func writeStrains(n int) {
	random, all := rand.New(rand.NewPCG(1, 1)), make([]group.Transform, n)
	for i := range all {
		all[i] = synth.Wobble(random)
	}
	writeTransforms(all)
}

func writeTransforms(all []group.Transform) {
	table := transforms.Table{Transforms: all, Status: slices.Repeat([]item.Status{item.OK}, len(all))}
	for i := range all {
		table.Names = append(table.Names, fmt.Sprint("movie.tif#", i))
	}
	file := must(os.Create("transforms.csv"))
	check(transforms.Write(file, table))
	check(file.Close())
}
