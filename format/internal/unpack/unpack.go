// Package unpack decompresses blocks whose unpacked size is known, and never writes past it.
package unpack

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

var errSize = errors.New("the data does not unpack to its stated size")

func exactly(got, want int, err error) error {
	if err == nil && got != want {
		return errSize
	}
	return err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// Zstandard fills dst from frames of that format.
func Zstandard(dst, src []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	got, err := decoder.DecodeAll(src, slices.Clip(dst)[:0])
	if err == nil && len(got) > 0 && len(got) == len(dst) && &got[0] != &dst[0] {
		copy(dst, got)
	}
	return exactly(len(got), len(dst), err)
}

// LZ4 fills dst from one block of that format.
func LZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	return exactly(n, len(dst), err)
}

// Zlib fills dst from a stream of that format.
func Zlib(dst, src []byte) error {
	r, err := zlib.NewReader(bytes.NewReader(src))
	if err != nil {
		return err
	}
	return fill(dst, r)
}

// Gzip fills dst from a stream of that format.
func Gzip(dst, src []byte) error {
	r, err := gzip.NewReader(bytes.NewReader(src))
	if err != nil {
		return err
	}
	return fill(dst, r)
}

func fill(dst []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return err
	}
	n, err := io.Copy(io.Discard, io.LimitReader(r, 1)) // reaching the end checks the sum
	return exactly(int(n), 0, err)
}
