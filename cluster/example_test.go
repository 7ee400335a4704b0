package cluster_test

import (
	"context"
	"fmt"
	"log"

	"go.temporal.io/sdk/client"

	"github.com/congeal/congeal/cluster"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/sample"
)

// This needs a Temporal server on localhost, and workers with the same store.
func ExampleEngine() {
	ctx := context.Background()
	temporal, err := client.Dial(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	store, err := cluster.OpenStore(ctx, "/shared/store")
	if err != nil {
		log.Fatal(err)
	}
	engine := &cluster.Engine{Client: temporal, Store: store, Name: "congeal-threes"}
	result, err := model.Fit(ctx, sample.Threes(), model.Options{Engine: engine})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Model.Rank(), "modes", engine.Remove(ctx, engine.Name))
}
