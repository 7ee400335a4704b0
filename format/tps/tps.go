// Package tps reads and writes the landmark files of Rohlf's tps programs, which geomorph and MorphoJ open.
package tps

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format/internal/scan"
)

// A Specimen is one record of a file.
type Specimen struct {
	ID, Image string
	// Points holds the landmarks and then the points of any curves and outlines,
	// as stored: in a picture, pixels from the bottom left. A missing one is NaN.
	Points bag.Bag
	Scale  float64 // units per pixel, or zero if not given
}

// Decode returns the specimens of a TPS file.
func Decode(data []byte) ([]Specimen, error) {
	s := scan.New(data)
	var all []Specimen
	for s.More() {
		key := readKey(s)
		if key == "LM" || key == "LM3" {
			all = append(all, Specimen{Points: bag.Bag{Dim: len(key)}})
		}
		if len(all) == 0 {
			s.Fail("a specimen must start with LM= or LM3=")
			break
		}
		all[len(all)-1].readField(s, key)
	}
	if s.Err() != nil {
		return nil, s.Err()
	}
	if len(all) == 0 {
		return nil, errors.New("the file has no specimens")
	}
	markMissing(all)
	return all, nil
}

// readKey moves past "KEY=" and returns KEY.
func readKey(s *scan.Scanner) string {
	end := bytes.IndexAny(s.Rest(), "=\r\n")
	if end < 0 || s.Rest()[end] != '=' {
		s.Fail("%.30q is not KEY=value; is the count above it right?", s.SkipLine())
		return ""
	}
	key := string(s.Rest()[:end])
	s.Accept(key + "=")
	return strings.ToUpper(strings.TrimSpace(key))
}

func (sp *Specimen) readField(s *scan.Scanner, key string) {
	switch key {
	case "LM", "LM3", "POINTS":
		n := s.Count()
		for i := 0; i < n && s.Err() == nil; i++ {
			s.More()
			for range sp.Points.Dim {
				s.Expect("coordinate")
				sp.Points.Data = append(sp.Points.Data, s.Float())
			}
			if s.MoreOnLine() {
				s.Fail("a point has more than %d coordinates", sp.Points.Dim)
			}
			s.Within("point", i, n)
		}
	case "SCALE":
		if s.MoreOnLine() {
			sp.Scale = s.Float()
		}
		if sp.Scale < 0 || math.IsNaN(sp.Scale-sp.Scale) {
			s.Fail("the scale is %v", sp.Scale)
		}
	case "ID":
		sp.ID = string(bytes.TrimSpace(s.SkipLine()))
	case "IMAGE":
		sp.Image = string(bytes.TrimSpace(s.SkipLine()))
	case "RADII", "CHAIN":
		s.Fail("outlines as %s are not read; convert them to points with tpsUtil", key)
	}
	s.SkipLine()
}

// markMissing turns tpsDig's mark for a missing landmark, -1 in every coordinate,
// into NaN, unless other negative coordinates show that it may be a real place.
func markMissing(all []Specimen) {
	var marked [][]float64
	for _, sp := range all {
		for p := range slices.Chunk(sp.Points.Data, sp.Points.Dim) {
			if slices.Min(p) == -1 && slices.Max(p) == -1 {
				marked = append(marked, p)
			} else if slices.Min(p) < 0 {
				return
			}
		}
	}
	for _, p := range marked {
		for d := range p {
			p[d] = math.NaN()
		}
	}
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

// Encode writes one specimen; a file is any number of them in a row.
func Encode(w io.Writer, sp Specimen) error {
	key, ok := map[int]string{2: "LM", 3: "LM3"}[sp.Points.Dim]
	if !ok {
		return fmt.Errorf("TPS holds points in 2-D or 3-D, not %d-D", sp.Points.Dim)
	}
	out := fmt.Appendf(nil, "%s=%d\n", key, sp.Points.Len())
	for i := range sp.Points.Len() {
		out = scan.AppendRow(out, sp.Points.At(i))
	}
	out = bytes.ReplaceAll(out, []byte("NaN"), []byte("NA"))
	if sp.Image != "" {
		out = fmt.Appendf(out, "IMAGE=%s\n", oneLine.Replace(sp.Image))
	}
	out = fmt.Appendf(out, "ID=%s\n", oneLine.Replace(sp.ID))
	if sp.Scale != 0 {
		out = fmt.Appendf(out, "SCALE=%g\n", sp.Scale)
	}
	_, err := w.Write(out)
	return err
}
