package model

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/congeal/congeal/model/internal/core"
)

// A Flag is a reason to look at an item whose numbers are all there.
type Flag = core.Flag

// The flags.
const (
	Odd     = core.Odd     // its Rank is above OddRank
	OddSize = core.OddSize // it is far larger or smaller than the rest, as if in other units
	Strays  = core.Strays  // lone points far from the rest were left out
)

const (
	// OddRank is the rank above which an item is flagged. About 1% of ordinary items pass it.
	OddRank = core.OddRank
	// FewestToRank items must make a model for it to tell what is ordinary.
	FewestToRank = core.FewestToRank
)

// CanRank reports whether enough items made the model for it to tell what is ordinary. If not, every Rank is NaN.
func (m *Model) CanRank() bool { return m.state().CanRank() }

// A Tally sums up the ranks of a set of items. The zero value is empty.
type Tally struct {
	Ranked int // items that have a rank
	High   int // of those, the ones that rank in the top fifth
}

// Add counts one item.
func (t *Tally) Add(f Fitted) {
	if !math.IsNaN(f.Rank) {
		t.Ranked++
	}
	if f.Rank > 0.8 {
		t.High++
	}
}

// Unlike reports whether the items, as a set, are unlike those that made the model, though each alone might
// pass: most rank in the top fifth, and chance would not explain it even if a third of ordinary items did.
func (t Tally) Unlike() bool {
	return 2*t.High > t.Ranked && distuv.Binomial{N: float64(t.Ranked), P: 1.0 / 3}.Survival(float64(t.High-1)) < 0.01
}
