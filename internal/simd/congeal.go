package simd

import "math"

//go:generate go run -C _asm ./congeal

// A Tone maps a sample v to (v - Offset) Gain.
type Tone struct{ Gain, Offset float32 }

// WarpLinear fills dst, a plane whose width w is a multiple of 8, with the toned
// bilinear values of src, a plane stride wide, at (m0 x + m1 y + m2, m3 x + m4 y + m5).
// Places outside src get fill.
func WarpLinear(dst []float32, w int, src []float32, stride int, m [6]float64, tone Tone, fill float32) {
	rows := len(src) / stride
	if !useAVX2 || w%8 != 0 || min(stride, rows) < 2 {
		warpLinearGo(dst, w, src, stride, m, tone, fill)
		return
	}
	var constants [14][8]float32
	for k, v := range [...]float32{2: float32(8 * m[0]), float32(8 * m[3]), float32(m[1]), float32(m[4]),
		float32(stride - 1), float32(rows - 1), float32(stride - 2), float32(rows - 2),
		tone.Gain, tone.Offset, fill, math.Float32frombits(uint32(stride))} {
		constants[k] = [8]float32{v, v, v, v, v, v, v, v}
	}
	// The kernel steps down by adding, so it starts afresh before rounding errors pile up.
	const band = 32
	for y, h := 0, len(dst)/w; y < h; y += band {
		for x := range 8 {
			constants[0][x] = float32(m[0]*float64(x) + m[1]*float64(y) + m[2])
			constants[1][x] = float32(m[3]*float64(x) + m[4]*float64(y) + m[5])
		}
		warpAVX2(&dst[y*w], &src[0], w, min(band, h-y), stride, &constants)
	}
}

func warpLinearGo(dst []float32, w int, src []float32, stride int, m [6]float64, tone Tone, fill float32) {
	rows := len(src) / stride
	lastX, lastY := float64(stride-1), float64(rows-1)
	for row := range len(dst) / w {
		x, y := m[1]*float64(row)+m[2], m[4]*float64(row)+m[5]
		for i := row * w; i < (row+1)*w; i, x, y = i+1, x+m[0], y+m[3] {
			if !(x >= 0 && x <= lastX && y >= 0 && y <= lastY) || stride < 2 || rows < 2 {
				dst[i] = fill
				continue
			}
			left, top := min(int(x), stride-2), min(int(y), rows-2)
			fx, fy := float32(x-float64(left)), float32(y-float64(top))
			a, b := src[top*stride+left:][:2], src[(top+1)*stride+left:][:2]
			upper, lower := a[0]+fx*(a[1]-a[0]), b[0]+fx*(b[1]-b[0])
			dst[i] = (upper + fy*(lower-upper) - tone.Offset) * tone.Gain
		}
	}
}

// A Tile holds weighted sums over a square of pixels: of 1 (N), of a template T with
// slopes X and Y, of an item J, and of their products.
type Tile struct {
	N, T, J, TT, TJ, JJ, X, Y  float32
	XT, YT, XJ, YJ, XX, XY, YY float32
	_                          float32
}

// SumTiles fills tiles, in reading order, from planes of width w. The side is 4 or a
// multiple of 8; it and 8 divide w, and it divides the height. NaN in item has no weight.
func SumTiles(tiles []Tile, item, template, dx, dy, weight []float32, w, side int) {
	n := len(tiles) * side * side
	item, template, dx, dy, weight = item[:n], template[:n], dx[:n], dy[:n], weight[:n]
	if !useAVX2 {
		sumTilesGo(tiles, item, template, dx, dy, weight, w, side)
		return
	}
	for i := 0; i < n; i += w * side {
		tilesAVX2(&tiles[i/(side*side)].N, &item[i], &template[i], &dx[i], &dy[i], nil, &weight[i], w, side, max(side, 8))
	}
}

func sumTilesGo(tiles []Tile, item, template, dx, dy, weight []float32, w, side int) {
	for k := range tiles {
		var s Tile
		corner := k/(w/side)*side*w + k%(w/side)*side
		for start := corner; start < corner+side*w; start += w {
			for i := start; i < start+side; i++ {
				u, j, t, x, y := weight[i], item[i], template[i], dx[i], dy[i]
				if j != j {
					continue
				}
				ut, uj, ux, uy := u*t, u*j, u*x, u*y
				s.N, s.T, s.J, s.X, s.Y = s.N+u, s.T+ut, s.J+uj, s.X+ux, s.Y+uy
				s.TT, s.TJ, s.JJ = s.TT+ut*t, s.TJ+ut*j, s.JJ+uj*j
				s.XT, s.YT, s.XJ, s.YJ = s.XT+ux*t, s.YT+uy*t, s.XJ+ux*j, s.YJ+uy*j
				s.XX, s.XY, s.YY = s.XX+ux*x, s.XY+ux*y, s.YY+uy*y
			}
		}
		tiles[k] = s
	}
}

// A DepthTile holds the sums that a [Tile] of a volume needs besides: those with the slope Z.
type DepthTile struct {
	Z, ZT, ZJ, XZ, YZ, ZZ float32
	_                     [2]float32
}

// SumDepthTiles is [SumTiles] for the slope along z. The slices follow each other as rows do.
func SumDepthTiles(tiles []DepthTile, item, template, dx, dy, dz, weight []float32, w, side int) {
	n := len(tiles) * side * side
	item, template, dx, dy, dz, weight = item[:n], template[:n], dx[:n], dy[:n], dz[:n], weight[:n]
	if !useAVX2 {
		sumDepthTilesGo(tiles, item, template, dx, dy, dz, weight, w, side)
		return
	}
	for i := 0; i < n; i += w * side {
		depthTilesAVX2(&tiles[i/(side*side)].Z, &item[i], &template[i], &dx[i], &dy[i], &dz[i], &weight[i], w, side, max(side, 8))
	}
}

func sumDepthTilesGo(tiles []DepthTile, item, template, dx, dy, dz, weight []float32, w, side int) {
	clear(tiles)
	for i, j := range item {
		if s, uz := &tiles[i/(w*side)*(w/side)+i%w/side], weight[i]*dz[i]; j == j {
			s.Z, s.ZT, s.ZJ = s.Z+uz, s.ZT+uz*template[i], s.ZJ+uz*j
			s.XZ, s.YZ, s.ZZ = s.XZ+uz*dx[i], s.YZ+uz*dy[i], s.ZZ+uz*dz[i]
		}
	}
}

// Ratio fills a few dozen rows of width w with (a0 x + a1 y + a2) / (b0 x + b1 y + b2): one coordinate of a projective map.
func Ratio(dst []float32, w int, a, b [3]float64) {
	if !useAVX2 || w%8 != 0 {
		ratioGo(dst, w, a, b)
		return
	}
	var constants [6][8]float32
	for k, c := range [2][3]float64{a, b} {
		for x := range 8 {
			constants[k][x], constants[2+k][x], constants[4+k][x] = float32(c[0]*float64(x)+c[2]), float32(8*c[0]), float32(c[1])
		}
	}
	ratioAVX2(&dst[0], w, len(dst)/w, &constants)
}

func ratioGo(dst []float32, w int, a, b [3]float64) {
	for i := range dst {
		x, y := float64(i%w), float64(i/w)
		dst[i] = float32((a[0]*x + a[1]*y + a[2]) / (b[0]*x + b[1]*y + b[2]))
	}
}

// Retone applies a tone in place.
func Retone(values []float32, tone Tone) {
	done := 0
	if useAVX2 && len(values) >= 8 {
		done = len(values) &^ 7
		retoneAVX2(&values[0], done, tone.Gain, tone.Offset)
	}
	for i, v := range values[done:] {
		values[done+i] = (v - tone.Offset) * tone.Gain
	}
}

// Accumulate adds the toned rows of item, times a weight for each column, to sum, and the
// weights to cover. NaN adds to neither. The number of columns is a multiple of 8.
func Accumulate(sum, cover, item, weight []float32, tone Tone) {
	sum, cover = sum[:len(item)], cover[:len(item)]
	if !useAVX2 || len(weight)%8 != 0 {
		accumulateGo(sum, cover, item, weight, tone)
		return
	}
	accumulateAVX2(&sum[0], &cover[0], &item[0], &weight[0], len(weight), len(item)/len(weight), tone.Gain, tone.Offset)
}

func accumulateGo(sum, cover, item, weight []float32, tone Tone) {
	for start := 0; start < len(item); start += len(weight) {
		for x, u := range weight {
			if v := (item[start+x] - tone.Offset) * tone.Gain; v == v {
				sum[start+x] += u * v
				cover[start+x] += u
			}
		}
	}
}
