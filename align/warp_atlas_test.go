package align_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/item"
)

// hippocampi returns the first volumes of one folder of that data set.
func hippocampi(t *testing.T, kind string) item.Collection {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("CONGEAL_DATA"), "hippocampus", kind, "*.nii.gz"))
	if len(paths) < 16 || testing.Short() {
		t.Skip("needs the hippocampus set in CONGEAL_DATA")
	}
	c, err := format.Open(paths[:16], format.Options{As: format.Images})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// meanDice returns the overlap of each of two labels, over all pairs of volumes.
func meanDice(volumes item.List) float64 {
	var total, count float64
	for i, a := range volumes {
		for _, b := range volumes[:i] {
			var both, sizes [3]float64
			for z := range a.Image.Slices {
				others := b.Image.Plane(z).Pix
				for k, label := range a.Image.Plane(z).Pix {
					sizes[int(label)]++
					if sizes[int(others[k])]++; label == others[k] {
						both[int(label)]++
					}
				}
			}
			total, count = total+2*both[1]/sizes[1]+2*both[2]/sizes[2], count+2
		}
	}
	return total / count
}

// The published labels take no part in the alignment.
func TestAnAtlasOfHippocampi(t *testing.T) {
	images, labels := hippocampi(t, "images"), hippocampi(t, "labels")
	var dice [2]float64
	for k := range dice {
		r := aligned(t, images, align.Options{Warp: k == 1, SkipMeans: true})
		_, moved := applyAll(t, labels, r.Transforms(), align.ApplyOptions{}.For(r.Table(images)))
		dice[k] = meanDice(moved)
	}
	if t.Logf("Dice of all pairs: %.3f with matrices, %.3f with warps", dice[0], dice[1]); dice[1] < 0.73 {
		t.Error("that is too low")
	}
}
