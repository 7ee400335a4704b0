package density

import (
	"math"

	"github.com/congeal/congeal/group"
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
	// At determinant 1, with half trace cos θ, the log is θ/sin θ times the traceless
	// part. Most pairs are close enough for that factor's series, good to 1e-9.
	u := 1 - (a+d)/2*toUnit
	if math.Abs(u) > 0.15 {
		return squaredLog(group.Mat2{{a, b}, {c, d}}), shift
	}
	u2 := u * u
	f := toUnit * (1 + u*(1.0/3) + u2*(2.0/15+u*(2.0/35)) +
		u2*u2*(8.0/315+u*(8.0/693)+u2*(16.0/3003+u*(16.0/6435))))
	zoom := sample.zoom - at.zoom
	return 2*zoom*zoom + f*f*((a-d)*(a-d)/2+b*b+c*c), shift
}

// euclideanGaps returns the squared differences of the two inverses.
func euclideanGaps(sample, at *pose) (linear, shift float64) {
	s, t := &sample.inverse, &at.inverse
	dx, dy := at.x-sample.x, at.y-sample.y
	return squaredNorm(group.Mat2{{s[0][0] - t[0][0], s[0][1] - t[0][1]}, {s[1][0] - t[1][0], s[1][1] - t[1][1]}}), dx*dx + dy*dy
}

// A kernelSum is the sum of unnormalised kernels, held as weight·exp(peak).
type kernelSum struct {
	peak, weight float64
	// linear and shift are the squared gaps, summed with the same weights.
	linear, shift float64
}

// negligible is how far below the peak, in nats, a kernel is left out of a sum.
const negligible = 25

// decays holds exp(-x) at steps of 1/decaySteps.
var decays = func() (table [negligible*decaySteps + 1]float64) {
	for k := range table {
		table[k] = math.Exp(-float64(k) / decaySteps)
	}
	return table
}()

const decaySteps = 16

// decay is exp(-x) for x from 0 to negligible, good to 1e-10 and several times faster than math.Exp.
func decay(x float64) float64 {
	k := int(x * decaySteps)
	r := float64(k)/decaySteps - x
	r2 := r * r
	return decays[k] * (1 + r + r2*(0.5+r*(1.0/6)+r2*(1.0/24+r*(1.0/120))))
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

// finiteGaps returns the squared gaps, with farGap for an infinite one.
func (k kernel) finiteGaps(sample, at *pose) (linear, shift float64) {
	if k.euclidean {
		return euclideanGaps(sample, at)
	}
	if linear, shift = equivariantGaps(sample, at); math.IsInf(linear, 0) {
		linear = farGap
	}
	return linear, shift
}

// fall returns how many nats the kernel lies below its peak at the given squared gaps.
func (k kernel) fall(linear, shift float64) float64 { return linear*k.linearRate + shift*k.shiftRate }

// sumKernels sums, at one pose, the kernels of all samples but its own.
func (e *Estimate) sumKernels(at *pose) kernelSum {
	if e.tree != nil {
		return e.tree.survey(e.kernel(), at)
	}
	sum := newKernelSum()
	sum.add(e.kernel(), at, e.samples, 1, 1)
	return sum
}

func newKernelSum() kernelSum { return kernelSum{peak: -math.MaxFloat64} }

func (sum *kernelSum) log() float64 { return sum.peak + math.Log(sum.weight) }

// add adds the kernel of every stride-th sample, times share, but for the pose's own.
func (sum *kernelSum) add(k kernel, at *pose, samples []pose, stride int, share float64) {
	for i := 0; i < len(samples); i += stride {
		if samples[i].row == at.row {
			continue
		}
		var linear, shift float64
		if k.euclidean {
			linear, shift = euclideanGaps(&samples[i], at)
		} else {
			linear, shift = equivariantGaps(&samples[i], at)
		}
		switch exponent := -k.fall(linear, shift); {
		case exponent > sum.peak:
			fade := math.Exp(sum.peak - exponent)
			sum.peak, sum.weight = exponent, sum.weight*fade+share
			sum.linear, sum.shift = sum.linear*fade+share*linear, sum.shift*fade+share*shift
		case exponent > sum.peak-negligible:
			w := share * decay(sum.peak-exponent)
			sum.weight += w
			sum.linear += w * linear
			sum.shift += w * shift
		}
	}
}
