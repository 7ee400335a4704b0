// Package landmarks reads and writes landmarks in any of their formats, and finds the items that they belong to.
// A landmark that is not placed is NaN, and 3-D axes are LPS.
package landmarks

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/particles"
	"github.com/congeal/congeal/format/slicer"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/format/tps"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
)

// A Specimen is one item's landmarks, as a file has them.
type Specimen struct {
	ID     string // what the file calls the item, if anything
	image  string // and its picture
	file   string // the path, if it is alone there
	err    error  // why it could not be read
	points bag.Bag
	names  []string
	scale  float64 // from stored to true coordinates; zero means one
	upward bool    // in a picture, y runs up from the bottom
}

// Item returns the specimen as a point set of the landmarks that are placed, with all of them beside it.
func (s Specimen) Item() (item.Item, error) {
	points := s.scaled()
	placed := bag.Bag{Dim: points.Dim}
	for p := range slices.Chunk(points.Data, points.Dim) {
		if !slices.ContainsFunc(p, math.IsNaN) {
			placed.Data = append(placed.Data, p...)
		}
	}
	if placed.Len() == 0 {
		return item.Item{}, errors.New("no landmark is placed")
	}
	return item.Item{Points: placed, Dropped: points.Len() - placed.Len(), Landmarks: &item.Landmarks{Points: points, Names: s.names}}, nil
}

// scaled returns the landmarks in true units.
func (s Specimen) scaled() bag.Bag {
	if s.scale == 0 {
		return s.points
	}
	points := s.points.Clone()
	simd.Scale(points.Data, s.scale)
	return points
}

// on returns the landmarks in the coordinates of item i, which it reads only if they depend on it.
func (s Specimen) on(items item.Collection, i int) (bag.Bag, error) {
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

// Read returns the one set of landmarks in a file: .tps, .fcsv, .mrk.json, .particles, .npy or a table.
func Read(path string) (item.Landmarks, error) {
	all, _, err := ReadFile(path)
	if err != nil {
		return item.Landmarks{}, err
	}
	if len(all) > 1 {
		return item.Landmarks{}, fmt.Errorf("%s holds the landmarks of %d items, not of one", path, len(all))
	}
	return item.Landmarks{Points: all[0].scaled(), Names: all[0].names}, nil
}

// ReadFile returns at least one specimen, and a note if the file could be read in another way.
func ReadFile(path string) (all []Specimen, note string, err error) {
	var data []byte
	_, extension := names.Extension(path)
	info, err := os.Stat(path)
	if err == nil && extension != ".npy" {
		err = limit.Count(int(info.Size()), limit.TableBytes, "bytes of text")
	}
	if err == nil {
		data, err = os.ReadFile(path)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	} else if err == nil {
		all, note, err = decode(data, extension)
	}
	if err == nil {
		err = checkFinite(all)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	return all, note, nil
}

func decode(data []byte, extension string) (all []Specimen, note string, err error) {
	var one Specimen
	switch extension {
	case ".tps":
		return tpsSpecimens(data)
	case ".npy":
		all, err = arraySpecimens(data)
		return all, "", err
	case ".particles":
		one.points, err = particles.Decode(data)
	case ".fcsv":
		one.points, one.names, err = slicer.DecodeFCSV(data)
	case ".mrk.json":
		one.points, one.names, err = slicer.DecodeMarkups(data)
	default:
		t, err := table.Read(bytes.NewReader(data), Headers...)
		if err == nil {
			all, err = FromTable(t)
		}
		return all, "", err
	}
	return []Specimen{one}, "", err
}

// checkFinite refuses infinite coordinates, and makes a landmark that lacks one coordinate lack all.
func checkFinite(all []Specimen) error {
	for s, own := range all {
		for p := range own.points.Len() {
			switch at := own.points.At(p); {
			case slices.ContainsFunc(at, math.IsNaN):
				copy(at, unplaced(1, len(at)).Data)
			case slices.ContainsFunc(at, func(v float64) bool { return math.IsInf(v*cmp.Or(own.scale, 1), 0) }):
				return fmt.Errorf("landmark %d of specimen %s is infinite; mark one that is not placed as NaN", p+1, cmp.Or(own.ID, strconv.Itoa(s+1)))
			}
		}
	}
	return nil
}

// tpsSpecimens applies scales only if all specimens have one, as geomorph does, so that units are never mixed.
func tpsSpecimens(data []byte) (all []Specimen, note string, err error) {
	records, err := tps.Decode(data)
	unscaled := 0
	for _, r := range records {
		all = append(all, Specimen{ID: r.ID, image: r.Image, points: r.Points, scale: r.Scale, upward: r.Points.Dim == 2})
		if r.Scale == 0 && r.Points.Len() > 0 {
			unscaled++
		}
	}
	if unscaled > 0 && slices.ContainsFunc(all, func(s Specimen) bool { return s.scale != 0 }) {
		note = fmt.Sprintf("without its scales, since %d of %d specimens have none", unscaled, len(all))
		for i := range all {
			all[i].scale = 0
		}
	}
	return all, note, err
}

func arraySpecimens(data []byte) (all []Specimen, err error) {
	values, shape, err := npy.Read[float64](bytes.NewReader(data))
	axes := len(shape)
	if err != nil {
		return nil, err
	}
	if axes < 2 || axes > 3 || len(values) == 0 {
		return nil, fmt.Errorf("an array of shape %v is not landmarks, which are (L, D) or (T, L, D)", shape)
	}
	for one := range slices.Chunk(values, shape[axes-2]*shape[axes-1]) {
		all = append(all, Specimen{points: bag.Bag{Dim: shape[axes-1], Data: one}})
	}
	return all, nil
}
