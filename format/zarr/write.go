package zarr

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
)

// chunkPixels is about the most that a written chunk holds: viewers fetch chunks whole.
const chunkPixels = 1 << 20

// Write writes a series to a new folder as an OME-Zarr image of one level, compressed by zstd. If like is
// not nil, it keeps that image's version, units and channels. Otherwise it is 0.4, which more programs read.
func Write(folder string, s stack.Series, like *Image) error {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return err
	}
	w := &writer{folder: folder, like: cmp.Or(like, &Image{format: 2}), encoder: encoder}
	return errors.Join(s.Write(w.begin, w.add), encoder.Close())
}

type writer struct {
	stack.Header
	folder  string
	like    *Image
	encoder *zstd.Encoder
	axes    string // those of TCZYX that are stored
	rows    int    // in a chunk, which is as wide as the image
	slices  int    // written so far, of all time points
}

type object = map[string]any

func (w *writer) begin(h stack.Header) error {
	bands := (h.W*h.H + chunkPixels - 1) / chunkPixels
	w.Header, w.rows = h, (h.H+bands-1)/bands
	var shape, chunk []int
	for i, n := range []int{h.Times, h.Channels, h.Slices, h.H, h.W} {
		if letter := "TCZYX"[i : i+1]; n > 1 || i > 2 || strings.Contains(w.like.Axes, letter) {
			w.axes, shape, chunk = w.axes+letter, append(shape, n), append(chunk, []int{1, 1, 1, w.rows, h.W}[i])
		}
	}
	names, image := strings.Split(strings.ToLower(w.axes), ""), w.describe()
	if w.like.format == 3 {
		image.Version = "0.5"
		return errors.Join(
			w.save("zarr.json", object{"zarr_format": 3, "node_type": "group", "attributes": attributes{OME: &image}}),
			w.save("0/zarr.json", object{
				"zarr_format": 3, "node_type": "array", "shape": shape, "data_type": h.Type.String(), "fill_value": 0, "dimension_names": names,
				"chunk_grid":         object{"name": "regular", "configuration": object{"chunk_shape": chunk}},
				"chunk_key_encoding": object{"name": "default", "configuration": object{"separator": "/"}},
				"codecs": []object{
					{"name": "bytes", "configuration": object{"endian": "little"}},
					{"name": "zstd", "configuration": object{"level": 1, "checksum": true}},
				},
			}))
	}
	image.Multiscales[0].Version = "0.4"
	order := map[bool]string{true: "|", false: "<"}[h.Type.Size() == 1]
	return errors.Join(
		w.save(".zgroup", object{"zarr_format": 2}), w.save(".zattrs", image), w.save("0/.zattrs", attributes{Dimensions: names}),
		w.save("0/.zarray", object{
			"zarr_format": 2, "shape": shape, "chunks": chunk, "dtype": order + string(stack.ElementType(h.Type)), "fill_value": 0,
			"order": "C", "dimension_separator": "/", "filters": nil, "compressor": object{"id": "zstd", "level": 1},
		}))
}

// describe returns what OME says of the image.
func (w *writer) describe() attributes {
	var scales multiscale
	var steps, starts []float64
	x, _, _ := w.like.along("X")
	for letter := range strings.SplitSeq(w.axes, "") {
		a, step, start := w.like.along(letter)
		a.Name, a.Type = strings.ToLower(letter), cmp.Or(map[string]string{"T": "time", "C": "channel"}[letter], "space")
		if d := strings.Index("XYZ", letter); d >= 0 && w.ToWorld.Det() != 0 && w.ToWorld != w.like.ToWorld {
			if a.Unit = cmp.Or(a.Unit, x.Unit); x.Name == "" {
				a.Unit = "micrometer"
			}
			unit, _ := stack.Millimetres(a.Unit)
			step, start = w.Spacing()[d]/unit, w.ToWorld.Shift[d]/unit
		}
		scales.Axes, steps, starts = append(scales.Axes, a), append(steps, step), append(starts, start)
	}
	moves := []movement{{Type: "scale", Scale: steps}}
	if slices.ContainsFunc(starts, func(v float64) bool { return v != 0 }) {
		moves = append(moves, movement{Type: "translation", Translation: starts})
	}
	if scales.Datasets = []dataset{{"0", moves}}; len(w.like.ome.Multiscales) > 0 {
		scales.Name = w.like.ome.Multiscales[0].Name
	}
	return attributes{Multiscales: []multiscale{scales}, Omero: w.like.ome.Omero}
}

func (w *writer) save(name string, value any) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return w.create(name, text)
}

func (w *writer) create(name string, data []byte) error {
	path := filepath.Join(w.folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func (w *writer) add(m *raster.Image) error {
	bands, size := (m.H+w.rows-1)/w.rows, w.rows*m.W*m.Type.Size()
	defer func() { w.slices += m.Slices }()
	return parallel.For(context.Background(), m.Planes()*bands, func(i int) error {
		p, band := i/bands, i%bands
		slice, name := w.slices+p/m.Channels, map[int]string{2: "0", 3: "0/c"}[w.like.format]
		place := map[rune]int{'T': slice / w.Slices, 'C': p % m.Channels, 'Z': slice % w.Slices, 'Y': band}
		for _, letter := range w.axes {
			name = fmt.Sprintf("%s/%d", name, place[letter])
		}
		raw := m.PlaneBytes(p)[band*size:]
		if len(raw) < size { // a chunk at the edge is stored whole
			raw = slices.Concat(raw, make([]byte, size-len(raw)))
		}
		return w.create(name, w.encoder.EncodeAll(raw[:size], nil))
	})
}
