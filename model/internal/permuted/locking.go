package permuted

import (
	"context"
	"slices"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// locking is the stage, after ordering, that gives the first usable bag the identity matrix, as the
// paper does. Relabelling the rows of all bags alike leaves the objective unchanged, so it is done
// last: holding that bag still during the descent would only block moves.
type locking struct {
	Chunk int     // where to look for the bag
	Rows  []int32 // row j takes the place of Rows[j]; nil until the bag is found
}

func (l *locking) Next(*core.Fit) rounds.Round {
	if l.Rows == nil {
		return rounds.Round{Label: "locking", Chunks: []int{l.Chunk}}
	}
	return rounds.Round{Label: "locking"}
}

func (l *locking) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	if l.Rows != nil {
		for _, m := range c.Active {
			m.Points, m.Aligned = m.Points.Select(l.Rows), m.Aligned.Select(l.Rows)
		}
		return nil
	}
	return c.Read(ctx, func(_ int, it item.Item, m *core.Member) error {
		if len(sum.Lists["rows"]) > 0 {
			return nil
		}
		it, _ = withoutStrays(f.Model, it)
		own, err := baggers[f.Model.Kind].tuples(f.Model, it, m.Points.Len())
		if err != nil {
			return err
		}
		same, err := assign.Match(ctx, own.Data, m.Points.Data, own.Dim)
		for _, pair := range same.Pairs {
			sum.Append("rows", float64(pair.B))
		}
		return err
	})
}

func (l *locking) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	if l.Rows == nil {
		for _, row := range total.Lists["rows"] {
			l.Rows = append(l.Rows, int32(row))
		}
		l.Chunk++
		return false, nil
	}
	m := f.Model
	m.Mean = m.Mean.Select(l.Rows)
	for mode := range slices.Chunk(m.Modes, len(m.Mean.Data)) {
		copy(mode, bag.Bag{Dim: m.Mean.Dim, Data: mode}.Select(l.Rows).Data)
	}
	return true, nil
}
