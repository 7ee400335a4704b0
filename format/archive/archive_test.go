package archive_test

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/archive"
)

var (
	format = archive.Format{Name: "test model", Version: 2}
	arrays = map[string]archive.Array{"a": {Shape: []int{2, 2}, Values: []float64{1, 2, 3, 4}}, "b": {Shape: []int{1}, Values: []float64{-0.1}}}
)

func stored(t testing.TB, f archive.Format) []byte {
	var file bytes.Buffer
	if err := f.Write(&file, "settings", arrays); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestNoDamageGoesUnnoticed(t *testing.T) {
	whole := stored(t, format)
	for at := range whole {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 0x10
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			var settings string
			if got, err := format.Read(damaged, &settings); err == nil && (settings != "settings" || !reflect.DeepEqual(got, arrays)) {
				t.Fatalf("damage at byte %d gave %q and %v", at, settings, got)
			}
		}
	}
}

func TestOtherFormatsAreRefusedByName(t *testing.T) {
	for want, f := range map[string]archive.Format{"needs a newer congeal": {Name: format.Name, Version: 3}, `this is a "recipe"`: {Name: "recipe", Version: 1}} {
		if _, err := format.Read(stored(t, f), new(string)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(stored(f, format))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := format.Read(data, new(any))
		if err != nil {
			return
		}
		if err := format.Write(new(bytes.Buffer), nil, got); err != nil {
			t.Errorf("what was read cannot be written: %v", err)
		}
	})
}

func Example() {
	format := archive.Format{Name: "ramp", Version: 1}
	var file bytes.Buffer
	_ = format.Write(&file, "linear", map[string]archive.Array{"steps": {Shape: []int{3}, Values: []float64{0, 0.5, 1}}})

	var kind string
	arrays, err := format.Read(file.Bytes(), &kind)
	fmt.Println(kind, arrays["steps"].Values, err)
	// Output: linear [0 0.5 1] <nil>
}
