package scan

import "strconv"

// AppendRow appends a line of numbers that a [Scanner] reads back exactly.
func AppendRow(out []byte, values []float64) []byte {
	for i, v := range values {
		if i > 0 {
			out = append(out, ' ')
		}
		out = strconv.AppendFloat(out, v, 'g', -1, 64)
	}
	return append(out, '\n')
}
