package table

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestPartsAreTheWholeTable(t *testing.T) {
	long := strings.Repeat("a", 300)
	for name, c := range map[string]struct{ head, row string }{
		"quoted lines":   {"A title\n\nframe,x,y,note\n,µm,µm,\n", "%d,1.5,2,\"" + long + "\nb\"\n"},
		"decimal commas": {"frame;x;y;note\r\n", "%d;1,5;2;" + long + "\r\n"},
		"row names":      {"x y note\n", "%d 1.5 2 " + long + "\n"},
		"no header":      {"", "%d\t1.5\t2." + strings.Repeat("0", 300) + "\n"},
	} {
		text, path := []byte(c.head), filepath.Join(t.TempDir(), "t.csv")
		for i := range 8000 {
			text = fmt.Appendf(text, c.row, i+1)
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			t.Fatal(err)
		}
		want, err := ReadFile(path, Axes...)
		if err != nil {
			t.Fatal(err)
		}
		var (
			rows  [][]string
			lines []int
			parts int
		)
		for part, err := range ReadParts(path, Axes...) {
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if x, err := part.Number(0, 1); x != 1.5 || !reflect.DeepEqual(part.Header, want.Header) || part.Unit(1) != want.Unit(1) {
				t.Errorf("%s: part %d has the header %q, and starts at %v, %v", name, parts, part.Header, x, err)
			}
			rows, lines, parts = append(rows, part.Rows...), append(lines, part.lines...), parts+1
		}
		if parts < 3 || !reflect.DeepEqual(rows, want.Rows) || !reflect.DeepEqual(lines, want.lines) {
			t.Errorf("%s: %d parts have %d rows, which are not the table's %d", name, parts, len(rows), len(want.Rows))
		}
	}
}
