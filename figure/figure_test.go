package figure_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/raster"
)

func paint(w, h int, at func(x, y float64) float64) *raster.Plane {
	p := raster.NewPlane(w, h)
	for i := range p.Pix {
		p.Pix[i] = float32(at(float64(i%w), float64(i/w)))
	}
	return p
}

func cover(inked bool) float64 {
	if inked {
		return 1
	}
	return 0
}

func ring(x, y float64) float64 { return cover(math.Abs(math.Hypot(x-48, y-44)-25) < 4) }

func blob(x, y float64) float64 {
	return cover(math.Hypot(x-48, y-44) < 24+5*math.Cos(3*math.Atan2(y-44, x-48)))
}

// wrong returns the share of pixels on the wrong side of a half.
func wrong(got figure.Ink, want *raster.Plane) (share float64) {
	for i, v := range want.Pix {
		share += cover(v > 0.5 != (got.Pix[i] > 0.5)) / float64(len(want.Pix))
	}
	return share
}

func image(p *raster.Plane) *raster.Image { return raster.FromPlanes(raster.Float32, p) }

func TestLevelsAndPolarityDoNotMatter(t *testing.T) {
	for _, l := range [][2]float64{{0, 255}, {255, 0}, {3000, 1000}, {-1e-3, 1e-3}} {
		p := paint(96, 96, func(x, y float64) float64 { return l[0] + (l[1]-l[0])*ring(x, y) })
		p.Pix[5], p.Pix[200] = float32(math.NaN()), float32(math.Inf(1))
		ink := figure.Style{}.Separate(image(p))
		if !slices.Equal(ink.Pix, paint(96, 96, ring).Pix) || float32(ink.Paper) != float32(l[0]) || ink.Doubtful {
			t.Errorf("levels %v: paper %v, ink %v", l, ink.Paper, ink.Ink)
		}
	}
	if !(figure.Style{}).SeparatePlane(paint(4, 4, func(_, _ float64) float64 { return 7 })).Blank() {
		t.Error("a uniform image has ink")
	}
}

func TestUnevenLight(t *testing.T) {
	for name, light := range map[string]func(x, y float64) float64{
		"ramp":     func(x, y float64) float64 { return 1 - 0.004*x - 0.002*y },
		"vignette": func(x, y float64) float64 { return 1 - 0.00012*((x-40)*(x-40)+(y-50)*(y-50)) },
		"shadow":   func(x, y float64) float64 { return 1 - 0.45/(1+math.Exp((x+y/3-60)/5)) },
	} {
		for shape, inked := range map[string]func(x, y float64) float64{"ring": ring, "blob": blob} {
			if name == "shadow" && shape == "blob" {
				continue // a sharp shadow is told from ink only by being wider
			}
			random := rand.New(rand.NewPCG(1, 2))
			photo := paint(96, 96, func(x, y float64) float64 { return 220*light(x, y)*(1-0.6*inked(x, y)) + 4*random.NormFloat64() })
			if kind := figure.Survey(image(photo)).Kind; kind == figure.Photograph {
				t.Errorf("%s, %s: taken for a photograph", name, shape)
			}
			if share := wrong(figure.Style{}.SeparatePlane(photo), paint(96, 96, inked)); share > 0.002 {
				t.Errorf("%s, %s: %.1f%% of the pixels are wrong", name, shape, 100*share)
			}
		}
	}
}

func TestTightCrops(t *testing.T) {
	letters := map[string]func(x, y float64) bool{
		"E": func(x, y float64) bool { return x < 10 || int(y)/10%2 == 0 },
		"H": func(x, y float64) bool { return x < 10 || x >= 30 || int(y)/10 == 2 },
		"L": func(x, y float64) bool { return x < 10 || y >= 40 },
		"T": func(x, y float64) bool { return y < 10 || math.Abs(x-19.5) < 5 },
		"O": func(x, y float64) bool { return math.Abs(math.Hypot(x/20-1, y/25-1)-0.85) < 0.25 },
		"X": func(x, y float64) bool { return math.Abs(math.Abs(x/20-1)-math.Abs(y/25-1)) < 0.3 },
	}
	for _, sign := range []float64{1, -1} {
		var sample []*raster.Image
		shade := func(name string) *raster.Plane {
			return paint(40, 50, func(x, y float64) float64 { return sign * cover(letters[name](x, y)) })
		}
		for name := range letters {
			sample = append(sample, image(shade(name)))
		}
		style := figure.Survey(sample...)
		for name := range letters {
			if got := style.SeparatePlane(shade(name)).Polarity(); float64(got) != sign {
				t.Errorf("%s of polarity %v is read as %v", name, sign, got)
			}
			if alone := (figure.Style{}).SeparatePlane(shade(name)); float64(alone.Polarity()) != sign && !alone.Doubtful {
				t.Errorf("%s alone is read wrongly, and with no doubt", name)
			}
		}
	}
}

func TestDirtGoesAndDotsStay(t *testing.T) {
	dirty := paint(96, 96, func(x, y float64) float64 {
		speck := int(x)%13 < 2 && int(y)%11 < 2 && math.Abs(math.Hypot(x-48, y-44)-24) > 9
		return math.Abs(blob(x, y) - cover(speck || x > 10 && x < 80 && y > 88 && y < 93))
	})
	style := figure.Survey(image(dirty))
	if share := wrong(style.SeparatePlane(dirty), paint(96, 96, blob)); style.Kind != figure.Silhouette || share > 0 {
		t.Errorf("a dusty mask with a scale bar: kind %v, %.1f%% wrong", style.Kind, 100*share)
	}
	i := func(x, y float64) float64 {
		return cover(math.Abs(x-20) < 3 && y > 20 && y < 55 || math.Hypot(x-20, y-10) < 3)
	}
	dusty := paint(40, 64, i)
	dusty.Pix[3*40+35] = 1
	if share := wrong(figure.Style{}.SeparatePlane(dusty), paint(40, 64, i)); share > 0 {
		t.Errorf("an i with a speck: %.2f%% wrong", 100*share)
	}
}

func TestKindsDoNotDependOnMargins(t *testing.T) {
	for want, at := range map[figure.Kind]func(x, y float64) float64{
		figure.Strokes:    ring,
		figure.Silhouette: func(x, y float64) float64 { return max(0, min(1, (30-math.Hypot(x-48, y-44))/10)) },
		figure.Photograph: func(x, y float64) float64 { return blob(x, y) * (0.7 + 0.3*math.Sin(x/2)*math.Sin(y/3)) },
	} {
		for _, margin := range []int{0, 10, 100} {
			p := paint(60+2*margin, 60+2*margin, func(x, y float64) float64 { return at(x+18-float64(margin), y+14-float64(margin)) })
			if got := figure.Survey(image(p)).Kind; got != want {
				t.Errorf("margin %d: kind %v, want %v", margin, got, want)
			}
		}
	}
}

func TestOneImageDoesNotSetTheLevels(t *testing.T) {
	var sample []*raster.Image
	for _, l := range [][2]float64{{0, 30}, {255, 0}, {0, 255}, {9, 9}, {0, 255}} {
		sample = append(sample, image(paint(96, 96, func(x, y float64) float64 { return l[0] + (l[1]-l[0])*ring(x, y) })))
	}
	if s := figure.Survey(sample...); s.Paper != 0 || s.Ink != 255 {
		t.Errorf("paper %v, ink %v", s.Paper, s.Ink)
	}
}

func TestAnySmallImageGivesInkInRange(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	odd := []float64{math.NaN(), math.Inf(-1), math.MaxFloat32, -math.MaxFloat32, 1e-44, 0, 1}
	for trial := range 3000 {
		p := paint(1+random.IntN(9), 1+random.IntN(9), func(_, _ float64) float64 {
			if random.IntN(10) < trial%11 {
				return odd[trial%7+random.IntN(7-trial%7)]
			}
			return random.Float64()
		})
		for _, v := range figure.Survey(image(p)).SeparatePlane(p).Pix {
			if !(v >= 0 && v <= 1) {
				t.Fatalf("trial %d: ink of %v", trial, v)
			}
		}
	}
}

func TestWithoutStrays(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var clean, spoilt, cloud []float64
	for i := range 200 {
		y, x := math.Sincos(float64(i) * math.Pi / 100)
		clean, spoilt = append(clean, 2*x, y), append(spoilt, 2*x, y)
		if i%50 < 2 {
			y, x = math.Sincos(7 * random.Float64())
			spoilt = append(spoilt, (4+float64(i)/20)*x, (4+float64(i)/20)*y)
		}
		cloud = append(cloud, random.NormFloat64(), random.NormFloat64(), random.NormFloat64())
	}
	if got := figure.WithoutStrays(spoilt, 2); !slices.Equal(got, clean) {
		t.Errorf("%d of %d points are left", len(got)/2, len(clean)/2)
	}
	// Half an ellipse, closed by two lone corners.
	polygon := append(slices.Clone(clean[:202]), -2, -2, 2, -2)
	if len(figure.WithoutStrays(polygon, 2)) != len(polygon) || len(figure.WithoutStrays(cloud, 3)) != len(cloud) {
		t.Error("a corner, or the tail of a Gaussian, was taken for a stray")
	}
}

func BenchmarkSeparate(b *testing.B) {
	for name, shade := range map[string]float64{"clean": 0, "shaded": 0.01} {
		glyph := paint(28, 28, func(x, y float64) float64 { return ring(3.4*x, 3.4*y) + shade*x })
		b.Run(name, func(b *testing.B) {
			p := glyph.Clone()
			for b.Loop() {
				copy(p.Pix, glyph.Pix)
				figure.Style{}.SeparatePlane(p)
			}
		})
	}
}

func TestNoiseIsNoInkAndHidesNone(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, slope := range []float64{0, 0.2} {
		page := func(side int, contrast float64) *raster.Plane {
			return paint(side, side, func(x, y float64) float64 {
				return 220 - 2*slope*x*200/float64(side) - contrast*ring(x, y) + 4*random.NormFloat64()
			})
		}
		for _, side := range []int{28, 96, 300} {
			if ink := (figure.Style{}).SeparatePlane(page(side, 0)); !ink.Blank() {
				t.Errorf("an empty page of side %d and slope %v has ink of %v on %v", side, slope, ink.Ink, ink.Paper)
			}
		}
		for _, c := range [][2]int{{96, 15}, {600, 30}} {
			side, contrast := c[0], float64(c[1])
			if share := wrong(figure.Style{}.SeparatePlane(page(side, contrast)), paint(side, side, ring)); share*float64(side*side) > 400 {
				t.Errorf("side %d, slope %v: %.0f pixels are wrong", side, slope, share*float64(side*side))
			}
		}
	}
}

func TestAThingOnAWallIsAPhotograph(t *testing.T) {
	wall := paint(96, 96, func(x, y float64) float64 {
		if blob(x, y) > 0 {
			return 0.3 * math.Sin(x/2) * math.Sin(y/2)
		}
		return cover(int(y)%12 < 2 || (int(x)+int(y)/12*10)%20 < 2) + 0.1*math.Sin(x/3+y/4)
	})
	if kind := figure.Survey(image(wall)).Kind; kind != figure.Photograph {
		t.Errorf("kind %v", kind)
	}
}

func TestSilhouettesAreToldFromStrokes(t *testing.T) {
	for name, c := range map[string]struct {
		inked func(radius, angle float64) bool
		want  figure.Kind
	}{
		"disc": {func(r, _ float64) bool { return r < 30 }, figure.Silhouette},
		"star": {func(r, a float64) bool { return r < 28+14*math.Sin(7*a) }, figure.Silhouette},
		"C":    {func(r, a float64) bool { return math.Abs(r-30) < 5 && math.Abs(a) > 1 }, figure.Strokes},
		"dots": {func(r, a float64) bool { return r*r-50*r*math.Abs(math.Cos(a)) < -400 }, figure.Strokes},
	} {
		p := paint(100, 100, func(x, y float64) float64 { return cover(c.inked(math.Hypot(x-50, y-50), math.Atan2(y-50, x-50))) })
		if got := figure.Survey(image(p)).Kind; got != c.want {
			t.Errorf("%s: kind %v", name, got)
		}
	}
}
