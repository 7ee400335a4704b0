package limit

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// lengths are those that a header may claim, mostly at the edges.
var lengths = rapid.OneOf(rapid.Int(), rapid.IntRange(-1, 3), rapid.Custom(func(t *rapid.T) int {
	return 1<<rapid.IntRange(0, 62).Draw(t, "power") + rapid.IntRange(-1, 1).Draw(t, "off")
}))

func TestImageAgreesWithExactArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, h, size := lengths.Draw(t, "w"), lengths.Draw(t, "h"), lengths.Draw(t, "size")
		pixels := new(big.Int).Mul(big.NewInt(int64(w)), big.NewInt(int64(h)))
		bytes := new(big.Int).Mul(pixels, big.NewInt(int64(size)))
		want := min(w, h, size) > 0 && max(w, h) <= Side && pixels.Cmp(big.NewInt(Pixels)) <= 0 && bytes.Cmp(big.NewInt(ItemBytes)) <= 0
		if err := Image(w, h, size); (err == nil) != want {
			t.Fatalf("got %v", err)
		}
	})
}

func TestEachLimitIsInclusive(t *testing.T) {
	for name, c := range map[string]struct{ within, past error }{
		"edge":     {Image(Side, 1, 1), Image(1, Side+1, 1)},
		"pixels":   {Image(1<<14, 1<<14, 1), Image(1<<14, 1<<14+1, 1)},
		"bytes":    {Image(1<<14, 1<<14, 16), Image(1<<14, 1<<14, 17)},
		"empty":    {Image(1, 1, 1), Image(0, 1, 1)},
		"count":    {Count(Items, Items, "items"), Count(Items+1, Items, "items")},
		"overflow": {Count(0, Items, "items"), Count(math.MinInt, Items, "items")},
		"plain":    {Backed(100, 100, 1), Backed(101, 100, 1)},
		"packed":   {Backed(100*Deflate, 100, Deflate), Backed(101*Deflate, 100, Deflate)},
		"negative": {Backed(0, 0, 1), Backed(-1, math.MaxInt64, 1)},
	} {
		if c.within != nil || c.past == nil {
			t.Errorf("%s: got %v at the limit, and %v past it", name, c.within, c.past)
		}
	}
}
