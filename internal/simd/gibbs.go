package simd

import "math"

//go:generate go run -C _asm ./gibbs

const (
	// GibbsTile points make a tile: a row of their weights, then a row for each coordinate.
	GibbsTile = 32
	// GibbsRange bounds the powers that [GibbsSum] takes; it clamps others.
	GibbsRange = 80
)

// gibbsConstants are the bounds, then a polynomial for 2^x on [-1/2, 1/2], highest power first.
var gibbsConstants = [8]float32{-GibbsRange, GibbsRange, 0.00132670189, 0.00967550765, 0.0555074291, 0.240221209, 0.693146949, 1.00000007}

// GibbsSum returns the sum of 2^(shift + weight - |point - b|²) over the points b of the tiles to visit.
func GibbsSum(tiles []float32, visit []int32, point []float32, shift float32) float32 {
	if len(visit) == 0 {
		return 0
	}
	if useAVX2 {
		return gibbsSumAVX2(&tiles[0], visit, point, shift, &gibbsConstants)
	}
	return gibbsSumGo(tiles, visit, point, shift)
}

func gibbsSumGo(tiles []float32, visit []int32, point []float32, shift float32) float32 {
	c, sum := &gibbsConstants, 0.0
	for _, t := range visit {
		rows := tiles[int(t)*GibbsTile*(len(point)+1):]
		powers := [GibbsTile]float32(rows)
		for d, x := range point {
			for k, y := range (*[GibbsTile]float32)(rows[(d+1)*GibbsTile:]) {
				powers[k] -= (x - y) * (x - y)
			}
		}
		for _, x := range &powers {
			if x += shift; x > -GibbsRange {
				biased := uint32(min(x, GibbsRange) + 127.5)
				x = min(x, GibbsRange) - float32(int32(biased)-127)
				sum += float64((((((c[2]*x+c[3])*x+c[4])*x+c[5])*x+c[6])*x + c[7]) * math.Float32frombits(biased<<23))
			}
		}
	}
	return float32(sum)
}
