package warp

import "slices"

// LeastVolume is the smallest share of its volume that [Field.Unfold] lets a piece of the frame keep.
// It leaves a margin for the spline between its knots, and keeps the inverse well conditioned.
const LeastVolume = 0.15

// Unfold smooths the field wherever it would fold, until it does not, and reports whether it had to.
//
// The Jacobian of a B-spline is a weighted mean of the differences between neighbouring knots. So the
// test is that, at each knot, the differences to every corner around it span a positive volume.
func (f *Field) Unfold() (changed bool) {
	const patience = 50 // rounds of local smoothing, before the whole field is shrunk
	changed = f.unfoldLines()
	shape, n := f.Shape(), f.Len()
	strides := [3]int{1, shape[0], shape[0] * shape[1]}
	neighbours := func(k, axis int) (before, after int) {
		at := k / strides[axis] % shape[axis]
		return k - min(at, 1)*strides[axis], k + min(shape[axis]-1-at, 1)*strides[axis]
	}
	lines := f.lineSlopes()
	suspects := f.steepKnots(lines)
	for round := 0; ; round++ {
		folded := slices.DeleteFunc(suspects, func(k int) bool { return !f.foldsAt(k, neighbours, lines[k/shape[0]%shape[1]]) })
		if len(folded) == 0 {
			return changed
		}
		if changed = true; round >= patience {
			f.Add(-0.1, &Field{Knots: slices.Clone(f.Knots)})
			suspects = f.steepKnots(lines)
			continue
		}
		grow := func(knots []int) []int {
			for _, k := range knots {
				for axis := range f.Dim() {
					before, after := neighbours(k, axis)
					knots = append(knots, before, after)
				}
			}
			slices.Sort(knots)
			return slices.Compact(knots)
		}
		smoothed := grow(folded)
		for u := range slices.Chunk(f.Knots, n) {
			for _, k := range smoothed {
				var around float32
				for axis := range f.Dim() {
					before, after := neighbours(k, axis)
					around += u[before] + u[after]
				}
				u[k] += (around/float32(2*f.Dim()) - u[k]) / 4
			}
		}
		suspects = grow(smoothed)
	}
}

// lineSlopes returns, for each row of knots, the corners of the range of the lines' slopes over the rows that it weighs on.
func (f *Field) lineSlopes() [][][2]float32 {
	corners, rows := slices.Repeat([][][2]float32{{{}}}, f.Shape()[1]), len(f.Lines)/2
	for k := 0; k < len(corners) && rows > 0; k++ {
		var lo, hi [2]float32
		for y := max(int(float64(k-3)*f.Step(1)), 0); y < min(int(float64(k+1)*f.Step(1))+1, rows-1); y++ {
			for axis := range 2 {
				if slope := f.Lines[axis*rows+y+1] - f.Lines[axis*rows+y]; slope < lo[axis] {
					lo[axis] = slope
				} else if slope > hi[axis] {
					hi[axis] = slope
				}
			}
		}
		corners[k] = [][2]float32{lo, hi, {lo[0], hi[1]}, {hi[0], lo[1]}}
	}
	return corners
}

// steepKnots returns the knots that are not plainly safe. With no slope above safeSlope,
// and none of the lines' above safeShear, the volume stays over LeastVolume.
func (f *Field) steepKnots(lines [][][2]float32) []int {
	const safeSlope, safeShear = 0.15, 0.8
	shape, n := f.Shape(), f.Len()
	steep, stride := make([]bool, n), 1
	for axis := range f.Dim() {
		for i := range f.Dim() {
			// Slopes are scaled as if cells were cubes, which leaves determinants alone. Pairs across the end of a row only add suspects.
			u, most := f.Knots[i*n:][:n], float32(safeSlope*f.Step(i))
			for k, v := range u[min(stride, n):] {
				if d := v - u[k]; d > most || d < -most {
					steep[k], steep[k+stride] = true, true
				}
			}
		}
		stride *= shape[axis]
	}
	var knots []int
	for k, is := range steep {
		if is || slices.ContainsFunc(lines[k/shape[0]%shape[1]], func(s [2]float32) bool { return max(s[0], -s[0]) > safeShear }) {
			knots = append(knots, k)
		}
	}
	return knots
}

func (f *Field) foldsAt(k int, neighbours func(k, axis int) (before, after int), lines [][2]float32) bool {
	n, dim := f.Len(), f.Dim()
	edges := [3][2][3]float32{{{0: 1}, {0: 1}}, {{1: 1}, {1: 1}}, {{2: 1}, {2: 1}}} // by axis and side
	for axis := range dim {
		before, after := neighbours(k, axis)
		scale := float32(1 / f.Step(axis))
		for i := range dim {
			u := f.Knots[i*n:]
			edges[axis][0][i] += (u[k] - u[before]) * scale
			edges[axis][1][i] += (u[after] - u[k]) * scale
		}
	}
	for _, a := range edges[0] {
		for i := range 2 * len(lines) {
			b := edges[1][i%2]
			b[0], b[1] = b[0]+lines[i/2][0], b[1]+lines[i/2][1]
			for _, c := range edges[2][:dim-1] {
				if c[0]*(a[1]*b[2]-a[2]*b[1])+c[1]*(a[2]*b[0]-a[0]*b[2])+c[2]*(a[0]*b[1]-a[1]*b[0]) < LeastVolume {
					return true
				}
			}
		}
	}
	return false
}

// unfoldLines keeps the rows in their order.
func (f *Field) unfoldLines() (changed bool) {
	const mostSqueeze = 0.5 // of the distance between rows
	shifts := f.Lines[len(f.Lines)/2:]
	const patience = 100 // sweeps that spread each excess, before one that only pushes it on
	for sweep, again := 0, true; again && sweep <= patience; sweep++ {
		again = false
		for y := 1; y < len(shifts); y++ {
			if excess := shifts[y-1] - shifts[y] - mostSqueeze; excess > 0.01 {
				if again, changed = true, true; sweep < patience {
					excess /= 2
					shifts[y-1] -= excess
				}
				shifts[y] += excess
			}
		}
	}
	return changed
}
