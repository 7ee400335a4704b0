package figure

import (
	"image"
	"math"

	"github.com/congeal/congeal/raster"
)

// hasTones reports whether an evenly lit plane is a photograph rather than ink.
//
// A line across ink leaves the paper, peaks and comes back, however soft the edges and wide the
// margins. A line across a photograph also turns at levels in between, or beyond the paper's.
func hasTones(p *raster.Plane, g ground) bool {
	const (
		// A turn counts if the line then moves by this share of the contrast, and by more than noise.
		leastTurn, deviations = 0.12, 5
		// Either of these makes a photograph, as do shares of both that add up to one. Paper that varies by
		// this share of the contrast, white noise apart, is a scene. Ink has fewer dips than this
		// for each return to the paper: they are where strokes meet, or where a pencil skips.
		roughPaper, mostDips = 0.12, 0.9
		// Even a tight crop seldom meets the border more often than the first of these. The second is
		// a pattern that runs on past the frame, such as a wall's, for which half the evidence is enough.
		fewContacts, manyContacts = 8, 20
	)
	contrast := g.ink - g.paper
	noise, grain := g.noise/math.Abs(contrast), min(g.noise, g.grain(p))/math.Abs(contrast)
	turn := float32(max(leastTurn, deviations*min(noise, 2*grain))) // evened light leaves the shade the noisier
	var dips, returns float64
	follow := func(first, step, n int) {
		var extreme float32
		rising := false
		dip := func() {
			if extreme > turn || extreme < -turn {
				dips++
			} else {
				returns++
			}
		}
		for k, peaked := 0, false; k <= n; k++ {
			var v float32 // beyond the edge is paper
			if k < n {
				v = (p.Pix[first+k*step] - float32(g.paper)) / float32(contrast)
			}
			switch {
			case rising && v > extreme || !rising && v < extreme:
				extreme = v
			case rising && v < extreme-turn:
				rising, extreme, peaked = false, v, extreme > turn
			case !rising && v > extreme+turn:
				if peaked || extreme < -turn {
					dip()
				}
				rising, extreme = true, v
			}
			if k == n && !rising && peaked {
				dip()
			}
		}
	}
	const lines = 128 // each way, at most
	for y := 0; y < p.H; y += p.H/lines + 1 {
		follow(y*p.W, 1, p.W)
	}
	for x := 0; x < p.W; x += p.W/lines + 1 {
		follow(x, p.W, p.H)
	}
	pattern := min(float64(max(contacts(p, g)-fewContacts, 0))/(manyContacts-fewContacts), 1)
	return (1+pattern)*(math.Sqrt(noise*noise-grain*grain)/roughPaper+dips/max(returns, 1)/mostDips) > 1
}

// contacts counts the places at which ink meets the border.
func contacts(p *raster.Plane, g ground) (n int) {
	inked := false
	visit := func(x, y int) {
		// The gap between the two levels keeps noise from splitting a contact.
		if share := (float64(p.Pix[y*p.W+x]) - g.paper) / (g.ink - g.paper); !inked && share > 0.6 {
			inked, n = true, n+1
		} else if share < 0.2 {
			inked = false
		}
	}
	for x := range p.W {
		visit(x, 0)
	}
	for y := range p.H {
		visit(p.W-1, y)
	}
	for x := range p.W {
		visit(p.W-1-x, p.H-1)
	}
	for y := range p.H {
		visit(0, p.H-1-y)
	}
	return n
}

// isSolid reports whether ink is one filled shape, rather than strokes: these are thin,
// and about as wide everywhere. It spoils the plane.
func isSolid(ink *raster.Plane) bool {
	const (
		thinnest  = 5    // pixels, of a shape's mean width
		mostHoles = 0.07 // of its area, once pinholes are filled
		mostLoose = 0.15 // of its area, in other pieces that are too stout for a caption
		stout     = 0.55 // the width, over the radius of the edge, that no stroke has
		bulging   = 1.7  // the greatest width, over the mean, that no stroke has
	)
	// The parts of a character may be small, but are as wide as each other.
	before := findPieces(ink, 0.5, 1)
	sweep(ink, true)
	body := findPieces(ink, 0.5, 1).body()
	if body.area == 0 || body.width() < thinnest {
		return false
	}
	loose, holes := -before.body().area, 0.0
	for _, one := range before.all {
		if one.box == body.box || one.width() > body.width()/2 {
			loose += one.area
		}
	}
	for _, one := range findPieces(ink, -1, 0.5).all {
		if one.box.In(image.Rect(0, 0, ink.W, ink.H).Inset(1)) {
			holes += one.area
		}
	}
	if loose > mostLoose*body.area || holes > mostHoles*(body.area+holes) {
		return false
	}
	toDepths(ink)
	_, deepest := ink.Range()
	for i, depth := range ink.Pix {
		ink.Pix[i] = float32(count(depth == 1))
	}
	return body.width() > stout*ink.Moments(0).Radius() || 2*float64(deepest)-1 > bulging*body.width()
}

// toDepths replaces ink by about its distance from the paper, in two chamfer passes.
func toDepths(ink *raster.Plane) {
	for i, v := range ink.Pix {
		ink.Pix[i] = float32(count(v > 0.5)) * math.MaxFloat32
	}
	pass := func(x, y, back int) {
		i := y*ink.W + x
		switch above := i + back*ink.W; {
		case ink.Pix[i] == 0:
		case x == 0 || y == 0 || x == ink.W-1 || y == ink.H-1:
			ink.Pix[i] = 1
		default:
			ink.Pix[i] = min(ink.Pix[i], min(ink.Pix[i+back], ink.Pix[above])+1, min(ink.Pix[above-1], ink.Pix[above+1])+math.Sqrt2)
		}
	}
	for y := range ink.H {
		for x := range ink.W {
			pass(x, y, -1)
		}
	}
	for y := ink.H - 1; y >= 0; y-- {
		for x := ink.W - 1; x >= 0; x-- {
			pass(x, y, 1)
		}
	}
}
