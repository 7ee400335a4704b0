package slicer

import (
	"encoding/csv"
	"strings"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/internal/scan"
)

// Every version has x, y and z after one other column. Slicer 5 adds a status that its header leaves out.
const (
	statusColumn = 14
	placed       = "2"
)

// DecodeFCSV returns the control points of a .fcsv file.
func DecodeFCSV(data []byte) (bag.Bag, error) {
	s, points := scan.New(data), bag.Bag{Dim: 3}
	sign := -1.0 // files older than the CoordinateSystem line are RAS
	for s.More() {
		line := string(s.SkipLine())
		if comment, ok := strings.CutPrefix(line, "#"); !ok {
			p := readRow(s, line)
			points.Data = append(points.Data, sign*p[0], sign*p[1], p[2])
		} else if key, axes, _ := strings.Cut(comment, "="); strings.TrimSpace(key) == "CoordinateSystem" {
			var err error
			if sign, err = signFor(strings.Trim(axes, " ,")); err != nil { // spreadsheets pad with commas
				s.Fail("%w", err)
			}
		}
	}
	if s.Err() == nil && points.Len() == 0 {
		return bag.Bag{}, errNoPoints
	}
	return points, s.Err()
}

func readRow(s *scan.Scanner, line string) []float64 {
	reader := csv.NewReader(strings.NewReader(line))
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err != nil || len(cells) < 4 {
		s.Fail("a row needs a name, x, y and z")
		return notPlaced
	}
	if len(cells) == statusColumn+2 && cells[statusColumn] != placed && cells[statusColumn] != "" {
		return notPlaced
	}
	p := make([]float64, 3)
	for d := range p {
		p[d] = s.Parse([]byte(strings.TrimSpace(cells[1+d])))
	}
	return p
}
