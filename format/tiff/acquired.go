package tiff

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/format/stack"
)

// arrangeAsAcquired finds the series from what acquisition programs write beside the description, if anything.
func (m *Metadata) arrangeAsAcquired(p *parser, path string) error {
	settings := p.text(p.fieldOf(m.pages[0], tagSoftware)) + "\n" + m.description
	switch {
	case p.fieldOf(m.pages[0], tagMicroManager).count > 0:
		return m.arrangeByPage(p)
	case setting(settings, "channelSave")+setting(settings, "channelsSave")+setting(settings, "numberOfChannelsSave") != "":
		return m.arrangeScanImage(settings)
	case m.companion != "":
		return m.arrangeByCompanion(path)
	}
	return nil
}

// gather adds the series of pages whose places are known.
func (m *Metadata) gather(planes map[stack.Place]int, position int, pixels *omePixels) error {
	if m.series == nil && len(planes) > 0 {
		m.Position = position
		m.Start = slices.MinFunc(slices.Collect(maps.Keys(planes)), func(a, b stack.Place) int { return slices.Compare(a[:], b[:]) })
	}
	g, unfinished, err := stack.Gather(planes)
	if err != nil {
		m.series = nil
		return err
	}
	if m.series = append(m.series, series{g, pixels}); unfinished > 0 {
		m.Note = "leaving out a time point at its start or end that is not complete"
	}
	return nil
}

// A stamp is what Micro-Manager and NDTiff say of a page.
type stamp struct {
	Axes                                                map[string]any // NDTiff's: numbers, or names
	FrameIndex, SliceIndex, ChannelIndex, PositionIndex any
	PixelSizeUm                                         any
	Depth                                               any `json:"ZPosition_um_Intended"`
}

// arrangeByPage takes each page's place from its own stamp. Every axis but time, Z and channel makes series.
func (m *Metadata) arrangeByPage(p *parser) error {
	var order []string
	positions, ranks := map[string]map[stack.Place]int{}, map[any]int{}
	rank := func(v any) int {
		if n, err := strconv.ParseFloat(fmt.Sprint(v), 64); err == nil && n == math.Trunc(n) {
			return int(n)
		}
		name := fmt.Sprint(v) // names keep the order that they first come in
		ranks[name] = cmp.Or(ranks[name], len(ranks)+1)
		return ranks[name]
	}
	var pixel float64
	var first int // position
	depths := map[int]float64{}
	for i, g := range m.pages {
		var s stamp
		if json.Unmarshal([]byte(p.text(p.fieldOf(g, tagMicroManager))), &s, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) != nil {
			return fmt.Errorf("page %d does not say where it belongs; say what the pages are with --axes and --sizes", i)
		}
		if s.Axes == nil {
			s.Axes = map[string]any{"time": s.FrameIndex, "z": s.SliceIndex, "channel": s.ChannelIndex, "position": s.PositionIndex}
		}
		place := stack.Place{rank(s.Axes["time"]), rank(s.Axes["z"]), rank(s.Axes["channel"])}
		if i == 0 {
			first, _ = strconv.Atoi(fmt.Sprint(s.Axes["position"]))
		}
		maps.DeleteFunc(s.Axes, func(name string, _ any) bool { return name == "time" || name == "z" || name == "channel" })
		position := fmt.Sprint(s.Axes)
		if positions[position] == nil {
			positions[position], order = map[stack.Place]int{}, append(order, position)
		}
		if _, taken := positions[position][place]; taken {
			return errors.New("its pages claim the same places; say what they are with --axes and --sizes")
		}
		positions[position][place] = i
		pixel, _ = s.PixelSizeUm.(float64)
		if depth, ok := s.Depth.(float64); ok && position == order[0] {
			depths[place[1]] = depth
		}
	}
	step := pixel
	if z := slices.Sorted(maps.Keys(depths)); len(z) > 1 {
		step = math.Abs(depths[z[1]] - depths[z[0]])
	}
	m.toWorld = stack.Spaced(pixel*micron, pixel*micron, step*micron)
	for _, position := range order {
		if err := m.gather(positions[position], first, nil); err != nil {
			return err
		}
	}
	return nil
}

// arrangeScanImage follows ScanImage's settings. The saved channels run fastest, then the frames
// taken at one slice, then the slices and any frames lost while the focus flies back, then the volumes.
func (m *Metadata) arrangeScanImage(settings string) error {
	first := func(keys ...string) (value string) {
		for _, key := range keys {
			value = cmp.Or(value, setting(settings, key))
		}
		return value
	}
	number := func(keys ...string) int {
		n, _ := strconv.Atoi(first(keys...))
		return min(max(n, 1), maxPages)
	}
	on := func(keys ...string) bool { return first(keys...) == "true" || first(keys...) == "1" }
	saved := strings.FieldsFunc(first("channelSave", "channelsSave"), func(r rune) bool { return r < '0' || r > '9' })
	channels, averaged := max(len(saved), number("numberOfChannelsSave")), number("logAverageFactor", "acqNumAveragedFrames", "numAvgFramesSave")
	z, repeats, period := 1, 1, 1
	if fast := on("hFastZ.enable", "fastZEnable"); first("hStackManager.enable") == "" || on("hStackManager.enable") {
		z = number("hStackManager.actualNumSlices", "hStackManager.numSlices", "stackNumSlices", "numberOfZSlices")
		if z > 1 && (!fast || first("hStackManager.enable") != "") {
			repeats = max(1, number("hStackManager.framesPerSlice", "acqNumFrames", "acq.numberOfFrames")/averaged)
		}
		if period = z * repeats; fast && z > 1 {
			period = max(period, number("numFramesPerVolumeWithFlyback", "hFastZ.numFramesPerVolume", "fastZNumFramesPerVolume"))
		}
	}
	if channels == 1 && z == 1 {
		return nil
	}
	// A long run goes on in further files, which may begin within a volume.
	before, planes := 0, map[stack.Place]int{}
	if n, err := strconv.Atoi(first("frameNumberAcquisition")); err == nil && n > 0 {
		before = (n - 1) / averaged
	}
	for i := range m.pages {
		frame := before + i/channels
		if within := frame % period; within < z*repeats {
			planes[stack.Place{frame/period*repeats + within%repeats, within / repeats, i % channels}] = i
		}
	}
	if step, err := strconv.ParseFloat(first("actualStackZStepSize", "stackZStepSize", "zStepSize"), 64); err == nil && m.keptNumber(tagResolutionUnit) == centimetres {
		m.toWorld = stack.Spaced(10/m.keptNumber(tagXResolution), 10/m.keptNumber(tagYResolution), math.Abs(step)*micron)
	}
	if period > z*repeats {
		m.Note = "leaving out the frames taken while the focus flew back"
	}
	return m.gather(planes, 0, nil)
}
