package flow

import "github.com/congeal/congeal/internal/simd"

// A Shape is the layout of a vector that describes one item: a sheet for each of its
// frames and then, if there are several, each frame's time.
type Shape struct{ W, H, Channels, Frames int }

// Len returns the length of a vector.
func (s Shape) Len() int {
	if s.Frames > 1 {
		return s.sheets() + s.Frames
	}
	return s.sheets()
}

func (s Shape) sheets() int { return s.Frames * (2 + s.Channels) * s.W * s.H }

// Sheet returns frame f of a vector, sharing its storage.
func (s Shape) Sheet(vector []float32, f int) Stack {
	return Stack{s.W, s.H, vector}.Slice(f*(2+s.Channels), (f+1)*(2+s.Channels))
}

// Times returns the times of a vector, sharing its storage.
func (s Shape) Times(vector []float32) []float32 { return vector[s.sheets():s.Len()] }

// A Basis is a linear model of vectors.
type Basis struct {
	Shape
	// Rows holds the mean and then the modes, each as long as one deviation, so that
	// scores have a variance of about 1.
	Rows []float32
	// Object weighs the pixels of a drawing, from 0 for ground to 1. It is empty if all count.
	Object Stack
}

// Modes returns the number of modes.
func (b *Basis) Modes() int { return len(b.Rows)/b.Len() - 1 }

// Row returns the mean for 0, and otherwise mode k, counting from 1.
func (b *Basis) Row(k int) []float32 { return b.Rows[k*b.Len() : (k+1)*b.Len()] }

// Vector returns the mean plus the leading modes times the scores.
func (b *Basis) Vector(scores []float64) []float32 { return b.vector(nil, scores) }

func (b *Basis) vector(a *arena, scores []float64) []float32 {
	sum := a.floats(b.Len())
	copy(sum, b.Row(0))
	b.addModes(sum, scores)
	return sum
}

func (b *Basis) addModes(sum []float32, scores []float64) {
	for k, score := range scores {
		simd.AddScaled(sum, float32(score), b.Row(k+1))
	}
}

// Halve returns the same model on a grid half as fine.
func (b *Basis) Halve() *Basis {
	half := &Basis{Shape: Shape{(b.W + 1) / 2, (b.H + 1) / 2, b.Channels, b.Frames}}
	if b.Object.Data != nil {
		half.Object = b.Object.Halve()
	}
	for k := range b.Modes() + 1 {
		for f := range b.Frames {
			sheet := b.Sheet(b.Row(k), f).Halve()
			simd.Scale(sheet.Shift().Data, 0.5)
			half.Rows = append(half.Rows, sheet.Data...)
		}
		half.Rows = append(half.Rows, b.Times(b.Row(k))...)
	}
	return half
}
