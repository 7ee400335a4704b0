package format

import (
	"errors"
	"fmt"
	"io"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/landmarks"
	"github.com/congeal/congeal/item"
)

// ReadLandmarks is [landmarks.Read] without the names.
func ReadLandmarks(path string) (bag.Bag, error) {
	own, err := landmarks.Read(path)
	return own.Points, err
}

// ReadKnownLandmarks is [landmarks.Known] without the names.
func ReadKnownLandmarks(path string, items item.Collection) (map[int]bag.Bag, error) {
	known, _, err := landmarks.Known(path, items)
	return known, err
}

// WriteLandmarks is [landmarks.Write] for landmarks that have no names.
func WriteLandmarks(path string, items item.Collection, points func(i int) (bag.Bag, error)) error {
	return landmarks.Write(path, items, nil, points)
}

func openLandmarks(f *file) (contents, error) {
	all, note, err := landmarks.ReadFile(f.path)
	return specimenContents(all, note), errors.Unwrap(err) // without the file's name, which the caller adds
}

func specimenContents(all []landmarks.Specimen, note string) contents {
	c := contents{count: len(all), note: note, item: func(i int) (item.Item, error) { return all[i].Item() }}
	for _, s := range all {
		c.ids = append(c.ids, s.ID)
	}
	return c
}

// landmarksOf returns an item's landmarks, or else its points or vertices.
func landmarksOf(it item.Item) item.Landmarks {
	if it.Landmarks != nil {
		return *it.Landmarks
	}
	return item.Landmarks{Points: pointsOf(it)}
}

func writeTPS(w io.Writer, items item.Collection) error {
	return landmarks.Encode(w, ".tps", items, nil, func(i int) (bag.Bag, error) {
		it, err := items.Item(i)
		return landmarksOf(it).Points, err
	})
}

// encodingLandmarks makes the writer of a kind that holds one item's landmarks.
func encodingLandmarks(extension string) func(io.Writer, item.Item) error {
	return func(w io.Writer, it item.Item) error {
		own := landmarksOf(it)
		if own.Points.Len() == 0 || own.Points.Dim > 3 {
			return fmt.Errorf("%s cannot be written as landmarks", it.Form())
		}
		return landmarks.Encode(w, extension, item.List{it}, own.Names, func(int) (bag.Bag, error) { return own.Points, nil })
	}
}
