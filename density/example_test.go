package density_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/group"
)

// The pose with the lowest leave-one-out density is the least plausible.
func Example() {
	var poses []group.Transform
	for _, angle := range []float64{0.02, -0.05, 0.04, 1.2, 0, -0.01} {
		poses = append(poses, group.Rotation(angle))
	}
	estimate, err := density.Fit(context.Background(), poses, density.Options{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	values, err := estimate.LeaveOneOut(context.Background(), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("least plausible:", slices.Index(values, slices.Min(values)))
	// Output: least plausible: 3
}
