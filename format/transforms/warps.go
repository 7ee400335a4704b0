package transforms

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/warp"
)

// WarpFile is the name of the file, beside the table, that holds its warps.
const WarpFile = "warps.bin"

// A warpHeader starts that file. Records of one size follow: the knots and then any lines, as little-endian floats.
type warpHeader struct {
	Magic       [12]byte
	Version     uint32
	Size, Cells [3]uint32
	Lines       uint32 // values in each record that are lines
}

var warpMagic = [12]byte([]byte("congealwarps"))

func headerOf(f *warp.Field) warpHeader {
	h := warpHeader{Magic: warpMagic, Version: 1, Lines: uint32(len(f.Lines))}
	for axis := range 3 {
		h.Size[axis], h.Cells[axis] = uint32(f.Size[axis]), uint32(f.Cells[axis])
	}
	return h
}

// WriteWarps writes the fields of a table whose Warps is not nil, and returns the column that refers to them.
// They must share a lattice, and all have lines or none. Save them as [WarpFile], and give the column to [Write].
func WriteWarps(w io.Writer, t Table) (Column, error) {
	var header warpHeader
	cells, written := make([]string, len(t.Transforms)), 0
	for i := range cells {
		f, err := t.Warps(i)
		if err != nil {
			return Column{}, err
		} else if f == nil {
			continue
		}
		if written == 0 {
			header = headerOf(f)
			if err := binary.Write(w, binary.LittleEndian, header); err != nil {
				return Column{}, err
			}
		} else if headerOf(f) != header {
			return Column{}, errors.New("the warps of one table must share a lattice")
		}
		record := make([]byte, 4*(len(f.Knots)+len(f.Lines)))
		simd.EncodeFloat32(record, f.Knots)
		simd.EncodeFloat32(record[4*len(f.Knots):], f.Lines)
		if _, err := w.Write(record); err != nil {
			return Column{}, err
		}
		// The checksum ties the row to its warp, so that the file of another run is not taken for it.
		cells[i] = fmt.Sprintf("%s#%d:%08x", WarpFile, written, crc32.ChecksumIEEE(record))
		written++
	}
	return Column{warpColumn, func(i int) any { return cells[i] }}, nil
}

const warpColumn = "warp"

// A warpLink is a cell of the warp column.
type warpLink struct {
	path     string
	record   int64
	checksum uint32
}

var linkPattern = regexp.MustCompile(`^([^/\\]+)#(\d{1,9}):([0-9a-f]{8})$`)

// readWarps returns nil if no row has a warp. It opens no file, since not every use of a table needs the warps.
func readWarps(cells *table.Table, path string) (warp.Source, error) {
	column := cells.Column(warpColumn)
	if column < 0 {
		return nil, nil
	}
	links := make([]warpLink, len(cells.Rows))
	for row, cell := range cells.Text(column) {
		if parts := linkPattern.FindStringSubmatch(cell); parts != nil {
			record, _ := strconv.ParseInt(parts[2], 10, 64)
			checksum, _ := strconv.ParseUint(parts[3], 16, 32)
			links[row] = warpLink{filepath.Join(filepath.Dir(path), parts[1]), record, uint32(checksum)}
		} else if cell != "" {
			return nil, cells.Errorf(row, "%.40q does not name a warp as align does", cell)
		}
	}
	if !slices.ContainsFunc(links, func(l warpLink) bool { return l.path != "" }) {
		return nil, nil
	}
	return func(i int) (*warp.Field, error) {
		if links[i].path == "" {
			return nil, nil
		}
		f, err := links[i].read()
		if errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("%s has its warps in %s, which is missing; keep the two files together", path, links[i].path)
		} else if err != nil {
			return nil, fmt.Errorf("%s, which holds the warps of %s: %w", links[i].path, path, err)
		}
		return f, nil
	}, nil
}

func (l warpLink) read() (*warp.Field, error) {
	file, err := os.Open(l.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var h warpHeader
	if err := binary.Read(file, binary.LittleEndian, &h); err != nil || !bytes.Equal(h.Magic[:], warpMagic[:]) {
		return nil, errors.New("not a file of warps")
	} else if h.Version != 1 {
		return nil, fmt.Errorf("version %d needs a newer congeal", h.Version)
	}
	f := new(warp.Field)
	for axis := range 3 {
		f.Size[axis], f.Cells[axis] = int(min(h.Size[axis], limit.Side+1)), int(min(h.Cells[axis], limit.Side))
	}
	if err := f.Validate(); err != nil {
		return nil, err
	}
	knots, lines := f.Dim()*f.Len(), int(h.Lines)
	if lines != 0 && (lines != 2*f.Size[1] || f.Dim() == 3) {
		return nil, errors.New("its scan lines do not fit its frame")
	}
	size := int64(4 * (knots + lines))
	start := int64(binary.Size(h)) + l.record*size
	if start+size > info.Size() {
		return nil, errors.New("it is cut short, or from another run")
	}
	record, values := make([]byte, size), make([]float32, knots+lines)
	if _, err := file.ReadAt(record, start); err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(record) != l.checksum {
		return nil, errors.New("it is damaged, or from another run")
	}
	simd.DecodeFloat32(values, record)
	if squares := float64(simd.Dot(values, values)); math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil, errors.New("a warp is not finite")
	}
	if f.Knots = values[:knots:knots]; lines > 0 {
		f.Lines = values[knots:]
	}
	return f, nil
}
