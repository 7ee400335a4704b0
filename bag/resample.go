package bag

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/raster"
)

// Resample returns n tuples that spread as those of b do, each standing for an equal share of them.
func (b Bag) Resample(n int) Bag {
	if n == b.Len() {
		return b
	}
	grains := make([]grain, b.Len())
	for i := range grains {
		grains[i] = grain{index: int32(i), mass: 1}
	}
	return b.quantise(grains, n)
}

// oversampling is how many pixels of ink each tuple is drawn from.
const oversampling = 6

// FromInk returns n points (x, y) spread evenly over the ink of a plane whose
// paper is 0. It returns an empty bag if there is no ink.
func FromInk(ink *raster.Plane, n int) Bag {
	cut, left, top := cropToInk(ink)
	if cut == nil {
		return Bag{}
	}
	inked := 0
	for _, v := range cut.Pix {
		if v > 0 {
			inked++
		}
	}
	// Far-flung specks must not ask for a vast plane.
	zoom := math.Sqrt(min(float64(oversampling*n)/float64(inked), float64(1000*n)/float64(len(cut.Pix))))
	fine := cut.Resize(int(math.Ceil(float64(cut.W)*zoom)), int(math.Ceil(float64(cut.H)*zoom)))
	stepX, stepY := float64(cut.W)/float64(fine.W), float64(cut.H)/float64(fine.H)
	pixels := Bag{Dim: 2}
	var grains []grain
	for i, v := range fine.Pix {
		if v > 0 {
			grains = append(grains, grain{index: int32(len(grains)), mass: float64(v)})
			pixels.Data = append(pixels.Data, float64(left)+(float64(i%fine.W)+0.5)*stepX-0.5, float64(top)+(float64(i/fine.W)+0.5)*stepY-0.5)
		}
	}
	return pixels.quantise(grains, n)
}

// cropToInk returns the box around the ink with a margin of one pixel, or nil if there is none.
func cropToInk(ink *raster.Plane) (cut *raster.Plane, left, top int) {
	left, top = ink.W, ink.H
	right, bottom := -1, -1
	for y := range ink.H {
		for x, v := range ink.Row(y) {
			if v > 0 {
				left, top, right, bottom = min(left, x), min(top, y), max(right, x), y
			}
		}
	}
	if right < 0 {
		return nil, 0, 0
	}
	left, top, right, bottom = max(left-1, 0), max(top-1, 0), min(right+1, ink.W-1), min(bottom+1, ink.H-1)
	cut = raster.NewPlane(right-left+1, bottom-top+1)
	for y := range cut.H {
		copy(cut.Row(y), ink.Row(top + y)[left:])
	}
	return cut, left, top
}

// A grain is some of the mass of one tuple.
type grain struct {
	key, mass float64
	index     int32
}

// quantise cuts the grains into n cells of equal mass, always across the widest axis, and returns a tuple for each.
func (b Bag) quantise(grains []grain, n int) Bag {
	out := New(n, b.Dim)
	b.bisect(out.Data, grains, make([]float64, b.Dim))
	return out
}

func (b Bag) bisect(out []float64, grains []grain, variances []float64) {
	centre, cells := out[:b.Dim], len(out)/b.Dim
	total := b.moments(centre, variances, grains)
	if cells == 1 {
		b.keepOnData(centre, grains, floats.Sum(variances))
		return
	}
	axis := floats.MaxIdx(variances)
	for k, g := range grains {
		grains[k].key = b.Data[int(g.index)*b.Dim+axis]
	}
	slices.SortFunc(grains, func(p, q grain) int {
		if p.key != q.key {
			return cmp.Compare(p.key, q.key)
		}
		return slices.Compare(b.At(int(p.index)), b.At(int(q.index))) // the input's order must not matter
	})
	cut, owed := 0, total*float64(cells/2)/float64(cells)
	for ; cut < len(grains)-1 && grains[cut].mass < owed; cut++ {
		owed -= grains[cut].mass
	}
	// The grain on the cut is shared. The first half is done with its slot before the second needs it.
	shared := grains[cut]
	grains[cut].mass = owed
	b.bisect(out[:cells/2*b.Dim], grains[:cut+1], variances)
	if shared.mass -= owed; shared.mass > 1e-9*total || cut == len(grains)-1 {
		shared.mass = max(shared.mass, 1e-9*total)
		grains[cut] = shared
	} else {
		cut++
	}
	b.bisect(out[cells/2*b.Dim:], grains[cut:], variances)
}

// moments sets the grains' centre and their variance along each axis, and returns their mass.
func (b Bag) moments(centre, variances []float64, grains []grain) (total float64) {
	for _, g := range grains {
		total += g.mass
	}
	origin := b.At(int(grains[0].index))
	for d := range centre {
		var sum, squares float64
		for _, g := range grains {
			x := b.Data[int(g.index)*b.Dim+d] - origin[d]
			sum, squares = sum+g.mass*x, squares+g.mass*x*x
		}
		centre[d], variances[d] = origin[d]+sum/total, (squares-sum*sum/total)/total
	}
	return total
}

// keepOnData moves the centre of a cell that spans a gap, such as two strokes, to its nearest tuple.
func (b Bag) keepOnData(centre []float64, grains []grain, variance float64) {
	nearest, least := centre, math.Inf(1)
	for _, g := range grains {
		if distance := floats.Distance(centre, b.At(int(g.index)), 2); distance < least {
			nearest, least = b.At(int(g.index)), distance
		}
	}
	if len(grains) > 2 && least*least > variance/3 {
		copy(centre, nearest)
	}
}
