package main

import (
	"errors"
	"fmt"
	"math"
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

const (
	faceModes = 20
	// The paper's bags have 2,000 pixels. Many faces are given more, as they are not permuted.
	oneFacePixels, manyFacesPixels = 2000, 5000
	heldOut                        = 6 // one in so many
)

// oneFace draws unseen pictures of one face from 20 numbers (figure 9).
func (l lab) oneFace(path string) error {
	images, err := data.Images(path)
	if err != nil {
		return err
	}
	if len(images) < heldOut {
		return fmt.Errorf("%s: at least %d pictures are needed", path, heldOut)
	}
	images = shrunk(images, oneFacePixels)
	l.random.Shuffle(len(images), func(i, j int) { images[i], images[j] = images[j], images[i] })
	fmt.Fprint(l.table, "One face")
	_, err = l.compare("figure9.png", images[len(images)/heldOut:], images[:len(images)/heldOut], model.Pixels, model.Photo)
	return err
}

// manyFaces draws unseen people, and the leading modes (figure 10).
func (l lab) manyFaces(path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() || e.Name()[0] == '.' })
	if len(entries) < heldOut {
		return fmt.Errorf("%s: at least %d folders, one for each person, are needed", path, heldOut)
	}
	var images []*raster.Image
	var unseen int
	for n, person := range l.random.Perm(len(entries)) {
		pictures, err := data.Images(filepath.Join(path, entries[person].Name()))
		if err != nil {
			return err
		}
		if images = append(images, pictures...); n < len(entries)/heldOut {
			unseen = len(images)
		}
	}
	images = shrunk(images, manyFacesPixels)
	fmt.Fprint(l.table, "Many people")
	m, err := l.compare("unseen-people.png", images[unseen:], images[:unseen], model.Photo)
	if err != nil {
		return err
	}
	rows := make([]row, min(m.Rank(), 5))
	for k := 0; k < len(rows) && err == nil; k++ {
		var scores [][]float64
		for step := range 7 {
			scores = append(scores, m.Along(k, float64(step-3)*2/3))
		}
		rows[k].label = fmt.Sprint("mode ", k+1)
		rows[k].cells, err = item.AllImages(m.Drawings(scores))
	}
	if err != nil {
		return err
	}
	return l.figure("figure10.png", rows)
}

// compare draws unseen images by eigenfaces and by each kind of model, of which it returns the last.
func (l lab) compare(name string, seen, unseen []*raster.Image, kinds ...model.Kind) (*model.Model, error) {
	fmt.Fprintf(l.table, ", %d seen and %d unseen at %dx%d, from %d modes: squared error per pixel\n", len(seen), len(unseen), seen[0].W, seen[0].H, faceModes)
	truth, rows := baseline.Rows(unseen...), []row{{"unseen", unseen}}
	add := func(label string, drawn [][]float64) {
		fmt.Fprintf(l.table, "  %-20s %8.1f\n", label, baseline.Error(truth, drawn))
		rows = append(rows, row{label, pictures(drawn, seen[0].Layout)})
	}
	add("eigenfaces", baseline.Rebuild(baseline.Rows(seen...), truth, faceModes))
	var m *model.Model
	for _, kind := range kinds {
		fitted, err := model.Fit(l.ctx, item.Images(seen...), model.Options{Kind: kind, Modes: faceModes, Pose: group.None})
		if err != nil {
			return nil, err
		}
		m = fitted.Model
		drawn, err := l.redraw(m, unseen)
		if err != nil {
			return nil, err
		}
		add(map[model.Kind]string{model.Pixels: "permuted pixels", model.Photo: "smooth flow"}[kind], baseline.Rows(drawn...))
	}
	return m, l.figure(name, rows)
}

// redraw returns images as the model draws them from their scores alone.
func (l lab) redraw(m *model.Model, images []*raster.Image) ([]*raster.Image, error) {
	projected, err := m.ProjectAll(l.ctx, item.Images(images...), nil)
	if err != nil {
		return nil, err
	}
	scores := make([][]float64, len(images))
	for i := range scores {
		f, err := projected.Item(i)
		if err != nil || f.Status != item.OK {
			return nil, errors.Join(fmt.Errorf("an unseen picture is %s", f.Status), err)
		}
		scores[i] = f.Scores
	}
	return item.AllImages(m.Drawings(scores))
}

// shrunk returns images in grey, with the shape of the first and no more than about so many pixels.
func shrunk(images []*raster.Image, pixels float64) []*raster.Image {
	w, h := float64(images[0].W), float64(images[0].H)
	zoom, small := min(math.Sqrt(pixels/(w*h)), 1), make([]*raster.Image, len(images))
	for i, m := range images {
		small[i] = raster.FromPlanes(m.Type, m.Gray().Resize(int(math.Ceil(zoom*w)), int(math.Ceil(zoom*h))))
	}
	return small
}
