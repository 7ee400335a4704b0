package labels

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/item"
)

type namedItems struct {
	item.List
	names []string
}

func (n namedItems) Name(i int) string { return n.names[i] }

func TestGroupsMatch(t *testing.T) {
	items := namedItems{make(item.List, 3), []string{"scans/left/a.ply", "scans/right/a.ply", "scans/b.1.ply"}}
	for _, c := range []struct{ name, text, want string }{
		{"paths, in any order", "name,genus\nb.1.ply,Z\nright/a.ply,Y\n./left/a.ply,X\n", "[{genus [X Y Z]}]"},
		{"no extensions, Windows paths", "sex;scan\nF;left\\a\nM;right\\a\nNA;b.1\n", "[{sex [F M ]}]"},
		{"letter case", "name,genus\nB.1.PLY,Z\nRight/a,Y\n", "[{genus [ Y Z]}]"},
		{"decimal commas", "name;kind;mass\n" + strings.Repeat("c;X;0,5\n", 20) + "b.1;Y;1,25\n", "[{kind [  Y]} {mass [  1.25]}]"},
		{"thousands", "name,mass,code\nleft/a,\"1,250.5\",007\nright/a,n/a,8\nb.1,3.50,9\n", "[{mass [1250.5  3.50]} {code [007 8 9]}]"},
		{"words that may mean nothing", "name,drug\nleft/a,none\nright/a,-\nb.1,none\n", "[{drug [none - none]}]"},
		{"no header", "left/a,X\nright/a,Y\nb.1,Z\n", "[{column 2 [X Y Z]}]"},
		{"some items missing", "file,genus\nb.1.ply,Z\nc.ply,W\n", "[{genus [  Z]}]"},
		{"a label a line", "X\nX\nY\n", "[{column 1 [X X Y]}]"},
		{"a label a line, headed", "dose\nX\nX\nY\n", "[{dose [X X Y]}]"},
		{"numbered rows", ",dose\n0,X\n1,X\n2,Y\n", "[{dose [X X Y]}]"},
		{"groups that look like names", "twin,name\nb.1,left/a\nleft/a,b.1\n", "[{twin [b.1  left/a]}]"},
		{"one line too many", "X\nX\nY\nY\n", "4 rows for 3 items"},
		{"other names", "name,genus\np,X\nq,X\nr,Y\n", "no row names an item"},
		{"other names, other header", "p,X\nq,X\nr,Y\n", "no row names an item"},
		{"contradiction", "name,genus\nb.1,X\nb.1,Y\n", "b.1 has rows that differ"},
		{"names alone", "name\nb.1\n", "no column of groups"},
	} {
		path := filepath.Join(t.TempDir(), "groups.csv")
		if err := os.WriteFile(path, []byte(c.text), 0o666); err != nil {
			t.Fatal(err)
		}
		found, err := ReadTable(path, items)
		if got := fmt.Sprint(found.Columns, err); !strings.Contains(got, c.want) || err != nil && !strings.Contains(got, path) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestLabelsAreRespeltAsTheirClasses(t *testing.T) {
	labels := []string{"CAT", "e\u0301", "3.0", "a", "A", "dog", ""}
	Respell(labels, []string{"cat", "\u00e9", "3", "a", "A"})
	if want := []string{"cat", "\u00e9", "3", "a", "A", "dog", ""}; !slices.Equal(labels, want) {
		t.Errorf("got %q, want %q", labels, want)
	}
}
