package model

import "github.com/congeal/congeal/model/internal/core"

type (
	// Options are the settings of a fit. The zero value takes all of them from the data.
	Options = core.Options
	// PhotoOptions are the settings that only photographs and clips use.
	PhotoOptions = core.PhotoOptions
	// A Criterion is what a fit minimises over the items' orders and poses.
	Criterion = core.Criterion
	// A Solver finds the order of one bag; package assign describes each.
	Solver = core.Solver
	// A Region says which pixels of a photograph are the object.
	Region = core.Region
)

// Jebara's two criteria.
const (
	MeanCriterion     = core.MeanCriterion     // the trace of the covariance
	SubspaceCriterion = core.SubspaceCriterion // its regularised log determinant
)

// The solvers.
const (
	Auction  = core.Auction
	Sinkhorn = core.Sinkhorn
	SMO      = core.SMO
)

// The regions. A mask is an alpha channel: see [Masked].
const (
	AutoRegion      = core.AutoRegion      // AlphaRegion if the images are partly transparent, or else WholeRegion
	WholeRegion     = core.WholeRegion     // every pixel
	AlphaRegion     = core.AlphaRegion     // what is opaque
	ThresholdRegion = core.ThresholdRegion // what lies across a grey level from the border
	SkinRegion      = core.SkinRegion      // the largest patch of skin colour, with its holes filled
)
