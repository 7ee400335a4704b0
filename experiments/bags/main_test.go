package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

// Small threes stand in for the faces.
func TestAllFiguresAreDrawn(t *testing.T) {
	t.Chdir(t.TempDir())
	var threes item.List
	for _, three := range sample.Threes()[:12] {
		threes = append(threes, item.Item{Image: raster.FromPlanes(raster.Uint8, three.Image.Gray().Resize(12, 12))})
	}
	write := func(path string, items item.List) {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if _, err := format.Write(path, items); err != nil {
			t.Fatal(err)
		}
	}
	write("face.npy", threes)
	for person := range 6 {
		write(fmt.Sprintf("people/%d/face.png", person), threes[2*person:2*person+2])
	}
	var table strings.Builder
	if err := run(t.Context(), []string{"-face", "face.npy", "-people", "people"}, &table); err != nil {
		t.Fatal(err)
	}
	if figures, _ := filepath.Glob("figures/figure*.png"); len(figures) != 4 || strings.Count(table.String(), "smooth flow") != 2 {
		t.Errorf("the figures are %v, and the table is\n%s", figures, &table)
	}
	table.Reset()
	if err := run(t.Context(), []string{"face.npy", "people"}, &table); err != nil || strings.Count(table.String(), "of eigenfaces' error") != 2 {
		t.Errorf("%v, and the ratios are\n%s", err, &table)
	}
}
