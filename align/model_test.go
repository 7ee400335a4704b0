package align_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/format/archive"
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/sample"
)

// The files under testdata are from aligning the first ten threes. Never change them:
// they stand for the results that users have kept.
func storedModel(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/version1/alignment.congeal")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var stored = archive.Format{Name: "congeal alignment", Version: 2}

func TestAStoredAlignmentOpensWholeAndWorks(t *testing.T) {
	model, err := align.DecodeModel(storedModel(t))
	if err != nil {
		t.Fatal(err)
	}
	var again bytes.Buffer
	if err := model.Encode(&again); err != nil {
		t.Fatal(err)
	}
	var old, now map[string]json.RawMessage
	oldArrays, _ := stored.Read(storedModel(t), &old)
	arrays, err := stored.Read(again.Bytes(), &now)
	if reread, _ := align.DecodeModel(again.Bytes()); err != nil || !reflect.DeepEqual(arrays, oldArrays) || !reflect.DeepEqual(reread, model) {
		t.Errorf("the model does not survive being read and written: %v", err)
	}
	for key, value := range old {
		if key != "canvas_to_common" && !bytes.Equal(now[key], value) {
			t.Errorf("%s was %s, and is %s", key, value, now[key])
		}
	}
	table, err := transforms.Read("testdata/version1/transforms.csv")
	if err != nil || len(table.Names) != 10 || table.Names[9] != "threes.npy#9" || table.Sizes[0].W != 28 {
		t.Fatal(table, err)
	}
	within(t, aligned(t, sample.Threes()[:10], align.Options{Model: model}), table.Transforms, 1)
}

// FuzzDecodeModel changes a setting and stores the model again, so that the checksums do not hide the change.
func FuzzDecodeModel(f *testing.F) {
	for key, value := range []string{"[32,33]", "[1,0,1e9,0,1,0]", "7", `"rigid"`, "-1", "1e30", "false", "[1,900]", "true", "0"} {
		f.Add(uint8(key), value)
	}
	format, threes := archive.Format{Name: "congeal alignment", Version: 1}, sample.Threes()[:2]
	f.Fuzz(func(t *testing.T, key uint8, value string) {
		var settings map[string]json.RawMessage
		arrays, err := format.Read(storedModel(t), &settings)
		if err != nil {
			t.Fatal(err)
		}
		settings[slices.Sorted(maps.Keys(settings))[int(key)%len(settings)]] = json.RawMessage(value)
		var file bytes.Buffer
		if format.Write(&file, settings, arrays) != nil {
			return
		}
		if model, err := align.DecodeModel(file.Bytes()); err == nil {
			result, err := align.Align(t.Context(), threes, align.Options{Model: model, SkipMeans: true}, nil)
			if err == nil && len(result.Items) != len(threes) {
				t.Errorf("%d results for %d items", len(result.Items), len(threes))
			}
		}
	})
}
