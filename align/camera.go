package align

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

// fewestForCamera is how many items it takes to tell what they have in common from their scene.
const fewestForCamera = 5

// hasCamera reports whether the samples could be frames from one camera.
func (s *survey) hasCamera() bool {
	return s.options.Model == register.Local && len(s.samples) >= fewestForCamera && s.sameSize()
}

// see makes the survey look at its samples with a camera, which may be nil, taken out.
func (s *survey) see(camera *register.Camera) {
	s.camera = camera
	each(s.samples, func(m *sample) {
		if m.image = m.raw; camera != nil && m.raw.Full == extentOf(s.canvas.Item) {
			m.image = m.raw.From(camera.Level)
			camera.Clean(m.image)
			m.image.Standardise()
		}
	})
}

// imagesOf returns the samples' images, raw or as they are fitted.
func imagesOf(samples []*sample, raw bool) (images []*register.Image) {
	for _, m := range samples {
		if images = append(images, m.image); raw {
			images[len(images)-1] = m.raw
		}
	}
	return images
}

// sensorPattern returns what the samples' mean shows of a white pattern at a level, or nil if they have none.
func (s *survey) sensorPattern(samples []*sample, level int) *register.Camera {
	if s.pattern == 0 {
		return nil
	}
	return register.SensorPattern(imagesOf(samples, true), level, (s.pattern+s.noise/float32(len(samples)))*s.keptOfNoise(level)/s.keptOfNoise(s.canvas.Scout))
}

// pastTheCamera returns the survey, or a better one if something fixed to the camera has captured it. It leaves
// out all that might be fixed, and asks whether the rest then moves as one, and clearly otherwise.
func (s *survey) pastTheCamera() *survey {
	if !s.hasCamera() {
		return s
	}
	guess := register.GuessCamera(imagesOf(s.samples, false), s.canvas.Scout, s.grain(1))
	if guess == nil {
		return s
	}
	unfiltered := &register.Camera{Level: guess.Level, Pattern: guess.Pattern}
	// Bars keep their direction, so peaks that a close fit turns with the scene are the scene's.
	const turned, sharp = 0.02, 0.1 // radians; cells
	own := s.typical().Score > closeMatch && medianOf(s.motions(), group.Transform.Angle) > turned && s.uncertainty() < sharp*s.canvas.cell(s.canvas.Scout)
	if guess.Filter != nil && !own {
		if freed := s.freedOf(guess); freed != nil && !freed.agreesWith(unfiltered.With(s.camera)) {
			return freed
		}
	}
	if guess.Pattern != nil {
		return cmp.Or(s.freedOf(unfiltered), s)
	}
	return s
}

// freedOf returns the survey begun anew with a suspected camera taken out, or nil unless that proves to be one.
func (s *survey) freedOf(guess *register.Camera) *survey {
	const (
		clearGain, leastGain = 0.04, 2 // of the evidence; nats for each sample
		asOne                = 0.5     // local motion, over the motion that was found
	)
	kept := s.clone()
	kept.see(guess.With(s.camera))
	kept.options.Tumbling = false
	const unmoved = 0.05 // cells
	near := kept.clone()
	if near.descend(); near.mostMatch() && near.typical().Score > closeMatch && near.distanceFrom(kept) < unmoved*s.canvas.cell(s.canvas.Scout) {
		if guess.Filter == nil && near.movesEveryEdge() {
			return near
		}
		return nil // the rest clearly agrees with the poses as they are
	}
	freed := kept.seededOnce()
	if !freed.mostMatch() {
		return nil
	}
	freed.judge()
	kept.judge()
	// What holds still beside parts that do not move as one is the scene, and they are its subjects.
	subjects := guess.Hidden() > 0 && (!freed.withinNoise() || freed.localMotion() > asOne*freed.distanceFrom(kept))
	better := !subjects && freed.evidence() > (1+clearGain)*kept.evidence()+leastGain*float64(len(s.samples))
	// A majority may have outvoted it at this level, and would not at a finer one.
	outvoted := guess.Filter == nil && freed.withinNoise() && freed.evidence() > kept.evidence() && freed.movesEveryEdge()
	if better || outvoted {
		return freed
	}
	return nil
}

// movesEveryEdge reports whether the samples shift in all directions, and as one. An edge that holds still is then not the scene's.
func (s *survey) movesEveryEdge() bool {
	const least = 0.4 // pixels, as a deviation
	var xs, ys []float64
	for _, motion := range s.motions() {
		xs, ys = append(xs, motion.Shift[0]), append(ys, motion.Shift[1])
	}
	xx, xy, yy := stat.Variance(xs, nil), stat.Covariance(xs, ys, nil), stat.Variance(ys, nil)
	narrowest := math.Sqrt((xx+yy)/2-math.Hypot((xx-yy)/2, xy)) * s.canvas.Radius() / s.canvas.Pixel(0)
	// A turn or a zoom leaves its own centre still.
	rest := medianOf(s.matched(), func(m *sample) float64 { return s.canvas.Distance(m.Pose, s.canvas.Confine(group.Translation, m.Fit)) })
	return narrowest > max(least, rest, s.localMotion(), s.uncertainty())
}

// agreesWith reports whether the samples stay about where they are when seen through another
// camera. Peaks that leave them so are the scene's own, as a lattice's are.
func (s *survey) agreesWith(camera *register.Camera) bool {
	const near = 0.4 // cells
	other := s.clone()
	other.see(camera)
	other.descend()
	return other.mostMatch() && other.typical().Score > s.typical().Score && other.distanceFrom(s) < near*s.canvas.cell(s.canvas.Scout)
}

// distanceFrom returns how far a typical sample is from where another survey has it, in pixels.
func (s *survey) distanceFrom(other *survey) float64 {
	distances := make([]float64, len(s.samples))
	for k, m := range s.samples {
		distances[k] = s.canvas.Distance(m.Pose, other.samples[k].Pose)
	}
	return median(distances)
}

// sightings returns those of the samples that matched, against their mean at a level.
func (s *survey) sightings(level int) (sightings []register.Sighting) {
	scene := s.pool(level).Image()
	for _, m := range s.matched() {
		sightings = append(sightings, register.Sighting{Raw: m.raw, Tone: m.image.Tone, Fit: m.Fit, Scene: scene})
	}
	return sightings
}

// pool returns the mean of the samples that matched at a level.
func (s *survey) pool(level int) *register.Template {
	halves, ok := [2]register.Stack{register.NewStack(s.canvas.Frame, level), register.NewStack(s.canvas.Frame, level)}, s.matched()
	parallel.Each(2, func(half int) {
		for k := half; k < len(ok); k += 2 {
			im := *ok[k].image
			im.Gain, im.Offset = im.Gain/ok[k].Gain, im.Offset+ok[k].Offset/im.Gain // into the template's units
			halves[half].LaySharp(&im, ok[k].Pose)
		}
	})
	t, _ := register.Pool(halves[0], halves[1], s.options.Model)
	return t
}

// learnCamera returns the camera at the given level, or nil. It looks at small copies and at a small window first, so
// that an ordinary movie pays almost nothing. The camera and the poses are then fitted in turn, on the surveys' samples.
func (p *planner) learnCamera(surveys []*survey, level int, lattice bool) (*register.Camera, error) {
	const mostTurns, mostSurveys, resting = 8, 2, 0.03 // the last in cells
	s := surveys[0]
	if s.options.Varied || !s.hasCamera() {
		return nil, nil
	}
	if p.source.Mask == nil { // such as the empty part of a scan
		s.camera = s.camera.With(register.CommonHoles(imagesOf(s.samples, true), s.canvas.Scout))
	}
	surveys = slices.Clone(surveys[:min(len(surveys), mostSurveys)])
	sightings := func(level int) (all []register.Sighting) {
		for _, s := range surveys {
			all = append(all, s.sightings(level)...)
		}
		return all
	}
	coarse := sightings(s.canvas.Scout)
	if len(coarse) < fewestForCamera {
		return nil, nil
	}
	camera := s.camera.Finer(extentOf(s.canvas.Item), s.canvas.Scout).Learn(coarse, s.sensorPattern(s.samples, s.canvas.Scout), s.canvas.Scout, false)
	peaks := s.camera != nil && s.camera.Filter != nil || !s.options.Repeats && !lattice && register.HasPeaks(middlesOf(s.samples))
	if !s.drifts() && s.camera == nil && !peaks { // what stays is then the scene itself
		return nil, nil
	}
	if camera == nil && s.camera == nil && !peaks && s.pattern == 0 {
		return nil, nil
	}
	fine := make([]*survey, len(surveys))
	for k := range surveys {
		fine[k] = surveys[k].clone()
		err := parallel.For(p.ctx, len(fine[k].samples), func(j int) error {
			m := fine[k].samples[j]
			again, err := p.read(m.index, m.index+1, func(raster.Extent) int { return level })
			if again != nil {
				m.reading = again.reading
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	rough := surveys
	sensor := s.sensorPattern(fine[0].samples, level)
	surveys, camera = fine, s.camera.Finer(extentOf(s.canvas.Item), level).With(sensor)
	for _, s := range surveys {
		s.seeAlike(camera)
	}
	for turn, moved := 0, math.Inf(1); turn < mostTurns && moved > resting; turn++ {
		if camera = camera.Learn(sightings(level), sensor, s.canvas.Scout, peaks).With(sensor); camera == nil {
			break
		}
		moved = 0
		for _, s := range surveys {
			s.seeAlike(camera)
			moved = max(moved, s.refit(level))
		}
	}
	for k, s := range surveys {
		s.see(camera)
		s.judge()
		s.options.Typical = s.typical()
		s.congeal(false)
		*rough[k] = *s
	}
	return camera, nil
}

// drifts reports whether the samples move enough to part a scene from its camera.
func (s *survey) drifts() bool {
	const least = 0.5 // pixels
	return slices.ContainsFunc(s.matched(), func(m *sample) bool { return s.canvas.Distance(m.Pose, m.Home) > least })
}

// seeAlike is [survey.see], but keeps the samples' tones, which the gains of their fits go with.
func (s *survey) seeAlike(camera *register.Camera) {
	before := s.clone()
	s.see(camera)
	for k, m := range s.samples {
		m.image.Tone = before.samples[k].image.Tone
	}
}

// refit refines the poses of the samples that matched from the scout level down to another, and returns how far a typical one moved, in its cells.
func (s *survey) refit(level int) float64 {
	t, ok := s.pool(level), s.matched()
	moves := make([]float64, len(ok))
	parallel.Each(len(ok), func(k int) {
		m := ok[k]
		solver, before := register.NewSolver(t, m.image, s.options), m.Pose
		defer solver.Release()
		m.Fit = solver.Refine(m.Fit, s.canvas.Scout)
		moves[k] = s.canvas.Distance(before, m.Pose) / s.canvas.cell(level)
	})
	return median(moves)
}
