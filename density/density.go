// Package density estimates how planar transforms are distributed, with the
// equivariant kernel of Miller and Chefd'hotel.
//
// Transforms are stored ones: M maps the common frame to an item. Densities are
// taken against the left Haar measure of T = M⁻¹, which is dT/|T|² on GL+(2) and
// dT db/|T|³ with translation. Replacing every M by M S, as a change of the
// common frame does, leaves the equivariant estimate unchanged.
package density

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/rounds"
)

// A Kernel is the bump that an estimate puts on each sample.
type Kernel string

// The kernels.
const (
	// Equivariant is a Gaussian in [Distance].
	Equivariant Kernel = "equivariant"
	// Euclidean is a Gaussian in the entries of M⁻¹. It depends on the common frame.
	Euclidean Kernel = "euclidean"
)

// Options shape an estimate. The zero value gives the equivariant density of the
// linear part, on GL+(2), with a cross-validated bandwidth.
type Options struct {
	Kernel Kernel
	// Bandwidth is the kernel's sigma on the linear part; 0 cross-validates it.
	Bandwidth float64
	// Family is the group that the transforms lie in; the default is affine.
	// Rigid densities are per radian, and similarity ones per radian and log scale.
	// Translation implies Shift. The Euclidean kernel takes only affine.
	Family group.Family
	// Shift extends the density to translation.
	Shift bool
	// ShiftBandwidth is the kernel's sigma on the shift, in pixels; 0 cross-validates it.
	ShiftBandwidth float64
	// Centre is the point of the items at which shifts are measured. With the
	// middle of the image, a turn on the spot does not count as a shift.
	Centre [2]float64
	// MaxSamples, unless 0, bounds how many of the transforms carry a kernel. They are
	// spread evenly through the list.
	MaxSamples int
	// Exact sums every kernel, in a time that grows with the square of their number. Otherwise, where it saves
	// half the time, the kernels that matter least are sampled, and a log density is off by about [SampledError].
	Exact bool
}

// SampledError is the root mean square error, in nats, of log densities whose kernels are sampled.
const SampledError = 0.03

// The bandwidths that an estimate accepts.
const (
	MinBandwidth = 1e-9
	MaxBandwidth = 10
)

// Validate reports options that no estimate can follow.
func (o Options) Validate() error {
	_, known := linearDimensions[cmp.Or(o.Family, group.Affine)]
	switch {
	case o.Kernel != "" && o.Kernel != Equivariant && o.Kernel != Euclidean:
		return fmt.Errorf("unknown kernel %q", o.Kernel)
	case !known:
		return fmt.Errorf("no density on the family %q", o.Family)
	case o.Kernel == Euclidean && cmp.Or(o.Family, group.Affine) != group.Affine:
		return errors.New("the Euclidean kernel takes only the affine family")
	case o.Bandwidth != 0 && !(o.Bandwidth >= MinBandwidth && o.Bandwidth <= MaxBandwidth):
		return fmt.Errorf("the bandwidth must lie between %v and %v", MinBandwidth, MaxBandwidth)
	case o.ShiftBandwidth != 0 && !(o.ShiftBandwidth >= MinBandwidth && o.ShiftBandwidth <= maxEntry):
		return fmt.Errorf("the shift bandwidth must lie between %v and %v", MinBandwidth, maxEntry)
	case o.MaxSamples < 0 || o.MaxSamples == 1:
		return errors.New("the limit on samples must be at least 2")
	}
	return nil
}

// An Estimate is a kernel density. It is safe for concurrent use.
type Estimate struct {
	options    Options // with defaults and bandwidths filled in
	transforms []group.Transform
	samples    []pose // the transforms that carry a kernel
	runs       []run  // the same, for summing
	tree       *tree  // nil if every kernel is summed
	logNorm    float64
}

// Fit returns the density of the transforms, which it keeps and does not copy.
// A reflection or a singular matrix among them is a [*RowError].
func Fit(ctx context.Context, transforms []group.Transform, o Options, listeners ...rounds.Progress) (*Estimate, error) {
	progress := rounds.Each(listeners...)
	if err := cmp.Or(o.Validate(), Check(transforms)); err != nil {
		return nil, err
	}
	if len(transforms) == 0 {
		return nil, errors.New("a density needs at least one transform")
	}
	o.Kernel, o.Family = cmp.Or(o.Kernel, Equivariant), cmp.Or(o.Family, group.Affine)
	o.Shift = o.Shift || o.Family == group.Translation
	e := &Estimate{options: o, transforms: transforms}
	for _, row := range spread(len(transforms), cmp.Or(o.MaxSamples, len(transforms))) {
		e.samples = append(e.samples, e.newPose(transforms[row], row))
	}
	for samples := range slices.Chunk(e.samples, runLength) {
		e.runs = append(e.runs, newRun(samples))
	}
	if err := e.crossValidate(ctx, progress); err != nil {
		return nil, err
	}
	e.plantTree()
	e.logNorm = e.options.logNormaliser()
	return e, nil
}

// Bandwidths returns the sigmas in use; that of a part left out is 0.
func (e *Estimate) Bandwidths() (linear, shift float64) {
	if e.options.Family != group.Translation {
		linear = e.options.Bandwidth
	}
	if e.options.Shift {
		shift = e.options.ShiftBandwidth
	}
	return linear, shift
}

// Sampled reports whether the kernels are sampled, and not all summed.
func (e *Estimate) Sampled() bool { return e.tree != nil }

// LogDensity returns the log density at m, in nats. It is -Inf where no kernel
// reaches: at a reflection, or a strained half turn away from every sample.
func (e *Estimate) LogDensity(m group.Transform) float64 { return e.logDensity(m, noRow) }

// At returns the log density at each of the transforms, or a [*RowError].
func (e *Estimate) At(ctx context.Context, transforms []group.Transform, progress ...rounds.Progress) ([]float64, error) {
	if err := Check(transforms); err != nil {
		return nil, err
	}
	return e.tabulate(ctx, len(transforms), rounds.Each(progress...), func(i int) float64 { return e.logDensity(transforms[i], noRow) })
}

// LeaveOneOut returns the log density at each fitted transform without its own kernel.
func (e *Estimate) LeaveOneOut(ctx context.Context, progress ...rounds.Progress) ([]float64, error) {
	if len(e.transforms) < 2 {
		return nil, errors.New("leaving one out needs at least two transforms")
	}
	return e.tabulate(ctx, len(e.transforms), rounds.Each(progress...), func(i int) float64 { return e.logDensity(e.transforms[i], i) })
}

func (e *Estimate) tabulate(ctx context.Context, n int, progress rounds.Progress, value func(i int) float64) ([]float64, error) {
	const chunk = 64
	values := make([]float64, n)
	fill := func(c int) (int, error) {
		end := min(n, (c+1)*chunk)
		for i := c * chunk; i < end; i++ {
			values[i] = value(i)
		}
		return end, nil
	}
	return values, parallel.Ordered(ctx, rounds.ChunkCount(n, chunk), fill, func(_, done int) error {
		progress.Report("evaluating the density", done, n)
		return nil
	})
}

func (e *Estimate) logDensity(m group.Transform, row int) float64 {
	if fault(m) != "" {
		return math.Inf(-1)
	}
	at := e.newPose(m, row)
	sum, count := e.sumKernels(&at), len(e.samples)
	if _, own := slices.BinarySearchFunc(e.samples, row, func(p pose, row int) int { return cmp.Compare(p.row, row) }); own {
		count--
	}
	value := sum.peak + math.Log(sum.weight/float64(count)) - e.logNorm
	if e.options.Kernel == Euclidean {
		// From the Lebesgue measure to Haar's; ln det T is -2 zoom.
		value -= 4 * at.zoom
		if e.options.Shift {
			value -= 2 * at.zoom
		}
	}
	return value
}

// spread returns at most limit indices below n, one from each equal stretch. The
// place within a stretch follows the golden ratio, so that no period is favoured.
func spread(n, limit int) []int {
	indices := make([]int, min(n, limit))
	for i := range indices {
		lo, hi := i*n/len(indices), (i+1)*n/len(indices)
		_, fraction := math.Modf(float64(i) * math.Phi)
		indices[i] = lo + int(fraction*float64(hi-lo))
	}
	return indices
}
