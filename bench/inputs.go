//go:build unix

package main

import (
	"bytes"
	"cmp"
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

func write(path string, items item.Collection) { must(format.Write(path, items)) }

// read returns all the items at a path, in memory.
func read(path string) item.List { return readAs(path, format.Options{}) }

func readAs(path string, o format.Options) (items item.List) {
	files := must(format.Open([]string{path}, o))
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

// writeTies writes a grid, and points drawn from it with repeats.
func writeTies(n int) {
	random, rows := rand.New(rand.NewPCG(1, 1)), int(0.9*math.Sqrt(float64(n)))
	a, b := bag.Bag{Dim: 2}, bag.Bag{Dim: 2}
	for _, i := range random.Perm(n) {
		j := random.IntN(n)
		a.Data, b.Data = append(a.Data, float64(i/rows), float64(i%rows)), append(b.Data, float64(j/rows), float64(j%rows))
	}
	write("a.npy", item.Bags(a))
	write("b.npy", item.Bags(b))
}

// writeClusters writes two sets, each of five blobs that lie some 70 deviations apart.
func writeClusters(n int) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"a.npy", "b.npy"} {
		centres, points := make([]float64, 15), bag.Bag{Dim: 3}
		for k := range centres {
			centres[k] = 30 * random.NormFloat64()
		}
		for range n {
			for _, c := range centres[3*random.IntN(5):][:3] {
				points.Data = append(points.Data, c+random.NormFloat64())
			}
		}
		write(name, item.Bags(points))
	}
}

// writePixelBags returns a writer of sets of (x, y, intensity) from different views of one scene. Its n is whichever number is 0.
func writePixelBags(count, points int) func(n int) {
	return func(n int) {
		frames, _ := synth.Film{Frames: cmp.Or(count, n), Side: 96, Shift: 8, Turn: 10, Photons: 100}.Shoot()
		random, bags := rand.New(rand.NewPCG(1, 1)), make([]bag.Bag, len(frames))
		for i, frame := range frames {
			bags[i].Dim = 3
			for _, at := range random.Perm(len(frame.Pix))[:cmp.Or(points, n)] {
				bags[i].Data = append(bags[i].Data, float64(at%frame.W), float64(at/frame.W), float64(frame.Pix[at]))
			}
		}
		write("bags.npy", item.Bags(bags...))
	}
}

// writeLandmarks writes 50 landmarks in space on specimens that vary a little, each in any pose.
func writeLandmarks(n int) {
	var file bytes.Buffer
	random, mean := rand.New(rand.NewPCG(1, 1)), synth.Saddle(50)
	for i := range n {
		pose, stretch := synth.AnyPose(random, false), 1+0.1*random.NormFloat64()
		file.WriteString("LM3=50\n")
		for p := range slices.Chunk(mean.Data, 3) {
			q := pose.Apply([3]float64{stretch * p[0], p[1], p[2] + 0.02*random.NormFloat64()})
			fmt.Fprintf(&file, "%.5f %.5f %.5f\n", q[0], q[1], q[2])
		}
		fmt.Fprintf(&file, "ID=s%d\n", i)
	}
	check(os.WriteFile("marks.tps", file.Bytes(), 0o666))
}

// writeSpots writes a table of localisations in 100 frames, and the frames' transforms.
func writeSpots(n int) {
	writeStrains(100)
	random, table := rand.New(rand.NewPCG(1, 1)), bytes.NewBufferString("frame,x,y,photons,sigma\n")
	for i := range n {
		fmt.Fprintf(table, "%d,%.3f,%.3f,%.1f,%.3f\n", i*100/n, 512*random.Float64(), 512*random.Float64(), 900*random.ExpFloat64(), 1+random.Float64())
	}
	check(os.WriteFile("spots.csv", table.Bytes(), 0o666))
}

func writeThrees(n int) { write("threes.npy", synth.Wobbled(sample.Threes(), n)) }

func writeDigits(n int) {
	digits, _ := sample.Digits()
	write("digits.npy", synth.Wobbled(digits, n))
	check(os.CopyFS("sample", sample.Files()))
}

func writeMeshes(n int) {
	meshes, marks := synth.SomeHills(max(n, 10), 65)
	write("meshes", meshes[:n])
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
