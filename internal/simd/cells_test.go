package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// blobs returns a smooth map with its pattern moved along x.
func blobs(seed uint64, shift float64) *CellMap {
	m, random := new(CellMap), rand.New(rand.NewPCG(seed, 0))
	for k := range 8 {
		cx, cy := 5+6*random.Float64()+shift, 5+6*random.Float64()
		for i := range cellCount {
			dx, dy := float64(i%CellSide)-cx, float64(i/CellSide)-cy
			m.Row(i / CellSide)[8*(i%CellSide)+k] = float32(math.Exp(-(dx*dx + dy*dy) / 8))
		}
	}
	return m
}

func TestCellFlowMatchesItsTwin(t *testing.T) {
	fixed, moving, window := blobs(1, 0), blobs(2, 0), NewCellWindow(2)
	var fast CellFlow
	fast.Reset()
	random := rand.New(rand.NewPCG(3, 0))
	for i := range 2 * cellCount {
		fast.at[i%2][i/2] += float32(2 * random.NormFloat64()) // some leave the map
	}
	plain := fast
	fast.Step(fixed, moving, window, 0.01, 2)
	plain.stepGo(fixed, moving, window, 0.01, 2)
	for i := range 2 * cellCount {
		if got, want := fast.at[i%2][i/2], plain.at[i%2][i/2]; !(math.Abs(float64(got-want)) < 1e-3) {
			t.Fatalf("cell %d goes to %v, want %v", i/2, got, want)
		}
	}
	cross, energy := fast.Compare(fixed, moving)
	wantCross, wantEnergy := fast.compareGo(fixed, moving)
	if !(math.Abs(float64(cross/wantCross-1))+math.Abs(float64(energy/wantEnergy-1)) < 1e-4) {
		t.Errorf("got %v and %v, want %v and %v", cross, energy, wantCross, wantEnergy)
	}
}

func TestCellFlowFindsAShift(t *testing.T) {
	var flow CellFlow
	flow.Reset()
	for range 6 {
		flow.Step(blobs(1, 0), blobs(1, 1.5), NewCellWindow(3), 0.01, 2)
	}
	if x, y := flow.at[0][8*CellSide+8], flow.at[1][8*CellSide+8]; math.Hypot(float64(x-10.5), float64(y-9)) > 0.05 {
		t.Errorf("the middle cell goes to (%v, %v), want (10.5, 9)", x, y)
	}
}

func TestSetRootsMatchesItsTwin(t *testing.T) {
	var m CellMap
	src, want := blobs(1, 0)[8*8*CellStride:], make([]float32, 8*CellSide)
	m.SetRoots(3, src, 2, 0.1)
	rootsGo(want, src, 2, 0.1)
	for i, got := range m.Row(3) {
		if !(math.Abs(float64(got-want[i])) < 1e-6) {
			t.Fatalf("entry %d is %v, want %v", i, got, want[i])
		}
	}
}
