package report

import (
	"context"
	"image/color"
	"math"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

// A painter draws models of images and clips.
type painter struct{ model *model.Model }

// picture shows an image, or the middle frame of a clip, in the tones of the model.
func (a painter) picture(it item.Item, side int) picture {
	m := it.Image
	if it.Clip != nil {
		m = it.Clip[len(it.Clip)/2]
	}
	p := pictureOf(m, 0, side)
	if c := a.model.Canvas; m.Type != raster.Uint8 && m.Type == c.Type && c.Background != c.Foreground {
		p.black, p.white = float32(min(c.Background, c.Foreground)), float32(max(c.Background, c.Foreground))
	}
	return p
}

func (a painter) modes(count int) (figure, []mode, error) {
	const frames, side = 13, 256 // half a deviation apart
	mean, err := a.model.Draw(nil)
	if err != nil {
		return figure{}, nil, err
	}
	modes := make([]mode, count)
	err = parallel.For(context.Background(), count, func(k int) error {
		for f := range frames {
			drawn, err := a.model.Draw(a.model.Along(k, 6*float64(f)/(frames-1)-3))
			if err != nil {
				return err
			}
			modes[k].Frames = append(modes[k].Frames, a.picture(drawn, side).figure())
		}
		return nil
	})
	return a.picture(mean, side).figure(), modes, err
}

func (a painter) item(it item.Item, f model.Fitted, departure bool) ([]figure, error) {
	if it.Image == nil && it.Clip == nil {
		return nil, nil
	}
	own := a.picture(it, thumbnailSide)
	if math.IsNaN(f.Error) {
		return []figure{own.figure(), {}}, nil
	}
	drawn, err := a.model.Draw(f.Scores)
	if err != nil {
		return nil, err
	}
	figures := []figure{own.figure(), a.picture(drawn, thumbnailSide).figure()}
	if departure && len(f.Departure) == f.Points.Len() {
		figures = append(figures, own.heated(a.departureMap(own, f)))
	}
	return figures, nil
}

// departureMap spreads the departure at each tuple over the pixels of the item's picture, from 0 to 1.
func (a painter) departureMap(own picture, f model.Fitted) *raster.Plane {
	w, h := own.planes[0].W, own.planes[0].H
	sum, weight := raster.NewPlane(w, h), raster.NewPlane(w, h)
	toPicture := own.source.Inverse()
	for j, departure := range f.Departure {
		if x, y := toPicture.ApplyXY(f.Points.At(j)[0], f.Points.At(j)[1]); x > -0.5 && y > -0.5 && x < float64(w)-0.5 && y < float64(h)-0.5 {
			at := int(y+0.5)*w + int(x+0.5)
			sum.Pix[at] += float32(departure * departure)
			weight.Pix[at]++
		}
	}
	// The blur bridges the gaps between tuples, and the floor lets the map fade where there are none.
	spacing := 2 * f.Size * math.Sqrt(math.Abs(toPicture.Det())/float64(len(f.Departure)))
	sigma := max(0.6*spacing, 0.7)
	sum, weight = sum.Blur(sigma), weight.Blur(sigma)
	_, densest := weight.Range()
	for i, v := range sum.Pix {
		sum.Pix[i] = float32(heatOf(a.model, math.Sqrt(float64(v/max(weight.Pix[i], densest/8)))))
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
