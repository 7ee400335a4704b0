package classify

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// A latentModel is that of Miller and Chefd'hotel (2003), p(image | class) = p(latent image | class) p(transform).
// Congealing factors each class's examples into latent images and affine maps. The maps of all classes
// give one density, and a class's latent images, with their mean, are the kernels of another: see [target.misfit].
// An image is scored by the kernel and the map under which it is likeliest.
type latentModel struct {
	style         figure.Style
	classOf       []int
	examples      []*latent
	means         []*latent // by class; nil for one with a single example
	prior         *density.Estimate
	transformOnly bool
}

// A latent is a latent image, held as a picture of it under a map.
type latent struct {
	picture *raster.Plane
	pose    group.Transform // from the class's latent frame to the picture, about their middles
	upright group.Transform // see [uprightOf]
}

func newLatent(picture *raster.Plane) *latent {
	return &latent{picture, group.Identity(), uprightOf(picture)}
}

const (
	// fewestMaps are enough to learn their density from.
	fewestMaps = 20
	// With fewer, it is one kernel at the identity. Its bandwidth is the root mean square, per
	// entry, of the logarithm of the map between two handwritten digits of one class.
	usualBandwidth = 0.25
)

func newLatentModel(ctx context.Context, examples item.Collection, classOf []int, style figure.Style, o Options) (*latentModel, error) {
	m := &latentModel{style: style, classOf: classOf, examples: make([]*latent, len(classOf)), prior: o.Prior, transformOnly: o.Method == Transform}
	err := parallel.For(ctx, len(classOf), func(i int) error {
		image, err := item.Image(examples, i)
		if err == nil {
			m.examples[i] = newLatent(softened(style.Separate(image)))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	byClass := make([][]*latent, slices.Max(classOf)+1)
	for i, class := range classOf {
		byClass[class] = append(byClass[class], m.examples[i])
	}
	var maps []group.Transform
	for _, members := range byClass {
		mean, found, err := congeal(ctx, members)
		if err != nil {
			return nil, err
		}
		m.means, maps = append(m.means, mean), append(maps, found...)
	}
	if m.prior == nil {
		const mostKernels = 128 // each is evaluated for every item and example
		options := density.Options{MaxSamples: mostKernels}
		if len(maps) < fewestMaps {
			maps, options = []group.Transform{group.Identity()}, density.Options{Bandwidth: usualBandwidth}
		}
		m.prior, err = density.Fit(ctx, maps, options, nil)
	}
	return m, err
}

// congeal sets the poses of one class's examples. It returns their mean latent image and the poses that it found, if there are several.
func congeal(ctx context.Context, members []*latent) (mean *latent, poses []group.Transform, err error) {
	if len(members) < 2 {
		return nil, nil, nil
	}
	pictures := make(item.List, len(members))
	for i, l := range members {
		pictures[i].Image = raster.FromPlanes(raster.Float32, l.picture)
	}
	aligned, err := align.Align(ctx, pictures, align.Options{Family: group.Affine, Objective: align.Entropy, SkipMeans: true}, nil)
	if err != nil {
		// Examples that share too little to be aligned still serve one by one.
		return nil, nil, ctx.Err()
	}
	sum, one := raster.NewPlane(canvasSide, canvasSide), raster.NewPlane(canvasSide, canvasSide)
	for i, placed := range aligned.Items {
		if placed.Status == item.OK {
			members[i].pose = placed.Transform.Mat2().Transform()
			poses = append(poses, members[i].pose)
			raster.Resample(one, members[i].picture, placed.Transform, raster.Linear, 0)
			simd.AddScaled(sum.Pix, 1, one.Pix)
		}
	}
	if len(poses) < 2 {
		return nil, nil, nil
	}
	toUnitLength(sum.Pix)
	return newLatent(sum), poses, nil
}

// score sets the cost of each link from an image to an example: its negative log probability, on the scale of
// margins. Where a class's mean is likelier than all its examples, the best of them takes that cost, unless the mean is not to be used.
func (m *latentModel) score(image *raster.Image, links []link, useMeans bool) {
	t := newTarget(softened(m.style.Separate(image)))
	defer targets.Put(t)
	best := map[int]*link{}
	for i := range links {
		l, class := &links[i], m.classOf[links[i].to]
		if l.cost = m.cost(t, m.examples[l.to]); useMeans && m.means[class] != nil && (best[class] == nil || l.cost < best[class].cost) {
			best[class] = l
		}
	}
	for class, l := range best {
		if cost := m.cost(t, m.means[class]); cost < l.cost || m.transformOnly {
			l.cost = cost
		}
	}
}

func (m *latentModel) cost(t *target, l *latent) float32 {
	turns, trust := []float64{0}, 1.0
	if m.transformOnly {
		// Two random glyphs differ by more than either does from its class's mean, which is all
		// that the density has seen. With no residual to lean on, it is widened to twice its spread.
		trust = 0.25
		turns = []float64{0, 0.5, -0.5, math.Pi, math.Pi + 0.5, math.Pi - 0.5}
	}
	fits, joints := make([]float64, len(turns)), make([]float64, len(turns))
	for k, turn := range turns {
		pose, misfit := t.fit(l, turn)
		// No kernel reaches a strained half turn; it is then merely very unlikely.
		const leastLogDensity = -1e4
		fits[k] = -independentValues / 2 * float64(logCost(misfit))
		joints[k] = fits[k] + trust*max(m.prior.LogDensity(pose.Mul(l.pose)), leastLogDensity)
	}
	if m.transformOnly {
		// The fits only weigh one example's alignments against each other.
		return float32(floats.LogSumExp(fits)-floats.LogSumExp(joints)) / evidence
	}
	return float32(-joints[0] / (independentValues / 2))
}
