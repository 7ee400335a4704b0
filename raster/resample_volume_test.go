package raster_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// bruteForce returns channel c of m at p, and whether p is so near a tie that rounding decides.
func bruteForce(m *raster.Image, c int, p [3]float64, how raster.Interpolation, fill float64) (value float64, tie bool) {
	size := [3]int{m.W, m.H, m.Slices}
	for axis, v := range p {
		tie = tie || math.Abs(v-math.Floor(v)-0.5) < 0.01
		if v < -0.5 || v >= float64(size[axis])-0.5 {
			return fill, tie
		}
	}
	for k := range 216 {
		weight, at := 1.0, [3]int{k % 6, k / 6 % 6, k / 36}
		for axis := range at {
			at[axis] += int(p[axis]) - 2
			weight *= kernelAt(how, p[axis]-float64(at[axis]))
			at[axis] = min(max(at[axis], 0), size[axis]-1)
		}
		value += weight * m.Type.Get(m.PlaneBytes(at[2]*m.Channels + c)[(at[1]*m.W+at[0])*m.Type.Size():])
	}
	lo, hi := m.Type.Range()
	return min(max(value, lo), hi), tie
}

func TestPullAndPushMatchBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 48 {
		how := interpolations[trial%3]
		m := raster.NewImage(raster.Layout{W: 3 + random.IntN(12), H: 2 + random.IntN(6), Slices: 2 + random.IntN(3), Channels: 2, Type: raster.Type(trial % 8)})
		for i := 0; i < len(m.Data); i += m.Type.Size() {
			m.Type.Put(m.Data[i:], 100*random.Float64())
		}
		move, to := warp.Transform{Matrix: group.Shift(0.3, -0.8).Mul(group.Rotation(0.1))}, raster.Geometry{W: m.W + 1, H: m.H + 2}
		switch trial % 5 {
		case 0:
			move.Matrix.Perspective = [3]float64{0.01, -0.02}
		case 1, 2:
			move.Matrix.Linear[2][0], move.Matrix.Linear[1][2], to.D = 0.1, -0.2, m.Slices+1
		}
		if trial%5 >= 2 {
			move.Field = warp.NewField(warp.NewLattice(to.Size(), [3]float64{4, 4, 4}))
			for k := range move.Field.Knots {
				move.Field.Knots[k] = random.Float32() - 0.5
			}
		}
		got, source := m.Pull(move, to, how, 7), move.Apply
		if trial%7 < 3 {
			got, source = m.Push(move, to, how, 7), move.Unapply
		}
		for i := range got.W * got.H * got.Planes() {
			plane := i / got.W / got.H
			p := source([3]float64{float64(i % got.W), float64(i / got.W % got.H), float64(plane / 2)})
			if to.D == 0 { // every slice moves alike
				p[2] = float64(plane / 2)
			}
			want, tie := bruteForce(m, plane%2, p, how, 7)
			if value := got.Type.Get(got.Data[i*got.Type.Size():]); !tie && math.Abs(value-want) > 0.7 {
				t.Fatalf("trial %d, %v, %s: sample %d is %v, want %v", trial, m.Type, how, i, value, want)
			}
		}
	}
}

func TestVolumesKeepDetailAndHoles(t *testing.T) {
	wave := func(p [3]float64) float64 { return math.Sin(1.2*p[0] + 0.7*p[1] + 1.4*p[2]) }
	at := func(i, side int) [3]float64 {
		return [3]float64{float64(i % side), float64(i / side % side), float64(i / side / side)}
	}
	src, dst := raster.NewGrid(raster.NewExtent(24, 24, 24)), raster.NewGrid(raster.NewExtent(9, 9, 9))
	for i := range src.Pix {
		src.Pix[i] = float32(wave(at(i, 24)))
	}
	move := warp.Transform{Matrix: group.Shift(7.4, 7.3, 7.6)}
	raster.ResampleGrid(dst, src, move, raster.Spline, 0)
	for i, v := range dst.Pix {
		if want := wave(move.Apply(at(i, 9))); math.Abs(float64(v)-want) > 0.01 {
			t.Fatalf("voxel %d is %v, want %v", i, v, want)
		}
	}
	src.Pix[(12*24+11)*24+11] = float32(math.NaN())
	raster.ResampleGrid(dst, src, move, raster.Spline, 0)
	for i, v := range dst.Pix {
		if (v != v) != (at(i, 9) == [3]float64{4, 4, 4}) {
			t.Fatalf("voxel %v is %v", at(i, 9), v)
		}
	}
}
