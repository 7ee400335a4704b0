package align

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

// A planner reads a few of the items, and makes the decisions that the rounds then keep to.
type planner struct {
	ctx       context.Context
	items     item.Collection
	source    *source
	reference int          // or -1
	family    group.Family // the richest that may be taken
	finer     int          // levels by which the scout level is finer than usual
}

// plan surveys the items, and decides in turn: at what level their scene shows; whether something fixed
// to the camera has captured the fit; whether they are views of one scene or members of a class; into
// how many periods a changing scene must be cut; which family they need; and what their camera adds.
func (e *estimator) plan(ctx context.Context, items item.Collection, o Options) error {
	p := &planner{ctx: ctx, items: items, source: &e.Source, reference: e.Reference, family: e.Choice.Richest}
	if err := p.findVolumes(o.Planar); err != nil {
		return err
	}
	s, err := p.firstSurvey()
	if err != nil {
		return err
	}
	if s, err = p.asPopulation(s.pastTheCamera()); err != nil {
		return err
	}
	surveys, limits, err := p.periods(0, e.Count, s, 0)
	if err != nil {
		return err
	}
	for _, s := range surveys {
		e.Lattice = s.findRepeats() || e.Lattice
	}
	if surveys = e.Choice.begin(surveys); e.Choice.Growth && len(surveys) == 1 { // with no zoom, one template may no longer do
		if surveys, limits, err = p.periods(0, e.Count, surveys[0], 0); err != nil {
			return err
		}
	}
	e.Canvas, e.Common, e.Options = s.canvas, s.canvas.Item, surveys[0].options
	e.Periods = make([]period, len(surveys))
	if e.Source.Camera, err = p.learnCamera(surveys, e.finest(), e.Lattice); err != nil {
		return err
	}
	e.Source.Sensor = extentOf(s.canvas.Item)
	if !e.Options.Varied && e.Options.Model == register.Local {
		e.Source.LineOffset = lineOffsetOf(s.samples)
	}
	for k, s := range surveys {
		t := s.templateWithout()(nil)
		e.Options.Repeats, e.Options.Echo = e.Options.Repeats || s.options.Repeats, max(e.Options.Echo, s.options.Echo)
		e.Options.Tumbling = e.Options.Tumbling || s.options.Tumbling
		e.Periods[k] = period{Index: k, End: limits[k], Template: t, Typical: s.options.Typical, Gauge: group.Identity(), Next: max(e.Canvas.Scout-2, e.finest())}
		if k > 0 {
			e.Periods[k].Start = limits[k-1]
		}
		for _, m := range s.samples {
			if m.index == e.Reference {
				e.Common = m.geometry
			}
		}
	}
	e.Sharp = !e.Options.Varied && !e.Options.Repeats && s.options.Typical.Clarity > 1 && surveys[0].uncertainty() < closingMove*e.Canvas.cell(e.finest())
	e.TwoValued = e.Options.Model == register.Uniform && s.samples[0].image.TwoValued()
	return nil
}

func lineOffsetOf(samples []*sample) float64 {
	var costs []lineCost
	for _, m := range samples {
		costs = append(costs, m.lines...)
	}
	return lineOffset(costs)
}

// fewestSlices is what a stack needs to show a tilt or a shift along z. Thinner ones are averaged, and moved in their plane.
const fewestSlices = 4

// findVolumes decides from the first readable item whether the items are aligned in three dimensions.
func (p *planner) findVolumes(planar bool) error {
	for i := 0; i < p.items.Len() && !planar; i++ {
		m, err := p.source.image(p.items, i)
		if err != nil {
			return err
		}
		if m != nil {
			if p.source.Volumes = m.Slices >= fewestSlices; p.source.Volumes && p.family == group.Homography {
				return fmt.Errorf("%s is a volume, and a homography moves only planes", p.items.Name(i))
			}
			break
		}
	}
	return nil
}

// firstSurvey congeals a sample of all the items, at the coarsest level that shows their scene.
func (p *planner) firstSurvey() (*survey, error) {
	// A scout level may have this many cells, and is too coarse if noise leaves its matches under this many standard errors.
	const mostCells, proof = 256 * 256, 7
	samples, err := p.sample(0, p.items.Len())
	if err != nil {
		return nil, err
	}
	if len(samples) == 0 {
		return nil, fmt.Errorf("there is nothing to align: %s and all the other items are blank or unreadable", p.items.Name(0))
	}
	// Noise leaves no border plain, so this spares most movies a look at their style.
	const plainBorder = 0.8
	if !p.source.Volumes && medianOf(samples, func(m *sample) float64 { return m.plain }) >= plainBorder && p.styleOf(samples).Kind != figure.Photograph {
		return p.inkSurvey(nil, false)
	}
	if p.source.Stripes = register.FindStripes(middlesOf(samples)); p.source.Stripes != (register.Stripes{}) {
		if samples, err = p.sample(0, p.items.Len()); err != nil {
			return nil, err
		}
	}
	var best *survey
	for {
		s := p.newSurvey(samples)
		finest := s.canvas.Scout == 0 || s.canvas.Level(s.canvas.Scout-1).Len() > mostCells
		if finest || !s.aliased(s.canvas.Scout) {
			if s = s.seeded(); best == nil || s.mostMatch() && s.withinNoise() {
				best = s
			}
			if finest || s.mostMatch() && (!s.withinNoise() || s.typical().Score > 0.5 || medianOf(s.matched(), func(m *sample) float64 { return m.Score * math.Sqrt(m.Samples) }) > proof) {
				p.finer = register.NewFrame(best.canvas.Extent).Scout - best.canvas.Scout
				return best, nil
			}
		}
		p.finer++
		if samples, err = p.sample(0, p.items.Len()); err != nil {
			return nil, err
		}
	}
}

// newSurvey fits a canvas to the sample of median size.
func (p *planner) newSurvey(samples []*sample) *survey {
	bySize := slices.SortedStableFunc(slices.Values(samples), func(a, b *sample) int { return a.raw.Full.Len() - b.raw.Full.Len() })
	ink := p.source.Grounded || p.source.Ink != nil
	s := &survey{canvas: newCanvas(bySize[len(bySize)/2].geometry, ink), options: register.Options{Family: p.family}, richest: p.family, samples: samples}
	if ink {
		s.options.Model = register.Uniform
		return s
	}
	if c := &s.canvas; p.finer > 0 || c.Coarsest > c.Scout && s.aliased(c.Coarsest) {
		c.Scout -= p.finer
		c.Coarsest = c.Scout
	}
	s.measureNoise()
	s.see(s.sensorPattern(samples, s.canvas.Scout))
	return s
}

// styleOf looks at the samples as they came.
func (p *planner) styleOf(samples []*sample) figure.Style {
	var pictures []*raster.Image
	for _, m := range samples {
		if picture, _ := p.source.image(p.items, m.index); picture != nil { // it was read once already
			pictures = append(pictures, picture)
		}
	}
	return figure.Survey(pictures...)
}

// inkSurvey reads the items from now on as objects on a plain ground, or with a style as ink on paper, and congeals a sample of them.
func (p *planner) inkSurvey(style *figure.Style, varied bool) (*survey, error) {
	p.source.Grounded, p.source.Ink, p.source.Stripes, p.finer = style == nil, style, register.Stripes{}, 0
	samples, err := p.sample(0, p.items.Len())
	if err != nil {
		return nil, err
	}
	if len(samples) == 0 {
		return nil, fmt.Errorf("there is nothing to align: %s and all the other items are blank", p.items.Name(0))
	}
	s := p.newSurvey(samples)
	s.options.Varied = true // until they prove alike: a glyph that matches poorly is not searched for
	if s = s.seeded(); !varied && !s.differs() {
		s.options.Varied = false
	}
	return s, nil
}
