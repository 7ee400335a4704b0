package density

import (
	"fmt"
	"math"

	"github.com/congeal/congeal/group"
)

// A RowError says which transform of a list lies outside the group, and why.
type RowError struct {
	Row    int // counting from 0
	Reason string
}

func (e *RowError) Error() string { return fmt.Sprintf("transform %d %s", e.Row, e.Reason) }

// Check returns a [*RowError] for the first transform that is a reflection,
// singular or not finite.
func Check(transforms []group.Transform) error {
	for row, m := range transforms {
		if reason := fault(m); reason != "" {
			return &RowError{Row: row, Reason: reason}
		}
	}
	return nil
}

const (
	// maxEntry and its reciprocal keep all squared distances finite.
	maxEntry = 1e30
	// A determinant below this share of the squared entries is rounding error.
	minDeterminant = 1e-14
)

func fault(m group.Transform) string {
	for _, v := range m.Entries() {
		if !(math.Abs(v) <= maxEntry) {
			return "has an entry that is huge or not a number"
		}
	}
	linear := m.Mat2()
	switch det := linear.Det(); {
	case math.Abs(det) <= max(minDeterminant*squaredNorm(linear), 1/maxEntry):
		return "is singular"
	case det < 0:
		return "is a reflection"
	}
	return ""
}
