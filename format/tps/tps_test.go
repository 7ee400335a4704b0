package tps_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/internal/meshtest"
	"github.com/congeal/congeal/format/tps"
)

const two = "lm = 2\r\n1 2\r\n-1 -1\r\nCURVES=1\r\nPOINTS=1\r\n3,5\t4\r\nIMAGE=C:\\a b.jpg\r\nID=0\r\nCOMMENT=x=1\r\nSCALE=0,5\r\n\r\nLM3=1\n1 NA 3\nID=b"

func TestDecode(t *testing.T) {
	all, err := tps.Decode([]byte(two))
	const want = `[{0 C:\a b.jpg {2 [1 2 NaN NaN 3.5 4]} 0.5} {b  {3 [1 NaN 3]} 0}]`
	if fmt.Sprint(all) != want {
		t.Fatalf("got %v, %v", all, err)
	}
	var file bytes.Buffer
	for _, sp := range all {
		if err := tps.Encode(&file, sp); err != nil {
			t.Fatal(err)
		}
	}
	if again, err := tps.Decode(file.Bytes()); fmt.Sprint(again) != want {
		t.Errorf("written and read again: %v, %v", again, err)
	}
	if all, _ := tps.Decode([]byte("LM=2\n-1 -1\n-1 1")); all[0].Points.Data[0] != -1 {
		t.Error("a real -1 -1 was taken for missing")
	}
	meshtest.Refuses(t, tps.Decode, map[string]string{
		"line 3: the file is cut off (point 2 of 2)": "LM=2\n1 2\n",
		`line 3: "ID=a" is not a number`:             "LM=2\n1 2\nID=a\n",
		"line 3: \"3 4\" is not KEY=value":           "LM=1\n1 2\n3 4\n",
		"more than 2 coordinates":                    "LM=1\n1 2 3\n",
		"must start with LM=":                        "ID=a\n",
		"no specimens":                               "",
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(two))
	f.Fuzz(func(t *testing.T, data []byte) {
		all, _ := tps.Decode(data)
		for _, sp := range all {
			if len(sp.Points.Data)%sp.Points.Dim != 0 {
				t.Errorf("read %v", sp)
			}
		}
	})
}

func ExampleEncode() {
	if err := tps.Encode(os.Stdout, tps.Specimen{ID: "wing\n7", Points: bag.Bag{Dim: 2, Data: []float64{1, 2, 3.5, 4}}}); err != nil {
		panic(err)
	}
	// Output:
	// LM=2
	// 1 2
	// 3.5 4
	// ID=wing 7
}
