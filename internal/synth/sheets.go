package synth

import (
	"math"
	"math/rand/v2"

	"github.com/congeal/congeal/bag"
)

// Saddle returns random points on a curved sheet.
func Saddle(count int) bag.Bag {
	return sheet(count, 1, func(u, v float64) [3]float64 { return [3]float64{u, v, (u*u - v*v) / 2} })
}

// Ripple returns random points on a sheet that is curved otherwise.
func Ripple(count int) bag.Bag {
	return sheet(count, 2, func(u, v float64) [3]float64 {
		return [3]float64{1.3 * u, 0.8*v + 0.2*u*u, 0.3 * math.Sin(3*u) * math.Cos(2*v)}
	})
}

// sheet samples a map of the square from -1 to 1.
func sheet(count int, seed uint64, at func(u, v float64) [3]float64) bag.Bag {
	random, points := rand.New(rand.NewPCG(seed, uint64(count))), bag.Bag{Dim: 3}
	for range count {
		p := at(2*random.Float64()-1, 2*random.Float64()-1)
		points.Data = append(points.Data, p[:]...)
	}
	return points
}
