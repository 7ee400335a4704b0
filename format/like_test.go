package format_test

import (
	"bytes"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func TestWriteLikeReadsBackInOrder(t *testing.T) {
	labels := image.NewPaletted(image.Rect(0, 0, 9, 8), color.Palette{color.Black, color.White, color.White, color.RGBA{R: 255, A: 255}})
	for inputs, want := range map[string]string{
		"t2.png t10.TIF t11.jpg t12.bmp": "t10.TIF t11.png t12.png t2.png",
		"b/x.png a/x.png":                "0_x.png 1_x.png",
		"z.png =a'<b>細.png":              "0_z.png 1_=a'<b>細.png",
		"x.jpg x.png":                    "0_x.png 1_x.png",
	} {
		t.Chdir(t.TempDir())
		paths := strings.Fields(inputs)
		for i, path := range paths {
			labels.Pix[i] = 2
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				t.Fatal(err)
			}
			if _, err := format.Write(path, item.Images(raster.FromPaletted(labels))); err != nil {
				t.Fatal(err)
			}
		}
		clear(labels.Pix)
		before := imagesLike(t, "out", paths...)
		written, _ := filepath.Glob("out/*")
		if got := strings.ReplaceAll(filepath.ToSlash(strings.Join(written, " ")), "out/", ""); got != want {
			t.Errorf("%s became %s, want %s", inputs, got, want)
		}
		if !slices.EqualFunc(before, imagesLike(t, "again", "out"), func(a, b *raster.Image) bool {
			return bytes.Equal(a.Data, b.Data) && (a.Indexed == nil || b.Indexed != nil && bytes.Equal(a.Indexed.Pix, b.Indexed.Pix))
		}) {
			t.Errorf("%s changed", inputs)
		}
	}
}

// imagesLike copies the images at the paths to target, and returns them.
func imagesLike(t *testing.T, target string, paths ...string) []*raster.Image {
	t.Helper()
	c, err := format.Open(paths, format.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	images := make([]*raster.Image, c.Len())
	for i := 0; i < len(images) && err == nil; i++ {
		images[i], err = item.Image(c, i)
	}
	if err == nil {
		err = c.WriteLike(t.Context(), target, c, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return images
}
