// Package baseline holds what models are compared with: principal components of plain
// vectors, with no correspondence. On images that is eigenfaces.
package baseline

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/raster"
)

// Rebuild returns the unseen rows as the mean and the leading modes of the seen ones give them.
func Rebuild(seen, unseen [][]float64, modes int) [][]float64 {
	count, size := len(seen), len(seen[0])
	mean, centred := make([]float64, size), mat.NewDense(count, size, nil)
	for _, row := range seen {
		floats.AddScaled(mean, 1/float64(count), row)
	}
	for i, row := range seen {
		floats.SubTo(centred.RawRowView(i), row, mean)
	}
	var gram mat.SymDense
	var eigen mat.EigenSym
	var axes mat.Dense
	gram.SymOuterK(1, centred)
	eigen.Factorize(&gram, true)
	modes = min(modes, count-1)
	axes.Mul(eigen.RawQ().(*mat.Dense).Slice(0, count, count-modes, count).T(), centred)

	rebuilt := make([][]float64, len(unseen))
	for i, row := range unseen {
		rebuilt[i] = append(rebuilt[i], mean...)
		offset := floats.SubTo(make([]float64, size), row, mean)
		for k := range modes {
			axis := axes.RawRowView(k)
			floats.AddScaled(rebuilt[i], floats.Dot(axis, offset)/(floats.Dot(axis, axis)+1e-9), axis)
		}
	}
	return rebuilt
}

// Rows returns the grey values of each image.
func Rows(images ...*raster.Image) [][]float64 {
	rows := make([][]float64, len(images))
	for i, m := range images {
		for _, v := range m.Gray().Pix {
			rows[i] = append(rows[i], float64(v))
		}
	}
	return rows
}

// Error returns the mean squared difference between the entries of two tables.
func Error(a, b [][]float64) (mean float64) {
	for i, row := range a {
		distance := floats.Distance(row, b[i], 2)
		mean += distance * distance / float64(len(a)*len(row))
	}
	return mean
}
