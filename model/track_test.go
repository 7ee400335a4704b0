package model_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

// wander returns a puppet that drifts, rolls and grows, at a frame of 160 by 120 times zoom.
func wander(frame int, zoom float64) puppet {
	at := float64(frame)
	pose := group.Shift(80+40*math.Sin(at/10), 60+20*math.Cos(at/8)).Mul(group.Rotation(0.3 * math.Sin(at/9))).Mul(group.Scale(1.2+0.2*math.Sin(at/12), 2))
	return puppet{turn: 2.5 * math.Sin(at/3), smile: 1.5 * math.Cos(at/4), pose: group.Scale(zoom, 2).Mul(pose), ground: 40}
}

func TestTrackerFollowsLosesAndFindsAgain(t *testing.T) {
	m := fitPhotos(t, item.Images(puppetImages(randomPuppets(16, 8, 20, 24), 41, 48)...), model.Options{Pose: group.None}).Model
	random := rand.New(rand.NewPCG(8, 8))
	var puppets []puppet
	var frames []*raster.Image
	for f := range 24 {
		p := wander(f+f/14*20, 1) // it comes back elsewhere
		if f >= 12 && f < 14 {
			p.pose = group.Shift(-100, 0)
		}
		image, _ := p.picture(160, 120)
		plane, clutter := image.Gray(), raster.NewPlane(40, 30)
		for i := range clutter.Pix {
			clutter.Pix[i] = float32(8 * random.NormFloat64())
		}
		for i, v := range clutter.Resize(160, 120).Pix {
			plane.Pix[i] = (plane.Pix[i] + v) * (1 - float32(f)/60)
		}
		puppets, frames = append(puppets, p), append(frames, raster.FromPlanes(raster.Uint8, plane))
	}
	for f, got := range trackPhotos(t, m, frames) {
		x, y := got.Pose.ApplyXY(20, 24)
		miss := math.Hypot(x-puppets[f].pose.Shift[0], y-puppets[f].pose.Shift[1])
		if absent := f == 12 || f == 13; absent != (got.Status == model.Lost) || got.Found != (f == 0 || f == 14) || !absent && miss > 1 {
			t.Errorf("frame %d is %s, found %v, with match %.2f, %.1f px off", f, got.Status, got.Found, got.Match, miss)
		}
	}
}

// BenchmarkTrack follows an object that is modelled at 82x96, with 20 modes, through frames of 320x240.
func BenchmarkTrack(b *testing.B) {
	puppets := randomPuppets(40, 9, 20, 24)
	for i := range puppets {
		puppets[i].pose = group.Scale(2, 2).Mul(puppets[i].pose)
	}
	tracker, err := fitPhotos(b, item.Images(puppetImages(puppets, 82, 96)...), model.Options{Modes: 20}).Model.NewTracker()
	if err != nil {
		b.Fatal(err)
	}
	var path []puppet
	for f := range 100 {
		path = append(path, wander(min(f, 100-f), 2))
	}
	frames := puppetImages(path, 320, 240)
	for f := 0; b.Loop(); f++ {
		if got, err := tracker.Next(frames[f%len(frames)]); err != nil || got.Status != item.OK {
			b.Fatal(got.Status, err)
		}
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "frames/s")
}

// BenchmarkTrackFace follows a real face, in the data of CONGEAL_DATA.
func BenchmarkTrackFace(b *testing.B) {
	frames := readPhotos(b, "rasl/Al_Gore", 0, 0)
	m := fitPhotos(b, item.Images(frames...), model.Options{}).Model
	for b.Loop() {
		trackPhotos(b, m, frames)
	}
	b.ReportMetric(float64(b.N*len(frames))/b.Elapsed().Seconds(), "frames/s")
}
