package classify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/sample"
)

var digitNames = strings.Split("0123456789", "")

// digits returns up to counts[d] of each sample digit d, with their labels.
func digits(counts ...int) (items item.List, truth []string) {
	all, labels := sample.Digits()
	for i, label := range labels {
		if label < len(counts) && i/10 < counts[label] {
			items, truth = append(items, all[i]), append(truth, strconv.Itoa(label))
		}
	}
	return items, truth
}

func ofEach(count int) (item.List, []string) { return digits(slices.Repeat([]int{count}, 10)...) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func digitClassifier(o Options) *Classifier {
	return must(New(context.Background(), sample.Examples(), digitNames, o))
}

func alone(c *Classifier, items item.Collection) *Result {
	return must(c.Label(context.Background(), items, nil))
}

func together(c *Classifier, items item.Collection) *Result {
	return must(c.LabelTogether(context.Background(), items, nil))
}

func accuracy(r *Result, truth []string) float64 { return must(r.Confusion(truth)).Accuracy() }

func TestOneExamplePerDigit(t *testing.T) {
	items, truth := ofEach(10)
	for method, least := range map[Method]float64{Best: 0.85, Latent: 0.65} {
		if got := accuracy(alone(digitClassifier(Options{Method: method}), items), truth); got < least {
			t.Errorf("%s: accuracy %v, want at least %v", method, got, least)
		}
	}
}

func TestTheTransformAloneTellsSixFromNine(t *testing.T) {
	examples := sample.Examples()
	c := must(New(context.Background(), item.List{examples[6], examples[9]}, []string{"6", "9"}, Options{Method: Transform}))
	items, truth := digits(0, 0, 0, 0, 0, 0, 20, 0, 0, 20)
	if got := accuracy(alone(c, items), truth); got < 0.95 {
		t.Errorf("accuracy %v", got)
	}
}

func TestABorrowedDensityDecidesWhichPosesAreUsual(t *testing.T) {
	six := sample.Examples()[6].Image
	turned := six.Warp(group.Rotation(math.Pi).About(13.5, 13.5), 28, 28, raster.Linear, 0)
	for want, usual := range map[string]group.Transform{"upright": group.Identity(), "turned": group.Rotation(3)} {
		prior := must(density.Fit(context.Background(), []group.Transform{usual}, density.Options{Bandwidth: 0.3}, nil))
		c := must(New(context.Background(), item.Images(six, turned), []string{"upright", "turned"}, Options{Method: Transform, Prior: prior}))
		if got := alone(c, item.Images(six)).Items[0].Label; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAffineFitRecoversAKnownMap(t *testing.T) {
	two, known := sample.Examples()[2].Image, group.Planar(1.1, 0.2, 0, -0.15, 0.9, 0)
	ink := figure.Style{}.Separate(two)
	moved := figure.Style{}.Separate(two.Warp(known.Inverse().Mul(group.Shift(-10, -10)), 56, 56, raster.Linear, 0))
	pose, _ := newTarget(softened(moved)).fit(newLatent(softened(ink)), 0)
	if d := density.Distance(pose.Mat2(), group.Scale(ink.Core().Radius()/moved.Core().Radius(), 2).Mul(known).Mat2()); !(d < 0.03) {
		t.Errorf("the pose is off by %v", d)
	}
}

func TestTheLatentModelsConstantsAreThoseOfHandwriting(t *testing.T) {
	digits, _ := ofEach(20)
	picture := func(i int) *raster.Plane { return softened(figure.Style{}.Separate(digits[i].Image)) }
	var squares, misfits float64
	for i := range 190 {
		pose, misfit := newTarget(picture(i)).fit(newLatent(picture(i+10)), 0)
		squares, misfits = squares+math.Pow(density.Distance(pose.Mat2(), group.Identity().Mat2()), 2)/190, misfits+float64(misfit)/190
	}
	if bandwidth, deviation := math.Sqrt(squares/4), math.Sqrt(misfits/independentValues); math.Abs(bandwidth/usualBandwidth-1) > 0.2 || math.Abs(deviation/noise-1) > 0.2 {
		t.Errorf("the bandwidth is %v, and the noise %v", bandwidth, deviation)
	}
}

func TestAClassWithSeveralExamplesIsCongealed(t *testing.T) {
	examples, labels := ofEach(4)
	all, truth := ofEach(14)
	c := must(New(t.Context(), examples, labels, Options{Method: Latent}))
	bandwidth, _ := c.latent.prior.Bandwidths()
	if got := accuracy(alone(c, all[40:]), truth[40:]); got < 0.85 || slices.Contains(c.latent.means, nil) || bandwidth == usualBandwidth {
		t.Errorf("accuracy %v, bandwidth %v, means %v", got, bandwidth, c.latent.means)
	}
}

// scanned returns a digit as dark ink, six times the size, off centre on a wide page with a speck of dirt.
func scanned(m *raster.Image) *raster.Image {
	page := raster.NewPlane(420, 200)
	raster.Resample(page, m.Gray(), group.Scale(1.0/6, 2).Mul(group.Shift(-20, -15)), raster.Linear, 0)
	for i := range 36 {
		page.Row(10 + i/6)[400+i%6] = 255
	}
	for i, v := range page.Pix {
		page.Pix[i] = 60000 - 200*v
	}
	return raster.FromPlanes(raster.Uint16, page)
}

func TestSizePolarityAndDirtDoNotMatter(t *testing.T) {
	items, _ := ofEach(3)
	scans := slices.Clone(items)
	for i := range scans {
		scans[i].Image = scanned(items[i].Image)
	}
	c := digitClassifier(Options{})
	for i, got := range alone(c, scans).Items {
		if want := alone(c, items[i:i+1]).Items[0]; got.Label != want.Label && want.Margin > 0.1 {
			t.Errorf("digit %d: the scan is %+v, the original %+v", i, got, want)
		}
	}
}

func TestDotsAndLinesAreToldApart(t *testing.T) {
	shapes := func(length int) (list item.List) {
		for _, along := range [][2]int{{0, 0}, {1, 0}, {0, 1}} {
			p := raster.NewPlane(40, 40)
			for k := range length {
				p.Row(3 + k*along[1])[3+k*along[0]] = 1
			}
			list = append(list, item.Item{Image: raster.FromPlanes(raster.Float32, p)})
		}
		return list
	}
	names := []string{"dot", "dash", "bar"}
	for _, method := range []Method{Best, Latent} {
		result := alone(must(New(context.Background(), shapes(30), names, Options{Method: method})), shapes(12))
		if accuracy(result, names) != 1 {
			t.Errorf("%s: %+v", method, result.Items)
		}
	}
}

func TestManyExamplesAreShortlistedAndStillGiveARunnerUp(t *testing.T) {
	threes, examples := sample.Threes(), sample.Examples()
	labels := append(slices.Repeat([]string{"3"}, 90), "1", "8")
	c := must(New(context.Background(), slices.Concat(threes[:90], examples[1:2], examples[8:9]), labels, Options{}))
	for _, verdict := range alone(c, threes[85:]).Items {
		if verdict.Label != "3" || verdict.RunnerUp == "3" || !(verdict.Margin > 0 && verdict.Margin < 10) {
			t.Errorf("got %+v", verdict)
		}
	}
	if got := alone(c, threes[85:86]).Items[0].Example; got != 85 {
		t.Errorf("a copy of example 85 fits %d best", got)
	}
}

func TestTogetherIsNoWorseWhateverTheClassSizes(t *testing.T) {
	c := digitClassifier(Options{})
	for _, counts := range [][]int{{15, 15, 15, 15, 15, 15, 15, 15, 15, 15}, {20, 2, 20, 2, 20, 2, 20, 2, 20, 2}, {0, 0, 20, 0, 0, 20, 0, 0, 20}, {0, 0, 0, 20}, {1}} {
		items, truth := digits(counts...)
		if one, all := accuracy(alone(c, items), truth), accuracy(together(c, items), truth); all < one || len(items) == 150 && all < 0.95 {
			t.Errorf("%v: %v together, %v alone", counts, all, one)
		}
	}
}

func TestTogetherDoesNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	items, _ := ofEach(4)
	items = append(items, items[:5]...) // copies tie
	c := digitClassifier(Options{Method: Latent})
	one := together(c, items)
	runtime.GOMAXPROCS(5)
	if !reflect.DeepEqual(one, together(c, items)) {
		t.Error("the results differ")
	}
}

func TestCandidatesAgreeWithBruteForce(t *testing.T) {
	random, members := rand.New(rand.NewPCG(1, 0)), make([]*likeness.Shape, 2*leafSize+100)
	for i := range members {
		members[i] = new(likeness.Shape)
		for k := range 6 {
			members[i].Sketch[k] = float32(random.NormFloat64())
		}
		toUnitLength(members[i].Sketch[:])
	}
	links, found := must(findCandidates(context.Background(), members, 0, nil)), 0
	for i := range 50 {
		all := make([]link, len(members))
		for j := range all {
			all[j].to = int32(j)
			for k := range 6 {
				all[j].cost -= members[i].Sketch[k] * members[j].Sketch[k]
			}
		}
		slices.SortFunc(all, byCost)
		for _, want := range all[1 : 1+candidateCount] {
			if slices.ContainsFunc(links[i], func(l link) bool { return l.to == want.to }) {
				found++
			}
		}
	}
	if recall := float64(found) / (50 * candidateCount); recall < 0.97 {
		t.Errorf("recall %v", recall)
	}
}

// withGap is a list whose first item is unreadable.
type withGap struct{ item.List }

func (w withGap) Item(i int) (item.Item, error) {
	if i == 0 {
		return item.Item{}, item.ErrSkipped
	}
	return w.List[i], nil
}

func TestFailedItemsKeepTheirRows(t *testing.T) {
	items := withGap{sample.Examples()[:4]}
	items.List[1].Image = raster.NewImage(raster.Layout{W: 5, H: 5})
	c := digitClassifier(Options{})
	for _, result := range []*Result{alone(c, items), together(c, items)} {
		var got []string
		for _, verdict := range result.Items {
			got = append(got, fmt.Sprintf("%s %s %d", verdict.Status, verdict.Label, verdict.Example))
		}
		if want := []string{"unreadable  -1", "blank  -1", "ok 2 2", "ok 3 3"}; !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
		confusion := must(result.Confusion([]string{"", "1", "2", "x"}))
		if confusion.Right != 1 || confusion.Total != 3 || confusion.Counts[10][3] != 1 {
			t.Errorf("got %+v", confusion)
		}
	}
}

func TestBadExamplesAreRefused(t *testing.T) {
	one, blank := sample.Examples()[1], item.Item{Image: raster.NewImage(raster.Layout{W: 5, H: 5})}
	for want, c := range map[string]struct {
		examples item.List
		labels   []string
	}{
		"two classes":     {item.List{one, one}, []string{"a", "a"}},
		"#1 is blank":     {item.List{one, blank}, []string{"a", "b"}},
		"not an image":    {item.List{one, {}}, []string{"a", "b"}},
		"2 labels for 1":  {item.List{one}, []string{"a", "b"}},
		"#0 has an empty": {item.List{one, one}, []string{"", "b"}},
	} {
		if _, err := New(context.Background(), c.examples, c.labels, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancellingStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	items, _ := ofEach(3)
	_, err := digitClassifier(Options{}).LabelTogether(ctx, items, func(label string, _, _ int) {
		if label == "matching the neighbours" {
			cancel()
		}
	})
	if cancel(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
