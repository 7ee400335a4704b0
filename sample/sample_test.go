package sample_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/sample"
)

func Example() {
	digits, labels := sample.Digits()
	fmt.Println(len(digits), labels[:4], digits[0].Image.W, len(sample.Threes()), len(sample.Examples()))
	// Output: 200 [0 1 2 3] 28 100 10
}

func TestLabelsAreThoseOfTheFile(t *testing.T) {
	file, err := table.ReadFile("digits.csv", "label")
	if err != nil {
		t.Fatal(err)
	}
	_, labels := sample.Digits()
	if !slices.EqualFunc(labels, file.Text(file.Column("label")), func(a int, b string) bool { return fmt.Sprint(a) == b }) {
		t.Error("the labels differ")
	}
}
