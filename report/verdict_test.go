package report

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json/v2"
	"html"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/sample"
)

// A written page is what a test reads back from the HTML.
type written struct {
	Order      []int32          `json:"-"`
	Findings   string           `json:"-"` // a line for each, as "level: headline advice"
	Packed     string           `json:"order"`
	Flags      map[int32]string `json:"flags"`
	Thumbnails map[int32][]struct {
		Width int `json:"width"`
	} `json:"thumbnails"`
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readBack(t *testing.T, write func(io.Writer) error) (p written) {
	t.Helper()
	var text strings.Builder
	must(t, write(&text))
	head, data, _ := strings.Cut(text.String(), `type="application/json">`)
	data, _, _ = strings.Cut(data, "</script>")
	must(t, json.Unmarshal([]byte(data), &p))
	order, err := base64.StdEncoding.DecodeString(p.Packed)
	must(t, err)
	p.Order = make([]int32, len(order)/4)
	_, err = binary.Decode(order, binary.LittleEndian, p.Order)
	must(t, err)
	for _, f := range regexp.MustCompile(`"level">(\w+)</b>\s*<div>\s*<p><strong>(.*)</strong>(.*)</p>`).FindAllStringSubmatch(head, -1) {
		p.Findings += html.UnescapeString(f[1] + ": " + f[2] + f[3] + "\n")
	}
	return p
}

func fitPage(t *testing.T, items item.List, o model.Options) (*model.Model, written) {
	t.Helper()
	result, err := model.Fit(t.Context(), items, o)
	must(t, err)
	return result.Model, readBack(t, func(w io.Writer) error {
		return Fit(t.Context(), w, items, result, Options{Quality: new(model.Quality)})
	})
}

func projectPage(t *testing.T, m *model.Model, items item.List) written {
	t.Helper()
	result, err := m.ProjectAll(t.Context(), items, nil)
	must(t, err)
	return readBack(t, func(w io.Writer) error { return Project(t.Context(), w, items, result, Options{}) })
}

func (p written) says(t *testing.T, want string) {
	t.Helper()
	if !strings.Contains(p.Findings, want) || !strings.HasPrefix(want, "good") && strings.Contains(p.Findings, "good:") {
		t.Errorf("want %q, and no other reassurance, in\n%s", want, p.Findings)
	}
}

func digits(label int) (items item.List) {
	all, labels := sample.Digits()
	for i := range labels {
		if labels[i] == label {
			items = append(items, all[i])
		}
	}
	return items
}

func TestOtherDigitsComeOutOnTop(t *testing.T) {
	_, page := fitPage(t, append(sample.Threes(), digits(0)[0], digits(4)[0]), model.Options{})
	if top := page.Order[:3]; !slices.Contains(top, 100) || !slices.Contains(top, 101) {
		t.Errorf("the page starts with %v", page.Order[:5])
	}
	page.says(t, "flagged as odd. Look")

	m, page := fitPage(t, sample.Threes(), model.Options{})
	if len(page.Flags) > 3 {
		t.Errorf("of 100 threes, these are flagged: %v", page.Flags)
	}
	projectPage(t, m, digits(1)).says(t, "check: As a set")
	projectPage(t, m, slices.Concat(digits(1), digits(3), sample.Threes()[:10])).says(t, "in the oddest tenth")
	if page := projectPage(t, m, digits(8)[:1]); strings.Contains(page.Findings, "good:") {
		t.Errorf("an 8 passes for a three:\n%s", page.Findings)
	}
}

// leaves returns outlines that differ a little.
func leaves(count int) (items item.List) {
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		var leaf item.Item
		leaf.Points.Dim = 2
		length, taper := 2+0.1*random.NormFloat64(), 0.4+0.05*random.NormFloat64()
		for j := range 40 {
			sin, cos := math.Sincos(math.Pi * float64(j) / 20)
			leaf.Points.Data = append(leaf.Points.Data, length*cos+0.3*sin*sin*sin, sin*(1+taper*cos)+0.005*random.NormFloat64())
		}
		items = append(items, leaf)
	}
	return items
}

func TestFlaggedShapesComeBeforeFlippedOnes(t *testing.T) {
	for _, kind := range []model.Kind{model.Outline, model.Points} {
		items := leaves(20)
		for i := range 6 {
			items[i].Points = items[i].Points.Moved(group.Planar(1, 0, 0, 0, -1, 0), 2)
		}
		items[12].Points = items[12].Points.Moved(group.Scale(70, 2), 2)
		items[15].Points = items[15].Points.Moved(group.Planar(1, 0, 0, 0, 1.6, 0), 2)
		_, page := fitPage(t, items, model.Options{Kind: kind, Mirror: true, Pose: group.Similarity, Points: 40})
		if top := slices.Sorted(slices.Values(page.Order[:2])); !slices.Equal(top, []int32{12, 15}) || len(page.Flags) != 2 {
			t.Errorf("%s: the page starts with %v, and flags %v", kind, page.Order[:5], page.Flags)
		}
		page.says(t, "check: 1 item of a size far from the usual")
		page.says(t, "flipped to match")
	}
}

func TestHalfASurfaceComesFirst(t *testing.T) {
	items, _ := synth.SomeHills(12, 14)
	half := items[5].Mesh
	half.Faces = half.Faces[:len(half.Faces)/2]
	items[5].Mesh = half.Cleaned()
	_, page := fitPage(t, items, model.Options{Points: 150})
	if page.says(t, "check: 1 item"); page.Order[0] != 5 || len(page.Flags) != 1 {
		t.Errorf("the page starts with %v, and flags %v", page.Order[:5], page.Flags)
	}
}

func TestOnlyAModelThatCanTellReassures(t *testing.T) {
	m, page := fitPage(t, leaves(4), model.Options{})
	page.says(t, "too small to tell")
	projectPage(t, m, leaves(6)).says(t, "too small to tell")
	_, page = fitPage(t, leaves(30), model.Options{})
	page.says(t, "good: No item is flagged as odd")
}

func TestMedian(t *testing.T) {
	nan := float32(math.NaN())
	if even, odd := median([]float32{10, 1, nan, 2, 4}), median([]float32{10, 1, 2}); even != 3 || odd != 2 || !math.IsNaN(median([]float32{nan})) {
		t.Errorf("got %v and %v, want 3 and 2", even, odd)
	}
}

func TestConvergenceJoinsOnlyWhatCompares(t *testing.T) {
	step := func(stage string, regularisation, objective float64) model.Step {
		return model.Step{Stage: stage, Regularisation: regularisation, Objective: objective}
	}
	charts := convergenceCharts([]model.Step{step("a", 0, 5), step("a", 0, 4), step("b", 0, 9), step("c", 2, 10), step("c", 2, 9), step("c", 1, 200), step("c", 1, 190)})
	if len(charts) != 2 || charts[1].First != 4 || !slices.Equal(charts[0].Series[0].Values, []float32{5, 4}) {
		t.Fatalf("got %+v", charts)
	}
	if s := charts[1].Series[0]; !slices.Equal(s.Values, []float32{10, 0, 5, 0}) || !slices.Contains(s.Breaks, 2) {
		t.Errorf("got %+v", s)
	}
}
