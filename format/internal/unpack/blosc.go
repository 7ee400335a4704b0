package unpack

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/klauspost/compress/s2"
)

// The flags of a Blosc frame. The top three bits name its compressor.
const (
	byteShuffled = 1 << iota
	copied
	bitShuffled
	_
	unsplit
)

const bloscHeader = 16

var errBlosc = errors.New("the Blosc frame is damaged")

// Blosc fills dst from a frame of c-blosc 1: blocks that are shuffled, perhaps split by byte, and compressed.
func Blosc(dst, src []byte) error {
	if len(src) < bloscHeader {
		return errBlosc
	}
	flags, element := src[2], int(src[3])
	size, blockSize := int(binary.LittleEndian.Uint32(src[4:])), int(binary.LittleEndian.Uint32(src[8:]))
	switch {
	case src[0] > 2:
		return fmt.Errorf("version %d of Blosc's frame is not read", src[0])
	case size != len(dst):
		return errSize
	case flags&copied != 0:
		return exactly(copy(dst, src[bloscHeader:]), size, nil)
	case blockSize == 0 || element == 0 || flags>>5 > 4 || len(src) < bloscHeader+4*((size+blockSize-1)/blockSize):
		return errBlosc
	}
	decode := [...]func(dst, src []byte) error{bloscLZ, LZ4, snappy, Zlib, Zstandard}[flags>>5]
	shuffled := make([]byte, min(blockSize, size))
	for at := 0; at < size; at += blockSize {
		block := dst[at:min(at+blockSize, size)]
		const mostStreams, shortestStream = 16, 128
		streams := 1
		if flags&unsplit == 0 && len(block) == blockSize && element <= mostStreams && blockSize/element >= shortestStream {
			streams = element
		}
		start := min(int(binary.LittleEndian.Uint32(src[bloscHeader+at/blockSize*4:])), len(src))
		if err := readStreams(shuffled[:len(block)], src[start:], streams, decode); err != nil {
			return err
		}
		unshuffle(block, shuffled[:len(block)], element, flags)
	}
	return nil
}

// readStreams fills equal parts of dst from streams that each start with their length.
func readStreams(dst, src []byte, streams int, decode func(dst, src []byte) error) error {
	size := len(dst) / streams
	for s := range streams {
		if len(src) < 4 || int(binary.LittleEndian.Uint32(src)) > len(src)-4 {
			return errBlosc
		}
		stream := src[4:][:binary.LittleEndian.Uint32(src)]
		if src = src[4+len(stream):]; len(stream) == size { // it would not shrink
			copy(dst[s*size:], stream)
		} else if err := decode(dst[s*size:][:size], stream); err != nil {
			return err
		}
	}
	return nil
}

// unshuffle gathers elements that are stored a byte of each at a time, or a bit of each at a time.
func unshuffle(dst, src []byte, element int, flags byte) {
	n := len(src) / element
	copy(dst, src) // what is left over is not shuffled
	switch {
	case flags&byteShuffled != 0 && element > 1:
		for b := range element {
			for i, v := range src[b*n:][:n] {
				dst[i*element+b] = v
			}
		}
	case flags&bitShuffled != 0 && n%8 == 0:
		clear(dst[:n*element])
		for bit := range 8 * element {
			for i, eight := range src[bit*n/8:][:n/8] {
				for k := 0; eight != 0; k, eight = k+1, eight>>1 {
					dst[(8*i+k)*element+bit/8] |= eight & 1 << (bit % 8)
				}
			}
		}
	}
}

func snappy(dst, src []byte) error {
	if n, err := s2.DecodedLen(src); n != len(dst) {
		return cmp.Or(err, errSize)
	}
	_, err := s2.Decode(dst, src)
	return err
}

// bloscLZ decodes Blosc's own variant of FastLZ: runs of up to 32 literals, and copies from earlier output.
func bloscLZ(dst, src []byte) error {
	const farthestNear = 8191
	in, out := 0, 0
	next := func() int {
		if in++; in > len(src) {
			return 0
		}
		return int(src[in-1])
	}
	for control := next() & 31; ; control = next() {
		if n := control + 1; control < 32 {
			if in+n > len(src) || out+n > len(dst) {
				return errBlosc
			}
			out, in = out+copy(dst[out:], src[in:in+n]), in+n
		} else {
			n = control>>5 + 2
			for more := control>>5 == 7; more; {
				extra := next()
				n, more = n+extra, extra == 255
			}
			distance := control&31<<8 + next()
			if distance == farthestNear {
				distance += next() << 8
				distance += next()
			}
			if in > len(src) || distance >= out || out+n > len(dst) {
				return errBlosc
			}
			for end := out + n; out < end; out++ {
				dst[out] = dst[out-distance-1]
			}
		}
		if in >= len(src) {
			return exactly(out, len(dst), nil)
		}
	}
}
