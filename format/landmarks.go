package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/particles"
	"github.com/congeal/congeal/format/slicer"
	"github.com/congeal/congeal/format/tps"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
)

// A specimen is one item's landmarks, as a file has them.
type specimen struct {
	name, image string // what the file calls the item and its picture, if anything
	file        string // the path, if it is alone there
	err         error  // why it could not be read
	points      bag.Bag
	scale       float64 // from stored to true coordinates; zero means one
	upward      bool    // in a picture, y runs up from the bottom
}

// scaled returns the landmarks in true units.
func (s specimen) scaled() bag.Bag {
	if s.scale == 0 {
		return s.points
	}
	points := s.points.Clone()
	simd.Scale(points.Data, s.scale)
	return points
}

// on returns the landmarks in the coordinates of item i, which it reads only if they depend on it.
func (s specimen) on(items item.Collection, i int) (bag.Bag, error) {
	if s.err != nil {
		return bag.Bag{}, s.err
	}
	flat := s.points.Dim == 3
	for p := 0; p < s.points.Len() && flat; p++ {
		flat = !(math.Abs(s.points.At(p)[2]) > 0)
	}
	if !flat && !s.upward {
		return s.scaled(), nil
	}
	it, err := items.Item(i)
	switch {
	case err != nil && !errors.Is(err, item.ErrSkipped):
		return bag.Bag{}, err
	case it.Image != nil && s.upward:
		return upsideDown(s.points, it.Image.H), nil
	case flat && (it.Image != nil || it.Points.Dim == 2):
		return s.scaled().Columns(2), nil
	}
	return s.scaled(), nil
}

// upsideDown counts y from the other end of a picture of the given height.
func upsideDown(points bag.Bag, height int) bag.Bag {
	points = points.Clone()
	for p := range points.Len() {
		points.At(p)[1] = float64(height-1) - points.At(p)[1]
	}
	return points
}

// ReadLandmarks returns the one set of landmarks in a file: .tps, .fcsv, .mrk.json,
// .particles, .npy or a table. A landmark that is not placed is NaN.
func ReadLandmarks(path string) (bag.Bag, error) {
	all, err := readSpecimens(path)
	if err != nil {
		return bag.Bag{}, err
	}
	if len(all) > 1 {
		return bag.Bag{}, fmt.Errorf("%s holds the landmarks of %d items, not of one", path, len(all))
	}
	return all[0].scaled(), nil
}

// ReadLandmarksOf returns the landmarks of item i in its own coordinates: the only
// ones in a file, or those that [ReadKnownLandmarks] would give it.
func ReadLandmarksOf(path string, items item.Collection, i int) (bag.Bag, error) {
	all, err := gatherSpecimens(path)
	if err != nil {
		return bag.Bag{}, err
	}
	if len(all) == 1 && !isFolder(path) {
		return all[0].on(items, i)
	}
	owned, err := matchSpecimens(path, all, items)
	if err != nil {
		return bag.Bag{}, err
	}
	own, ok := owned[i]
	if !ok {
		return bag.Bag{}, fmt.Errorf("%s has no landmarks for %s", path, items.Name(i))
	}
	return own.on(items, i)
}

// readSpecimens returns at least one specimen, or an error that names the file.
func readSpecimens(path string) ([]specimen, error) {
	_, extension := kindOf(path)
	decode := specimenDecoder(extension)
	if decode == nil {
		return tableSpecimens(path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, named(path, err)
	}
	all, _, err := decode(data)
	if err != nil {
		return nil, named(path, err)
	}
	return all, nil
}

// specimenDecoder returns the reader of a landmark format, which may add a note, or nil.
func specimenDecoder(extension string) func([]byte) ([]specimen, string, error) {
	switch extension {
	case ".tps":
		return tpsSpecimens
	case ".npy":
		return arraySpecimens
	}
	decode := map[string]func([]byte) (bag.Bag, error){
		".particles": particles.Decode, ".fcsv": slicer.DecodeFCSV, ".mrk.json": slicer.DecodeMarkups,
	}[extension]
	if decode == nil {
		return nil
	}
	return func(data []byte) ([]specimen, string, error) {
		points, err := decode(data)
		return []specimen{{points: points}}, "", err
	}
}

// tpsSpecimens applies scales only if all specimens have one, as geomorph does, so that units are never mixed.
func tpsSpecimens(data []byte) (all []specimen, note string, err error) {
	records, err := tps.Decode(data)
	unscaled := 0
	for _, r := range records {
		all = append(all, specimen{name: r.ID, image: r.Image, points: r.Points, scale: r.Scale, upward: r.Points.Dim == 2})
		if r.Scale == 0 && r.Points.Len() > 0 {
			unscaled++
		}
	}
	if unscaled > 0 && slices.ContainsFunc(all, func(s specimen) bool { return s.scale != 0 }) {
		note = fmt.Sprintf("without its scales, since %d of %d specimens have none", unscaled, len(all))
		for i := range all {
			all[i].scale = 0
		}
	}
	return all, note, err
}

func arraySpecimens(data []byte) (all []specimen, _ string, err error) {
	values, shape, err := npy.Read[float64](bytes.NewReader(data))
	axes := len(shape)
	if err != nil {
		return nil, "", err
	}
	if axes < 2 || axes > 3 || len(values) == 0 {
		return nil, "", fmt.Errorf("an array of shape %v is not landmarks, which are (L, D) or (T, L, D)", shape)
	}
	for one := range slices.Chunk(values, shape[axes-2]*shape[axes-1]) {
		all = append(all, specimen{points: bag.Bag{Dim: shape[axes-1], Data: one}})
	}
	return all, "", nil
}

// openLandmarks makes a point set of each specimen, without the landmarks that are not placed.
func openLandmarks(f *file) (contents, error) {
	data, err := f.bytes()
	if err != nil {
		return contents{}, err
	}
	extension, _ := names.Extension(f.path)
	all, note, err := specimenDecoder(extension)(data)
	read := func(i int) (item.Item, error) {
		points := all[i].scaled()
		placed := bag.Bag{Dim: points.Dim}
		for p := range slices.Chunk(points.Data, points.Dim) {
			if isPlaced(p) {
				placed.Data = append(placed.Data, p...)
			}
		}
		if placed.Len() == 0 {
			return item.Item{}, errors.New("no landmark is placed")
		}
		return item.Item{Points: placed, Dropped: points.Len() - placed.Len()}, nil
	}
	return contents{count: len(all), note: note, item: read}, err
}

func isPlaced(coordinates []float64) bool {
	return !slices.ContainsFunc(coordinates, func(v float64) bool { return math.IsNaN(v - v) })
}

func encodingPoints(encode func(io.Writer, bag.Bag) error) func(io.Writer, item.Item) error {
	return func(w io.Writer, it item.Item) error {
		points := pointsOf(it)
		if points.Len() == 0 || points.Dim > 3 {
			return fmt.Errorf("%s cannot be written as landmarks", it.Form())
		}
		return encode(w, points)
	}
}
