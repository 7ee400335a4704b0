package names

import (
	"fmt"
	"strings"
	"testing"
)

type list []string

func (l list) Len() int          { return len(l) }
func (l list) Name(i int) string { return l[i] }

func TestNaturalOrder(t *testing.T) {
	want := []string{"", "01", "1", "a", "a1b2", "a1b10", "A2", "a010", "a99999999999999999999", "b"}
	for i, a := range want {
		for _, b := range want[i+1:] {
			if Compare(a, b) >= 0 || Compare(b, a) <= 0 {
				t.Errorf("%q is not before %q", a, b)
			}
		}
	}
}

func TestANameFindsItsItem(t *testing.T) {
	items := list{"scans/left/U13.off", "scans/right/U13.off", "a.png", "A.png", "a.jpg", "H.sapiens.nii.gz", "in/stack.tif#12", "Ma\u0308rz.ply"}
	for name, want := range map[string]string{
		"left/u13": "0", `right\U13.OFF`: "1", "./scans/../scans/left/U13.off": "0",
		"U13": "could be", "other/U13": "no item", "a.png": "2", "A": "3", "a.jpg": "4", "a": "could be",
		"h.sapiens": "5", "H.sapiens.ply": "5", "H.erectus": "no item", "stack#12": "6", "stack.tif#1": "no item", "m\u00e4rz": "7", "": "no item",
	} {
		i, err := Find(items, name)
		if err == nil && fmt.Sprint(i) != want || err != nil && (len(want) == 1 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %d, %v; want %s", name, i, err, want)
		}
	}
}

func TestTheCloserNameWins(t *testing.T) {
	x := NewIndex(list{"left/a.ply", "right/a.ply", "b.ply", "c.ply"})
	if got := fmt.Sprint(x.Match([]string{"a", "left/a", `D:\marks\b.fcsv`, ""})); got != "[[1] [0] [2] []]" {
		t.Errorf("got %s", got)
	}
}
