package main

import (
	"context"
	"image"

	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/format/picture"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/sample"
)

// modes shows the first modes of the threes, a row for each, from -2 to +2 deviations.
func modes(ctx context.Context) (image.Image, error) {
	const rows, columns, side = 3, 9, height / 3
	result, err := model.Fit(ctx, sample.Threes(), model.Options{})
	if err != nil {
		return nil, err
	}
	page := greyPage()
	for mode := range rows {
		for column := range columns {
			drawn, err := result.Model.Draw(result.Model.Along(mode, 4*float64(column)/(columns-1)-2))
			if err != nil {
				return nil, err
			}
			place(page, picture.Standard(drawn.Image), 3+column*side, 1+mode*side, side, 0)
		}
	}
	return coarsened(page), nil
}

// groups shows a column for each group of the mixed digits: its mean, and under a line its first members.
func groups(ctx context.Context) (image.Image, error) {
	const count, side = 10, width / 10
	const members, small = 8, side / 2
	digits, _ := sample.Digits()
	found, err := classify.Discover(ctx, digits, classify.DiscoverOptions{Groups: count}, nil)
	if err != nil {
		return nil, err
	}
	page := greyPage()
	for g, group := range found.Groups {
		place(page, picture.Standard(group.Mean.Image), g*side, 4, side, 0)
		for x := 6; x < side-6; x++ {
			page.Pix[(side+8)*width+g*side+x] = 128
		}
	}
	var shown [count]int
	for i, member := range found.Items {
		if g := member.Group; g >= 0 && shown[g] < members {
			place(page, picture.Standard(digits[i].Image), g*side+4+shown[g]%2*(small-4), side+14+shown[g]/2*small, small-4, 0)
			shown[g]++
		}
	}
	return coarsened(page), nil
}
