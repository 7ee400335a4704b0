package cluster

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // s3:// stores
	"gocloud.dev/gcerrors"

	"github.com/congeal/congeal/internal/parallel"
)

// OpenStore opens the blob store that a run's processes share: a folder, as a path or a
// file:// URL, or a URL such as s3://bucket?region=eu-west-1.
func OpenStore(ctx context.Context, place string) (*blob.Bucket, error) {
	// A blob is renamed into place, which works only within one file system.
	folder := fileblob.Options{CreateDir: true, NoTempDir: true, Metadata: fileblob.MetadataDontWrite}
	if !strings.Contains(place, "://") {
		return fileblob.OpenBucket(place, &folder)
	}
	if u, err := url.Parse(place); err == nil && u.Scheme == fileblob.Scheme {
		return (&fileblob.URLOpener{Options: folder}).OpenBucketURL(ctx, u)
	}
	return blob.OpenBucket(ctx, place)
}

// A store holds Go values under one prefix, and keeps account of what passes.
// A key is written whole or not at all.
type store struct {
	bucket *blob.Bucket
	prefix string
	bytes  atomic.Int64

	mutex   sync.Mutex
	written []string
}

func headKey(round int) string         { return fmt.Sprintf("head/%09d", round) }
func stateKey(chunk, round int) string { return fmt.Sprintf("state/%d.%d", chunk, round) }
func sumKey(chunk, round int) string   { return fmt.Sprintf("sum/%d.%d", chunk, round) }
func indexKey(chunk int) string        { return fmt.Sprintf("items/%d", chunk) }
func packKey(chunk, pack int) string   { return fmt.Sprintf("items/%d.%d", chunk, pack) }

// A storeError may pass, unlike an error in the items or the mathematics.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// fromStore marks an error, if there is one, as the store's.
func fromStore(err error) error {
	if err == nil {
		return nil
	}
	return storeError{err}
}

// errMissing is what reading a key that does not exist wraps.
var errMissing = errors.New("the command and every worker need the same store")

// boxed lets gob carry an interface value, or nil.
type boxed[T any] struct{ Value T }

func encode[T any](w io.Writer, value T) error { return gob.NewEncoder(w).Encode(boxed[T]{value}) }

func decode[T any](r io.Reader) (T, error) {
	var box boxed[T]
	err := gob.NewDecoder(bufio.NewReader(r)).Decode(&box)
	return box.Value, err
}

// put returns once the value would outlast a loss of power.
func (s *store) put[T any](ctx context.Context, key string, value T) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var file *os.File // stays nil unless the store is a folder
	w, err := s.bucket.NewWriter(ctx, s.prefix+key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error { as(&file); return nil },
	})
	if err != nil {
		return storeError{err}
	}
	s.mutex.Lock()
	s.written = append(s.written, key)
	s.mutex.Unlock()
	if err = encode(counted{w, &s.bytes}, value); err == nil && file != nil {
		err = flush(file)
	}
	if err != nil {
		abandon()
	}
	if err = errors.Join(err, w.Close()); err == nil && file != nil {
		err = flushFolders(file.Name(), 1+strings.Count(s.prefix+key, "/"))
	}
	return fromStore(err)
}

// flush sends a file to the disk. Tests watch it.
var flush = (*os.File).Sync

// flushFolders makes a new name last, with the folders above it that may be new too.
func flushFolders(path string, levels int) error {
	for ; levels > 0 && runtime.GOOS != "windows"; levels-- { // Windows cannot flush a folder
		path = filepath.Dir(path)
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		_ = flush(folder) // nor can some network file systems, which have no need to
		if err := folder.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) get[T any](ctx context.Context, key string) (value T, err error) {
	r, err := s.bucket.NewReader(ctx, s.prefix+key, nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return value, storeError{fmt.Errorf("the store has no %s; %w", s.prefix+key, errMissing)}
	}
	if err != nil {
		return value, storeError{err}
	}
	defer r.Close()
	s.bytes.Add(r.Size())
	if value, err = decode[T](r); err != nil {
		return value, storeError{fmt.Errorf("%s: %w", s.prefix+key, err)}
	}
	return value, nil
}

type counted struct {
	io.Writer
	bytes *atomic.Int64
}

func (c counted) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.Writer.Write(p)
}

// keys returns the keys that start as given, in order.
func (s *store) keys(ctx context.Context, start string) (keys []string, err error) {
	for list := s.bucket.List(&blob.ListOptions{Prefix: s.prefix + start}); ; {
		object, err := list.Next(ctx)
		if errors.Is(err, io.EOF) {
			return keys, nil
		}
		if err != nil {
			return nil, storeError{err}
		}
		keys = append(keys, strings.TrimPrefix(object.Key, s.prefix))
	}
}

// remove deletes keys, whether or not they still exist.
func (s *store) remove(ctx context.Context, keys ...string) error {
	return fromStore(parallel.For(ctx, len(keys), func(i int) error {
		if err := s.bucket.Delete(ctx, s.prefix+keys[i]); gcerrors.Code(err) != gcerrors.NotFound {
			return err
		}
		return nil
	}))
}
