// Package limit states the largest inputs that congeal reads. Readers check
// what a file claims against these before they allocate for it.
package limit

import "fmt"

// The limits. docs/files.md repeats them for users.
const (
	Side       = 1 << 20 // pixels along one edge of an image
	Pixels     = 1 << 28 // pixels in one plane of an image
	ItemBytes  = 1 << 32 // one item or one compressed stack, unpacked
	Points     = 1 << 26 // points or vertices in one item
	Items      = 1 << 24 // items in one collection
	Header     = 1 << 20 // bytes in the header of a file
	TableBytes = 1 << 28 // bytes in a file of delimited text
	Columns    = 1 << 16 // columns in a table
	Depth      = 8       // folders within folders
)

// The most that one byte of a compressed stream can unpack to.
const (
	Deflate   = 1032
	Zstandard = 1 << 15 // a block of 128 KiB can be a run, stored in four bytes
)

// Image checks the size of an image of w x h pixels that takes pixelBytes for each.
func Image(w, h, pixelBytes int) error {
	switch {
	case w < 1 || h < 1 || pixelBytes < 1:
		return fmt.Errorf("an image of %d x %d pixels is empty", w, h)
	case w > Side || h > Side || w*h > Pixels:
		return fmt.Errorf("an image of %d x %d pixels is past the limit of %d pixels, or %d along an edge", w, h, Pixels, Side)
	case pixelBytes > ItemBytes/(w*h):
		return fmt.Errorf("an image of %d x %d pixels of %d bytes is past the limit of %d GiB", w, h, pixelBytes, ItemBytes>>30)
	}
	return nil
}

// Count checks a number of things, such as "points", against its limit.
func Count(n, most int, things string) error {
	if n < 0 || n > most {
		return fmt.Errorf("%d %s is past the limit of %d", n, things, most)
	}
	return nil
}

// Backed checks that a file of the given size can hold the bytes that it claims,
// when its encoding unpacks one byte to at most ratio.
func Backed(claimed, size int64, ratio int) error {
	if claimed < 0 || claimed/int64(ratio) > size {
		return fmt.Errorf("cut off or damaged: %d bytes cannot hold the %d that its header claims", size, claimed)
	}
	return nil
}
