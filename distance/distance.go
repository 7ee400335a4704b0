// Package distance measures how far apart all pairs of items are, as bags of tuples.
package distance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/rounds"
)

// A Measure is a distance between two items.
type Measure string

// The measures. The first two are root mean square distances per tuple, in the input's
// units. The others are sqrt(2 - 2 K) for an affinity K between 0 and 1.
const (
	Transport     Measure = "transport"     // over which one bag's mass must move to become the other's
	Subspace      Measure = "subspace"      // between the items' reconstructions by a model
	Bhattacharyya Measure = "bhattacharyya" // between Gaussians fitted to the bags
	Kernelised    Measure = "kernelised"    // between Gaussians fitted to the bags' radial features
)

// MaxItems keeps the matrix within 2 GiB.
const MaxItems = 1 << 14

// Options say what to measure. The zero value gives the transport distance between the items as they lie.
type Options struct {
	Measure Measure // default Subspace with a model, and Transport without
	// Model, if given, makes the bags: each item is projected, and its pose taken out.
	Model *model.Model
	// Points is the size of the bags sampled from images and meshes, and the most that point sets keep.
	Points int
	// Width is that of the radial kernel of Kernelised. By default it is half of the usual bag's radius.
	Width float64
	// Affinity asks Bhattacharyya and Kernelised for K itself.
	Affinity bool
	Seed     uint64
	Progress rounds.Progress
}

// Check reports options that are out of range or do not go together.
func (o Options) Check() error {
	measure := o.measure()
	switch {
	case !slices.Contains([]Measure{Transport, Subspace, Bhattacharyya, Kernelised}, measure):
		return fmt.Errorf("unknown measure %q", measure)
	case measure == Subspace && o.Model == nil:
		return errors.New("the subspace distance needs a model")
	case o.Points != 0 && o.Model != nil:
		return errors.New("a model sets the number of points itself")
	case !(o.Width >= 0 && o.Width <= math.MaxFloat64) || o.Width != 0 && measure != Kernelised:
		return errors.New("a width must be positive, and is for the kernelised measure alone")
	case o.Affinity && measure != Bhattacharyya && measure != Kernelised:
		return fmt.Errorf("the %s distance has no affinity; choose bhattacharyya or kernelised", measure)
	}
	return nil
}

func (o Options) measure() Measure {
	if o.Model != nil {
		return cmp.Or(o.Measure, Subspace)
	}
	return cmp.Or(o.Measure, Transport)
}

// A Result is a symmetric matrix, with what was chosen to make it.
type Result struct {
	Values []float64     // Values[i*len(Status)+j]; NaN where either item could not be used
	Status []item.Status // by item

	Measure Measure
	Kind    model.Kind // what the bags are made of
	Points  int        // in the largest bag
	Thinned int        // point sets that had more than that
	Width   float64    // of the radial kernel, if there is one
}

// Row returns the values between item i and every item, sharing their storage.
func (r *Result) Row(i int) []float64 { return r.Values[i*len(r.Status) : (i+1)*len(r.Status)] }

// Matrix measures all pairs of items, on all cores.
func Matrix(ctx context.Context, items item.Collection, o Options) (*Result, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	count := items.Len()
	if count < 2 || count > MaxItems {
		return nil, fmt.Errorf("distances need 2 to %d items, and the input has %d", MaxItems, count)
	}
	r := &Result{Measure: o.measure(), Status: make([]item.Status, count)}
	bags, err := r.gather(ctx, items, o)
	if err != nil {
		return nil, err
	}
	pair, err := r.prepare(ctx, bags, o)
	if err != nil {
		return nil, err
	}
	r.Values = slices.Repeat([]float64{math.NaN()}, count*count)
	// Long rows go first, so that the cores finish together.
	fill := func(i int) (int, error) {
		for j := i; j < count && bags[i].Len() > 0; j++ {
			if bags[j].Len() == 0 {
				continue
			}
			value, err := pair(i, j)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return 0, fmt.Errorf("%s and %s: %w", items.Name(i), items.Name(j), err)
			}
			r.Row(i)[j], r.Row(j)[i] = value, value
		}
		return count - i, nil
	}
	done := 0
	err = parallel.Ordered(ctx, count, fill, func(_, pairs int) error {
		done += pairs
		o.Progress.Report("measuring", done, count*(count+1)/2)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// gather returns each item's bag, which is empty if it cannot be used. For Subspace its one tuple is the scores.
func (r *Result) gather(ctx context.Context, items item.Collection, o Options) ([]bag.Bag, error) {
	sample, err := r.sampler(ctx, items, o)
	if err != nil {
		return nil, err
	}
	bags := make([]bag.Bag, items.Len())
	read := func(i int) (size int, err error) {
		it, err := items.Item(i)
		if errors.Is(err, item.ErrSkipped) {
			r.Status[i] = item.Unreadable
			return 0, nil
		}
		if err != nil {
			return 0, err
		}
		if bags[i], r.Status[i], err = sample(it); err != nil {
			return 0, fmt.Errorf("%s: %w", items.Name(i), err)
		}
		return it.Points.Len(), nil
	}
	return bags, parallel.Ordered(ctx, len(bags), read, func(i, size int) error {
		if r.Points = max(r.Points, bags[i].Len()); o.Model == nil && size > bags[i].Len() {
			r.Thinned++
		}
		o.Progress.Report("reading", i+1, len(bags))
		return nil
	})
}

func (r *Result) sampler(ctx context.Context, items item.Collection, o Options) (func(item.Item) (bag.Bag, item.Status, error), error) {
	if m := o.Model; m != nil {
		r.Kind, r.Points = m.Kind, m.Mean.Len()
		return func(it item.Item) (bag.Bag, item.Status, error) {
			f, err := m.Project(ctx, it)
			switch {
			case err != nil || math.IsNaN(f.Error):
				return bag.Bag{}, f.Status, err
			case r.Measure == Subspace: // the zero keeps the tuple from being empty when there are no modes
				return bag.Bag{Dim: len(f.Scores) + 1, Data: append(f.Scores, 0)}, f.Status, nil
			}
			return f.Aligned, f.Status, nil
		}, nil
	}
	s, err := model.NewSampler(items, o.Points, o.Seed)
	if err != nil {
		return nil, err
	}
	r.Kind = s.Kind
	return func(it item.Item) (bag.Bag, item.Status, error) {
		tuples, err := s.Bag(it)
		if tuples.Len() == 0 {
			return tuples, item.Blank, err
		}
		return tuples, item.OK, err
	}, nil
}
