package table_test

import (
	"os"
	"strings"

	"github.com/congeal/congeal/format/table"
)

func Example() {
	t, _ := table.Read(strings.NewReader("Outline 7\n\nY (mm);X (mm)\n2,5;1\n4;3,25\n"), table.Axes...)
	points, _ := t.Points(t.Coordinates())

	w := table.NewWriter(os.Stdout, "name", "x", "y")
	w.Row("=first", points.At(0))
	w.Row("second, last", points.At(1))
	_ = w.Flush()
	// Output:
	// name,x,y
	// '=first,1,2.5
	// "second, last",3.25,4
}
