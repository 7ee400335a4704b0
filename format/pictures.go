package format

import (
	"bytes"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/congeal/congeal/format/picture"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// frameTime is how long an animation shows each frame.
const frameTime = 60 * time.Millisecond

func pictureKind(extension string, encode func(io.Writer, *raster.Image) error) kind {
	write := func(w io.Writer, it item.Item) error {
		if it.Image == nil {
			return fmt.Errorf("%s cannot be written as a picture", it.Form())
		}
		return encode(w, it.Image)
	}
	return kind{extension: extension, form: imageForm, read: readPicture, write: write}
}

func readPicture(f *file) (it item.Item, err error) {
	data, err := f.bytes()
	if err == nil {
		it.Image, err = picture.Decode(data)
	}
	return it, err
}

func openGIF(f *file) (contents, error) {
	c := contents{count: 1, item: func(int) (item.Item, error) { return readPicture(f) }}
	data, err := f.bytes()
	if err != nil || !bytes.HasPrefix(data, []byte("GIF")) { // pictures from the web are often misnamed
		return c, err
	}
	if c.count, err = picture.CountGIF(data); c.count == 1 {
		return c, err
	}
	// Each frame is drawn over the last, so they are decoded together and kept.
	decode := sync.OnceValues(func() ([]*raster.Image, error) { return picture.DecodeGIF(data) })
	c.item = func(i int) (item.Item, error) {
		frames, err := decode()
		if err != nil {
			return item.Item{}, err
		}
		return item.Item{Image: frames[i]}, nil
	}
	return c, err
}

func writeGIF(w io.Writer, items item.Collection) error {
	frames, err := item.AllImages(items)
	if err != nil {
		return err
	}
	return picture.WriteGIF(w, frames, frameTime)
}
