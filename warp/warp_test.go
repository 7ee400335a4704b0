package warp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/warp"
)

// randomField has knots of the given deviation in cells, and in a plane gentle lines.
func randomField(random *rand.Rand, dim int, strength float64) *warp.Field {
	size := [3]int{20 + random.IntN(30), 12 + random.IntN(30), 1 + (dim-2)*(1+random.IntN(14))}
	f := warp.NewField(warp.NewLattice(size, [3]float64{7, 6, 4}))
	for k := range f.Knots {
		f.Knots[k] = float32(random.NormFloat64() * strength * f.Step(k/f.Len()))
	}
	for k := 0; dim == 2 && k < 2*size[1]; k++ {
		f.Lines = append(f.Lines, float32(0.2*math.Sin(float64(k)/3)))
	}
	return f
}

func randomPoint(random *rand.Rand, f *warp.Field, margin float64) (p [3]float64) {
	for axis := range f.Dim() {
		p[axis] = random.Float64()*(float64(f.Size[axis]-1)+2*margin) - margin
	}
	return p
}

func distance(p, q [3]float64) float64 { return floats.Distance(p[:], q[:], 2) }

func bSpline(x float64) float64 {
	cube := func(v float64) float64 { return math.Pow(max(v, 0), 3) }
	return (cube(2-math.Abs(x)) - 4*cube(1-math.Abs(x))) / 6
}

func TestFieldIsItsFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 40 {
		f := randomField(random, 2+trial%2, 0.2)
		f.Lines = nil
		p, shape := randomPoint(random, f, 0), f.Shape()
		want := p
		for k, c := range f.Knots {
			weight := float64(c)
			for axis, at := range []int{k % shape[0], k / shape[0] % shape[1], k / shape[0] / shape[1] % shape[2]}[:f.Dim()] {
				weight *= bSpline(p[axis]/f.Step(axis) + 1 - float64(at))
			}
			want[k/f.Len()] += weight
		}
		if got := f.Apply(p); distance(got, want) > 1e-9 {
			t.Fatalf("%v goes to %v, want %v", p, got, want)
		}
	}
}

func randomTransform(random *rand.Rand, trial int) warp.Transform {
	move := warp.Transform{Matrix: group.Shift(1.5, -2).Mul(group.Rotation(0.1)), Field: randomField(random, 2+trial%2, 0.3)}
	move.Field.Unfold()
	if trial%2 == 1 {
		move.Matrix.Linear[2][0], move.Matrix.Shift[2] = 0.05, -0.7
	} else if trial%4 == 0 {
		move.Matrix.Perspective = [3]float64{1e-3, -2e-3}
	}
	return move.From([3]float64{float64(trial % 3), 1})
}

func TestDetAndInverse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 40 {
		move := randomTransform(random, trial)
		for range 50 {
			p := randomPoint(random, move.Field, 5)
			q, slopes := move.Apply(p), group.Identity()
			for j := range move.Dim() {
				near := p
				near[j] += 1e-7
				for i, v := range move.Apply(near) {
					slopes.Linear[i][j] = (v - q[i]) / 1e-7
				}
			}
			if got := move.Det(p); math.Abs(got-slopes.Det()) > 1e-4 {
				t.Fatalf("trial %d: the determinant is %v, want %v", trial, got, slopes.Det())
			}
			if back := move.Unapply(q); distance(back, p) > 1e-6 {
				t.Fatalf("trial %d: %v comes back as %v", trial, p, back)
			}
		}
	}
}

func TestGridsGoWherePointsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for trial := range 12 {
		move := randomTransform(random, trial)
		size := move.Field.Size
		size[0] += 3
		for _, way := range []struct {
			grid  warp.Positions
			point func([3]float64) [3]float64
		}{{move.Forward(move.Dim(), size), move.Apply}, {move.Backward(move.Dim(), size), move.Unapply}} {
			i := 0
			for at := range way.grid {
				for k := range at[0] {
					want := way.point([3]float64{float64(i % size[0]), float64(i / size[0] % size[1]), float64(i / size[0] / size[1])})
					for axis := range move.Dim() {
						if !(math.Abs(float64(at[axis][k])-want[axis]) < 0.01) {
							t.Fatalf("trial %d: voxel %d is at %v along axis %d, want %v", trial, i, at[axis][k], axis, want)
						}
					}
					i++
				}
			}
			if i != size[0]*size[1]*size[2] {
				t.Fatalf("trial %d: %d voxels of %v", trial, i, size)
			}
		}
	}
}

func TestUnfoldLeavesNoFoldAndSparesGentleFields(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for trial := range 16 {
		if randomField(random, 2+trial%2, 0.05).Unfold() {
			t.Error("a gentle field was changed")
		}
		wild := warp.Transform{Matrix: group.Identity(), Field: randomField(random, 2+trial%2, 0.5+float64(trial)/4)}
		for k := range wild.Field.Lines {
			wild.Field.Lines[k] = float32(random.NormFloat64() * float64(trial) / 4)
		}
		if !wild.Field.Unfold() {
			t.Error("a wild field was kept")
		}
		for range 2000 {
			if p := randomPoint(random, wild.Field, 0); wild.Det(p) < warp.LeastVolume/2 {
				t.Fatalf("trial %d: the determinant at %v is %v", trial, p, wild.Det(p))
			}
		}
	}
}

func TestComposerIsNearlyExact(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for trial := range 8 {
		f := randomField(random, 2+trial%2, 0.05)
		g, composer := f.Clone(), warp.NewComposer(f.Lattice)
		random.Shuffle(f.Len(), func(i, j int) { g.Knots[i], g.Knots[j] = g.Knots[j], g.Knots[i] })
		both, inverse := composer.After(g)(f), composer.Inverse(f)
		for range 100 {
			p := randomPoint(random, f, -0.5)
			if miss := max(distance(both.Apply(p), f.Apply(g.Apply(p))), distance(f.Apply(inverse.Apply(p)), p)); miss > 0.04 {
				t.Fatalf("trial %d: off by %v at %v", trial, miss, p)
			}
		}
	}
}

func ExampleTransform() {
	// Every knot moves by half a pixel along x, and the matrix doubles.
	field := warp.NewField(warp.NewLattice([3]int{64, 64, 1}, [3]float64{16, 16}))
	for k := range field.Len() {
		field.Knots[k] = 0.5
	}
	toItem := warp.Transform{Matrix: group.Scale(2, 2), Field: field}
	q := toItem.Apply([3]float64{10, 20})
	fmt.Printf("%.2f %.2f %.2f\n", q, toItem.Unapply(q), toItem.Det(q))
	// Output: [21.00 40.00 0.00] [10.00 20.00 0.00] 4.00
}
