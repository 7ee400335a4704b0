package format

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
)

// PointTables are tables of positions in images, with any other columns: one table
// for each item, or one for all with a column that says which item a row is in.
type PointTables struct {
	Paths []string
	// FrameColumn names that column. By default it is frame, t, slice, item or name.
	FrameColumn string
	// FirstFrame is the number of the first item there. If nil, the numbers must tell whether it is 0 or 1.
	FirstFrame *int
	// PixelSize is the length of a pixel in the tables' units. If 0, they must be in pixels.
	PixelSize float64
	// SliceStep is the same along z. Only transforms in three dimensions need it.
	SliceStep float64
	// ForAll lets one table with no such column serve for every item, as for landmarks on a template.
	// The result has its rows once for each item, after the columns frame and item.
	ForAll bool
}

// A PointMover moves the points of each item. align.Mapping is one.
type PointMover interface {
	// Dim returns 2 if z is left alone, and otherwise 3.
	Dim() int
	// Mover returns the function that moves, in place, a point of item i that has so many coordinates.
	Mover(i, coordinates int) (func(p []float64), error)
}

func isTable(path string) bool {
	k, _ := kindOf(path)
	return k != nil && slices.Contains([]string{".csv", ".tsv", ".txt", ".xyz"}, k.extension)
}

// FindTables returns the files at the paths in the order of [Open], if all are tables, and otherwise nil.
func FindTables(paths []string, as As) []string {
	if !slices.ContainsFunc(paths, func(path string) bool { return !isTable(path) }) {
		return paths
	}
	if slices.ContainsFunc(paths, func(path string) bool { k, _ := kindOf(path); return k != nil && !isTable(path) }) {
		return nil
	}
	c, err := Open(paths, Options{As: as, SkipUnreadable: true}) // a table with gaps is no point set, but can be moved
	if err != nil {
		return nil
	}
	defer c.Close()
	if slices.ContainsFunc(c.Paths(), func(path string) bool { return !isTable(path) }) {
		return nil
	}
	return c.Paths()
}

// Move writes the tables as CSV, with their positions moved, and
// returns how many points that was. It holds a megabyte of a table at a time.
// The target is a .csv file for one table, or else a folder.
func (p PointTables) Move(ctx context.Context, target string, names []string, mover PointMover) (int, error) {
	if len(p.Paths) != 1 && len(p.Paths) != len(names) {
		return 0, fmt.Errorf("there are %d transforms and %d tables; they pair by order, so the counts must agree", len(names), len(p.Paths))
	}
	targets, err := p.targets(target)
	if err != nil {
		return 0, err
	}
	total := 0
	err = parallel.Ordered(ctx, len(targets), func(i int) (int, error) {
		m := &movingTable{PointTables: p, index: i, names: names, mover: mover}
		err := create(targets[i], func(file *os.File) error { return m.stream(ctx, file) })
		return m.points, err
	}, func(_, points int) error {
		total += points
		return nil
	})
	return total, err
}

func (p PointTables) targets(target string) ([]string, error) {
	if k, extension := kindOf(target); k != nil {
		if extension != ".csv" || len(p.Paths) > 1 {
			return nil, fmt.Errorf("%s: one table is written as a .csv file, and many as a folder", target)
		}
		return []string{target}, nil
	}
	sources := make([]Source, len(p.Paths))
	for i, path := range p.Paths {
		sources[i].Path = path
	}
	targets := orderedNames(sources, losslessName)
	for i, name := range targets {
		targets[i] = filepath.Join(target, name)
	}
	return targets, os.MkdirAll(target, 0o777)
}
