package permuted

import (
	"cmp"
	"fmt"
	"math"

	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/subspace"
)

const (
	// settledShare of the objective is the least gain that is worth another sweep.
	settledShare = 1e-3
	// While a sweep gains steepShare, the mean criterion goes on: what it leaves undone would become a mode.
	steepShare = 0.04
	// The most sweeps under the last criterion, under the mean's on the way to the
	// subspace's, and at each E1 on the way down.
	finalSweeps, meanSweeps, coolingSweeps = 40, 4, 2
	// warmingSurveys bring random probes close enough to the leading modes.
	warmingSurveys = 3

	// lastE1 is where E1 ends, as a share of the least variance that is followed.
	// Any lower, bags are ordered to fit each other's noise, and new items fit worse.
	lastE1 = 0.7
	// E1 halves this many times on the way there, and at most so many on the way to one that is given.
	halvings, mostHalvings = 4, 16
	// traceWeight is E1 times E2.
	traceWeight = 0.01
)

// e1Note names the latest E1, as it would be for whole bags. A refining pass goes on from there.
const e1Note = "e1"

// A schedule takes an ordering through its criteria: first the mean's, and then,
// if asked, the subspace's with E1 falling, so that modes come in from the largest down.
type schedule struct {
	Share    float64 // of each bag's tuples that take part
	Refining bool    // the bags come ordered by a pass over fewer tuples

	Criterion subspace.Criterion
	Modes     int // followed; 0 under the mean criterion
	Sweeps    int // in all
	AtLevel   int // sweeps under this criterion
	Warming   int // surveys still to go before the modes can be trusted
	Halvings  int // still to go
	Objective float64
}

// stage names the objective, which cannot be compared between bags of different sizes.
func (s *schedule) stage() string {
	if s.Share < 1 {
		return "thinned " + string(s.name())
	}
	return string(s.name())
}

func (s *schedule) name() core.Criterion {
	if s.Modes == 0 {
		return core.MeanCriterion
	}
	return core.SubspaceCriterion
}

func (s *schedule) label() string { return fmt.Sprintf("round %d (%s)", max(s.Sweeps, 1), s.stage()) }

// advance takes in a survey, and returns what to do next.
func (s *schedule) advance(f *core.Fit, now subspace.Spectrum) orderPhase {
	if now.Total <= subspace.Dust(&f.Model.Subspace) || s.Modes > 0 && len(now.Variances) == 0 {
		f.Stopped = "the items are identical"
		return settling
	}
	if s.Refining && s.name() != f.Options.Criterion {
		return s.follow(f, now)
	}
	if s.Warming > 0 {
		if s.Warming--; s.Warming > 0 {
			return surveying
		}
		if e1 := f.Notes[e1Note]; s.Refining && e1 != nil {
			return s.begin(f, now, e1[0])
		}
		least := max(now.Variances[len(now.Variances)-1], 1e-6*now.Total)
		first := lastE1 * least * (1 << halvings)
		last := cmp.Or(s.Share*f.Options.E1, lastE1*least)
		s.Halvings = min(max(int(math.Round(math.Log2(first/last))), 0), mostHalvings)
		return s.begin(f, now, math.Ldexp(last, s.Halvings))
	}
	before := s.Objective
	s.record(f, now)
	settled := s.AtLevel > 0 && before-s.Objective <= settledShare*s.Objective
	final := s.name() == f.Options.Criterion && s.Halvings == 0
	switch {
	case final && settled:
		f.Stopped = fmt.Sprintf("converged, as the last round gained under %g%%", 100*settledShare)
		return settling
	case final && s.AtLevel == finalSweeps:
		f.Stopped = fmt.Sprintf("reached the limit of %d rounds at one regularisation", finalSweeps)
		return settling
	case final, !settled && s.AtLevel < coolingSweeps, !settled && s.Modes == 0 && (s.AtLevel < meanSweeps || before-s.Objective > steepShare*s.Objective):
		s.Sweeps, s.AtLevel = s.Sweeps+1, s.AtLevel+1
		return sweeping
	case s.Modes == 0:
		return s.follow(f, now)
	}
	s.Halvings--
	return s.begin(f, now, s.Criterion.E1/2)
}

// follow turns to the subspace criterion.
func (s *schedule) follow(f *core.Fit, now subspace.Spectrum) orderPhase {
	s.Modes, s.Warming = followedModes(f, int(now.Count)), warmingSurveys
	return surveying
}

// followedModes returns the rank of the subspace criterion. More than half as many
// modes as items would fit any order at all.
func followedModes(f *core.Fit, count int) int {
	modes := f.Options.Modes
	if modes == 0 {
		modes = min(core.DefaultModes, count/4)
	}
	return max(min(modes, count/2, len(f.Model.Mean.Data)), 1)
}

// begin starts the sweeps at a new regularisation.
func (s *schedule) begin(f *core.Fit, now subspace.Spectrum, e1 float64) orderPhase {
	s.Criterion = subspace.Criterion{E1: e1, E2: cmp.Or(f.Options.E2/s.Share, traceWeight/e1)}
	f.Notes[e1Note] = []float64{e1 / s.Share}
	s.record(f, now)
	s.Sweeps, s.AtLevel = s.Sweeps+1, 1
	return sweeping
}

func (s *schedule) record(f *core.Fit, now subspace.Spectrum) {
	s.Objective = s.Criterion.Objective(now)
	f.History = append(f.History, core.Step{Stage: s.stage(), Objective: s.Objective, Regularisation: s.Criterion.E1})
}

// optimism returns the share by which a stranger lies further from the model than a training bag that is left
// out of it, since the other bags took their orders with that one in sight. The factor is measured, on MNIST's
// ten digits with 30 to 400 items.
func optimism(f *core.Fit) float64 {
	if f.Options.Criterion == core.MeanCriterion {
		return 0
	}
	return 0.4 * math.Sqrt(float64(followedModes(f, f.Count))/float64(f.Count))
}
