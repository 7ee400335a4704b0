package flow

import (
	"math"
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// Evidence is what some fits say about the prior. That of many items is the sum of each one's.
type Evidence []float64

// EvidenceLen is the length of an [Evidence].
const EvidenceLen = spectra * bands * terms

// For each spectrum and band, evidence has these sums over the modes. With h a mode's information,
// s its variance in the prior, and ρ the force that is left on it after the fit:
const (
	modeCount   = iota
	forcePower  // ρ²
	fromNoise   // h / (1 + s h)²
	fromSignal  // h² / (1 + s h)²
	noiseSpread // the square of fromNoise's term
	unbentPower // the square of the force that there would be with no warp
	information // h
	terms
)

func (e Evidence) of(spectrum, band int) []float64 { return e[(spectrum*bands+band)*terms:][:terms] }

// Learn returns the prior that best explains the evidence, which was gathered under p.
//
// If the true variance of a mode is t, and the noise κ times what p assumed, then E ρ² = (κ h + t h²) / (1 + s h)².
// Solving that for each band is a step of Fisher scoring on the marginal likelihood. It is rough where
// s is far too large, so the same estimate with s = 0, which strong bands can only inflate, bounds it. A band
// that does not stand clear of the noise gets no variance, so a stiff scene stays stiff.
func (p *Prior) Learn(e Evidence) *Prior {
	const (
		clearance  = 3   // standard errors
		strong     = 2   // times the noise
		shared     = 5   // times what seems to be motion in the finest band
		noiseDoubt = 0.2 // the share by which the noise in a band may differ from that measured
	)
	var power, unbentTop, expected float64
	for s := range spectra {
		unbentTop += e.of(s, noiseBand)[unbentPower]
		power, expected = power+e.of(s, noiseBand)[forcePower], expected+e.of(s, noiseBand)[fromNoise]
	}
	if !(power > 0 && expected > 0) {
		return p.Stiffened() // nothing was seen, so nothing is moved
	}
	noise := power / expected
	next, unshared := p.Stiffened(), max(unbentTop/power-1, 0)
	if next.Noise *= noise; p.Ragged {
		unshared = 0
	}
	for s := range spectra {
		// Motion has power in a run of bands, and somewhere far more than the noise. Noise that is not quite white has not.
		// Neighbours also share it, whereas sparse spots that flash seem to move each its own way, with as much power in the finest band.
		variances, start, motion := &next.Variance[s], 0, false
		for band := range bands {
			sums := e.of(s, band)
			if sums[fromSignal] == 0 && band != noiseBand { // no mode is in it, or none that the level showed
				continue
			}
			excess, unbent := sums[forcePower]-noise*sums[fromNoise], sums[unbentPower]/(noise*sums[information])-1
			chance := clearance * math.Sqrt(2/sums[modeCount])
			if band != noiseBand && excess > noise*(clearance*math.Sqrt(2*sums[noiseSpread])+noiseDoubt*sums[fromNoise]) && unbent > chance+noiseDoubt {
				variances[band] = min(excess/sums[fromSignal], unbent*noise*sums[modeCount]/sums[information])
				if p.Ceiling != nil {
					variances[band] = min(variances[band], p.Ceiling[s][band])
				}
				motion = motion || unbent > strong*(1+chance)+shared*unshared
				continue
			}
			for ; start <= band; start++ {
				if !motion {
					variances[start] = 0
				}
			}
			motion = false
		}
	}
	return next
}

// witness adds what the last solution says about the prior, and returns its expected error. The information varies over the frame,
// so each mode is taken to have, in equal shares, that of a few groups of knots from the poorest to the richest.
func (s *system) witness(e Evidence, prior *Prior, knotForces, rowForces []float32) (uncertainty float64) {
	const groups = 4
	s.analyse(s.force, knotForces, rowForces, s.visible)
	s.multiply(s.image, s.step, s.visible)
	simd.AddScaled(s.force, -1, s.image)
	unbent := s.image
	s.multiply(unbent, s.current, s.visible)
	simd.AddScaled(unbent, 1, s.force)
	for k, part := range s.parts {
		var levels [groups]float64
		sorted := s.scaled[:0]
		for all, i := s.diagonal(part), 0; i < len(all); i += len(all)/48 | 1 {
			sorted = append(sorted, all[i])
		}
		slices.Sort(sorted)
		scale := float64(s.information[k]) / (float64(simd.Sum(sorted)) + 1e-30)
		for i, v := range sorted {
			levels[i*groups/len(sorted)] += float64(v) * scale * groups
		}
		var passed, count [bands]float64
		for j, band := range part.band {
			if band == unused || part.passed == nil && j >= s.visible {
				continue
			}
			force, share := float64(s.force[part.first+j]), 1.0
			if i := part.first + j; s.stiffness[i] > 0 { // the same at the answer, and far less sensitive to missing it
				force = float64(s.stiffness[i] * s.current[i])
			}
			if part.passed != nil {
				share = float64(part.passed[j] * part.passed[j])
			}
			e.of(k, band)[forcePower] += force * force
			e.of(k, band)[unbentPower] += float64(unbent[part.first+j] * unbent[part.first+j])
			passed[band], count[band] = passed[band]+share, count[band]+1
		}
		for band, n := range count {
			var noise, signal, doubt float64
			for g := 0; g < groups && n > 0; g++ {
				h := levels[g] * passed[band] / n
				damping := 1 / (1 + prior.Variance[k][band]*h)
				doubt += prior.Variance[k][band] * damping / groups
				noise, signal = noise+h*damping*damping/groups, signal+h*h*damping*damping/groups
			}
			if part.passed == nil {
				uncertainty += n * doubt / float64(s.rows)
			} else {
				uncertainty += passed[band] * doubt / float64(s.knots)
			}
			sums := e.of(k, band)
			h := float64(s.information[k]) * passed[band] / max(n, 1)
			sums[modeCount] += n
			sums[information] += n * h
			sums[fromNoise] += n * noise
			sums[fromSignal] += n * signal
			sums[noiseSpread] += n * noise * noise
		}
	}
	return math.Sqrt(uncertainty)
}
