package align

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A view is one item as a pyramid, which grows on demand. Level l is halved l times.
type view struct {
	w, h   int // at level 0
	first  int // the level of planes[0]
	planes []*raster.Plane
	built  int // planes beyond these are storage left by an earlier item
	holed  bool
	look
}

// A look is what brings an item's values to a common scale.
type look struct {
	Tone    simd.Tone // to zero mean and unit variance; a Gain of 0 marks a blank item
	Outside float32   // the toned value beyond the edge: that of a plain border, and otherwise NaN
	Spiky   band      // set if the item has spikes, which must be cut each time that it is read
}

func (l look) blank() bool { return l.Tone.Gain == 0 }

func (l look) plain() bool { return l.Outside == l.Outside }

// show makes v a view of m, reusing its storage. The look is left to the caller.
func (v *view) show(s *source, m *raster.Image) {
	if v.planes == nil {
		v.planes = make([]*raster.Plane, 1)
	}
	v.w, v.h, v.first, v.built = m.W, m.H, 0, 1
	v.planes[0], v.holed = s.read(v.planes[0], m)
}

// level returns level l, which must not be finer than v.first.
func (v *view) level(l int) *raster.Plane {
	for ; v.built <= l-v.first; v.built++ {
		if v.built == len(v.planes) {
			v.planes = append(v.planes, nil)
		}
		if finer := v.planes[v.built-1]; v.holed {
			v.planes[v.built] = halveHoled(finer)
		} else {
			v.planes[v.built] = finer.Halve(v.planes[v.built])
		}
	}
	return v.planes[l-v.first]
}

// from returns a copy of v that has no level finer than l.
func (v *view) from(l int) *view {
	return &view{w: v.w, h: v.h, first: l, planes: []*raster.Plane{v.level(l).Clone()}, built: 1, holed: v.holed, look: v.look}
}

// halveHoled halves p without spreading NaN: a pixel is missing only if most of its sources are.
func halveHoled(p *raster.Plane) *raster.Plane {
	values, present := raster.NewPlane(p.W, p.H), raster.NewPlane(p.W, p.H)
	for i, v := range p.Pix {
		if v == v {
			values.Pix[i], present.Pix[i] = v, 1
		}
	}
	values = values.Halve(nil)
	for i, share := range present.Halve(nil).Pix {
		if values.Pix[i] /= share; share < 0.4 {
			values.Pix[i] = nan
		}
	}
	return values
}

// assess sets the look, and cuts any spikes.
func (v *view) assess() {
	v.look = look{Outside: nan}
	border := plainBorder(v.planes[0])
	if b := bandOf(v.planes[0].Pix); isNaN(border) && v.cutSpikes(b) {
		v.Spiky = b
	}
	var n, sum, squares float64
	var origin float32
	for _, value := range v.level(max(scoutLevel(v.w, v.h), v.first)).Pix {
		if value != value {
			continue
		}
		if n == 0 {
			origin = value
		}
		d := float64(value) - float64(origin)
		n, sum, squares = n+1, sum+d, squares+d*d
	}
	mean, deviation := float64(origin)+sum/n, math.Sqrt(squares/n-sum*sum/(n*n))
	if !(deviation > 2e-7*math.Abs(mean) && deviation > 1e-37 && deviation < 1e38) || min(v.w, v.h) < 3 {
		return
	}
	v.Tone = simd.Tone{Gain: float32(1 / deviation), Offset: float32(mean)}
	v.Outside = (border - v.Tone.Offset) * v.Tone.Gain
}

// plainBorder returns the one value of nearly all of p's border, as round a glyph or a mask, or else NaN.
func plainBorder(p *raster.Plane) float32 {
	for _, corner := range []float32{p.Pix[0], p.Pix[len(p.Pix)-1]} {
		same := 0
		count := func(v float32) {
			if v == corner {
				same++
			}
		}
		for x := range p.W {
			count(p.Pix[x])
			count(p.Pix[len(p.Pix)-1-x])
		}
		for y := range p.H {
			count(p.Pix[y*p.W])
			count(p.Pix[y*p.W+p.W-1])
		}
		if same*5 >= 4*2*(p.W+p.H) {
			return corner
		}
	}
	return nan
}

// warp fills dst, a plane at level l of the frame that pose maps to the item, with toned values.
func (v *view) warp(dst *raster.Plane, l int, pose group.Transform) {
	from := l
	for det := pose.Mat2().Det(); det > 4 && from < l+16; det /= 4 { // shrinking more would alias
		from++
	}
	from = max(from, v.first)
	src := v.level(from)
	in, out := float64(int(1)<<l), float64(int(1)<<from)
	x, y := pose.ApplyXY((in-1)/2, (in-1)/2)
	a, k := pose.Mat2(), in/out
	m := [6]float64{k * a[0][0], k * a[0][1], (x - (out-1)/2) / out, k * a[1][0], k * a[1][1], (y - (out-1)/2) / out}
	simd.WarpLinear(dst.Pix, dst.W, src.Pix, src.W, m, v.Tone, v.Outside)
}
