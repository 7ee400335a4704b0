package nrrd

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/raster"
)

// Write writes a series, compressed by gzip. Channels become a vector at each voxel.
// If like is not nil, the file keeps its keys and values, such as the names and colours of Slicer's segments.
func Write(w io.Writer, s stack.Series, like *File) error {
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
	like = cmp.Or(like, new(File))
	var held []byte // a sequence whose list runs fastest can only be written whole, as it was read
	var first stack.Header
	err := s.Write(func(h stack.Header) error {
		first = h
		_, err := io.WriteString(w, encodeHeader(h, like))
		return err
	}, func(m *raster.Image) (err error) {
		if like.listsFirst(first) {
			held = append(held, m.Data...)
		} else {
			_, err = packed.Write(stack.Interleaved(m))
		}
		return err
	})
	if err == nil && held != nil {
		_, err = packed.Write(stack.Transpose(held, first.W*first.H*first.Slices, first.Type.Size()))
	}
	return cmp.Or(err, packed.Close())
}

// lists reports whether time is to be written as in Slicer's sequences, which are a list of volumes.
// Otherwise it is one more dimension of space, as ITK has it.
func (f *File) lists(h stack.Header) bool {
	return strings.Contains(f.fields["kinds"], "list") && !f.Labels && h.Channels == 1 && h.Times > 1
}

func (f *File) listsFirst(h stack.Header) bool { return f.lists(h) && strings.HasSuffix(f.Axes, "T") }

func encodeHeader(h stack.Header, like *File) string {
	t, lengths := h.Placed(), []int{h.W, h.H, h.Slices}
	if h.Slices == 1 && !strings.Contains(like.Axes, "Z") {
		lengths = lengths[:2]
	}
	space, listed := len(lengths), like.lists(h)
	if like.fields["space"] != "" || t.Linear[2][0] != 0 || t.Linear[2][1] != 0 {
		space = 3
	}
	vector := func(v ...float64) string {
		words := make([]string, space)
		for d := range words {
			words[d] = strconv.FormatFloat(v[d]+0, 'g', -1, 64)
		}
		return "(" + strings.Join(words, ",") + ")"
	}
	var sizes, kinds, directions []string
	add := func(n int, kind, direction string) {
		sizes, kinds, directions = append(sizes, strconv.Itoa(n)), append(kinds, kind), append(directions, direction)
	}
	switch {
	case like.listsFirst(h):
		add(h.Times, "list", "none")
	case h.RGB && h.Channels <= 4:
		add(h.Channels, map[int]string{3: "RGB-color", 4: "RGBA-color"}[h.Channels], "none")
	case h.Channels > 1 && like.Labels:
		add(h.Channels, "list", "none")
	case h.Channels > 1:
		add(h.Channels, "vector", "none")
	}
	anatomical := space == 3
	if h.Times > 1 && !listed {
		space, anatomical = len(lengths)+1, false
		if len(lengths) == 2 {
			t.Linear[2], t.Shift[2] = [3]float64{}, 0
		}
	}
	for axis, n := range lengths {
		add(n, "domain", vector(t.Linear[0][axis], t.Linear[1][axis], t.Linear[2][axis], 0))
	}
	if listed && !like.listsFirst(h) {
		add(h.Times, "list", "none")
	} else if h.Times > 1 && !listed {
		step := make([]float64, space)
		step[space-1] = like.timeStep()
		add(h.Times, "time", vector(step...))
	}

	var text strings.Builder
	name := map[raster.Type]string{raster.Float32: "float", raster.Float64: "double"}[h.Type]
	fmt.Fprintf(&text, "NRRD0004\ntype: %s\ndimension: %d\n", cmp.Or(name, h.Type.String()), len(sizes))
	if anatomical {
		text.WriteString("space: left-posterior-superior\n")
	} else {
		fmt.Fprintf(&text, "space dimension: %d\n", space)
	}
	fmt.Fprintf(&text, "sizes: %s\nspace directions: %s\nkinds: %s\nendian: little\nencoding: gzip\nspace origin: %s\n",
		strings.Join(sizes, " "), strings.Join(directions, " "), strings.Join(kinds, " "), vector(t.Shift[0], t.Shift[1], t.Shift[2], 0))
	if units := like.fields["spaceunits"]; len(strings.Fields(units)) == space {
		fmt.Fprintf(&text, "space units: %s\n", units)
	}
	if labels := like.fields["labels"]; labels != "" && len(sizes) == len(like.Shape) {
		fmt.Fprintf(&text, "labels: %s\n", labels)
	}
	for _, pair := range like.pairs {
		// Slicer reads a segment only within its extent, and the segment may have moved.
		if strings.HasPrefix(pair[0], "Segment") && strings.HasSuffix(pair[0], "_Extent") {
			pair[1] = fmt.Sprintf("0 %d 0 %d 0 %d", h.W-1, h.H-1, h.Slices-1)
		}
		fmt.Fprintf(&text, "%s:=%s\n", pair[0], pair[1])
	}
	return text.String() + "\n"
}

// timeStep returns the time between the file's time points, or 1.
func (f *File) timeStep() float64 {
	axis := len(f.Axes) - 1 - strings.IndexAny(f.Axes, "T?")
	if own := parseNumbers(f.of("spacedirections", axis) + " " + f.of("spacings", axis)); len(own) > 0 && own[len(own)-1] > 0 {
		return own[len(own)-1]
	}
	return 1
}
