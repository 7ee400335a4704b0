package tiff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/stack"
)

// A convention is a way for a file's description to give its pages axes.
type convention int

const (
	plain convention = iota
	imageJ
	ome
	shaped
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

// A series is the pages of one stage position, or of the whole file.
type series struct {
	stack.Grid
	pixels *omePixels // what OME says of it, if anything
}

// arrange finds the series: as the user says, or else the description, or else the microscope's own tags.
func (m *Metadata) arrange(p *parser, o Options) {
	var err error
	switch conventionOf(m.description) {
	case imageJ:
		err = m.arrangeImageJ(p)
	case shaped:
		err = m.arrangeShaped(p)
	case ome:
		err = m.arrangeOME(o.Path)
	}
	if m.series == nil && len(m.pages) > 1 && p.err == nil {
		if own := m.arrangeAsAcquired(p, o.Path); own != nil || m.series != nil {
			err = own
		}
	}
	if m.series == nil {
		if planes := p.fieldOf(m.pages[0], tagMetaMorphPlanes).count; planes > 1 {
			m.unfold(p, int(planes))
		}
		m.series = []series{{Grid: stack.Dense(len(m.pages), 1, 1)}}
	}
	m.calibrate()
	if o.Axes.Given() && len(m.pages) > 1 { // or else they may be those of a sequence of files
		err = m.override(o.Axes)
	}
	if p.check(err); p.err == nil && len(m.series) == 1 && m.described == plain && (m.series[0].pixels != nil || m.series[0].T != len(m.pages)) {
		*m = *m.only(m.series[0])
	}
	m.group(false)
}

// override gives each series the user's axes, over its pages in the order of the file.
func (m *Metadata) override(o stack.Override) error {
	if _, plane := o.Cut(); plane != "YX" && (m.pages[0].samples == 1 || plane != "YXC" && plane != "YXS") {
		return errors.New("the pages of a TIFF are pictures, so --axes must end in YX")
	}
	for i, s := range m.series {
		var pages []int
		for t := range s.T {
			pages = append(pages, s.Planes(t)...)
		}
		lengths := s.Stored()
		if slices.Sort(pages); len(m.series) == 1 && len(pages) != len(m.pages) { // the file's own account leaves some out
			pages, lengths = nil, []int{len(m.pages)}
		}
		g, err := stack.Arrange(lengths, "", o)
		if err != nil {
			return err
		}
		m.series[i].Grid = g.Over(pages)
	}
	m.described, m.Note, m.MaybeTime = plain, "", false
	return nil
}

// group makes the frames. Unless whole is set, the slices of a series that has no time are frames:
// that is how ImageJ labels any plain stack, and it suits serial sections.
func (m *Metadata) group(whole bool) {
	m.frames, m.whole = nil, whole
	for _, s := range m.series {
		g := m.grouped(s)
		for t := range g.T {
			m.frames = append(m.frames, frame{pages: g.Planes(t), slices: g.Z})
		}
	}
}

func (m *Metadata) grouped(s series) stack.Grid {
	if m.whole {
		return s.Grid
	}
	return s.Sliced()
}

// only returns the metadata of a file that holds nothing but the series, in ImageJ's order, and says so.
func (m *Metadata) only(s series) *Metadata {
	own := *m
	own.pages, own.series = nil, []series{{stack.Dense(s.T, s.Z, s.C), s.pixels}}
	for t := range s.T {
		for _, i := range s.Planes(t) {
			own.pages = append(own.pages, m.pages[i])
		}
	}
	first := *own.pages[0]
	first.kept = first.keptWithout(tagImageJCounts, tagImageJMetadata) // their labels follow the old order
	own.pages[0] = &first
	forImageJ := describeImageJ(s.T, s.Z, s.C, cmp.Or(m.imageJText(), spacingLines(m.toWorld)))
	own.described, own.description, own.second = imageJ, forImageJ, ""
	if s.pixels != nil {
		if own.described, own.description = ome, s.describe(first.samples); m.second != "" {
			own.second = forImageJ
		}
	}
	own.calibrate()
	own.group(m.whole)
	return &own
}

// lacks notes that the file has fewer planes than its description claims.
func (m *Metadata) lacks(claimed string) {
	m.Note = fmt.Sprintf("though its header claims %s planes and it holds %d", claimed, len(m.pages))
}

// unfold makes a file with one directory into n pages whose pixels follow one another.
func (m *Metadata) unfold(p *parser, n int) {
	first := m.pages[0]
	if len(m.pages) > 1 || !first.contiguous() {
		return
	}
	if n == 0 || n > maxPages || n*len(first.offsets) > maxHeaderBytes/8 {
		p.failf("the TIFF is damaged, or its header claims more planes than the limit of %d", maxPages)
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
	if m.pages[0].directory < m.pages[0].offsets[0] {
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
