package model_test

import (
	"testing"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

func fitPhotos(t testing.TB, items item.Collection, o model.Options) *model.Result {
	t.Helper()
	if o.Kind == "" {
		o.Kind = model.Photo
	}
	result, err := model.Fit(t.Context(), items, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func projectPhoto(t testing.TB, m *model.Model, image *raster.Image) model.Fitted {
	t.Helper()
	f, err := m.Project(t.Context(), item.Item{Image: image})
	if err != nil || f.Status != item.OK {
		t.Fatal(f.Status, err)
	}
	return f
}

func drawPhoto(t testing.TB, m *model.Model, scores []float64) *raster.Image {
	t.Helper()
	it, err := m.Draw(scores)
	if err != nil {
		t.Fatal(err)
	}
	return it.Image
}

func trackPhotos(t testing.TB, m *model.Model, frames []*raster.Image) []model.Tracked {
	t.Helper()
	tracked, err := m.Track(t.Context(), item.Images(frames...), nil)
	if err != nil {
		t.Fatal(err)
	}
	return tracked
}
