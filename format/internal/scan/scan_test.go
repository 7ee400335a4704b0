package scan

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestFloatRoundsAsStrconvDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[-+]?([0-9]{1,18}\.?|[0-9]{0,9}\.[0-9]{1,18})([eE]-?[0-9]{1,2})?`).Draw(t, "word")
		want, _ := strconv.ParseFloat(word, 64)
		if s := New([]byte(" " + word + "\n")); s.Float() != want || s.Err() != nil {
			t.Errorf("%s is misread: %v", word, s.Err())
		}
	})
}

func TestSpellingsOfNaN(t *testing.T) {
	for _, word := range []string{"nan", "-nan", "-nan(ind)", "NA", "1.#QNAN0", "-1.#IND00"} {
		if s := New([]byte(word)); !math.IsNaN(s.Float()) || s.Err() != nil {
			t.Errorf("%s: %v", word, s.Err())
		}
	}
}

func TestDecodeKeepsSigns(t *testing.T) {
	ones := []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}
	for kind, want := range map[Type]float64{Int8: -1, Int16: -1, Int32: -1, Int64: -1, Uint8: 255, Uint16: 65535, Uint32: 1<<32 - 1} {
		if little, big := LittleEndian.Decode(kind, ones), BigEndian.Decode(kind, ones); little != want || big != want {
			t.Errorf("type %d: got %v and %v, want %v", kind, little, big, want)
		}
	}
}
