package tiff

import (
	"image/color"
	"slices"

	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/raster"
)

// Photometric interpretations.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	paletted    = 3
	cmyk        = 5
	yCbCr       = 6
)

// Sample formats.
const (
	unsigned = 1
	signed   = 2
	floating = 3
)

// straightAlpha is the meaning of an extra sample that is opacity, not premultiplied.
const straightAlpha = 2

// A form is what a page's pixels are, apart from how they are packed.
type form struct {
	w, h        int
	samples     int
	bits        int
	format      int
	photometric int
	planar      bool // each sample has its own blocks
	lastExtra   int  // meaning of the last sample, if it is an extra one
}

// A page is one directory's picture, stored as blocks: strips or tiles.
type page struct {
	form
	directory       uint64 // where it is
	sample          raster.Type
	compression     int
	predictor       int
	reversed        bool // bits fill each byte from its low end
	lumaChroma      bool // JPEG blocks hold YCbCr
	tiled           bool
	blockW, blockH  int
	offsets, counts []uint64
	jpegTables      []byte
	kept            []field // carried over to an output
}

// keptTags hold calibration and display settings. The list is for every page; the first page adds to it.
var (
	keptTags      = []uint16{tagOrientation, tagXResolution, tagYResolution, tagResolutionUnit}
	firstKeptTags = append([]uint16{tagColorProfile, tagImageJCounts, tagImageJMetadata}, keptTags...)
)

// page describes the current directory, and checks that the file holds all of its pixels.
func (p *parser) page(keep []uint16) *page {
	g := &page{
		directory: p.at,
		w:         p.integer(tagWidth, 0), h: p.integer(tagHeight, 0),
		samples: p.integer(tagSamples, 1), bits: p.integer(tagBits, 1), format: p.integer(tagSampleFormat, unsigned),
		photometric: p.integer(tagPhotometric, blackIsZero),
		compression: p.integer(tagCompression, uncompressed),
		predictor:   p.integer(tagPredictor, 1),
		reversed:    p.integer(tagFillOrder, 1) == 2,
		tiled:       p.find(tagTileOffsets).count > 0,
		jpegTables:  p.load(tagJPEGTables).value,
	}
	g.planar = g.samples > 1 && p.integer(tagPlanar, 1) == 2
	if extra := p.integers(tagExtraSamples); len(extra) > 0 && g.samples > 1 {
		g.lastExtra = int(extra[len(extra)-1] & 3)
	}
	for _, tag := range keep {
		if f := p.load(tag); f.count > 0 {
			g.kept = append(g.kept, f)
		}
	}
	p.checkEncoding(g)
	if g.photometric == paletted && p.err == nil {
		if colors := p.load(tagColorMap); g.bits <= 16 && g.samples == 1 && colors.kind == kindShort && colors.count >= 3<<g.bits {
			g.kept = append(g.kept, colors)
		} else {
			g.photometric = blackIsZero
		}
	}
	if p.err == nil {
		p.locateBlocks(g)
	}
	return g
}

// checkEncoding settles the sample type, and refuses by name what cannot be decoded.
func (p *parser) checkEncoding(g *page) {
	if _, ok := expansions[g.compression]; !ok {
		p.failf("TIFF compression %s is not supported; save the file with deflate, zstd, LZW or none", nameOf(g.compression, compressionNames))
	}
	if g.compression == jpegCoded && g.photometric == yCbCr {
		g.photometric, g.lumaChroma = rgb, true
	}
	if g.compression == uncompressed || g.compression == packBits {
		g.predictor = 1 // as libtiff does
	}
	if name, rare := photometricNames[g.photometric]; rare {
		p.failf("TIFF colour encoding %s is not supported; save the file as RGB or grey", name)
	}
	var known bool
	if g.sample, known = sampleType(g.format, g.bits); !known {
		p.failf("%d-bit %s TIFF samples are not supported", g.bits, nameOf(g.format, formatNames))
	}
	if depths := p.integers(tagBits); len(depths) > 1 && slices.Min(depths) != slices.Max(depths) {
		p.failf("TIFF samples of mixed depths %v are not supported", depths[:min(len(depths), 4)])
	}
	fax := g.compression == fax3 || g.compression == fax4
	switch {
	case g.w == 0 || g.h == 0 || g.samples == 0 || g.photometric == rgb && g.samples < 3 || fax && g.bits*g.samples != 1:
		p.failf("the TIFF is damaged: a page has %dx%d pixels of %d samples", g.w, g.h, g.samples)
	case g.samples > maxSamples:
		p.check(limit.Count(g.samples, maxSamples, "samples in a pixel"))
	case g.compression == fax3 && p.integer(tagFaxOptions, 0)&1 != 0:
		p.failf("TIFF compression CCITT Group 3 2-D is not supported")
	case g.compression == jpegCoded && (g.bits != 8 || g.blockSamples() != 1 && g.blockSamples() != 3):
		p.failf("JPEG in TIFF with %d samples of %d bits is not supported", g.samples, g.bits)
	case g.predictor > floatDifferences || g.predictor > 1 && (g.bits < 8 || g.bits&(g.bits-1) != 0):
		p.failf("TIFF predictor %d on %d-bit samples is not supported", g.predictor, g.bits)
	}
	p.check(limit.Image(g.w, g.h, g.samples*g.sample.Size()))
}

var (
	formatNames      = map[int]string{unsigned: "unsigned", signed: "signed", floating: "floating-point", 5: "complex", 6: "complex"}
	photometricNames = map[int]string{yCbCr: "YCbCr", 8: "CIELAB", 9: "ICCLAB", 10: "ITULAB", 32844: "LogL", 32845: "LogLuv"}
)

// sampleType returns the type that holds a sample. 64-bit integers, NumPy's
// default for labels, are held in 32 bits.
func sampleType(format, bits int) (raster.Type, bool) {
	switch {
	case format == floating && bits == 64:
		return raster.Float64, true
	case format == floating:
		return raster.Float32, bits == 32
	case format == signed && bits == 8:
		return raster.Int8, true
	case format == signed && bits == 16:
		return raster.Int16, true
	case format == signed:
		return raster.Int32, bits == 32 || bits == 64
	case format != unsigned || bits == 0:
		return 0, false
	case bits <= 8:
		return raster.Uint8, true
	case bits <= 16:
		return raster.Uint16, true
	}
	return raster.Uint32, bits == 32 || bits == 64
}

// locateBlocks finds the strips or tiles, and checks that they can hold the page.
func (p *parser) locateBlocks(g *page) {
	if g.tiled {
		g.blockW, g.blockH = p.integer(tagTileWidth, 0), p.integer(tagTileHeight, 0)
		g.offsets, g.counts = p.integers(tagTileOffsets), p.integers(tagTileCounts)
	} else {
		g.blockW, g.blockH = g.w, min(g.h, p.integer(tagRowsPerStrip, g.h))
		g.offsets, g.counts = p.integers(tagStripOffsets), p.integers(tagStripCounts)
	}
	if g.blockW == 0 || g.blockH == 0 || max(g.blockW, g.blockH) > limit.Side || float64(g.rowBytes())*float64(g.blockH) > limit.ItemBytes {
		p.failf("the TIFF is damaged: its blocks are %dx%d pixels", g.blockW, g.blockH)
		return
	}
	n := g.blocksPerPlane() * g.samples / g.blockSamples()
	raw := g.compression == uncompressed
	if len(g.offsets) < n || len(g.counts) < n && (!raw || len(g.counts) > 0) {
		p.failf("the TIFF is damaged: a page needs %d blocks and lists %d", n, min(len(g.offsets), len(g.counts)))
		return
	}
	if len(g.counts) == 0 {
		g.counts = make([]uint64, n)
	}
	g.offsets, g.counts = g.offsets[:n], g.counts[:n]
	for i, offset := range g.offsets {
		need := uint64(g.block(i).rows * g.rowBytes())
		if raw {
			g.counts[i] = need // writers often misstate it
		}
		if p.holds(offset, g.counts[i]) && (offset == 0 || g.counts[i]*expansions[g.compression] < need) {
			p.failf("the TIFF is damaged: %d bytes at offset %d cannot hold a block of %d", g.counts[i], offset, need)
		}
	}
}

// keptWithout returns a copy of the kept fields that lacks some tags.
func (g *page) keptWithout(tags ...uint16) []field {
	return slices.DeleteFunc(slices.Clone(g.kept), func(f field) bool { return slices.Contains(tags, f.tag) })
}

// storedBytes returns the size of the page in its file.
func (g *page) storedBytes() (sum uint64) {
	for _, count := range g.counts {
		sum += count
	}
	return sum
}

// blockSamples returns how many samples of a pixel share a block.
func (f form) blockSamples() int {
	if f.planar {
		return 1
	}
	return f.samples
}

func (g *page) rowBytes() int { return ceilDiv(g.blockW*g.blockSamples()*g.bits, 8) }

func (g *page) blocksPerPlane() int { return ceilDiv(g.w, g.blockW) * ceilDiv(g.h, g.blockH) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// A block is where a strip or tile goes.
type block struct {
	plane, x, y int
	rows        int // as stored; a tile's may overhang the page
}

func (g *page) block(i int) block {
	across, within := ceilDiv(g.w, g.blockW), i%g.blocksPerPlane()
	b := block{plane: i / g.blocksPerPlane(), x: within % across * g.blockW, y: within / across * g.blockH, rows: g.blockH}
	if !g.tiled {
		b.rows = min(b.rows, g.h-b.y)
	}
	return b
}

// bilevel reports whether the page is black and white. It is read as 0 and 255.
func (f form) bilevel() bool { return f.bits == 1 && f.photometric != paletted }

// palette returns the colours of a page with at most 256.
func (g *page) palette(d dialect) color.Palette {
	table := g.kept[len(g.kept)-1]
	colors := make(color.Palette, 1<<g.bits)
	for i := range colors {
		at := func(c int) uint16 { return uint16(d.number(table.value[2*(c*int(table.count/3)+i):][:2])) }
		colors[i] = color.RGBA64{R: at(0), G: at(1), B: at(2), A: 0xffff}
	}
	return colors
}
