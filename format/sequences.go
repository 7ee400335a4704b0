package format

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/format/tiff"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// isPlane reports whether an input is one picture, which may be a plane of a sequence of files.
func (in *input) isPlane() bool {
	return in.form == imageForm && in.count == 1 && in.frames == nil && (in.planes == nil || in.planes.Z*in.planes.C == 1)
}

func (c *Collection) isSequence() bool {
	return !slices.ContainsFunc(c.inputs, func(in *input) bool { return !in.isPlane() })
}

// joinByAxes gives the user's axes to a sequence of files. If time is not among them, each folder is one item.
func (c *Collection) joinByAxes() error {
	leading, _ := c.axes.Cut()
	if leading == "T" || leading == "" {
		return nil
	}
	var joined []*input
	for rest := c.inputs; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(in *input) bool { return filepath.Dir(in.path) != filepath.Dir(rest[0].path) })
		if end < 0 || slices.Contains([]byte(leading), 'T') {
			end = len(rest)
		}
		g, err := stack.Arrange([]int{end}, "", c.axes)
		if err != nil {
			return named(commonFolder(rest[:end]), err)
		}
		joined, rest = append(joined, join(rest[:end], g, "")), rest[end:]
	}
	return c.replace(joined)
}

// places returns where the files stand: as the metadata of a data set says if it tells them all apart, and otherwise by their names.
func (c *Collection) places() (planes map[stack.Place]int, by string) {
	planes, bases := map[stack.Place]int{}, make([]string, len(c.inputs))
	for i, in := range c.inputs {
		if r, ok := in.detail.(*tiff.Reader); ok {
			planes[r.Start] = i
		}
		bases[i] = filepath.Base(in.path)
	}
	if len(planes) == len(c.inputs) {
		return planes, "metadata"
	}
	clear(planes)
	for i, place := range stack.ByName(bases) {
		planes[place] = i
	}
	return planes, "names"
}

// joinAsAcquired gives a sequence of files the axes that they show, if those are more than one. Stacks
// of several channels or stage positions cannot be joined, and must not be taken for one movie.
func (c *Collection) joinAsAcquired() error {
	first, _ := c.inputs[0].detail.(*tiff.Reader)
	for _, in := range c.inputs {
		if r, ok := in.detail.(*tiff.Reader); ok && first != nil && r.Position != first.Position && r.Axes().T > 1 {
			return fmt.Errorf("%s and %s are movies of different stage positions; align each by itself, or give --axes to take all as they come", c.inputs[0].path, in.path)
		}
	}
	planes, by := c.places()
	g, unfinished, err := stack.Gather(planes)
	switch {
	case err != nil || max(g.T, g.Z, g.C) == g.T*g.Z*g.C && c.isSequence():
	case c.isSequence() && len(planes) < len(c.inputs):
		return fmt.Errorf("%s has several recordings whose files are planes; name the folder of one, or give --axes TYX to take all as they come", commonFolder(c.inputs))
	case c.isSequence():
		remark := "by the files' " + by
		if unfinished > 0 {
			remark += ", leaving out a time point that is not complete"
		}
		return c.replace([]*input{join(c.inputs, g, remark)})
	case g.C > 1 && (g.T > 1 || c.inputs[0].planes != nil && c.inputs[0].planes.T > 1):
		return fmt.Errorf("%s and %s look like channels of one recording; align one channel and apply the result to the rest, or give --axes to take all as they come",
			c.inputs[g.Plane(0, 0, 0)].path, c.inputs[g.Plane(0, 0, 1)].path)
	}
	return nil
}

func commonFolder(files []*input) string {
	folder := filepath.Dir(files[0].path)
	for _, in := range files {
		for folder != filepath.Dir(folder) {
			if rest, err := filepath.Rel(folder, in.path); err == nil && filepath.IsLocal(rest) {
				break
			}
			folder = filepath.Dir(folder)
		}
	}
	return folder
}

// join returns the input, named by their folder, whose planes are the files.
func join(files []*input, all stack.Grid, remark string) *input {
	joined := &input{path: commonFolder(files)}
	for _, in := range files {
		joined.frames = append(joined.frames, in.path)
	}
	p := &planes{Grid: all}
	p.images = func(whole bool) (contents, error) {
		g := all
		if !whole {
			g = all.Sliced()
		}
		read := func(t int) (item.Item, error) {
			m, err := readPlanes(files, g, t)
			return item.Item{Image: m}, err
		}
		detail := arrayDetail{grid: all, sections: g.Z < all.Z}
		return contents{count: g.T, form: imageForm, item: read, note: describeAxes(all, all.C, whole, remark), detail: detail, planes: p}, nil
	}
	joined.contents, _ = p.images(true) // it cannot fail
	return joined
}

func readPlanes(files []*input, g stack.Grid, t int) (m *raster.Image, err error) {
	var first raster.Layout
	for k, i := range g.Planes(t) {
		it, err := files[i].item(0)
		switch {
		case err != nil:
		case k == 0:
			first, m = it.Image.Layout, &raster.Image{Layout: it.Image.Layout, ToWorld: it.Image.ToWorld}
			m.Channels, m.Slices, m.Alpha = m.Channels*g.C, g.Z, m.Alpha && g.C == 1
			if err = limit.Image(m.W, m.H, m.Planes()*m.Type.Size()); err == nil {
				m.Data = make([]byte, 0, len(it.Image.Data)*g.Z*g.C)
			}
		case it.Image.Layout != first:
			err = errors.New("it differs in size or type from the other planes")
		}
		if err != nil {
			return nil, named(files[i].path, err)
		}
		m.Data = append(m.Data, it.Image.Data...)
	}
	return m, nil
}
