package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/congeal/congeal/item"
)

// A page is all that a report shows. The template prints the fields that are
// left out of the JSON, and the scripts draw the rest.
type page struct {
	Command string   `json:"-"`
	Title   string   `json:"-"`
	Input   string   `json:"-"` // what the items were read from
	Facts   []fact   `json:"-"`
	Notes   []string `json:"-"`

	Findings   []finding        `json:"findings"`
	Place      string           `json:"place"` // that all names start with
	Names      []string         `json:"names"` // without it
	Columns    []column         `json:"columns"`
	Order      packed[int32]    `json:"order"` // the items, worst first
	Flags      map[int32]string `json:"flags"` // why an item needs a look
	Thumbnails map[int][]figure `json:"thumbnails"`
	Captions   []string         `json:"captions"`        // of each item's thumbnails
	Scale      *scale           `json:"scale,omitempty"` // of the heat in them
	Space      *space           `json:"space,omitempty"`
	Sections   []section        `json:"sections"`

	noun     string // for an item
	statuses []item.Status
	groups   []column
	flagged  []int32
	remarks  map[int32][]string // each item's flags, and words that need no look

	drawingBytes int // the bound for this page's thumbnails
	sampleSide   int // of thumbnails, past the first few
}

// A fact is a headline figure.
type fact struct{ Value, Label string }

// A section is drawn by the script for its Kind; see assets/main.js.
type section struct {
	Kind  string `json:"kind"`
	Title string `json:"-"`
	Note  string `json:"-"`
	Data  any    `json:"data"`
}

// A stage is a row of captioned figures. With several frames it is a film, and frame f shows Items[f].
// A film with no Frames plays the thumbnails of its Items.
type stage struct {
	Title    string     `json:"title"`
	Note     string     `json:"note"`
	Captions []string   `json:"captions"`
	Frames   [][]figure `json:"frames"`
	Items    []int      `json:"items"`
	Scale    *scale     `json:"scale,omitempty"`
}

// A scale is the legend of a heat map: what is measured, and its values at the two ends.
type scale struct {
	Label string `json:"label"`
	Low   string `json:"low"`
	High  string `json:"high"`
}

// newPage starts the page for a result that has count of the items.
func newPage(command string, items item.Collection, count int, o Options) (*page, error) {
	if count != items.Len() || count == 0 {
		return nil, fmt.Errorf("the result has %d items, and the collection %d", count, items.Len())
	}
	p := &page{
		Command: command, noun: "item", Notes: o.Notes, Names: make([]string, count), statuses: make([]item.Status, count),
		Flags: map[int32]string{}, remarks: map[int32][]string{}, Thumbnails: map[int][]figure{},
		drawingBytes: drawingBytes, sampleSide: thumbnailSide,
	}
	for i := range p.Names {
		p.Names[i] = items.Name(i)
	}
	p.Place = cutCommonPlace(p.Names)
	p.Input = describeInput(p.Place, p.Names)
	for _, group := range o.Groups {
		if len(group.Values) != count {
			return nil, fmt.Errorf("group %q has %d values for %d items", group.Name, len(group.Values), count)
		}
		p.groups = append(p.groups, groupColumn(group))
	}
	if folders := wordColumn("folder", count, func(i int) string { return folderOf(p.Names[i]) }); len(folders.Levels) > 1 && len(folders.Levels) < count {
		p.groups = append(p.groups, folders)
	}
	return p, nil
}

// folderOf returns name up to and with its last separator.
func folderOf(name string) string { return name[:strings.LastIndexAny(name, `/\`)+1] }

// cutCommonPlace removes and returns the file that holds all items, or else the folder.
func cutCommonPlace(names []string) string {
	common := folderOf(names[0])
	file := names[0][:max(strings.LastIndex(names[0], "#"), 0)]
	oneFile := len(file) > len(common)
	for _, name := range names {
		oneFile = oneFile && strings.HasPrefix(name, file+"#")
		for !strings.HasPrefix(name, common) {
			common = folderOf(common[:len(common)-1])
		}
	}
	if oneFile {
		common = file
	}
	for i, name := range names {
		names[i] = name[len(common):]
	}
	return common
}

// describeInput names the file or folder that holds all items, or else the first few that do.
func describeInput(place string, names []string) string {
	if place = strings.TrimRight(place, `/\`); strings.Trim(place, `./\`) != "" {
		return place
	}
	const mostNamed = 3
	var inputs []string
	for _, name := range names {
		if end := strings.IndexAny(strings.TrimLeft(name, `./\`), `/\#`); end >= 0 {
			name = name[:len(name)-len(strings.TrimLeft(name, `./\`))+end]
		}
		inputs = append(inputs, name)
	}
	if inputs = slices.Compact(inputs); len(inputs) > mostNamed {
		return fmt.Sprintf("%s and %s more", inputs[0], counted(len(inputs)-1))
	}
	return strings.Join(inputs, ", ")
}

func (p *page) addFact(label, format string, args ...any) {
	p.Facts = append(p.Facts, fact{Value: fmt.Sprintf(format, args...), Label: label})
}

func (p *page) addSection(kind, title, note string, data any) {
	p.Sections = append(p.Sections, section{Kind: kind, Title: title, Note: note, Data: data})
}

// rank orders the items by falling badness, after those that failed.
func (p *page) rank(badness func(i int) float64) {
	keys := make([]float64, len(p.Names))
	p.Order = make([]int32, len(keys))
	for i := range keys {
		if p.Order[i], keys[i] = int32(i), badness(i); p.statuses[i] != item.OK {
			keys[i] = math.Inf(1)
		}
	}
	slices.SortStableFunc(p.Order, func(a, b int32) int { return cmp.Compare(keys[b], keys[a]) })
}

// promoteFlagged moves the flagged items ahead of the rest, in the order of the findings.
func (p *page) promoteFlagged() {
	p.Order = slices.Concat(p.flagged, p.where(func(i int) bool { return p.Flags[int32(i)] == "" }))
}

// where returns the items that pass a test, worst first.
func (p *page) where(test func(i int) bool) []int32 {
	return slices.DeleteFunc(slices.Clone(p.Order), func(i int32) bool { return !test(int(i)) })
}

// ok reports whether item i took part in the result.
func (p *page) ok(i int) bool { return p.statuses[i] == item.OK }

// addGallery shows the thumbnails, each over its values in those of the labelled columns that the page has.
func (p *page) addGallery(title, note string, labels ...string) {
	labels = slices.DeleteFunc(labels, func(label string) bool { return !p.hasColumn(label) })
	p.addSection("gallery", title, note, map[string]any{"labels": labels, "tileWidth": max(120*len(p.Captions), 160) + 30})
}

func (p *page) hasColumn(label string) bool {
	return slices.ContainsFunc(p.Columns, func(c column) bool { return c.Label == label })
}

// addExplorer ends the page with the plot and table. An empty x is the item's
// number, and colour is used when there are no groups.
func (p *page) addExplorer(x, y, colour string) {
	var lead []column
	if slices.ContainsFunc(p.statuses, func(s item.Status) bool { return s != item.OK }) {
		lead = append(lead, wordColumn("status", len(p.Names), func(i int) string { return string(p.statuses[i]) }))
	}
	if flags := wordColumn("flag", len(p.Names), p.remarksOn); len(flags.Levels) > 0 {
		lead = append(lead, flags)
	}
	for k, group := range p.groups {
		taken := func(c column) bool { return c.Label == group.Label }
		for group.Label == "item" || group.Label == "name" || slices.ContainsFunc(p.Columns, taken) || slices.ContainsFunc(lead, taken) {
			group.Label += " (given)"
		}
		if lead = append(lead, group); k == 0 {
			colour = group.Label
		}
	}
	p.Columns = append(lead, p.Columns...)
	p.addSection("explorer", "All items", "Point at a mark to see its item, and click a mark or a row to inspect it. Click a heading to sort.",
		map[string]string{"x": x, "y": y, "colour": colour})
}
