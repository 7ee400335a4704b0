package model

import (
	"context"
	"encoding/gob"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/rounds"
)

func init() { gob.Register(new(components)) }

const (
	// Unless told how many modes to keep, a model keeps those that explain
	// defaultShare of the variance, but no more than defaultModes.
	defaultShare = 0.95
	defaultModes = 20
	// spareProbes beyond the modes wanted speed up subspace iteration.
	spareProbes = 10
	maxPasses   = 25
	// settledGain is the share of the variance that a further pass must add.
	settledGain = 1e-6
)

// components is the stage that sets the model's mean, modes and variances from the
// members' Aligned tuples, by subspace iteration from the modes that it has already.
type components struct {
	Modes  int // how many; 0 follows the options
	Passes int // at most; 0 runs to convergence

	Pass      int // 0 finds the mean
	Explained float64
}

func (c *components) round(*fit) rounds.Round { return rounds.Round{Label: "finding the modes"} }

// wanted returns how many modes to look for, and whether to keep just that many.
func (c *components) wanted(f *fit) (int, bool) {
	for _, modes := range []int{c.Modes, f.Options.Modes} {
		if modes > 0 {
			return modes, true
		}
	}
	return defaultModes, false
}

func (c *components) probes(f *fit) int {
	modes, _ := c.wanted(f)
	return min(modes+spareProbes, f.Count-1, len(f.Model.Mean.Data))
}

func (c *components) step(_ context.Context, f *fit, ch chunk, sum *rounds.Sum) error {
	if c.Pass == 0 {
		for _, m := range ch.active {
			simd.AddScaled(sum.Vector("y", len(m.Aligned.Data)), 1, m.Aligned.Data)
			sum.Count("dim", float64(m.Aligned.Dim))
			sum.Count("items", 1)
		}
		return nil
	}
	var z, y []float64
	count := 0
	for i, m := range ch.active {
		centred := f.Model.centred(m.Aligned)
		y = append(y, centred...)
		z = append(z, probe(centred, f.Model.Modes, f.Model.Variances, c.probes(f), i)...)
		count++
	}
	addMoments(sum, z, y, count)
	return nil
}

// probe returns count probes of item i, and the final 1: its scores in deviations
// along the modes known so far, then random numbers that explore for more.
func probe(centred, modes, variances []float64, count, i int) []float64 {
	z := make([]float64, count+1)
	random := rand.New(rand.NewPCG(uint64(i), uint64(len(variances))))
	for k := range count {
		if k < len(variances) {
			z[k] = simd.Dot(centred, modes[k*len(centred):]) / math.Sqrt(variances[k])
		} else {
			z[k] = random.NormFloat64()
		}
	}
	z[count] = 1
	return z
}

func (c *components) reduce(f *fit, total *rounds.Sum) (bool, error) {
	m := &f.Model
	if c.Pass++; c.Pass == 1 {
		count := total.Number("items")
		if count < 2 {
			return false, tooFew(int(count))
		}
		m.Mean = bag.Bag{Dim: int(total.Number("dim") / count), Data: total.Vectors["y"]}
		simd.Scale(m.Mean.Data, 1/count)
		if len(m.Modes) != m.Rank()*len(m.Mean.Data) {
			m.Modes, m.Variances = nil, nil
		}
		return false, nil
	}
	probes := c.probes(f)
	s := momentsOf(total, probes+1, len(m.Mean.Data)).spectrum()
	m.Modes, m.Variances, m.TotalVariance = s.Modes, s.Variances, s.Total

	modes, fixed := c.wanted(f)
	modes = min(modes, m.Rank())
	for modes > 0 && m.Variances[modes-1] <= m.dust() {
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
	m.keep(modes, s.Count)
	return true, nil
}

// dust returns the variance that rounding alone gives to identical items.
func (m *Model) dust() float64 { return negligible * negligible * simd.Dot(m.Mean.Data, m.Mean.Data) }

// keep cuts the model to its first modes, fixes their signs, and makes the
// variances unbiased for count items.
func (m *Model) keep(modes int, count float64) {
	m.Modes, m.Variances = m.Modes[:modes*len(m.Mean.Data)], m.Variances[:modes]
	for k := range modes {
		if mode := m.Mode(k); floats.Max(mode) < -floats.Min(mode) {
			simd.Scale(mode, -1)
		}
	}
	simd.Scale(m.Variances, count/(count-1))
	m.TotalVariance *= count / (count - 1)
}
