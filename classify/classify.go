// Package classify labels items from one or a few examples per class, and sorts unlabelled
// items into groups. It learns nothing beforehand. The items are images of ink, such as
// characters, symbols and silhouettes, or outlines, point sets and meshes. Images may
// have any size, and ink may be darker or lighter than its paper.
package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/rounds"
)

// A Method is a way to compare an item with an example.
type Method string

// The methods.
const (
	// Best bends each item onto the examples, and scores what is left: see package [likeness].
	Best Method = "best"
	// Latent is the classifier of Miller and Chefd'hotel, for images: the density of
	// the item's latent image under a class, times that of the affine map that it takes.
	Latent Method = "latent"
	// Transform is their classifier that looks at the density of the transform alone.
	// It tells apart classes that differ by a half turn, such as 6 and 9.
	Transform Method = "transform"
)

// Options shape a classifier. The zero value gives the [Best] method.
type Options struct {
	Method Method
	// Pose and Mirror say what [Best] takes out, as in [likeness.Options]. But by default
	// a silhouette may also be turned, if it then fits clearly better.
	Pose   group.Family
	Mirror bool
	// Prior is the density of transforms for [Latent] and [Transform], as learnt on other classes
	// and without shifts. By default it is learnt from the examples, if enough of them share a class.
	Prior *density.Estimate
	// Reject, unless 0, gives the status [item.NoMatch] and no label to items that fit no class. It is
	// the share of the classes' true members that may be turned away, and needs classes with several examples.
	Reject float64
	// ClassScores asks for [Labelled.Scores].
	ClassScores bool
	// Seed steers the sampling of meshes, and the search for neighbours in [Classifier.LabelTogether].
	Seed uint64
}

// Validate reports options that are out of range or do not go together.
func (o Options) Validate() error {
	switch method := cmp.Or(o.Method, Best); {
	case method != Best && method != Latent && method != Transform:
		return fmt.Errorf("unknown method %q", o.Method)
	case method == Best && o.Prior != nil:
		return errors.New("only the latent and transform methods take a density")
	case method != Best && (o.Mirror || cmp.Or(o.Pose, group.Affine) != group.Affine):
		return fmt.Errorf("the %s method always takes out an affine pose, with no mirror", method)
	case !(o.Reject >= 0 && o.Reject < 1):
		return errors.New("the share of items to reject must be at least 0 and less than 1, as in 0.05")
	}
	return o.likeness().Validate()
}

func (o Options) likeness() likeness.Options {
	if cmp.Or(o.Method, Best) != Best {
		return likeness.Options{}
	}
	return likeness.Options{Pose: o.Pose, Mirror: o.Mirror, Seed: o.Seed}
}

// MaxExamples bounds the examples of a classifier, which holds 6 to 30 KB for each.
const MaxExamples = 100_000

// A Classifier labels items by their likeness to its examples. It is safe for concurrent use.
type Classifier struct {
	options   Options
	classes   []string
	classOf   []int  // for each example
	unmatched []link // to each class's first example
	comparer  *likeness.Comparer
	shapes    []*likeness.Shape
	latent    *latentModel // nil for [Best]
	threshold float64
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
	err := o.Validate()
	if err != nil {
		return nil, err
	}
	c := &Classifier{options: o, classes: classes, shapes: make([]*likeness.Shape, len(labels))}
	for i, label := range labels {
		if c.classOf = append(c.classOf, index[label]); index[label] == len(c.unmatched) {
			c.unmatched = append(c.unmatched, link{int32(i), noLink.cost})
		}
	}
	c.comparer, err = likeness.New(examples, o.likeness())
	if err == nil && o.Pose == "" && cmp.Or(o.Method, Best) == Best && c.comparer.Form == likeness.Glyphs && c.comparer.Style.Kind == figure.Silhouette {
		// Masks often lie at any angle, but the classes may be arrows or bold letters, whose angle and holes matter.
		c.comparer, err = likeness.New(examples, likeness.Options{Pose: group.Affine, Upright: true})
	}
	if err != nil {
		return nil, err
	}
	err = parallel.For(ctx, len(labels), func(i int) error {
		q, status, err := read(c.comparer, examples, i)
		if c.shapes[i] = q.shape; err == nil && status != item.OK {
			err = fmt.Errorf("the example %s is %s", examples.Name(i), status)
		}
		return err
	})
	if err == nil && cmp.Or(o.Method, Best) != Best {
		c.latent, err = newLatentModel(ctx, examples, c.classOf, c.comparer.Style, o)
	}
	if err == nil {
		err = c.calibrate(ctx, examples)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// A query is an item with its shape.
type query struct {
	item.Item
	shape *likeness.Shape
}

// read describes item i, unless it is unreadable or blank.
func read(c *likeness.Comparer, items item.Collection, i int) (q query, status item.Status, err error) {
	if q.Item, err = items.Item(i); errors.Is(err, item.ErrSkipped) {
		return q, item.Unreadable, nil
	} else if err != nil {
		return q, "", err
	}
	if q.shape, err = c.Describe(q.Item); err != nil {
		return q, "", fmt.Errorf("%s: %w", items.Name(i), err)
	} else if q.shape == nil {
		return q, item.Blank, nil
	}
	return q, item.OK, nil
}

// Label labels each item on its own: no item's label depends on the others.
func (c *Classifier) Label(ctx context.Context, items item.Collection, progress rounds.Progress) (*Result, error) {
	return c.scan(ctx, items, progress, func(int, query, []link) {})
}

// scan reads and labels each item once, on all cores. It gives visit those
// that have a label, each with its link to the best example of each class.
func (c *Classifier) scan(ctx context.Context, items item.Collection, progress rounds.Progress, visit func(i int, q query, byClass []link)) (*Result, error) {
	if c.options.ClassScores && items.Len() > MaxTogether/len(c.classes) {
		return nil, fmt.Errorf("%d items of %d classes are too many to score each class; the limit on their product is %d", items.Len(), len(c.classes), MaxTogether)
	}
	result := &Result{Classes: c.classes, Items: make([]Labelled, items.Len()), Form: c.comparer.Form, Silhouettes: c.comparer.Style.Kind == figure.Silhouette, Threshold: c.threshold}
	err := inChunks(ctx, items.Len(), "matching the examples", progress, func(i int) error {
		q, status, err := read(c.comparer, items, i)
		if result.Items[i] = (Labelled{Status: status, Example: -1}); status != item.OK {
			return err
		}
		byClass := c.compare(q, -1)
		if result.Items[i] = c.verdict(byClass); result.Items[i].Label != "" {
			visit(i, q, byClass)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// compare links a query to the best example of each class, passing over one example. A class
// that was ruled out without matching has its first example, at the greatest cost.
func (c *Classifier) compare(q query, without int) []link {
	links := c.shortlist(q.shape, without)
	if c.latent != nil {
		c.latent.score(q.Image, links, without < 0) // a mean has seen the example that is passed over
	} else {
		for i, l := range links {
			links[i].cost = logCost(c.comparer.Mismatch(q.shape, c.shapes[l.to]))
		}
	}
	byClass := slices.Clone(c.unmatched)
	for _, l := range links {
		if best := &byClass[c.classOf[l.to]]; l.cost < best.cost && int(l.to) != without {
			*best = l
		}
	}
	return byClass
}

// inChunks calls work for each i below n, on all cores, and reports progress.
func inChunks(ctx context.Context, n int, label string, progress rounds.Progress, work func(i int) error) error {
	const size = 8
	return parallel.Ordered(ctx, rounds.ChunkCount(n, size), func(chunk int) (int, error) {
		end := min(n, (chunk+1)*size)
		for i := chunk * size; i < end; i++ {
			if err := cmp.Or(ctx.Err(), work(i)); err != nil {
				return 0, err
			}
		}
		return end, nil
	}, func(_, done int) error {
		progress.Report(label, done, n)
		return nil
	})
}
