package core

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/rounds"
)

// A Criterion is what a fit minimises over the items' orders and poses.
type Criterion string

// Jebara's two criteria.
const (
	MeanCriterion     Criterion = "mean"     // the trace of the covariance
	SubspaceCriterion Criterion = "subspace" // its regularised log determinant
)

// A Solver finds the order of one bag.
type Solver string

// The solvers; package assign describes each.
const (
	Auction  Solver = "auction"
	Sinkhorn Solver = "sinkhorn"
	SMO      Solver = "smo"
)

// Limits of a fit.
const (
	MaxModes  = 1000
	MaxPoints = 1 << 20
)

// Options are the settings of a fit. The zero value takes all of them from the data.
type Options struct {
	Kind      Kind         // how items become bags
	Criterion Criterion    // default SubspaceCriterion
	Modes     int          // size of the subspace; fewer if the data spans fewer
	Points    int          // tuples in each bag
	Pose      group.Family // default group.Similarity
	Spatial   int          // how many coordinates of a point set are position; default up to 3
	Mirror    bool         // items may be mirror images
	Exact     bool         // pure permutations, with no resampling or smoothing
	Solver    Solver       // default Auction
	// E1 and E2 are Jebara's ε₁ and ε₂, of the subspace criterion log|C + ε₁I| + ε₂ tr C. E1 is in
	// the squared units of the common frame, and E2 in their inverse. Zero scales each to the data.
	E1, E2 float64
	// Lambda is where his λ, the solver SMO's push towards a permutation, ends, in squared
	// spacings of the points. Default assign.DefaultPenalty.
	Lambda float64
	// Landmarks pin the correspondence: the same L places on some of the items,
	// by item index, each in that item's own coordinates.
	Landmarks map[int]bag.Bag
	Photo     PhotoOptions
	Seed      uint64

	Engine rounds.Engine // nil runs on this machine
}

// Validate reports settings that no fit accepts.
func (o Options) Validate() error { return Settle(&o) }

// Settle checks the options and fills in the defaults that do not depend on the data.
func Settle(o *Options) error {
	err := errors.Join(
		choose("criterion", &o.Criterion, SubspaceCriterion, MeanCriterion),
		choose("pose", &o.Pose, group.Similarity, group.None, group.Translation, group.Rigid, group.Affine),
		choose("solver", &o.Solver, Auction, Sinkhorn, SMO),
		o.Photo.settle(),
	)
	switch {
	case err != nil:
		return err
	case o.Modes < 0 || o.Modes > MaxModes:
		return fmt.Errorf("%d modes: choose 1 to %d", o.Modes, MaxModes)
	case o.Points < 0 || o.Points > MaxPoints:
		return fmt.Errorf("%d points: choose 1 to %d", o.Points, MaxPoints)
	case o.Spatial < 0 || o.Spatial > 3:
		return fmt.Errorf("%d spatial coordinates: choose 1 to 3", o.Spatial)
	case !positive(o.E1) || !positive(o.E2) || !positive(o.Lambda):
		return fmt.Errorf("e1 %g, e2 %g, lambda %g: each must be positive, or 0 for its default", o.E1, o.E2, o.Lambda)
	case o.E1+o.E2 > 0 && o.Criterion != SubspaceCriterion:
		return fmt.Errorf("e1 and e2 have no use with the criterion %q", o.Criterion)
	case o.Lambda > 0 && o.Solver != SMO:
		return fmt.Errorf("lambda has no use with the solver %q: it belongs to %q", o.Solver, SMO)
	case o.Mirror && o.Spatial == 1:
		return errors.New("mirror images cannot be undone in one spatial coordinate")
	case o.Mirror && (o.Pose == group.None || o.Pose == group.Translation):
		return fmt.Errorf("mirror images cannot be undone with pose %q", o.Pose)
	}
	return nil
}

// positive reports whether v is 0, or a positive number that sums can hold.
func positive(v float64) bool { return v == 0 || v >= 1/MaxCoordinate && v <= MaxCoordinate }

// choose checks that value is allowed. The first allowed is the default.
func choose[T ~string](what string, value *T, allowed ...T) error {
	if *value == "" {
		*value = allowed[0]
	}
	if !slices.Contains(allowed, *value) {
		return fmt.Errorf("unknown %s %q: choose one of %q", what, *value, allowed)
	}
	return nil
}

// A Region says which pixels of a photograph are the object.
type Region string

// The regions. A mask is an alpha channel: see Masked.
const (
	AutoRegion      Region = "auto"      // AlphaRegion if the images are partly transparent, or else WholeRegion
	WholeRegion     Region = "whole"     // every pixel
	AlphaRegion     Region = "alpha"     // what is opaque
	ThresholdRegion Region = "threshold" // what lies across a grey level from the border
	SkinRegion      Region = "skin"      // the largest patch of skin colour, with its holes filled
)

// MaxWorkingSize limits [PhotoOptions.Size].
const MaxWorkingSize = 1024

// PhotoOptions are the settings that only photographs and clips use.
type PhotoOptions struct {
	Region Region // default AutoRegion
	// Threshold is the grey level of ThresholdRegion. 0 finds one in each image.
	Threshold float64
	// Size is the longer side, in pixels, at which the images are modelled if they are
	// larger. 0 takes it from Options.Points, or failing that allows 12,288 pixels.
	Size int
}

// IsSet reports whether any of the options differs from its default.
func (o PhotoOptions) IsSet() bool {
	return o.Region != "" && o.Region != AutoRegion || o.Threshold != 0 || o.Size != 0
}

func (o *PhotoOptions) settle() error {
	if o.Region == "" && o.Threshold != 0 {
		o.Region = ThresholdRegion
	}
	switch err := choose("region", &o.Region, AutoRegion, WholeRegion, AlphaRegion, ThresholdRegion, SkinRegion); {
	case err != nil:
		return err
	case o.Size != 0 && (o.Size < LeastSide || o.Size > MaxWorkingSize):
		return fmt.Errorf("a working size of %d: choose %d to %d", o.Size, LeastSide, MaxWorkingSize)
	case math.IsNaN(o.Threshold - o.Threshold):
		return fmt.Errorf("the threshold is %v", o.Threshold)
	case o.Threshold != 0 && o.Region != ThresholdRegion:
		return fmt.Errorf("a threshold has no use with the region %q", o.Region)
	}
	return nil
}

// Permutes reports whether the options ask for plain permutations.
func (o Options) Permutes() bool {
	return o.Exact || o.Spatial != 0 || o.Solver != "" && o.Solver != Auction
}

// LeastSide is the shortest side of a working size, in pixels.
const LeastSide = 4
