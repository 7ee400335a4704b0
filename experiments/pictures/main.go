// Command pictures runs four jobs with their defaults, on generated data and the sample
// digits, and draws the results for the README.
//
//	go run ./experiments/pictures -o docs/pictures
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/image/draw"
)

// Every picture has this size in pixels, so that they line up in a table.
const width, height = 600, 200

var pictures = map[string]func(context.Context) (image.Image, error){
	"movie.png": movie, "shapes.png": shapes, "modes.png": modes, "groups.png": groups,
}

func main() {
	folder := flag.String("o", "docs/pictures", "the folder to write")
	flag.Parse()
	if err := run(context.Background(), *folder); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for name, job := range pictures {
		page, err := job(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		var file bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, page); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name), file.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// place scales a cell to a square of the page, less a margin.
func place(page draw.Image, cell image.Image, left, top, side, margin int) {
	draw.CatmullRom.Scale(page, image.Rect(left, top, left+side, top+side).Inset(margin), cell, cell.Bounds(), draw.Src, nil)
}

// greyPage returns a black page.
func greyPage() *image.Gray { return image.NewGray(image.Rect(0, 0, width, height)) }

// coarsened keeps 32 grey levels, which look the same and take half the bytes.
func coarsened(page *image.Gray) *image.Gray {
	for i, v := range page.Pix {
		page.Pix[i] = v&^7 | v>>5
	}
	return page
}
