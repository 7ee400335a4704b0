package raster

// A Pyramid is a grid and its halvings, which are made when first asked for. Level l has
// the extent Full.Level(l). It is not safe for concurrent use until those levels are made.
type Pyramid struct {
	Full  Extent // of level 0
	First int    // the finest level that is held
	Holed bool   // there may be NaN

	levels []*Grid
	built  int // grids beyond these are storage left by an earlier use
}

// NewPyramid returns the pyramid of g, which it keeps and does not change. holed says whether g may have NaN.
func NewPyramid(g *Grid, holed bool) *Pyramid {
	return &Pyramid{Full: g.Extent, Holed: holed, levels: []*Grid{g}, built: 1}
}

// Reset empties p, and returns its level first for the caller to fill. It reuses p's storage, which p must own.
func (p *Pyramid) Reset(full Extent, first int) *Grid {
	if p.levels == nil {
		p.levels = make([]*Grid, 1)
	}
	p.Full, p.First, p.Holed, p.built = full, first, false, 1
	p.levels[0] = ReuseGrid(p.levels[0], full.Level(first))
	return p.levels[0]
}

// Level returns level l, which must not be finer than p.First.
func (p *Pyramid) Level(l int) *Grid {
	for ; p.built <= l-p.First; p.built++ {
		if p.built == len(p.levels) {
			p.levels = append(p.levels, nil)
		}
		if finer := p.levels[p.built-1]; p.Holed {
			p.levels[p.built] = finer.HalveHoled(p.levels[p.built])
		} else {
			p.levels[p.built] = finer.Halve(p.levels[p.built])
		}
	}
	return p.levels[l-p.First]
}

// From returns a copy of p that has no level finer than l.
func (p *Pyramid) From(l int) *Pyramid {
	return &Pyramid{Full: p.Full, First: l, Holed: p.Holed, levels: []*Grid{p.Level(l).Clone()}, built: 1}
}
