package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/names"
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
// returns how many points that was. The target is a .csv file for one table, or else a folder.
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
		t, err := p.read(i, names, mover.Dim())
		if err != nil {
			return 0, err
		}
		return len(t.frames), create(targets[i], func(file *os.File) error { return t.write(file, mover) })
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

// A pointTable is a table whose positions have been found.
type pointTable struct {
	*table.Table
	axes   []int // the columns of x, y and any z that is moved
	unit   [3]float64
	frames []int // the item of each row
}

func (p PointTables) read(i int, names []string, dim int) (t pointTable, err error) {
	path := p.Paths[i]
	if t.Table, err = table.ReadFile(path, table.Axes...); errors.Is(err, table.ErrNoRows) {
		return t, nil // a frame in which nothing was found
	} else if err != nil {
		return t, err
	}
	frame := p.frameColumn(t.Table, dim, len(p.Paths) < len(names))
	columns := slices.DeleteFunc(positionColumns(t.Table, dim), func(c int) bool { return c == frame })
	alone := len(p.Paths) < len(names)
	switch {
	case alone && frame < 0:
		return t, fmt.Errorf("%s has no column %q to say which of the %d items each point is in; add one, or give a table for each item",
			path, cmp.Or(p.FrameColumn, "frame"), len(names))
	case len(columns) < 2 || len(columns) > 3:
		return t, fmt.Errorf("%s: cannot tell which columns are the position; name them x and y", path)
	}
	t.axes, t.unit = columns[:min(dim, len(columns))], [3]float64{cmp.Or(p.PixelSize, 1), cmp.Or(p.PixelSize, 1), cmp.Or(p.SliceStep, 1)}
	if len(t.axes) == 3 && p.SliceStep == 0 && (p.PixelSize != 0 || t.isPhysical(t.axes[2])) {
		return t, fmt.Errorf("%s: the transforms move z too; give --slice-step in its unit, which is 1 if z counts slices", path)
	}
	if p.PixelSize == 0 && t.isPhysical(t.axes[0]) {
		return t, fmt.Errorf("%s: column %q is not in pixels; give --pixel-size in its unit", path, t.Header[t.axes[0]])
	}
	if p.PixelSize == 0 && t.Column("spot id", "position x") >= 0 {
		return t, fmt.Errorf("%s: TrackMate gives positions in the movie's own unit; give --pixel-size, which is 1 if that is pixels", path)
	}
	if !alone {
		t.frames = slices.Repeat([]int{i}, len(t.Rows))
	} else if t.frames = namedFrames(t.Text(frame), names); t.frames == nil {
		t.frames, err = p.numberedFrames(t.Table, frame, len(names))
	}
	return t, err
}

// positionColumns returns the columns of x, y and any z. Of napari's axes, however many, x is the last.
func positionColumns(t *table.Table, dim int) []int {
	var axes []int
	for c := t.Column("axis-0"); c >= 0; c = t.Column(fmt.Sprint("axis-", len(axes))) {
		axes = slices.Insert(axes, 0, c)
	}
	if len(axes) >= 2 {
		return axes[:min(dim, len(axes))]
	}
	return t.Coordinates()
}

// isPhysical reports whether a column has a unit of length: under its name, or at its end as in "x [nm]" or "x_um".
func (t pointTable) isPhysical(column int) bool {
	if t.Header == nil {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(names.Valid(t.Header[column]+" "+t.Unit(column))), func(r rune) bool { return strings.ContainsRune(" _()[]", r) })
	return len(words) > 1 && slices.ContainsFunc(words[1:], func(word string) bool { _, known := stack.Millimetres(word); return known && word != "in" })
}

func (p PointTables) frameColumn(t *table.Table, dim int, alone bool) int {
	switch {
	case p.FrameColumn != "":
		return t.Column(p.FrameColumn)
	case t.Column("axis-2") >= 0 && (alone || dim == 2): // napari's points in a movie
		return t.Column("axis-0")
	case dim == 3: // a slice is then a place
		return t.Column("frame", "t", "item", "name")
	}
	return t.Column("frame", "t", "slice", "item", "name")
}

// namedFrames returns the items that the cells name, or nil unless all do.
func namedFrames(cells, names []string) []int {
	index := make(map[string]int, len(names))
	for i, name := range names {
		index[name] = i
	}
	frames := make([]int, len(cells))
	for row, cell := range cells {
		var known bool
		if frames[row], known = index[cell]; !known || cell == "" {
			return nil
		}
	}
	return frames
}

func (p PointTables) numberedFrames(t *table.Table, column, count int) ([]int, error) {
	numbers, err := t.Numbers(column)
	if err != nil {
		return nil, err
	}
	first := 0
	switch {
	case p.FirstFrame != nil:
		first = *p.FirstFrame
	case !slices.Contains(numbers, 0) && t.Header[column] != "axis-0": // napari counts from 0
		first = 1
	}
	frames := make([]int, len(numbers))
	for row, v := range numbers {
		if v != math.Floor(v) || v < float64(first) || v >= float64(first+count) {
			return nil, t.Errorf(row, "%s %q is not one of the %d items, numbered from %d", t.Header[column], t.Rows[row][column], count, first)
		}
		frames[row] = int(v) - first
	}
	if p.FirstFrame == nil && first == 1 && !slices.Contains(frames, count-1) {
		return nil, t.Errorf(0, "column %q has neither 0 nor %d, so it could count from 0 or from 1; give --first-frame", t.Header[column], count)
	}
	return frames, nil
}

func (t pointTable) write(w io.Writer, mover PointMover) error {
	out := table.NewWriter(w, t.Header...)
	if len(t.Rows) == 0 {
		return out.Flush()
	}
	texts, cells := make([][]string, len(t.Rows[0])), make([]any, len(t.Rows[0]))
	for c := range texts {
		texts[c] = t.Text(c)
	}
	moves := map[int]func([]float64){}
	for row, frame := range t.frames {
		for c := range cells {
			// Other cells keep their text, but for decimal commas: a table has one decimal mark.
			if cells[c] = texts[c][row]; strings.Contains(texts[c][row], ",") {
				if v, err := t.Number(row, c); err == nil {
					cells[c] = v
				}
			}
		}
		var point [3]float64
		for axis, c := range t.axes {
			v, err := t.Number(row, c)
			if err != nil {
				return err
			}
			if point[axis] = v / t.unit[axis]; math.IsInf(v, 0) {
				return t.Errorf(row, "the position is infinite")
			}
		}
		if moves[frame] == nil {
			var err error
			if moves[frame], err = mover.Mover(frame, len(t.axes)); err != nil {
				return t.Errorf(row, "%w", err)
			}
		}
		moves[frame](point[:len(t.axes)])
		for axis, c := range t.axes {
			cells[c] = point[axis] * t.unit[axis]
		}
		out.Row(cells...)
	}
	return out.Flush()
}
