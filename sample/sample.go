// Package sample holds a few real handwritten digits, for trying congeal and for tests.
//
// They are from MNIST, by Yann LeCun and Corinna Cortes, under CC BY-SA 3.0; see CREDIT.txt.
// Each is 28 x 28 pixels of 8 bits, with bright ink on black. Every call returns new copies.
package sample

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"slices"

	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/picture"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

//go:embed CREDIT.txt threes.npy digits.npy digits.csv examples
var files embed.FS

const classes = 10

// Files returns the sample as ordinary files, which CREDIT.txt lists.
func Files() fs.FS { return files }

// Threes returns 100 threes.
func Threes() item.List { return stack("threes.npy") }

// Digits returns 20 of each digit, in the order 0 to 9 repeated, and their labels.
func Digits() (digits item.List, labels []int) {
	digits = stack("digits.npy")
	for i := range digits {
		labels = append(labels, i%classes)
	}
	return digits, labels
}

// Examples returns one more of each digit, from 0 to 9.
func Examples() item.List {
	examples := make(item.List, classes)
	for digit := range examples {
		examples[digit].Image = must(picture.Decode(must(files.ReadFile(fmt.Sprintf("examples/%d/%[1]d.png", digit)))))
	}
	return examples
}

func stack(name string) (images item.List) {
	pixels, shape, err := npy.Read[uint8](bytes.NewReader(must(files.ReadFile(name))))
	layout := raster.Layout{W: must(shape, err)[2], H: shape[1], Channels: 1, Slices: 1}
	for data := range slices.Chunk(pixels, layout.W*layout.H) {
		images = append(images, item.Item{Image: &raster.Image{Layout: layout, Data: data}})
	}
	return images
}

// must is for reading the embedded files, which cannot fail in a sound build.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
