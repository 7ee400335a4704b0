package orient

import (
	"strconv"

	"github.com/congeal/congeal/internal/surface"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// Offer puts item i forward as an exemplar, with numbers that describe its shape.
func Offer(sum *rounds.Sum, i int, signature []float64) {
	sum.Append("offered", float64(i))
	sum.Append("signatures", signature...)
}

// ChooseExemplars returns up to n of the items offered, the most typical first.
// Up to half are taken from those with known landmarks.
func ChooseExemplars(f *core.Fit, total *rounds.Sum, n int) ([]int, error) {
	offered := total.Lists["offered"]
	if len(offered) < 2 {
		return nil, core.TooFew(len(offered))
	}
	var items, chosen [2][]int
	var signatures [2][][]float64
	width := len(total.Lists["signatures"]) / len(offered)
	for k, i := range offered {
		side := 1
		if _, known := f.Options.Landmarks[int(i)]; known {
			side = 0
		}
		items[side], signatures[side] = append(items[side], int(i)), append(signatures[side], total.Lists["signatures"][k*width:][:width])
	}
	quota := max((n+1)/2, n-len(items[1]))
	for side := range items {
		for _, k := range surface.Exemplars(signatures[side], quota) {
			chosen[side] = append(chosen[side], items[side][k])
		}
		quota = n - len(chosen[0])
	}
	return append(chosen[0], chosen[1]...), nil
}

// ExemplarKey names the list that holds what exemplar i contributes to a sum.
func ExemplarKey(i int) string { return "exemplar " + strconv.Itoa(i) }
