// Package model finds what corresponds to what in a collection, with no landmarks
// and no reference, and learns a linear model of how the corresponding tuples vary.
//
// Every item becomes a bag of N tuples in which row j is the same place on all
// items, with its pose taken out (Jebara, "Images as Bags of Pixels", 2003).
package model

import "github.com/congeal/congeal/model/internal/core"

// A Model is a mean bag and its modes of variation, in the common frame. It comes from
// [Fit] or [Decode], and its methods are safe for concurrent use.
//
// Its Mean is N tuples of dimension D, its Modes are K orthonormal rows of N*D, and its Variances
// fall. Rank returns K, Along and Sample give scores for [Model.Draw], Tuples turns scores into
// a bag and Scores does the reverse. Kind, Pose, Mirror and Exact are as in its [Options].
type Model core.Model

// A Canvas describes the images that a model was learnt from and draws.
type Canvas = core.Canvas

// state returns the model as its method sees it.
func (m *Model) state() *core.Model { return (*core.Model)(m) }

func (m *Model) method() core.Method { return methods[m.Kind] }

// TakesMasks reports whether the model reads the alpha channel of an image, such as [Masked] adds, as its object.
func (m *Model) TakesMasks() bool { return m.method().TakesMasks(m.state()) }
