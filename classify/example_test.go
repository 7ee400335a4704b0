package classify_test

import (
	"context"
	"fmt"
	"log"

	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/sample"
)

func Example() {
	ctx := context.Background()
	names := []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}
	classifier, err := classify.New(ctx, sample.Examples(), names, classify.Options{})
	if err != nil {
		log.Fatal(err)
	}
	digits, _ := sample.Digits()
	result, err := classifier.Label(ctx, digits[:3], nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, verdict := range result.Items {
		fmt.Println(verdict.Label)
	}
	// Output:
	// zero
	// one
	// two
}
