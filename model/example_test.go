package model_test

import (
	"context"
	"fmt"
	"log"

	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/sample"
)

func ExampleFit() {
	result, err := model.Fit(context.Background(), sample.Threes()[:30], model.Options{Modes: 5})
	if err != nil {
		log.Fatal(err)
	}
	m := result.Model
	first, _ := result.Item(0)
	fmt.Println(m.Kind, first.Status, first.Points.Len(), "points,", len(first.Scores), "scores")

	drawn, _ := m.Draw(m.Along(0, 2)) // two deviations along the first mode
	fmt.Println(drawn.Image.W, "x", drawn.Image.H)
	// Output:
	// ink ok 128 points, 5 scores
	// 28 x 28
}
