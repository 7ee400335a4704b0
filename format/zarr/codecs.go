package zarr

import (
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/format/internal/unpack"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/internal/limit"
)

// A pipeline is how a chunk is stored.
type pipeline struct {
	order     []int // the axes as stored, slowest first, or nil if they are the array's
	bigEndian bool
	unpack    func(dst, src []byte) error // nil if it is not compressed
	summed    bool                        // it ends in a CRC-32C
}

// compressor returns the decoder of a codec, or an error that names it.
func compressor(name string) (func(dst, src []byte) error, error) {
	switch strings.TrimPrefix(name, "numcodecs.") {
	case "blosc":
		return unpack.Blosc, nil
	case "zstd":
		return unpack.Zstandard, nil
	case "gzip":
		return unpack.Gzip, nil
	case "zlib":
		return unpack.Zlib, nil
	case "lz4": // a block after its length
		return func(dst, src []byte) error { return unpack.LZ4(dst, src[min(4, len(src)):]) }, nil
	}
	return nil, fmt.Errorf("the Zarr codec %.40q is not read; save the array with blosc, zstd, lz4, gzip or none", name)
}

// pipeline2 returns the pipeline and the element type of an array of Zarr 2.
func (n node) pipeline2() (p pipeline, t npy.Type, err error) {
	var name string
	if json.Unmarshal(n.Type2, &name) != nil || !regexp.MustCompile(`^[<>|](b1|[iu][1248]|f[248])$`).MatchString(name) {
		return p, t, fmt.Errorf("the type %.40s is not a real number", n.Type2)
	}
	if len(n.Filters) > 0 {
		return p, t, errors.New("Zarr's filters are not read; save the array without them") //nolint:staticcheck // a name
	}
	for i := 0; i < len(n.Shape) && n.Order == "F"; i++ {
		p.order = append(p.order, len(n.Shape)-1-i)
	}
	if p.bigEndian = name[0] == '>'; n.Compressor != nil {
		p.unpack, err = compressor(n.Compressor.ID)
	}
	return p, npy.Type(name[1:]), err
}

// type3 returns the element type of an array of Zarr 3.
func (n node) type3() (npy.Type, error) {
	switch found := regexp.MustCompile(`^"(?:bool|(u?int)(8|16|32|64)|(float)(16|32|64))"$`).FindStringSubmatch(string(n.Type3)); {
	case found == nil:
		return "", fmt.Errorf("the type %.40s is not a real number", n.Type3)
	case found[0] == `"bool"`:
		return "b1", nil
	default:
		bits, _ := strconv.Atoi(found[2] + found[4])
		return npy.Type(found[0][1:2] + strconv.Itoa(bits/8)), nil
	}
}

// pipeline3 returns the pipeline that a list of codecs makes for chunks with the given number of axes.
func pipeline3(codecs []part, axes int) (p pipeline, err error) {
	for _, c := range codecs {
		switch order := slices.Sorted(slices.Values(c.Settings.Order)); {
		case c.Name == "transpose" && p.order == nil && len(order) == axes && order[0] == 0 && order[axes-1] == axes-1 && len(slices.Compact(order)) == axes:
			p.order = c.Settings.Order
		case c.Name == "bytes":
			p.bigEndian = c.Settings.Endian == "big"
		case p.summed || p.unpack != nil && c.Name != "crc32c":
			return p, fmt.Errorf("the Zarr codec %.40q is not read after a compressor or a checksum", c.Name)
		case c.Name == "crc32c":
			p.summed = true
		default:
			if p.unpack, err = compressor(c.Name); err != nil {
				return p, err
			}
		}
	}
	return p, nil
}

// decode returns the elements of a chunk of the given size, in their stored order.
func (p pipeline) decode(stored []byte, size int) ([]byte, error) {
	if end := len(stored) - 4; p.summed {
		if end < 0 || crc32.Checksum(stored[:end], crc32.MakeTable(crc32.Castagnoli)) != binary.LittleEndian.Uint32(stored[end:]) {
			return nil, errors.New("its checksum is wrong")
		}
		stored = stored[:end]
	}
	if p.unpack != nil {
		if err := limit.Backed(int64(size), int64(len(stored)), limit.Zstandard); err != nil { // no other codec packs tighter
			return nil, err
		}
		raw := make([]byte, size)
		return raw, p.unpack(raw, stored)
	}
	if len(stored) != size {
		return nil, fmt.Errorf("it has %d of its %d bytes", len(stored), size)
	}
	return stored, nil
}

// fillElement returns the element that stands where no chunk is stored.
func fillElement(fill any, t npy.Type, bigEndian bool) []byte {
	v, _ := strconv.ParseFloat(fmt.Sprint(fill), 64) // also NaN and Infinity
	if fill == true {
		v = 1
	}
	bits := uint64(int64(v))
	switch hex, isHex := strings.CutPrefix(fmt.Sprint(fill), "0x"); {
	case isHex:
		bits, _ = strconv.ParseUint(hex, 16, 64)
	case t == "f8":
		bits = math.Float64bits(v)
	case t == "f4":
		bits = uint64(math.Float32bits(float32(v)))
	case t == "f2" && v != 0: // a double's sign and first digits, under a shorter exponent
		double := math.Float64bits(v)
		bits = double>>48&0x8000 | uint64(min(max(int(double>>52&0x7ff)-1008, 0), 31))<<10 | double>>42&0x3ff
	}
	element := binary.LittleEndian.AppendUint64(nil, bits)[:t.Size()]
	if bigEndian {
		slices.Reverse(element)
	}
	return element
}
