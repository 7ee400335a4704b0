package flow

import (
	"math"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/internal/simd"
)

// A trial is a model drawn at one fit and compared with its subject.
type trial struct {
	Fit
	*arena
	basis  *Basis
	frames []frameTrial
	mass   float64   // sum of the pixels' weights, over all channels
	late   []float32 // the subject's times less the model's
	pull   []float32 // minus half the gradient of the summed squares with respect to the vector
}

type frameTrial struct {
	sheet    Stack
	origins  Stack   // by pixel, its place on the sheet
	residual Stack   // by pixel, the view less the drawing
	weight   Stack   // by pixel
	load     Stack   // by node, the weight of the pixels that it draws
	dx, dy   Stack   // by node, see slopes
	motions  []Stack // by node, the move that each generator of the pose makes
}

func (b *Basis) try(subject Subject, fit Fit, search Search) *trial {
	a := borrow()
	t, vector := &trial{Fit: fit, arena: a, basis: b}, b.vector(a, fit.Scores)
	var squares, cost, seen, whole float64
	for f, picture := range subject.Pictures {
		sheet, view := b.Sheet(vector, f), a.look(picture, fit.Pose, b.W, b.H)
		origins, weight := a.origins(sheet.Shift()), view.Seen
		drawn := a.read(sheet.Colour(), origins, simd.GatherCubic)
		counted := b.Object
		if given := picture.Len(); given < b.Channels {
			counted, drawn = a.interior(drawn.Slice(given, given+1)), drawn.Slice(0, given)
		}
		if counted.Data == nil {
			whole += float64(b.W * b.H)
		} else {
			weight, whole = a.weighted(weight, counted.Data), whole+total(counted.Data)
		}
		if search.Relight {
			a.relight(view.Colour, drawn, weight.Data)
		}
		simd.AddScaled(view.Colour.Data, -1, drawn.Data)
		energy := a.energy(view.Colour).Data
		t.mass += total(weight.Data) * float64(picture.Len())
		seen += total(weight.Data)
		squares += float64(simd.Dot(energy, weight.Data))
		cost += soften(energy, weight.Data, search.Outlier*float32(picture.Len()))
		t.frames = append(t.frames, frameTrial{sheet: sheet, origins: origins, residual: view.Colour, weight: weight})
	}
	t.Error, t.Cost, t.Seen = squares/t.mass, cost/t.mass, seen/whole
	t.late = a.floats(len(subject.Times))
	for f, time := range b.Times(vector) {
		t.late[f] = subject.Times[f] - time
		t.Cost += float64(t.late[f]*t.late[f]) / float64(b.Frames)
	}
	t.Cost *= 1 + search.Prior*simd.Dot(fit.Scores, fit.Scores)
	if t.mass == 0 {
		t.Error, t.Cost = math.Inf(1), math.Inf(1)
	}
	return t
}

// Interior returns 1 where a coverage is full, falling to 0 at three quarters.
func Interior(coverage Stack) Stack { return (*arena)(nil).interior(coverage) }

func (a *arena) interior(coverage Stack) Stack {
	inner := a.like(coverage, 1)
	f32.ClampScale(inner.Data, coverage.Data, 0.75, 0.95, 5)
	return inner
}

func total(values []float32) float64 { return float64(f32.Sum(values)) }

// soften returns the weighted sum of a loss that grows as the energy up to outlier and
// as its root beyond, and multiplies the weights by the loss's slope. It uses up the energy.
func soften(energy, weight []float32, outlier float32) float64 {
	if outlier == 0 {
		return float64(simd.Dot(energy, weight))
	}
	f32.Affine(energy, energy, 3/outlier, 1)
	f32.Sqrt(energy, energy)
	cost := float64(simd.Dot(energy, weight)) - total(weight)
	f32.Div(weight, weight, energy)
	return max(cost, 0) * float64(outlier) * 2 / 3
}

// relight gives each channel of colour the mean of drawn's, and all together its spread.
func (a *arena) relight(colour, drawn Stack, weight []float32) {
	mass := total(weight)
	moments := func(s Stack) (means []float64, variance float64) {
		weighted := a.weighted(s, weight)
		for c := range s.Len() {
			means = append(means, total(weighted.Pix(c))/mass)
			variance += float64(simd.Dot(weighted.Pix(c), s.Pix(c)))/mass - means[c]*means[c]
		}
		return means, max(variance, 1e-6)
	}
	from, has := moments(colour)
	to, wants := moments(drawn)
	gain := math.Sqrt(wants / has)
	for c := range colour.Len() {
		f32.Affine(colour.Pix(c), colour.Pix(c), float32(gain), float32(to[c]-gain*from[c]))
	}
}

// linearise brings the residual back from the pixels to the nodes that drew them.
func (t *trial) linearise(freedom int) {
	if t.pull != nil {
		return
	}
	t.pull = t.floats(t.basis.Len())
	clear(t.pull)
	for f := range t.frames {
		frame, pull, channels := &t.frames[f], t.basis.Sheet(t.pull, f), t.frames[f].residual.Len()
		pixels := t.like(pull, channels+1)
		copy(pixels.Data, t.weighted(frame.residual, frame.weight.Data).Data)
		copy(pixels.Pix(channels), frame.weight.Data)
		nodes := t.scatter(pixels, frame.origins)
		copy(pull.Colour().Data, nodes.Slice(0, channels).Data)
		frame.load = nodes.Slice(channels, channels+1)
		frame.dx, frame.dy = t.slopes(frame.sheet)
		frame.motions = t.motions(freedom, t.moved(frame.sheet.Shift()))
		frame.pullOnShift(pull)
	}
	simd.AddScaled(t.basis.Times(t.pull), t.timeWeight(), t.late)
}

// pullOnShift sets the pull on a sheet's displacement from that on its colours.
func (f *frameTrial) pullOnShift(pull Stack) {
	colours := pull.Colour().Slice(0, f.residual.Len())
	sumProducts(pull.Pix(0), f.dx, colours)
	sumProducts(pull.Pix(1), f.dy, colours)
}

func (t *trial) timeWeight() float32 { return float32(t.mass) / float32(t.basis.Frames) }

// slopes returns how the drawing changes at each node when that node moves along x and y:
// minus the sheet's gradient, carried through the inverse Jacobian of its displacement.
func (a *arena) slopes(sheet Stack) (dx, dy Stack) {
	const squeezed = 0.3 // the least area that a node is taken to cover
	alongX, alongY := a.gradient(sheet)
	ux, vx, uy, vy := alongX.Pix(0), alongX.Pix(1), alongY.Pix(0), alongY.Pix(1)
	simd.InvertJacobians(ux, uy, vx, vy, squeezed)
	dx, dy = a.weighted(alongX.Colour(), ux), a.weighted(alongY.Colour(), vy)
	for c := range dx.Len() {
		simd.AddProduct(dx.Pix(c), alongY.Pix(2+c), vx)
		simd.AddProduct(dy.Pix(c), alongX.Pix(2+c), uy)
	}
	return dx, dy
}

// priorWeight is the prior's weight against the summed squares.
func (t *trial) priorWeight(prior float64) float64 {
	spread := 1 + prior*simd.Dot(t.Scores, t.Scores)
	return prior * t.mass * t.Cost / spread / spread
}

// descent returns the right side of the normal equations for the scores and the motions.
func (t *trial) descent(freedom int, prior float64) []float64 {
	side := make([]float64, len(t.Scores)+freedom)
	for k, score := range t.Scores {
		side[k] = float64(simd.Dot(t.pull, t.basis.Row(k+1))) - t.priorWeight(prior)*score
	}
	for f, frame := range t.frames {
		for i, motion := range frame.motions {
			side[len(t.Scores)+i] += float64(simd.Dot(motion.Data, t.basis.Sheet(t.pull, f).Data))
		}
	}
	return side
}

// hessian returns the left side of the normal equations.
func (t *trial) hessian(freedom int, prior float64) *mat.SymDense {
	const (
		block  = 512  // nodes whose Jacobian stays in the cache
		enough = 1500 // values that give the sums to a few percent; only the step's length depends on them
	)
	b, modes := t.basis, len(t.Scores)
	n, size, filled, skip := modes+freedom, max(block/b.W, 1)*b.W, 0, min(max(b.W*b.H*b.Channels/enough, 1), 4)
	sums, jacobian := make([]float64, n*n), t.floats(n*size)
	flush := func() {
		for k := range n {
			for j := range k + 1 {
				sums[j*n+k] += float64(skip) * float64(simd.Dot(jacobian[k*size:][:filled], jacobian[j*size:]))
			}
		}
		filled = 0
	}
	for f, frame := range t.frames {
		root := t.like(frame.load, 1).Data
		f32.Sqrt(root, frame.load.Data)
		dx, dy, none := t.weighted(frame.dx, root), t.weighted(frame.dy, root), cleared(t.like(frame.load, 1)).Data
		for c := range frame.residual.Len() {
			rows, alongX, alongY := make([][3][]float32, 0, n), dx.Pix(c), dy.Pix(c)
			for k := range modes {
				row := b.Sheet(b.Row(k+1), f)
				rows = append(rows, [3][]float32{row.Pix(0), row.Pix(1), row.Pix(2 + c)})
			}
			for _, motion := range frame.motions {
				rows = append(rows, [3][]float32{motion.Pix(0), motion.Pix(1), none})
			}
			for lo := (c + skip/2) % skip * b.W; lo < len(root); lo += skip * b.W {
				for k, row := range rows {
					simd.Products(jacobian[k*size+filled:][:b.W], alongX[lo:], row[0][lo:], alongY[lo:], row[1][lo:], root[lo:], row[2][lo:])
				}
				if filled += b.W; filled == size {
					flush()
				}
			}
		}
	}
	flush()
	for k := range modes {
		for j := 0; j <= k && b.Frames > 1; j++ {
			sums[j*n+k] += float64(t.timeWeight() * simd.Dot(b.Times(b.Row(k+1)), b.Times(b.Row(j+1))))
		}
		sums[k*n+k] += t.priorWeight(prior)
	}
	for k := range n {
		sums[k*n+k] = sums[k*n+k]*1.001 + 1e-7*t.mass
	}
	return mat.NewSymDense(n, sums)
}
