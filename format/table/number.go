package table

import (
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

// decimalMark returns the mark of the first cell that reads only one way. If all read both ways, as 1,234 and 1.234 do,
// their mark is decimal when it is the one that goes with the separator, or when no number in its column lacks it.
// Otherwise it is in doubt, and the result is 0.
func decimalMark(rows [][]string, separator rune) byte {
	var mark byte
	var both bool
	marked, whole := make([]bool, len(rows[0])), make([]bool, len(rows[0]))
	for _, row := range rows {
		for c, cell := range row {
			at := strings.IndexAny(cell, ",.")
			if at < 0 {
				whole[c] = whole[c] || isNumber(cell)
				continue
			}
			_, point := parseNumber(cell, '.')
			switch _, comma := parseNumber(cell, ','); {
			case point && comma:
				mark, marked[c], both = cell[at], true, both || mark != 0 && mark != cell[at]
			case point:
				return '.'
			case comma:
				return ','
			}
		}
	}
	mixed := false
	for c := range marked {
		mixed = mixed || marked[c] && whole[c]
	}
	if both || (mark == ',') != (separator == ';') && (mixed || separator == ',') {
		return 0
	}
	return mark
}
