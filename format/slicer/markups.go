// Package slicer reads and writes the landmark files of 3D Slicer. Points come
// and go in LPS axes, whichever a file uses; one that is not placed is NaN.
package slicer

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/congeal/congeal/bag"
)

// schema names the version of the format. Slicer refuses a file without it, and never fetches it.
const schema = "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.3.json#"

type document struct {
	Schema  string   `json:"@schema"`
	Markups []markup `json:"markups"`
}

type markup struct {
	Type   string         `json:"type"`
	Axes   string         `json:"coordinateSystem"`
	Points []controlPoint `json:"controlPoints"`
}

type controlPoint struct {
	Label    string         `json:"label"`
	Position jsontext.Value `json:"position,omitempty"` // "" when not placed
	// Orientation is a matrix by rows. Slicer's default, the identity in RAS, is what R's Morpho turns the axes by.
	Orientation jsontext.Value `json:"orientation,omitempty"`
	Status      string         `json:"positionStatus"`
}

var (
	notPlaced   = []float64{math.NaN(), math.NaN(), math.NaN()}
	errNoPoints = errors.New("the file has no control points")
)

// DecodeMarkups returns the control points of all the markups in a .mrk.json file, and their labels.
func DecodeMarkups(data []byte) (points bag.Bag, labels []string, err error) {
	var doc document
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &doc, jsontext.AllowInvalidUTF8(true)); err != nil {
		return bag.Bag{}, nil, fmt.Errorf("not the JSON of Slicer's markups: %w", err)
	}
	points.Dim = 3
	for _, m := range doc.Markups {
		sign, err := signFor(m.Axes)
		if err != nil {
			return bag.Bag{}, nil, err
		}
		for _, c := range m.Points {
			var p []float64
			if c.Status != "" && c.Status != "defined" {
				p = notPlaced
			} else if json.Unmarshal(c.Position, &p) != nil || len(p) != 3 || bytes.Contains(c.Position, []byte("null")) {
				return bag.Bag{}, nil, fmt.Errorf("control point %d has no position of three numbers", points.Len()+1)
			}
			points.Data, labels = append(points.Data, sign*p[0], sign*p[1], p[2]), append(labels, c.Label)
		}
	}
	if points.Len() == 0 {
		return bag.Bag{}, nil, errNoPoints
	}
	return points, namedOrNil(labels), nil
}

// signFor returns the factor on x and y that leads from the named axes to LPS.
func signFor(axes string) (float64, error) {
	switch axes {
	case "LPS", "1", "":
		return 1, nil
	case "RAS", "0":
		return -1, nil
	}
	return 0, fmt.Errorf("the coordinate system %.20q is neither LPS nor RAS", axes)
}

// EncodeMarkups writes the first three coordinates of each point as a .mrk.json
// point list. Without labels they are numbered from 1. In 2-D, z is zero.
func EncodeMarkups(w io.Writer, points bag.Bag, labels []string) error {
	points = points.Columns(3)
	list := markup{Type: "Fiducial", Axes: "LPS", Points: make([]controlPoint, points.Len())}
	for i := range list.Points {
		c := controlPoint{Label: strconv.Itoa(i + 1), Status: "missing", Orientation: jsontext.Value("[-1,0,0,0,-1,0,0,0,1]")}
		if i < len(labels) {
			c.Label = labels[i]
		}
		if position, err := json.Marshal(points.At(i)); err == nil { // JSON has no NaN
			c.Position, c.Status = position, "defined"
		}
		list.Points[i] = c
	}
	return json.MarshalWrite(w, document{Schema: schema, Markups: []markup{list}}, jsontext.WithIndent(" "), jsontext.AllowInvalidUTF8(true))
}
