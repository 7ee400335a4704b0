package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
)

// Discover writes the page for items that were sorted into groups: each group's
// mean and some of its members, and then the items that fit their groups least.
func Discover(ctx context.Context, w io.Writer, items item.Collection, d *classify.Discovery, o Options) error {
	p, err := newPage("discover", items, len(d.Items), o)
	if err != nil {
		return err
	}
	p.Title = plural(len(d.Items), "item") + " in " + plural(len(d.Groups), "group")
	number := func(g int) string {
		if g < 0 {
			return ""
		}
		return strconv.Itoa(g + 1)
	}
	p.addWords("group", func(i int) string { return number(d.Items[i].Group) })
	p.addWords("runner-up", func(i int) string { return number(d.Items[i].RunnerUp) })
	agreements := p.addNumbers("agreement", "The share of the item's neighbours that are in its group")
	distances := p.addNumbers("distance", "From the group's typical item, once both are aligned and bent")
	for i, m := range d.Items {
		if p.statuses[i] = m.Status; m.Group >= 0 {
			// An item in doubt has its group, and a finding of its own.
			p.statuses[i], agreements[i], distances[i] = item.OK, float32(m.Agreement), float32(m.Distance)
		}
	}
	p.rank(func(i int) float64 { return d.Items[i].Distance + 1 - d.Items[i].Agreement })
	p.flagFailures("Such items are in no group.")
	if d.Photographs {
		p.addFinding(check, "The images look like photographs.", "Only their light and dark shapes were compared, so trust no group without looking.")
	}
	p.flag(check, string(item.Doubtful), "%s unlike any other.", "Such items are put with their nearest neighbours, but may belong to no group.",
		func(i int) bool { return d.Items[i].Status == item.Doubtful && !d.Photographs })
	p.flag(check, string(item.Ambiguous), "%s between groups.", "Most of their neighbours are in other groups.",
		func(i int) bool { return d.Items[i].Status == item.Ambiguous })
	p.reassure("Every item sits well inside its group.", "Most of each item's neighbours are in its own group.")
	if d.Separation < classify.ClearSeparation {
		p.addFinding(note, "This number of groups does not stand out.", "One more would part the items about as cleanly. Look for a group that mixes kinds, or two that are alike.")
	}
	p.promoteFlagged()
	p.addFact("groups", "%s", counted(len(d.Groups)))
	p.addFact("separation", "%s", rounded(d.Separation))
	p.addFact("median distance", "%s", rounded(median(distances)))

	g, err := newGroupViews(p, items, d)
	if err == nil {
		err = g.addGroups(ctx)
	}
	if err != nil {
		return err
	}
	p.Captions = []string{"Item", "Its group's mean"}
	if err := p.addThumbnails(ctx, items, g.draw); err != nil {
		return err
	}
	p.addGallery("Doubtful items first", "Each item (left) beside the mean of its group (right).", "group", "runner-up", "agreement", "distance")
	p.addExplorer("group", "distance", "group")
	return p.write(w)
}

// groupViews draws the groups of a discovery.
type groupViews struct {
	*page
	*classify.Discovery
	items item.Collection
	views []group.Transform // by group, from its typical item's coordinates to the page's space
	means []figure
}

func newGroupViews(p *page, items item.Collection, d *classify.Discovery) (*groupViews, error) {
	v := &groupViews{page: p, Discovery: d, items: items}
	for _, g := range d.Groups {
		typical, err := items.Item(g.Typical)
		if err != nil {
			return nil, err
		}
		view := frameShape(typical)
		p.makeSpaceFor(typical)
		v.views, v.means = append(v.views, view), append(v.means, p.portrait(g.Mean, view, p.sampleSide))
	}
	return v, nil
}

// addGroups gives each group a row: its mean, and members from the most typical to the least.
func (v *groupViews) addGroups(ctx context.Context) error {
	const mostRows, shownMembers = 100, 7
	members := make([][]int, len(v.Groups))
	for i, m := range v.Items {
		if m.Group >= 0 {
			members[m.Group] = append(members[m.Group], i)
		}
	}
	var stages []stage
	for g, some := range members[:min(len(members), mostRows)] {
		slices.SortStableFunc(some, func(a, b int) int { return cmp.Compare(v.Items[a].Distance, v.Items[b].Distance) })
		row := stage{Title: fmt.Sprintf("Group %d: %s", g+1, plural(len(some), "item")), Captions: []string{"Mean"}, Frames: [][]figure{{v.means[g]}}}
		for _, i := range thinned(some, shownMembers) {
			it, err := v.items.Item(i)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			row.Captions, row.Frames[0] = append(row.Captions, v.Names[i]), append(row.Frames[0], v.aligned(i, it, thumbnailSide/2))
		}
		stages = append(stages, row)
	}
	v.addSection("figures", "Groups", "Each group's mean, and then members from its most typical to its least.", stages)
	return nil
}

// aligned draws a shape in its group's pose, and an image as it is.
func (v *groupViews) aligned(i int, it item.Item, side int) figure {
	if m := v.Items[i]; m.Group >= 0 {
		return v.portrait(it, v.views[m.Group].Mul(m.Pose.Inverse()), side)
	}
	return v.portrait(it, frameShape(it), side)
}

func (v *groupViews) draw(i int, it item.Item, side int) ([]figure, error) {
	figures := []figure{v.aligned(i, it, side), {}}
	if g := v.Items[i].Group; g >= 0 {
		figures[1] = v.portrait(v.Groups[g].Mean, v.views[g], side)
	}
	return figures, nil
}

// makeSpaceFor gives the page a space for shapes like an item, if it is one and the page has none.
func (p *page) makeSpaceFor(it item.Item) {
	if p.Space == nil && (it.Mesh != nil || it.Points.Dim >= 2) {
		p.Space = newSpace([][3]float64{{}}, nil, min(cmp.Or(it.Points.Dim, 3), 3), group.Identity())
	}
}

// frameShape returns the view that fits a shape into the unit ball.
func frameShape(it item.Item) group.Transform {
	switch {
	case it.Mesh != nil:
		return newSpace(it.Mesh.Vertices, nil, 3, broadside(it.Mesh)).view
	case it.Points.Dim >= 2:
		return newSpace(positions(it.Points, min(it.Points.Dim, 3)), nil, 2, group.Identity()).view
	}
	return group.Identity()
}

// portrait draws an image, or a shape under a view.
func (p *page) portrait(it item.Item, view group.Transform, side int) figure {
	if it.Image != nil {
		return pictureOf(it.Image, 0, side).figure()
	}
	if p.Space == nil {
		return figure{}
	}
	s := *p.Space
	if s.view = view; it.Mesh != nil {
		return figure{Layers: []layer{s.surface(it.Mesh, group.Identity())}}
	}
	return figure{Layers: []layer{s.layer("dots", "plain", thinned(positions(it.Points, s.Dim), mostDots))}}
}
