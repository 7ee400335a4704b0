package report

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/congeal/congeal/internal/names"
)

// packed numbers travel as base64 of their little-endian bytes, which is
// smaller than JSON's decimals and keeps NaN.
type packed[T uint8 | int16 | uint16 | int32 | float32] []T

func (p packed[T]) MarshalText() ([]byte, error) {
	raw, err := binary.Append(nil, binary.LittleEndian, []T(p))
	return base64.StdEncoding.AppendEncode(nil, raw), err
}

// A column has a number for each item, NaN where there is none. With Levels, the number picks a word.
type column struct {
	Label  string          `json:"label"`
	Hint   string          `json:"hint,omitempty"`
	Levels []string        `json:"levels,omitzero"`
	Values packed[float32] `json:"values"`
}

// addNumbers adds a column, and returns its values for the caller to fill. They start as NaN.
func (p *page) addNumbers(label, hint string) []float32 {
	values := slices.Repeat([]float32{float32(math.NaN())}, len(p.Names))
	p.Columns = append(p.Columns, column{Label: label, Hint: hint, Values: values})
	return values
}

func (p *page) addWords(label string, word func(i int) string) {
	p.Columns = append(p.Columns, wordColumn(label, len(p.Names), word))
}

// wordColumn has its levels in natural order, so that sorting the numbers sorts the words.
func wordColumn(label string, count int, word func(i int) string) column {
	level := map[string]float32{}
	for i := range count {
		level[word(i)] = float32(math.NaN())
	}
	levels := slices.DeleteFunc(slices.SortedFunc(maps.Keys(level), names.Compare), func(w string) bool { return w == "" })
	for k, w := range levels {
		level[w] = float32(k)
	}
	c := column{Label: label, Levels: levels, Values: make([]float32, count)}
	for i := range c.Values {
		c.Values[i] = level[word(i)]
	}
	return c
}

// groupColumn treats numbers with fractions, or very many numbers, as a measurement, and all else as classes.
func groupColumn(g Group) column {
	const mostClasses = 50
	words := wordColumn(g.Name, len(g.Values), func(i int) string { return g.Values[i] })
	measured, numbers := len(words.Levels) > mostClasses, make([]float32, len(words.Levels))
	for k, level := range words.Levels {
		v, err := strconv.ParseFloat(level, 32)
		if err != nil || math.Abs(v) > 1<<24 { // a longer number would lose digits
			return words
		}
		numbers[k], measured = float32(v), measured || v != math.Trunc(v)
	}
	if !measured {
		return words
	}
	for i, k := range words.Values {
		if g.Values[i] != "" {
			words.Values[i] = numbers[int(k)]
		}
	}
	return column{Label: g.Name, Values: words.Values}
}

// A chart plots its series against X or, without that, against First, First + 1, and so on.
type chart struct {
	Title    string   `json:"title"`
	Note     string   `json:"note"`
	XLabel   string   `json:"xLabel"`
	X        []int    `json:"x,omitempty"`
	First    int      `json:"first"`
	FromZero bool     `json:"fromZero"`
	Series   []series `json:"series"`
}

// A series with no Values shows the column of that Label, and is linked to the items.
type series struct {
	Label  string          `json:"label"`
	Style  string          `json:"style"` // "line", "dots" or "bars"
	Values packed[float32] `json:"values,omitzero"`
	Breaks []int           `json:"breaks,omitempty"` // where a line starts afresh
}

func lineOf(label string, values []float64) series {
	s := series{Label: label, Style: "line", Values: packed[float32]{}}
	for _, v := range values {
		s.Values = append(s.Values, float32(v))
	}
	return s
}
