package tiff

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/group"
)

// omeXML is the part of the OME schema that maps planes to pages.
type omeXML struct {
	UUID   string      `xml:",attr"`
	Pixels []omePixels `xml:"Image>Pixels"`
	// BinaryOnly stands in for all the rest, which another file has.
	BinaryOnly struct {
		MetadataFile string `xml:",attr"`
	}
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
func (o *omeXML) local(path string) func(uuid, name string) bool {
	files, own := map[string]bool{}, filepath.Base(path)
	for _, pixels := range o.Pixels {
		for _, data := range pixels.TiffData {
			files[data.UUID.Value+data.UUID.FileName] = true
		}
	}
	return func(uuid, name string) bool {
		return len(files) == 1 || uuid+name == "" || o.UUID != "" && strings.TrimSpace(uuid) == o.UUID || o.UUID == "" && name == own
	}
}

func parseOME(text string) (o omeXML, err error) {
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "?")))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // only ASCII matters here
	if err := decoder.Decode(&o); err != nil {
		return o, fmt.Errorf("the OME description is damaged (%w); say what the pages are with --axes and --sizes", err)
	}
	return o, nil
}

func (m *Metadata) arrangeOME(path string) error {
	o, err := parseOME(m.description)
	if m.companion = o.BinaryOnly.MetadataFile; err != nil {
		return err
	}
	whole, err := m.gatherOME(o, path)
	if whole && m.second != "" && len(m.series) == 1 { // ImageJ's description is kept too, so it must agree
		g, n := m.imageJGrid()
		whole = n == len(m.pages) && g.Equal(m.series[0].Grid)
	}
	if whole {
		m.described = ome
	}
	return err
}

// gatherOME adds the series that are in this file, and reports whether they are all of the data set and all of the file.
func (m *Metadata) gatherOME(o omeXML, path string) (whole bool, err error) {
	local, used, kept := o.local(path), map[int]bool{}, 0
	whole = true
	for position, pixels := range o.Pixels {
		planes, claimed, elsewhere := m.omePlanes(pixels, local, used)
		if whole = whole && len(planes) == claimed; len(planes) == 0 {
			continue
		}
		if len(planes) < claimed && !elsewhere {
			m.lacks(strconv.Itoa(claimed))
		}
		if err := m.gather(planes, position, &pixels); err != nil {
			return false, err
		}
		last := m.series[len(m.series)-1]
		kept += last.T * last.Z * last.C
	}
	return whole && len(used) == len(m.pages) && kept == len(m.pages), nil
}

// arrangeByCompanion takes the description from the file beside this one that its own points to.
func (m *Metadata) arrangeByCompanion(path string) error {
	name := filepath.Base(m.companion)
	text, err := readDescription(filepath.Join(filepath.Dir(path), name))
	if err != nil || path == "" {
		return fmt.Errorf("its axes are in %q, which cannot be read; put that beside it, or give --axes and --sizes", name)
	}
	own, _ := parseOME(m.description) // it has been parsed before
	o, err := parseOME(text)
	if o.UUID = own.UUID; err == nil {
		_, err = m.gatherOME(o, path)
	}
	if err == nil && m.series == nil {
		err = fmt.Errorf("its axes should be in %q, which does not mention it; give --axes and --sizes", name)
	}
	return err
}

// readDescription returns the first description of a TIFF, or the whole of a file of XML.
func readDescription(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", cmp.Or(err, os.ErrInvalid)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	p := newParser(file, info.Size())
	if first := p.header(); p.err == nil {
		p.directory(first)
		text, _ := p.descriptions()
		return text, p.err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxHeaderBytes))
	return string(text), err
}

// placement returns the size of a voxel, or zero. Sizes that are not given follow the one along x.
func (o *omePixels) placement() group.Transform {
	attribute := func(name string) string {
		if i := slices.IndexFunc(o.Others, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
			return o.Others[i].Value
		}
		return ""
	}
	size := func(axis string) float64 {
		v, _ := strconv.ParseFloat(attribute("PhysicalSize"+axis), 64)
		unit, _ := stack.Millimetres(cmp.Or(attribute("PhysicalSize"+axis+"Unit"), "um"))
		return v * unit
	}
	return stack.Spaced(size("X"), cmp.Or(size("Y"), size("X")), cmp.Or(size("Z"), size("X")))
}

// describe returns a short description of the series alone, in ImageJ's order.
func (s series) describe(samples int) string {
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
		if len(s.pixels.Channel) == s.C {
			channels.WriteString("<Channel" + attributes(c.Attributes) + "/>")
		}
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">`+
		`<Image ID="Image:0"><Pixels DimensionOrder="XYCZT" SizeT="%d" SizeZ="%d" SizeC="%d"%s>%s<TiffData IFD="0" PlaneCount="%d"/></Pixels></Image></OME>`,
		s.T, s.Z, s.C*samples, attributes(s.pixels.Others), channels.String(), s.T*s.Z*s.C)
}

// omePlanes returns the page of each plane (t, z, c) of an image that is in this
// file, how many planes the image claims, and whether some are in other files.
func (m *Metadata) omePlanes(o omePixels, local func(uuid, name string) bool, used map[int]bool) (planes map[stack.Place]int, total int, elsewhere bool) {
	lengths, steps, total := [3]int{o.SizeT, o.SizeZ, o.SizeC}, [3]int{}, 1
	if len(used) < len(m.pages) {
		// The samples of a pixel count in SizeC, but share a page.
		lengths[2] = max(1, o.SizeC/m.pages[len(used)].samples)
	}
	if slices.Min(lengths[:]) < 1 || float64(lengths[0])*float64(lengths[1])*float64(lengths[2]) > 1<<60 || len(o.DimensionOrder) != 5 {
		return nil, 1, false
	}
	for _, letter := range o.DimensionOrder {
		if k := strings.IndexRune("TZC", letter); k >= 0 && steps[k] == 0 {
			steps[k], total = total, total*lengths[k]
		}
	}
	if slices.Contains(steps[:], 0) {
		return nil, 1, false
	}
	planes = map[stack.Place]int{}
	for _, data := range o.TiffData {
		page, count := 0, len(m.pages)
		if data.IFD != nil {
			page, count = *data.IFD, 1
		}
		if data.PlaneCount != nil {
			count = *data.PlaneCount
		}
		plane := data.FirstT*steps[0] + data.FirstZ*steps[1] + data.FirstC*steps[2]
		here := local(data.UUID.Value, data.UUID.FileName)
		if elsewhere = elsewhere || !here; page < 0 || plane < 0 || !here {
			continue
		}
		// A single plane may borrow a page, as Micro-Manager has those do that it never took.
		for borrows := count == 1; count > 0 && plane < total && page < len(m.pages) && (borrows || !used[page]); count, plane, page = count-1, plane+1, page+1 {
			planes[stack.Place{plane / steps[0] % lengths[0], plane / steps[1] % lengths[1], plane / steps[2] % lengths[2]}] = page
			used[page] = true
		}
	}
	return planes, total, elsewhere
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
