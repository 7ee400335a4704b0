// Package format turns files into items and back. [Open] reads any mix of files
// and folders as one collection; each format has a package of its own below this one.
package format

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/format/zarr"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
)

// As says how to take input that could be read in more than one way.
type As string

// The ways to read. The zero value goes by an array's shape and by what most files in a folder hold.
const (
	Images As = "images"
	Points As = "points"
	Clips  As = "clips" // each stack, animation or folder of frames is one item
)

// Options say how to read. The zero value works.
type Options struct {
	As As
	// Axes names the axes of an array or a series of pages, slowest first, over what the file says: TCYX, say.
	// Sizes gives lengths with which to split a flat series: C=2,Z=30. Package stack has the rule.
	Axes, Sizes string
	// Label keeps only some labels of a segmentation: numbers, or names of Slicer's segments, with commas between.
	// A volume gives their surface, and an image their mask.
	Label string
	// Weights names a table's column of weights, or is [NoWeights]. By default it is one headed weight, mass, count or the like.
	Weights string
	// Mass allows unequal weights, for a caller that takes a point set as a distribution: it gets points
	// of equal mass that spread as the weights say. Otherwise such a table is refused.
	Mass bool
	// SkipUnreadable makes the error of an unreadable item wrap [item.ErrSkipped].
	// A file that cannot be opened at all then counts as one such item.
	SkipUnreadable bool
}

// Validate returns an error if the options cannot apply to any input.
func (o Options) Validate() error {
	if !slices.Contains([]As{"", Images, Points, Clips}, o.As) {
		return fmt.Errorf("input cannot be read as %q", o.As)
	}
	_, err := stack.ParseOverride(o.Axes, o.Sizes)
	return err
}

// Open lists the items in files and folders, reading only what it needs to count them.
// Folders are read in natural order. A path may also name one item of a file, as in stack.tif#12.
func Open(paths []string, o Options) (*Collection, error) {
	if len(paths) == 0 {
		return nil, errors.New("no input")
	}
	if err := o.Validate(); err != nil {
		return nil, err
	}
	c := &Collection{options: o}
	c.axes, _ = stack.ParseOverride(o.Axes, o.Sizes)
	err := c.addAll(paths)
	switch {
	case err != nil:
	case c.axes.Given() && o.As != Clips && c.isSequence():
		err = c.joinByAxes()
	case c.axes.Given() && !slices.ContainsFunc(c.inputs, func(in *input) bool { return in.detail != nil }):
		err = fmt.Errorf("--axes and --sizes are for stacks and arrays of images, and %s is neither", c.inputs[0].path)
	case o.Weights != "" && o.Weights != NoWeights && !slices.ContainsFunc(c.Paths(), isTable):
		err = fmt.Errorf("--weights is for tables of points, and %s is not one", c.inputs[0].path)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// An input is a file, with what came of opening it.
type input struct {
	suffix string   // "#12" when the user named one item of the file
	frames []string // the files of a folder that is read as one clip or stack, or that stand for a Zarr store
	path   string
	kind   *kind
	contents
	inFolder bool
	result   bool // congeal wrote it
	edited   bool // congeal wrote a file of this name, which has changed since
	opened   bool
	err      error
}

// newInput finds the kind of a file. A folder has one only if it is a Zarr store.
func newInput(path string, folder bool) *input {
	in := &input{path: path}
	if !folder {
		in.kind, _ = kindOf(path)
	} else if marker := zarr.Marker(os.DirFS(path)); marker != "" {
		in.path = filepath.Clean(path)
		in.kind, _ = kindOf(".zarr")
		in.frames = []string{in.path, filepath.Join(path, marker)}
	}
	return in
}

func (c *Collection) addAll(paths []string) error {
	found, failures := make([][]*input, len(paths)), make([]error, len(paths))
	passed := make([][]string, len(paths))
	parallel.Each(len(paths), func(i int) { found[i], failures[i] = c.find(paths[i], &passed[i]) })
	for i, inputs := range found {
		if failures[i] != nil {
			return failures[i]
		}
		c.passedOver = append(c.passedOver, passed[i]...)
		for _, in := range inputs {
			if err := c.add(in); err != nil {
				return err
			}
		}
	}
	return nil
}

// find returns the opened inputs at a path that the user gave, and lists the files that it passes over.
func (c *Collection) find(path string, passed *[]string) ([]*input, error) {
	info, err := os.Stat(path)
	if whole, index, _ := names.Split(path); errors.Is(err, fs.ErrNotExist) && index >= 0 {
		return c.findOne(whole, index)
	}
	if err != nil {
		return nil, named(path, err)
	}
	in := newInput(path, info.IsDir())
	if info.IsDir() && in.kind == nil {
		return c.findInFolder(path, passed)
	}
	c.open(in)
	return []*input{c.clipIfWanted(in)}, nil
}

// findOne returns one item of a file as an input of its own.
func (c *Collection) findOne(path string, index int) ([]*input, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, named(path, err)
	}
	whole := newInput(path, info.IsDir())
	if c.open(whole); whole.err != nil {
		return nil, named(path, whole.err)
	}
	if index >= whole.count {
		return nil, fmt.Errorf("%s has no item #%d: it holds %d, counted from 0", path, index, whole.count)
	}
	one := *whole
	one.count, one.stack, one.planes, one.suffix = 1, false, nil, names.Join("", index, whole.id(index))
	one.item = func(int) (item.Item, error) { return whole.item(index) }
	return []*input{&one}, nil
}

// open fills in an input's contents or its error, once.
func (c *Collection) open(in *input) {
	if in.opened {
		return
	}
	in.opened = true
	f := &file{path: in.path, Options: &c.options, axes: c.axes, inFolder: in.inFolder, handles: &c.handles}
	switch k := in.kind; {
	case k != nil && k.open != nil:
		in.contents, in.err = k.open(f)
	case k != nil && k.read != nil:
		in.contents = contents{count: 1, item: func(int) (item.Item, error) { return k.read(f) }}
	default:
		in.err = unknownKind(in.path)
		return
	}
	if in.form == anyForm {
		in.form = in.kind.form
	}
	if in.err != nil {
		in.planes = nil
	}
	if in.err == nil && in.count == 0 {
		in.err = errors.New("the file is empty")
	}
}

func (c *Collection) add(in *input) error {
	if in.err != nil {
		if !c.options.SkipUnreadable {
			return named(in.path, in.err)
		}
		in.contents = contents{count: 1, item: func(int) (item.Item, error) { return item.Item{}, in.err }}
	}
	if err := limit.Count(c.count+in.count, limit.Items, "items"); err != nil {
		return named(in.path, err)
	}
	c.inputs = append(c.inputs, in)
	c.sources = append(c.sources, Source{Path: in.path, First: c.count, Count: in.count, Stack: in.stack || in.count > 1, Detail: in.detail})
	c.count += in.count
	return nil
}

// ReadPoints returns the one point set in a file, or the vertices of a mesh.
func ReadPoints(path string) (bag.Bag, error) { return Options{}.ReadPoints(path) }

// ReadPoints is the function [ReadPoints] with these options.
func (o Options) ReadPoints(path string) (bag.Bag, error) {
	o.As = Points
	c, err := Open([]string{path}, o)
	if err != nil {
		return bag.Bag{}, err
	}
	defer c.Close()
	if c.Len() > 1 {
		return bag.Bag{}, fmt.Errorf("%s holds %d items; name one of them, such as %s", path, c.Len(), c.Name(0))
	}
	it, err := c.Item(0)
	points := pointsOf(it)
	if err == nil && points.Len() == 0 {
		err = fmt.Errorf("%s is %s, not a point set", path, it.Form())
	}
	return points, err
}

// pointsOf returns the points of an item, or the vertices of its mesh.
func pointsOf(it item.Item) bag.Bag {
	if it.Mesh == nil {
		return it.Points
	}
	points := bag.New(len(it.Mesh.Vertices), 3)
	for i, v := range it.Mesh.Vertices {
		copy(points.At(i), v[:])
	}
	return points
}
