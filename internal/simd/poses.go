package simd

import "math"

//go:generate go run -C _asm ./poses

// The kernels of the density of planar transforms. Poses come in blocks of PoseLanes, stored as PoseRows
// rows: the four entries of the linear part at determinant 1, the log of its scale, the place x and y,
// a name, and the squared scale. A lane whose name is NaN is empty. The gaps of a block are GapRows
// rows: the kernel's fall in nats, the squared logarithm, and the squared shift.
const (
	PoseLanes = 4
	PoseRows  = 9
	GapRows   = 3
	// SeriesReach is how far from 1 the half trace of a relative pose may be for [LogFactor].
	SeriesReach = 0.15
	// BeyondReach is less than the squared logarithm of any pose past that.
	BeyondReach = 0.58
)

var gapConstants = [12]float64{16.0 / 6435, 16.0 / 3003, 8.0 / 693, 8.0 / 315, 2.0 / 35, 2.0 / 15, 1.0 / 3, 1, 0.5, SeriesReach, BeyondReach, Far}

// LogFactor returns θ/sin θ for u = 1 - cos θ, to 1e-9 within [SeriesReach]. At determinant 1,
// the logarithm of a matrix with the half trace cos θ is that times its traceless part.
func LogFactor(u float64) float64 {
	c, u2 := &gapConstants, u*u
	return 1 + u*c[6] + u2*(c[5]+u*c[4]) + u2*u2*(c[3]+u*c[2]+u2*(c[1]+u*c[0]))
}

// PoseGaps compares poses with one, given as the inverse of its linear part at determinant 1, its log scale,
// place and name, and the nats for each unit of the two squared gaps. Empty lanes and those of the same name
// fall by [Far]. It returns the least fall and the greatest |u|; a lane past [SeriesReach] gets [BeyondReach].
func PoseGaps(gaps, poses []float64, at *[10]float64) (least, widest float64) {
	blocks := len(poses) / (PoseLanes * PoseRows)
	_ = gaps[blocks*PoseLanes*GapRows-1]
	if useAVX2 {
		return poseGapsAVX2(&gaps[0], &poses[0], blocks, at, &gapConstants)
	}
	return poseGapsGo(gaps, poses, at)
}

func poseGapsGo(gaps, poses []float64, at *[10]float64) (least, widest float64) {
	const n = PoseLanes
	least = Far
	for ; len(poses) > 0; poses, gaps = poses[n*PoseRows:], gaps[n*GapRows:] {
		p, g := (*[n * PoseRows]float64)(poses), (*[n * GapRows]float64)(gaps)
		for k := range n {
			a, b := p[k]*at[0]+p[n+k]*at[2], p[k]*at[1]+p[n+k]*at[3]
			c, d := p[2*n+k]*at[0]+p[3*n+k]*at[2], p[2*n+k]*at[1]+p[3*n+k]*at[3]
			u, zoom, linear := 1-(a+d)/2, at[4]-p[4*n+k], BeyondReach
			if math.Abs(u) <= SeriesReach {
				f := LogFactor(u)
				linear = 2*zoom*zoom + f*f*((a-d)*(a-d)/2+b*b+c*c)
			}
			dx, dy := at[5]-p[5*n+k], at[6]-p[6*n+k]
			dx, dy = p[k]*dx+p[n+k]*dy, p[2*n+k]*dx+p[3*n+k]*dy
			shift, fall := (dx*dx+dy*dy)*p[8*n+k], Far
			if name := p[7*n+k]; name < at[7] || name > at[7] {
				fall = linear*at[8] + shift*at[9]
			}
			g[k], g[n+k], g[2*n+k] = fall, linear, shift
			least, widest = min(least, fall), max(widest, math.Abs(u))
		}
	}
	return least, widest
}

// decayConstants are Taylor's series for 2^x, good to 3e-10 on [-1/2, 1/2], and then log2(e), the lowest power and a rounder.
var decayConstants = func() (c [12]float64) {
	for k, term := 0, 1.0; k <= 8; k, term = k+1, term*math.Ln2/float64(k+1) {
		c[8-k] = term
	}
	c[9], c[10], c[11] = math.Log2E, -1000, 0x1.8p52
	return c
}()

// DecaySums returns the sum of w = exp(least - fall) over whole blocks of gaps, and of w times each squared gap.
func DecaySums(gaps []float64, least float64) (weight, linear, shift float64) {
	if useAVX2 {
		return decaySumsAVX2(&gaps[0], len(gaps)/(PoseLanes*GapRows), least, &decayConstants)
	}
	return decaySumsGo(gaps, least)
}

func decaySumsGo(gaps []float64, least float64) (weight, linear, shift float64) {
	const lost = 40 // nats, which no sum with a term of 1 can show
	for ; len(gaps) > 0; gaps = gaps[PoseLanes*GapRows:] {
		for k, fall := range gaps[:PoseLanes] {
			if fall-least < lost {
				w := math.Exp(least - fall)
				weight, linear, shift = weight+w, linear+w*gaps[PoseLanes+k], shift+w*gaps[2*PoseLanes+k]
			}
		}
	}
	return weight, linear, shift
}
