package core

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/model/internal/subspace"
	"github.com/congeal/congeal/rounds"
)

// DefaultModes is the most that a model keeps unless it is told how many.
const DefaultModes = 20

const (
	// defaultShare of the variance is what those modes need explain.
	defaultShare = 0.95
	// spareProbes beyond the modes wanted speed up subspace iteration.
	spareProbes = 10
	maxPasses   = 25
	// settledGain is the share of the variance that a further pass must add.
	settledGain = 1e-6
)

// Components is the stage that sets the model's mean, modes and variances from the
// members' Aligned tuples, by subspace iteration from the modes that it has already.
type Components struct {
	Modes  int // how many; 0 follows the options
	Passes int // at most; 0 runs to convergence

	Pass      int // 0 finds the mean
	Explained float64
}

// Next implements [Stage].
func (c *Components) Next(*Fit) rounds.Round { return rounds.Round{Label: "finding the modes"} }

// wanted returns how many modes to look for, and whether to keep just that many.
func (c *Components) wanted(f *Fit) (int, bool) {
	for _, modes := range []int{c.Modes, f.Options.Modes} {
		if modes > 0 {
			return modes, true
		}
	}
	return DefaultModes, false
}

func (c *Components) probes(f *Fit) int {
	modes, _ := c.wanted(f)
	return min(modes+spareProbes, f.Count-1, len(f.Model.Mean.Data))
}

// Step implements [Stage].
func (c *Components) Step(_ context.Context, f *Fit, ch Chunk, sum *rounds.Sum) error {
	if c.Pass == 0 {
		for _, m := range ch.Active {
			simd.AddScaled(sum.Vector("y", len(m.Aligned.Data)), 1, m.Aligned.Data)
			sum.Count("dim", float64(m.Aligned.Dim))
			sum.Count("items", 1)
		}
		return nil
	}
	var z, y []float64
	count := 0
	for i, m := range ch.Active {
		centred := f.Model.Centred(m.Aligned)
		y = append(y, centred...)
		z = append(z, subspace.Probe(centred, f.Model.Modes, f.Model.Variances, c.probes(f), i)...)
		count++
	}
	subspace.AddMoments(sum, z, y, count)
	return nil
}

// Reduce implements [Stage].
func (c *Components) Reduce(f *Fit, total *rounds.Sum) (bool, error) {
	m := f.Model
	if c.Pass++; c.Pass == 1 {
		count := total.Number("items")
		if count < 2 {
			return false, TooFew(int(count))
		}
		f.Learnt = int(count)
		m.Mean = bag.Bag{Dim: int(total.Number("dim") / count), Data: total.Vectors["y"]}
		simd.Scale(m.Mean.Data, 1/count)
		if len(m.Modes) != m.Rank()*len(m.Mean.Data) {
			m.Modes, m.Variances = nil, nil
		}
		return false, nil
	}
	probes := c.probes(f)
	s := subspace.MomentsOf(total, probes+1, len(m.Mean.Data)).Spectrum()
	m.Modes, m.Variances, m.TotalVariance = s.Modes, s.Variances, s.Total

	modes, fixed := c.wanted(f)
	modes = min(modes, m.Rank())
	for modes > 0 && m.Variances[modes-1] <= subspace.Dust(&m.Subspace) {
		modes--
	}
	explained := floats.Sum(m.Variances[:modes])
	exact := float64(probes) >= s.Count-1
	settled := explained-c.Explained <= settledGain*s.Total
	if c.Explained = explained; !exact && !settled && c.Pass <= maxPasses && c.Pass-1 != c.Passes {
		return false, nil
	}
	if !fixed {
		shares := floats.CumSum(make([]float64, modes), m.Variances[:modes])
		enough, _ := slices.BinarySearch(shares, defaultShare*s.Total)
		modes = min(modes, enough+1)
	}
	subspace.Keep(&m.Subspace, modes, s.Count)
	return true, nil
}
