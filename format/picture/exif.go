package picture

import (
	"bytes"
	"encoding/binary"

	"github.com/congeal/congeal/raster"
)

// jpegExif returns the EXIF block among the segments before a JPEG's first scan, or nil.
func jpegExif(data []byte) []byte {
	const app1, startOfScan = 0xe1, 0xda
	for data = data[2:]; len(data) >= 4 && data[0] == 0xff && data[1] != startOfScan; {
		end := min(2+int(binary.BigEndian.Uint16(data[2:])), len(data))
		if block, ok := bytes.CutPrefix(data[4:max(end, 4)], []byte("Exif\x00\x00")); ok && data[1] == app1 {
			return block
		}
		data = data[end:]
	}
	return nil
}

// pngChunk returns the first chunk of a PNG with the given name, or nil.
func pngChunk(data []byte, name string) []byte {
	for data = data[8:]; len(data) >= 12; {
		length := min(int(binary.BigEndian.Uint32(data)), len(data)-12)
		if string(data[4:8]) == name {
			return data[8 : 8+length]
		}
		data = data[12+length:]
	}
	return nil
}

// orientation returns the tag of that name, from 1 to 8, in the first directory of an EXIF block.
func orientation(exif []byte) int {
	const tag, entrySize = 0x112, 12
	if len(exif) < 8 {
		return 1
	}
	var order binary.ByteOrder = binary.BigEndian
	if exif[0] == 'I' {
		order = binary.LittleEndian
	}
	directory := exif[min(int(order.Uint32(exif[4:])), len(exif)-2):]
	for count, entry := order.Uint16(directory), directory[2:]; count > 0 && len(entry) >= entrySize; count, entry = count-1, entry[entrySize:] {
		if value := order.Uint16(entry[8:]); order.Uint16(entry) == tag && value >= 1 && value <= 8 {
			return int(value)
		}
	}
	return 1
}

// upright returns m as it should be seen.
func upright(m *raster.Image, exif []byte) *raster.Image {
	turn := orientation(exif)
	if turn == 1 {
		return m
	}
	// The seen pixel (x, y) is stored at origin + x*right + y*down.
	layout, origin, right, down := m.Layout, 0, 1, m.W
	if turn == 2 || turn == 3 || turn == 7 || turn == 8 {
		origin, right = m.W-1, -1
	}
	if turn == 3 || turn == 4 || turn == 6 || turn == 7 {
		origin, down = origin+(m.H-1)*m.W, -m.W
	}
	if turn >= 5 {
		layout.W, layout.H, right, down = m.H, m.W, down, right
	}
	seen, size := raster.NewImage(layout), m.Type.Size()
	for p := range m.Planes() {
		dst, src := seen.PlaneBytes(p), m.PlaneBytes(p)
		for y := range seen.H {
			for b := range size {
				for x := range seen.W {
					dst[(y*seen.W+x)*size+b] = src[(origin+x*right+y*down)*size+b]
				}
			}
		}
	}
	return seen
}
