package cluster

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"uuid"

	"gocloud.dev/blob"
)

// A claim ties what is stored for one estimator of a run to one start of that run. Its
// keys lie under PLACE/ID/, and count only while PLACE/id holds that ID. So a worker that
// outlives a cancelled run can never mislead a new one of the same name.
type claim struct{ Place, ID string }

const claimKey = "id"

// claimOn returns the claim that holds a place, after making one if there is none.
func claimOn(ctx context.Context, bucket *blob.Bucket, place string) (claim, error) {
	c := claim{Place: place}
	id, err := c.outer(bucket).get[string](ctx, claimKey)
	if errors.Is(err, errMissing) {
		id = uuid.New().String()
		err = c.outer(bucket).put(ctx, claimKey, id)
	}
	return claim{place, id}, err
}

func (c claim) outer(bucket *blob.Bucket) *store {
	return &store{bucket: bucket, prefix: c.Place + "/"}
}

// check returns an error that wraps [errMissing] if the claim no longer holds.
func (c claim) check(ctx context.Context, bucket *blob.Bucket) error {
	id, err := c.outer(bucket).get[string](ctx, claimKey)
	if errors.Is(err, errMissing) || err == nil && id != c.ID {
		return storeError{fmt.Errorf("the store does not hold this run: either it was cancelled, or %w", errMissing)}
	}
	return err
}

// open returns the store of the claim's keys.
func (c claim) open(bucket *blob.Bucket) *store {
	return &store{bucket: bucket, prefix: c.Place + "/" + c.ID + "/"}
}

// confirm follows work on s. If the run has been deleted meanwhile, it deletes what the work wrote.
// A writer looks at the claim last and [erase] deletes it first, so one of them sees every key.
func (c claim) confirm(ctx context.Context, s *store) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), DefaultHeartbeat) // cancelling the run ends ctx
	defer cancel()
	err := c.check(ctx, s.bucket)
	if errors.Is(err, errMissing) {
		return errors.Join(err, s.remove(ctx, s.written...))
	}
	return err
}

// erase deletes all keys of s: first the claims, and then whatever there is by that time.
func erase(ctx context.Context, s *store) error {
	keys, err := s.keys(ctx, "")
	if err == nil {
		err = s.remove(ctx, slices.DeleteFunc(keys, func(key string) bool { return path.Base(key) != claimKey })...)
	}
	if err == nil {
		keys, err = s.keys(ctx, "")
	}
	if err != nil {
		return err
	}
	return s.remove(ctx, keys...)
}
