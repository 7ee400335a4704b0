package classify

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/raster"
)

// purity returns the share of the items that have their group's commonest label.
func purity(d *Discovery, truth []string) float64 {
	counts, most, sum := map[[2]any]int{}, make([]int, len(d.Groups)), 0
	for i, label := range truth {
		g := d.Items[i].Group
		counts[[2]any{g, label}]++
		most[g] = max(most[g], counts[[2]any{g, label}])
	}
	for _, n := range most {
		sum += n
	}
	return float64(sum) / float64(len(truth))
}

func TestDiscoverDigits(t *testing.T) {
	items, truth := ofEach(20)
	scribble := raster.NewPlane(28, 28)
	for i := range scribble.Pix {
		scribble.Pix[i] = float32(i / 28 / 4 % 2 * (i % 28 / 4 % 2))
	}
	items = append(items, item.Images(raster.FromPlanes(raster.Uint8, scribble), raster.NewImage(raster.Layout{W: 5, H: 5}))...)
	d := must(Discover(t.Context(), items, DiscoverOptions{Groups: 10}, nil))
	if got := purity(d, truth); got < 0.93 || d.Items[200].Status == item.OK || d.Items[201].Status != item.Blank {
		t.Errorf("purity %v; a grid of dots is %s, a blank %s", got, d.Items[200].Status, d.Items[201].Status)
	}
	var means item.List
	var names []string
	for _, g := range d.Groups {
		means, names = append(means, g.Mean), append(names, truth[g.Typical])
	}
	if got := accuracy(alone(digitClassifier(Options{}), means), names); got < 0.9 {
		t.Errorf("only %v of the means look like their typical items", got)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !reflect.DeepEqual(d, must(Discover(t.Context(), items, DiscoverOptions{Groups: 10}, nil))) {
		t.Error("the result depends on the threads")
	}
}

// flower returns an outline with some petals and a notch, from any start and in any pose.
func flower(random *rand.Rand, petals int) (outline bag.Bag, pose complex128) {
	outline, pose = bag.Bag{Dim: 2}, cmplx.Rect(1+9*random.Float64(), 7*random.Float64())
	n, start, depth := 100+random.IntN(100), 7*random.Float64(), 0.25+0.01*random.NormFloat64()
	for k := range n {
		angle := start + 2*math.Pi*float64(k)/float64(n)
		p := pose * cmplx.Rect(1+depth*math.Cos(float64(petals)*angle)+0.4*math.Exp(4*(math.Cos(angle-0.4)-1)), angle)
		outline.Data = append(outline.Data, real(p), imag(p))
	}
	return outline, pose
}

func TestDiscoverCountsAndAlignsOutlines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var items item.List
	var truth []string
	var poses []complex128
	for petals, count := range []int{2: 20, 3: 5, 4: 8, 6: 30} {
		for range count {
			outline, pose := flower(random, petals)
			items, truth, poses = append(items, item.Item{Points: outline}), append(truth, digitNames[petals]), append(poses, pose)
		}
	}
	d := must(Discover(t.Context(), items, DiscoverOptions{}, nil))
	if d.Form != likeness.Outlines || len(d.Groups) != 4 || purity(d, truth) != 1 || d.Separation < ClearSeparation {
		t.Fatalf("%d groups of %s, purity %v, separation %v", len(d.Groups), d.Form, purity(d, truth), d.Separation)
	}
	for i, m := range d.Items {
		want := poses[i] / poses[d.Groups[m.Group].Typical]
		if got := complex(m.Pose.Linear[0][0], m.Pose.Linear[1][0]); cmplx.Abs(got/want-1) > 0.04 {
			t.Errorf("item %d: pose %v, want %v", i, got, want)
		}
	}
}

func TestDiscoverTakesTinyPilesAndCopies(t *testing.T) {
	items, _ := ofEach(1)
	for _, pile := range []item.List{items[:3], slices.Repeat(items[:1], 30), slices.Repeat(items[:2], 20)} {
		for groups := range 4 {
			if d := must(Discover(t.Context(), pile, DiscoverOptions{Groups: groups}, nil)); groups > 0 && len(d.Groups) > groups || math.IsNaN(d.Separation) {
				t.Errorf("%d items in %d groups: got %d, separation %v", len(pile), groups, len(d.Groups), d.Separation)
			}
		}
	}
	if _, err := Discover(t.Context(), items, DiscoverOptions{Groups: 11}, nil); err == nil {
		t.Error("10 items made 11 groups")
	}
}

func TestLeadingEigenvaluesAgreeWithGonum(t *testing.T) {
	const n, count = 150, 6
	random, links := rand.New(rand.NewPCG(3, 4)), make([][]link, n)
	for i := range links {
		for len(links[i]) < 5 {
			if to := (i + 1 + random.IntN(12)) % n; to != i {
				links[i] = keepNearest(links[i], link{int32(to), random.Float32()}, 5)
			}
		}
	}
	a, dense := newAffinity(links, 1), mat.NewSymDense(n, nil)
	for i := range a {
		for _, s := range a[i] {
			dense.SetSym(i, int(s.to), float64(s.weight))
		}
	}
	var eigen mat.EigenSym
	eigen.Factorize(dense, false)
	values, _, err := a.leading(t.Context(), count, 0, nil)
	for k, v := range values {
		if want := eigen.Values(nil)[n-1-k]; math.Abs(v-want) > 1e-4 {
			t.Errorf("eigenvalue %d is %v, want %v", k, v, want)
		}
	}
	if err != nil || len(values) != count {
		t.Errorf("%d values, %v", len(values), err)
	}
}
