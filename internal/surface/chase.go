package surface

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/internal/simd"
)

const (
	// A knob or pit is unmatched if its two curvatures together exceed its match's by this much.
	unmatched = 0.6
	// farthestChase is how far a feature may have moved, in radii.
	farthestChase = 1
	// A slide is kept if it takes the cost below this share of what it was.
	chaseGain = 0.97
)

// chase follows a knob or a pit that has moved farther than its own width. Closest points cannot:
// they flatten it in one place and raise it in another. If template and scan each have one that
// the other lacks, alike in strength and facing, it slides the first to the second, and returns that fit if it is better.
func (f *Fit) chase() *Fit {
	f.deform(middle)
	f.aim(middle, f.scan.Fine)
	f.pairs.FindNear(f.moved, &f.grid)
	for _, sign := range []float32{1, -1} {
		i, lost := mostUnmatched(f.moved, f.grid.Points, f.pairs.Forward, sign)
		j, gained := mostUnmatched(f.grid.Points, f.moved, f.pairs.Back, sign)
		if min(lost, gained) < max(unmatched*levels[middle].curvature, max(lost, gained)/2) ||
			r3.Dot(unit(normal(&f.moved[i])), unit(normal(&f.grid.Points[j]))) < 0.5 {
			continue
		}
		from, to := summit(f.Samples, &f.Samples[i], sign), summit(f.scan.Fine.moved(nil, f.motion), &f.grid.Points[j], sign)
		if r3.Norm(r3.Sub(from, to)) > farthestChase {
			continue
		}
		belief := f.prior
		belief.Mean = f.fields.through(f.slide(from, to))
		slid := f.start(f.scan, f.motion, belief)
		slid.run(coarse, f.scan.Fine)
		slid.run(middle, f.scan.Fine)
		if slid.Cost < chaseGain*f.Cost {
			return slid
		}
	}
	return f
}

// mostUnmatched returns the point whose curvature, of the given sign, most exceeds its match's, and by how much.
func mostUnmatched(points, others Cloud, match func(int) (int, float32), sign float32) (best int, most float32) {
	for i := range points {
		if j, squared := match(i); squared < 1e20 {
			own := sign * (points[i][6] + points[i][7])
			if excess := min(own, own-sign*(others[j][6]+others[j][7])); excess > most {
				best, most = i, excess
			}
		}
	}
	return best, most
}

// summit returns the middle of the knob or pit near p, by mean shift over its curvature.
func summit(c Cloud, p *simd.Point, sign float32) r3.Vec {
	const width = 0.25
	at := position(p)
	for range 4 {
		sum, total := r3.Scale(1e-12, at), 1e-12
		for i := range c {
			if depth := width*width - r3.Norm2(r3.Sub(position(&c[i]), at)); depth > 0 {
				weight := depth * math.Pow(float64(max(sign*(c[i][6]+c[i][7]), 0)), 4)
				sum, total = r3.Add(sum, r3.Scale(weight, position(&c[i]))), total+weight
			}
		}
		at = r3.Scale(1/total, sum)
	}
	return at
}

// slide returns the controls after a flow that takes one place to another, and leaves what is far from both alone.
func (f *Fit) slide(from, to r3.Vec) [][3]float64 {
	const steps, width = 16, 0.65
	step, controls := r3.Scale(1.0/steps, r3.Sub(to, from)), slices.Clone(f.fields.controls)
	places := make([][3]float64, len(controls))
	for j, p := range controls {
		for k := range steps {
			gap := r3.Norm2(r3.Sub(p, r3.Add(from, r3.Scale(float64(k), step)))) / (width * width)
			p = r3.Add(p, r3.Scale(math.Exp(-gap*gap), step))
		}
		places[j] = array(p)
	}
	return places
}
