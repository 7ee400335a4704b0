package cluster

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gocloud.dev/blob"

	"github.com/congeal/congeal/item"
)

// watched is a collection that says when an item is read, and may refuse it.
type watched struct {
	item.List
	reading func(i int) error
}

func (w watched) Item(i int) (item.Item, error) { return w.List[i], w.reading(i) }

func allKeys(t *testing.T, bucket *blob.Bucket) []string {
	t.Helper()
	keys, err := (&store{bucket: bucket}).keys(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

func TestAStoreErrorWhileCopyingKeepsTheRun(t *testing.T) {
	folder, reads := t.TempDir(), new(atomic.Int64)
	bucket := openFolder(t, folder)
	items := watched{fiveItems, func(int) error { reads.Add(1); return nil }}
	c, err := claimOn(t.Context(), bucket, testRun+"/0")
	if err != nil {
		t.Fatal(err)
	}
	// The last chunk's index can be neither read nor written.
	loop := filepath.Join(folder, c.open(bucket).prefix, indexKey(2))
	if err := errors.Join(os.MkdirAll(filepath.Dir(loop), 0o777), os.Symlink(loop, loop)); err != nil {
		t.Skip(err)
	}
	if _, err := begin(t.Context(), bucket, c.Place, &tally{}, items, nil); !errors.As(err, new(storeError)) {
		t.Fatalf("got %v", err)
	}
	if err := os.Remove(loop); err != nil {
		t.Fatal(err)
	}
	if again, err := begin(t.Context(), bucket, c.Place, &tally{}, items, nil); err != nil || again != c || reads.Load() != 5 {
		t.Errorf("the second try ends with %v, after %d reads in all", err, reads.Load())
	}
}

func TestAnUnreadableItemDeletesOnlyWhatWasCopiedWithIt(t *testing.T) {
	b := begun(t, &tally{}, fiveItems)
	before, torn := allKeys(t, b.store.bucket), errors.New("torn")
	items := watched{fiveItems, func(i int) error { return map[int]error{4: torn}[i] }}
	if _, err := begin(t.Context(), b.store.bucket, testRun+"/1", &tally{}, items, nil); !errors.Is(err, torn) {
		t.Errorf("got %v", err)
	}
	if after := allKeys(t, b.store.bucket); !slices.Equal(after, before) {
		t.Errorf("the store held %v, and now %v", before, after)
	}
}

// A temporary folder that does not exist stands for one on another device: nothing can be renamed out of it.
func TestAFolderStoreMakesNoUseOfTheTemporaryFolder(t *testing.T) {
	root := t.TempDir()
	t.Setenv("TMPDIR", filepath.Join(root, "absent"))
	for _, place := range []string{root + "/plain", "file://" + filepath.ToSlash(root) + "/by%20url"} {
		bucket := openFolder(t, place)
		if err := (&store{bucket: bucket}).put(t.Context(), "key", 1); err != nil {
			t.Errorf("%s: %v", place, err)
		}
	}
	if files, _ := filepath.Glob(filepath.Join(root, "*", "*")); len(files) != 2 || files[0] != filepath.Join(root, "by url", "key") {
		t.Errorf("the stores hold %v", files)
	}
}

// whenFlushing calls seen before each flush, until the test ends.
func whenFlushing(t *testing.T, seen func(*os.File)) {
	plain := flush
	t.Cleanup(func() { flush = plain })
	flush = func(file *os.File) error {
		seen(file)
		return plain(file)
	}
}

func TestAFileIsOnDiskBeforeItHasItsName(t *testing.T) {
	folder := t.TempDir()
	final := filepath.Join(folder, "run", "key")
	var unnamedSize int64
	var afterNaming []string
	whenFlushing(t, func(file *os.File) {
		if _, err := os.Stat(final); err != nil {
			unnamedSize = sizeOf(file)
		} else {
			afterNaming = append(afterNaming, file.Name())
		}
	})
	if err := (&store{bucket: openFolder(t, folder), prefix: "run/"}).put(t.Context(), "key", "value"); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(final); unnamedSize != info.Size() || !slices.Equal(afterNaming, []string{filepath.Dir(final), folder}) {
		t.Errorf("flushed %d of %d bytes, and then %v", unnamedSize, info.Size(), afterNaming)
	}
}

func TestARunDeletedUnderAWriterLeavesNothing(t *testing.T) {
	b := begun(t, &tally{Rounds: 3}, numbers(1))
	bucket := b.store.bucket
	remove := func() {
		if err := (Cluster{Store: bucket}).Remove(t.Context(), testRun); err != nil {
			t.Error(err)
		}
	}
	if err := b.call("Step", task{To: 1}); err != nil {
		t.Fatal(err)
	}
	whileReducing = remove
	defer func() { whileReducing = func() {} }()
	if err := b.call("Reduce", task{}); err == nil || !strings.Contains(err.Error(), "cancelled") || allKeys(t, bucket) != nil || len(b.worker.shelf.files) > 0 {
		t.Errorf("the reduction ended with %v, and left %v", err, allKeys(t, bucket))
	}
	items := watched{numbers(1), func(int) error { remove(); return nil }}
	if _, err := begin(t.Context(), bucket, b.claim.Place, &tally{}, items, nil); err == nil || allKeys(t, bucket) != nil {
		t.Errorf("the copying ended with %v, and left %v", err, allKeys(t, bucket))
	}
}

func TestAWorkerLetsGoOfDeletedRunsOnly(t *testing.T) {
	b := begun(t, &tally{Rounds: 3}, numbers(1))
	if err := b.call("Step", task{To: 1}); err != nil {
		t.Fatal(err)
	}
	b.worker.sweep(t.Context())
	held := b.worker.shelf.bytes
	err := Cluster{Store: b.store.bucket}.Remove(t.Context(), testRun)
	if b.worker.sweep(t.Context()); err != nil || held == 0 || b.worker.shelf.bytes != 0 {
		t.Errorf("the shelf held %d bytes, and then %d: %v", held, b.worker.shelf.bytes, err)
	}
}
