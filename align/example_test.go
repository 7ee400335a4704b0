package align_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func ExampleAlign() {
	noise := raster.NewPlane(80, 80)
	for i := range noise.Pix {
		noise.Pix[i] = rand.New(rand.NewPCG(1, uint64(i))).Float32()
	}
	scene := noise.Grid().Blur(nil, 2).Slice(0)
	var frames item.List
	for _, drift := range []float64{0, 2.5, 6.5} {
		frame := raster.FromPlanes(raster.Float32, scene).Warp(group.Shift(8-drift, 8), 64, 64, raster.Cubic, 0)
		frames = append(frames, item.Item{Image: frame})
	}
	result, err := align.Align(context.Background(), frames, align.Options{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Family)
	for _, p := range result.Items {
		fmt.Printf("%s %.1f\n", p.Status, p.Transform.Shift[0])
	}
	// Output:
	// translation
	// ok -3.0
	// ok -0.5
	// ok 3.5
}
