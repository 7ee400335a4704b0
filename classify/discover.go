package classify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/rounds"
)

// Bounds on [Discover], which holds 6 to 15 KB an item, and 32 bytes for each item and group.
const (
	MaxGroups = 1000
	// MaxSuggested is the most groups that are found unasked.
	MaxSuggested    = 64
	MaxDiscoverSize = 100_000_000 // items times groups
)

// DiscoverOptions steer [Discover]. The zero value finds the number of groups itself.
type DiscoverOptions struct {
	// Groups is how many to make; 0 takes the number into which the items part most cleanly.
	Groups int
	// Pose and Mirror say what is taken out, as in [likeness.Options]. By default
	// glyphs are upright, and silhouettes and shapes may differ by any similarity.
	Pose   group.Family
	Mirror bool
	// Seed steers the sampling of meshes and the search for neighbours.
	Seed uint64
}

// Validate reports options that are out of range or do not go together.
func (o DiscoverOptions) Validate() error {
	if o.Groups < 0 || o.Groups > MaxGroups {
		return fmt.Errorf("%d groups: choose 1 to %d", o.Groups, MaxGroups)
	}
	return likeness.Options{Pose: o.Pose, Mirror: o.Mirror}.Validate()
}

// A Discovery is a collection sorted into groups.
type Discovery struct {
	Groups []Group  // the largest first
	Items  []Member // in input order
	// Form is what the items were compared as.
	Form likeness.Form
	// Photographs is set if the images are not ink, which is all that is compared. Every member is then doubtful.
	Photographs bool
	// Dim is that of the items' coordinates: 2 or 3.
	Dim int
	// Separation says how much more cleanly the items part into these groups than into one
	// more. Near 1 the number is arbitrary, and from [ClearSeparation] it is well founded.
	Separation float64
}

// ClearSeparation is the least [Discovery.Separation] that chance seldom gives.
const ClearSeparation = 1.7

// A Group is some items that are like each other.
type Group struct {
	Size int
	// Typical is the index of the item that is nearest to the others.
	Typical int
	// Mean is that of the aligned members, in the typical item's coordinates: an image, a mesh or points, as they are.
	Mean item.Item
}

// A Member is an item's place in a [Discovery]. Of a blank or unreadable one, Group and RunnerUp are -1 and the rest is unset.
type Member struct {
	// Status is [item.Ambiguous] if most of the item's neighbours are in other groups,
	// and [item.Doubtful] if it is far less like its neighbours than the group's other members are.
	Status item.Status
	// Group is an index of the discovery's groups. RunnerUp holds most of its other neighbours, or is -1.
	Group, RunnerUp int
	// Agreement is the share of its neighbours, by weight, that are in its group.
	Agreement float64
	// Distance is the root of its mismatch with the typical item.
	Distance float64
	// Pose takes the typical item's coordinates to its own.
	Pose group.Transform
}

// Discover sorts items into groups with no labels, and aligns each group. It links every item to those most
// like it, and cuts that graph by its leading eigenvectors. Time and memory grow about linearly with the items.
func Discover(ctx context.Context, items item.Collection, o DiscoverOptions, progress rounds.Progress) (*Discovery, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if groups := cmp.Or(o.Groups, MaxSuggested); items.Len() > MaxDiscoverSize/groups {
		return nil, fmt.Errorf("%d items in up to %d groups are too many; the limit on their product is %d", items.Len(), groups, MaxDiscoverSize)
	}
	p, err := readPile(ctx, items, o, progress)
	if err != nil {
		return nil, err
	}
	if least := max(o.Groups, 3); len(p.rows) < least {
		return nil, fmt.Errorf("%d of the items can be used, and sorting needs at least %d", len(p.rows), least)
	}
	links, err := findNeighbours(ctx, p.comparer, p.shapes, o.Seed, progress)
	if err != nil {
		return nil, err
	}
	// A group that is to be found unasked needs a few members; smaller ones must be asked for.
	const fewMembers = 4
	most := cmp.Or(o.Groups, min(max(len(links)/fewMembers, 2), MaxSuggested))
	const fullLinks = 6 // or fewer, if groups may be small
	a := newAffinity(links, min(max(len(links)/most/2, min(len(links)/most, fewMembers)-1, 1), fullLinks)-1)
	values, vectors, err := a.leading(ctx, min(most+1, len(links)), o.Seed, progress)
	if err != nil {
		return nil, err
	}
	groups := cmp.Or(o.Groups, clearestCount(values))
	p.Separation = leak(values, groups+1) / leak(values, groups)
	members := p.sort(partition(vectors, groups), groups)
	p.judge(a, links, members)
	if err := p.align(ctx, members, progress); err != nil {
		return nil, err
	}
	return p.Discovery, nil
}

// A pile is the items that can be used. They are numbered from 0, and rows gives each one's index in the collection.
type pile struct {
	*Discovery
	items    item.Collection
	comparer *likeness.Comparer
	shapes   []*likeness.Shape
	rows     []int
}

func (p *pile) member(k int) *Member { return &p.Items[p.rows[k]] }

func readPile(ctx context.Context, items item.Collection, o DiscoverOptions, progress rounds.Progress) (*pile, error) {
	c, err := likeness.New(items, likeness.Options{Pose: o.Pose, Mirror: o.Mirror, Seed: o.Seed})
	if err == nil && o.Pose == "" && c.Form == likeness.Glyphs && c.Style.Kind == figure.Silhouette {
		c, err = likeness.New(items, likeness.Options{Pose: group.Similarity})
	}
	if err != nil {
		return nil, err
	}
	p := &pile{Discovery: &Discovery{Form: c.Form, Dim: c.Dim, Photographs: c.Style.Kind == figure.Photograph, Items: make([]Member, items.Len())}, items: items, comparer: c, shapes: make([]*likeness.Shape, items.Len())}
	err = inChunks(ctx, items.Len(), "reading", progress, func(i int) error {
		q, status, err := read(c, items, i)
		p.shapes[i], p.Items[i] = q.shape, Member{Status: status, Group: -1, RunnerUp: -1}
		return err
	})
	for i, s := range p.shapes {
		if s != nil {
			p.rows = append(p.rows, i)
		}
	}
	p.shapes = slices.DeleteFunc(p.shapes, func(s *likeness.Shape) bool { return s == nil })
	return p, err
}

// sort numbers the groups that have members by falling size, and returns their members.
func (p *pile) sort(labels []int, groups int) [][]int {
	members := make([][]int, groups)
	for k, label := range labels {
		members[label] = append(members[label], k)
	}
	members = slices.DeleteFunc(members, func(some []int) bool { return some == nil })
	slices.SortFunc(members, func(a, b []int) int { return cmp.Or(len(b)-len(a), a[0]-b[0]) })
	for g, some := range members {
		p.Groups = append(p.Groups, Group{Size: len(some)})
		for _, k := range some {
			p.member(k).Group = g
		}
	}
	return members
}

// judge finds the items that lie between groups, and those that belong to none.
func (p *pile) judge(a affinity, links [][]link, members [][]int) {
	const (
		fence = 3 // interquartile ranges above the upper quartile: Tukey's "far out"
		// The range is taken to be at least this, on the scale of margins, so that near copies do not make a small difference look large.
		leastRange = 0.25
		alike      = 0.05 // a mismatch that is small in any company
	)
	votes := make([]float64, len(members))
	for g, some := range members {
		nearest := make([]float32, len(some))
		for n, k := range some {
			nearest[n] = links[k][0].cost
		}
		slices.Sort(nearest)
		lower, upper := nearest[(len(some)-1)/4], nearest[3*(len(some)-1)/4]
		for _, k := range some {
			m, total := p.member(k), 0.0
			clear(votes)
			for _, s := range a[k] {
				other := p.member(int(s.to)).Group
				votes[other], total = votes[other]+float64(s.weight), total+float64(s.weight)
				if other != g && (m.RunnerUp < 0 || votes[other] > votes[m.RunnerUp]) {
					m.RunnerUp = other
				}
			}
			if m.Agreement = votes[g] / total; p.Photographs || links[k][0].cost > max(upper+fence*max(upper-lower, leastRange), logCost(alike)) {
				m.Status = item.Doubtful
			} else if m.Agreement < 0.5 {
				m.Status = item.Ambiguous
			}
		}
	}
}
