package tiff_test

import (
	"bytes"
	"fmt"

	"github.com/congeal/congeal/format/tiff"
	"github.com/congeal/congeal/raster"
)

func Example() {
	frame := raster.NewImage(raster.Layout{W: 64, H: 48, Channels: 2, Type: raster.Uint16})
	var file bytes.Buffer
	if err := tiff.Encode(&file, frame, frame, frame); err != nil {
		panic(err)
	}
	r, err := tiff.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		panic(err)
	}
	last, err := r.Image(r.Len() - 1)
	fmt.Println(r.Len(), last.Channels, last.Type, err)
	// Output: 3 2 uint16 <nil>
}
