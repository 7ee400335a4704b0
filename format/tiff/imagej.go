package tiff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

// imageJText returns the description that ImageJ reads, or "".
func (m *Metadata) imageJText() string {
	if conventionOf(m.description) == imageJ {
		return m.description
	}
	return m.second
}

// setting returns the value in a line key=value of a text, or "". The key may have a prefix that ends in a point.
func setting(text, key string) string {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		name, value, _ := strings.Cut(line, "=")
		if prefix, ok := strings.CutSuffix(strings.TrimSpace(name), key); ok && (prefix == "" || strings.HasSuffix(prefix, ".")) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// count returns a setting that counts something, or 1.
func count(text, key string) int {
	n, _ := strconv.Atoi(setting(text, key))
	return max(n, 1)
}

// imageJGrid returns the axes that an ImageJ description gives, and how many planes that makes: 0 if too many.
func (m *Metadata) imageJGrid() (stack.Grid, int) {
	text := m.imageJText()
	t, z, c := count(text, "frames"), count(text, "slices"), count(text, "channels")
	if c == m.pages[0].samples && product(t, z) == len(m.pages) {
		c = 1 // some writers count the samples of a pixel as channels
	}
	if t == 1 && z == 1 && c == 1 {
		t = max(count(text, "images"), len(m.pages))
	}
	order := []byte(strings.TrimPrefix(strings.ToUpper(setting(text, "order")), "XY")) // fastest first
	if string(slices.Sorted(slices.Values(order))) != "CTZ" {
		order = []byte("CZT")
	}
	slices.Reverse(order)
	length := map[byte]int{'T': t, 'Z': z, 'C': c}
	g, _ := stack.Arrange([]int{length[order[0]], length[order[1]], length[order[2]]}, string(order), stack.Override{}) // all are named
	return g, product(t, z, c)
}

func (m *Metadata) arrangeImageJ(p *parser) error {
	g, n := m.imageJGrid()
	m.unfoldLeading(p, n)
	switch {
	case n == len(m.pages):
		m.series, m.described = []series{{Grid: g}}, imageJ
		// ImageJ calls the pages of any plain stack slices. A depth, or the mark of a hyperstack, shows that they are.
		m.MaybeTime = setting(m.description, "spacing") == "" && setting(m.description, "hyperstack") != "true"
	case len(m.pages) > 1 && (g.C > 1 || g.T > 1 && g.Z > 1):
		// Reading the pages as time points would mix channels or slices.
		return fmt.Errorf("the ImageJ header gives %d frames of %d slices and %d channels, but the TIFF has %d pages; say what they are with --axes and --sizes",
			g.T, g.Z, g.C, len(m.pages))
	case n == 0 || n > len(m.pages):
		m.lacks(fmt.Sprintf("%.0f", float64(g.T)*float64(g.Z)*float64(g.C)))
	}
	return nil
}

// describeImageJ returns the description of a hyperstack in ImageJ's own order, with the other lines of an earlier one.
func describeImageJ(t, z, c int, earlier string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "ImageJ=1.11a\nimages=%d\nchannels=%d\nslices=%d\nframes=%d\nhyperstack=true\n", t*z*c, c, z, t)
	if setting(earlier, "mode") == "" {
		text.WriteString("mode=grayscale\n")
	}
	for line := range strings.Lines(earlier) {
		if key, _, ok := strings.Cut(line, "="); ok && !slices.Contains([]string{"ImageJ", "SCIFIO", "images", "channels", "slices", "frames", "hyperstack", "order"}, key) {
			text.WriteString(strings.TrimSpace(line) + "\n")
		}
	}
	return text.String()
}

const micron = 1e-3 // millimetres

func spacingOf(toWorld group.Transform) [3]float64 {
	return (&raster.Image{ToWorld: toWorld}).Extent().Spacing
}

// spacingLines returns ImageJ's lines for the depth of voxels so placed, or "" if they are not.
func spacingLines(toWorld group.Transform) string {
	if toWorld.Det() == 0 {
		return ""
	}
	return fmt.Sprintf("unit=um\nspacing=%.7g\n", spacingOf(toWorld)[2]/micron)
}

// resolutionFields returns the tags that go with [spacingLines]: pixels per micron.
func (d dialect) resolutionFields(toWorld group.Transform) []field {
	fields := []field{d.newField(tagResolutionUnit, kindShort, 1)}
	for axis, tag := range []uint16{tagXResolution, tagYResolution} {
		density := micron / spacingOf(toWorld)[axis]
		denominator := math.Floor(1e9 / max(1, density))
		f := d.newField(tag, kindLong, int(math.Round(density*denominator)), int(denominator))
		f.kind, f.count = kindRational, 1
		fields = append(fields, f)
	}
	return fields
}

// keptNumber returns the first value of a kept tag, which may be a fraction, or 0.
func (m *Metadata) keptNumber(tag uint16) float64 {
	for _, f := range m.pages[0].kept {
		if f.tag == tag && f.kind == kindRational {
			return float64(m.number(f.value[:4])) / float64(m.number(f.value[4:8]))
		} else if f.tag == tag {
			return float64(m.number(f.value[:kindSizes[f.kind]]))
		}
	}
	return 0
}

// calibrate finds the size of a voxel, as OME gives it or else as ImageJ would. Resolution
// tags alone do not count, since most programs write a printer's 72 dots per inch there.
func (m *Metadata) calibrate() {
	if pixels := m.series[0].pixels; pixels != nil && pixels.placement().Det() != 0 {
		m.toWorld = pixels.placement()
		return
	}
	text := m.imageJText()
	depth, err := strconv.ParseFloat(setting(text, "spacing"), 64)
	if err != nil {
		if depth = 1; setting(text, "unit") == "" {
			return
		}
	}
	unit := func(key string) float64 {
		millimetres, _ := stack.Millimetres(cmp.Or(setting(text, key), setting(text, "unit")))
		return millimetres
	}
	x, y := unit("unit"), unit("yunit")
	if m.keptNumber(tagResolutionUnit) == centimetres {
		x, y = 10, 10
	}
	m.toWorld = stack.Spaced(x/cmp.Or(m.keptNumber(tagXResolution), 1), y/cmp.Or(m.keptNumber(tagYResolution), 1), math.Abs(depth)*unit("zunit"))
}
