// Package nrrd reads segmented volumes from NRRD files, Slicer's .seg.nrrd included.
package nrrd

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/internal/voxels"
	"github.com/congeal/congeal/mesh"
)

// A header holds the fields in lower case, by their names without spaces.
type header map[string]string

// Decode returns the object in a file that holds its own voxels, placed in LPS axes.
// The layers of overlapping segments are joined.
func Decode(data []byte) (mesh.Mask, error) {
	s := scan.New(data)
	if !bytes.HasPrefix(s.Line(), []byte("NRRD")) {
		return mesh.Mask{}, errors.New("not a NRRD file")
	}
	h := header{}
	for line := s.Line(); len(line) > 0; line = s.Line() {
		if key, value, ok := strings.Cut(strings.ToLower(string(line)), ": "); ok {
			h[strings.ReplaceAll(key, " ", "")] = strings.TrimSpace(value)
		}
	}
	layout, err := h.layout()
	if err != nil {
		return mesh.Mask{}, err
	}
	r, err := h.unpack(s, &layout)
	if err != nil {
		return mesh.Mask{}, err
	}
	return layout.Read(r)
}

// numbers returns the numbers in a field, without the "none" or "nan" of an axis that is not in space.
func (h header) numbers(key string) (values []float64) {
	for word := range strings.FieldsFuncSeq(h[key], func(r rune) bool { return strings.ContainsRune("(), \t", r) }) {
		if v, err := strconv.ParseFloat(word, 64); err == nil && !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	return values
}

func (h header) layout() (voxels.Layout, error) {
	l := voxels.Layout{Layers: 1, Type: scan.TypeNamed(h["type"]), Encoding: scan.LittleEndian}
	if h["endian"] == "big" {
		l.Encoding = scan.BigEndian
	}
	var sizes []int
	for _, n := range h.numbers("sizes") {
		sizes = append(sizes, int(max(0, min(n, 1<<40))))
	}
	if len(sizes) == 4 && (sizes[0] == 1 || strings.HasPrefix(h["kinds"], "list")) {
		l.Layers, sizes = sizes[0], sizes[1:]
	} else if len(sizes) == 4 && sizes[3] == 1 {
		sizes = sizes[:3]
	}
	switch {
	case h["datafile"] != "" || slices.ContainsFunc(append(h.numbers("byteskip"), h.numbers("lineskip")...), func(n float64) bool { return n != 0 }):
		return l, errors.New("the voxels do not follow the header; save the volume as one .nrrd file")
	case l.Type == 0:
		return l, fmt.Errorf("the type %.30q holds no labels", h["type"])
	case len(sizes) != 3:
		return l, fmt.Errorf("the sizes %.40q are not those of one volume", h["sizes"])
	}
	l.Size = [3]int(sizes)
	return l, h.place(&l.Mask)
}

func (h header) place(m *mesh.Mask) error {
	directions, spacings, origin := h.numbers("spacedirections"), h.numbers("spacings"), h.numbers("spaceorigin")
	for key, want := range map[string]int{"spacedirections": 9, "spaceorigin": 3} {
		if h[key] != "" && len(h.numbers(key)) != want {
			return errors.New("the space directions and origin must be vectors of three numbers")
		}
	}
	copy(m.Origin[:], origin)
	for axis := range m.Steps {
		m.Steps[axis][axis] = 1
		if directions != nil {
			m.Steps[axis] = [3]float64(directions[3*axis:])
		} else if len(spacings) >= 3 {
			m.Steps[axis][axis] = spacings[axis]
		}
	}
	flipped := map[string]int{"ras": 2, "right-anterior-superior": 2, "las": 1, "left-anterior-superior": 1}[h["space"]]
	for d := 2 - flipped; d < 2; d++ {
		m.Origin[d] *= -1
		for axis := range m.Steps {
			m.Steps[axis][d] *= -1
		}
	}
	return nil
}

// unpack returns the voxels as binary numbers, changing the layout to suit.
func (h header) unpack(s *scan.Scanner, l *voxels.Layout) (io.Reader, error) {
	r := bytes.NewReader(s.Rest())
	switch h["encoding"] {
	case "raw":
		return r, nil
	case "gzip", "gz":
		return gzip.NewReader(r)
	case "bzip2", "bz2":
		return bzip2.NewReader(r), nil
	case "ascii", "text", "txt":
		var raw []byte
		for s.More() {
			raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(float32(s.Float())))
		}
		l.Type, l.Encoding = scan.Float32, scan.LittleEndian
		return bytes.NewReader(raw), s.Err()
	}
	return nil, fmt.Errorf("the encoding %.20q is not raw, gzip, bzip2 or text", h["encoding"])
}
