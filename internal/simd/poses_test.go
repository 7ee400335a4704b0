package simd

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestPoseKernelsEqualTheirTwins(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		blocks := 1 + r.IntN(9)
		poses, at := normals(r, blocks*PoseLanes*PoseRows), [10]float64{1.1, 0.2, -0.1, 0.9, 0.1, 1, -1, 2, 30, 0.5}
		floats.Scale(0.15, poses)
		for k := range blocks * PoseLanes {
			lane := poses[k/PoseLanes*PoseLanes*PoseRows+k%PoseLanes:]
			lane[0], lane[3*PoseLanes], lane[7*PoseLanes], lane[8*PoseLanes] = lane[0]+1, lane[3*PoseLanes]+1, float64(k), 1+r.Float64()
		}
		poses[7*PoseLanes+1] = math.NaN()
		got, want := make([]float64, blocks*PoseLanes*GapRows+3), make([]float64, blocks*PoseLanes*GapRows+3)
		sums := len(got) - 3
		least, widest := PoseGaps(got, poses, &at)
		twinLeast, twinWidest := poseGapsGo(want, poses, &at)
		got[sums], got[sums+1], got[sums+2] = DecaySums(got[:sums], least)
		want[sums], want[sums+1], want[sums+2] = decaySumsGo(want[:sums], twinLeast)
		if !floats.EqualApprox(append(got, least, widest), append(want, twinLeast, twinWidest), 1e-9) || got[1] != Far || got[2] != Far {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestLogFactorAndItsReach(t *testing.T) {
	turn, stretch := math.Acos(1-SeriesReach), math.Acosh(1+SeriesReach)
	if math.Abs(LogFactor(SeriesReach)-turn/math.Sin(turn)) > 1e-9 || math.Abs(LogFactor(-SeriesReach)-stretch/math.Sinh(stretch)) > 1e-9 {
		t.Error("the series is off at its ends")
	}
	if least := 2 * math.Pow(min(turn, stretch), 2); least < BeyondReach {
		t.Errorf("a pose past the series may have a squared logarithm of %v", least)
	}
}
