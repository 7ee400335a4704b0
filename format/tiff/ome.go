package tiff

import (
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// omeXML is the part of the OME schema that maps planes to pages.
type omeXML struct {
	UUID   string      `xml:",attr"`
	Pixels []omePixels `xml:"Image>Pixels"`
}

type omePixels struct {
	DimensionOrder      string     `xml:",attr"`
	SizeT, SizeZ, SizeC int        `xml:",attr"`
	Others              []xml.Attr `xml:",any,attr"` // the size, type and calibration
	Channel             []struct {
		Attributes []xml.Attr `xml:",any,attr"`
	}
	TiffData []struct {
		IFD, PlaneCount        *int `xml:",attr"`
		FirstT, FirstZ, FirstC int  `xml:",attr"`
		UUID                   struct {
			FileName string `xml:",attr"`
			Value    string `xml:",chardata"`
		}
	}
}

// local returns a test of whether a TiffData's UUID names the file being read.
// A data set may be spread over many files, each with the description of all.
func (o *omeXML) local(file io.ReaderAt) func(uuid, name string) bool {
	files, own := map[string]bool{}, ""
	for _, pixels := range o.Pixels {
		for _, data := range pixels.TiffData {
			files[data.UUID.Value+data.UUID.FileName] = true
		}
	}
	if named, ok := file.(interface{ Name() string }); ok {
		own = filepath.Base(named.Name())
	}
	return func(uuid, name string) bool {
		return len(files) == 1 || uuid+name == "" || o.UUID != "" && strings.TrimSpace(uuid) == o.UUID || o.UUID == "" && name == own
	}
}

func (m *Metadata) arrangeOME(p *parser) {
	var o omeXML
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(m.description, "?")))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // only ASCII matters here
	if err := decoder.Decode(&o); err != nil {
		p.failf("the OME description is damaged: %w", err)
		return
	}
	local, used, whole := o.local(p.file), map[int]bool{}, true
	for _, pixels := range o.Pixels {
		planes, all := m.omePlanes(pixels, local, used)
		whole = whole && all
		if len(planes) == 0 {
			continue
		}
		frames, lengths := omeFrames(planes)
		if frames == nil {
			p.failf("the OME-TIFF lacks some channels or slices of its time points")
			return
		}
		m.frames, m.series = append(m.frames, frames...), append(m.series, series{frames, lengths, pixels})
	}
	if whole && len(used) == len(m.pages) {
		m.described = ome
	} else if len(m.series) == 1 {
		*m = *m.only(m.series[0])
	}
}

// A series is the part of an OME image that is in this file.
type series struct {
	frames  []frame
	lengths [3]int // in t, z and pages of channels
	pixels  omePixels
}

// only returns the metadata of a file that holds nothing but the series.
func (m *Metadata) only(s series) *Metadata {
	own := &Metadata{dialect: m.dialect, described: ome}
	for _, f := range s.frames {
		for _, i := range f.pages {
			own.pages = append(own.pages, m.pages[i])
		}
	}
	own.frames = denseGrid(s.lengths[0], s.lengths[1], s.lengths[2])
	attributes := func(list []xml.Attr) string {
		var text strings.Builder
		for _, a := range list {
			if a.Name.Space == "" && a.Name.Local != "xmlns" {
				text.WriteString(" " + a.Name.Local + `="` + html.EscapeString(a.Value) + `"`)
			}
		}
		return text.String()
	}
	var channels strings.Builder
	for _, c := range s.pixels.Channel {
		if len(s.pixels.Channel) == s.lengths[2] {
			channels.WriteString("<Channel" + attributes(c.Attributes) + "/>")
		}
	}
	own.description = fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">`+
		`<Image ID="Image:0"><Pixels DimensionOrder="XYCZT" SizeT="%d" SizeZ="%d" SizeC="%d"%s>%s<TiffData IFD="0" PlaneCount="%d"/></Pixels></Image></OME>`,
		s.lengths[0], s.lengths[1], s.lengths[2]*own.pages[0].samples, attributes(s.pixels.Others), channels.String(), len(own.pages))
	return own
}

// omePlanes returns the page of each plane (t, z, c) of an image that is in this
// file and not yet used, and whether those are all of its planes.
func (m *Metadata) omePlanes(o omePixels, local func(uuid, name string) bool, used map[int]bool) (map[[3]int]int, bool) {
	lengths, steps, total := [3]int{o.SizeT, o.SizeZ, o.SizeC}, [3]int{}, 1
	if len(used) < len(m.pages) {
		// The samples of a pixel count in SizeC, but share a page.
		lengths[2] = max(1, o.SizeC/m.pages[len(used)].samples)
	}
	if product(lengths[:]...) == 0 || len(o.DimensionOrder) != 5 {
		return nil, false
	}
	for _, letter := range o.DimensionOrder {
		if k := strings.IndexRune("TZC", letter); k >= 0 && steps[k] == 0 {
			steps[k], total = total, total*lengths[k]
		}
	}
	if slices.Contains(steps[:], 0) {
		return nil, false
	}
	planes := map[[3]int]int{}
	for _, data := range o.TiffData {
		page, count := 0, len(m.pages)
		if data.IFD != nil {
			page, count = *data.IFD, 1
		}
		if data.PlaneCount != nil {
			count = *data.PlaneCount
		}
		plane := data.FirstT*steps[0] + data.FirstZ*steps[1] + data.FirstC*steps[2]
		if page < 0 || plane < 0 || !local(data.UUID.Value, data.UUID.FileName) {
			continue
		}
		for ; count > 0 && plane < total && page < len(m.pages) && !used[page]; count, plane, page = count-1, plane+1, page+1 {
			planes[[3]int{plane / steps[0] % lengths[0], plane / steps[1] % lengths[1], plane / steps[2] % lengths[2]}] = page
			used[page] = true
		}
	}
	return planes, len(planes) == total
}

// omeFrames returns the frames of planes that fill a grid, or nil, and the lengths of the grid.
func omeFrames(planes map[[3]int]int) ([]frame, [3]int) {
	order := slices.SortedFunc(maps.Keys(planes), func(a, b [3]int) int { return slices.Compare(a[:], b[:]) })
	var n [3]int
	for k := range n {
		seen := map[int]bool{}
		for _, plane := range order {
			seen[plane[k]] = true
		}
		n[k] = len(seen)
	}
	if product(n[:]...) != len(order) {
		return nil, n
	}
	frames := denseGrid(n[0], n[1], n[2])
	for _, f := range frames {
		for k, i := range f.pages {
			f.pages[k] = planes[order[i]]
		}
	}
	return frames, n
}

// resizeOME returns the description for a new file, which has no UUID. If w is not 0, every image takes that size.
func (m *Metadata) resizeOME(w, h int) string {
	const prefix, quoted = `(?:\w+:)?`, `\s*=\s*(?:"[^"]*"|'[^']*')`
	text := regexp.MustCompile(`<`+prefix+`UUID\b[^>]*(?:/>|>[^<]*</`+prefix+`UUID>)`).ReplaceAllString(m.description, "")
	set := func(element, attribute, to string) {
		text = regexp.MustCompile(`(<`+prefix+element+`\b[^>]*?)\s`+attribute+quoted).ReplaceAllString(text, "${1}"+to)
	}
	set("OME", "UUID", "")
	if w > 0 {
		set("Pixels", "SizeX", ` SizeX="`+strconv.Itoa(w)+`"`)
		set("Pixels", "SizeY", ` SizeY="`+strconv.Itoa(h)+`"`)
	}
	return text
}
