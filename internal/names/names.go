// Package names knows what items and their files are called: how a name is put together,
// how names are ordered, and which item a name that someone typed stands for.
package names

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A List is what has names, such as a collection of items.
type List interface {
	Len() int
	Name(i int) string
}

// Split splits the name of one item among many in a file, such as stack.tif#12.
// Any other name is returned as the path, with an index of -1.
func Split(name string) (path string, index int) {
	at := strings.LastIndexByte(name, '#')
	if index, err := strconv.Atoi(name[at+1:]); at > 0 && err == nil && index >= 0 {
		return name[:at], index
	}
	return name, -1
}

// Stem drops a known extension from an item's name, and keeps any #index.
func Stem(name string) string {
	path, _ := Split(name)
	extension, _ := Extension(path)
	return path[:len(path)-len(extension)] + name[len(path):]
}

// Short returns distinct names for the items that can also name files: the base
// name without its extension, after as many folders as it takes to tell all apart.
func Short(items List) []string {
	parts, deepest := make([][]string, items.Len()), 1
	for i := range parts {
		parts[i] = strings.FieldsFunc(Stem(items.Name(i)), func(r rune) bool { return r == '/' || r == '\\' || r == ':' })
		deepest = max(deepest, len(parts[i]))
	}
	short := make([]string, len(parts))
	for depth := 1; ; depth++ {
		taken := map[string]bool{}
		for i, own := range parts {
			if depth > deepest { // the same file twice, or two that differ only in extension
				own = append([]string{strconv.Itoa(i)}, own[max(len(own)-1, 0):]...)
			}
			short[i] = strings.TrimLeft(strings.Join(own[max(len(own)-depth, 0):], "_"), "._")
			taken[strings.ToLower(short[i])] = true
		}
		if len(taken) == len(short) {
			return short
		}
	}
}

// Hidden reports whether a file's name is one that systems and programs leave beside people's files.
func Hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, ".partial") ||
		slices.Contains([]string{"__MACOSX", "@eaDir"}, name)
}

// Compare compares names as people order them: t2 before t10, whatever the letter case.
func Compare(a, b string) int {
	x, y := strings.ToLower(a), strings.ToLower(b)
	for x != "" && y != "" {
		m, n := leadingDigits(x), leadingDigits(y)
		var order int
		if m > 0 && n > 0 {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), strings.Compare(p, q))
		} else {
			m, n, order = 1, 1, cmp.Compare(x[0], y[0])
		}
		if order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
}

func leadingDigits(s string) (n int) {
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
