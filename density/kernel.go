package density

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// Distance returns |log(a b⁻¹)|, in the Frobenius norm, for the linear parts of two
// stored transforms. It is +Inf where there is no real logarithm. It is symmetric,
// but breaks the triangle inequality.
func Distance(a, b group.Mat2) float64 { return math.Sqrt(squaredLog(a.Mul(b.Inverse()))) }

func squaredLog(m group.Mat2) float64 {
	log, ok := m.Log()
	if !ok {
		return math.Inf(1)
	}
	return squaredNorm(log)
}

func squaredNorm(m group.Mat2) float64 {
	return m[0][0]*m[0][0] + m[0][1]*m[0][1] + m[1][0]*m[1][0] + m[1][1]*m[1][1]
}

// noRow marks a pose that is none of the fitted transforms.
const noRow = -1

// A pose is a transform M with what the kernels need of it worked out.
type pose struct {
	linear, inverse group.Mat2
	zoom, scale     float64 // scale = exp(zoom) = sqrt(det)
	x, y            float64 // M⁻¹ of the centre
	row             int
}

func (e *Estimate) newPose(m group.Transform, row int) pose {
	p := pose{linear: m.Mat2(), inverse: m.Mat2().Inverse(), scale: math.Sqrt(m.Mat2().Det()), row: row}
	p.zoom = math.Log(p.scale)
	p.x, p.y = p.inverse.Transform().ApplyXY(e.options.Centre[0]-m.Shift[0], e.options.Centre[1]-m.Shift[1])
	return p
}

// equivariantGaps returns the squared log of the linear part of sample·at⁻¹, and
// the squared distance by which that map moves the centre.
func equivariantGaps(sample, at *pose) (linear, shift float64) {
	s, t := &sample.linear, &at.inverse
	dx, dy := at.x-sample.x, at.y-sample.y
	dx, dy = s[0][0]*dx+s[0][1]*dy, s[1][0]*dx+s[1][1]*dy
	shift = dx*dx + dy*dy

	a, b := s[0][0]*t[0][0]+s[0][1]*t[1][0], s[0][0]*t[0][1]+s[0][1]*t[1][1]
	c, d := s[1][0]*t[0][0]+s[1][1]*t[1][0], s[1][0]*t[0][1]+s[1][1]*t[1][1]
	toUnit := at.scale / sample.scale
	u := 1 - (a+d)/2*toUnit
	if math.Abs(u) > simd.SeriesReach {
		return squaredLog(group.Mat2{{a, b}, {c, d}}), shift
	}
	f := toUnit * simd.LogFactor(u)
	zoom := sample.zoom - at.zoom
	return 2*zoom*zoom + f*f*((a-d)*(a-d)/2+b*b+c*c), shift
}

// euclideanGaps returns the squared differences of the two inverses.
func euclideanGaps(sample, at *pose) (linear, shift float64) {
	s, t := &sample.inverse, &at.inverse
	dx, dy := at.x-sample.x, at.y-sample.y
	return squaredNorm(group.Mat2{{s[0][0] - t[0][0], s[0][1] - t[0][1]}, {s[1][0] - t[1][0], s[1][1] - t[1][1]}}), dx*dx + dy*dy
}

// A kernel is exp(-linearRate·linear gap - shiftRate·shift gap). A rate of 0 leaves that part out.
type kernel struct {
	euclidean             bool
	linearRate, shiftRate float64
}

func (e *Estimate) kernel() kernel {
	k := kernel{euclidean: e.options.Kernel == Euclidean}
	if linear, _ := e.Bandwidths(); linear > 0 {
		k.linearRate = 0.5 / (linear * linear)
	}
	if _, shift := e.Bandwidths(); shift > 0 {
		k.shiftRate = 0.5 / (shift * shift)
	}
	return k
}

func (k kernel) gaps(sample, at *pose) (linear, shift float64) {
	if k.euclidean {
		return euclideanGaps(sample, at)
	}
	return equivariantGaps(sample, at)
}

// finiteGaps returns the squared gaps, with farGap for an infinite one.
func (k kernel) finiteGaps(sample, at *pose) (linear, shift float64) {
	if linear, shift = k.gaps(sample, at); math.IsInf(linear, 0) {
		linear = farGap
	}
	return linear, shift
}

// fall returns how many nats the kernel lies below its peak at the given squared gaps.
func (k kernel) fall(linear, shift float64) float64 { return linear*k.linearRate + shift*k.shiftRate }
