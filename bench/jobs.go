//go:build unix

package main

import (
	"context"
	"math/rand/v2"
	"strings"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/distance"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/sample"
)

// A job is one piece of work, as the library, the command and a peer each do it. Python does what the command does.
type job struct {
	name      string
	size      string // a format for n
	usual     int
	prepare   func(n int) // writes the input into the working folder
	setup     string      // a command that makes more of it
	command   string      // in which $N is n, and only options follow -o
	pictures  occasion    // when it is also timed without --results-only
	library   loader
	peer      string // a function of peers.py
	quickPeer bool   // it is timed at ten times the size too
	recent    bool   // the first release would take the command line, but do another job
	huge      bool
}

type occasion int

const (
	whenSmall occasion = iota + 1
	always
)

// A loader reads a job's input into memory, and returns the call to time.
type loader func(ctx context.Context, n int) func()

const (
	fitFewPhotos = "fit few.npy -o fitted --bag photo --modes 20"
	fitFewMeshes = "fit few -o fitted --mirror"
	matchPair    = "match a.npy b.npy -o pairs.csv"
)

var (
	turning  = synth.Film{Side: 256, Shift: 10, Turn: 5, Photons: 40}
	drifting = synth.Film{Side: 512, Shift: 20, Photons: 20}
	bending  = filming{side: 256, depth: 1, shift: 4, bend: 1.5}
)

var jobs = []job{
	{name: "match", size: "%d points", usual: 2000, prepare: writePair, command: matchPair, library: matching, peer: "match"},
	{name: "match ties", size: "%d points", usual: 2000, prepare: writeTies, command: matchPair, library: matching, peer: "lap"},
	{name: "match clusters", size: "%d points", usual: 2000, prepare: writeClusters, command: matchPair, library: matching, peer: "match"},
	{name: "sinkhorn", size: "%d points", usual: 500, prepare: writePair, library: softMatching, peer: "sinkhorn"},

	{name: "fit mean", size: "%d × 1000 points", usual: 20, prepare: writePixelBags(0, 1000), command: "fit bags.npy -o out --criterion mean --pose none --exact",
		library: fitting("bags.npy", model.Options{Criterion: model.MeanCriterion, Pose: group.None, Exact: true}), peer: "barycentre"},
	{name: "fit digits", size: "%d images", usual: 200, prepare: writeThrees, command: "fit threes.npy -o out", pictures: whenSmall,
		library: fitting("threes.npy", model.Options{})},
	{name: "fit outlines", size: "%d × 400 points", usual: 200, prepare: writeOutlines, command: "fit outlines.npy -o out", pictures: whenSmall,
		library: fitting("outlines.npy", model.Options{})},
	{name: "fit surfaces", size: "%d × 5000 vertices", usual: 20, prepare: writeMeshes, command: "fit meshes -o out --mirror", pictures: whenSmall,
		library: fitting("meshes", model.Options{Mirror: true})},
	{name: "fit surfaces, finer", size: "10 × %d points", usual: 400, prepare: func(int) { writeMeshes(10) }, command: "fit meshes -o out --mirror --points $N",
		library: fittingFinely},
	{name: "fit landmarks", size: "%d × 50 landmarks", usual: 500, prepare: writeLandmarks, command: "fit marks.tps -o out", pictures: whenSmall,
		library: fitting("marks.tps", model.Options{}), recent: true},
	{name: "fit photos", size: "%d × 80²", usual: 40, prepare: writePhotos, command: "fit photos.npy -o out --bag photo --modes 20", pictures: whenSmall,
		library: fitting("photos.npy", model.Options{Kind: model.Photo, Modes: 20})},
	{name: "project photos", size: "%d × 80²", usual: 40, prepare: writePhotos, setup: fitFewPhotos, command: "project fitted photos.npy -o out", pictures: whenSmall,
		library: projecting("photos.npy")},
	{name: "project points", size: "8 × %d points", usual: 400, prepare: writePixelBags(8, 0), setup: "fit bags.npy -o fitted --spatial 2 --criterion mean",
		command: "project fitted bags.npy -o out", library: projecting("bags.npy")},
	{name: "draw", size: "%d × 80²", usual: 100, prepare: func(int) { writePhotos(1) }, setup: fitFewPhotos, command: "draw fitted -o drawn.npy --sample $N", library: drawing},
	{name: "morph", size: "%d frames of 256²", usual: 20, prepare: func(int) { writeMovie(turning)(2) }, command: "morph movie.tif#0 movie.tif#1 -o morph.tif --frames $N",
		library: morphing},
	{name: "transfer", size: "%d × 5000 vertices", usual: 15, prepare: writeMeshes, setup: fitFewMeshes,
		command: "transfer fitted first.ply meshes -o marks.npy --from first.ply --landmarks marks.csv", library: transferring},
	{name: "track", size: "%d × 80²", usual: 50, prepare: writePhotos, setup: fitFewPhotos, command: "track fitted photos.npy -o out", pictures: whenSmall, library: tracking},

	{name: "distance", size: "%d × 1000 points", usual: 5, prepare: writePixelBags(0, 1000), command: "distance bags.npy -o apart.npy",
		library: measuring("bags.npy", distance.Options{}), peer: "distance"},
	{name: "distance, finer", size: "8 × %d points", usual: 400, prepare: writePixelBags(8, 0), command: "distance bags.npy -o apart.npy",
		library: measuring("bags.npy", distance.Options{})},
	{name: "distance, any pose", size: "%d outlines", usual: 20, prepare: writeOutlines, command: "distance outlines.npy -o apart.npy --mirror",
		library: measuring("outlines.npy", distance.Options{Mirror: true})},

	{name: "align rigid", size: "%d × 256²", usual: 100, prepare: writeMovie(turning), command: "align movie.tif -o out --transform rigid", pictures: always,
		library: aligning("movie.tif", "", align.Options{Family: group.Rigid}), peer: "rigid", quickPeer: true},
	{name: "align auto", size: "%d × 512²", usual: 40, prepare: writeMovie(drifting), command: "align movie.tif -o out", pictures: always,
		library: aligning("movie.tif", "", align.Options{}), peer: "translation"},
	{name: "align glyphs", size: "%d images", usual: 1000, prepare: writeThrees, command: "align threes.npy -o out --transform affine", pictures: whenSmall,
		library: aligning("threes.npy", "", align.Options{Family: group.Affine}), peer: "glyphs"},
	{name: "align homography", size: "%d × 256²", usual: 50, prepare: writeViews(filming{side: 256, depth: 1, shift: 6, turn: 0.04, tilt: 0.02}),
		command: "align movie.npy -o out --transform homography", pictures: whenSmall,
		library: aligning("movie.npy", "", align.Options{Family: group.Homography}), peer: "homography"},
	{name: "align volumes", size: "%d × 96² × 48", usual: 5, prepare: writeViews(filming{side: 96, depth: 48, shift: 4, turn: 0.05}),
		command: "align movie.npy -o out --axes TZYX", pictures: whenSmall, library: aligning("movie.npy", "TZYX", align.Options{}), peer: "volumes"},
	{name: "align warp", size: "%d × 256²", usual: 20, prepare: writeViews(bending), command: "align movie.npy -o out --warp", pictures: whenSmall,
		library: aligning("movie.npy", "", align.Options{Warp: true}), peer: "flow"},
	{name: "align atlas", size: "%d × 48² × 32", usual: 4, prepare: writeViews(filming{side: 48, depth: 32, shift: 2, turn: 0.08, bend: 1.5}),
		command: "align movie.npy -o out --axes TZYX --warp", pictures: whenSmall, library: aligning("movie.npy", "TZYX", align.Options{Warp: true})},
	{name: "apply warps", size: "%d × 256²", usual: 10, prepare: writeViews(bending), setup: "align movie.npy -o warped --warp",
		command: "apply warped/transforms.csv movie.npy -o moved.npy", recent: true},
	{name: "apply", size: "%d × 256²", usual: 100, prepare: writeMovie(turning), command: "apply transforms.csv movie.tif -o moved.tif", library: applying,
		peer: "apply", quickPeer: true},
	{name: "apply to a table", size: "%d points", usual: 50_000, prepare: writeSpots, command: "apply transforms.csv spots.csv -o moved.csv"},
	{name: "density", size: "%d transforms", usual: 1000, prepare: writeStrains, command: "density transforms.csv -o density.csv", library: estimating},

	{name: "classify", size: "%d images", usual: 1000, prepare: writeDigits, command: "classify digits.npy -o labels.csv --examples sample/examples",
		library: labelling(false)},
	{name: "classify together", size: "%d images", usual: 700, prepare: writeDigits, command: "classify digits.npy -o labels.csv --examples sample/examples --together",
		library: labelling(true)},
	{name: "discover", size: "%d images", usual: 500, prepare: writeDigits, command: "discover digits.npy -o out --classes 10", pictures: whenSmall, library: discovering},

	{name: "align a long movie", size: "%d × 512²", usual: 2000, prepare: writeViews(filming{side: 512, depth: 1, shift: 12, turn: 0.02}),
		command: "align movie.npy -o out", pictures: always, huge: true},
	{name: "align large volumes", size: "%d × 256³", usual: 20, prepare: writeViews(filming{side: 256, depth: 256, shift: 8, turn: 0.05}),
		command: "align movie.npy -o out --axes TZYX", pictures: always, huge: true},
	{name: "warp a long movie", size: "%d × 512²", usual: 2000, prepare: writeViews(filming{side: 512, depth: 1, shift: 4, bend: 1.5}),
		command: "align movie.npy -o out --warp", huge: true},
	{name: "warp large volumes", size: "%d × 256³", usual: 20, prepare: writeViews(filming{side: 256, depth: 256, shift: 4, turn: 0.03, bend: 1.5}),
		command: "align movie.npy -o out --axes TZYX --warp", pictures: always, huge: true},
	{name: "discover among many", size: "%d images", usual: 70_000, prepare: writeDigits, command: "discover digits.npy -o out --classes 10", huge: true},
	{name: "density of many", size: "%d transforms", usual: 100_000, prepare: writeStrains, command: "density transforms.csv -o density.csv", recent: true, huge: true},
}

func matching(ctx context.Context, _ int) func() {
	a, b := read("a.npy")[0].Points, read("b.npy")[0].Points
	return func() { must(assign.Match(ctx, a.Data, b.Data, a.Dim)) }
}

// softMatching has the epsilon and the tolerance of peers.py.
func softMatching(ctx context.Context, _ int) func() {
	a, b := read("a.npy")[0].Points, read("b.npy")[0].Points
	return func() {
		must(new(assign.Sinkhorn).Solve(ctx, a.Data, b.Data, a.Dim, assign.SinkhornOptions{Epsilon: 0.01, Tolerance: 1e-3}))
	}
}

func fitting(path string, o model.Options) loader {
	return func(ctx context.Context, _ int) func() {
		items := read(path)
		return func() { must(model.Fit(ctx, items, o)) }
	}
}

func fittingFinely(ctx context.Context, n int) func() {
	return fitting("meshes", model.Options{Mirror: true, Points: n})(ctx, n)
}

func projecting(path string) loader {
	return func(ctx context.Context, _ int) func() {
		m, items := readModel(), read(path)
		return func() { must(m.ProjectAll(ctx, items, nil)) }
	}
}

// realise makes every item of a collection that makes them on demand.
func realise(items item.Collection) { parallel.Each(items.Len(), func(i int) { must(items.Item(i)) }) }

func drawing(_ context.Context, n int) func() {
	m, scores, random := readModel(), make([][]float64, n), rand.New(rand.NewPCG(0, 0))
	for i := range scores {
		scores[i] = m.Sample(random)
	}
	return func() { realise(m.Drawings(scores)) }
}

func morphing(ctx context.Context, n int) func() {
	ends := read("movie.tif")
	return func() { realise(must(model.Morph(ctx, ends[0], ends[1], model.MorphOptions{Frames: n}))) }
}

func transferring(ctx context.Context, _ int) func() {
	m, items, marks := readModel(), read("meshes"), read("marks.csv")[0].Points
	return func() { must(m.Transfer(ctx, items, 0, marks, nil)) }
}

func tracking(ctx context.Context, _ int) func() {
	m, frames := readModel(), read("photos.npy")
	return func() { must(m.Track(ctx, frames, nil)) }
}

func measuring(path string, o distance.Options) loader {
	return func(ctx context.Context, _ int) func() {
		items := read(path)
		return func() { must(distance.Matrix(ctx, items, o, nil)) }
	}
}

func aligning(path, axes string, o align.Options) loader {
	o.SkipMeans = true
	return func(ctx context.Context, _ int) func() {
		items := readAs(path, format.Options{Axes: axes})
		return func() { must(align.Align(ctx, items, o, nil)) }
	}
}

func discovering(ctx context.Context, _ int) func() {
	items := read("digits.npy")
	return func() { must(classify.Discover(ctx, items, classify.DiscoverOptions{Groups: 10}, nil)) }
}

func applying(ctx context.Context, _ int) func() {
	items, table := read("movie.tif"), must(transforms.Read("transforms.csv"))
	return func() { realise(must(align.Apply(ctx, items, table.Transforms, align.ApplyOptions{}))) }
}

func estimating(ctx context.Context, _ int) func() {
	table := must(transforms.Read("transforms.csv"))
	return func() { must(must(density.Fit(ctx, table.Transforms, density.Options{}, nil)).LeaveOneOut(ctx, nil)) }
}

func labelling(together bool) loader {
	return func(ctx context.Context, _ int) func() {
		items, examples := read("digits.npy"), sample.Examples()
		return func() {
			c := must(classify.New(ctx, examples, strings.Split("0123456789", ""), classify.Options{}))
			if together {
				must(c.LabelTogether(ctx, items, nil))
			} else {
				must(c.Label(ctx, items, nil))
			}
		}
	}
}
