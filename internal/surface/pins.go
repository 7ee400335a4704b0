package surface

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/internal/simd"
)

// A pin draws a place on the template to one on the scan.
type pin struct {
	from, to r3.Vec
	values   []float32 // of the fields at from
	sample   int       // the nearest that every level has
}

func (w *Warper) pin(from, to [3]float64) pin {
	p := pin{from: vec(from), to: vec(to), values: w.fields.at([][3]float64{from})}
	for i := range w.basis(coarse).points {
		if r3.Norm2(r3.Sub(position(&w.Samples[i]), p.from)) < r3.Norm2(r3.Sub(position(&w.Samples[p.sample]), p.from)) {
			p.sample = i
		}
	}
	return p
}

func (f *Fit) miss(p pin) r3.Vec {
	return r3.Sub(vec(f.motion.Apply(array(p.to))), r3.Add(p.from, shift(p.values, f.coefficients)))
}

// pullPins makes the sample nearest to each pin pull as hard as a good share of all the points.
func (f *Fit) pullPins() {
	strength := float64(len(f.pulls)) / 8
	for _, p := range f.pins {
		f.pulls[p.sample] = pull{slide: float32(strength)}
		set(f.pulls[p.sample].force[:], r3.Scale(strength, f.miss(p)))
	}
}

// meetPins removes what is left of each pin's miss, by the change that moves the rest of the surface least.
func (f *Fit) meetPins() {
	n, power := f.fields.count(), f.basis(fine).power
	for range 8 {
		for _, p := range f.pins {
			bump := slices.Clone(p.values)
			for k := range bump {
				bump[k] /= power[k] + float32(levels[middle].stiffness[1])
			}
			for d, miss := range array(f.miss(p)) {
				simd.AddScaled(f.coefficients[d*n:][:n], float32(miss)/simd.Dot(bump, p.values), bump)
			}
		}
	}
}
