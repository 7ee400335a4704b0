package tiff

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// Predictors.
const (
	differences      = 2
	floatDifferences = 3
)

var le = binary.LittleEndian

// readPage fills dst with the page's planes.
func (r *Reader) readPage(dst []byte, g *page) error {
	// Strips of single whole samples are already the rows of a plane.
	inPlace := !g.tiled && g.blockSamples() == 1 && g.bits == 8*g.sample.Size()
	if inPlace && g.contiguous() {
		err := readFull(r.file, dst, int64(g.offsets[0]))
		if r.bigEndian {
			swapBytes(dst, g.sample.Size())
		}
		return err
	}
	var (
		coder   decompressor
		scratch []byte
	)
	for i := range g.offsets {
		b := g.block(i)
		size := b.rows * g.rowBytes()
		if inPlace {
			scratch = dst[(b.plane*g.h+b.y)*g.rowBytes():][:size]
		} else {
			scratch = slices.Grow(scratch[:0], size)[:size]
		}
		if err := coder.read(scratch, r.file, g, i); err != nil {
			return err
		}
		r.restore(scratch, g)
		if !inPlace {
			if err := g.scatter(dst, scratch, b); err != nil {
				return err
			}
		}
	}
	return nil
}

// contiguous reports whether the page is one run of plain bytes.
func (g *page) contiguous() bool {
	for i, offset := range g.offsets[1:] {
		if offset != g.offsets[i]+g.counts[i] {
			return false
		}
	}
	return g.compression == uncompressed && !g.reversed
}

// restore undoes the predictor and makes whole-byte samples little-endian.
func (r *Reader) restore(data []byte, g *page) {
	size, stride := g.bits/8, g.blockSamples()
	if g.predictor == floatDifferences {
		// A row holds the first bytes of all its samples, then the second, and so on, highest first.
		shuffled := make([]byte, g.rowBytes())
		for row := range slices.Chunk(data, len(shuffled)) {
			accumulate(row, 1, stride)
			copy(shuffled, row)
			for k := range size {
				for i, v := range shuffled[k*len(row)/size:][:len(row)/size] {
					row[i*size+size-1-k] = v
				}
			}
		}
		return
	}
	if r.bigEndian && g.bits%8 == 0 {
		swapBytes(data, size)
	}
	if g.predictor == differences {
		for row := range slices.Chunk(data, g.rowBytes()) {
			accumulate(row, size, stride)
		}
	}
}

// accumulate adds to each sample of a row the one that is stride samples before it.
func accumulate(row []byte, size, stride int) {
	step := size * stride
	for first := 0; first < step; first += size {
		var sum uint64
		switch size {
		case 1:
			for i := first; i < len(row); i += step {
				sum += uint64(row[i])
				row[i] = byte(sum)
			}
		case 2:
			for i := first; i < len(row); i += step {
				sum += uint64(le.Uint16(row[i:]))
				le.PutUint16(row[i:], uint16(sum))
			}
		case 4:
			for i := first; i < len(row); i += step {
				sum += uint64(le.Uint32(row[i:]))
				le.PutUint32(row[i:], uint32(sum))
			}
		default:
			for i := first; i < len(row); i += step {
				sum += le.Uint64(row[i:])
				le.PutUint64(row[i:], sum)
			}
		}
	}
}

// swapBytes reverses each sample of the given size, eight bytes at a time.
func swapBytes(data []byte, size int) {
	const low = 0x00ff00ff00ff00ff
	switch size {
	case 1:
		return
	case 2:
		for ; len(data) >= 8; data = data[8:] {
			v := le.Uint64(data)
			le.PutUint64(data, v&low<<8|v>>8&low)
		}
	case 4:
		for ; len(data) >= 8; data = data[8:] {
			le.PutUint64(data, bits.RotateLeft64(binary.BigEndian.Uint64(data), 32))
		}
	}
	for sample := range slices.Chunk(data, size) {
		slices.Reverse(sample)
	}
}

// scatter copies a decoded block to its place in the page's planes.
func (g *page) scatter(dst, data []byte, b block) error {
	size, samples, width := g.sample.Size(), g.blockSamples(), min(g.blockW, g.w-b.x)
	var unpacked []byte
	if g.bits != 8*size {
		unpacked = make([]byte, width*samples*size)
	}
	for y := range min(b.rows, g.h-b.y) {
		row := data[y*g.rowBytes():][:g.rowBytes()]
		if unpacked != nil {
			if err := g.unpack(unpacked, row); err != nil {
				return err
			}
			row = unpacked
		}
		for s := range samples {
			at := ((b.plane+s)*g.h+b.y+y)*g.w + b.x
			copyStrided(dst[at*size:], 1, row[s*size:], samples, width, size)
		}
	}
	return nil
}

// copyStrided copies n samples of the given size. Strides count samples.
func copyStrided(dst []byte, dstStride int, src []byte, srcStride, n, size int) {
	switch {
	case dstStride == 1 && srcStride == 1:
		copy(dst, src[:n*size])
	case size == 1:
		for i := range n {
			dst[i*dstStride] = src[i*srcStride]
		}
	case size == 2:
		for i := range n {
			le.PutUint16(dst[2*i*dstStride:], le.Uint16(src[2*i*srcStride:]))
		}
	default:
		for i := range n {
			copy(dst[i*dstStride*size:], src[i*srcStride*size:][:size])
		}
	}
}

// unpack fills dst from a row whose samples are narrower or wider than their type.
func (g *page) unpack(dst, row []byte) error {
	size := g.sample.Size()
	if g.bits == 64 {
		for i := range len(dst) / size {
			v := le.Uint64(row[8*i:])
			le.PutUint32(dst[4*i:], uint32(v))
			if int64(v) != int64(g.sample.Get(dst[4*i:])) {
				return errors.New("64-bit integer TIFF samples that do not fit in 32 bits are not supported")
			}
		}
		return nil
	}
	var held, count uint32
	for i := 0; i < len(dst); i += size {
		for ; count < uint32(g.bits); count += 8 {
			held, row = held<<8|uint32(row[0]), row[1:]
		}
		count -= uint32(g.bits)
		v := held >> count & (1<<g.bits - 1)
		switch {
		case size == 2:
			le.PutUint16(dst[i:], uint16(v))
		case !g.bilevel():
			dst[i] = byte(v)
		case g.photometric == whiteIsZero:
			dst[i] = byte(v - 1)
		default:
			dst[i] = byte(-v)
		}
	}
	return nil
}
