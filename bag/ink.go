package bag

import (
	"math"
	"slices"

	"github.com/congeal/congeal/raster"
)

// Inked is an image seen as ink on paper.
type Inked struct {
	*raster.Plane         // 0 on the paper, 1 in full ink
	Paper, Ink    float64 // their values in the image
	// Clarity is the share of the pixels that are plain paper or strong ink: near 1
	// for a glyph or a mask, and far lower for a photograph.
	Clarity float64
}

// Blank reports whether the image has no ink at all.
func (k Inked) Blank() bool { return k.Paper == k.Ink }

// Ink separates ink from paper, whichever is the darker: the paper is what most
// of the border shows. A drawing on a transparent ground is read from its opacity.
func Ink(m *raster.Image) Inked {
	plane := m.Gray()
	if m.Alpha {
		opacity := m.Channel(m.Channels - 1)
		if lo, hi := opacity.Range(); lo < hi {
			plane = opacity
		}
	}
	lo, hi := plane.Range()
	if !(lo < hi) {
		return Inked{Plane: raster.NewPlane(m.W, m.H), Clarity: 1}
	}
	dark, light := splitLevels(plane, lo, hi)
	paper, ink := dark, light
	if middle := (dark.mean + light.mean) / 2; borderShare(plane, float32(middle)) > 0.5 {
		paper, ink = light, dark
	}
	// The noise of the paper is cut off, so that it does not count as faint ink.
	span := ink.far - paper.mode
	floor := min(3*paper.noise/math.Abs(span), 0.4)
	plain := 0
	for i, v := range plane.Pix {
		share := (float64(v) - paper.mode) / span
		if math.Abs(share) < 0.1 || share > 0.7 {
			plain++
		}
		if plane.Pix[i] = float32(min((share-floor)/(1-floor), 1)); !(share > floor) {
			plane.Pix[i] = 0
		}
	}
	return Inked{Plane: plane, Paper: paper.mode, Ink: ink.far, Clarity: float64(plain) / float64(len(plane.Pix))}
}

// A level describes the pixels on one side of a threshold.
type level struct {
	mean  float64
	mode  float64 // the median
	noise float64 // a robust deviation about it
	far   float64 // the quartile away from the other side
}

// levelSamples bounds the pixels that are sorted to find the levels.
const levelSamples = 1 << 14

// splitLevels parts the pixels where the variance between the two sides is greatest (Otsu's rule).
func splitLevels(p *raster.Plane, lo, hi float32) (dark, light level) {
	values, total := []float32{lo, hi}, float64(lo)+float64(hi)
	for i := 0; i < len(p.Pix); i += (len(p.Pix) / levelSamples) | 1 {
		if v := p.Pix[i]; v >= lo && v <= hi {
			values, total = append(values, v), total+float64(v)
		}
	}
	slices.Sort(values)
	var below, best float64
	var cut int
	for i := 1; i < len(values); i++ {
		below += float64(values[i-1])
		few, many := float64(i), float64(len(values)-i)
		darkMean, lightMean := below/few, (total-below)/many
		if between := few * many * (lightMean - darkMean) * (lightMean - darkMean); values[i] > values[i-1] && between >= best {
			best, cut, dark.mean, light.mean = between, i, darkMean, lightMean
		}
	}
	quartile := func(side []float32, q int) float64 { return float64(side[(len(side)-1)*q/4]) }
	dark.mode, dark.far = quartile(values[:cut], 2), quartile(values[:cut], 1)
	light.mode, light.far = quartile(values[cut:], 2), quartile(values[cut:], 3)
	dark.noise, light.noise = 1.48*(dark.mode-dark.far), 1.48*(light.far-light.mode)
	return dark, light
}

// borderShare returns the share of the border that is brighter than middle.
func borderShare(p *raster.Plane, middle float32) float64 {
	bright, all := 0, 0
	for y := range p.H {
		step := max(p.W-1, 1)
		if y == 0 || y == p.H-1 {
			step = 1
		}
		for x := 0; x < p.W; x += step {
			if all++; p.Pix[y*p.W+x] > middle {
				bright++
			}
		}
	}
	return float64(bright) / float64(all)
}
