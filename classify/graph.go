package classify

import (
	"context"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/rounds"
)

// A graph is a random walk over the nodes. At node i it ends with probability
// stay[i], and otherwise takes one of steps[i].
type graph struct {
	steps [][]step
	stay  []float32
}

type step struct {
	to     int32
	weight float32
}

// weigh makes the links symmetric. A link has full weight up to the usual cost of its node's, and falls as a power of the
// mismatch beyond that. Only the share oneWay of that weight needs no link back, so a small class keeps to itself.
func weigh(links [][]link, usual []float32, oneWay float32) [][]step {
	const falloff, faintest = 4, 20 // the power; and in nats, so that no node is cut off
	steps := make([][]step, len(links))
	weight := func(from int, l link) float32 { return exp(-min(falloff*max(0, l.cost-usual[from]), faintest)) }
	for i := range links {
		for _, l := range links[i] {
			out := weight(i, l)
			if slices.ContainsFunc(links[l.to], func(back link) bool { return int(back.to) == i }) {
				back := weight(int(l.to), l)
				steps[i] = append(steps[i], step{l.to, oneWay*(out+back)/2 + (1-oneWay)*min(out, back)})
			} else {
				steps[i] = append(steps[i], step{l.to, oneWay * out / 2})
				steps[l.to] = append(steps[l.to], step{int32(i), oneWay * out / 2})
			}
		}
	}
	return steps
}

func newGraph(links [][]link, nodes []*node) *graph {
	const (
		oneWay = 0.2
		// A node holds to its own evidence firmly if its example is as near as any
		// neighbour, and next to not at all if its neighbours are much nearer.
		leastHold, evenHold, holdFalloff = 0.01, 50, 9
	)
	nearest := make([]float32, len(links))
	for i := range links {
		nearest[i] = nearestOther(links[i])
	}
	g := &graph{steps: weigh(links, nearest, oneWay), stay: make([]float32, len(links))}
	for i, steps := range g.steps {
		hold := leastHold + evenHold*exp(min(holdFalloff*(nearest[i]-nodes[i].nearest), 10))
		total := hold
		for _, s := range steps {
			total += s.weight
		}
		for k := range steps {
			steps[k].weight /= total
		}
		g.stay[i] = hold / total
	}
	return g
}

// nearestOther returns the cost of the first link that is not to a copy, which tells nothing new.
func nearestOther(links []link) float32 {
	const copyMismatch = 0.002
	for _, l := range links {
		if l.cost > logCost(copyMismatch) {
			return l.cost
		}
	}
	return links[0].cost
}

// spread gives each node the mean belief at the ends of short walks from it.
func (g *graph) spread(ctx context.Context, own beliefs) (beliefs, error) {
	const walkLength, chunk = 50, 512
	now, next := beliefs{own.classes, slices.Clone(own.of)}, beliefs{own.classes, slices.Clone(own.of)}
	for range walkLength {
		err := parallel.For(ctx, rounds.ChunkCount(len(g.stay), chunk), func(c int) error {
			for i := c * chunk; i < min((c+1)*chunk, len(g.stay)); i++ {
				row := next.row(i)
				for class, v := range own.row(i) {
					row[class] = g.stay[i] * v
				}
				for _, s := range g.steps[i] {
					simd.AddScaled(row, s.weight, now.row(int(s.to)))
				}
			}
			return nil
		})
		if err != nil {
			return beliefs{}, err
		}
		now, next = next, now
	}
	return now, nil
}
