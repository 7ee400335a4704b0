package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/congeal/congeal/experiments/internal/data"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/baseline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

// ratios prints, for each set, the squared error of unseen pictures over that of as many eigenfaces.
// Each of some splits holds out another part.
func (l lab) ratios(sets []string) error {
	const splits = 3
	for _, set := range sets {
		groups, err := readSet(set)
		if err != nil {
			return err
		}
		if len(groups) < heldOut {
			return fmt.Errorf("%s: at least %d pictures or people are needed", set, heldOut)
		}
		l.random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
		fmt.Fprintf(l.table, "%s:", set)
		var m *model.Model
		for split, part := 0, (len(groups)+heldOut/2)/heldOut; split < splits; split++ {
			unseen := slices.Concat(groups[split*part : (split+1)*part]...)
			images := shrunk(slices.Concat(unseen, slices.Concat(groups[:split*part]...), slices.Concat(groups[(split+1)*part:]...)), manyFacesPixels)
			seen, unseen := images[len(unseen):], images[:len(unseen)]
			fitted, err := model.Fit(l.ctx, item.Images(seen...), model.Options{Kind: model.Photo, Modes: faceModes, Pose: group.None})
			if err != nil {
				return err
			}
			m = fitted.Model
			drawn, err := l.redraw(m, unseen)
			if err != nil {
				return err
			}
			truth := baseline.Rows(unseen...)
			theirs := baseline.Error(baseline.Rebuild(baseline.Rows(seen...), truth, m.Rank()), truth)
			fmt.Fprintf(l.table, " %.2f", baseline.Error(baseline.Rows(drawn...), truth)/theirs)
		}
		fmt.Fprintf(l.table, " of eigenfaces' error, at %dx%d from %d modes\n", m.Canvas.W, m.Canvas.H, m.Rank())
	}
	return nil
}

// readSet returns the pictures of a folder, a stack or a pattern, in the groups that are held out
// together: each folder inside a folder is a person, and any other picture stands alone.
func readSet(set string) (groups [][]*raster.Image, err error) {
	paths, err := filepath.Glob(set)
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(set) // it need not be a folder
	for _, entry := range entries {
		if entry.IsDir() && entry.Name()[0] != '.' {
			person, err := data.Images(filepath.Join(set, entry.Name()))
			if err != nil {
				return nil, err
			}
			groups, paths = append(groups, person), nil
		}
	}
	for _, path := range paths {
		images, err := data.Images(path)
		if err != nil {
			return nil, err
		}
		groups = slices.AppendSeq(groups, slices.Chunk(images, 1))
	}
	return groups, nil
}
