package surface

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
)

// AtlasSize is how many exemplars an atlas needs to have one near each kind of shape.
const AtlasSize = 12

// uprightSlack is how much more the given orientation may cost than the best, and still be kept.
const uprightSlack = 1.3

// A pose that costs hopeless times the best on a few points will not win on more.
const hopeless = 1.4

// An Atlas is a few unlike items in one pose. The pose between similar shapes is
// seldom in doubt, so an item is posed by the exemplars that it resembles most.
type Atlas struct {
	Freedom
	Sketches []Cloud      // the first is the most typical
	Marks    [][3]float64 // known landmarks, if any exemplar has them
	// Upright says that the items came in a common orientation, which is then the atlas's.
	Upright bool
}

// Exemplars returns up to n rows of signatures that between them are near to all.
// The choice depends on the signatures, not on their order.
func Exemplars(signatures [][]float64, n int) []int {
	// Greedy k-medoids, over a sample taken evenly through the sorted signatures.
	const most = 400
	rows := make([]int, len(signatures))
	for i := range rows {
		rows[i] = i
	}
	slices.SortStableFunc(rows, func(a, b int) int { return slices.Compare(signatures[a], signatures[b]) })
	if len(rows) > most {
		for k := range most {
			rows[k] = rows[k*len(rows)/most]
		}
		rows = rows[:most]
	}
	var chosen []int
	gaps := slices.Repeat([]float64{math.Inf(1)}, len(rows))
	for range min(n, len(rows)) {
		best, least := -1, 0.0
		for _, candidate := range rows {
			var total float64
			for k, row := range rows {
				total += min(gaps[k], floats.Distance(signatures[candidate], signatures[row], 1))
			}
			if (best < 0 || total < least) && !slices.Contains(chosen, candidate) {
				best, least = candidate, total
			}
		}
		chosen = append(chosen, best)
		for k, row := range rows {
			gaps[k] = min(gaps[k], floats.Distance(signatures[best], signatures[row], 1))
		}
	}
	return chosen
}

// NewAtlas poses the exemplars jointly. It also returns the one that makes the best
// template: the most typical of those with no more open edge than is usual.
func NewAtlas(f Freedom, scans []*Scan) (*Atlas, int) {
	n := len(scans)
	links, upright := make([][]Pose, n), make([]float64, n*n) // links[a][b] takes a to b
	for a := range links {
		links[a] = make([]Pose, n)
	}
	parallel.Each(n*n, func(k int) {
		if a, b := k/n, k%n; a < b {
			links[a][b], upright[k] = f.link(scans[a], scans[b])
			links[b][a] = Pose{links[a][b].Motion.Inverse(), links[a][b].Cost}
		}
	})
	order, totals := make([]int, n), make([]float64, n)
	for a := range links {
		for _, link := range links[a] {
			totals[a] += math.Sqrt(link.Cost)
		}
	}
	floats.ArgsortStable(totals, order)

	atlas := &Atlas{Freedom: f, Upright: floats.Sum(upright) >= 0.6*float64(n*(n-1)/2)}
	motions := slices.Repeat([]group.Transform{group.Identity()}, n)
	if !atlas.Upright {
		motions = synchronise(links, order[0])
	}
	for _, a := range order {
		atlas.Sketches = append(atlas.Sketches, scans[a].Sketch.moved(nil, motions[a]))
	}
	for _, a := range order {
		if _, ok := f.byMarks(scans[a].Marks, scans[a].Marks); ok && atlas.Marks == nil {
			atlas.Marks = movedPoints(scans[a].Marks, motions[a])
		}
	}
	// Each exemplar gets a second opinion from all the others.
	for k := n - 1; k > 0; k-- {
		others := *atlas
		others.Sketches = slices.Delete(slices.Clone(atlas.Sketches), k, k+1)
		scan := scans[order[k]]
		atlas.Sketches[k] = scan.Sketch.moved(nil, others.Place(scan)[0].Motion)
	}
	rims := make([]float64, n)
	for a, scan := range scans {
		rims[a] = scan.Rim
	}
	slices.Sort(rims)
	return atlas, order[slices.IndexFunc(order, func(a int) bool { return scans[a].Rim <= 1.05*rims[(n-1)/2] })]
}

// link returns the best pose of one scan on another, and 1 if their given orientation is about as good.
func (f Freedom) link(from, to *Scan) (best Pose, upright float64) {
	var m matcher
	m.aim(to.Sketch)
	best.Cost = math.Inf(1)
	if motion, ok := f.byMarks(from.Marks, to.Marks); ok {
		best = Pose{motion, m.refine(from.Sketch, motion, 1).Cost / 4} // trusted above any that is found
		if alike(motion, group.Identity()) {
			upright = 1
		}
		return best, upright
	}
	for _, pose := range f.search(from.Sketch, to.Sketch, 3) {
		if pose = m.refine(from.Sketch, pose.Motion, 3); pose.Cost < best.Cost {
			best = pose
		}
	}
	if given := m.refine(from.Sketch, group.Identity(), 4); given.Cost <= uprightSlack*best.Cost && alike(given.Motion, group.Identity()) {
		upright = 1
	}
	return best, upright
}

// synchronise takes each exemplar to the root's frame along the minimum spanning tree of the links.
func synchronise(links [][]Pose, root int) []group.Transform {
	motions, placed := make([]group.Transform, len(links)), []int{root}
	motions[root] = group.Identity()
	for len(placed) < len(links) {
		next, via := -1, -1
		for a := range links {
			for _, b := range placed {
				if !slices.Contains(placed, a) && (next < 0 || links[a][b].Cost < links[next][via].Cost) {
					next, via = a, b
				}
			}
		}
		motions[next], placed = motions[via].Mul(links[next][via].Motion), append(placed, next)
	}
	return motions
}

// Place returns the likeliest few motions of a scan into the atlas's frame, best first.
func (a *Atlas) Place(s *Scan) []Pose {
	if motion, ok := a.byMarks(s.Marks, a.Marks); ok {
		return []Pose{{Motion: motion}}
	}
	poses, slack := a.search(s.Sketch, a.Sketches[0], 8), uprightSlack
	if a.Dim == 3 && len(a.Sketches) > 1 {
		slack *= slack // the exemplars have shown that the orientation is meant
	}
	if a.Upright {
		poses = append(poses, Pose{Motion: group.Identity()})
	}
	poses = distinct(a.judge(s.Sketch, poses, 96), 4)
	least := poses[0].Cost
	poses = slices.DeleteFunc(poses, func(p Pose) bool { return p.Cost > hopeless*least && !a.asGiven(p) })
	poses = a.judge(s.Sketch, poses, SketchSize)
	for k := range poses {
		if a.asGiven(poses[k]) {
			poses[k].Cost /= slack
		}
	}
	if poses = distinct(poses, 4); a.asGiven(poses[0]) {
		return poses[:1] // a nearly symmetric shape must not turn round for a slightly closer warp
	}
	return poses
}

// asGiven reports whether a pose keeps the items' common orientation.
func (a *Atlas) asGiven(p Pose) bool { return a.Upright && alike(p.Motion, group.Identity()) }

// judge refines each pose on every exemplar, and gives it the motion and cost of the best few.
func (a *Atlas) judge(sketch Cloud, poses []Pose, points int) []Pose {
	var m matcher
	tried := make([][]Pose, len(poses))
	for _, exemplar := range a.Sketches {
		m.aim(exemplar.first(points))
		for k, pose := range poses {
			tried[k] = append(tried[k], m.refine(sketch.first(points), pose.Motion, 3))
		}
	}
	for k := range poses {
		slices.SortStableFunc(tried[k], byCost)
		best := tried[k][:(len(a.Sketches)+3)/4]
		poses[k] = Pose{Motion: best[0].Motion}
		for _, pose := range best {
			poses[k].Cost += pose.Cost / float64(len(best))
		}
	}
	return poses
}

// MixedHands reports whether some of the surfaces fit the first clearly better as their mirror images.
func MixedHands(scans []*Scan) bool {
	const clearly = 1.3
	mirrored, flip := make([]bool, len(scans)-1), group.Planar(1, 0, 0, 0, -1, 0)
	parallel.Each(len(mirrored), func(k int) {
		proper, _ := Freedom{Dim: 3}.link(&Scan{Sketch: scans[k+1].Sketch}, scans[0])
		flipped, _ := Freedom{Dim: 3}.link(&Scan{Sketch: scans[k+1].Sketch.Moved(flip)}, scans[0])
		mirrored[k] = clearly*flipped.Cost < proper.Cost
	})
	return slices.Contains(mirrored, true)
}
