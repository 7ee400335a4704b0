//go:build unix

package main

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// A filming describes noisy views of one scene, in the plane or in space. They are made as they are read, and cheaply, so gigabytes can be written.
type filming struct {
	side, depth int
	// The greatest motions, either way: shift and bend in voxels, turn in radians, and tilt as a share of the size.
	shift, turn, tilt, bend float64
}

// margin is how many voxels the scene reaches past a view that has not moved.
const margin = 24

type views struct {
	filming
	count int
	scene *raster.Grid
	noise []float32
}

// writeViews returns a writer of views to movie.npy.
func writeViews(f filming) func(n int) {
	return func(n int) {
		v, random := views{filming: f, count: n}, rand.New(rand.NewPCG(1, 1))
		white := raster.NewGrid(raster.NewExtent(f.side+2*margin, f.side+2*margin, f.depth+2*margin*min(f.depth-1, 1)))
		for i := range white.Pix {
			white.Pix[i] = float32(random.NormFloat64())
		}
		v.scene, v.noise = raster.NewGrid(white.Extent), white.Pix
		for _, sigma := range []float64{1.5, 5} { // each with a variance of 1
			v.scene.Add(float32(math.Pow(2*math.SqrtPi*sigma, float64(white.Dim())/2)), white.Blur(nil, sigma))
		}
		random.Shuffle(len(v.noise), func(i, j int) { v.noise[i], v.noise[j] = v.noise[j], v.noise[i] })
		write("movie.npy", v)
	}
}

func (v views) Len() int          { return v.count }
func (v views) Name(i int) string { return strconv.Itoa(i) }

func (v views) Item(i int) (item.Item, error) {
	random := rand.New(rand.NewPCG(2, uint64(i)))
	upTo := func(most float64) float64 { return most * (2*random.Float64() - 1) }
	middle := float64(v.side-1) / 2
	pose := group.Rotation(upTo(v.turn)).Mul(group.Shift(upTo(v.shift), upTo(v.shift), upTo(v.shift/2)))
	tiltX, tiltY := upTo(v.tilt/middle), upTo(v.tilt/middle)
	// The bend along each axis is a wave across the next.
	var bends [3][]float64
	for axis := range bends {
		size, phase := upTo(v.bend), upTo(math.Pi)
		for k := range max(v.side, v.depth) {
			bends[axis] = append(bends[axis], size*math.Sin(phase+8*float64(k)/float64(v.side)))
		}
	}
	view, plane := raster.NewImage(raster.Layout{W: v.side, H: v.side, Slices: v.depth, Channels: 1, Type: raster.Uint16}), raster.NewPlane(v.side, v.side)
	for z := range v.depth {
		noise := v.noise[random.IntN(len(v.noise)-len(plane.Pix)):]
		for k := range plane.Pix {
			x, y := k%v.side, k/v.side
			p := pose.Apply([3]float64{float64(x) - middle, float64(y) - middle, float64(z)})
			near := 1 / (1 + tiltX*p[0] + tiltY*p[1])
			seen := v.at(near*p[0]+middle+bends[0][y], near*p[1]+middle+bends[1][x], p[2]+bends[2][x])
			plane.Pix[k] = 2000 + 200*seen + 60*noise[k]
		}
		view.SetPlane(z, plane)
	}
	return item.Item{Image: view}, nil
}

// at interpolates the scene linearly.
func (v views) at(x, y, z float64) float32 {
	inSlice := func(z int) float32 {
		g := v.scene
		return (&raster.Plane{W: g.W, H: g.H, Pix: g.Pix[z*g.W*g.H:][:g.W*g.H]}).Bilinear(x+margin, y+margin)
	}
	if v.depth == 1 {
		return inSlice(0)
	}
	below, past := math.Modf(z + margin)
	return float32(1-past)*inSlice(int(below)) + float32(past)*inSlice(int(below)+1)
}
