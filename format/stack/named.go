package stack

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ByName returns where files stand by the numbers in their names, as microscopes write them: img_t003_z01_ch2.
// A number after ch or channel is the channel, as is one after c or w if another follows t. One after z is
// the slice, and all others together are the time. It returns nil unless the names have a channel or a slice, and differ only in their numbers.
func ByName(names []string) []Place {
	field := regexp.MustCompile(`([a-z]*)[-_ =]?([0-9]{1,18})`)
	places, times := make([]Place, len(names)), map[string]int{}
	var skeleton string
	for i, name := range names {
		name = strings.ToLower(name)
		if own := field.ReplaceAllString(name, "$1#"); i == 0 {
			skeleton = own
		} else if own != skeleton {
			return nil
		}
		fields := field.FindAllStringSubmatch(name, -1)
		timed := slices.ContainsFunc(fields, func(f []string) bool { return f[1] == "t" || f[1] == "time" })
		var time string
		for _, f := range fields {
			switch n, _ := strconv.Atoi(f[2]); {
			case f[1] == "ch" || f[1] == "chan" || f[1] == "channel" || timed && (f[1] == "c" || f[1] == "w"):
				places[i][2] = n
			case f[1] == "z":
				places[i][1] = n
			default:
				time += strconv.Itoa(n) + " "
			}
		}
		if i == 0 && strings.Count(time, " ") == len(fields) { // there is nothing but time to find
			return nil
		}
		if _, seen := times[time]; !seen {
			times[time] = len(times)
		}
		places[i][0] = times[time]
	}
	return places
}
