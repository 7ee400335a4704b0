package item_test

import (
	"fmt"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
)

func ExampleBags() {
	items := item.Bags(bag.Bag{Dim: 2, Data: []float64{0, 0, 1, 2}}, bag.New(5, 3))
	for i := range items.Len() {
		it, _ := items.Item(i)
		fmt.Println(items.Name(i), "is", it.Form())
	}
	// Output:
	// #0 is a 2-D point set
	// #1 is a 3-D point set
}
