package cluster

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // s3:// stores
	"gocloud.dev/gcerrors"
)

// OpenStore opens the blob store that a run's processes share: a folder, or a
// URL such as s3://bucket?region=eu-west-1.
func OpenStore(ctx context.Context, place string) (*blob.Bucket, error) {
	if strings.Contains(place, "://") {
		return blob.OpenBucket(ctx, place)
	}
	// A blob is renamed into place, which is atomic only within one file system.
	return fileblob.OpenBucket(place, &fileblob.Options{CreateDir: true, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
}

// A store holds Go values under one prefix, and counts the bytes that pass.
// A key is written whole or not at all, and only ever with one content.
type store struct {
	bucket *blob.Bucket
	prefix string
	bytes  atomic.Int64
}

func headKey(round int) string         { return fmt.Sprintf("head/%09d", round) }
func stateKey(chunk, round int) string { return fmt.Sprintf("state/%d.%d", chunk, round) }
func sumKey(chunk, round int) string   { return fmt.Sprintf("sum/%d.%d", chunk, round) }
func indexKey(chunk int) string        { return fmt.Sprintf("items/%d", chunk) }
func packKey(chunk, pack int) string   { return fmt.Sprintf("items/%d.%d", chunk, pack) }

// boxed lets gob carry an interface value, or nil.
type boxed[T any] struct{ Value T }

func put[T any](ctx context.Context, s *store, key string, value T) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	w, err := s.bucket.NewWriter(ctx, s.prefix+key, &blob.WriterOptions{ContentType: "application/octet-stream"})
	if err != nil {
		return storeError{err}
	}
	if err = gob.NewEncoder(counted{w, &s.bytes}).Encode(boxed[T]{value}); err != nil {
		abandon()
	}
	if err = errors.Join(err, w.Close()); err != nil {
		return storeError{err}
	}
	return nil
}

func get[T any](ctx context.Context, s *store, key string) (T, error) {
	var box boxed[T]
	r, err := s.bucket.NewReader(ctx, s.prefix+key, nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return box.Value, storeError{fmt.Errorf("the store has no %s; the command and every worker need the same store", s.prefix+key)}
	}
	if err != nil {
		return box.Value, storeError{err}
	}
	defer r.Close()
	s.bytes.Add(r.Size())
	if err := gob.NewDecoder(bufio.NewReader(r)).Decode(&box); err != nil {
		return box.Value, storeError{fmt.Errorf("%s: %w", s.prefix+key, err)}
	}
	return box.Value, nil
}

// A storeError may pass, unlike an error in the items or the mathematics.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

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
	for _, key := range keys {
		if err := s.bucket.Delete(ctx, s.prefix+key); err != nil && gcerrors.Code(err) != gcerrors.NotFound {
			return storeError{err}
		}
	}
	return nil
}
