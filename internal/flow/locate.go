package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// locateSide is the least side to which a template is halved for a search.
const locateSide = 14

// Locate searches a whole picture for the colours of a template. Each guess is a pose
// of which only the linear part counts. It returns up to keep poses, the best first.
func Locate(template, picture Stack, guesses []group.Transform, keep int) []group.Transform {
	type place struct {
		pose  group.Transform
		score float32
	}
	template, picture = template.Slice(0, picture.Len()).grey(), picture.grey()
	halvings := Levels(template.W, template.H, locateSide) - 1
	for range halvings {
		template = template.Halve()
	}
	template, pictures := (*arena)(nil).contrast(template), []Stack{picture}
	var places []place
	for _, guess := range guesses {
		guess.Shift = [3]float64{}
		zoom := math.Sqrt(math.Abs(guess.Det()))
		level := max(halvings+int(math.Round(math.Log2(zoom))), 0)
		for len(pictures) <= level {
			pictures = append(pictures, pictures[len(pictures)-1].Halve())
		}
		pose, score := bestShift(template, pictures[level], doubling(-level).Mul(guess).Mul(doubling(halvings)))
		places = append(places, place{doubling(level).Mul(pose).Mul(doubling(-halvings)), score})
	}
	slices.SortStableFunc(places, func(p, q place) int { return cmp.Compare(q.score, p.score) })
	poses := make([]group.Transform, min(keep, len(places)))
	for i := range poses {
		poses[i] = places[i].pose
	}
	return poses
}

// grey returns the mean of the planes.
func (s Stack) grey() Stack {
	mean := NewStack(s.W, s.H, 1)
	for c := range s.Len() {
		simd.AddScaled(mean.Data, 1/float32(s.Len()), s.Pix(c))
	}
	return mean
}

// doubling maps the pixels of a picture that was halved so many times to those of the whole.
func doubling(times int) group.Transform {
	return group.Scale(math.Exp2(float64(times)), 2).About(-0.5, -0.5)
}

// bestShift returns the shift of a pose at which the picture's contrast is most like the
// template's, which may overhang the picture by a third, and their normalised correlation.
func bestShift(template, picture Stack, pose group.Transform) (group.Transform, float32) {
	a := borrow()
	defer a.release()
	left, top, right, bottom := Bounds(pose.Inverse(), picture.W, picture.H)
	w, h := max(int(right-left)+2*template.W/3, template.W), max(int(bottom-top)+2*template.H/3, template.H)
	const mostSprawl = 6 // a long strip at a slant would cover the square of its length
	if float64(w)*float64(h) > mostSprawl*(float64(len(picture.Data))/math.Abs(pose.Det())+float64(len(template.Data))) {
		return pose, 0
	}
	pose = pose.Mul(group.Shift((left+right-float64(w-1))/2, (top+bottom-float64(h-1))/2))
	places := a.posed(a.grid(w, h), pose)
	field := a.weighted(a.contrast(a.read(picture, places, simd.GatherLinear)), a.inside(places, picture.W, picture.H).Data)

	// Rows run on into one another, so that each pixel of the template adds to all shifts at once.
	scores, ones := cleared(a.stack((h-template.H)*w+w-template.W+1, 1, 1)).Data, slices.Repeat([]float32{1}, max(template.W, template.H))
	rows, energies, line := a.floats(w*h-template.W+1), a.floats(len(scores)), a.floats(len(scores))
	for y := range template.H {
		simd.Filter(line, field.Data[y*w:], template.Plane(0).Row(y), 1)
		simd.AddScaled(scores, 1, line)
	}
	simd.Filter(rows, a.energy(field).Data, ones[:template.W], 1)
	simd.Filter(energies, rows, ones[:template.H], w)
	own, best, bestScore := simd.Dot(template.Data, template.Data)+1e-9, 0, float32(0)
	for i, score := range scores {
		if score > 0 && i%w <= w-template.W {
			// The floor keeps a faint likeness on a plain ground from winning.
			if score /= sqrt(own * (energies[i] + own/4)); score > bestScore {
				best, bestScore = i, score
			}
		}
	}
	return pose.Mul(group.Shift(float64(best%w), float64(best/w))), bestScore
}

// Bounds returns the box around the image of a w x h grid.
func Bounds(t group.Transform, w, h int) (left, top, right, bottom float64) {
	left, top = t.ApplyXY(0, 0)
	right, bottom = left, top
	for corner := 1; corner < 4; corner++ {
		x, y := t.ApplyXY(float64(corner%2*(w-1)), float64(corner/2*(h-1)))
		left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
	}
	return left, top, right, bottom
}

// Agreement returns the correlation between the local contrast of a view and of a drawing
// of it. Unlike the error, it is low wherever the object is not, however plain that place is.
func Agreement(view View, drawn Stack) float64 {
	a := borrow()
	defer a.release()
	weight, given := view.Seen, view.Colour.Len()
	if given < drawn.Len() {
		weight = a.weighted(weight, a.interior(drawn.Slice(given, given+1)).Data)
	}
	colour, drawn := a.clone(view.Colour), drawn.Slice(0, given)
	a.relight(colour, drawn, weight.Data)
	// A model draws little at the scale of a pixel, where a dim frame is mostly noise.
	const smoothing = 0.8
	return a.correlation(a.contrast(a.blur(colour, smoothing)), a.contrast(a.blur(drawn, smoothing)), weight.Data)
}

// correlation is that of weighted planes with a mean of 0, or 0 if it is not positive.
func (a *arena) correlation(first, second Stack, weight []float32) float64 {
	p, q := a.weighted(first, weight).Data, a.weighted(second, weight).Data
	if agreement := simd.Dot(p, q) / sqrt(simd.Dot(p, p)*simd.Dot(q, q)); agreement > 0 {
		return float64(agreement)
	}
	return 0
}
