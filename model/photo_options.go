package model

import (
	"fmt"
	"math"
)

// A Region says which pixels of a photograph are the object.
type Region string

// The regions. A mask is an alpha channel: see [Masked].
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

func (o *PhotoOptions) settle() error {
	if o.Region == "" && o.Threshold != 0 {
		o.Region = ThresholdRegion
	}
	switch err := choose("region", &o.Region, AutoRegion, WholeRegion, AlphaRegion, ThresholdRegion, SkinRegion); {
	case err != nil:
		return err
	case o.Size != 0 && (o.Size < leastSide || o.Size > MaxWorkingSize):
		return fmt.Errorf("a working size of %d: choose %d to %d", o.Size, leastSide, MaxWorkingSize)
	case math.IsNaN(o.Threshold - o.Threshold):
		return fmt.Errorf("the threshold is %v", o.Threshold)
	case o.Threshold != 0 && o.Region != ThresholdRegion:
		return fmt.Errorf("a threshold has no use with the region %q", o.Region)
	}
	return nil
}
