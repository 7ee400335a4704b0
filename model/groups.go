package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/anova"
)

// Limits of a comparison of groups.
const (
	MaxGroups       = 64
	MaxPermutations = 1_000_000
	// mostPaired groups are also compared two at a time.
	mostPaired = 5
)

// ErrNoGroups is the error for labels that give nothing to compare.
var ErrNoGroups = errors.New("no groups to compare")

// GroupOptions are the settings of a comparison. The zero value works.
type GroupOptions struct {
	Permutations int // default 999
	Seed         uint64
}

// Validate reports settings that no comparison accepts.
func (o GroupOptions) Validate() error {
	if o.Permutations < 0 || o.Permutations > MaxPermutations {
		return fmt.Errorf("%d permutations: choose 1 to %d", o.Permutations, MaxPermutations)
	}
	return nil
}

// A Measure is what a test compares.
type Measure string

// The measures.
const (
	Shape           Measure = "shape"             // with each item scaled to one size
	ShapeBeyondSize Measure = "shape beyond size" // the same, less its regression on log size: allometry
	Form            Measure = "form"              // with each item at its own size
	LogSize         Measure = "log size"
)

// A Group is the items with one label.
type Group struct {
	Name  string
	Count int
	Size  float64 // their geometric mean
	Mean  bag.Bag // their mean shape, in the common frame; [Model.DrawTuples] draws it
	// Difference is the distance, at each tuple, of Mean from the mean of all other groups' items.
	Difference []float64
}

// A GroupTest is a permutation test of whether groups differ. Its F, RSquared and P are for the
// items as wholes, and its PointShares and PointP for each tuple.
type GroupTest struct {
	Measure Measure
	Pair    []string // the two groups that are compared, or nil for all
	anova.Test
}

// A Comparison says whether groups differ, and where.
type Comparison struct {
	Groups []Group     // by name
	Tests  []GroupTest // the first is of all groups' Shape
}

// CanCompare reports whether the tuples are positions alone, as [Result.Compare] needs.
func (m *Model) CanCompare() bool { return m.Spatial == m.Mean.Dim }

// Compare tests whether the items with different labels differ. It leaves out those with an empty label, and those that
// are neither ok nor partial. The correspondence was found without the labels, so it favours no answer.
func (r *Result) Compare(ctx context.Context, labels []string, o GroupOptions) (*Comparison, error) {
	switch err := o.Validate(); {
	case err != nil:
		return nil, err
	case len(labels) != r.Len():
		return nil, fmt.Errorf("%d labels for %d items", len(labels), r.Len())
	case !r.Model.CanCompare():
		return nil, fmt.Errorf("%w: the tuples of a model of %s are not positions alone", ErrNoGroups, r.Model.Kind)
	case o.Permutations == 0:
		o.Permutations = 999
	}
	members, err := r.members(labels)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Groups: groupsOf(members)}
	if n := len(c.Groups); n < 2 || n > MaxGroups || n == len(members) {
		return nil, fmt.Errorf("%w: %d usable items have %d labels, and it takes 2 to %d, some shared", ErrNoGroups, len(members), n, MaxGroups)
	}
	err = c.test(ctx, members, nil, o)
	for a := 0; a < len(c.Groups) && len(c.Groups) > 2 && len(c.Groups) <= mostPaired; a++ {
		for _, other := range c.Groups[a+1:] {
			err = errors.Join(err, c.test(ctx, members, []string{c.Groups[a].Name, other.Name}, o))
		}
	}
	return c, err
}

// A labelled item has its shape at the place and size of the model's mean.
type labelled struct {
	label string
	shape bag.Bag
	size  float64
}

func (r *Result) members(labels []string) (members []labelled, err error) {
	mean, dim := r.Model.Mean, r.Model.Spatial
	for i, label := range labels {
		f, err := r.Item(i)
		if err != nil {
			return nil, err
		}
		if label != "" && (f.Status == item.OK || f.Status == item.Partial) && f.Size > 0 {
			frame := group.Shift(mean.Centroid()...).Mul(group.Scale(mean.Radius(dim)/f.Aligned.Radius(dim), dim))
			members = append(members, labelled{label, f.Aligned.Moved(frame.Mul(group.Shift(f.Aligned.Centroid()...).Inverse()), dim), f.Size})
		}
	}
	return members, nil
}

func namesOf(members []labelled) (names []string) {
	for _, m := range members {
		names = append(names, m.label)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func groupsOf(members []labelled) []Group {
	names := namesOf(members)
	groups := make([]Group, len(names))
	if len(names) > MaxGroups {
		return groups
	}
	for k, name := range names {
		first := members[0].shape
		g, others := Group{Name: name, Mean: bag.New(first.Len(), first.Dim), Difference: make([]float64, first.Len())}, make([]float64, len(first.Data))
		for _, m := range members {
			if m.label == name {
				simd.AddScaled(g.Mean.Data, 1, m.shape.Data)
				g.Count, g.Size = g.Count+1, g.Size+math.Log(m.size)
			} else {
				simd.AddScaled(others, 1, m.shape.Data)
			}
		}
		g.Size = math.Exp(g.Size / float64(g.Count))
		simd.Scale(g.Mean.Data, 1/float64(g.Count))
		for at, v := range g.Mean.Data {
			g.Difference[at/first.Dim] = math.Hypot(g.Difference[at/first.Dim], v-others[at]/float64(len(members)-g.Count))
		}
		groups[k] = g
	}
	return groups
}

// test adds the tests of a pair of groups, or with nil of all.
func (c *Comparison) test(ctx context.Context, members []labelled, pair []string, o GroupOptions) error {
	members = slices.DeleteFunc(slices.Clone(members), func(m labelled) bool { return pair != nil && !slices.Contains(pair, m.label) })
	names, centre := namesOf(members), members[0].shape.Centroid()
	for _, measure := range []Measure{Shape, ShapeBeyondSize, Form, LogSize} {
		design, dim := anova.Design{Permutations: o.Permutations, Seed: o.Seed}, members[0].shape.Dim
		var data []float64
		for _, m := range members {
			design.Groups = append(design.Groups, slices.Index(names, m.label))
			switch measure {
			case Shape:
				data = append(data, m.shape.Data...)
			case ShapeBeyondSize:
				data, design.Covariate = append(data, m.shape.Data...), append(design.Covariate, math.Log(m.size))
			case Form:
				data = append(data, m.shape.Moved(group.Scale(m.size/members[0].size, dim).About(centre...), dim).Data...)
			case LogSize:
				data, dim = append(data, math.Log(m.size)), 1
			}
		}
		t, err := design.Run(ctx, data, dim)
		if err != nil {
			return err
		}
		c.Tests = append(c.Tests, GroupTest{measure, pair, t})
	}
	return nil
}
