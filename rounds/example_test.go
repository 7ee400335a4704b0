package rounds_test

import (
	"context"
	"fmt"
	"log"

	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/rounds"
	"github.com/congeal/congeal/sample"
)

// An engine runs an estimator's rounds, and tells a Progress how each is going.
func ExampleLocal() {
	var labels []string
	progress := func(label string, done, total int) {
		if done == total {
			labels = append(labels, label)
		}
	}
	if _, err := model.Fit(context.Background(), sample.Threes()[:4], model.Options{Engine: rounds.Local{}}, progress); err != nil {
		log.Fatal(err)
	}
	fmt.Println(labels[0], "...", labels[len(labels)-1])
	// Output: reading ... scoring
}
