// Package distance measures how far apart all pairs of items are, as bags of tuples.
package distance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/rounds"
)

// A Measure is a distance between two items.
type Measure string

// The measures. The first two are root mean square distances per tuple, in the input's units, or in
// radii if the pose takes out size. The next two are sqrt(2 - 2 K) for an affinity K between 0 and 1.
const (
	Transport     Measure = "transport"     // over which one bag's mass must move to become the other's
	Subspace      Measure = "subspace"      // between the items' reconstructions by a model
	Bhattacharyya Measure = "bhattacharyya" // between Gaussians fitted to the bags
	Kernelised    Measure = "kernelised"    // between Gaussians fitted to the bags' radial features
	Elastic       Measure = "elastic"       // the root of the mismatch of package [likeness], which has no unit
)

// MaxItems keeps the matrix within 2 GiB.
const MaxItems = 1 << 14

// Options say what to measure. The zero value gives the transport distance between the items as they lie.
type Options struct {
	// Measure is by default Subspace with a model, Elastic for silhouettes and outlines that may turn, and otherwise Transport.
	Measure Measure
	// Pose is taken out of each pair. The default is none, but for Elastic it is that of [likeness.Options].
	Pose group.Family
	// Mirror lets items be mirror images of each other, and implies the pose similarity.
	Mirror bool
	// Model, if given, makes the bags: each item is projected, and its pose taken out.
	Model *model.Model
	// Points is the size of the bags sampled from images and meshes, and the most that point sets keep.
	Points int
	// Width is that of the radial kernel of Kernelised. By default it is half of the usual bag's radius.
	Width float64
	// Affinity asks Bhattacharyya and Kernelised for K itself.
	Affinity bool
	Seed     uint64
}

// Validate reports options that are out of range or do not go together.
func (o Options) Validate() error {
	measure := o.measure()
	switch {
	case !slices.Contains([]Measure{Transport, Subspace, Bhattacharyya, Kernelised, Elastic}, measure):
		return fmt.Errorf("unknown measure %q", measure)
	case o.Model != nil && (o.Pose != "" || o.Mirror || measure == Elastic):
		return errors.New("a model takes out its own pose, and makes its own bags: give it no pose, mirror or elastic measure")
	case o.turns() && (measure == Bhattacharyya || measure == Kernelised):
		return fmt.Errorf("the %s kernel needs all items in one frame, which a model gives; it cannot turn each pair", measure)
	case o.Points != 0 && measure == Elastic:
		return errors.New("the elastic distance sets the number of points itself")
	case measure == Subspace && o.Model == nil:
		return errors.New("the subspace distance needs a model")
	case o.Points != 0 && o.Model != nil:
		return errors.New("a model sets the number of points itself")
	case !(o.Width >= 0 && o.Width <= math.MaxFloat64) || o.Width != 0 && measure != Kernelised:
		return errors.New("a width must be positive, and is for the kernelised measure alone")
	case o.Affinity && measure != Bhattacharyya && measure != Kernelised:
		return fmt.Errorf("the %s distance has no affinity; choose bhattacharyya or kernelised", measure)
	}
	return likeness.Options{Pose: o.Pose, Mirror: o.Mirror}.Validate()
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
	Form    likeness.Form // what Elastic compared; it leaves the rest unset
	Kind    model.Kind    // what the bags are made of
	Points  int           // in the largest bag
	Thinned int           // point sets that had more than that
	Width   float64       // of the radial kernel, if there is one
}

// Row returns the values between item i and every item, sharing their storage.
func (r *Result) Row(i int) []float64 { return r.Values[i*len(r.Status) : (i+1)*len(r.Status)] }

// Matrix measures all pairs of items, on all cores.
func Matrix(ctx context.Context, items item.Collection, o Options, listeners ...rounds.Progress) (*Result, error) {
	progress := rounds.Each(listeners...)
	if err := o.Validate(); err != nil {
		return nil, err
	}
	count := items.Len()
	if count < 2 || count > MaxItems {
		return nil, fmt.Errorf("distances need 2 to %d items, and the input has %d", MaxItems, count)
	}
	r := &Result{Measure: o.measure(), Status: make([]item.Status, count)}
	pair, usable, err := r.prepare(ctx, items, o, progress)
	if err != nil {
		return nil, err
	}
	r.Values = slices.Repeat([]float64{math.NaN()}, count*count)
	// Long rows go first, so that the cores finish together.
	fill := func(i int) (int, error) {
		for j := i; j < count && usable[i]; j++ {
			if !usable[j] {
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
		progress.Report("measuring", done, count*(count+1)/2)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// prepare reads the items, and does the work that each needs only once. It says which can be used.
func (r *Result) prepare(ctx context.Context, items item.Collection, o Options, progress rounds.Progress) (pairing, []bool, error) {
	c, err := o.survey(items)
	if err != nil {
		return nil, nil, err
	}
	if c != nil && (o.Measure == Elastic || o.Measure == "" && o.Points == 0 && c.Form == likeness.Outlines) {
		r.Measure = Elastic
		return r.elastic(ctx, items, c, progress)
	}
	sample, err := r.sampler(ctx, items, o)
	if err != nil {
		return nil, nil, err
	}
	var thinned atomic.Int64
	bags, usable, err := gather(ctx, items, r.Status, progress, func(it item.Item) (bag.Bag, item.Status, bool, error) {
		b, status, err := sample(it)
		if o.Model == nil && it.Points.Len() > b.Len() {
			thinned.Add(1)
		}
		return b, status, b.Len() > 0, err
	})
	if err != nil {
		return nil, nil, err
	}
	r.Thinned = int(thinned.Load())
	for _, b := range bags {
		r.Points = max(r.Points, b.Len())
	}
	p, err := r.takeOutPoses(ctx, bags, o, c != nil && c.Form == likeness.Glyphs && !o.Mirror)
	if err != nil {
		return nil, nil, err
	}
	pair, err := r.between(ctx, bags, p, o)
	return pair, usable, err
}

// gather returns what describe makes of each item, and whether that can be used. It sets the items' statuses.
func gather[T any](ctx context.Context, items item.Collection, statuses []item.Status, progress rounds.Progress,
	describe func(item.Item) (T, item.Status, bool, error)) ([]T, []bool, error) {
	all, usable, count := make([]T, items.Len()), make([]bool, items.Len()), 0
	read := func(i int) (bool, error) {
		it, err := items.Item(i)
		if errors.Is(err, item.ErrSkipped) {
			statuses[i] = item.Unreadable
			return false, nil
		}
		if err != nil {
			return false, err
		}
		if all[i], statuses[i], usable[i], err = describe(it); err != nil {
			return false, fmt.Errorf("%s: %w", items.Name(i), err)
		}
		return usable[i], nil
	}
	err := parallel.Ordered(ctx, len(all), read, func(i int, used bool) error {
		if used {
			count++
		}
		progress.Report("reading", i+1, len(all))
		return nil
	})
	if err == nil && count < 2 {
		err = errors.New("fewer than 2 items can be used")
	}
	return all, usable, err
}

func blankUnless(found bool) item.Status {
	if found {
		return item.OK
	}
	return item.Blank
}

// sampler returns the maker of an item's bag, which is empty if it cannot be used. For Subspace its one tuple is the scores.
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
		return tuples, blankUnless(tuples.Len() > 0), err
	}, nil
}
