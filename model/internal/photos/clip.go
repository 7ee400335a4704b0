package photos

import (
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
)

const (
	clipKeys     = 16 // frames in a model of clips, at most
	clipPictures = 64 // frames of a clip among which those are sought, at most
)

// synchronise chooses the pictures that show the moments of a vector's frames, and
// reports whether that changed anything.
func (s *source) synchronise(g *grid, vector []float32) bool {
	if g.Frames == 1 {
		return false
	}
	var keys, pictures []flow.Stack
	for _, picture := range s.Pictures {
		pictures = append(pictures, flow.Look(picture, s.Pose, g.W, g.H).Colour.Halve())
	}
	for f := range g.Frames {
		keys = append(keys, flow.Draw(g.Sheet(vector, f)).Slice(0, pictures[0].Len()).Halve())
	}
	before := s.Keys
	s.Keys = flow.Synchronise(keys, pictures)
	return !slices.Equal(before, s.Keys)
}

// playBack returns length evenly spaced frames, given key frames at times from 0 to 1.
// Between two keys things move; they do not fade.
func playBack(keys []flow.Stack, times []float32, length int) []flow.Stack {
	frames := make([]flow.Stack, length)
	var shift flow.Stack // from key k to the next
	for f, k := 0, 0; f < length; f++ {
		now := float32(f) / float32(length-1)
		for k+2 < len(keys) && times[k+1] < now {
			k, shift = k+1, flow.Stack{}
		}
		const nearEnough = 0.05
		switch t := (now - times[k]) / (times[k+1] - times[k]); {
		case t > 1-nearEnough:
			frames[f] = keys[k+1]
		case t > nearEnough:
			if shift.Data == nil {
				shift = flow.Pair(keys[k], keys[k+1])
			}
			frames[f] = flow.Between(keys[k], keys[k+1], shift, t, group.Identity(), group.Identity())
		default:
			frames[f] = keys[k]
		}
	}
	return frames
}
