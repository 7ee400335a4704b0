package npy_test

import (
	"bytes"
	"fmt"

	"github.com/congeal/congeal/format/npy"
)

func Example() {
	var file bytes.Buffer
	_ = npy.Write(&file, []int16{1, 2, 3, 4, 5, -6}, 2, 3)
	values, shape, _ := npy.Read[float64](&file)
	fmt.Println(shape, values)
	// Output: [2 3] [1 2 3 4 5 -6]
}
