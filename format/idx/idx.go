// Package idx reads the IDX arrays in which MNIST and its relatives are published, gzipped or not.
package idx

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/raster"
)

// An Array is the contents of an IDX file.
type Array struct {
	Type  raster.Type
	Shape []int
	Data  []byte // little-endian, in C order
}

var types = map[byte]raster.Type{8: raster.Uint8, 9: raster.Int8, 11: raster.Int16, 12: raster.Int32, 13: raster.Float32, 14: raster.Float64}

// Read reads a whole array. Memory grows with the bytes that r gives, not with what the header claims.
func Read(r io.Reader) (*Array, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if lead, _ := buffered.Peek(2); string(lead) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		r = unzipped
	}
	a, size, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	// Asking for one byte more makes gzip reach its checksum.
	data := bytes.NewBuffer(make([]byte, 0, min(size, 64<<20)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(r, size+1)); err != nil {
		return nil, fmt.Errorf("cut off or damaged: %w", err)
	}
	if int64(data.Len()) != size {
		return nil, fmt.Errorf("cut off or damaged: it does not hold the %d bytes that its header claims", size)
	}
	if a.Data = data.Bytes(); a.Type.Size() > 1 {
		for element := range slices.Chunk(a.Data, a.Type.Size()) {
			slices.Reverse(element)
		}
	}
	return a, nil
}

// readHeader returns the array without its data, and the data's size in bytes.
func readHeader(r io.Reader) (*Array, int64, error) {
	var lead [4]byte
	_, err := io.ReadFull(r, lead[:])
	t, known := types[lead[2]]
	if err != nil || lead[0] != 0 || lead[1] != 0 || !known || lead[3] == 0 {
		return nil, 0, errors.New("not an IDX file")
	}
	lengths := make([]uint32, lead[3])
	if err := binary.Read(r, binary.BigEndian, lengths); err != nil {
		return nil, 0, fmt.Errorf("the header is cut off: %w", err)
	}
	a, size := &Array{Type: t}, int64(t.Size())
	for _, n := range lengths {
		if n == 0 || int64(n) > limit.ItemBytes/size {
			return nil, 0, fmt.Errorf("the shape %v is empty or past the limit of %d GiB", lengths, limit.ItemBytes>>30)
		}
		a.Shape, size = append(a.Shape, int(n)), size*int64(n)
	}
	return a, size, nil
}
