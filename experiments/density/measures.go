package main

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
)

// likelihood measures the mean log density of held-out transforms, in a common frame changed by model.
func (l *lab) likelihood(model group.Transform) func(density.Kernel) (float64, error) {
	changed := func(transforms []group.Transform) (all []group.Transform) {
		for _, m := range transforms {
			all = append(all, m.Mul(model))
		}
		return all
	}
	return func(kernel density.Kernel) (mean float64, err error) {
		for digit := range classes {
			estimate, err := density.Fit(l.ctx, changed(l.known[digit]), density.Options{Kernel: kernel}, nil)
			if err != nil {
				return 0, err
			}
			values, err := estimate.At(l.ctx, changed(l.heldOut[digit]), nil)
			if err != nil {
				return 0, err
			}
			mean += stat.Mean(values, nil) / classes
		}
		return mean, nil
	}
}

// accuracy measures a classifier among some digits. Each draw borrows a density from 100
// transforms of other digits. If all ten compete, five lend, and the other five are asked about.
func (l *lab) accuracy(method classify.Method, digits ...int) func(density.Kernel) (float64, error) {
	seed := l.random.Uint64()
	return func(kernel density.Kernel) (percent float64, err error) {
		random := rand.New(rand.NewPCG(seed, 0)) // both kernels get the same draws
		for range l.draws {
			asked := slices.Clone(digits)
			random.Shuffle(len(asked), func(i, j int) { asked[i], asked[j] = asked[j], asked[i] })
			asked = asked[:min(len(asked), classes/2)]
			var lent []group.Transform
			for digit, known := range l.known {
				if !slices.Contains(asked, digit) {
					lent = append(lent, known...)
				}
			}
			prior, err := density.Fit(l.ctx, lent, density.Options{Kernel: kernel, MaxSamples: 100}, nil)
			if err != nil {
				return 0, err
			}
			share, err := l.trial(random, classify.Options{Method: method, Prior: prior}, digits, asked)
			if err != nil {
				return 0, err
			}
			percent += 100 * share / float64(l.draws)
		}
		return percent, nil
	}
}

// trial labels up to 100 of each digit that is asked about, from one random example of each digit, and returns the share that is right.
func (l *lab) trial(random *rand.Rand, o classify.Options, digits, asked []int) (float64, error) {
	const most = 100
	var examples, queries item.List
	var names, truth []string
	for _, digit := range digits {
		order, name := random.Perm(len(l.unseen[digit])), strconv.Itoa(digit)
		examples, names = append(examples, l.unseen[digit][order[0]]), append(names, name)
		for _, i := range order[1:min(1+most, len(order))] {
			if slices.Contains(asked, digit) {
				queries, truth = append(queries, l.unseen[digit][i]), append(truth, name)
			}
		}
	}
	classifier, err := classify.New(l.ctx, examples, names, o)
	if err != nil {
		return 0, err
	}
	result, err := classifier.Label(l.ctx, queries, nil)
	if err != nil {
		return 0, err
	}
	confusion, err := result.Confusion(truth)
	return confusion.Accuracy(), err
}
