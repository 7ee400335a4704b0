// Package classify labels images of ink, such as characters, symbols and silhouettes,
// from one or a few examples per class. It learns nothing beforehand. Images may
// have any size, and ink may be darker or lighter than its paper.
package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

// A Method is a way to compare an item with an example.
type Method string

// The methods.
const (
	// Best bends maps of edge directions onto each other, and scores what is left.
	Best Method = "best"
	// Latent is the one-example classifier of Miller and Chefd'hotel: the likelihood
	// of the residual after an affine alignment, times the density of that transform.
	Latent Method = "latent"
	// Transform is their classifier that looks at the density of the transform alone.
	// It tells apart classes that differ by a half turn, such as 6 and 9.
	Transform Method = "transform"
)

// Options shape a classifier. The zero value gives the [Best] method.
type Options struct {
	Method Method
	// Prior is the density of transforms for [Latent] and [Transform], as learnt on other
	// classes and without shifts. The default is one broad kernel at the identity.
	Prior *density.Estimate
	// Seed steers the search for neighbours in [Classifier.LabelTogether].
	Seed uint64
}

// defaultPriorBandwidth is about the spread of handwriting.
const defaultPriorBandwidth = 0.25

// MaxExamples bounds the examples of a classifier, which holds 24 KB for each.
const MaxExamples = 100_000

// A Classifier labels items by their likeness to its examples. It is safe for concurrent use.
type Classifier struct {
	classes   []string
	classOf   []int  // for each example
	unmatched []link // to each class's first example
	elastic   *elastic
	affine    *affine // nil for [Best]
	seed      uint64
}

// New returns a classifier for the examples, which have a label each and at least two
// different ones. A blank or unreadable example is an error.
func New(ctx context.Context, examples item.Collection, labels []string, o Options) (*Classifier, error) {
	classes, index := distinct(labels)
	switch {
	case len(labels) != examples.Len():
		return nil, fmt.Errorf("%d labels for %d examples", len(labels), examples.Len())
	case len(labels) > MaxExamples:
		return nil, fmt.Errorf("%d examples; the limit is %d", len(labels), MaxExamples)
	case len(classes) < 2:
		return nil, errors.New("the examples must show at least two classes")
	case slices.Contains(classes, ""):
		return nil, fmt.Errorf("the example %s has an empty label", examples.Name(slices.Index(labels, "")))
	}
	c := &Classifier{classes: classes, seed: o.Seed}
	for i, label := range labels {
		if c.classOf = append(c.classOf, index[label]); index[label] == len(c.unmatched) {
			c.unmatched = append(c.unmatched, link{int32(i), noLink.cost})
		}
	}
	var err error
	c.elastic = newElastic(c.classOf)
	if c.affine, err = o.newAffine(ctx, len(labels)); err != nil {
		return nil, err
	}
	err = parallel.For(ctx, len(labels), func(i int) error {
		m, err := item.Image(examples, i)
		if err != nil {
			return err
		}
		g, inked := newGlyph(m)
		if !inked {
			return fmt.Errorf("the example %s is blank", examples.Name(i))
		}
		if c.elastic.learn(i, &g); c.affine != nil {
			c.affine.latents[i].drawSoft(&g)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// newAffine returns the paper's method if the options ask for one, and otherwise nil.
func (o Options) newAffine(ctx context.Context, examples int) (*affine, error) {
	switch cmp.Or(o.Method, Best) {
	case Best:
		if o.Prior != nil {
			return nil, errors.New("only the latent and transform methods take a density")
		}
		return nil, nil
	case Latent, Transform:
		var err error
		if o.Prior == nil {
			o.Prior, err = density.Fit(ctx, []group.Transform{group.Identity()}, density.Options{Bandwidth: defaultPriorBandwidth}, nil)
		}
		return &affine{latents: make([]canvas, examples), prior: o.Prior, transformOnly: o.Method == Transform}, err
	}
	return nil, fmt.Errorf("unknown method %q", o.Method)
}

// Label labels each item on its own: no item's label depends on the others.
func (c *Classifier) Label(ctx context.Context, items item.Collection, progress rounds.Progress) (*Result, error) {
	result := &Result{Classes: c.classes, Items: make([]Labelled, items.Len())}
	err := c.scan(ctx, items, result, progress, func(i int, _ *matcher, byClass []link) {
		result.Items[i] = c.verdict(byClass)
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// scan reads each item once, on all cores. It gives visit a matcher whose query is the
// item, and its link to the best example of each class; or marks it as failed in the result.
func (c *Classifier) scan(ctx context.Context, items item.Collection, result *Result, progress rounds.Progress,
	visit func(i int, m *matcher, byClass []link)) error {
	return inChunks(ctx, items.Len(), "matching the examples", progress, func(i int) error {
		image, err := item.Image(items, i)
		if errors.Is(err, item.ErrSkipped) {
			result.Items[i] = Labelled{Status: item.Unreadable, Example: -1}
			return nil
		} else if err != nil {
			return err
		}
		g, inked := newGlyph(image)
		if !inked {
			result.Items[i] = Labelled{Status: item.Blank, Example: -1}
			return nil
		}
		m := matchers.Get().(*matcher)
		defer matchers.Put(m)
		m.describe(&m.query, &g)
		visit(i, m, c.compare(m, &g))
		return nil
	})
}

// compare links a query to the best example of each class. A class that was
// ruled out without matching has its first example, at the greatest cost.
func (c *Classifier) compare(m *matcher, g *glyph) []link {
	var links []link
	if c.affine != nil {
		links = c.affine.costs(g)
	} else {
		links = c.elastic.costs(m)
	}
	byClass := slices.Clone(c.unmatched)
	for _, l := range links {
		if best := &byClass[c.classOf[l.to]]; l.cost < best.cost {
			*best = l
		}
	}
	return byClass
}

// verdict picks the two cheapest classes.
func (c *Classifier) verdict(byClass []link) Labelled {
	first, second := 0, 1
	for class := 1; class < len(byClass); class++ {
		if byClass[class].cost < byClass[first].cost {
			first, second = class, first
		} else if byClass[class].cost < byClass[second].cost {
			second = class
		}
	}
	return Labelled{
		Status: item.OK, Label: c.classes[first], RunnerUp: c.classes[second],
		Margin: float64(byClass[second].cost - byClass[first].cost), Example: int(byClass[first].to),
	}
}

// inChunks calls work for each i below n, on all cores, and reports progress.
func inChunks(ctx context.Context, n int, label string, progress rounds.Progress, work func(i int) error) error {
	const size = 8
	return parallel.Ordered(ctx, rounds.ChunkCount(n, size), func(chunk int) (int, error) {
		end := min(n, (chunk+1)*size)
		for i := chunk * size; i < end; i++ {
			if err := work(i); err != nil {
				return 0, err
			}
		}
		return end, nil
	}, func(_, done int) error {
		progress.Report(label, done, n)
		return nil
	})
}
