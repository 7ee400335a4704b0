package bag_test

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/bag"
)

func ExampleFromMatrix() {
	columns := mat.NewDense(2, 3, []float64{0, 1, 2, 5, 6, 7})
	points := bag.FromMatrix(columns.T())
	fmt.Println(points.Len(), points.At(2))
	// Output: 3 [2 7]
}
