package classify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/rounds"
)

// MaxTogether bounds items times classes in [Classifier.LabelTogether], which holds 20 bytes for each.
const MaxTogether = 200_000_000

// A node is an item that takes part in labelling together.
type node struct {
	shape   *likeness.Shape
	row     int
	byClass []link
	// nearest is the cost of the elastic match with its best example, to weigh against its neighbours'.
	nearest float32
}

// LabelTogether labels the items by their likeness to the examples and to each
// other. Each item's own evidence spreads over a graph of near neighbours, so it
// needs no class to be present, nor the classes to be of one size. Time and memory
// grow about linearly with the number of items. Scores and rejections are those of [Classifier.Label].
func (c *Classifier) LabelTogether(ctx context.Context, items item.Collection, progress rounds.Progress) (*Result, error) {
	if items.Len() > MaxTogether/len(c.classes) {
		return nil, fmt.Errorf("%d items of %d classes are too many to label together; the limit on their product is %d",
			items.Len(), len(c.classes), MaxTogether)
	}
	nodes := make([]*node, items.Len())
	result, err := c.scan(ctx, items, progress, func(i int, q query, byClass []link) {
		best := slices.MinFunc(byClass, byCost)
		if c.latent != nil {
			best.cost = logCost(c.comparer.Mismatch(q.shape, c.shapes[best.to]))
		}
		nodes[i] = &node{shape: q.shape, row: i, byClass: byClass, nearest: best.cost}
	})
	if err != nil {
		return nil, err
	}
	nodes = slices.DeleteFunc(nodes, func(n *node) bool { return n == nil })
	if len(nodes) > 1 {
		if err := c.confer(ctx, nodes, progress); err != nil {
			return nil, err
		}
	}
	for _, n := range nodes {
		first, second := twoCheapest(n.byClass)
		joint, alone := c.choose(n.byClass, first, second), result.Items[n.row]
		joint.Score, joint.Scores = alone.Score, alone.Scores
		result.Items[n.row] = joint
	}
	return result, nil
}

const (
	// evidence turns a difference of elastic costs into log odds.
	evidence = 3
	// Beliefs are spread and then sharpened, several times over.
	spreadings = 3
)

// confer replaces the nodes' costs by those of their joint beliefs.
func (c *Classifier) confer(ctx context.Context, nodes []*node, progress rounds.Progress) error {
	members := make([]*likeness.Shape, len(nodes))
	for i, n := range nodes {
		members[i] = n.shape
	}
	links, err := findNeighbours(ctx, c.comparer, members, c.options.Seed, progress)
	if err != nil {
		return err
	}
	g, b := newGraph(links, nodes), beliefs{classes: len(c.classes), of: make([]float32, len(nodes)*len(c.classes))}
	for i, n := range nodes {
		least := slices.MinFunc(n.byClass, byCost).cost
		for class, l := range n.byClass {
			b.row(i)[class] = exp(evidence * (least - l.cost))
		}
		toUnitSum(b.row(i))
	}
	for round := range spreadings {
		if b, err = g.spread(ctx, b); err != nil {
			return err
		}
		b.sharpen()
		progress.Report("spreading the labels", round+1, spreadings)
	}
	for i, n := range nodes {
		for class, belief := range b.row(i) {
			n.byClass[class].cost = -float32(math.Log(float64(belief)+1e-30)) / evidence
		}
	}
	return nil
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }
