package report_test

import (
	"context"
	"fmt"
	"log"
	"regexp"
	"strings"

	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/report"
	"github.com/congeal/congeal/sample"
)

func ExampleFit() {
	ctx, threes := context.Background(), sample.Threes()[:6]
	result, err := model.Fit(ctx, threes, model.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var page strings.Builder // as a rule, a file named report.html
	batches := report.Group{Name: "batch", Values: []string{"a", "a", "a", "b", "b", "b"}}
	if err := report.Fit(ctx, &page, threes, result, report.Options{Groups: []report.Group{batches}}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(regexp.MustCompile("<h1>.*").FindString(page.String()))
	// Output: <h1>A model of 6 images</h1>
}
