package outline

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/congeal/congeal/raster"
)

func polar(n int, radius func(angle float64) float64) (points []complex128) {
	for i := range n {
		angle := 2 * math.Pi * float64(i) / float64(n)
		points = append(points, 50+50i+cmplx.Rect(radius(angle), angle))
	}
	return points
}

func TestInOrder(t *testing.T) {
	loop := polar(80, func(a float64) float64 { return 30 + 8*math.Sin(3*a) })
	shuffled, rows := slices.Clone(loop), []complex128{}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(loop), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for i := range 100 {
		rows = append(rows, complex(float64(i%5), float64(i/5)))
	}
	for name, c := range map[string]struct {
		points          []complex128
		ordered, closed bool
	}{"loop": {loop, true, true}, "arc": {loop[:50], true, false}, "shuffled": {points: shuffled}, "rows": {points: rows}, "landmarks": {points: loop[:9]}} {
		if ordered, closed := InOrder(Bag(c.points)); ordered != c.ordered || ordered && closed != c.closed {
			t.Errorf("%s: ordered %v, closed %v", name, ordered, closed)
		}
	}
}

func TestTraceUndoesFill(t *testing.T) {
	filled := Fill(polar(400, func(float64) float64 { return 30 }), 100, 100)
	filled.Pix[0], filled.Pix[50*100+50] = 1, 0 // a speck and a hole
	edge := Trace(filled)
	for _, p := range edge {
		if miss := cmplx.Abs(p-(50+50i)) - 30; math.Abs(miss) > 0.15 {
			t.Fatalf("%v is %.2f off the circle", p, miss)
		}
	}
	if len(edge) < 200 || Trace(raster.NewPlane(3, 3)) != nil {
		t.Errorf("%d points on the circle, or some on blank paper", len(edge))
	}
}

func TestMatchIgnoresPoseStartAndDirection(t *testing.T) {
	shape := polar(300, func(a float64) float64 { return 30 + 6*math.Sin(2*a) + 5*math.Cos(3*a+1) + 3*math.Sin(a) })
	move := func(p complex128) complex128 { return cmplx.Conj(p)*(-2+3i) + 700 }
	for _, closed := range []bool{true, false} {
		own := shape[:200]
		other := slices.Clone(own)
		if closed {
			own, other = shape, slices.Concat(shape[77:], shape[:77])
		}
		slices.Reverse(other)
		for i, p := range other {
			other[i] = move(p)
		}
		template := NewTemplate([]*Curve{Through(own, closed)}, make([][]complex128, 1), true)
		want, match := template.Match(Through(own, closed), nil).Points(50), template.Match(Through(other, closed), nil)
		for j, p := range match.Points(50) {
			if miss := cmplx.Abs(p-move(want[j])) / cmplx.Abs(-2+3i); miss > 0.6 || match.Pose.Det() > 0 {
				t.Fatalf("closed %v: point %d is %.2f off, and the pose's determinant is %.0f", closed, j, miss, match.Pose.Det())
			}
		}
	}
}
