package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/format/tiff"
)

// planes is what a file of images knows of their axes.
type planes struct {
	stack.Grid
	maybeTime bool // it says slices, as ImageJ does of any plain stack
	// images returns the file's images. Slices with no time axis are one volume if whole is set, and otherwise an item each.
	images func(whole bool) (contents, error)
}

// describeAxes says how the axes were taken, unless they make one plain picture. The remark follows, if there is one.
func describeAxes(g stack.Grid, channels int, whole bool, remark string) string {
	var parts []string
	if channels > 1 {
		parts = append(parts, plural(channels, "channel"))
	}
	note := "as " + plural(g.T, "time point")
	switch {
	case g.IsVolume() && !whole:
		note = fmt.Sprintf("as %d slices, each an item", g.Z)
	case g.IsVolume():
		note, parts = "as one volume", append(parts, plural(g.Z, "slice"))
	case g.Z > 1:
		parts = append(parts, plural(g.Z, "slice"))
	case g.T == 1 && channels == 1 && remark == "":
		return ""
	}
	if parts != nil {
		note += " of " + strings.Join(parts, " and ")
	}
	if remark != "" {
		note += ", " + remark
	}
	return note
}

// SelectMovie settles which images the files stand for when they are to be aligned, and must be called before any item is read.
//
//   - Of a TIFF with several series, such as stage positions, it keeps the given one, counted
//     from 1. With 0 it fails if there are several movies, which share no frame.
//   - A file with slices and no time is one volume among other files, and alone is serial
//     sections, unless [Collection.KeepVolume] follows. NIfTI and NRRD are images, and not surfaces.
//   - Files of one plane each are joined, if their metadata or names give channels or slices beside time.
//   - A lone TIFF that claims many channels and nothing else is a movie: tifffile labels a plain array so.
func (c *Collection) SelectMovie(series int) error {
	if !c.axes.Given() && len(c.inputs) > 1 {
		if err := c.joinAsAcquired(); err != nil {
			return err
		}
	}
	alone, chosen := len(c.inputs) == 1, series == 0 || series == 1
	alike := !alone && !slices.ContainsFunc(c.inputs, func(in *input) bool { return in.err == nil && in.count != c.inputs[0].count })
	if p := c.inputs[0].planes; alike && p != nil && p.T > 1 && p.Z == 1 && !c.axes.Given() {
		c.advice = "The files are taken as parts of one movie. If each is a volume, give --axes ZYX."
	}
	err := c.reread(func(in *input) (contents, error) {
		if r, ok := in.detail.(*tiff.Reader); ok {
			chosen = chosen || len(r.Series()) > 1
			if err := selectSeries(in, r, series, alone && !in.inFolder && !c.axes.Given()); err != nil {
				return contents{}, err
			}
		}
		if p := in.planes; p.IsVolume() && p.maybeTime && alike {
			return contents{}, fmt.Errorf("ImageJ calls its %d pages slices, as it does in any plain stack; give --axes ZYX if each file is a volume, or --axes TYX if the files are parts of one movie", p.Z)
		}
		return in.planes.images(!alone && !in.planes.maybeTime)
	})
	if err == nil && !chosen {
		err = fmt.Errorf("--series %d: no input has more than one series", series)
	}
	return err
}

// KeepVolume makes a lone file with slices and no time one item, for a model or transforms that are 3-D.
func (c *Collection) KeepVolume() error {
	if len(c.inputs) > 1 {
		return nil
	}
	return c.reread(func(in *input) (contents, error) { return in.planes.images(true) })
}

// reread replaces the contents of each file whose images have axes.
func (c *Collection) reread(anew func(*input) (contents, error)) (err error) {
	for _, in := range c.inputs {
		if in.planes != nil {
			if in.contents, err = anew(in); err != nil {
				return named(in.path, err)
			}
		}
	}
	return c.replace(c.inputs)
}

func (c *Collection) replace(inputs []*input) error {
	c.inputs, c.sources, c.count = nil, nil, 0
	for _, in := range inputs {
		if err := c.add(in); err != nil {
			return err
		}
	}
	return nil
}
