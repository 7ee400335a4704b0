package particles_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/particles"
)

func TestDecodeRefuses(t *testing.T) {
	meshtest.Refuses(t, particles.Decode, map[string]string{
		"line 2: the file is cut off":     "1 2 3 \n4 5",
		"line 1: a coordinate is missing": "1 2\n3 4\n5 6\n",
		"no points":                       "\n",
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("1 2 3 \n-4e-2 5 6\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if points, err := particles.Decode(data); err == nil && (points.Len() == 0 || len(points.Data)%3 != 0) {
			t.Errorf("read %v", points)
		}
	})
}

func Example() {
	var file bytes.Buffer
	if err := particles.Encode(&file, bag.Bag{Dim: 2, Data: []float64{1, 2, 3.5, 4}}); err != nil {
		panic(err)
	}
	fmt.Println(particles.Decode(file.Bytes()))
	// Output: {3 [1 2 0 3.5 4 0]} <nil>
}
