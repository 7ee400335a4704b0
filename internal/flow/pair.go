package flow

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/register"
)

// Between returns the picture that lies a share t of the way from one picture to another
// of its size. The place x of the first is whole(x + shift(x)) in the second, and is drawn at
// now(x + t shift(x)).
func Between(from, to, shift Stack, t float32, now, whole group.Transform) Stack {
	a := borrow()
	defer a.release()
	// The displacement is read at each pixel's origin, and both ends are found from the
	// pixel itself, so that an error in the origin cannot part the ends from the pictures.
	through, pixels := a.read(shift, a.origins(a.mix(t, shift, 0, shift)), simd.GatherLinear), a.grid(from.W, from.H)
	if now != group.Identity() {
		pixels = a.posed(pixels, now.Inverse())
		through = a.read(through, pixels, simd.GatherLinear)
	}
	start, end := a.mix(1, pixels, -t, through), a.posed(a.mix(1, pixels, 1-t, through), whole)
	// What is outside one picture comes from the other.
	share, known := a.inside(end, to.W, to.H).Data, a.inside(start, from.W, from.H).Data
	for i, seen := range share {
		early, late := (1-t)*(known[i]+0.05), t*(seen+0.05)
		share[i] = late / (early + late)
	}
	blend, change := a.read(from, start, simd.GatherCubic).Clone(), a.read(to, end, simd.GatherCubic)
	simd.AddScaled(change.Data, -1, blend.Data)
	simd.AddScaled(blend.Data, 1, a.weighted(change, share).Data)
	return blend
}

// Pair returns the displacement from one picture to another of its size, whose colours
// have a spread of about 1. It follows several guesses at the large motion, its own and
// those of the given ones that are not empty, and keeps what explains the pictures best.
func Pair(from, to Stack, guesses ...Stack) Stack {
	a := borrow()
	defer a.release()
	template, view, grid := NewTemplate(from), a.look(to, group.Identity(), to.W, to.H), a.grid(from.W, from.H)
	poses := []group.Transform{group.Identity(), a.bulk(to).Mul(a.bulk(from).Inverse())}
	if found, err := register.Register(from.grey().Plane(0).Grid(), to.grey().Plane(0).Grid(), register.Options{Family: group.Translation}); err == nil {
		poses = append(poses, found.Pose)
	}
	priors := make([]Stack, len(poses))
	for i, pose := range poses {
		priors[i] = a.posed(grid, pose)
		simd.AddScaled(priors[i].Data, -1, grid.Data)
	}
	var best Stack
	var least float32
	for _, prior := range append(priors, guesses...) {
		if prior.Data == nil {
			continue
		}
		shift := template.Match(view, prior, nil)
		// Both ways, or shrinking a thing to nothing would explain it.
		forth, back := a.read(to, a.moved(shift), simd.GatherLinear).Data, a.read(from, a.origins(shift), simd.GatherLinear).Data
		simd.AddScaled(forth, -1, from.Data)
		simd.AddScaled(back, -1, to.Data)
		dx, dy := a.gradient(shift)
		const strain = 0.2
		cost := simd.Dot(forth, forth) + simd.Dot(back, back) + strain*(simd.Dot(dx.Data, dx.Data)+simd.Dot(dy.Data, dy.Data))
		if best.Data == nil || cost < least {
			best, least = shift, cost
		}
	}
	return best
}

// bulk returns the map from a unit disc to where a picture stands out from its surroundings.
func (a *arena) bulk(picture Stack) group.Transform {
	relief := a.clone(picture)
	for c := range relief.Len() {
		p := relief.Plane(c)
		ground := float32(total(p.Row(0))+total(p.Row(p.H-1))) / float32(2*p.W)
		for i := range p.Pix {
			p.Pix[i] -= ground
		}
	}
	return a.energy(relief).Plane(0).Moments(0).Disc()
}

// Follow returns the displacement from a picture to a view of its size that lies near a guess.
func Follow(from Stack, to View, guess Stack) Stack {
	return NewTemplate(from).Near(2).Match(to, guess, nil)
}

// Interpolate returns a smooth w x h displacement that moves each pin about where it belongs.
func Interpolate(pins []Pin, w, h int) Stack {
	a := borrow()
	defer a.release()
	sums := cleared(a.stack(w, h, 3)) // of moves along x and y, and of pins
	for _, pin := range pins {
		x, _ := simd.Cell(float32(pin.From[0]+0.5), w)
		y, _ := simd.Cell(float32(pin.From[1]+0.5), h)
		for c, v := range [3]float64{pin.To[0] - pin.From[0], pin.To[1] - pin.From[1], 1} {
			sums.Pix(c)[y*w+x] += float32(v)
		}
	}
	return a.fill(sums).Shift().Clone()
}

// fill turns sums of moves and their count into mean moves. Where there are few, it
// falls back on the same at half the size.
func (a *arena) fill(sums Stack) Stack {
	wider, few := cleared(a.like(sums, 3)), float32(1e-12)
	if sums.W*sums.H > 1 {
		few = 0.002
		wider = a.double(a.fill(a.halve(sums)), sums.W, sums.H)
	}
	means := a.blur(sums, 1)
	for i, count := range means.Pix(2) {
		for axis := range 2 {
			means.Pix(axis)[i] = (means.Pix(axis)[i] + few*wider.Pix(axis)[i]) / (count + few)
		}
	}
	return means
}

// Standardise gives pictures together a mean of 0 and a spread of 1.
func Standardise(pictures ...Stack) {
	var count, sum, squares float64
	for _, picture := range pictures {
		for _, v := range picture.Data {
			count, sum, squares = count+1, sum+float64(v), squares+float64(v)*float64(v)
		}
	}
	mean := sum / count
	spread := math.Sqrt(max(squares/count-mean*mean, 1e-12*mean*mean, 1e-60))
	for _, picture := range pictures {
		for i, v := range picture.Data {
			picture.Data[i] = float32((float64(v) - mean) / spread)
		}
	}
}
