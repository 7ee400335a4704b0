package main

import (
	"image"
	"image/color"
	"testing"
)

// Each picture is light marks on black, which a wrong range of grey or a failed job would not give.
func TestPicturesShowSomething(t *testing.T) {
	if testing.Short() {
		t.Skip("runs four jobs")
	}
	for name, job := range pictures {
		page, err := job(t.Context())
		if err != nil || page.Bounds() != image.Rect(0, 0, width, height) {
			t.Fatalf("%s: %v", name, err)
		}
		lit := 0.0
		for i := range width * height {
			if color.GrayModel.Convert(page.At(i%width, i/width)).(color.Gray).Y > 64 {
				lit += 1.0 / (width * height)
			}
		}
		if lit < 0.03 || lit > 0.5 {
			t.Errorf("%s: %.0f%% of the pixels are lit", name, 100*lit)
		}
	}
}
