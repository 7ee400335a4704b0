package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/table"
)

// A movingTable is one of the [PointTables] on its way to the output.
type movingTable struct {
	PointTables
	index int
	names []string
	mover PointMover

	axes   []int // the columns of x, y and any z that is moved
	unit   [3]float64
	frame  int            // the column that says which item a row is in, or -1
	byName map[string]int // if that holds names
	first  int            // the number of the first item, if it holds numbers
	forAll bool

	moves  map[int]func([]float64) // by item
	points int
}

func (m *movingTable) path() string { return m.Paths[m.index] }

func (m *movingTable) stream(ctx context.Context, w io.Writer) error {
	var out *table.Writer
	m.moves = map[int]func([]float64){}
	for item := m.index; item == m.index || m.forAll && item < len(m.names); item++ {
		for t, err := range table.ReadParts(m.path(), table.Axes...) {
			if errors.Is(err, table.ErrNoRows) { // a frame in which nothing was found
				return table.NewWriter(w, t.Header...).Flush()
			}
			if err == nil && out == nil {
				out, err = m.begin(w, t)
			}
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = m.write(out, t, item)
			}
			if err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// begin finds the columns in the table's first part, and writes the header.
func (m *movingTable) begin(w io.Writer, t *table.Table) (*table.Writer, error) {
	path, dim, alone := m.path(), m.mover.Dim(), len(m.Paths) < len(m.names)
	m.frame = m.frameColumn(t, dim, alone)
	// The names of landmarks are not those of items.
	if m.ForAll && m.FrameColumn == "" && m.frame >= 0 && m.frame == t.Column("name") && !slices.Contains(m.names, t.Text(m.frame)[0]) {
		if _, err := t.Number(0, m.frame); err != nil {
			m.frame = -1
		}
	}
	columns := slices.DeleteFunc(positionColumns(t, dim), func(c int) bool { return c == m.frame })
	switch m.forAll = alone && m.frame < 0 && m.ForAll && m.FrameColumn == ""; {
	case alone && m.frame < 0 && !m.forAll:
		return nil, fmt.Errorf("%s has no column %q to say which of the %d items each point is in; add one, or give a table for each item",
			path, cmp.Or(m.FrameColumn, "frame"), len(m.names))
	case len(columns) < 2 || len(columns) > 3:
		return nil, fmt.Errorf("%s: cannot tell which columns are the position; name them x and y", path)
	}
	m.axes, m.unit = columns[:min(dim, len(columns))], [3]float64{cmp.Or(m.PixelSize, 1), cmp.Or(m.PixelSize, 1), cmp.Or(m.SliceStep, 1)}
	switch {
	case m.PixelSize == 0 && t.Column("spot id", "position x") >= 0:
		return nil, fmt.Errorf("%s: TrackMate gives positions in the movie's own unit; give --pixel-size, which is 1 if that is pixels", path)
	case m.PixelSize == 0 && isPhysical(t, m.axes[0]):
		return nil, fmt.Errorf("%s: column %q is not in pixels; give --pixel-size in its unit", path, t.Header[m.axes[0]])
	case len(m.axes) == 3 && m.SliceStep == 0 && (m.PixelSize != 0 || isPhysical(t, m.axes[2])):
		return nil, fmt.Errorf("%s: the transforms move z too; give --slice-step in its unit, which is 1 if z counts slices", path)
	}
	header := t.Header
	if m.forAll && header != nil {
		header = slices.Concat([]string{"frame", "item"}, header)
	}
	if !alone || m.forAll {
		m.frame = -1
	} else if err := m.chooseNumbering(t); err != nil {
		return nil, err
	}
	return table.NewWriter(w, header...), nil
}

// chooseNumbering finds whether the frame column holds names, or numbers from 0 or from 1.
func (m *movingTable) chooseNumbering(t *table.Table) error {
	m.byName = make(map[string]int, len(m.names))
	for i, name := range m.names {
		m.byName[name] = i
	}
	if !slices.ContainsFunc(t.Text(m.frame), func(cell string) bool { _, known := m.byName[cell]; return !known || cell == "" }) {
		return nil
	}
	if m.byName = nil; m.FirstFrame != nil {
		m.first = *m.FirstFrame
		return nil
	}
	if t.Header[m.frame] == "axis-0" { // napari counts from 0
		return nil
	}
	// tells reports whether a part settles it. A number that fits neither way will be refused with its row.
	tells := func(part *table.Table) (bool, error) {
		numbers, err := part.Numbers(m.frame)
		if slices.Contains(numbers, 0) {
			m.first = 0
			return true, nil
		}
		m.first = 1
		return slices.ContainsFunc(numbers, func(v float64) bool { return !(v >= 1 && v < float64(len(m.names))) || v != math.Floor(v) }), err
	}
	if told, err := tells(t); told || err != nil {
		return err
	}
	for part, err := range table.ReadParts(m.path(), table.Axes...) {
		if err != nil {
			return err
		}
		if told, err := tells(part); told || err != nil {
			return err
		}
	}
	return t.Errorf(0, "column %q has neither 0 nor %d, so it could count from 0 or from 1; give --first-frame", t.Header[m.frame], len(m.names))
}

// itemOf returns the item that a row's frame column names.
func (m *movingTable) itemOf(t *table.Table, row int, cell string) (int, error) {
	if m.byName != nil {
		if i, known := m.byName[cell]; known {
			return i, nil
		}
		return 0, t.Errorf(row, "%s %q is not the name of an item", t.Header[m.frame], cell)
	}
	v, err := t.Number(row, m.frame)
	if err == nil && (v != math.Floor(v) || v < float64(m.first) || v >= float64(m.first+len(m.names))) {
		err = t.Errorf(row, "%s %q is not one of the %d items, numbered from %d", t.Header[m.frame], cell, len(m.names), m.first)
	}
	return int(v) - m.first, err
}

// mostMoves limits the warps that are held at once.
const mostMoves = 2048

// move moves a row's position, in place.
func (m *movingTable) move(t *table.Table, row, item int, point []float64) (err error) {
	for axis, c := range m.axes {
		if point[axis], err = t.Number(row, c); err != nil {
			return err
		}
		if point[axis] /= m.unit[axis]; math.IsInf(point[axis], 0) {
			return t.Errorf(row, "the position is infinite")
		}
	}
	if m.moves[item] == nil {
		if len(m.moves) == mostMoves {
			clear(m.moves)
		}
		if m.moves[item], err = m.mover.Mover(item, len(point)); err != nil {
			return t.Errorf(row, "%w", err)
		}
	}
	m.moves[item](point)
	for axis := range point {
		point[axis] *= m.unit[axis]
	}
	return nil
}

// write writes a part of the table. Its rows are in the given item, unless they say otherwise.
func (m *movingTable) write(out *table.Writer, t *table.Table, item int) (err error) {
	var line []any
	if m.forAll {
		line = []any{item, m.names[item]}
	}
	texts, point := make([][]string, len(t.Rows[0])), make([]float64, len(m.axes))
	for c := range texts {
		texts[c], line = t.Text(c), append(line, nil)
	}
	cells := line[len(line)-len(texts):]
	for row := range t.Rows {
		if m.frame >= 0 {
			item, err = m.itemOf(t, row, texts[m.frame][row])
		}
		if err == nil {
			err = m.move(t, row, item, point)
		}
		if err != nil {
			return err
		}
		for c := range cells {
			if axis := slices.Index(m.axes, c); axis >= 0 {
				cells[c] = point[axis]
			} else if cells[c] = texts[c][row]; strings.Contains(texts[c][row], ",") {
				// Other cells keep their text, but for decimal commas: a table has one decimal mark.
				if v, err := t.Number(row, c); err == nil {
					cells[c] = v
				}
			}
		}
		out.Row(line...)
	}
	m.points += len(t.Rows)
	return nil
}
