package tiff

import (
	"cmp"
	"image/color"
	"slices"
)

// stripBytes returns the size of a written strip, which is a whole plane.
func (f form) stripBytes() int { return f.h * ceilDiv(f.w*f.blockSamples()*f.bits, 8) }

// pack returns the planes of a page as they are stored. The result is valid until the next call.
func (w *Writer) pack(planes []byte, f form) []byte {
	size := len(planes) / (f.w * f.h * f.samples)
	swap := w.bigEndian && f.bits > 8
	if f.blockSamples() > 1 || swap {
		w.scratch = slices.Grow(w.scratch[:0], len(planes))[:len(planes)]
		n := len(planes) / size / f.blockSamples()
		for s := range f.blockSamples() {
			copyStrided(w.scratch[s*size:], f.blockSamples(), planes[s*n*size:], 1, n, size)
		}
		planes = w.scratch
	}
	if f.bits == 1 {
		return f.packBits(planes)
	}
	if f.bits > 8*size {
		planes = f.widen(planes)
	}
	if swap {
		swapBytes(planes, f.bits/8)
	}
	return planes
}

// packBits undoes what [page.unpack] does to samples of one bit.
func (f form) packBits(samples []byte) (packed []byte) {
	for row := range slices.Chunk(samples, f.w*f.blockSamples()) {
		for eight := range slices.Chunk(row, 8) {
			var b byte
			for i, v := range eight {
				if f.bilevel() {
					v >>= 7
				}
				if (v != 0) != (f.photometric == whiteIsZero) {
					b |= 0x80 >> i
				}
			}
			packed = append(packed, b)
		}
	}
	return packed
}

// widen returns 32-bit integers as 64-bit ones.
func (f form) widen(samples []byte) []byte {
	t, _ := sampleType(f.format, f.bits)
	wide := make([]byte, 0, 2*len(samples))
	for sample := range slices.Chunk(samples, 4) {
		wide = le.AppendUint64(wide, uint64(int64(t.Get(sample))))
	}
	return wide
}

// newField returns a field of integers.
func (d dialect) newField(tag, kind uint16, values ...int) field {
	f := field{tag: tag, kind: kind, count: uint64(len(values))}
	for _, v := range values {
		f.value = d.appendNumber(f.value, int(kindSizes[kind]), uint64(v))
	}
	return f
}

func (d dialect) colorMap(palette color.Palette, bits int) field {
	n := 1 << bits
	values := make([]int, 3*n)
	for i, c := range palette[:min(len(palette), n)] {
		r, g, b, _ := c.RGBA()
		values[i], values[n+i], values[2*n+i] = int(r), int(g), int(b)
	}
	return d.newField(tagColorMap, kindShort, values...)
}

// fields returns the page's directory, in order of tag.
func (g writtenPage) fields(d dialect, descriptions ...string) []field {
	strips, offsetKind := g.samples/g.blockSamples(), uint16(kindLong)
	if d.word == 8 {
		offsetKind = kindLong8
	}
	offsets := make([]int, strips)
	for i := range offsets {
		offsets[i] = int(g.offset) + i*g.stripBytes()
	}
	fields := append([]field{
		d.newField(tagWidth, kindLong, g.w),
		d.newField(tagHeight, kindLong, g.h),
		d.newField(tagBits, kindShort, slices.Repeat([]int{g.bits}, g.samples)...),
		d.newField(tagCompression, kindShort, uncompressed),
		d.newField(tagPhotometric, kindShort, g.photometric),
		d.newField(tagStripOffsets, offsetKind, offsets...),
		d.newField(tagSamples, kindShort, g.samples),
		d.newField(tagRowsPerStrip, kindLong, g.h),
		d.newField(tagStripCounts, offsetKind, slices.Repeat([]int{g.stripBytes()}, strips)...),
		d.newField(tagPlanar, kindShort, min(strips, 2)),
		d.newField(tagSampleFormat, kindShort, slices.Repeat([]int{g.format}, g.samples)...),
	}, g.kept...)
	if extra := make([]int, max(0, g.samples-g.colorSamples())); len(extra) > 0 {
		extra[len(extra)-1] = g.lastExtra
		fields = append(fields, d.newField(tagExtraSamples, kindShort, extra...))
	}
	for _, text := range descriptions {
		if text != "" {
			fields = append(fields, field{tagDescription, kindASCII, uint64(len(text) + 1), []byte(text + "\x00")})
		}
	}
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(a.tag, b.tag) })
	return fields
}

// colorSamples returns how many samples of a pixel are not extra ones.
func (f form) colorSamples() int {
	switch f.photometric {
	case rgb:
		return 3
	case cmyk:
		return 4
	}
	return 1
}

// appendDirectory appends a directory and its long values to b, which starts at
// offset base. If chained, it points to what will be appended next.
func (d dialect) appendDirectory(b []byte, fields []field, base int64, chained bool) []byte {
	var values []byte
	valuesAt := uint64(base) + uint64(len(b)+d.countSize()+len(fields)*d.fieldSize()+d.word)
	b = d.appendNumber(b, d.countSize(), uint64(len(fields)))
	for _, f := range fields {
		b = d.appendNumber(d.appendNumber(d.appendNumber(b, 2, uint64(f.tag)), 2, uint64(f.kind)), d.word, f.count)
		if len(f.value) <= d.word {
			b = append(append(b, f.value...), make([]byte, d.word-len(f.value))...)
			continue
		}
		b = d.appendNumber(b, d.word, valuesAt+uint64(len(values)))
		values = append(append(values, f.value...), make([]byte, len(f.value)%2)...)
	}
	var next uint64
	if chained {
		next = valuesAt + uint64(len(values))
	}
	return append(d.appendNumber(b, d.word, next), values...)
}
