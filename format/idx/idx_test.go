package idx_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/congeal/congeal/format/idx"
)

const shorts = "\x00\x00\x0b\x02" + "\x00\x00\x00\x01\x00\x00\x00\x02" + "\x01\x02\xff\xfe"

func Example() {
	a, _ := idx.Read(strings.NewReader(shorts))
	fmt.Println(a.Shape, a.Type, a.Type.Get(a.Data), a.Type.Get(a.Data[2:]))
	// Output: [1 2] int16 258 -2
}

func zipped(text string) []byte {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return file.Bytes()
}

func TestGzipIsReadAndChecked(t *testing.T) {
	file := zipped(shorts)
	if a, err := idx.Read(bytes.NewReader(file)); err != nil || string(a.Data) != "\x02\x01\xfe\xff" {
		t.Errorf("got %v, %v", a, err)
	}
	file[len(file)-8]++ // the checksum
	for _, bad := range []string{string(file), shorts[:15], shorts + "x", "\x00\x00\x08\x01\xff\xff\xff\xff", "\x00\x00\x0e\x01\xff\xff\xff\xff"} {
		if _, err := idx.Read(strings.NewReader(bad)); err == nil {
			t.Errorf("%q was read", bad)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(shorts))
	f.Add(zipped(shorts))
	f.Fuzz(func(t *testing.T, file []byte) {
		a, err := idx.Read(bytes.NewReader(file))
		if err != nil {
			return
		}
		size := a.Type.Size()
		for _, n := range a.Shape {
			size *= n
		}
		if size != len(a.Data) {
			t.Fatalf("%d bytes for %v %v", len(a.Data), a.Shape, a.Type)
		}
	})
}
