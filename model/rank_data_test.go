package model_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/idx"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// Each of MNIST's digits makes a model of 60 items, which then ranks 100 more of its own and 27 of the others.
func TestDataRanksAreCalibrated(t *testing.T) {
	if testing.Short() {
		t.Skip("fits ten models")
	}
	file, err := os.Open(photoPath(t, "mnist/t10k-labels-idx1-ubyte.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	labels, err := idx.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	var digits [10]item.List
	for i, image := range readPhotos(t, "mnist/t10k-images-idx3-ubyte.gz", 0, 0) {
		digits[labels.Data[i]] = append(digits[labels.Data[i]], item.Item{Image: image})
	}
	var own, others []model.Fitted
	for d, items := range digits {
		result, _ := mustFit(t, items[:60], model.Options{})
		own = append(own, mustProject(t, result.Model, items[60:160])...)
		for e := 1; e < 10; e++ {
			others = append(others, mustProject(t, result.Model, digits[(d+e)%10][3*e:3*e+3])...)
		}
	}
	above := func(all []model.Fitted, rank float64) float64 {
		return float64(len(slices.DeleteFunc(slices.Clone(all), func(f model.Fitted) bool { return f.Rank <= rank }))) / float64(len(all))
	}
	for rank, within := range map[float64][2]float64{0.5: {0.4, 0.6}, 0.9: {0.06, 0.15}, 0.99: {0.002, 0.025}} {
		t.Logf("above %g: %.1f%% of the same digit, %.0f%% of other digits", rank, 100*above(own, rank), 100*above(others, rank))
		if share := above(own, rank); share < within[0] || share > within[1] || above(others, rank) < 0.35 {
			t.Errorf("the rank %g is not calibrated", rank)
		}
	}
}

// BenchmarkPoints shows how time grows with the size of the bags: eight bent clouds of the plane.
func BenchmarkPoints(b *testing.B) {
	for _, n := range []int{500, 5000} {
		r := rand.New(rand.NewPCG(1, 2))
		var items item.List
		for range 16 {
			cloud, bend := bag.New(n, 2), 0.02*r.NormFloat64()
			for p := range slices.Chunk(cloud.Data, 2) {
				p[0] = 10 * r.Float64() * r.Float64()
				p[1] = 7*r.Float64()*r.Float64() + bend*p[0]*p[0]
			}
			items = append(items, item.Item{Points: cloud})
		}
		result, _ := mustFit(b, items[:8], model.Options{})
		b.Run(fmt.Sprint("fit/", n), func(b *testing.B) {
			for b.Loop() {
				mustFit(b, items[:8], model.Options{})
			}
		})
		b.Run(fmt.Sprint("project/", n), func(b *testing.B) {
			for b.Loop() {
				mustProject(b, result.Model, items[8:])
			}
		})
	}
}
