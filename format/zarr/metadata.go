// Package zarr reads and writes OME-Zarr images, versions 0.4 and 0.5, a few chunks at a time.
// It also reads plain arrays of Zarr 2 and 3.
package zarr

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
)

// An Image is the finest level of an OME-Zarr image, or a plain array, with the metadata that [Write] can copy from.
type Image struct {
	stack.Array
	format int // of Zarr: 2 or 3
	ome    attributes
}

// attributes are what OME and xarray say of a group or an array.
type attributes struct {
	Version     string         `json:"version,omitempty"`
	Multiscales []multiscale   `json:"multiscales,omitempty"`
	Omero       jsontext.Value `json:"omero,omitempty"` // the channels' names and colours
	OME         *attributes    `json:"ome,omitempty"`   // holds the above since 0.5
	Plate       jsontext.Value `json:"plate,omitempty"`
	Dimensions  []string       `json:"_ARRAY_DIMENSIONS,omitempty"`
}

type multiscale struct {
	Version  string     `json:"version,omitempty"`
	Name     string     `json:"name,omitempty"`
	Axes     []axis     `json:"axes"`
	Datasets []dataset  `json:"datasets"`
	Then     []movement `json:"coordinateTransformations,omitempty"`
}

type dataset struct {
	Path      string     `json:"path"`
	Movements []movement `json:"coordinateTransformations"`
}

type movement struct {
	Type        string    `json:"type"`
	Scale       []float64 `json:"scale,omitempty"`
	Translation []float64 `json:"translation,omitempty"`
}

type axis struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty"`
	Unit string `json:"unit,omitempty"`
}

// UnmarshalJSON also takes the bare name that version 0.3 has.
func (a *axis) UnmarshalJSON(data []byte) error {
	type plain axis
	if json.Unmarshal(data, &a.Name) == nil {
		return nil
	}
	return json.Unmarshal(data, (*plain)(a))
}

func (a axis) letter() string {
	if name := strings.ToUpper(a.Name); len(name) == 1 && strings.ContainsAny(name, "TCZYX") {
		return name
	}
	return cmp.Or(map[string]string{"time": "T", "channel": "C"}[strings.ToLower(cmp.Or(a.Type, a.Name))], string(stack.Unnamed))
}

// A node is a group or an array, in the fields of both formats.
type node struct {
	Format     int            `json:"zarr_format"`
	Shape      []int          `json:"shape"`
	Fill       any            `json:"fill_value"`
	Attributes attributes     `json:"attributes"`
	Type2      jsontext.Value `json:"dtype"`
	Chunks     []int          `json:"chunks"`
	Order      string         `json:"order"`
	Separator  string         `json:"dimension_separator"`
	Compressor *struct {
		ID string `json:"id"`
	} `json:"compressor"`
	Filters []jsontext.Value `json:"filters"`
	Type3   jsontext.Value   `json:"data_type"`
	Grid    part             `json:"chunk_grid"`
	Keys    part             `json:"chunk_key_encoding"`
	Codecs  []part           `json:"codecs"`
	Names   []string         `json:"dimension_names"`
}

// A part is a codec, a grid or a way to name chunks, in Zarr 3.
type part struct {
	Name     string `json:"name"`
	Settings struct {
		Shape         []int  `json:"chunk_shape"`
		Separator     string `json:"separator"`
		Endian        string `json:"endian"`
		Order         []int  `json:"order"`
		Codecs        []part `json:"codecs"`
		IndexCodecs   []part `json:"index_codecs"`
		IndexLocation string `json:"index_location"`
	} `json:"configuration"`
}

// markers are the files that make a folder a node.
var markers = []string{"zarr.json", ".zarray", ".zgroup"}

// Marker returns the file that makes a folder a group or an array, or "" if it is neither.
func Marker(folder fs.FS) string {
	for _, name := range markers {
		if _, err := fs.Stat(folder, name); err == nil {
			return name
		}
	}
	return ""
}

func readNode(folder fs.FS, at string) (n node, err error) {
	read := func(name string, into any) error {
		file, err := folder.Open(path.Join(at, name))
		if err != nil {
			return err
		}
		defer file.Close()
		if err := json.UnmarshalRead(io.LimitReader(file, 16*limit.Header), into); err != nil {
			return fmt.Errorf("%s is damaged, or past the limit of %d MiB: %w", path.Join(at, name), 16*limit.Header>>20, err)
		}
		return nil
	}
	for _, name := range markers {
		if err = read(name, &n); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err == nil && n.Format == 2 {
		if err = read(".zattrs", &n.Attributes); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no Zarr array or group at %q", at)
	}
	n.Attributes = *cmp.Or(n.Attributes.OME, &n.Attributes)
	return n, err
}

// Open reads the metadata of an image or an array. A group with one member, as bioformats2raw makes, stands for that.
func Open(folder fs.FS) (*Image, error) {
	at := "."
	n, err := readNode(folder, at)
	for depth := 0; err == nil && n.Shape == nil && len(n.Attributes.Multiscales) == 0; depth++ {
		if at, err = onlyMember(folder, at, n, depth); err == nil {
			n, err = readNode(folder, at)
		}
	}
	if err != nil {
		return nil, err
	}
	m := &Image{format: n.Format, ome: n.Attributes}
	var axes []axis
	if n.Shape == nil {
		scales := m.ome.Multiscales[0]
		if len(scales.Datasets) == 0 {
			return nil, errors.New("the image lists no arrays")
		}
		at, axes = path.Join(at, scales.Datasets[0].Path), scales.Axes
		if n, err = readNode(folder, at); err != nil {
			return nil, err
		}
		if axes == nil { // before version 0.3
			n.Names = []string{"t", "c", "z", "y", "x"}
		}
	}
	for _, name := range append(n.Names, n.Attributes.Dimensions...) {
		if len(axes) < len(n.Shape) {
			axes = append(axes, axis{Name: name})
		}
	}
	if len(n.Shape) < 2 || len(n.Shape) > 8 {
		return nil, fmt.Errorf("an array of shape %v holds no images", n.Shape)
	}
	for _, a := range axes {
		m.Axes += a.letter()
	}
	if m.Shape = n.Shape; len(m.Axes) != len(m.Shape) || !strings.Contains(m.Axes, "Y") || !strings.Contains(m.Axes, "X") {
		m.Axes = stack.AxesByShape(m.Shape)
	}
	m.ToWorld = m.place()
	return m, m.attach(folder, at, n)
}

func onlyMember(folder fs.FS, at string, n node, depth int) (string, error) {
	entries, err := fs.ReadDir(folder, at)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() || e.Name() == "OME" })
	switch {
	case err != nil:
		return "", err
	case n.Attributes.Plate != nil:
		return "", errors.New("this is a plate; name the folder of one field, such as A/1/0 in it")
	case len(entries) == 0 || depth == limit.Depth:
		return "", errors.New("the Zarr group holds no image")
	case len(entries) > 1:
		return "", fmt.Errorf("the Zarr group has %d members; name the folder of one, such as %s in it", len(entries), path.Join(at, entries[0].Name()))
	}
	return path.Join(at, entries[0].Name()), nil
}

// along returns the axis with a letter, and the step and the start of the finest level along it, in its own unit.
func (m *Image) along(letter string) (a axis, step, start float64) {
	if step = 1; len(m.ome.Multiscales) == 0 {
		return a, step, 0
	}
	scales := m.ome.Multiscales[0]
	i := slices.IndexFunc(scales.Axes, func(a axis) bool { return a.letter() == letter })
	if i < 0 {
		return a, step, 0
	}
	for _, move := range slices.Concat(scales.Datasets[0].Movements, scales.Then) {
		if i < len(move.Scale) {
			step, start = step*move.Scale[i], start*move.Scale[i]
		} else if i < len(move.Translation) {
			start += move.Translation[i]
		}
	}
	return scales.Axes[i], step, start
}

func (m *Image) place() (t group.Transform) {
	for d, letter := range []string{"X", "Y", "Z"} {
		a, step, start := m.along(letter)
		if a.Name == "" {
			t.Linear[d][d] = t.Linear[0][0]
			continue
		}
		unit, _ := stack.Millimetres(a.Unit)
		t.Linear[d][d], t.Shift[d] = step*unit, start*unit
	}
	if stack.CheckPlacement(t) != nil {
		return group.Transform{}
	}
	return t
}
