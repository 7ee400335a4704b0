package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/distance"
	"github.com/congeal/congeal/item"
)

// A chooser parts items, in a random order, into examples and the rest.
type chooser func(order []int) (examples, rest []int, err error)

// random takes the first few of each class, and at most half of them.
func (l *lab) random(each int) chooser {
	return func(order []int) (examples, rest []int, _ error) {
		left, taken := map[string]int{}, map[string]int{}
		for _, label := range l.labels {
			left[label]++
		}
		for _, i := range order {
			if label := l.labels[i]; taken[label] < min(each, left[label]/2) {
				examples, taken[label] = append(examples, i), taken[label]+1
			} else {
				rest = append(rest, i)
			}
		}
		return examples, rest, nil
	}
}

// typical takes the most typical of 100 of each class, none of which is then asked about.
func (l *lab) typical(order []int) (examples, rest []int, err error) {
	pool, rest, _ := l.random(100)(order)
	byClass := map[string][]int{}
	for _, i := range pool {
		byClass[l.labels[i]] = append(byClass[l.labels[i]], i)
	}
	for _, label := range slices.Sorted(maps.Keys(byClass)) {
		members, _ := l.pick(byClass[label])
		found, err := classify.Discover(l.ctx, members, classify.DiscoverOptions{Groups: 1}, nil)
		if err != nil {
			return nil, nil, err
		}
		examples = append(examples, byClass[label][found.Groups[0].Typical])
	}
	return examples, rest, nil
}

// label labels up to 500 items, and returns their true labels too.
func (l *lab) label(o classify.Options, examples, rest []int) (*classify.Result, []string, error) {
	items, names := l.pick(examples)
	c, err := classify.New(l.ctx, items, names, o)
	if err != nil {
		return nil, nil, err
	}
	items, truth := l.pick(rest[:min(len(rest), 500)])
	result, err := c.Label(l.ctx, items, nil)
	return result, truth, err
}

func (l *lab) accuracy(o classify.Options, choose chooser) func() (float64, error) {
	return func() (float64, error) {
		return l.mean(l.draws, func(order []int) (float64, error) {
			examples, rest, err := choose(order)
			if err != nil {
				return 0, err
			}
			// The rest starts with what the commonest classes had to spare, so its end is the fairer sample.
			slices.Reverse(rest)
			result, truth, err := l.label(o, examples, rest)
			if err != nil {
				return 0, err
			}
			confusion, err := result.Confusion(truth)
			return confusion.Accuracy(), err
		})
	}
}

// rejected measures the share of members, or of strangers, that five examples each of the digits 0 to 4 turn away.
func (l *lab) rejected(members bool) func() (float64, error) {
	return func() (float64, error) {
		return l.mean(l.draws, func(order []int) (float64, error) {
			examples, rest, _ := l.random(5)(order)
			examples = slices.DeleteFunc(examples, func(i int) bool { return l.labels[i] >= "5" })
			rest = slices.DeleteFunc(rest, func(i int) bool { return (l.labels[i] < "5") != members })
			result, truth, err := l.label(classify.Options{Reject: 0.05}, examples, rest)
			if err != nil {
				return 0, err
			}
			kept := slices.DeleteFunc(result.Items, func(v classify.Labelled) bool { return v.Status == item.NoMatch })
			return 1 - float64(len(kept))/float64(len(truth)), nil
		})
	}
}

// purity measures the share of up to 2,000 items that have their group's commonest label, over a fifth of the draws.
func (l *lab) purity(o classify.DiscoverOptions) func() (float64, error) {
	return func() (float64, error) {
		return l.mean(max(l.draws/5, 1), func(order []int) (share float64, _ error) {
			items, truth := l.pick(order[:min(len(order), 2000)])
			found, err := classify.Discover(l.ctx, items, o, nil)
			if err != nil {
				return 0, err
			}
			for g := range found.Groups {
				counts := map[string]int{}
				for i, m := range found.Items {
					if m.Group == g {
						counts[truth[i]]++
					}
				}
				share += float64(slices.Max(slices.Collect(maps.Values(counts)))) / float64(len(items))
			}
			return share, nil
		})
	}
}

// bullsEye measures the share of each item's class, itself included, among its nearest: twice as many as the class has.
func (l *lab) bullsEye() (float64, error) {
	apart, err := distance.Matrix(l.ctx, l.items, distance.Options{Mirror: true}, nil)
	if err != nil {
		return 0, err
	}
	sizes, order := map[string]int{}, make([]int, len(l.items))
	for i, label := range l.labels {
		sizes[label], order[i] = sizes[label]+1, i
	}
	var found, all float64
	for i, label := range l.labels {
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(apart.Row(i)[a], apart.Row(i)[b]) })
		for _, j := range order[:min(2*sizes[label], len(order))] {
			if l.labels[j] == label {
				found++
			}
		}
		all += float64(sizes[label])
	}
	return 100 * found / all, nil
}
