package report

import (
	"context"
	"image/color"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

// An imageRenderer draws models of images and clips.
type imageRenderer struct{ model *model.Model }

// shownImage returns an image, or the middle frame of a clip.
func shownImage(it item.Item) *raster.Image {
	if it.Clip != nil {
		return it.Clip[len(it.Clip)/2]
	}
	return it.Image
}

// picture shows an item in the tones of the model.
func (r imageRenderer) picture(it item.Item, side int) picture {
	m := shownImage(it)
	p := pictureOf(m, 0, side)
	if c := r.model.Canvas; m.Type != raster.Uint8 && m.Type == c.Type && c.Background != c.Foreground {
		p.black, p.white = float32(min(c.Background, c.Foreground)), float32(max(c.Background, c.Foreground))
	}
	return p
}

// draw returns the picture for some scores. Ink has no resolution of its own, so small canvases are enlarged.
func (r imageRenderer) draw(scores []float64, side int) (picture, error) {
	if c := r.model.Canvas; r.model.Kind == model.Ink {
		scale := min(float64(side)/float64(max(c.W, c.H)), 6)
		w, h := max(int(scale*float64(c.W)), 1), max(int(scale*float64(c.H)), 1)
		return r.ink(scores, resizing(w, h, c.W, c.H).Inverse(), w, h), nil
	}
	drawn, err := r.model.Preview(scores, side)
	if err != nil {
		return picture{}, err
	}
	p := r.picture(drawn, side)
	p.source = resizing(p.planes[0].W, p.planes[0].H, r.model.Canvas.W, r.model.Canvas.H)
	return p, nil
}

// ink draws the strokes for some scores on a w x h picture, to which t maps the common frame.
func (r imageRenderer) ink(scores []float64, t group.Transform, w, h int) picture {
	p := picture{planes: []*raster.Plane{r.model.Tuples(scores).Moved(t, 2).DrawInk(w, h)}, white: 1}
	if c := r.model.Canvas; c.Foreground < c.Background {
		p.black, p.white = 1, 0
	}
	return p
}

func (r imageRenderer) modes(count int) (figure, []mode, error) {
	const frames, side = 13, 256 // half a deviation apart
	mean, err := r.draw(nil, side)
	if err != nil {
		return figure{}, nil, err
	}
	modes := make([]mode, count)
	err = parallel.For(context.Background(), count, func(k int) error {
		for f := range frames {
			drawn, err := r.draw(r.model.Along(k, 6*float64(f)/(frames-1)-3), side)
			if err != nil {
				return err
			}
			modes[k].Frames = append(modes[k].Frames, drawn.figure())
		}
		return nil
	})
	return mean.figure(), modes, err
}

func (r imageRenderer) item(it item.Item, f model.Fitted, departure bool, side int) ([]figure, error) {
	if it.Image == nil && it.Clip == nil {
		return nil, nil
	}
	own := r.picture(it, side)
	if math.IsNaN(f.Error) {
		return []figure{own.figure(), {}}, nil
	}
	drawn, err := r.reconstruction(own, f, side)
	if err != nil {
		return nil, err
	}
	figures := []figure{own.figure(), drawn.figure()}
	if departure && len(f.Departure) == f.Points.Len() {
		figures = append(figures, own.heated(r.departureMap(own, f)))
	}
	return figures, nil
}

// reconstruction draws an item's scores in the item's own pose, to lie over its picture.
func (r imageRenderer) reconstruction(own picture, f model.Fitted, side int) (picture, error) {
	w, h := own.planes[0].W, own.planes[0].H
	if r.model.Kind == model.Ink {
		return r.ink(f.Scores, own.source.Inverse().Mul(f.Pose), w, h), nil
	}
	drawn, err := r.draw(f.Scores, side)
	if err != nil {
		return picture{}, err
	}
	return drawn.seenFrom(f.Pose.Inverse().Mul(own.source), w, h), nil
}

// departureMap returns the heat, from 0 to 1, at each pixel of the item's picture.
func (r imageRenderer) departureMap(own picture, f model.Fitted) *raster.Plane {
	w, h := own.planes[0].W, own.planes[0].H
	f.Pose, f.Points = own.source.Inverse().Mul(f.Pose), f.Points.Moved(own.source.Inverse(), 2)
	departures := r.model.DepartureMap(f, w, h)
	if departures == nil {
		departures = spreadDepartures(f, w, h)
	}
	for i, v := range departures.Pix {
		departures.Pix[i] = float32(heatOf(r.model, float64(v)))
	}
	return departures
}

// spreadDepartures returns the root mean square departure of the tuples near each pixel.
func spreadDepartures(f model.Fitted, w, h int) *raster.Plane {
	sum, weight := raster.NewPlane(w, h), raster.NewPlane(w, h)
	for j, departure := range f.Departure {
		if x, y := f.Points.At(j)[0], f.Points.At(j)[1]; x > -0.5 && y > -0.5 && x < float64(w)-0.5 && y < float64(h)-0.5 {
			at := int(y+0.5)*w + int(x+0.5)
			sum.Pix[at] += float32(departure * departure)
			weight.Pix[at]++
		}
	}
	// The blur bridges the gaps between tuples, and the floor lets the map fade where there are none.
	spacing := 2 * f.Points.Radius(2) / math.Sqrt(float64(len(f.Departure)))
	sigma := max(0.6*spacing, 0.7)
	sum, weight = sum.Blur(sigma), weight.Blur(sigma)
	_, densest := weight.Range()
	for i, v := range sum.Pix {
		sum.Pix[i] = float32(math.Sqrt(float64(v / max(weight.Pix[i], densest/8))))
	}
	return sum
}

// heated returns p in pale grey, glowing from yellow to dark red where heat rises from 0 to 1.
func (p picture) heated(heat *raster.Plane) figure {
	stops := [...][3]float32{{246, 226, 140}, {246, 196, 92}, {226, 96, 42}, {140, 20, 50}}
	m := p.colour()
	for i, t := range heat.Pix {
		pixel := m.Pix[4*i:][:3]
		luma, _, _ := color.RGBToYCbCr(pixel[0], pixel[1], pixel[2])
		grey, cover := 70+0.55*float32(luma), min(2.5*t, 0.92)
		k := min(int(3*t), 2)
		for c := range pixel {
			glow := stops[k][c] + (stops[k+1][c]-stops[k][c])*(3*t-float32(k))
			pixel[c] = uint8(grey + (glow-grey)*cover)
		}
	}
	return encode(m)
}
