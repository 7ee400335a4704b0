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
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/sample"
)

// A job is one piece of work, as the library, the command and a peer each do it.
type job struct {
	name     string
	size     string // a format for n
	usual    int
	prepare  func(n int) // writes the input into the working folder
	setup    string      // a command that makes more of it
	command  string      // in which $N is n
	pictures bool        // it writes more without --results-only
	library  loader
	peer     string // a function of peers.py
	slowPeer bool   // it would take minutes or gigabytes at ten times the size
}

// A loader reads a job's input into memory, and returns the call to time.
type loader func(ctx context.Context, n int) func()

const (
	fitFewPhotos = "fit few.npy -o fitted --bag photo --modes 20"
	fitFewMeshes = "fit few -o fitted --mirror"
)

var (
	turning  = synth.Film{Side: 256, Shift: 10, Turn: 5, Photons: 40}
	drifting = synth.Film{Side: 512, Shift: 20, Photons: 20}
)

var jobs = []job{
	{name: "match", size: "%d points", usual: 2000, prepare: writePair, command: "match a.npy b.npy -o pairs.csv", library: matching, peer: "match", slowPeer: true},
	{name: "sinkhorn", size: "%d points", usual: 1000, prepare: writePair, library: softMatching, peer: "sinkhorn", slowPeer: true},
	{name: "fit mean", size: "%d × 1000 points", usual: 20, prepare: writePixelBags, command: "fit bags.npy -o out --criterion mean --pose none --exact", pictures: true,
		library: fitting("bags.npy", model.Options{Criterion: model.MeanCriterion, Pose: group.None, Exact: true}), peer: "barycentre", slowPeer: true},
	{name: "fit digits", size: "%d images", usual: 1000, prepare: writeThrees, command: "fit threes.npy -o out", pictures: true, library: fitting("threes.npy", model.Options{})},
	{name: "fit outlines", size: "%d × 400 points", usual: 500, prepare: writeOutlines, command: "fit outlines.npy -o out", pictures: true, library: fitting("outlines.npy", model.Options{})},
	{name: "fit surfaces", size: "%d × 5000 vertices", usual: 100, prepare: writeMeshes, command: "fit meshes -o out --mirror", pictures: true,
		library: fitting("meshes", model.Options{Mirror: true})},
	{name: "fit photos", size: "%d × 80²", usual: 100, prepare: writePhotos, command: "fit photos.npy -o out --bag photo --modes 20", pictures: true,
		library: fitting("photos.npy", model.Options{Kind: model.Photo, Modes: 20})},
	{name: "project photos", size: "%d × 80²", usual: 100, prepare: writePhotos, setup: fitFewPhotos, command: "project fitted photos.npy -o out", pictures: true, library: projecting},
	{name: "draw", size: "%d × 80²", usual: 100, prepare: writePhotos, setup: fitFewPhotos, command: "draw fitted --sample $N -o drawn.npy", library: drawing},
	{name: "morph", size: "%d frames of 256²", usual: 20, prepare: func(int) { writeMovie(turning)(2) }, command: "morph movie.tif#0 movie.tif#1 --frames $N -o morph.tif", library: morphing},
	{name: "transfer", size: "%d × 5000 vertices", usual: 100, prepare: writeMeshes, setup: fitFewMeshes,
		command: "transfer fitted first.ply meshes --from first.ply --landmarks marks.csv -o marks.npy", library: transferring},
	{name: "track", size: "%d × 80²", usual: 100, prepare: writePhotos, setup: fitFewPhotos, command: "track fitted photos.npy -o out", pictures: true, library: tracking},
	{name: "distance", size: "%d × 1000 points", usual: 12, prepare: writePixelBags, command: "distance bags.npy -o apart.npy", library: measuring, peer: "distance", slowPeer: true},
	{name: "align rigid", size: "%d × 256²", usual: 100, prepare: writeMovie(turning), command: "align movie.tif -o out --transform rigid", pictures: true,
		library: aligning("movie.tif", group.Rigid), peer: "rigid"},
	{name: "align auto", size: "%d × 512²", usual: 60, prepare: writeMovie(drifting), command: "align movie.tif -o out", pictures: true, library: aligning("movie.tif", align.Auto), peer: "translation"},
	{name: "align glyphs", size: "%d images", usual: 1000, prepare: writeThrees, command: "align threes.npy -o out --transform affine", pictures: true,
		library: aligning("threes.npy", group.Affine), peer: "glyphs"},
	{name: "apply", size: "%d × 256²", usual: 100, prepare: writeMovie(turning), command: "apply transforms.csv movie.tif -o moved.tif", library: applying, peer: "apply"},
	{name: "density", size: "%d transforms", usual: 1000, prepare: writeStrains, command: "density transforms.csv -o density.csv", library: estimating},
	{name: "classify", size: "%d images", usual: 1000, prepare: writeDigits, command: "classify digits.npy --examples sample/examples -o labels.csv", library: labelling(false)},
	{name: "classify together", size: "%d images", usual: 7000, prepare: writeDigits, command: "classify digits.npy --examples sample/examples --together -o labels.csv", library: labelling(true)},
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

func projecting(ctx context.Context, _ int) func() {
	m, items := readModel(), read("photos.npy")
	return func() { must(m.ProjectAll(ctx, items, nil)) }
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

func measuring(ctx context.Context, _ int) func() {
	items := read("bags.npy")
	return func() { must(distance.Matrix(ctx, items, distance.Options{}, nil)) }
}

func aligning(path string, family group.Family) loader {
	return func(ctx context.Context, _ int) func() {
		items := read(path)
		return func() { must(align.Align(ctx, items, align.Options{Family: family, SkipMeans: true}, nil)) }
	}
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
