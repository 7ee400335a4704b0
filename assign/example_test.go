package assign_test

import (
	"context"
	"fmt"

	"github.com/congeal/congeal/assign"
)

func ExampleMatch() {
	a := []float64{0, 0, 10, 0, 5, 5}
	b := []float64{5, 6, 1, 0, 9, 0}
	found, _ := assign.Match(context.Background(), a, b, 2)
	fmt.Println(found.Pairs, found.Cost)
	// Output: [{0 1} {1 2} {2 0}] 3
}

func ExampleSinkhorn() {
	two, three := []float64{0, 10}, []float64{0, 5, 10}
	plan, err := new(assign.Sinkhorn).Solve(context.Background(), two, three, 1, assign.SinkhornOptions{Epsilon: 1, Tolerance: 1e-4})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f %.2f\n", plan.Row(0), plan.Row(1))
	// Output: [0.33 0.17 0.00] [0.00 0.17 0.33]
}
