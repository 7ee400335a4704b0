// Package names knows what items and their files are called: how a name is put together,
// how names are ordered, and which item a name that someone typed stands for.
package names

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A List is what has names, such as a collection of items.
type List interface {
	Len() int
	Name(i int) string
}

// Join names item i of the many in a file: stack.tif#12, or skulls.tps#3:USNM_1042 if the file has an ID for it.
func Join(path string, i int, id string) string {
	if index := strconv.Itoa(i); id == "" || id == index {
		return path + "#" + index
	}
	return fmt.Sprintf("%s#%d:%s", path, i, id)
}

// Split undoes [Join]. Any other name is returned as the path, with an index of -1.
func Split(name string) (path string, i int, id string) {
	for at := 1; at < len(name); at++ {
		if name[at] != '#' {
			continue
		}
		index, id, _ := strings.Cut(name[at+1:], ":")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 {
			return name[:at], i, id
		}
	}
	return name, -1, ""
}

// Stem drops a known extension and any ID from an item's name, and keeps any #index.
func Stem(name string) string {
	path, i, _ := Split(name)
	extension, _ := Extension(path)
	if path = path[:len(path)-len(extension)]; i >= 0 {
		return Join(path, i, "")
	}
	return path
}

// IDs returns what the items' files call them if all have an ID of their own, and otherwise their [Short] names.
func IDs(items List) []string {
	ids, taken := make([]string, items.Len()), map[string]bool{"": true}
	for i := range ids {
		if _, _, ids[i] = Split(items.Name(i)); taken[ids[i]] {
			return Short(items)
		}
		taken[ids[i]] = true
	}
	return ids
}

// Short returns distinct names for the items that can also name files: the ID or else the base
// name without its extension, after as many folders as it takes to tell all apart.
func Short(items List) []string {
	parts, deepest := make([][]string, items.Len()), 1
	for i := range parts {
		parts[i] = strings.FieldsFunc(Stem(items.Name(i)), func(r rune) bool { return r == '/' || r == '\\' || r == ':' })
		if _, _, id := Split(items.Name(i)); id != "" {
			parts[i] = append(parts[i], strings.Map(fileSafe, id))
		}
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

// Valid returns a name as UTF-8. A file's name is any bytes: those that are not UTF-8 are taken as Latin-1.
func Valid(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var valid []rune
	for i, r := range name {
		if r == utf8.RuneError && !strings.HasPrefix(name[i:], "\ufffd") {
			r = rune(name[i])
		}
		valid = append(valid, r)
	}
	return string(valid)
}

// fileSafe replaces the characters that some system forbids in a file's name.
func fileSafe(r rune) rune {
	if r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) {
		return '_'
	}
	return r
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
