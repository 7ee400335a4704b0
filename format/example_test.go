package format_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func ExampleOpen() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path, page := filepath.Join(folder, "pages.tif"), raster.NewImage(raster.Layout{W: 64, H: 48})
	if _, err := format.Write(path, item.Images(page, page, page, page, page, page)); err != nil {
		panic(err)
	}

	items, err := format.Open([]string{path}, format.Options{Axes: "TCYX", Sizes: "C=2"})
	if err != nil {
		panic(err)
	}
	defer items.Close()
	last, _ := item.Image(items, items.Len()-1)
	fmt.Println(filepath.Base(items.Name(items.Len()-1)), "has", last.Channels, "channels")
	// Output: pages.tif#2 has 2 channels
}
