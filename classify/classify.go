// Package classify labels images of ink from one or a few examples per class.
package classify
