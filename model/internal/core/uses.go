package core

import (
	"fmt"
	"slices"
	"strings"
)

// An Option names a setting that not every kind can honour. All honour Modes, Pose, Mirror and Seed.
type Option string

// The options, as the command spells them.
const (
	CriterionOption Option = "criterion"
	PointsOption    Option = "points"
	SpatialOption   Option = "spatial"
	ExactOption     Option = "exact"
	SolverOption    Option = "solver"
	E1Option        Option = "e1"
	E2Option        Option = "e2"
	LandmarksOption Option = "landmarks"
	RegionOption    Option = "region or threshold"
	SizeOption      Option = "size"
)

// CheckUse refuses settled options that the kind's method would ignore.
func CheckUse(o Options, method Method) error {
	var unused []string
	for option, given := range map[Option]bool{
		CriterionOption: o.Criterion != SubspaceCriterion,
		PointsOption:    o.Points != 0,
		SpatialOption:   o.Spatial != 0,
		ExactOption:     o.Exact,
		SolverOption:    o.Solver != Auction,
		E1Option:        o.E1 != 0,
		E2Option:        o.E2 != 0,
		LandmarksOption: len(o.Landmarks) > 0,
		RegionOption:    o.Photo.Region != AutoRegion,
		SizeOption:      o.Photo.Size != 0,
	} {
		if given && !slices.Contains(method.Uses(), option) {
			unused = append(unused, string(option))
		}
	}
	if unused == nil {
		return nil
	}
	slices.Sort(unused)
	return fmt.Errorf("the kind of bag %q has no use for the option %s: leave it out, or choose another kind", o.Kind, strings.Join(unused, " or "))
}
