// Package nrrd reads and writes NRRD files, Slicer's .seg.nrrd included, with voxels placed in LPS axes.
package nrrd

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/congeal/congeal/format/internal/scan"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
)

// A File is the array in a .nrrd file, with the header that [Write] can copy from.
type File struct {
	stack.Array
	fields map[string]string // in lower case, by their names without spaces
	pairs  [][2]string       // keys and values, as written
}

var types = map[scan.Type]npy.Type{
	scan.Int8: "i1", scan.Uint8: "u1", scan.Int16: "i2", scan.Uint16: "u2", scan.Int32: "i4", scan.Uint32: "u4",
	scan.Int64: "i8", scan.Uint64: "u8", scan.Float32: "f4", scan.Float64: "f8",
}

// Open reads the header of a file that holds its own voxels.
func Open(file *io.SectionReader) (*File, error) {
	f := &File{fields: map[string]string{}}
	start, err := f.readHeader(file)
	if err != nil {
		return nil, err
	}
	f.Type, f.BigEndian = types[scan.TypeNamed(f.fields["type"])], f.fields["endian"] == "big"
	for _, n := range f.numbers("sizes") {
		f.Shape = slices.Insert(f.Shape, 0, int(max(0, min(n, 1<<40))))
	}
	switch {
	case f.fields["datafile"] != "" || slices.ContainsFunc(append(f.numbers("byteskip"), f.numbers("lineskip")...), func(n float64) bool { return n != 0 }):
		return nil, errors.New("the voxels do not follow the header; save the volume as one .nrrd file")
	case f.Type == "":
		return nil, fmt.Errorf("the type %.30q is not a number", f.fields["type"])
	case len(f.Shape) < 2 || len(f.Shape) > 16:
		return nil, fmt.Errorf("the sizes %.40q are not those of an image", f.fields["sizes"])
	}
	f.Labels = f.value("Segment0_ID")+f.value("Segment0_Name") != ""
	if err := f.place(f.nameAxes()); err != nil {
		return nil, err
	}
	return f, f.attach(file, start)
}

// readHeader returns the offset of the voxels.
func (f *File) readHeader(file *io.SectionReader) (start int64, err error) {
	for r := bufio.NewReader(io.NewSectionReader(file, 0, limit.Header)); ; {
		line, err := r.ReadString('\n')
		if start == 0 && !strings.HasPrefix(line, "NRRD") {
			return 0, errors.New("not a NRRD file")
		}
		if err != nil && f.fields["datafile"] == "" {
			return 0, fmt.Errorf("the header is cut off, or past the limit of %d MiB", limit.Header>>20)
		}
		start += int64(len(line))
		if line = strings.TrimRight(line, "\r\n"); line == "" {
			return start, nil
		}
		if key, value, ok := strings.Cut(line, ":="); ok && !strings.Contains(key, ": ") && !strings.HasPrefix(key, "#") {
			f.pairs = append(f.pairs, [2]string{key, value})
		} else if key, value, ok := strings.Cut(strings.ToLower(line), ": "); ok {
			f.fields[strings.ReplaceAll(key, " ", "")] = strings.TrimSpace(value)
		}
	}
}

func (f *File) value(key string) string {
	if i := slices.IndexFunc(f.pairs, func(pair [2]string) bool { return pair[0] == key }); i >= 0 {
		return f.pairs[i][1]
	}
	return ""
}

// Segment returns the layer and the label of the segment that Slicer gave a name, in any letter case.
// If there is none, the label is -1. It also lists all the names.
func (f *File) Segment(name string) (layer, label int, names []string) {
	label = -1
	for _, pair := range f.pairs {
		segment, ok := strings.CutSuffix(pair[0], "_Name")
		if !ok || !strings.HasPrefix(segment, "Segment") {
			continue
		}
		if names = append(names, pair[1]); pair[1] == name || label < 0 && strings.EqualFold(pair[1], name) {
			// Before Slicer 4.11 each segment had a layer of its own, and the label 1.
			layer, _ = strconv.Atoi(cmp.Or(f.value(segment+"_Layer"), strings.TrimPrefix(segment, "Segment")))
			label, _ = strconv.Atoi(cmp.Or(f.value(segment+"_LabelValue"), "1"))
		}
	}
	return layer, label, names
}

// numbers returns the numbers in a field. Any other word, such as the "none" of an axis that is not in space, is NaN.
func (f *File) numbers(key string) []float64 { return parseNumbers(f.fields[key]) }

func parseNumbers(text string) (values []float64) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("(), \t", r) }) {
		v, err := strconv.ParseFloat(word, 64)
		if err != nil {
			v = math.NaN()
		}
		values = append(values, v)
	}
	return values
}

// of returns what a field says of one axis, counted from the fastest, or "".
func (f *File) of(key string, axis int) string {
	text := f.fields[key]
	if key == "spacedirections" { // a vector may have spaces within
		text = strings.NewReplacer(")", ") ", "none", "none ").Replace(strings.Join(strings.Fields(text), ""))
	}
	if words := strings.Fields(text); axis < len(words) {
		return words[axis]
	}
	return ""
}

// nameAxes sets Axes from the kinds, and returns the axes that lie in space, from the fastest.
func (f *File) nameAxes() (spatial []int) {
	for axis := range f.Shape {
		letter, kind := "C", f.of("kinds", axis)
		unsaid := kind == "" || kind == "???" || kind == "none"
		switch outside := f.of("spacedirections", axis) == "none" || unsaid && len(f.Shape) == 4 && axis == 0 && f.Shape[3] == 1; {
		case kind == "rgb-color" || kind == "rgba-color":
			letter = "S"
		case f.Labels && (kind == "list" || outside): // the layers of overlapping segments
		case kind == "time" || kind == "list" || unsaid && outside:
			letter = "T"
		case !unsaid && kind != "domain" && kind != "space":
		case len(spatial) < 3:
			letter, spatial = "XYZ"[len(spatial):][:1], append(spatial, axis)
		default:
			letter = string(stack.Unnamed)
		}
		f.Axes = letter + f.Axes
	}
	return spatial
}

func (f *File) place(spatial []int) error {
	t := group.Identity()
	copy(t.Shift[:], f.numbers("spaceorigin"))
	for d, axis := range spatial {
		if direction := parseNumbers(f.of("spacedirections", axis)); direction != nil {
			direction = append(direction, 0, 0)
			t.Linear[0][d], t.Linear[1][d], t.Linear[2][d] = direction[0], direction[1], direction[2]
			continue
		}
		number := func(key string) float64 { return append(parseNumbers(f.of(key, axis)), math.NaN())[0] }
		// A cell's sample lies half a step inside the axis's ends, and a node's on them.
		inset := 0.5
		if cmp.Or(f.of("centers", axis), f.of("centerings", axis)) == "node" {
			inset = 0
		}
		low, count := number("axismins"), float64(f.Shape[len(f.Shape)-1-axis])
		for _, step := range []float64{(number("axismaxs") - low) / (count - 1 + 2*inset), number("spacings")} {
			if step*0 == 0 && step != 0 {
				t.Linear[d][d] = step
			}
		}
		if !math.IsNaN(low) {
			t.Shift[d] = low + inset*t.Linear[d][d]
		}
	}
	if len(spatial) == 2 { // a plane may lie anywhere in space
		l := &t.Linear
		normal := [3]float64{l[1][0]*l[2][1] - l[2][0]*l[1][1], l[2][0]*l[0][1] - l[0][0]*l[2][1], l[0][0]*l[1][1] - l[1][0]*l[0][1]}
		for d, v := range normal {
			l[d][2] = v / math.Hypot(normal[0], math.Hypot(normal[1], normal[2]))
		}
	}
	switch strings.TrimSuffix(f.fields["space"], "-time") {
	case "ras", "rast", "right-anterior-superior":
		t = group.Planar(-1, 0, 0, 0, -1, 0).Mul(t)
	case "las", "last", "left-anterior-superior":
		t = group.Planar(1, 0, 0, 0, -1, 0).Mul(t)
	}
	f.ToWorld = t
	return stack.CheckPlacement(t)
}

// attach gives the array the voxels from an offset on.
func (f *File) attach(file *io.SectionReader, start int64) error {
	size, err := f.Size()
	rest := func() io.Reader { return bufio.NewReaderSize(io.NewSectionReader(file, start, file.Size()), 1<<16) }
	switch f.fields["encoding"] {
	case "raw":
		return f.Attach(file, start)
	case "gzip", "gz":
		f.Unpack = func() (io.Reader, error) { return gzip.NewReader(rest()) }
		return cmp.Or(err, limit.Backed(size, file.Size(), limit.Deflate))
	case "bzip2", "bz2":
		f.Unpack = func() (io.Reader, error) { return bzip2.NewReader(rest()), nil }
		return cmp.Or(err, limit.Count(int(size), limit.ItemBytes, "bytes packed by bzip2"))
	case "ascii", "text", "txt":
		f.Type, f.BigEndian = "f8", false
		f.Unpack = func() (io.Reader, error) { return parseText(rest()) }
		return cmp.Or(err, limit.Backed(size, file.Size(), f.Type.Size()))
	}
	return fmt.Errorf("the encoding %.20q is not raw, gzip, bzip2 or text", f.fields["encoding"])
}

func parseText(r io.Reader) (io.Reader, error) {
	text, err := io.ReadAll(r)
	var raw []byte
	s := scan.New(text)
	for s.More() {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(s.Float()))
	}
	return bytes.NewReader(raw), cmp.Or(err, s.Err())
}
