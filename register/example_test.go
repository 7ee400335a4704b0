package register_test

import (
	"fmt"
	"log"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
	"github.com/congeal/congeal/sample"
)

func ExampleRegister() {
	digit := sample.Threes()[0].Image
	moved := digit.Warp(group.Shift(-2, 1), 28, 28, raster.Cubic, 0)
	result, err := register.Register(digit.Gray().Grid(), moved.Gray().Grid(), register.Options{Family: group.Translation})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %.1f\n", result.Pose.Shift[0], result.Pose.Shift[1])
	// Output: 2.0 -1.0
}
