// Package stack holds the one rule that gives the planes of any container their axes,
// and reads the images of containers that store a plain array.
//
// Axes are letters, slowest first: T (time), Z (slices), C (channels), Y, X, and S (the colours of a pixel).
//
//  1. What the user says, an [Override], comes first.
//  2. Then what the file says.
//  3. One axis that nobody names is time. More are ambiguous, and refused.
//
// A time point is one image, with its slices and channels.
package stack

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/internal/limit"
)

// Unnamed stands for an axis that a file does not name.
const Unnamed = '?'

// roles are the axes along which planes lie, in the order of a [Grid].
const roles = "TZC"

// An Override is what the user says of a file's axes. The zero value says nothing.
type Override struct {
	order string
	sizes map[byte]int
}

// ParseOverride reads an order of axes, such as TCYX, and some of their lengths, such as C=2,Z=30.
// Either may be empty. Without an order, channels run fastest and time slowest, as in ImageJ.
func ParseOverride(order, sizes string) (Override, error) {
	o := Override{order: strings.ToUpper(strings.TrimSpace(order)), sizes: map[byte]int{}}
	for pair := range strings.FieldsFuncSeq(strings.ToUpper(sizes), func(r rune) bool { return r == ',' || r == ';' }) {
		name, text, _ := strings.Cut(strings.ReplaceAll(pair, " ", ""), "=")
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > limit.Items || len(name) != 1 || !strings.Contains(roles, name) || o.sizes[name[0]] != 0 {
			return o, fmt.Errorf("--sizes %s: give the lengths of T, Z or C, once each, as in C=2,Z=30", sizes)
		}
		if o.sizes[name[0]] = n; order != "" && !strings.Contains(o.order, name) {
			return o, fmt.Errorf("--sizes names %s, which --axes %s lacks", name, order)
		}
	}
	for i := 0; i < len(roles) && order == "" && len(o.sizes) > 0; i++ {
		if i == 0 || o.sizes[roles[i]] > 0 {
			o.order += roles[i : i+1]
		}
	}
	if o.order != "" && !strings.ContainsAny(o.order, "YX") {
		o.order += "YX"
	}
	for _, letter := range o.order {
		if !strings.ContainsRune("TZCYXS", letter) || strings.Count(o.order, string(letter)) > 1 || !strings.Contains(o.order, "Y") || !strings.Contains(o.order, "X") {
			return o, fmt.Errorf("--axes %s: name Y, X and any of T, Z, C and S, once each and slowest first, as in TCYX", order)
		}
	}
	return o, nil
}

// Given reports whether the user said anything.
func (o Override) Given() bool { return o.order != "" }

// Cut returns the axes before those of a plane, and the rest.
func (o Override) Cut() (leading, plane string) {
	at := max(0, strings.IndexAny(o.order, "YX"))
	return o.order[:at], o.order[at:]
}

// apply returns the lengths of the user's leading axes, for planes that are stored with the given ones.
func (o Override) apply(stored []int) ([]int, error) {
	names, _ := o.Cut()
	planes, known, open := product(stored), 1, -1
	lengths := make([]int, len(names))
	for i := range lengths {
		if lengths[i] = o.sizes[names[i]]; lengths[i] == 0 {
			open = i
		} else {
			known = min(known*lengths[i], limit.Items+1)
		}
	}
	if open >= 0 && planes%known == 0 && len(names)-len(o.sizes) == 1 {
		lengths[open] = planes / known
	}
	if product(lengths) == planes {
		return lengths, nil
	}
	// The letters may rename the file's own axes, with or without those of length one.
	for _, own := range [][]int{stored, slices.DeleteFunc(slices.Clone(stored), func(n int) bool { return n == 1 })} {
		if slices.EqualFunc(lengths, own, func(given, n int) bool { return given == 0 || given == n }) {
			return own, nil
		}
	}
	if len(names)-len(o.sizes) > 1 {
		return nil, fmt.Errorf("--axes %s does not say how to split %d planes; give the lengths of all but one with --sizes, as in %c=2", o.order, planes, names[open])
	}
	return nil, fmt.Errorf("its %d planes do not fill the axes %s with the sizes given", planes, o.order)
}

func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}

// A Grid says which of a file's planes stands at each time, slice and channel.
type Grid struct {
	T, Z, C int
	steps   [3]int
	listed  []int // if not nil, the steps index this list of planes
}

// Dense returns the grid of planes in which channels run fastest and time slowest.
func Dense(t, z, c int) Grid { return Grid{T: t, Z: z, C: c, steps: [3]int{z * c, c, 1}} }

// Arrange applies the rule to planes that are stored along axes of the given lengths and names, slowest first.
func Arrange(lengths []int, names string, o Override) (Grid, error) {
	if o.Given() {
		var err error
		if lengths, err = o.apply(lengths); err != nil {
			return Grid{}, err
		}
		names, _ = o.Cut()
	}
	g := Dense(1, 1, 1)
	along := [...]*int{&g.T, &g.Z, &g.C}
	for i, n := range lengths {
		if n == 1 {
			continue
		}
		role := max(0, strings.IndexByte(roles, names[i])) // time, unless it has a name
		if *along[role] > 1 {
			return g, fmt.Errorf("the file does not say what its axes of lengths %v are; name them with --axes, as in --axes %sYX", lengths, example(len(lengths)))
		}
		*along[role], g.steps[role] = n, product(lengths[i+1:])
	}
	return g, nil
}

func example(axes int) string { return [...]string{"", "T", "TC", "TZC"}[min(axes, len(roles))] }

// A Place is a plane's time, slice and channel.
type Place [3]int

// Gather returns the grid of planes whose places are known one by one. A run that is stopped, or goes on in
// another file, leaves a time point at its end or start unfinished: those are left out, and counted.
func Gather(planes map[Place]int) (g Grid, unfinished int, err error) {
	places := slices.SortedFunc(maps.Keys(planes), func(a, b Place) int { return slices.Compare(a[:], b[:]) })
	// Micro-Manager fills a gap with another place's plane, so only distinct planes count.
	times, owned, fullest := distinct(places, 0), map[int]map[int]bool{}, 0
	for _, p := range places {
		if owned[p[0]] == nil {
			owned[p[0]] = map[int]bool{}
		}
		owned[p[0]][planes[p]] = true
		fullest = max(fullest, len(owned[p[0]]))
	}
	places = slices.DeleteFunc(places, func(p Place) bool {
		return (p[0] == times[0] || p[0] == times[len(times)-1]) && len(owned[p[0]]) < fullest
	})
	g = Dense(len(distinct(places, 0)), len(distinct(places, 1)), len(distinct(places, 2)))
	if len(places) == 0 || g.T*g.Z*g.C != len(places) {
		return g, 0, errors.New("some time points lack a channel or a slice; to take the planes as they come, give --axes TYX")
	}
	for _, p := range places {
		g.listed = append(g.listed, planes[p])
	}
	return g, len(times) - g.T, nil
}

// distinct returns the coordinates that the places have along one axis, in order.
func distinct(places []Place, axis int) []int {
	seen := map[int]bool{}
	for _, p := range places {
		seen[p[axis]] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// Plane returns the index of the plane at a place.
func (g Grid) Plane(t, z, c int) int {
	i := t*g.steps[0] + z*g.steps[1] + c*g.steps[2]
	if g.listed != nil {
		return g.listed[i]
	}
	return i
}

// Planes returns the planes of a time point, with channels running faster than slices.
func (g Grid) Planes(t int) []int {
	planes := make([]int, g.Z*g.C)
	for i := range planes {
		planes[i] = g.Plane(t, i/g.C, i%g.C)
	}
	return planes
}

// Stored returns the lengths of the axes, slowest first, without those of length one.
func (g Grid) Stored() (lengths []int) {
	all := []struct{ n, step int }{{g.T, g.Plane(min(1, g.T-1), 0, 0)}, {g.Z, g.Plane(0, min(1, g.Z-1), 0)}, {g.C, g.Plane(0, 0, min(1, g.C-1))}}
	slices.SortStableFunc(all, func(a, b struct{ n, step int }) int { return b.step - a.step })
	for _, axis := range all {
		if axis.n > 1 {
			lengths = append(lengths, axis.n)
		}
	}
	return lengths
}

// Over returns the grid with plane i replaced by planes[i], unless planes is nil.
func (g Grid) Over(planes []int) Grid {
	g.listed = planes
	return g
}

// Equal reports whether two grids have the same planes at the same places.
func (g Grid) Equal(other Grid) bool {
	same := g.T == other.T && g.Z == other.Z
	for t := 0; t < g.T && same; t++ {
		same = slices.Equal(g.Planes(t), other.Planes(t))
	}
	return same
}

// IsVolume reports whether the grid has slices and no time.
func (g Grid) IsVolume() bool { return g.T == 1 && g.Z > 1 }

// Sliced returns a volume with its slices taken for time points, as serial sections are. Other grids stay as they are.
func (g Grid) Sliced() Grid {
	if g.IsVolume() {
		g.T, g.Z, g.steps[0] = g.Z, 1, g.steps[1]
	}
	return g
}
