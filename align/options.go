package align

import (
	"errors"
	"fmt"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// Auto asks for the simplest family that the items support.
const Auto group.Family = "auto"

// Options shape an alignment. The zero value works.
type Options struct {
	// Family is translation, rigid, similarity, affine or homography. The default is [Auto].
	Family group.Family
	// Objective is [LeastSquares] by default.
	Objective Objective
	// Reference is the index of the item whose frame is the common one.
	// If it is nil, the transforms average to the identity.
	Reference *int
	// Channel is the one to align on, counting from 0.
	// If it is nil, that is the brightness of a colour image and the first channel of any other.
	Channel *int
	// Mask, unless nil, has the size of every item or of its slices, and is 0 or NaN at the pixels to ignore.
	Mask *raster.Plane
	// Model, unless nil, is an earlier alignment whose common frame the items join.
	// It supplies the family and the channel unless they are given, and it is not changed.
	Model *Model
	// Planar moves all the slices of an item alike and within their plane, by what their mean shows.
	// Without it, items with four or more slices are aligned in three dimensions.
	Planar bool
	// Warp adds a smooth, invertible local warp to each item's transform. It changes shapes.
	Warp bool
	// SkipMeans saves the pass over the items that makes the mean images.
	SkipMeans bool
	// Engine runs the rounds; nil runs them on this machine.
	Engine rounds.Engine
}

// Validate reports options that no alignment can follow.
func (o Options) Validate() error {
	switch {
	case o.Family != "" && o.Family != Auto && o.Family.Freedom() == 0:
		return fmt.Errorf("cannot align by the family %q", o.Family)
	case o.Objective != "" && o.Objective != LeastSquares && o.Objective != Entropy:
		return fmt.Errorf("unknown objective %q", o.Objective)
	case o.Channel != nil && *o.Channel < 0:
		return errors.New("channels count from 0")
	case o.Model != nil && o.Reference != nil:
		return errors.New("a model fixes the common frame, so there can be no reference")
	case o.Model != nil && o.Objective == Entropy:
		return errors.New("items join a model by least squares, not by entropy")
	case o.Model != nil && o.Warp && o.Model.warps == nil:
		return errors.New("the model was made without warps, so it has no template to warp items onto; make it again with them")
	case o.Mask != nil && !showsAnything(o.Mask):
		return errors.New("the mask hides every pixel: it must be other than 0 where the items are to be used")
	}
	return nil
}

func showsAnything(mask *raster.Plane) bool {
	lo, hi := mask.Range()
	return lo < 0 || hi > 0
}
