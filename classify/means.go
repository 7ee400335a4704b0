package classify

import (
	"context"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/kdtree"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// align finds each group's typical item, lays the members on it, and averages them.
func (p *pile) align(ctx context.Context, members [][]int, progress rounds.Progress) error {
	typical := make([]int, len(members))
	err := parallel.For(ctx, len(members), func(g int) error {
		typical[g] = p.medoid(members[g])
		p.Groups[g].Typical = p.rows[typical[g]]
		return nil
	})
	if err != nil {
		return err
	}
	order := slices.Concat(members...)
	err = inChunks(ctx, len(order), "aligning", progress, func(n int) error {
		m := p.member(order[n])
		if m.Pose = group.Identity(); order[n] != typical[m.Group] {
			found := p.comparer.Align(p.shapes[typical[m.Group]], p.shapes[order[n]])
			m.Pose, m.Distance = found.Pose, math.Sqrt(float64(found.Mismatch))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return parallel.For(ctx, len(members), func(g int) (err error) {
		const averaged = 128 // members; more would not show
		sure := slices.DeleteFunc(slices.Clone(members[g]), func(k int) bool { return k != typical[g] && !p.Photographs && p.member(k).Status != item.OK })
		p.Groups[g].Mean, err = p.mean(ctx, typical[g], evenly(sure, averaged))
		return err
	})
}

// evenly returns at most count of the values, from all over.
func evenly[T any](values []T, count int) []T {
	some := make([]T, min(len(values), count))
	for k := range some {
		some[k] = values[k*len(values)/len(some)]
	}
	return some
}

// medoid returns, of the members nearest to the mean sketch, the one with the least mismatch to a sample of them all.
func (p *pile) medoid(members []int) (best int) {
	const candidates, judges = 6, 24
	var mean likeness.Sketch
	for _, k := range members {
		simd.AddScaled(mean[:], 1, p.shapes[k].Sketch[:])
	}
	var nearest []link
	for _, k := range members {
		nearest = keepNearest(nearest, link{int32(k), -simd.Dot(mean[:], p.shapes[k].Sketch[:])}, candidates)
	}
	least := math.Inf(1)
	for _, l := range nearest {
		var sum, count float64
		for _, k := range evenly(members, judges) {
			if k != int(l.to) {
				sum, count = sum+math.Sqrt(float64(p.comparer.Mismatch(p.shapes[l.to], p.shapes[k]))), count+1
			}
		}
		if sum/max(count, 1) < least {
			best, least = int(l.to), sum/max(count, 1)
		}
	}
	return best
}

// mean averages some members in the typical one's coordinates: their ink, or their corresponding points.
func (p *pile) mean(ctx context.Context, typical int, members []int) (item.Item, error) {
	first, err := p.items.Item(p.rows[typical])
	if err != nil {
		return item.Item{}, err
	}
	if first.Image != nil {
		image, err := p.meanImage(ctx, first.Image, members)
		return item.Item{Image: image}, err
	}
	var own, sum bag.Bag
	for _, k := range members {
		found := p.comparer.Align(p.shapes[typical], p.shapes[k])
		if sum.Dim == 0 {
			own, sum = found.Fixed, bag.New(found.Moving.Len(), found.Moving.Dim)
		}
		simd.AddScaled(sum.Data, 1/float64(len(members)), found.Moving.Moved(found.Pose.Inverse(), sum.Dim).Data)
	}
	if first.Mesh != nil {
		return item.Item{Mesh: carried(first.Mesh, own, sum)}, ctx.Err()
	}
	return item.Item{Points: sum}, ctx.Err()
}

// carried returns a mesh moved as the points near each vertex move, from places on it to others.
func carried(m *mesh.Mesh, from, to bag.Bag) *mesh.Mesh {
	const followed = 16 // points, with weights that fall to 0 at the last
	moved := &mesh.Mesh{Vertices: slices.Clone(m.Vertices), Faces: m.Faces}
	tree, near := kdtree.New(from.Data, from.Dim), make([]kdtree.Neighbour, followed)
	for i, v := range m.Vertices {
		var shift [3]float64
		near, total := tree.KNearest(near, v[:]), 0.0
		for _, n := range near {
			weight := math.Pow(near[len(near)-1].Squared-n.Squared, 2)
			for d := range shift {
				shift[d] += weight * (to.At(n.Index)[d] - from.At(n.Index)[d])
			}
			total += weight
		}
		if total > 0 {
			simd.AddScaled(moved.Vertices[i][:], 1/total, shift[:])
		}
	}
	return moved
}

// meanImage draws the mean ink in the levels of the typical image.
func (p *pile) meanImage(ctx context.Context, typical *raster.Image, members []int) (*raster.Image, error) {
	levels := p.comparer.Style.Separate(typical)
	sum, one := raster.NewPlane(typical.W, typical.H), levels.Plane
	for _, k := range members {
		image, err := item.Image(p.items, p.rows[k])
		if err != nil {
			return nil, err
		}
		p.comparer.Style.Separate(image).Draw(one, p.member(k).Pose)
		simd.AddScaled(sum.Pix, float32(levels.Ink-levels.Paper)/float32(len(members)), one.Pix)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for i := range sum.Pix {
		sum.Pix[i] += float32(levels.Paper)
	}
	if math.Abs(levels.Ink-levels.Paper) < 16 && !typical.Type.IsFloat() { // a mask of 0 and 1 has no levels in between
		return raster.FromPlanes(raster.Float32, sum), nil
	}
	return raster.FromPlanes(typical.Type, sum), nil
}
