package slicer_test

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/slicer"
)

var (
	tables = []string{
		"# Markups fiducial file version = 5.2\n# CoordinateSystem = LPS\n# columns = id,x,y,z\n1,1,2,3,0,0,0,1,1,1,0,\"a,b\",,,2,0\n2,0,0,0,0,0,0,1,1,1,0,c,,,3,0\n",
		"# CoordinateSystem = 0,,,\r\nn,-1,-2,3,0,0,0,1,1,1,0,a,,\r\nm,nan,nan,nan\r\n",
		"# Markups fiducial file version = 5.6\n1,1,2,3,0,0,0,1,1,1,0,a,,\n,,,\n2,nan,nan,nan\n",
		"# columns = label,x,y,z,sel,vis\nF-1,-1,-2,3,1,1\nF-2,NaN,NaN,NaN,1,1",
	}
	documents = []string{
		`{"markups":[{"controlPoints":[{"position":[1,2,3]},{"position":"","positionStatus":"undefined"}]}]}`,
		`{"markups":[{"coordinateSystem":"RAS","controlPoints":[{"position":[-1,-2,3],"positionStatus":"defined"}]},{"controlPoints":[{"position":[0,0,0],"positionStatus":"missing"}]}]}`,
	}
)

func pointsOf(decode func([]byte) (bag.Bag, []string, error)) func([]byte) (bag.Bag, error) {
	return func(data []byte) (bag.Bag, error) {
		points, _, err := decode(data)
		return points, err
	}
}

func TestEveryFormGivesLPS(t *testing.T) {
	check := func(points bag.Bag, _ []string, err error) {
		t.Helper()
		if fmt.Sprint(points, err) != "{3 [1 2 3 NaN NaN NaN]} <nil>" {
			t.Errorf("got %v, %v", points, err)
		}
	}
	for _, file := range tables {
		check(slicer.DecodeFCSV([]byte(file)))
	}
	for _, file := range documents {
		check(slicer.DecodeMarkups([]byte(file)))
	}
	meshtest.Refuses(t, pointsOf(slicer.DecodeFCSV), map[string]string{"line 1: the coordinate system": "# CoordinateSystem = IJK\n", "line 2: a row needs": "#\na,1,2"})
	meshtest.Refuses(t, pointsOf(slicer.DecodeMarkups), map[string]string{
		"unexpected EOF": documents[0][:40], "no control points": "{}", "control point 1 has no position": `{"markups":[{"controlPoints":[{"position":[1]}]}]}`,
	})
}

func FuzzDecode(f *testing.F) {
	for _, seed := range append(tables, documents...) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, decode := range []func([]byte) (bag.Bag, error){pointsOf(slicer.DecodeFCSV), pointsOf(slicer.DecodeMarkups)} {
			if points, err := decode(data); err == nil && (points.Len() == 0 || len(points.Data)%3 != 0) {
				t.Errorf("read %v", points)
			}
		}
	})
}

func Example() {
	var file bytes.Buffer
	if err := slicer.EncodeMarkups(&file, bag.Bag{Dim: 3, Data: []float64{1, 2, 3, math.NaN(), 0, 0}}, []string{"nasion", "bregma"}); err != nil {
		panic(err)
	}
	fmt.Println(slicer.DecodeMarkups(file.Bytes()))
	// Output: {3 [1 2 3 NaN NaN NaN]} [nasion bregma] <nil>
}
