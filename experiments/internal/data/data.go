// Package data reads what the experiments are pointed to.
package data

import (
	"errors"
	"fmt"
	"os"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/idx"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

// Images returns the images at a path.
func Images(path string) ([]*raster.Image, error) {
	items, err := format.Open([]string{path}, format.Options{As: format.Images})
	if err != nil {
		return nil, err
	}
	defer items.Close()
	return item.AllImages(items)
}

// Digits returns images with their labels from an IDX file, or with no path the built-in sample.
func Digits(path, labelPath string) (images []*raster.Image, labels []int, err error) {
	if path == "" {
		digits, labels := sample.Digits()
		images, err = item.AllImages(digits)
		return images, labels, err
	}
	if images, err = Images(path); err != nil {
		return nil, nil, err
	}
	file, err := os.Open(labelPath)
	if err != nil {
		return nil, nil, fmt.Errorf("-labels: %w", err)
	}
	defer file.Close()
	array, err := idx.Read(file)
	if err != nil || len(array.Data) != len(images) {
		return nil, nil, errors.Join(fmt.Errorf("%s does not hold a byte for each of the %d digits", labelPath, len(images)), err)
	}
	for _, label := range array.Data {
		labels = append(labels, int(label))
	}
	return images, labels, nil
}
