package tiff

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

func conventionOf(description string) convention {
	switch {
	case strings.HasPrefix(description, "ImageJ="), strings.HasPrefix(description, "SCIFIO="):
		return imageJ
	case strings.HasPrefix(description, "{") && strings.Contains(description, `"shape":`):
		return shaped
	case strings.HasSuffix(strings.TrimSpace(description), "OME>"):
		return ome
	}
	return plain
}

// arrange groups the pages into time points, as the description says if it fits them.
func (m *Metadata) arrange(p *parser) {
	switch conventionOf(m.description) {
	case imageJ:
		m.arrangeImageJ(p)
	case shaped:
		m.arrangeShaped(p)
	case ome:
		m.arrangeOME(p)
	}
	if m.frames != nil {
		return
	}
	if planes := p.find(tagMetaMorphPlanes).count; planes > 1 {
		m.unfold(p, int(planes))
	}
	m.frames = denseGrid(len(m.pages), 1, 1)
}

// An axis has n entries, step pages apart.
type axis struct{ n, step int }

// grid returns the frames of pages that lie along three axes. With a single time
// point the slices are the frames: that is how ImageJ labels any plain stack.
func grid(t, z, c axis) []frame {
	if t.n == 1 {
		t, z = z, t
	}
	frames, pages := make([]frame, t.n), make([]int, t.n*z.n*c.n)
	for i := range pages {
		pages[i] = i/(z.n*c.n)*t.step + i/c.n%z.n*z.step + i%c.n*c.step
	}
	for i := range frames {
		frames[i] = frame{pages: pages[i*z.n*c.n:][:z.n*c.n], slices: z.n}
	}
	return frames
}

// denseGrid is grid for pages in which channels run fastest and time slowest.
func denseGrid(t, z, c int) []frame { return grid(axis{t, z * c}, axis{z, c}, axis{c, 1}) }

// unfold makes a file with one directory into n pages whose pixels follow one another.
func (m *Metadata) unfold(p *parser, n int) {
	first := m.pages[0]
	if len(m.pages) > 1 || !first.contiguous() || n > maxPages || n*len(first.offsets) > maxHeaderBytes/8 {
		return
	}
	size := first.storedBytes()
	if !p.holds(first.offsets[0], uint64(n)*size) {
		return
	}
	whole := *first
	if !whole.tiled && !whole.planar {
		whole.blockH, whole.offsets, whole.counts = whole.h, whole.offsets[:1], []uint64{size}
	}
	whole.kept = first.keptWithout(tagColorProfile, tagImageJCounts, tagImageJMetadata)
	for i := 1; i < n; i++ {
		next := whole
		next.offsets = slices.Clone(whole.offsets)
		for k := range next.offsets {
			next.offsets[k] += uint64(i) * size
		}
		m.pages = append(m.pages, &next)
	}
}

// unfoldLeading is unfold for the forms whose one directory comes first. If it
// follows the pixels, the page was split from a stack and took the description along.
func (m *Metadata) unfoldLeading(p *parser, n int) {
	if p.at < m.pages[0].offsets[0] {
		m.unfold(p, n)
	}
}

// product multiplies the lengths of axes. It returns 0 if they cannot count pages.
func product(lengths ...int) int {
	n := 1
	for _, length := range lengths {
		if length < 1 || length > maxPages/n {
			return 0
		}
		n *= length
	}
	return n
}

func (m *Metadata) arrangeImageJ(p *parser) {
	length := func(key string) int {
		_, rest, _ := strings.Cut(m.description, "\n"+key+"=")
		line, _, _ := strings.Cut(rest, "\n")
		n, _ := strconv.Atoi(strings.TrimSpace(line))
		return max(n, 1)
	}
	t, z, c := length("frames"), length("slices"), length("channels")
	if c == m.pages[0].samples && product(t, z) == len(m.pages) {
		c = 1 // some writers count the samples of a pixel as channels
	}
	if t == 1 && z == 1 && c == 1 {
		t = max(length("images"), len(m.pages))
	}
	n := product(t, z, c)
	m.unfoldLeading(p, n)
	switch {
	case n == len(m.pages):
		m.frames, m.described = denseGrid(t, z, c), imageJ
	case len(m.pages) > 1 && (c > 1 || t > 1 && z > 1):
		// Reading the pages as time points would mix channels or slices.
		p.failf("the ImageJ header gives %d frames of %d slices and %d channels, but the TIFF has %d pages", t, z, c, len(m.pages))
	}
}

// A shape is the description that tifffile gives an array.
type shape struct {
	Shape []int  `json:"shape"`
	Axes  string `json:"axes,omitempty"`
}

// rowAxis returns which axis of the array runs down the page, or -1.
func (s shape) rowAxis(f form) int {
	for y := len(s.Shape) - 2; y >= 0; y-- {
		after := s.Shape[y+2:]
		if s.Shape[y] == f.h && s.Shape[y+1] == f.w && product(after...) == f.blockSamples() {
			return y
		}
	}
	return -1
}

// isTimePoint reports whether the first n axes are channels or slices, and not a stretch of time.
func (s shape) isTimePoint(n int) bool {
	if len(s.Axes) == len(s.Shape) {
		return strings.Trim(s.Axes[:n], "ZC") == ""
	}
	return s.Axes == "" && product(s.Shape[:n]...) <= 3
}

func (m *Metadata) arrangeShaped(p *parser) {
	var s shape
	if json.Unmarshal([]byte(m.description), &s) != nil {
		return
	}
	first := m.pages[0].form
	y := s.rowAxis(first)
	if named := strings.IndexByte(s.Axes, 'Y'); y >= 0 && named >= 0 && named != y && len(s.Axes) == len(s.Shape) {
		p.failf("an array with axes %s is not stored as pictures; save it with Y and X last", s.Axes)
		return
	}
	if first.planar {
		y--
	}
	if y < 0 || first.planar && s.Shape[y] != first.samples || slices.ContainsFunc(m.pages, func(g *page) bool { return g.form != first }) {
		return
	}
	if n := product(s.Shape[:y]...); n > 1 && n < len(m.pages) && len(m.pages)%n == 0 && s.isTimePoint(y) {
		// The file was written by appending one array for each time point.
		if s.Shape, y = slices.Insert(s.Shape, 0, len(m.pages)/n), y+1; s.Axes != "" {
			s.Axes = "T" + s.Axes
		}
		text, _ := json.Marshal(s) // numbers and a string always encode
		m.description = string(text)
	}
	lengths := s.Shape[:y]
	if m.unfoldLeading(p, product(lengths...)); product(lengths...) != len(m.pages) {
		return
	}
	// Axes that are not named T, Z or C take the roles that are left, in that order.
	const roles = "TZC"
	axes := [len(roles)]axis{{1, 0}, {1, 0}, {1, 0}}
	var unnamed []axis
	for i, n := range lengths {
		along, role := axis{n, product(lengths[i+1:]...)}, -1
		if len(s.Axes) == len(s.Shape) {
			role = strings.Index(roles, strings.ToUpper(s.Axes[i:i+1]))
		}
		if role >= 0 && axes[role].n == 1 {
			axes[role] = along
		} else if n > 1 {
			unnamed = append(unnamed, along)
		}
	}
	for role := range axes {
		// A last short axis is channels rather than slices.
		channels := roles[role] == 'Z' && len(unnamed) == 1 && unnamed[0].n <= 4 && axes[role+1].n == 1
		if len(unnamed) > 0 && axes[role].n == 1 && !channels {
			axes[role], unnamed = unnamed[0], unnamed[1:]
		}
	}
	if len(unnamed) > 0 {
		p.failf("an array of shape %v has more axes than time, Z and channel", s.Shape)
		return
	}
	m.frames, m.described = grid(axes[0], axes[1], axes[2]), shaped
}

// resizeShaped returns the description for pages of another size.
func (m *Metadata) resizeShaped(w, h int) (string, error) {
	var (
		s   shape
		all map[string]any
	)
	for _, into := range []any{&s, &all} {
		if err := json.Unmarshal([]byte(m.description), into); err != nil {
			return "", err
		}
	}
	y := s.rowAxis(m.pages[0].form)
	s.Shape[y], s.Shape[y+1] = h, w
	all["shape"] = s.Shape
	delete(all, "truncated")
	text, err := json.Marshal(all)
	return string(text), err
}
