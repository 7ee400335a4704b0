package table

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// parseNumber reads a number with the given decimal mark. The other mark, no-break spaces or apostrophes may part its thousands.
func parseNumber(cell string, decimal byte) (float64, bool) {
	if cell == "" || len(cell) > 400 || cell[len(cell)-1] == ',' {
		return 0, false
	}
	if c := cell[0] | 0x20; 'a' <= c && c <= 'z' && c != 'i' && c != 'n' { // a word, and not inf or nan
		return 0, false
	}
	if decimal == '.' {
		if v, err := strconv.ParseFloat(cell, 64); err == nil && !strings.Contains(cell, "_") {
			return v, true
		}
	}
	whole, fraction, marked := strings.Cut(strings.ReplaceAll(cell, "−", "-"), string(decimal))
	whole, ok := ungroup(whole)
	if marked {
		whole += "." + fraction
	}
	v, err := strconv.ParseFloat(whole, 64)
	return v, ok && err == nil && !strings.Contains(cell, "_")
}

// ungroup takes the separators out of a whole number, and reports whether they parted it in thousands.
func ungroup(whole string) (string, bool) {
	at := strings.IndexAny(whole, ".,'\u00a0\u202f")
	if at < 0 {
		return whole, true
	}
	_, size := utf8.DecodeRuneInString(whole[at:])
	groups := strings.Split(whole, whole[at:at+size])
	lead := strings.TrimLeft(groups[0], "+-")
	ok := lead != "" && len(lead) <= 3 && lead[0] != '0'
	for _, group := range groups[1:] {
		ok = ok && len(group) == 3 && strings.Trim(group, "0123456789") == ""
	}
	return strings.Join(groups, ""), ok
}

// isNumber reports whether a cell is a number by either decimal mark.
func isNumber(cell string) bool {
	_, ok := parseNumber(cell, '.')
	if !ok && strings.ContainsAny(cell, ",.") {
		_, ok = parseNumber(cell, ',')
	}
	return ok
}

func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "-", "?":
		return true
	}
	return false
}

// A marking is what a column shows of its decimal mark.
type marking struct {
	plain    byte // the mark of its first cell that reads only one way
	doubtful byte // that of its cells that read both ways, as 1,234 and 1.234 do; '?' if they differ
	whole    bool // some number has no mark
}

func markingOf(rows [][]string, column int) (m marking) {
	for _, row := range rows {
		cell := row[column]
		at := strings.IndexAny(cell, ",.")
		if at < 0 {
			m.whole = m.whole || isNumber(cell)
			continue
		}
		_, point := parseNumber(cell, '.')
		switch _, comma := parseNumber(cell, ','); {
		case point && comma && m.doubtful != 0 && m.doubtful != cell[at]:
			m.doubtful = '?'
		case point && comma:
			m.doubtful = cell[at]
		case point:
			return marking{plain: '.'}
		case comma:
			return marking{plain: ','}
		}
	}
	return m
}

// decimalMarks returns the mark of each column, or 0 where it is in doubt. A column whose cells all read both ways
// follows the others. Failing that, its mark is decimal if it goes with the separator, or if no number lacks it.
func decimalMarks(rows [][]string, separator rune) []byte {
	markings, marks := make([]marking, len(rows[0])), make([]byte, len(rows[0]))
	var others byte
	for c := range markings {
		markings[c] = markingOf(rows, c)
		others = cmp.Or(others, markings[c].plain)
	}
	for c, m := range markings {
		switch {
		case m.plain != 0:
			marks[c] = m.plain
		case m.doubtful == '.' && separator == ',':
			marks[c] = '.'
		case others != 0:
			marks[c] = others
		case m.doubtful == '?':
		case (m.doubtful == ',') == (separator == ';'), !m.whole && separator != ',':
			marks[c] = m.doubtful
		}
	}
	return marks
}
