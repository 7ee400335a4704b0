package tiff

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/stack"
)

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

func (m *Metadata) arrangeShaped(p *parser) error {
	var s shape
	if json.Unmarshal([]byte(m.description), &s) != nil {
		return nil
	}
	first := m.pages[0].form
	y := s.rowAxis(first)
	if named := strings.IndexByte(s.Axes, 'Y'); y >= 0 && named >= 0 && named != y && len(s.Axes) == len(s.Shape) {
		return fmt.Errorf("an array with axes %s is not stored as pictures; save it with Y and X last", s.Axes)
	}
	if first.planar {
		y--
	}
	if y < 0 || first.planar && s.Shape[y] != first.samples || slices.ContainsFunc(m.pages, func(g *page) bool { return g.form != first }) {
		return nil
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
		if n := product(lengths...); n == 0 || n > len(m.pages) {
			m.lacks(strings.ReplaceAll(strings.Trim(fmt.Sprint(lengths), "[]"), " ", " x "))
		}
		return nil
	}
	g, err := stack.Arrange(lengths, m.nameShaped(s, y), stack.Override{})
	if err == nil {
		m.series, m.described = []series{{Grid: g}}, shaped
	}
	return err
}

// nameShaped names the first n axes. Those that are not T, Z or C take the roles that are left, in
// ImageJ's order, as tifffile's users mostly mean them. A short last one is channels rather than slices.
func (m *Metadata) nameShaped(s shape, n int) string {
	const mostChannels = 4
	names, free := []byte(strings.Repeat(string(stack.Unnamed), n)), "TZC"
	var unnamed []int
	for i := range names {
		if len(s.Axes) == len(s.Shape) && s.Shape[i] > 1 && strings.Contains(free, strings.ToUpper(s.Axes[i:i+1])) {
			names[i] = s.Axes[i] &^ ('a' - 'A')
			free = strings.Replace(free, string(names[i]), "", 1)
		} else if s.Shape[i] > 1 {
			unnamed = append(unnamed, i)
		}
	}
	for k, i := range unnamed {
		if free == "ZC" && k == len(unnamed)-1 && s.Shape[i] <= mostChannels {
			free = "C"
		}
		if free != "" {
			if names[i], free = free[0], free[1:]; names[i] != 'T' {
				m.Note = "though it does not name its axes; if that is wrong, give --axes"
			}
		}
	}
	return string(names)
}

// resizeShaped returns the description for pages of another size.
func (m *Metadata) resizeShaped(w, h int) (string, error) {
	var (
		s   shape
		all map[string]jsontext.Value
	)
	for _, into := range []any{&s, &all} {
		if err := json.Unmarshal([]byte(m.description), into); err != nil {
			return "", err
		}
	}
	y := s.rowAxis(m.pages[0].form)
	s.Shape[y], s.Shape[y+1] = h, w
	all["shape"], _ = json.Marshal(s.Shape) // numbers always encode
	delete(all, "truncated")
	text, err := json.Marshal(all, json.Deterministic(true))
	return string(text), err
}
