package slicer

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/internal/scan"
)

// Every version has x, y and z after one other column. That is the label in Slicer 3, and an ID since.
// Slicer 5 adds a status that its header leaves out.
const (
	labelColumn  = 11
	statusColumn = 14
	placed       = "2"
)

// DecodeFCSV returns the control points of a .fcsv file, and their labels.
func DecodeFCSV(data []byte) (points bag.Bag, labels []string, err error) {
	s, header := scan.New(data), map[string]string{}
	points.Dim = 3
	for s.More() {
		line := string(s.SkipLine())
		comment, ok := strings.CutPrefix(line, "#")
		if ok {
			key, value, _ := strings.Cut(comment, "=")
			header[strings.TrimSpace(key)] = strings.Trim(value, " ,") // spreadsheets pad with commas
		}
		sign, err := signFor(axesOf(header))
		if err != nil {
			s.Fail("%w", err)
		} else if !ok && strings.Trim(line, " ,") != "" {
			p, label := readRow(s, line)
			points.Data, labels = append(points.Data, sign*p[0], sign*p[1], p[2]), append(labels, label)
		}
	}
	if s.Err() == nil && points.Len() == 0 {
		return bag.Bag{}, nil, errNoPoints
	}
	return points, namedOrNil(labels), s.Err()
}

// axesOf returns the axes that a header states. Failing that, Slicer takes a file that has
// a version in its own default, which is LPS, and one that has none as Slicer 3's, which is RAS.
func axesOf(header map[string]string) string {
	if axes, ok := header["CoordinateSystem"]; ok {
		return axes
	}
	if _, ok := header["Markups fiducial file version"]; ok {
		return "LPS"
	}
	return "RAS"
}

func readRow(s *scan.Scanner, line string) (p []float64, label string) {
	reader := csv.NewReader(strings.NewReader(line))
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err != nil || len(cells) < 4 {
		s.Fail("a row needs a name, x, y and z")
		return notPlaced, ""
	}
	if label = cells[0]; len(cells) > labelColumn {
		label = cells[labelColumn]
	}
	if len(cells) == statusColumn+2 && cells[statusColumn] != placed && cells[statusColumn] != "" {
		return notPlaced, label
	}
	for _, cell := range cells[1:4] {
		p = append(p, s.Parse([]byte(strings.TrimSpace(cell))))
	}
	return p, label
}

func namedOrNil(labels []string) []string {
	if !slices.ContainsFunc(labels, func(label string) bool { return label != "" }) {
		return nil
	}
	return labels
}
